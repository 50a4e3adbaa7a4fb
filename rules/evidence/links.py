"""What a row is tied to, and what a deletion would leave without an end."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rules.base.context import Context, Index
from rules.evidence.artefacts import Artefact, artefacts, distinct, normalised
from rules.workspace import Workspace
from store.base.progress import Progress
from store.base.wording import listed
from store.conversations.logs import row_pointers
from store.conversations.pointers import parse_pointer
from store.model.references import row_mentions
from store.model.rows import Row, RowChange
from store.secrets import mask

# A turn that thousands of rows cite must not make a list that long.
MOST_ROWS = 200


def _turns_cited(row: Row) -> Iterable[Hashable]:
    for entry in row.evidence:
        source = entry.get("source") if isinstance(entry, dict) else None
        if pointer := parse_pointer(source):
            if pointer.line is not None or pointer.message:
                yield "turn", pointer.conversation, pointer.line or pointer.message
        elif isinstance(source, str) and ":" in source and not row.origin.is_foreign:
            yield "source", source.strip()


def _artefacts(row: Row) -> list[Artefact]:
    text = "\n".join([row.prose, *row.quotes])
    # A key in hexadecimal is no commit, and cut out of its sentence it would no longer be masked.
    return artefacts(mask(text)) if artefacts(text) else []


def _ties(row: Row) -> set[Hashable]:
    return {
        *_turns_cited(row),
        *(("conversation", pointer.conversation) for pointer in row_pointers(row)),
        *(("mentions", mention.key) for _, mention in row_mentions(row)),
        *(artefact.identity for artefact in _artefacts(row)),
    }


class LinkIndex(Index):
    """Row ids by what they cite or mention. Most ties have one row, which is kept without a set."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._ids: dict[Hashable, int | set[int]] = {}

    def add(self, row: Row) -> None:
        for tie in _ties(row):
            known = self._ids.setdefault(tie, row.id)
            if isinstance(known, set):
                known.add(row.id)
            elif known != row.id:
                self._ids[tie] = {known, row.id}

    def remove(self, row: Row) -> None:
        for tie in _ties(row):
            known = self._ids.get(tie)
            if isinstance(known, set):
                known.discard(row.id)
            if known == row.id or not known:
                self._ids.pop(tie, None)

    def of(self, tie: Hashable) -> set[int]:
        known = self._ids.get(tie, set())
        return set(known) if isinstance(known, set) else {known}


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


def prepare_links(workspace: Workspace, progress: Progress | None = None) -> LinkIndex:
    """Builds the index once; the audit then keeps it in step. Do not call this module from inside `audit.held()`."""
    return workspace.audit.index(LinkIndex, progress)


def rows_tied(workspace: Workspace, ties: Iterable[Hashable], progress: Progress | None = None) -> list[Row]:
    """The rows in scope that have any of these ties, in the order in which they came."""
    audit = workspace.audit
    index = audit.index(LinkIndex, progress)
    with audit.held():
        rows = [audit.context.rows.get(row_id) for row_id in sorted(set().union(*map(index.of, ties)))]
    return [row for row in rows if row and workspace.sees(row)]


def links_of(workspace: Workspace, row: Row, progress: Progress | None = None) -> Links:
    left_out = 0

    def others(rows: Iterable[Row]) -> tuple[Row, ...]:
        nonlocal left_out
        found = list({other.id: other for other in rows if other.id != row.id}.values())
        left_out += len(found[MOST_ROWS:])
        return tuple(found[:MOST_ROWS])

    def tied(*ties: Hashable) -> tuple[Row, ...]:
        return others(rows_tied(workspace, ties, progress))

    mentions = [mention for _, mention in row_mentions(row)]
    named = {each.key: list(filter(workspace.sees, workspace.store.memory.with_key(each.key))) for each in mentions}
    found = distinct([*_artefacts(row), *_attached(workspace, row)])[:MOST_ROWS]
    return Links(
        refers_to=others(other for rows in named.values() for other in rows),
        referred_by=tied(("mentions", row.key)),
        shares_evidence=tied(*_turns_cited(row)),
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
        for tie in _ties(row):
            new_ties.setdefault(tie, []).append(row)

    def remaining(tie: Hashable) -> list[Row]:
        return [row for row in rows_tied(workspace, [tie], progress) if row.id not in changed] + new_ties.get(tie, [])

    found = []
    for key in progress.track(dict.fromkeys(row.key for row in removed), "Looking for orphans"):
        survives = key in new_keys or any(row.id not in changed for row in workspace.store.memory.with_key(key))
        if not survives and (rows := remaining(("mentions", key))):
            message = f"{listed(row.name for row in rows)} would refer to {key}, which would be gone."
            found.append(Orphan("reference", key, tuple(rows), workspace.lens.text(message)))
    cited = dict.fromkeys(pointer.conversation for row in removed for pointer in row_pointers(row))
    for name in progress.track(cited, "Looking for orphans"):
        if not remaining(("conversation", name)):
            message = f"No row would cite conversation {name} any more."
            found.append(Orphan("conversation", name, (), workspace.lens.text(message)))
    return found
