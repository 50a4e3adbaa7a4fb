"""History rows by their words, in the order in which they happened."""

from collections.abc import Iterator

from rules.base.context import Context
from rules.base.index import Key, index
from rules.checks.shared.reading import times_of, title_of
from rules.text.words import split_words, stem
from store.model.rows import Row
from store.model.tables import Table


@index()
def history_words(row: Row, context: Context) -> Iterator[Key]:
    if row.table is Table.HISTORY and (start := times_of(row, context)[0]):
        words, at = title_of(row).stems.union(map(stem, split_words(row.key[:200].lower()))), start.timestamp()
        yield from (Key(word, at=at) for word in sorted(words) if not word.isdigit())
