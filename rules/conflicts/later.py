"""What was said after a row, in turns, notes and history rows, and whether any of it overturns the row."""

import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from rules.base.context import ANY_LOG, Context
from rules.base.index import Entry, Key, Step, index
from rules.base.row_kinds import is_a_record
from rules.conflicts.judge import DOUBT, Comparison
from rules.conflicts.rivals import sentences_of
from rules.conflicts.sentence import HEADS, Sentence, is_telling, may_tell_of_a_change, root, topics_of
from rules.duplicates.candidates.survey import people, people_of, survey_of, vector_of
from rules.duplicates.reading.place import may_overturn, own_subjects
from rules.evidence.grounds import said_in
from rules.evidence.user_turns import Spoken, spoken_sentences
from rules.evidence.when_said import known_since
from rules.models.models import Models
from rules.text.english import is_english
from rules.text.words import read
from store.base.jsontext import digest
from store.conversations.logs import row_pointers
from store.model.rows import Row
from store.model.tables import Table

# Embedding is slow, so only the latest sentences are found by meaning: this many of any sort, and as many more
# that may tell of a change. Older ones are found by their words.
_BY_MEANING = 1000
# Closeness in meaning: enough by itself, and the least with a changed word or a shared matter, which add to it.
_CLOSE, _RELATED, _WORTH_JUDGING = 0.5, 0.2, 0.5
# Of the sentences that change one of a row's words, the latest are looked at.
_PER_WORD = 12
_MOST_JUDGED = 3
_WORDS_READ, _WORDS_LOOKED_UP = 60, 3


class Later(NamedTuple):
    """A sentence of a turn, or else a note or a history row."""

    sentence: Sentence
    time: datetime | None
    spoken: Spoken | None = None
    row: Row | None = None


class Overturn(NamedTuple):
    by: Later
    compared: Comparison
    chance: float
    model: str | None


def _sentence(spoken: Spoken, models: Models) -> Sentence:
    """With what it leans on, if it has a change of its own to tell."""
    own = Sentence(spoken.text, models)
    return Sentence(spoken.whole, models) if spoken.lead and (own.cues or own.denials) else own


def _telling_sentences(context: Context) -> list[tuple[Spoken, set[str]]]:
    """With what each changes, oldest first. They are kept in the cache, so that only new and changed logs are read."""
    models, stamp = context.models, _stamp(context)
    known = _recalled("telling sentences", stamp, context) or {}

    def read_log(name: str) -> list[tuple[Spoken, set[str]]]:
        spoken = spoken_sentences(name, context, lambda words: may_tell_of_a_change(words, models))
        return [(each, own.changed) for each in spoken if (own := _sentence(each, models)).words]

    logs = context.checking.progress.track(context.logs.versions().items(), "Reading conversations")
    by_log = {log: known[log] if log in known else read_log(log[0]) for log in logs}
    context.cache.put("telling sentences", "", stamp + pickle.dumps(by_log))
    return sorted(chain.from_iterable(by_log.values()), key=lambda each: each[0].order)


def _stamp(context: Context, *more: str) -> bytes:
    return digest([context.audit_cache.name, context.models.signature, *more]).encode()


def _recalled(name: str, stamp: bytes, context: Context) -> Any:
    kept = context.cache.get(name, "")
    return context.audit_cache.loads(kept[len(stamp) :]) if kept and kept.startswith(stamp) else None


class LaterTurns:
    """The user's sentences that could overturn a row, oldest first. Get it with `context.kept(later_turns)`."""

    def __init__(self, context: Context) -> None:
        models, progress, every = context.models, context.checking.progress, _telling_sentences(context)
        older = [each for each in every[:-_BY_MEANING] if each[1]]
        self.sentences = [each for each, _ in older + every[-_BY_MEANING:]]
        self.by_word: dict[str, list[int]] = defaultdict(list)
        for number, (_, changed) in enumerate(older + every[-_BY_MEANING:]):
            for word in changed:
                self.by_word[word].append(number)
        self.first_embedded = max(0, len(self.sentences) - 2 * _BY_MEANING)
        texts = [each.whole for each in self.sentences[self.first_embedded :]] if HEADS.suit(models) else []
        self.vectors = models.embed(texts, progress) if texts else None
        self.by_topic: dict[str, list[int]] = defaultdict(list)
        for number, vector in enumerate(() if self.vectors is None else self.vectors, self.first_embedded):
            for topic in topics_of(vector):
                self.by_topic[topic].append(number)

    def near(self, row: Row, words: set[str], context: Context) -> list[Spoken]:
        """Those that may be on the row's matter, likeliest first."""
        context.note_read(ANY_LOG)
        scores: dict[int, float] = defaultdict(float)
        for holders in filter(None, map(self.by_word.get, sorted(words))):
            for number in holders[-_PER_WORD:]:
                scores[number] += 0.4 / len(holders) ** 0.3
        if self.vectors is not None and (vector := vector_of(row, context)) is not None:
            closeness = self.vectors @ vector
            for topic in topics_of(vector) if row.table is Table.PROFILE else ():
                for number in self.by_topic.get(topic, ())[-_PER_WORD:]:
                    scores[number] += 0.25
            for number in {*scores, *(np.flatnonzero(closeness >= _CLOSE) + self.first_embedded).tolist()}:
                near = float(closeness[number - self.first_embedded]) if number >= self.first_embedded else 0.3
                scores[number] = scores[number] + near if near >= _RELATED else 0
        least = _WORTH_JUDGING if self.vectors is not None else 0.2
        ranked = sorted((each for each in scores if scores[each] >= least), key=lambda each: (-scores[each], -each))
        return [self.sentences[each] for each in ranked]


