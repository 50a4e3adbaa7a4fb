"""From links to groups. Two clusters join only if every row of one is like every row of the other."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from rules.base.context import Context
from rules.base.index import Key, Step, index
from rules.duplicates.candidates.survey import wordings
from rules.duplicates.group import Group
from rules.duplicates.judging.verdict import IDENTICAL, LEAST_SCORE, Verdict
from rules.duplicates.links import Wording, first_with, links_of, own_wording, pairs
from rules.duplicates.survivor import best_first
from store.base.wording import counted
from store.model.decisions import Decision
from store.model.rows import Row

# Every two wordings of a group are compared, so their number is bounded. Identical copies are one wording.
MOST_WORDINGS = 30
# Members that are not linked themselves must reach this share of the score that a link needs.
_SHARE_OF_A_LINK = 0.5


@dataclass(eq=False)
class _Cluster:
    wordings: list[int]
    rows: list[Row]
    decisions: set[str]
    links: list[Verdict] = field(default_factory=list)
    # Set once a doubtful link has joined it.
    sure_parts: tuple[Group, ...] | None = None


class KeptApart:
    """ "Not the same" and "keep both" hold between two rows for as long as both say what they said then."""

    def __init__(self, context: Context) -> None:
        self._by_row = context.decisions.by_row

    def _about(self, row: Row) -> list[Decision]:
        return [each for each in self._by_row.get(row.id, ()) if each.kind == "distinct"]

    def holding(self, rows: Iterable[Row]) -> set[str]:
        """The decisions that still hold for any of `rows`. Rows that share one must stay apart."""
        about = ((row, decision) for row in rows for decision in self._about(row))
        return {each.subject for row, each in about if each.digests[each.rows.index(row.id)] == row.content_digest}

    def earlier(self, rows: Collection[Row]) -> Decision | None:
        """The latest decision about two or more of `rows`."""
        counts = Counter(decision for row in rows for decision in self._about(row))
        return max((each for each in counts if counts[each] > 1), key=lambda each: each.timestamp, default=None)


def rows_with(wording: int, context: Context) -> list[Row]:
    return list(context.rows.many(each.row for each in wordings.find(wording, context)).values())


def groups_led_by(row: Row, context: Context) -> list[Group]:
    """The groups among all the rows that links connect with this one, if it is the first of those rows."""

    def work() -> list[Group]:
        if (wording := own_wording(row, context)) is None:
            return []
        # A wording is known here by the id of its first row.
        found, firsts, links = [wording], {wording: row.id}, dict[tuple[int, int], Verdict]()
        for each in found:
            for other, link in links_of(each, "duplicate", context).items():
                if other not in firsts and (first := first_with(other, context)):
                    if first < row.id:
                        return []
                    firsts[other] = first
                    found.append(other)
                if other in firsts:
                    links.setdefault((min(firsts[each], firsts[other]), max(firsts[each], firsts[other])), link)
        if not links and len(wordings.find(wording, context, first=2)) < 2:
            return []
        return _groups({first: each for each, first in firsts.items()}, links, context)

    return context.answer(("groups", row.id), work)


@index(Step.GROUPS, needs=(pairs,))
def groups(row: Row, context: Context) -> Iterator[Key]:
    """For the Duplicates screen."""
    lens = context.settings.lens
    for group in groups_led_by(row, context):
        if len(seen := tuple(each for each in group.rows if lens.sees(each.scope))) > 1:
            yield Key("group", replace(group, rows=seen))


def _groups(by_first: dict[int, int], links: dict[tuple[int, int], Verdict], context: Context) -> list[Group]:
    apart = KeptApart(context)
    clusters = {first: _copies(first, rows_with(by_first[first], context), apart) for first in sorted(by_first)}
    every = [cluster for first in clusters for cluster in clusters[first]]
    least = context.settings.threshold(LEAST_SCORE) * _SHARE_OF_A_LINK

    @cache
    def closeness(pair: tuple[int, int]) -> float:
        """The score of any two wordings, linked or not; 0 where a guard objects."""
        if pair in links:
            return links[pair].score
        earlier, later = (Wording.stored(by_first[each], context) for each in pair)
        return later.verdict(earlier, entail=False).score if earlier and later else 0

    for (one, other), link in sorted(links.items(), key=lambda each: (each[1].is_doubtful, -each[1].score, each[0])):
        first, second = clusters[one][0], clusters[other][0]
        if first is second or first.decisions & second.decisions:
            continue
        crossing = ((x, y) for x in first.wordings for y in second.wordings)
        if len(first.wordings + second.wordings) <= MOST_WORDINGS and all(
            closeness((min(x, y), max(x, y))) >= least for x, y in crossing
        ):
            # The sure links come first, so these parts are complete.
            if link.is_doubtful:
                first.sure_parts = _sure_parts(first, apart) + _sure_parts(second, apart)
            first.wordings += second.wordings
            first.rows += second.rows
            first.decisions |= second.decisions
            first.links += [*second.links, link]
            second.rows = []
            for number in second.wordings:
                clusters[number][0] = first
    return [_group(cluster, apart) for cluster in every if len(cluster.rows) > 1]


def _sure_parts(cluster: _Cluster, apart: KeptApart) -> tuple[Group, ...]:
    if cluster.sure_parts is not None:
        return cluster.sure_parts
    return (_group(cluster, apart),) if len(cluster.rows) > 1 else ()


def _copies(number: int, rows: Iterable[Row], apart: KeptApart) -> list[_Cluster]:
    """One cluster, unless a person has kept some of the copies apart."""
    clusters: list[_Cluster] = []
    # For each decision, the first cluster that none of its rows has reached.
    free_from: dict[str, int] = {}
    for row in sorted(rows, key=lambda row: row.id):
        decisions = apart.holding([row])
        place = max((free_from.get(subject, 0) for subject in decisions), default=0)
        if place == len(clusters):
            clusters.append(_Cluster([number], [], set()))
        clusters[place].rows.append(row)
        clusters[place].decisions |= decisions
        free_from.update(dict.fromkeys(decisions, place + 1))
    return clusters


def _group(cluster: _Cluster, apart: KeptApart) -> Group:
    rows, earlier = best_first(cluster.rows), apart.earlier(cluster.rows)
    if not cluster.links:
        return Group(rows, IDENTICAL.score, IDENTICAL.reasons, is_identical=True, earlier=earlier)
    weakest = min(cluster.links, key=lambda link: link.score)
    model = weakest.model or next((link.model for link in cluster.links if link.model), None)
    reasons = weakest.reasons
    if len(rows) > len(cluster.wordings):
        reasons += (f"{counted(len(cluster.wordings), 'wording')}, with identical copies",)
    is_borne_out, parts = all(link.is_borne_out for link in cluster.links), cluster.sure_parts or ()
    return Group(rows, weakest.score, reasons, model, earlier=earlier, is_borne_out=is_borne_out, sure_parts=parts)
