"""Our tables for identity, provenance, decisions, proposals and the audit log."""

from sqlmodel import Field, SQLModel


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
