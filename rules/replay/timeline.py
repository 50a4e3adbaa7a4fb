"""A conversation as a timeline: in scope, masked, with tool noise folded and the cited turns marked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Any

from rapidfuzz import process

from rules.evidence.matching import Span
from rules.evidence.verdicts import Checked, Verdict
from rules.replay.links import rows_tied
from rules.replay.summary import PROVENANCE, Extract, summarise
from rules.replay.viewing import copy_with, masked, quote_spans, settled_verdicts
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted, listed
from store.conversations.pointers import log_name, parse_pointer
from store.conversations.turns import Conversation, Turn
from store.ledger.tombstones import Tombstones
from store.model.lens import Lens
from store.model.rows import Row

_SHORTEST_PREFIX = 4


@dataclass(frozen=True, slots=True)
class Citation:
    row: Row
    entry: int
    verdict: Verdict
    # The quote's places in the step's text.
    spans: tuple[Span, ...]

    def to_json(self) -> dict[str, Any]:
        return self.row.reference() | {"entry": self.entry, "verdict": self.verdict.value}


@dataclass(frozen=True, slots=True)
class ShownTurn:
    """`text` is what to draw: the speaker's own words, or the whole turn where a quote stands outside them."""

    turn: Turn
    text: str
    citations: tuple[Citation, ...] = ()

    @property
    def is_folded(self) -> bool:
        return self.turn.is_noise and not self.citations

    def to_json(self) -> dict[str, Any]:
        return self.turn.to_json() | {"folded": self.is_folded, "cited_by": [each.to_json() for each in self.citations]}


@dataclass(frozen=True, slots=True)
class Fold:
    """A run of turns in which nobody speaks."""

    steps: tuple[ShownTurn, ...]

    @property
    def caption(self) -> str:
        first, last = self.steps[0].turn.line, self.steps[-1].turn.line
        tools = Counter(step.turn.tool for step in self.steps if step.turn.tool)
        lines = f"L{first}" if first == last else f"L{first}–L{last}"
        return f"{lines}: {counted(len(self.steps), 'machine turn')} folded" + (f" ({listed(tools)})" if tools else "")


@dataclass(frozen=True)
class Replay:
    # Holds only the turns in scope, masked.
    conversation: Conversation
    steps: tuple[ShownTurn, ...]
    summary: tuple[Extract, ...]
    # Entries that cite this conversation, and no turn that is shown.
    unplaced: tuple[Citation, ...]
    withheld: int
    # The line to open it at.
    focus: int | None = None

    summary_provenance = PROVENANCE

    def timeline(self, *, fold: bool = True) -> Iterator[ShownTurn | Fold]:
        for folded, run in groupby(self.steps, lambda step: fold and step.is_folded):
            if folded:
                yield Fold(tuple(run))
            else:
                yield from run

    def to_json(self) -> dict[str, Any]:
        return listing_of(self.conversation).to_json() | {
            "provenance": self.conversation.provenance.to_json(),
            "summary": {"sentences": list(map(asdict, self.summary)), "provenance": PROVENANCE.to_json()},
            "turns": [step.to_json() for step in self.steps],
            "unplaced_citations": [each.to_json() for each in self.unplaced],
            "withheld": self.withheld,
            "problems": list(self.conversation.problems),
        }


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    status: str
    source: str
    imported: bool
    turn_count: int
    started: datetime | None
    ended: datetime | None
    scopes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        times = {name: time and time.isoformat() for name, time in (("started", self.started), ("ended", self.ended))}
        return {"conversation": self.id} | {name: value for name, value in asdict(self).items() if name != "id"} | times


def listing_of(copy: Conversation) -> Listed:
    scopes = tuple(sorted(filter(None, map(str, {turn.scope for turn in copy.turns}))))
    imported = copy.imported_at is not None
    return Listed(copy.id, copy.status, copy.source, imported, len(copy.turns), copy.started, copy.ended, scopes)


def list_conversations(workspace: Workspace, progress: Progress | None = None) -> tuple[list[Listed], int]:
    """Those with a turn in scope, oldest first, and how many were withheld. It reads every log."""
    found, withheld = [], 0
    for copy in workspace.context.logs.conversations(progress):
        seen = _in_scope(copy, workspace.lens)
        if seen.turns or not workspace.lens.restricted:
            found.append(listing_of(seen))
        else:
            withheld += 1
    return sorted(found, key=lambda each: each.started.timestamp() if each.started else 0), withheld