def later_turns(context: Context) -> LaterTurns:
    """Kept in the cache, so that a process which checks one row need not read every log."""
    stamp = _stamp(context, context.logs.signature())
    made: LaterTurns | None = _recalled("later turns", stamp, context)
    if made is None:
        context.cache.put("later turns", "", stamp + pickle.dumps(made := LaterTurns(context)))
    return made


@index(Step.WORDINGS, needs=(people,))
def happenings(row: Row, context: Context) -> Iterator[Key]:
    """Notes and history rows, by what they may change. Ticked checkboxes, by all their words."""
    owner, has_happened = people_of(context).owner(row), row.is_note or row.table is Table.HISTORY
    if row.context.ticked:
        yield Key((owner, "ticked", task_of(row, context)))
    elif has_happened and row.context.ticked is None and may_tell_of_a_change(row.title, context.models):
        sentence = sentences_of(row, context)[0]
        if sentence.is_news and (time := known_since(row, context)):
            yield from (Key((owner, word), at=time.timestamp()) for word in sorted(sentence.changed))


def task_of(row: Row, context: Context) -> str:
    return " ".join(sorted({root(word) for each in sentences_of(row, context) for word in each.words}))


def ticked_later(row: Row, context: Context) -> Row | None:
    """The ticked twin of an open checkbox. A task that was ticked earlier has come round again."""
    if row.context.ticked is not False or not (task := task_of(row, context)):
        return None
    found = happenings.find((people_of(context).owner(row), "ticked", task), context, last=_PER_WORD)
    since = known_since(row, context)
    for other in context.rows.many(each.row for each in found).values():
        is_earlier = since and (time := known_since(other, context)) and time < since
        if not (is_earlier or all(own_subjects(row, other, people_of(context).names))):
            return other
    return None


def _telling_words(row: Row) -> set[str]:
    return {root(word) for word in read(row.title).words[:_WORDS_READ] if is_telling(word)}


def _can_be_overturned(row: Row) -> bool:
    return not (row.table is Table.HISTORY or is_a_record(row) or row.context.ticked)


def _embed(rows: Sequence[Row], context: Context) -> None:
    if HEADS.suit(context.models):
        texts = map(people_of(context).text, filter(_can_be_overturned, rows))
        context.models.embed(list(filter(None, texts)))


@index(Step.TURNS, needs=(people,), prepare=_embed)
def turns_after(row: Row, context: Context) -> Iterator[Key]:
    """A new conversation may bear on any row. Only those for which it changes this choice are judged again."""
    if not (_can_be_overturned(row) and (near := context.kept(later_turns).near(row, _telling_words(row), context))):
        return
    since = known_since(row, context)
    cited = dict(sorted((each.conversation, each.line or 0) for each in row_pointers(row)))

    def is_later(each: Spoken) -> bool:
        if each.conversation in cited and (since is None or each.time in (None, since)):
            return each.line > cited[each.conversation]
        return since is None or bool(each.time and each.time > since)

    later = (each for each in near if is_later(each) and each.may_be_shown_with(row, context))
    if turns := list(islice(later, _MOST_JUDGED)):
        yield Key(row.id, turns)


def said_after(row: Row, context: Context) -> list[Later]:
    """A few on the row's matter. For a row without a date, anything may be later."""
    turns = [each for entry in turns_after.of(row, context) for each in entry.data]
    others = _happened_to(row, _telling_words(row), context)
    since = known_since(row, context) if others else None
    newer = context.rows.many([each.row for each in others if not since or each.at > since.timestamp()][:2])
    return [Later(_sentence(each, context.models), each.time, each) for each in turns] + [
        Later(sentences_of(each, context)[0], known_since(each, context), row=each)
        for each in newer.values()
        if not each.is_note or may_overturn(row, each, people_of(context).names)
    ]


def _happened_to(row: Row, words: set[str], context: Context) -> list[Entry]:
    """The latest notes and history rows that change the row's rarest words."""
    known, owner = survey_of(context), people_of(context).owner(row)
    rarest = sorted(words, key=lambda word: (known.counts[word] if known else 0, word))[:_WORDS_LOOKED_UP]
    return [each for word in rarest for each in reversed(happenings.find((owner, word), context, last=2))]


def overturns(row: Row, later: list[Later], context: Context) -> Iterator[Overturn]:
    for each in later:
        for own in sentences_of(row, context) if is_english(each.sentence.passage) else ():
            compared = Comparison(own, each.sentence, context.models, is_event=row.table is Table.SCHEDULE)
            chance, model = compared.weigh()
            if chance >= context.settings.threshold(DOUBT) and not _is_a_strangers(each, context):
                yield Overturn(each, compared, chance, model)


def _is_a_strangers(later: Later, context: Context) -> bool:
    turn = later.spoken and context.logs.cited(later.spoken.source())
    return bool(turn and said_in(turn, context).other_sender)
