"""Tables for recall checks."""

from sqlmodel import Field, SQLModel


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
