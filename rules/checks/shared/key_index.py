"""Who holds each key, and which new key each badly keyed row may have."""

from collections.abc import Iterable, Sequence

from rules.base.context import Context, Index
from rules.checks.shared.key_faults import format_fault, length_fault, passing_part, shares_a_word
from rules.checks.shared.ordered import OrderedGroups
from rules.checks.shared.reading import is_recurring, times_of, title_of
from rules.text.keys import joined, key_words, make_key
from rules.text.vagueness import specifics
from rules.text.words import read
from store.model.rows import Row
from store.model.tables import Table
from store.secrets import mask


class Keys(Index):
    """Two rows never get the same new key, so any number of renames can share one approval."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._rows: dict[int, Row] = {}
        self._holders: OrderedGroups[tuple[Table, str]] = OrderedGroups()
        self._claimants: OrderedGroups[str] = OrderedGroups()
        self._claims: dict[int, list[str]] = {}
        # The rows whose key is at fault whatever other rows there are.
        self.faulty: set[int] = set()

    def holders(self, row: Row) -> Sequence[int]:
        return self._holders[row.table, row.key]

    def new_key(self, row: Row) -> str | None:
        for key in self._claims.get(row.id, ()):
            if self._claimants[key][0] == row.id and not any((table, key) in self._holders for table in Table):
                return key
        return None

    def add(self, row: Row) -> None:
        self._rows[row.id] = row
        if not (isinstance(row.values.get("key"), str) and self._is_sound(row.key, row)):
            self.faulty.add(row.id)
        self._holders.add((row.table, row.key), row.id)
        for row_id in {row.id, *self.holders(row)[:2]}:
            self._settle(self._rows[row_id])

    def remove(self, row: Row) -> None:
        self._withdraw(row.id)
        self.faulty.discard(row.id)
        self._holders.remove((row.table, row.key), row.id)
        del self._rows[row.id]
        for row_id in self.holders(row)[:1]:
            self._settle(self._rows[row_id])

    def affected(self, row: Row) -> Iterable[int]:
        holders = self.holders(row)
        same_key = holders if holders[0] == row.id else [row.id]
        wanted = {key for row_id in same_key for key in self._claims.get(row_id, ())}
        return {*same_key, *(rival for key in (row.key, *wanted) for rival in self._claimants[key])}

    def _settle(self, row: Row) -> None:
        if row.id not in self.faulty and self.holders(row)[0] == row.id:
            self._withdraw(row.id)
        elif row.id not in self._claims:
            self._claims[row.id] = self._candidates(row)
            for key in self._claims[row.id]:
                self._claimants.add(key, row.id)

    def _withdraw(self, row_id: int) -> None:
        for key in self._claims.pop(row_id, ()):
            self._claimants.remove(key, row_id)

    def _is_sound(self, key: str, row: Row) -> bool:
        return not (length_fault(key, self.context) or format_fault(key, row) or passing_part(key, row))

    def _candidates(self, row: Row) -> list[str]:
        """Best first: the old key tidied, words of the title, and those with the row's date."""
        text = mask((row.title if specifics(title_of(row)) else row.summary)[:1000])
        keys = [make_key(text), make_key(text, 8)]
        if len(row.key) <= 60:
            passing = passing_part(row.key, row)
            tidied = read(row.key.lower().replace(passing[0], " ") if passing else row.key).words
            if len(tidied) > 1 and shares_a_word(joined(tidied), row):
                keys.insert(0, joined(tidied))
        start = times_of(row, self.context)[0]
        if start and keys[-2] and (row.table is Table.HISTORY or not is_recurring(row)):
            dated = f"{joined(key_words(text)[:4])}_{start:%Y_%m_%d}"
            keys.insert(-2 if row.table is Table.HISTORY else len(keys), dated)
        return [key for key in dict.fromkeys(keys) if key and self._is_sound(key, row)]
