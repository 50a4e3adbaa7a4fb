"""A row's evidence as it may be shown: verdict, cited turn, neighbours and the quote's place, in scope and masked."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from rules.evidence.grounds import NO_GROUNDS, grounds, judge_row
from rules.evidence.matching import Quote, Span
from rules.evidence.verdicts import Checked, Verdict, check_row, quote_of
from rules.support.judgement import Judgement, places_of
from rules.workspace import Workspace
from store.base.jsontext import as_text
from store.base.progress import Progress
from store.conversations.turns import Conversation, Turn
from store.ledger.tombstones import Tombstones
from store.model.lens import Lens
from store.model.provenance import Provenance
from store.model.rows import Row


@dataclass(frozen=True, slots=True)
class ShownTurn:
    """`turn` is masked. `text` is what to draw, and `spans` are the quote's places in it."""

    turn: Turn
    text: str
    spans: tuple[Span, ...] = ()
    is_cited: bool = False
    # The places of the words that disagree with the row.
    marks: tuple[Span, ...] = ()

    def to_json(self) -> dict[str, Any]:
        # `text` is only what is drawn, so the hash of the whole turn would mislead here.
        about = {name: value for name, value in self.turn.to_json().items() if name not in ("words", "text_sha256")}
        places = {"spans": list(map(list, self.spans)), "marks": list(map(list, self.marks))}
        return about | {"text": self.text, "cited": self.is_cited} | places


@dataclass(frozen=True, slots=True)
class EvidenceView:
    # The entry's position in the row's evidence.
    entry: int
    source: str | None
    quote: str | None
    # Whether the quote is in the log.
    verdict: Verdict
    reason: str
    provenance: Provenance
    # Whether what was said supports the row. A row's entries are judged together.
    support: Judgement
    conversation: str | None
    # The line that the source cites, and the line on which the quote stands.
    line: int | None
    found_line: int | None
    # The cited turn and the one with the quote, each with its neighbours, in the conversation's order.
    turns: tuple[ShownTurn, ...]
    # True when the scope keeps the cited turn from being shown.
    withheld: bool
    verified_at: str | None
    turn_hash: str | None

    @property
    def cited(self) -> ShownTurn | None:
        return next((turn for turn in self.turns if turn.is_cited), None)

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "verdict": self.verdict.value,
            "reason": self.reason,
            "support": self.support.to_json(),
            "content": self.quote,
            "provenance": self.provenance.to_json(),
            "conversation": self.conversation,
            "line": self.line,
            "found_line": self.found_line,
            "verified_at": self.verified_at,
            "turn_hash": self.turn_hash,
            "withheld": self.withheld,
            "turns": [turn.to_json() for turn in self.turns],
        }


def evidence_of(
    workspace: Workspace, row: Row, *, neighbours: int = 1, lens: Lens | None = None, progress: Progress | None = None
) -> list[EvidenceView]:
    """One view per evidence entry. `lens` replaces the workspace's, as while a key shows the secrets."""
    context, verdicts = workspace.context, settled_verdicts(workspace, row, progress)
    copies = (copy_with(workspace, each, progress) if each.cited or each.found else None for each in verdicts)
    lens, purged = lens or workspace.lens, Tombstones.of(workspace.store) if verdicts else Tombstones()
    if judged := grounds(row, context, verdicts):
        context.models.load_if_downloaded(progress)
    support = judge_row(row, context, judged)
    return [
        _view(row, at, verdicts[at], support if at in judged else NO_GROUNDS, copy, neighbours, lens, purged)
        for at, copy in enumerate(copies)
    ]


def settled_verdicts(workspace: Workspace, row: Row, progress: Progress | None = None) -> list[Checked]:
    """The verdicts that the audit gives. Models are loaded only if a paraphrase is in question."""
    context = workspace.context
    verdicts = check_row(row, context)
    if not context.models.is_loaded and any(each.comparison for each in verdicts):
        context.models.load(progress, entailment=False)
        return check_row(row, context)
    return verdicts


