"""Finding the log line for evidence that has lost its pointer."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from rules.base.context import Context
from rules.checks.shared.entries import LOG_POINTER
from rules.checks.shared.reading import prose_of
from rules.evidence.matching import Quote
from rules.text.negation import affirmed
from rules.text.words import FUNCTION_WORDS, Passage, read
from store.conversations.pointers import source_of
from store.conversations.turns import LOG_FORMAT
from store.model.rows import Row
from store.model.scope import Scope
from store.secrets import mask

_MOST_TRIED = 100
# "Yes, please" is said about many things.
_FEWEST_WORDS = 3
_LONGEST_TAKEN = 300


class UserTurn(NamedTuple):
    source: str
    words: str
    scope: Scope


def _pointers(row: Row) -> Iterable[str]:
    sources = (entry.get("source") for entry in row.evidence if isinstance(entry, dict))
    return (source for source in sources if isinstance(source, str) and LOG_POINTER.fullmatch(source))


class UserTurns:
    """The user's turns by word. Get it with `context.kept`, so that the logs are read only where evidence is broken."""

    def __init__(self, context: Context) -> None:
        progress = context.checking.progress
        # A new pointer names the folder as the store's others do, and not as this copy of the logs lies.
        pointers = (pointer for row in context.store.memory.stream() for pointer in _pointers(row))
        folders = (pointer.removeprefix("file:").rpartition("/")[0] for pointer in pointers)
        logs = (each for each in context.logs.conversations(progress) if each.format == LOG_FORMAT)
        folder = None
        self._turns: list[UserTurn] = []
        self._by_stem: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
        for turn in (turn for log in logs for turn in log.turns if turn.user_words):
            folder = folder or next(filter(None, folders), "/sessions")
            for stem in Passage(turn.user_words).stems:
                self._by_stem[stem].append(len(self._turns))
            self._turns.append(UserTurn(source_of(turn, folder=folder), turn.user_words, turn.scope))

    def _candidates(self, text: Passage, row: Row, by_words: int) -> list[UserTurn]:
        """The turns with any of the text's rarest words, that could be this row's user's."""
        holders = sorted((self._by_stem[each] for each in sorted(text.stems) if each in self._by_stem), key=len)
        found = sorted({place for each in holders[:by_words] for place in each[:_MOST_TRIED]})
        return [self._turns[place] for place in found if _could_be_theirs(self._turns[place].scope, row.scope)]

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
        for turn in self._candidates(prose, row, 3):
            if len(turn.words) > _LONGEST_TAKEN or "?" in turn.words:
                continue
            said = read(turn.words)
            shared = said.stems & prose.stems
            agrees = shared & stated == shared & affirmed(said).stems and figures <= said.vocabulary
            if agrees and len(shared) > most and mask(turn.words) == turn.words:
                best, most = {"source": turn.source, "content": turn.words}, len(shared)
        return best


def _could_be_theirs(one: Scope, other: Scope) -> bool:
    return all(a == b or None in (a, b) for a, b in ((one.tenant, other.tenant), (one.user, other.user)))
