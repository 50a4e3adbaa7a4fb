"""Finding the log line for evidence that has lost its pointer."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from rules.base.context import Context, Index
from rules.checks.shared.entries import LOG_POINTER
from rules.checks.shared.reading import prose_of
from rules.evidence.matching import Quote
from rules.text.negation import affirmed
from rules.text.words import FUNCTION_WORDS, Passage, read
from store.base.progress import Progress
from store.conversations.pointers import source_of
from store.conversations.turns import LOG_FORMAT
from store.model.rows import Row
from store.model.scope import Scope
from store.secrets import mask

_MOST_TRIED = 100
# "Yes, please" is said about many things.
_FEWEST_WORDS = 3
_LONGEST_TAKEN = 300


class Saying(NamedTuple):
    source: str
    words: str
    scope: Scope


def _pointers(row: Row) -> Iterable[str | None]:
    """For each entry its pointer, or None where it has none."""
    sources = (entry.get("source") if isinstance(entry, dict) else None for entry in row.evidence)
    return (source if isinstance(source, str) and LOG_POINTER.fullmatch(source) else None for source in sources)


class Sayings(Index):
    """The user's turns by word. The logs are read only for a store that has such evidence."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._folder = ""
        self._sayings: list[Saying] | None = None
        self._by_stem: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))

    def build(self, rows: Collection[Row], progress: Progress) -> None:
        is_wanted = False
        for row in progress.track(rows, "Indexing rows"):
            self.add(row)
            is_sound = isinstance(row.values.get("evidence"), list) and all(_pointers(row))
            is_wanted = is_wanted or not (is_sound or row.origin.is_foreign)
        if is_wanted:
            self._read(progress)

    def add(self, row: Row) -> None:
        # A new pointer names the folder as the store's others do, and not as this copy of the logs lies.
        if not self._folder and (pointer := next(filter(None, _pointers(row)), None)):
            self._folder = pointer.removeprefix("file:").rpartition("/")[0]

    def remove(self, row: Row) -> None:
        pass

    def _read(self, progress: Progress) -> list[Saying]:
        if self._sayings is None:
            sayings: list[Saying] = []
            logs = (each for each in self.context.logs.conversations(progress) if each.format == LOG_FORMAT)
            for turn in (turn for log in logs for turn in progress.track(log.turns, "Reading conversations")):
                if turn.user_words:
                    for stem in Passage(turn.user_words).stems:
                        self._by_stem[stem].append(len(sayings))
                    source = source_of(turn, folder=self._folder or "/sessions")
                    sayings.append(Saying(source, turn.user_words, turn.scope))
            self._sayings = sayings
        return self._sayings

    def _candidates(self, text: Passage, row: Row, by_words: int) -> list[Saying]:
        """The turns with any of the text's rarest words, that could be this row's user's."""
        sayings = self._read(Progress())
        holders = sorted((self._by_stem[each] for each in sorted(text.stems) if each in self._by_stem), key=len)
        found = sorted({place for each in holders[:by_words] for place in each[:_MOST_TRIED]})
        return [sayings[place] for place in found if _could_be_theirs(sayings[place].scope, row.scope)]

    def source_of(self, content: str, row: Row) -> str | None:
        """The line on which the user said these very words."""
        quote = Quote(content)
        if len((text := read(quote.text)).words) < _FEWEST_WORDS:
            return None
        return next((each.source for each in self._candidates(text, row, 2) if quote.spans_in(each.words)), None)

    def entry_for(self, row: Row) -> dict[str, str] | None:
        """An entry citing the short turn that has most of the row's words and all of its figures."""
        stated = affirmed(prose := prose_of(row)).stems
        figures = {word for word in prose.vocabulary - FUNCTION_WORDS if word.isdigit()}
        best, most = None, max(_FEWEST_WORDS, 0.6 * len(prose.stems)) - 0.01
        for saying in self._candidates(prose, row, 3):
            if len(saying.words) > _LONGEST_TAKEN or "?" in saying.words:
                continue
            said = read(saying.words)
            shared = said.stems & prose.stems
            agrees = shared & stated == shared & affirmed(said).stems and figures <= said.vocabulary
            if agrees and len(shared) > most and mask(saying.words) == saying.words:
                best, most = {"source": saying.source, "content": saying.words}, len(shared)
        return best


def _could_be_theirs(one: Scope, other: Scope) -> bool:
    return all(a == b or None in (a, b) for a, b in ((one.tenant, other.tenant), (one.user, other.user)))
