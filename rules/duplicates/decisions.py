"""Looking up "not the same" and "keep both" by row."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from store.model.decisions import Decision
from store.model.rows import Row


class KeptApart:
    """A decision holds between two of its rows for as long as both say what they said then."""

    def __init__(self, decisions: Mapping[str, Decision]) -> None:
        self.source = decisions
        self._by_row: defaultdict[int, dict[str, str]] = defaultdict(dict)
        for subject, decision in decisions.items():
            if decision.kind == "distinct":
                for row_id, digest in zip(decision.rows, decision.digests, strict=True):
                    self._by_row[row_id][subject] = digest

    def standing(self, rows: Iterable[Row]) -> set[str]:
        """The decisions that still hold for any of `rows`. Rows that share one must stay apart."""
        return {
            subject
            for row in rows
            for subject, digest in self._by_row.get(row.id, {}).items()
            if digest == row.content_digest
        }

    def earlier(self, rows: Collection[Row]) -> Decision | None:
        """The latest decision about two or more of `rows`."""
        counts = Counter(subject for row in rows for subject in self._by_row.get(row.id, ()))
        shared = (self.source[subject] for subject, count in counts.items() if count > 1)
        return max(shared, key=lambda decision: decision.timestamp, default=None)
