"""Tables for what a purge leaves behind."""

from sqlmodel import Field, SQLModel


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
