"""Evidence in its conversation: the verdict, and the cited turn among its neighbours with the quote highlighted."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.content import Content

from rules.support.judgement import Support
from store.base.visible import visible
from store.conversations.turns import Turn
from tui.widgets.pane import Block, paragraph
from tui.widgets.text import (
    BAD,
    DISPUTED,
    GOOD,
    HEADING,
    HIGHLIGHT,
    KEY,
    MUTED,
    WARNING,
    highlighted,
    label_under_rule,
    muted,
    shown,
)

# Review draws these, and must not wait for the code that works them out.
if TYPE_CHECKING:
    from rules.evidence.verdicts import Verdict
    from rules.replay.viewing import EvidenceView

_SUPPORT_SIGNS = {
    Support.SUPPORTED: ("✓", GOOD),
    Support.NOT_CHECKED: ("–", MUTED),
    Support.DOUBTFUL: ("?", WARNING),
    Support.NOT_SUPPORTED: ("✖", BAD),
}
_SPEAKERS = {"user": "user", "assistant": "asst", "tool": "tool", "system": "sys"}
# Characters kept on each side of a quote, and of a turn that holds none.
_BREVITIES = ((140, 110), (140, 70), (100, 32), (140, 0), (60, 0), (25, 0))
BREVITIES, WITHOUT_NEIGHBOURS = range(len(_BREVITIES)), 3


def verdict_text(verdict: "Verdict") -> Content:
    if verdict.is_finding:
        return Content.styled(f"✖ {verdict.caption}", BAD)
    if verdict is verdict.NOT_CHECKED:
        return Content.styled(f"– {verdict.caption}", MUTED)
    return Content.styled(f"✓ {verdict.caption}", GOOD)


def support_text(support: Support) -> Content:
    sign, style = _SUPPORT_SIGNS[support]
    return Content.styled(f"{sign} {support.caption}", style)


def spoken(text: str, spans: Iterable[tuple[int, int]], style: str = "", *, around: int | None = None) -> Content:
    """`text` has been masked, and the spans are places in it. With `around`, long stretches outside them are cut."""
    pieces: list[tuple[str, str]] = []
    position = 0
    for start, end in [*sorted(spans), (len(text), len(text))]:
        between = text[position:start]
        if around and len(between) > around * (2 if pieces and start < len(text) else 1):
            head = between[:around] if pieces or start == len(text) else ""
            between = f"{head}…{between[-around:] if start < len(text) else ''}"
        pieces += [(visible(between), style), (visible(text[max(start, position) : end]), HIGHLIGHT)]
        position = max(position, end)
    return Content.assemble(*pieces)


def turn_lead(turn: Turn, *, is_marked: bool = False, has_line: bool = True) -> Content:
    speaker = (f"{_SPEAKERS[turn.actor]:<4} ", "bold" if turn.actor == "user" else MUTED)
    return Content.assemble(("›" if is_marked else " ", KEY), (f"L{turn.line:<3} " if has_line else "", MUTED), speaker)


def said_blocks(view: "EvidenceView", total: int, brevity: int = 0) -> list[Block]:
    """The cited turn among its neighbours. With `brevity` the neighbours shrink and go, then the turn shrinks."""
    around, of_neighbour = _BREVITIES[brevity]
    at = view.cited and view.cited.turn.time
    where = [
        at and f"{at:%Y-%m-%d}",
        view.cited and f"L{view.cited.turn.line}",
        total > 1 and f"{view.entry + 1}/{total}",
    ]
    title = Content.styled("Said " if view.turns else "Quoted ", HEADING) + muted(
        " ".join(str(each) for each in where if each)
    )
    blocks = [Block((title,), note=muted("RAW") if view.turns else None)]
    if view.withheld:
        blocks.append(paragraph(shown("The turn is outside the scope, and withheld.", WARNING)))
    elif view.quote and not view.turns:
        quote = shown(f"“{view.quote}”", limit=4 * around)
        blocks.append(paragraph(highlighted(quote, view.support.spoken, DISPUTED, words=True)))
    for each in view.turns:
        is_main = each.is_cited or bool(each.spans)
        # What the assistant answered matters less than what it had asked.
        is_reply = each.turn.actor != "user" and view.cited is not None and each.turn.line > view.cited.turn.line
        if is_main or (of_neighbour and not (brevity and is_reply)):
            # The words that disagree may lie outside the quote, and are never cut.
            reach = [min(max(a - start, end - b) for a, b in each.spans or [(0, 0)]) for start, end in each.marks]
            kept = max([around, *reach]) if is_main else of_neighbour
            text = spoken(
                each.text.replace("\n", " ") if brevity else each.text,
                each.spans,
                "" if is_main else MUTED,
                around=kept,
            )
            text = highlighted(text, view.support.spoken if each.marks else (), DISPUTED, words=True)
            blocks.append(Block((text,), turn_lead(each.turn, is_marked=each.is_cited, has_line=not brevity)))
    return blocks


def verdict_blocks(view: "EvidenceView") -> list[Block]:
    """Whether the quote is in the log, and whether it supports the row."""
    support = view.support
    blocks = [Block((verdict_text(view.verdict) + muted(" (the quote)"),), note=label_under_rule(view.provenance))]
    if not (view.turns or view.withheld):
        blocks.append(paragraph(muted(view.reason), indent=2))
    if support.support is not Support.NOT_CHECKED:
        # Bad news comes first, so that a verified quote is never all that is in view of a false row.
        at = 0 if support.is_fault else len(blocks)
        blocks.insert(at, Block((support_text(support.support),), note=label_under_rule(support.provenance)))
        blocks += [paragraph(muted(support.reason), indent=2)] if support.support is Support.DOUBTFUL else []
    elif not view.verdict.is_finding:
        blocks.append(paragraph(support_text(support.support)))
    return blocks
