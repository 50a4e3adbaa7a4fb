"""Judging each wording against those near it. A link says that two repeat or contradict each other."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import islice

import numpy as np

from rules.base.context import Context
from rules.base.index import Key, Step, index
from rules.duplicates.candidates.by_meaning import NEIGHBOURS, stands_out
from rules.duplicates.candidates.by_wording import LATEST_IN_A_BUCKET, Sketch, members_to_compare, sketch_of
from rules.duplicates.candidates.survey import people_of, search_vector, sketches, survey, survey_of, wordings
from rules.duplicates.judging.closeness import NO_NEIGHBOURS, UsualCloseness, UsualPair
from rules.duplicates.judging.file_items import judge_in_place
from rules.duplicates.judging.judge import Judge
from rules.duplicates.judging.pair import Pair
from rules.duplicates.judging.verdict import Verdict
from rules.duplicates.reading.rows import Reading, time_span
from store.model.rows import Row
from store.model.tables import Table

_READINGS_KEPT = 2048
_LATEST_IN_A_CELL = 200


def _readings(context: Context) -> dict[tuple[object, ...], Reading]:
    return {}


def first_with(wording: int, context: Context) -> int | None:
    """The id of the first row with a wording, which is judged for all its copies; None if no row has it any more."""
    return next((each.row for each in wordings.find(wording, context, first=1)), None)


class Wording:
    """A row, ready to be compared. It need not be in the store."""

    def __init__(self, row: Row, wording: int, context: Context) -> None:
        known = survey_of(context)
        assert known, "the survey comes first"
        self.row, self.wording, self._context, self._survey = row, wording, context, known
        self._number = known.number(wording)

    @classmethod
    def stored(cls, wording: int, context: Context) -> "Wording | None":
        return next(cls.all_stored([wording], context), None)

    @classmethod
    def all_stored(cls, wanted: Iterable[int], context: Context) -> Iterator["Wording"]:
        """Those of the `wanted` wordings that some row still has."""
        by_first = {first: each for each in wanted if (first := first_with(each, context))}
        for first, row in context.rows.many(by_first).items():
            yield context.answer(("wording", by_first[first]), partial(cls, row, by_first[first], context))

    @cached_property
    def reading(self) -> Reading:
        context, row = self._context, self.row
        names, readings = people_of(context).names, context.kept(_readings)
        if (key := (row.title, row.summary, self.wording, names, *row.quotes)) not in readings:
            if len(readings) > _READINGS_KEPT:
                readings.clear()
            readings[key] = Reading(row, context.zone_of(row), names)
        return readings[key]

    @cached_property
    def usual_closeness(self) -> UsualCloseness:
        # The judge was fitted to the neighbours that the default model finds.
        if (neighbours := self._survey.neighbours) is None or self._context.models.multilingual_name:
            return NO_NEIGHBOURS
        if self._number is not None:
            return neighbours.usual_closeness(self._number)
        return UsualCloseness.of(list(self._nearest.values()), len(self._survey.wordings))

    @cached_property
    def _nearest(self) -> dict[int, float]:
        """The wordings nearest in meaning, with how close each is."""
        context, neighbours = self._context, self._survey.neighbours
        if neighbours is None or (vector := search_vector(self.row, context)) is None:
            return {}
        owner = people_of(context).owner(self.row)
        close = {int(self._survey.wordings[number]): each for number, each in neighbours.near(vector, owner).items()}
        with context.unnoted():
            for cell in neighbours.cells_of(vector):
                later = (each.data for each in sketches.find((owner, cell), context, last=_LATEST_IN_A_CELL))
                close.update((other, float(np.frombuffer(data, dtype=np.float32) @ vector)) for other, data in later)
            nearest = (each for each in sorted(close, key=lambda each: -close[each]) if each != self.wording)
            return {each: close[each] for each in islice(filter(self._is_present, nearest), NEIGHBOURS)}

    def _is_present(self, wording: int) -> bool:
        return first_with(wording, self._context) is not None

    @cached_property
    def _sketch(self) -> tuple[Sketch, list[int]]:
        sketch, buckets, _ = sketch_of(self.row, people_of(self._context).owner(self.row))
        return sketch, buckets.tolist()

    def near(self) -> list[int]:
        """The stored wordings that are worth judging against it."""
        context, known, in_buckets = self._context, self._survey, set[int]()
        with context.unnoted():
            for bucket in self._sketch[1]:
                members = known.wordings[known.buckets.latest(bucket)].tolist()
                members += [each.data for each in sketches.find(bucket, context, last=LATEST_IN_A_BUCKET)]
                present = (
                    each for each in dict.fromkeys(members[::-1]) if each != self.wording and self._is_present(each)
                )
                in_buckets.update(members_to_compare(present))
            others = Wording.all_stored(sorted({*in_buckets, *self._nearest}), context)
            return [
                other.wording for other in others if self._is_near(other, shares_a_bucket=other.wording in in_buckets)
            ]

    def _is_near(self, other: "Wording", *, shares_a_bucket: bool) -> bool:
        if shares_a_bucket and self._sketch[0].resembles(other._sketch[0]):
            return True
        closeness = self._nearest.get(other.wording)
        return closeness is not None and stands_out(
            closeness, self.usual_closeness, other.usual_closeness, len(self._survey.wordings)
        )

    def candidates(self) -> Iterator["Wording"]:
        """Each surveyed pair comes up once, for its later wording."""
        wanted = self.near() if self._number is None else self._survey.earlier_than(self._number)
        yield from Wording.all_stored(wanted, self._context)

    def paired_with(self, other: "Wording") -> tuple[Pair, UsualPair]:
        return Pair(other.reading, self.reading, self._survey.weight), (other.usual_closeness, self.usual_closeness)

    def verdict(self, other: "Wording", *, entail: bool = True) -> Verdict:
        context, (pair, usual_pair) = self._context, self.paired_with(other)
        judge = partial(Judge(context).verdict, pair, usual_pair, context.checking.progress, entail=entail)
        return judge_in_place(self.row, other.row, pair, people_of(context).names, judge)


def own_wording(row: Row, context: Context) -> int | None:
    """The row's wording, if it is the first row with that wording."""
    wording = next((each.data for each in wordings.of(row, context)), None)
    return wording if wording is not None and first_with(wording, context) == row.id else None


def _are_separate_events(one: Row, other: Row, context: Context) -> bool:
    """The commonest objection in a large store, and the only one that needs no reading."""
    if one.table is not Table.HISTORY or other.table is not Table.HISTORY:
        return False
    x, y = time_span(one, context.zone), time_span(other, context.zone)
    return bool(x and y and (x[1] <= y[0] or y[1] <= x[0]))


@index(Step.PAIRS, needs=(survey, wordings))
def pairs(row: Row, context: Context) -> Iterator[Key]:
    """Files each link under both of its wordings, with the other wording and the verdict."""
    if (wording := own_wording(row, context)) is None:
        return
    own = Wording(row, wording, context)
    for other in own.candidates():
        if not _are_separate_events(row, other.row, context) and (verdict := own.verdict(other)).kind != "different":
            yield Key(wording, (other.wording, verdict))
            yield Key(other.wording, (wording, verdict))


def links_of(wording: int, kind: str, context: Context) -> dict[int, Verdict]:
    """The wordings that are its "duplicate" or its "conflict"."""
    return {
        other: verdict
        for other, verdict in (each.data for each in pairs.find(wording, context))
        if verdict.kind == kind
    }
