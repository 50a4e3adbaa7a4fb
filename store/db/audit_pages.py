"""The review's list of rows, filtered and sorted in the audit's cache."""

from dataclasses import dataclass
from typing import Any

from store.db.audit_cache import AuditCache

_ORDERS = {
    "key": "key",
    "title": "title",
    "table": '"table", key',
    "time": "time",
    "newest first": "-entry, -id",
}


def storable(text: str) -> str:
    """SQLite takes no half of a surrogate pair, and stops comparing at a null."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def as_item(text: str) -> str:
    """One item of a list that is kept as text."""
    return f"\x1f{storable(text)}\x1f"


@dataclass(frozen=True, kw_only=True)
class Selection:
    sort: str
    # Only the rows with a finding in this band, by this rule, or by one that stands before this place.
    band: int | None = None
    rule: str | None = None
    before_place: int | None = None
    in_scope: bool = False
    table: int | None = None
    tag: str | None = None
    label: str | None = None
    since_entry: int | None = None
    unreviewed: bool = False
    words: tuple[str, ...] = ()

    def _row_tests(self) -> list[tuple[str, Any]]:
        tests = [
            ('"table" = ?', self.table),
            ("instr(tags, ?)", self.tag and as_item(self.tag)),
            ("instr(labels, ?)", self.label and as_item(self.label)),
            ("(outside OR entry >= ?)", self.since_entry),
            ("reviewed = ?", False if self.unreviewed else None),
            *(("instr(text, ?)", storable(word)) for word in self.words),
        ]
        return [(test, value) for test, value in tests if value is not None]

    @property
    def is_every_row(self) -> bool:
        return self.band is None and not (self.in_scope or self._row_tests())

    def query(self) -> tuple[str, list[Any], str]:
        """What follows FROM, its values, and the order."""
        tests = self._row_tests()
        is_listed = tests or self.in_scope or self.sort in _ORDERS
        source, order = "rows", "later, worst"
        values: list[Any] = []
        if self.band == 0 and self.rule is None:
            tests.append(("later IN (0, 1) AND worst < ?", self.before_place))
        elif self.band is not None:
            values = [self.band, *([self.rule] if self.rule else []), self.before_place]
            source = f"""(SELECT row AS id, min(due) AS due, min(place) AS place FROM findings WHERE band = ?
                {"AND rule = ?" if self.rule else ""} AND place < ? GROUP BY row) JOIN rows USING (id)"""
            order = ", ".join(["later", *(["due"] if self.rule else []), "place" if self.band else "worst"])
        source += " JOIN listed USING (id)" if is_listed else ""
        where = " AND ".join(test for test, _ in tests) or "1"
        return f"{source} WHERE {where}", values + [value for _, value in tests], f"{_ORDERS.get(self.sort, order)}, id"

    def count(self, cache: AuditCache) -> int:
        source, values, _ = self.query()
        return int(cache.sql(f"SELECT count(*) FROM {source}", values)[0][0])

    def page(self, cache: AuditCache, start: int, size: int) -> list[int]:
        source, values, order = self.query()
        query = f"SELECT id FROM {source} ORDER BY {order} LIMIT ? OFFSET ?"
        return [row for (row,) in cache.sql(query, [*values, size, start])]

    def position(self, cache: AuditCache, row: int) -> int | None:
        source, values, order = self.query()
        if not (found := cache.sql(f"SELECT {order} FROM {source} AND id = ?", [*values, row])):
            return None
        query = f"SELECT count(*) FROM {source} AND ({order}) < ({', '.join('?' * len(found[0]))})"
        return int(cache.sql(query, [*values, *found[0]])[0][0])
