"""Long-term memory is distilled from daily notes and cites none, so the notes that say the same are its evidence."""

from collections import Counter

from rules.evidence.ties import telling_words, ties
from rules.workspace import Workspace
from store.base.progress import Progress
from store.model.rows import Row

_MOST_SHOWN = 3
_LATEST_WITH_A_WORD = 500
_LEAST_SHARE = 0.6


def notes_behind(workspace: Workspace, row: Row, progress: Progress | None = None) -> list[Row]:
    """The items of notes, in scope, that have most of the row's telling words. The latest comes first."""
    context, words = workspace.context, telling_words(row)
    if row.is_note or row.origin.format != "markdown" or len(words) < 2:
        return []

    def count() -> Counter[int]:
        return Counter(each.row for word in words for each in ties.find(word, context, last=_LATEST_WITH_A_WORD))

    shared = workspace.audit.reading(count, ties, progress=progress)
    best = [note for note, number in shared.most_common(_MOST_SHOWN) if number >= max(2, _LEAST_SHARE * len(words))]
    return sorted(context.rows.many(best).values(), key=lambda note: note.context.date or "", reverse=True)
