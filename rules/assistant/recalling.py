"""What an assistant may read of the rows. The results are JSON, in scope and masked."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from rules.replay.viewing import evidence_of
from rules.search.filters import Filters
from rules.search.index import index_of
from rules.search.query import Query
from rules.search.ranking import Ranked, rank
from rules.search.results import Hit, make_hit, warning_json
from rules.search.searching import WORTH_WAITING_FOR, disputes, prepare_judging, prepare_search
from rules.workspace import Workspace
from store.base.progress import Progress
from store.ledger.log import reading
from store.model.lens import Lens
from store.model.provenance import Label
from store.model.rows import Row

# A row that a person labelled comes before one that matches up to this much better.
_HUMAN_GAIN = 1.25
# How far down the ranking it looks when the first rows are withheld.
_POOLS = (60, 1000)
_LONGEST_TEXT = 2000
_MOST_CHANGES = 20


def recall(workspace: Workspace, query: str, limit: int, progress: Progress) -> dict[str, Any]:
    prepare_search(workspace, progress, within=["rows"], embed=WORTH_WAITING_FOR)
    prepare_judging(workspace, progress)
    kept: list[Hit] = []
    withheld = Counter[str]()
    best, lens, model = _best_first(workspace, query, progress), workspace.lens, workspace.context.models.embedding_name
    # Each round of checking has a fixed cost, so the more is withheld, the more is taken at once.
    while len(kept) < limit and (batch := list(islice(best, limit - len(kept) + withheld.total()))):
        found = disputes(workspace, [row.id for _, row in batch], progress)
        for ranked, row in batch:
            if len(kept) == limit:
                break
            if findings := found[row.id]:
                withheld[findings[0].rule] += 1
            elif hit := make_hit(ranked, (), {row.id: row}, lens, model):
                kept.append(hit)
    reasons = [{"rule": rule, "title": workspace.audit.rules[rule].title, "rows": n} for rule, n in withheld.items()]
    shown = [_hit_json(hit, hit.row, workspace) for hit in kept if hit.row]
    return {"hits": shown, "withheld": withheld.total(), "withheld_for": reasons}


def _best_first(workspace: Workspace, typed: str, progress: Progress) -> Iterator[tuple[Ranked, Row]]:
    """In search's order, except that rows which a person labelled move up."""
    index, seen = index_of(workspace, "rows"), set[int]()
    query = Query.of(typed, Filters(), index, progress)
    for pool in _POOLS:
        ranked = index.using(partial(rank, query=query, limit=pool), progress).ranked
        stored = workspace.store.memory.get_many({each.document.position for each in ranked} - seen)
        seen.update(stored)
        gains = {row.id: _HUMAN_GAIN if is_confirmed(row) else 1 for row in stored.values()}
        fresh = [each for each in ranked if each.document.position in stored]
        for each in sorted(fresh, key=lambda each: -each.score * gains[each.document.position]):
            if workspace.sees(row := stored[each.document.position]):
                yield each, row
        if len(ranked) < pool:
            return


def is_confirmed(row: Row) -> bool:
    """A person approved what it says, and not only its tags or key."""
    return row.provenance(row.table.title_column).label is Label.HUMAN_LABELED


def _hit_json(hit: Hit, row: Row, workspace: Workspace) -> dict[str, Any]:
    times = {name: row.values[name] for name in (*(row.table.time_columns or ()), "timezone") if row.values.get(name)}
    return row.reference() | {
        "row": workspace.store.memory.address(row),
        "text": _cut(hit.text),
        **times,
        **({"context": place} if (place := row.context.to_json()) else {}),
        "date": hit.date and hit.date.isoformat(),
        "score": hit.score,
        "provenance": hit.provenance.to_json(),
        "quote": _cut(hit.quotes[-1]) if hit.quotes else None,
    }


def explain(workspace: Workspace, address: str, progress: Progress) -> dict[str, Any]:
    """It gives no turn of a conversation: the assistant is trusted with the memory, and not with the logs."""
    row, lens = workspace.find(address), workspace.lens
    prepare_judging(workspace, progress)
    evidence = [view.to_json() for view in evidence_of(workspace, row, neighbours=0, progress=progress)]
    return row.reference() | {
        "fields": {
            column: {"value": _cell(row, column, lens), "provenance": row.provenance(column).to_json()}
            for column, value in row.values.items()
            if value not in (None, []) and column != "evidence"
        },
        "warnings": [warning_json(each) for each in disputes(workspace, [row.id], progress)[row.id]],
        "evidence": [{name: value for name, value in each.items() if name != "turns"} for each in evidence],
        "history": list(_history(workspace, row))[-_MOST_CHANGES:],
    }


def _history(workspace: Workspace, row: Row) -> Iterator[dict[str, Any]]:
    lens, changes = workspace.lens, dict(reading.row_changes(workspace.store, row.id))
    if all(change.before for change in changes.values()):
        # An import lists no rows in the log.
        yield {"action": "import", "timestamp": row.origin.timestamp, "source": row.origin.source}
    for entry in reading.entries(workspace.store, row.id):
        change = changes.get(entry.id)
        before, after = (change.before, change.after) if change else (None, None)
        if all(map(workspace.sees, filter(None, (before, after)))):
            about = {"entry": entry.id, "timestamp": entry.timestamp, "by": entry.by, "action": entry.action}
            sides = {"before": before, "after": after} if change and before and after else {}
            fields = change.fields if change else []
            yield about | {
                name: {column: _cell(side, column, lens) for column in fields} for name, side in sides.items() if side
            }


def _cell(row: Row, column: str, lens: Lens) -> Any:
    value = lens.cell(row.values, column)
    return _cut(value) if isinstance(value, str) else value


def _cut(masked: str) -> str:
    return masked if len(masked) <= _LONGEST_TEXT else masked[: _LONGEST_TEXT - 1] + "…"
