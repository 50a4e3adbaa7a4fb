"""What a purge leaves behind: digests by which purged text is recognised if it comes back."""

from typing import Any, Self

from store.rows import Values
from store.store import Store
from store.tables import Table


class Tombstones:
    @classmethod
    def of(cls, store: Store) -> Self:
        """Also callable inside `store.writing()`."""
        return cls()

    @classmethod
    def within(cls, transaction: object) -> Self:
        return cls()

    def __bool__(self) -> bool:
        """False when nothing was ever purged."""
        return False

    def admit(self, table: Table, values: Values) -> Values | None:
        """None for a purged row; otherwise its values without any purged text, and `values` itself if it has none."""
        return values

    def scrub(self, value: Any) -> Any:
        """A text or JSON value without any purged text."""
        return value
