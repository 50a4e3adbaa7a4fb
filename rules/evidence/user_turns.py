"""Finding the user's own words in the logs, for a row or an entry that does not point at them."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

from rules.base.context import ANY_LOG, Context
from rules.evidence.grounds import judge_row, said_in
from rules.evidence.matching import Quote
from rules.support.judgement import Judgement, Support
from rules.support.scopes import sentences
from rules.text.words import Passage, read
from store.conversations.pointers import source_of
from store.conversations.turns import Turn
from store.db.store import Store
from store.ledger.tombstones import Tombstones, is_someone_else
from store.model.rows import Row
from store.model.scope import Scope
from store.secrets import mask

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LOG_SOURCE = re.compile(r"file:(.*/sessions)/[^/]+")
_LEANING = re.compile(r"\b(?:it|them|he|she|they)\b", re.IGNORECASE)
_ROWS_ASKED = 500
_LONGEST_TURN, _LONGEST_SENTENCE = 3000, 300
# "Yes, please" is said about many things.
_FEWEST_WORDS = 3
# Of the sentences with a word, the latest are looked at. Only the very latest are also found by their meaning.
_PER_WORD, _BY_MEANING = 200, 3000
_MOST_JUDGED = 3
# The share of a row's words, and the closeness in meaning, that together make a sentence worth judging.
_WORTH_JUDGING = 0.45
# X6 gives a cited turn the benefit of the doubt. One that was picked for its likeness gets less.
_MOST_DOUBT = 0.03


class Spoken(NamedTuple):
    """A sentence of the user's, with its secrets masked and without what was purged."""

    text: str
    # The sentence before it, the assistant's or the user's own, where it leans on that as "Sold it" does.
    lead: str
    conversation: str
    line: int
    time: datetime | None
    scope: Scope
    format: str

    @property
    def whole(self) -> str:
        return f"{self.lead} {self.text}".lstrip()

    @property
    def order(self) -> tuple[float, str, int]:
        return self.time.timestamp() if self.time else 0, self.conversation, self.line

    def source(self, folder: str = "/sessions") -> str:
        return source_of(Turn(self.conversation, self.line, "user", "", ""), self.format, folder)

    def entry(self, context: Context) -> dict[str, str]:
        return {"source": self.source(context.kept(_folder)), "content": self.text}

    def may_be_shown_with(self, row: Row, context: Context) -> bool:
        """It could be this row's user's, and the row's readers may see it."""
        own, its = self.scope, row.scope
        is_theirs = own.audience[0] == its.audience[0] and not is_someone_else(its, own)
        return is_theirs and context.settings.lens.sees(own)


def cited_folder(store: Store) -> str:
    """The log folder as the store's evidence names it. A local copy's path would mean nothing upstream."""
    rows = islice(store.memory.stream(), _ROWS_ASKED)
    sources = (entry.get("source") for row in rows for entry in row.evidence if isinstance(entry, dict))
    folders = Counter(match[1] for each in sources if isinstance(each, str) and (match := _LOG_SOURCE.fullmatch(each)))
    return folders.most_common(1)[0][0] if folders else "/sessions"


def _folder(context: Context) -> str:
    return cited_folder(context.store)