def find_conversation(workspace: Workspace, name: str, progress: Progress | None = None) -> Conversation:
    """By its id, the start of its id, its log's name or an evidence source. One out of scope does not exist."""
    logs, lens = workspace.context.logs, workspace.lens
    wanted = name
    if not logs.has(name):
        pointer, named = parse_pointer(name), log_name(name.rpartition("/")[2].partition("#")[0])
        wanted = pointer.conversation if pointer else named[0] if named else name
    longer = (each for each in logs.ids() if len(wanted) >= _SHORTEST_PREFIX and each.startswith(wanted))
    copies = (logs.conversation(each, progress) for each in ([wanted] if logs.has(wanted) else longer))
    seen = [copy for copy in copies if copy and (not lens.restricted or _in_scope(copy, lens).turns)]
    if len(seen) == 1:
        return seen[0]
    if seen:
        raise UdmError(f"{len(seen)} conversations start with {wanted}: {listed(copy.id for copy in seen)}.")
    if lens.restricted:
        raise UdmError(f"There is no conversation {wanted} in the scope ({lens.scope}); any outside it are withheld.")
    if not (known := logs.ids()):
        why = logs.why_unavailable() or f"{logs.folder} holds no logs"
        raise UdmError(f"There is no conversation {wanted}: none was imported, and {why}.")
    near = process.extractOne(wanted, known, score_cutoff=85)
    advice = f"Did you mean {near[0]}?" if near else "To list them, run: udm-tui replay STORE"
    raise UdmError(f"There is no conversation {wanted}. {advice}")


def replay(workspace: Workspace, name: str, *, lens: Lens | None = None, progress: Progress | None = None) -> Replay:
    """`name` is anything that `find_conversation` takes."""
    pointer = parse_pointer(name)
    built = _build(workspace, find_conversation(workspace, name, progress), lens or workspace.lens, progress)
    return replace(built, focus=pointer.line if pointer else None)


def replay_entry(
    workspace: Workspace, row: Row, entry: int, *, lens: Lens | None = None, progress: Progress | None = None
) -> Replay:
    """The conversation that one of a row's evidence entries cites, to be opened where the quote stands."""
    checked = settled_verdicts(workspace, row, progress)[entry]
    if (copy := copy_with(workspace, checked, progress)) is None:
        raise UdmError(f"There is no conversation to replay. {checked.reason}")
    built = _build(workspace, copy, lens or workspace.lens, progress)
    if built.withheld and not built.steps:
        raise UdmError(f"That conversation is outside the scope ({workspace.lens.scope}), and is withheld.")
    turn = checked.found or checked.cited
    return replace(built, focus=turn.line if turn else None)


def _in_scope(copy: Conversation, lens: Lens) -> Conversation:
    return replace(copy, turns=tuple(turn for turn in copy.turns if lens.sees(turn.scope))) if lens.restricted else copy


def _build(workspace: Workspace, copy: Conversation, lens: Lens, progress: Progress | None) -> Replay:
    progress = progress or Progress()
    seen = _in_scope(copy, lens)
    citing, unplaced = _citing(workspace, seen, progress)
    steps, purged = [], Tombstones.of(workspace.store)
    for place, turn in enumerate(progress.track(seen.turns, "Reading the conversation")):
        shown, entries = masked(turn, lens, purged), citing.get(place, [])
        misattributed = [(row.evidence[at], each) for row, at, each in entries if _is_misattributed(each)]
        in_words = all(quote_spans(entry, each, shown.words, lens) for entry, each in misattributed)
        text = (shown.words if in_words else "") or shown.text
        citations = (
            Citation(row, at, each.verdict, tuple(quote_spans(row.evidence[at], each, text, lens)))
            for row, at, each in entries
        )
        steps.append(ShownTurn(shown, text, tuple(citations)))
    turns = tuple(step.turn for step in steps)
    quoted = {step.turn.line for step in steps if any(each.spans for each in step.citations) and step.turn.user_words}
    extracts = tuple(summarise(turns, quoted, progress))
    return Replay(replace(seen, turns=turns), tuple(steps), extracts, tuple(unplaced), len(copy.turns) - len(turns))


def _is_misattributed(checked: Checked) -> bool:
    return checked.found is not None and checked.verdict in (Verdict.INJECTED, Verdict.WRONG_SPEAKER)


def _citing(
    workspace: Workspace, copy: Conversation, progress: Progress
) -> tuple[dict[int, list[tuple[Row, int, Checked]]], list[Citation]]:
    """Entries by the place of the turn that they cite, and of the turn in which their quote really stands."""

    def identity(turn: Turn) -> tuple[object, ...]:
        # The verdict may rest on another copy, in which the same turn has another line number.
        return (turn.id, turn.time) if turn.id else (turn.line, turn.actor, turn.time)

    places = {identity(turn): place for place, turn in enumerate(copy.turns)}
    names = {copy.id, copy.id.partition("-topic-")[0]}
    citing: dict[int, list[tuple[Row, int, Checked]]] = {}
    unplaced = []
    for row in progress.track(rows_tied(workspace, [("conversation", name) for name in names], progress), "Marking"):
        for at, checked in enumerate(settled_verdicts(workspace, row, progress)):
            turns = [turn for turn in (checked.cited, checked.found) if turn]
            own = turns[0].conversation if turns else checked.pointer.conversation if checked.pointer else None
            if own == copy.id:
                marked = {places[identity(turn)] for turn in turns if identity(turn) in places}
                for place in marked:
                    citing.setdefault(place, []).append((row, at, checked))
                if not marked:
                    unplaced.append(Citation(row, at, checked.verdict, ()))
    return citing, unplaced
