"""Pairs of rows that cannot both be true: those that the duplicate guards object to, and reworded ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from rules.base.context import Context
from rules.base.index import Key, Step, index
from rules.conflicts.judge import DOUBT, SURE, Comparison
from rules.conflicts.sentence import HEADS, Sentence, root, topics_of
from rules.duplicates.candidates.survey import people, people_of, vector_of, wordings
from rules.duplicates.group import note_of, provenance_of
from rules.duplicates.grouping import KeptApart, rows_with
from rules.duplicates.judging.verdict import Verdict
from rules.duplicates.links import Wording, first_with, links_of, own_wording, pairs
from rules.duplicates.reading.place import are_notes_on_work, why_no_conflict
from rules.evidence.when_said import known_since
from rules.support.speakers import Speakers
from rules.text.people import RELATIVES
from rules.text.words import read
from store.ledger.changes import Delete, Distinct
from store.model.decisions import Decision
from store.model.provenance import Provenance
from store.model.rows import Row
from store.model.tables import Table

# A row meets this many earlier rows on its matter, such as where the user lives.
_MET_ON_A_MATTER = 4
# Rows on no one matter must be this close in meaning, and differ in a denial or a change.
_CLOSE = 0.45
_MOST_SENTENCES = 3
_SURE_ON_WORK = 0.85
_STEMS_IN_A_SHORT_FACT = 4


@dataclass(frozen=True, slots=True)
class Side:
    """One statement in a conflict: a row with its identical copies, and when it was last said, if that is known."""

    rows: tuple[Row, ...]
    said_at: datetime | None

    @property
    def row(self) -> Row:
        return self.rows[0]

    @property
    def retire(self) -> list[Delete]:
        return [Delete(row.id, reason="retired: it conflicts with another row") for row in self.rows]


@dataclass(frozen=True, slots=True)
class Conflict:
    """Two statements that cannot both be true, the older first where that is known."""

    sides: tuple[Side, Side]
    verdict: Verdict
    earlier: Decision | None = None

    @property
    def rows(self) -> tuple[Row, ...]:
        return tuple(side.row for side in self.sides)

    @property
    def reasons(self) -> tuple[str, ...]:
        return self.verdict.reasons

    @property
    def is_doubtful(self) -> bool:
        return not self.verdict.is_borne_out

    @property
    def older(self) -> Side | None:
        first, second = (side.said_at for side in self.sides)
        return self.sides[0] if first and second and first < second else None

    @property
    def note(self) -> str | None:
        return note_of(self.earlier)

    @property
    def provenance(self) -> Provenance:
        return provenance_of(self.verdict.model, self.verdict.score)

    @property
    def keep_both(self) -> Distinct:
        return Distinct(tuple(row.id for row in self.rows), reason="keep both")

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": [
                side.row.reference()
                | {
                    "title": side.row.title,
                    "said_at": side.said_at and side.said_at.isoformat(),
                    "copies": len(side.rows),
                }
                for side in self.sides
            ],
            "reasons": [*self.reasons, *filter(None, [self.note])],
            "older": self.older and self.older.row.reference(),
            "doubtful": self.is_doubtful,
            "note": self.note,
            "provenance": self.provenance.to_json(),
        }


class Rivals(NamedTuple):
    """Two wordings, as the index keeps them."""

    one: int
    other: int
    verdict: Verdict

    def rows(self, context: Context) -> list[Row]:
        return rows_with(self.one, context) + rows_with(self.other, context)

    def conflict(self, context: Context) -> Conflict | None:
        """Among the rows in scope, unless a person has kept both."""
        apart, lens = KeptApart(context), context.settings.lens
        one, two = ([row for row in rows_with(each, context) if lens.sees(row.scope)] for each in self[:2])
        if not (one and two) or apart.holding(one) & apart.holding(two):
            return None
        first, second = sorted((_side(rows, context) for rows in (one, two)), key=lambda side: side.row.id)
        if first.said_at and second.said_at and second.said_at < first.said_at:
            first, second = second, first
        return Conflict((first, second), self.verdict, apart.earlier(one + two))


def _side(rows: list[Row], context: Context) -> Side:
    times = filter(None, (known_since(row, context) for row in rows))
    return Side(tuple(sorted(rows, key=lambda row: row.id)), max(times, default=None))


def sentences_of(row: Row, context: Context) -> list[Sentence]:
    """Of its title, as the user would say them. There is at least one."""

    def work() -> list[Sentence]:
        # Notes call the user by the name in USER.md, which no log need have.
        first, _, rest = row.title.partition(" ")
        title = rest if row.is_note and rest and first.lower() in people_of(context).names else row.title
        return Sentence.of_row(title, context.kept(Speakers).user, context.models)[:_MOST_SENTENCES]

    return context.answer((sentences_of, row.title, row.is_note), work)


def _topics(row: Row, context: Context) -> list[tuple[int, str]]:
    if row.table is not Table.PROFILE or not HEADS.suit(context.models):
        return []
    vector, owner = vector_of(row, context), people_of(context).owner(row)
    topics = set() if vector is None else topics_of(vector)
    if not RELATIVES.keys().isdisjoint(read(row.title).words[:3]) and (
        implied := sentences_of(row, context)[0].implied
    ):
        topics |= topics_of(implied.vector)
    return [(owner, topic) for topic in sorted(topics)]


@index(Step.WORDINGS, needs=(people,))
def matters(row: Row, context: Context) -> Iterator[Key]:
    if (wording := people_of(context).wording(row)) is not None:
        yield from (Key(topic, wording) for topic in _topics(row, context))


def reworded_rivals(own: Wording, near: Iterable[Wording], context: Context) -> Iterator[Rivals]:
    """Among the `near` wordings and the earlier ones on its matter."""
    if own.row.table is Table.HISTORY or not HEADS.suit(context.models):
        return
    before = own.row.id - 1 if own.row.id in context.rows else float("inf")
    found = (matters.find(each, context, high=before, last=_MET_ON_A_MATTER) for each in _topics(own.row, context))
    peers = {entry.data for entries in found for entry in entries} - {own.wording}
    others = {each.wording: each for each in near} | {each: Wording.stored(each, context) for each in sorted(peers)}
    for other in (each for each in others.values() if each and each.row.table is not Table.HISTORY):
        if (other.wording in peers or _may_be_opposed(own, other, context)) and (
            verdict := _verdict(own, other, context)
        ):
            yield Rivals(own.wording, other.wording, verdict)


def _may_be_opposed(own: Wording, other: Wording, context: Context) -> bool:
    one, two = (sentences_of(each.row, context)[0] for each in (own, other))
    if one.changed & set(map(root, two.words)) or two.changed & set(map(root, one.words)):
        return True
    if abs(one.negativity - two.negativity) < 0.5 and not (one.is_choice and two.is_choice):
        return False
    x, y = (vector_of(each.row, context) for each in (own, other))
    return x is not None and y is not None and float(x @ y) >= _CLOSE


def _verdict(own: Wording, other: Wording, context: Context) -> Verdict | None:
    if not (own.reading.is_english and other.reading.is_english) or (own.reading.span and other.reading.span):
        return None
    if why_no_conflict(own.row, other.row, names := people_of(context).names):
        return None
    # The judge was fitted to statements about a person. Other notes must be short, alike and beyond doubt.
    is_on_work, x, y = are_notes_on_work(own.row, other.row, names), own.reading.title_stems, other.reading.title_stems
    is_long = min(len(x), len(y)) > _STEMS_IN_A_SHORT_FACT
    if is_on_work and (is_long or 2 * len(x & y) < min(len(x), len(y))):
        return None
    one, two = (sentences_of(each.row, context)[0] for each in (own, other))
    # Items of one list are on one matter by design, so there a mere doubt says nothing.
    least = context.settings.threshold(SURE if own.row.context.path and other.row.context.path else DOUBT)
    least = max(least, _SURE_ON_WORK * is_on_work)
    chance, model = Comparison.of_rows(one, two, context.models).weigh()
    if chance < least:
        return None
    return Verdict("conflict", chance, ("one rules the other out",), model, chance >= context.settings.threshold(SURE))


@index(Step.CONFLICTS, needs=(pairs, wordings, matters))
def rivals(row: Row, context: Context) -> Iterator[Key]:
    """Under each of the two wordings, and under "all"."""
    if (wording := own_wording(row, context)) is None:
        return
    own, exact = Wording(row, wording, context), links_of(wording, "conflict", context)
    settled = {
        *exact,
        *(other for other, each in links_of(wording, "duplicate", context).items() if not each.is_doubtful),
    }
    found = [
        Rivals(wording, other, each) for other, each in exact.items() if (first_with(other, context) or 0) > row.id
    ]
    found += [each for each in reworded_rivals(own, own.candidates(), context) if each.other not in settled]
    yield from (Key(key, each) for each in found for key in (each.one, each.other, "all"))


def conflicts_under(key: int | str, context: Context) -> list[Conflict]:
    """Those of one wording, or "all". Sure ones come first, and then those that can be settled by date."""
    distinct = {frozenset(entry.data[:2]): entry.data for entry in rivals.find(key, context)}
    found = filter(None, (each.conflict(context) for each in distinct.values()))
    return sorted(found, key=lambda each: (each.is_doubtful, each.older is None, [row.id for row in each.rows]))