def masked(turn: Turn, lens: Lens, purged: Tombstones) -> Turn:
    """A log on disk still holds what was purged from the store, and that is not shown or packed again."""

    def shown(text: str) -> str:
        return lens.text(purged.scrub(text))

    text = shown(turn.text)
    words = text if turn.words == turn.text else shown(turn.words)
    return replace(turn, text=text, words=words, links=tuple((kind, shown(value)) for kind, value in turn.links))


def quote_spans(entry: Any, checked: Checked, text: str, lens: Lens) -> list[Span]:
    """Where the quote stands in masked `text`; for a paraphrase, the sentences that support it."""
    quote = quote_of(entry)
    wanted = checked.comparison.passage if checked.verdict is Verdict.PARAPHRASE and checked.comparison else None
    wanted = wanted or (quote.text if quote else "")
    return Quote(lens.text(wanted)).spans_in(text) or Quote(wanted).spans_in(text)


def copy_with(workspace: Workspace, checked: Checked, progress: Progress | None = None) -> Conversation | None:
    """The copy of the conversation on which the verdict rests."""
    if checked.pointer is None:
        return None
    logs, name, turn = workspace.context.logs, checked.pointer.conversation, checked.found or checked.cited
    holding = (copy for copy in logs.copies(name, progress) if turn and turn in copy.at(turn.line))
    return next(holding, None) or logs.conversation(name, progress)


def _view(
    row: Row,
    position: int,
    checked: Checked,
    support: Judgement,
    copy: Conversation | None,
    neighbours: int,
    lens: Lens,
    purged: Tombstones,
) -> EvidenceView:
    entry = row.evidence[position]
    source, content = (entry.get(name) if isinstance(entry, dict) else None for name in ("source", "content"))
    anchors = [turn for turn in (checked.cited, checked.found) if turn]
    turns = []
    for turn in _around(copy, anchors, neighbours, lens) if copy else ():
        shown = masked(turn, lens, purged)
        text, spans = shown.words or shown.text, []
        if turn == checked.found and not (spans := quote_spans(entry, checked, text, lens)):
            text = shown.text
            spans = quote_spans(entry, checked, text, lens)
        marks = places_of(support.spoken, text) if turn == (checked.found or checked.cited) else ()
        turns.append(ShownTurn(shown, text, tuple(spans), turn == checked.cited, marks))
    earlier, pointer = checked.remembered, checked.pointer
    withheld = any(not lens.sees(turn.scope) for turn in anchors)
    turn_hash = checked.found.text_hash if checked.found and not withheld else None
    return EvidenceView(
        entry=position,
        source=None if source is None else lens.text(as_text(source)),
        quote=None if content is None else lens.text(as_text(content)),
        verdict=checked.verdict,
        reason=checked.reason,
        provenance=checked.provenance,
        support=support,
        conversation=pointer.conversation if pointer else None,
        line=checked.cited.line if checked.cited else pointer.line if pointer else None,
        found_line=checked.found.line if checked.found else None,
        turns=tuple(turns),
        withheld=withheld,
        verified_at=earlier.verified_at if earlier else None,
        turn_hash=earlier.turn_hash if earlier else turn_hash,
    )


def _around(copy: Conversation, anchors: list[Turn], count: int, lens: Lens) -> list[Turn]:
    """A neighbour is the nearest turn in which somebody speaks, so tool noise takes no room."""
    turns, wanted = copy.turns, set()
    for place, turn in enumerate(turns):
        if any(turn.line == anchor.line and turn == anchor for anchor in anchors) and lens.sees(turn.scope):
            wanted.add(place)
            for side in (range(place - 1, -1, -1), range(place + 1, len(turns))):
                wanted.update(islice((at for at in side if turns[at].words and lens.sees(turns[at].scope)), count))
    return [turns[place] for place in sorted(wanted)]
