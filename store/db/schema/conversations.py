"""Tables for imported conversations and remembered evidence verdicts."""

from sqlmodel import Field, SQLModel


class ConversationRecord(SQLModel, table=True):
    __tablename__ = "udm_conversations"

    id: str = Field(primary_key=True)
    format: str
    source: str
    closed: bool
    imported_at: str


class TurnRecord(SQLModel, table=True):
    """Secrets are masked before a turn gets here. `number` only grows, so it also tells what is new."""

    __tablename__ = "udm_turns"
    __table_args__ = ({"sqlite_autoincrement": True},)

    number: int | None = Field(default=None, primary_key=True)
    conversation: str = Field(index=True)
    line: int
    actor: str
    text: str
    # Null where the speaker's own words are the whole text.
    words: str | None
    text_hash: str
    time: str | None
    channel: str | None
    message_id: str | None
    tool: str | None
    scope: str | None
    links: str | None


class ConversationScopeRecord(SQLModel, table=True):
    """The scope that the maintainer gave a conversation, imported or not. It overrides the source's."""

    __tablename__ = "udm_conversation_scopes"

    conversation: str = Field(primary_key=True)
    scope: str


class VerifiedRecord(SQLModel, table=True):
    """That a quote was once found on its cited line. It holds digests and no text."""

    __tablename__ = "udm_verified"
    __table_args__ = ({"sqlite_with_rowid": False},)

    entry_digest: str = Field(primary_key=True)
    verified_at: str
    turn_hash: str
    message_id: str | None
    said_at: str | None