def spoken_sentences(name: str, context: Context, is_wanted: Callable[[str], bool] = bool) -> Iterator[Spoken]:
    """The user's sentences in one conversation, from the turns whose words are wanted."""
    purged = context.answer("purged", lambda: Tombstones.of(context.store))

    def cleaned(words: str) -> list[str]:
        words = mask(words[: 2 * _LONGEST_TURN])[:_LONGEST_TURN]
        return [each[:_LONGEST_SENTENCE] for each in sentences(purged.scrub(words) if purged else words)]

    if (log := context.logs.conversation(name, context.checking.progress)) is None:
        return
    spoken = [turn for turn in log.turns if turn.words and turn.actor in ("user", "assistant")]
    for earlier, turn in pairwise([None, *spoken]):
        if turn and turn.user_words and is_wanted(turn.user_words):
            is_answer = earlier and earlier.actor == "assistant" and earlier.scope == turn.scope
            asked = cleaned(earlier.words)[-1:] if earlier and is_answer and earlier.words.endswith("?") else []
            for before, text in pairwise([*(asked or [""]), *cleaned(turn.user_words)]):
                is_leaning = before and _LEANING.search(text) and len(read(text).stems) <= _FEWEST_WORDS
                lead = before[-_LONGEST_SENTENCE // 2 :] if is_leaning else ""
                yield Spoken(text, lead, turn.conversation, turn.line, turn.time, turn.scope, log.format)


class LikelySource(NamedTuple):
    spoken: Spoken
    judgement: Judgement

    @property
    def supports(self) -> bool:
        return self.may_support and (self.judgement.chance or 0) < _MOST_DOUBT

    @property
    def may_support(self) -> bool:
        return self.judgement.support in (Support.SUPPORTED, Support.NOT_CHECKED)


class UserTurns:
    """Get it with `context.kept`, so that the logs are read only where evidence is missing or broken."""

    def __init__(self, context: Context) -> None:
        self._context = context
        names = context.checking.progress.track(context.logs.ids(), "Reading conversations")
        self.sentences = sorted(
            (each for name in names for each in spoken_sentences(name, context)), key=lambda each: each.order
        )
        self._by_stem: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
        for number, each in enumerate(self.sentences):
            for stem in Passage(each.whole).stems:
                self._by_stem[stem].append(number)

    @cached_property
    def _vectors(self) -> "NDArray[np.float32]":
        texts = [each.text for each in self.sentences[-_BY_MEANING:]]
        return self._context.models.embed(texts, self._context.checking.progress)

    def _shares(self, text: Passage) -> Counter[int]:
        """For each sentence, the share of the text's words that it has, where rare words count for more."""
        self._context.note_read(ANY_LOG)
        holders = [self._by_stem.get(stem, ()) for stem in sorted(text.stems)]
        weights = [math.log(2 + len(self.sentences) / max(1, len(each))) for each in holders]
        shares = Counter[int]()
        for numbers, weight in zip(holders, weights, strict=True):
            shares.update(dict.fromkeys(numbers[-_PER_WORD:], weight / sum(weights)))
        return shares

    def pointer_for(self, content: str, row: Row) -> str | None:
        """The source of the line on which the user said these very words."""
        quote, context = Quote(content), self._context
        if len((text := read(quote.text)).words) < _FEWEST_WORDS:
            return None
        for each in (self.sentences[number] for number, _ in self._shares(text).most_common(20)):
            turn = context.logs.cited(each.source())
            if turn and each.may_be_shown_with(row, context) and quote.spans_in(turn.user_words):
                return each.entry(context)["source"]
        return None

    def source_of(self, row: Row) -> LikelySource | None:
        """The turn that supports the row, or else one that may, or else the nearest one that was judged not to."""
        context, found = self._context, []
        for each in islice(self._nearest(row), _MOST_JUDGED):
            if turn := context.logs.cited(each.source()):
                said = said_in(turn, context)
                found.append(LikelySource(each, judge_row(row, context, {0: said})))
                if found[-1].supports:
                    return found[-1]
        return max(found, key=lambda each: each.may_support, default=None)

    def _nearest(self, row: Row) -> Iterator[Spoken]:
        models, scores = self._context.models, self._shares(read(row.title))
        least = _WORTH_JUDGING
        if models.can_entail and self.sentences:
            closeness = self._vectors @ models.embed([row.title])[0]
            first = len(self.sentences) - len(closeness)
            for number in {*scores, *(first + closeness.argsort()[-10:]).tolist()}:
                scores[number] += float(closeness[number - first]) if number >= first else scores[number] / 2  # type: ignore[assignment]
        else:
            # Meaning cannot be judged, so nearly all the words must be there.
            least = 0.75
        seen = set()
        for number in sorted(
            (each for each in scores if scores[each] >= least), key=lambda each: (-scores[each], -each)
        ):
            each = self.sentences[number]
            if each.order not in seen and each.may_be_shown_with(row, self._context):
                seen.add(each.order)
                yield each
