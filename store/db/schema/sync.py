"""Tables for the state of the last import, pull or push. Only the `content` columns hold memory text."""

from sqlmodel import Field, SQLModel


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
