"""What was decided about each text of a source that has no ids."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from store.formats.importers.echoes import memory_text, words_of
from store.formats.importers.memories import memory_row
from store.ledger.tombstones import Tombstones
from store.merge.unpushed import Unpushed
from store.model.provenance import Origin
from store.model.rows import Row
from store.model.tables import Table

# Whose it is, and its words.
Saying = tuple[str | None, str]


class Outcomes:
    def __init__(self, rows: Sequence[Row], changes: Sequence[Unpushed], tombstones: Tombstones) -> None:
        self.tombstones = tombstones
        # For each row that had these words, in order: its text now, or None if it was deleted.
        self._now: dict[Saying, list[str | None]] = defaultdict(list)
        pairs: dict[int, tuple[Row, Row | None]] = {row.id: (row, row) for row in rows}
        pairs |= {change.row.id: (change.base, change.ours) for change in changes if change.base}
        for _, (base, ours) in sorted(pairs.items()):
            self._now[base.origin.owner, words_of(memory_text(base))].append(memory_text(ours) if ours else None)
        # How many edits found no text to apply to.
        self.unused = 0

    def decide(self, said: Sequence[tuple[str | None, str]]) -> list[str | None]:
        """For each (owner, text) of the file: its new text, or None to remove it. An unknown text stays."""
        texts: list[str] = [self.tombstones.scrub(text) for _, text in said]
        sayings = [(owner, words_of(text)) for (owner, _), text in zip(said, texts, strict=True)]
        present = Counter(sayings)
        waiting = {saying: self._for(saying, present[saying]) for saying in self._now}
        results = []
        for saying, text, (_, original) in zip(sayings, texts, said, strict=True):
            if waiting.get(saying):
                now = waiting[saying].pop()
                results.append(text if now is not None and words_of(now) == saying[1] else now)
            else:
                results.append(None if self._is_purged(original) else text)
        return results

    def _for(self, saying: Saying, present: int) -> list[str | None]:
        """Last first. Where the file has fewer copies than it had, those that went are the ones that we changed."""
        now = self._now[saying]
        if present < len(now):
            now = sorted(now, key=lambda text: (text is None, words_of(text) != saying[1]))
            self.unused += sum(text is not None and words_of(text) != saying[1] for text in now[present:])
        return now[:present][::-1]

    def _is_purged(self, text: str) -> bool:
        return bool(self.tombstones) and self.tombstones.admit(Table.PROFILE, memory_row(text, Origin()).values) is None
