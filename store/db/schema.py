"""Every table of the store, as SQLModel definitions."""

import sqlalchemy
from sqlmodel import Column, Field, SQLModel, Text

from store.model.tables import Table

# They have no constraints, since they must hold bad data as it came.
UPSTREAM_TABLES = [
    sqlalchemy.Table(table.full_name, SQLModel.metadata, *(Column(name, Text) for name in table.columns))
    for table in Table
]


# Identity, provenance, decisions, proposals and the audit log


class MetaRecord(SQLModel, table=True):
    __tablename__ = "udm_meta"

    name: str = Field(primary_key=True)
    value: str


class RowRecord(SQLModel, table=True):
    """Our id for a row of the three tables, and what its cells cannot say."""

    __tablename__ = "udm_rows"

    id: int = Field(primary_key=True)
    table_name: str = Field(index=True)
    key: str = Field(index=True)
    # Its rowid, or its primary key where the table has none. Blank once another program has deleted it.
    locator: str = Field(index=True)
    # Of the values as we last wrote or adopted them; null for a row that came from outside.
    digest: str | None
    entry_id: int | None
    layout: str | None
    origin: str | None
    scope: str | None


class TouchRecord(SQLModel, table=True):
    """A trigger's note that another program wrote a row since our last write."""

    __tablename__ = "udm_touched"

    id: int = Field(primary_key=True)
    table_name: str
    locator: str | None
    # Our id of a row that has the key which was written.
    namesake: int | None
    nonce: int


class WriteRecord(SQLModel, table=True):
    """One of our latest writes, with the ids of the rows that it changed as JSON, or null for very many."""

    __tablename__ = "udm_changes"

    id: int = Field(primary_key=True)
    token: int
    row_ids: str | None


class BlockRecord(SQLModel, table=True):
    """How many rows of a table have their id in one block of ids."""

    __tablename__ = "udm_blocks"

    block: int = Field(primary_key=True)
    table_name: str = Field(primary_key=True)
    size: int


class MentionRecord(SQLModel, table=True):
    """A key that a row's text mentions, so that a rename or a merge finds the references to follow."""

    __tablename__ = "udm_mentions"

    key_hash: int = Field(primary_key=True)
    row_id: int = Field(primary_key=True, index=True)


class LabelRecord(SQLModel, table=True):
    __tablename__ = "udm_labels"

    row_id: int = Field(primary_key=True)
    field: str = Field(primary_key=True)
    digest: str
    by: str
    timestamp: str


class DecisionRecord(SQLModel, table=True):
    __tablename__ = "udm_decisions"

    subject: str = Field(primary_key=True)
    decision: str


class ProposalRecord(SQLModel, table=True):
    __tablename__ = "udm_proposals"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    status: str = Field(index=True)
    fingerprint: str | None = Field(index=True)
    created_at: str
    change: str
    expects: str
    origin: str


class EntryRecord(SQLModel, table=True):
    """One link of the chain. It holds no memory text, so a purge never touches it."""

    __tablename__ = "udm_audit_log"

    id: int = Field(primary_key=True)
    timestamp: str
    by: str
    channel: str
    action: str
    undoes: int | None = Field(index=True)
    detail: str
    items_digest: str
    previous: str
    hash: str


class ItemRecord(SQLModel, table=True):
    """The values of one change in an entry. The chain covers `digest`, which covers `salt` and `payload`."""

    __tablename__ = "udm_audit_values"

    entry_id: int = Field(primary_key=True)
    position: int = Field(primary_key=True)
    kind: str = Field(index=True)
    row_id: int | None = Field(index=True)
    digest: str
    salt: str
    payload: str


# The last import, pull or push. Only the `content` columns hold memory text.


class BaseRecord(SQLModel, table=True):
    """A row as its source held it at the last sync. It outlives the row, so that a deletion is understood."""

    __tablename__ = "udm_sync_base"

    row_id: int = Field(primary_key=True)
    table_name: str
    format: str
    # A digest of what the source calls the row: its table and key, or another tool's id.
    identity: str
    digest: str | None
    # Null when the source does not hold the row, or when the row was purged.
    content: str | None
    # This is also what the last imported file said.
    from_file: bool
    # The source may still hold text of this row that was purged here.
    purged: bool = Field(index=True)
    # Of another tool's memory that was purged whole, so that it can still be deleted there.
    original_id: str | None = None


class ImportedRecord(SQLModel, table=True):
    """A row as the last imported file had it, kept only where the base has moved on. An old file is then no news."""

    __tablename__ = "udm_sync_imported"

    row_id: int = Field(primary_key=True)
    table_name: str
    identity: str
    digest: str
    content: str


class ClashRecord(SQLModel, table=True):
    """Their side of a clash. Ours is the row as it stands, and the base lies in udm_sync_base."""

    __tablename__ = "udm_sync_clashes"

    row_id: int = Field(primary_key=True)
    table_name: str
    # Null when they deleted the row.
    content: str | None
    action: str
    timestamp: str


# Imported conversations and remembered evidence verdicts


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


# Recall checks


class RecallCheckRecord(SQLModel, table=True):
    """A question, and the facts that its top results must contain. It holds text, so a purge sweeps it."""

    __tablename__ = "udm_recall_checks"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    question: str
    # A JSON list of strings.
    facts: str
    layer: int
    # "rows" or "turns", and how many results count.
    within: str
    top: int
    # Whose check it is, as JSON; null where it was made without a scope.
    scope: str | None
    # The file it was loaded from; null where it was pinned.
    source: str | None
    by: str
    created_at: str


# What a purge leaves behind


class TombstoneRecord(SQLModel, table=True):
    """A salted digest of something purged. It holds no text."""

    __tablename__ = "udm_tombstones"

    digest: str = Field(primary_key=True)
    # "row", "text" (erased wherever it stands) or "secret" (too short for that: erased where it is a secret).
    kind: str
    # For finding a text inside a longer one: a few bits of a digest of its start, and its letters and digits counted.
    hint: int
    length: int
    # How many punctuation marks belong to it at each end.
    lead: int
    trail: int
