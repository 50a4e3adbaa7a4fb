"""From links to groups. Two clusters join only if every row of one is like every row of the other."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rules.duplicates.decisions import KeptApart
from rules.duplicates.graph import Graph
from rules.duplicates.group import Group
from rules.duplicates.judging.verdict import IDENTICAL, Verdict
from rules.duplicates.survivor import best_first
from store.base.progress import Progress
from store.base.wording import counted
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


def groups_of(graph: Graph, wordings: list[int], apart: KeptApart, progress: Progress) -> list[Group]:
    """The groups within one component."""
    clusters = {number: _copies(number, graph.rows[number].values(), apart) for number in sorted(wordings)}
    every = [cluster for number in clusters for cluster in clusters[number]]
    links = [(one, other, link) for one in clusters for other, link in graph.duplicates.get(one, {}).items()]
    links = sorted(
        (each for each in links if each[0] < each[1] in clusters),
        key=lambda each: (each[2].is_doubtful, -each[2].score, each[:2]),
    )
    least = graph.judge.least_score * _SHARE_OF_A_LINK
    for one, other, link in progress.track(links, "Grouping duplicates"):
        first, second = clusters[one][0], clusters[other][0]
        if first is second or first.decisions & second.decisions:
            continue
        crossing = ((x, y) for x in first.wordings for y in second.wordings)
        if len(first.wordings + second.wordings) <= MOST_WORDINGS and all(
            graph.closeness(x, y, progress) >= least for x, y in crossing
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
        decisions = apart.standing([row])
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
