"""What a row is tied to, and what a deletion would leave without an end."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rules.evidence.artefacts import Artefact, distinct, normalised
from rules.evidence.ties import artefacts_of, ties, ties_of, turns_cited
from rules.workspace import Workspace
from store.base.progress import Progress
from store.base.wording import listed
from store.conversations.logs import row_pointers
from store.model.references import row_mentions
from store.model.rows import Row, RowChange

# A turn that thousands of rows cite must not make a list that long.
MOST_ROWS = 200


@dataclass(frozen=True, slots=True)
class Mentioned:
    artefact: Artefact
    # The other rows that mention it.
    rows: tuple[Row, ...]


@dataclass(frozen=True, slots=True)
class Links:
    """All in scope. Each list of rows stops at MOST_ROWS, and `more` counts what that left out."""

    refers_to: tuple[Row, ...]
    referred_by: tuple[Row, ...]
    shares_evidence: tuple[Row, ...]
    # Keys that the row refers to in so many words, and that no row has.
    missing: tuple[str, ...]
    mentions: tuple[Mentioned, ...]
    more: int

    def __bool__(self) -> bool:
        return any((self.refers_to, self.referred_by, self.shares_evidence, self.missing, self.mentions))

    def to_json(self) -> dict[str, Any]:
        return {
            "refers_to": [row.reference() for row in self.refers_to],
            "referred_by": [row.reference() for row in self.referred_by],
            "shares_evidence": [row.reference() for row in self.shares_evidence],
            "missing": list(self.missing),
            "mentions": [
                {**each.artefact._asdict(), "rows": [row.reference() for row in each.rows]} for each in self.mentions
            ],
            "more": self.more,
        }


@dataclass(frozen=True, slots=True)
class Orphan:
    kind: Literal["reference", "conversation"]
    # The key that would be gone, or the conversation's id.
    name: str
    # The rows that would be left referring to that key.
    rows: tuple[Row, ...]
    message: str


def _ids_tied(workspace: Workspace, wanted: Iterable[Hashable], progress: Progress | None, first: int = 0) -> list[int]:
    def read() -> set[int]:
        return {each.row for tie in wanted for each in ties.find(tie, workspace.context, first=first)}

    return sorted(workspace.audit.reading(read, ties, progress=progress))


def rows_tied(workspace: Workspace, wanted: Iterable[Hashable], progress: Progress | None = None) -> list[Row]:
    """The rows in scope that have any of these ties, in the order in which they came."""
    return list(workspace.context.rows.many(_ids_tied(workspace, wanted, progress)).values())


def links_of(workspace: Workspace, row: Row, progress: Progress | None = None) -> Links:
    left_out = 0

    def others(ids: Iterable[int]) -> tuple[Row, ...]:
        nonlocal left_out
        found = [each for each in dict.fromkeys(ids) if each != row.id]
        left_out += len(found[MOST_ROWS:])
        return tuple(workspace.context.rows.many(found[:MOST_ROWS]).values())

    def tied(*wanted: Hashable) -> tuple[Row, ...]:
        return others(_ids_tied(workspace, wanted, progress))

    mentions = [mention for _, mention in row_mentions(row)]
    named = {each.key: list(filter(workspace.sees, workspace.store.memory.with_key(each.key))) for each in mentions}
    found = distinct([*artefacts_of(row), *_attached(workspace, row)])[:MOST_ROWS]
    return Links(
        refers_to=others(other.id for rows in named.values() for other in rows),
        referred_by=tied(("mentions", row.key)),
        shares_evidence=tied(*turns_cited(row)),
        missing=tuple(dict.fromkeys(each.key for each in mentions if each.cued and not named[each.key])),
        mentions=tuple(Mentioned(artefact, tied(artefact.identity)) for artefact in found),
        more=left_out,
    )


def _attached(workspace: Workspace, row: Row) -> Iterable[Artefact]:
    """What the cited activity events list in their link fields."""
    for pointer in row_pointers(row):
        turn = next(workspace.context.logs.cited_turns(pointer), None) if pointer.scheme == "convo" else None
        if turn and workspace.lens.sees(turn.scope):
            yield from (normalised(kind, name) for kind, name in turn.links if kind != "address")


def orphans(workspace: Workspace, row_changes: Sequence[RowChange], progress: Progress | None = None) -> list[Orphan]:
    """References that the changes would leave dangling, and conversations that no row would cite any more."""
    removed = [change.before for change in row_changes if change.before and not change.after]
    if not removed:
        return []
    progress = progress or Progress()
    changed = {change.row.id for change in row_changes}
    after = [change.after for change in row_changes if change.after]
    new_keys = {row.key for row in after}
    new_ties: dict[Hashable, list[Row]] = {}
    for row in progress.track(list(filter(workspace.sees, after)), "Looking for orphans"):
        for tie in ties_of(row):
            new_ties.setdefault(tie, []).append(row)

    def remaining(tie: Hashable, first: int = 0) -> list[Row]:
        ids = [each for each in _ids_tied(workspace, [tie], progress, first) if each not in changed]
        return [*workspace.context.rows.many(ids[:1] if first else ids).values(), *new_ties.get(tie, [])]

    found = []
    for key in progress.track(dict.fromkeys(row.key for row in removed), "Looking for orphans"):
        survives = key in new_keys or any(row.id not in changed for row in workspace.store.memory.with_key(key))
        if not survives and (rows := remaining(("mentions", key))):
            message = f"{listed(row.name for row in rows)} would refer to {key}, which would be gone."
            found.append(Orphan("reference", key, tuple(rows), workspace.lens.text(message)))
    cited = dict.fromkeys(pointer.conversation for row in removed for pointer in row_pointers(row))
    for name in progress.track(cited, "Looking for orphans"):
        if not remaining(("conversation", name), len(changed) + 1):
            message = f"No row would cite conversation {name} any more."
            found.append(Orphan("conversation", name, (), workspace.lens.text(message)))
    return found
