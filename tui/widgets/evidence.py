"""Evidence in its conversation: the verdict, and the cited turn among its neighbours with the quote highlighted."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.content import Content

from rules.support.judgement import Support
from store.base.visible import visible
from store.conversations.turns import Turn
from tui.widgets.keys import hint
from tui.widgets.pane import Block, paragraph
from tui.widgets.text import BAD, GOOD, HEADING, HIGHLIGHT, KEY, MUTED, WARNING, highlighted, label, muted, shown

# Review draws these, and must not wait for the code that works them out.
if TYPE_CHECKING:
    from rules.evidence.verdicts import Verdict
    from rules.evidence.viewing import EvidenceView

_SUPPORT_SIGNS = {
    Support.SUPPORTED: ("✓", GOOD),
    Support.NOT_CHECKED: ("–", MUTED),
    Support.DOUBTFUL: ("?", WARNING),
    Support.NOT_SUPPORTED: ("✖", BAD),
}
_SPEAKERS = {"user": "user", "assistant": "asst", "tool": "tool", "system": "sys"}
DISAGREES = f"bold reverse {BAD}"
# Characters kept on each side of a quote, and of a turn that holds none.
_AROUND_QUOTE, _OF_NEIGHBOUR = 140, 110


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


def turn_lead(turn: Turn, *, is_marked: bool = False) -> Content:
    speaker = (f"{_SPEAKERS[turn.actor]:<4} ", "bold" if turn.actor == "user" else MUTED)
    return Content.assemble(("›" if is_marked else " ", KEY), (f"L{turn.line:<3} ", MUTED), speaker)


def evidence_blocks(view: "EvidenceView", total: int) -> list[Block]:
    title = Content.styled(f" Evidence{f' {view.entry + 1} of {total}' if total > 1 else ''}  ", HEADING)
    blocks = [Block((title + verdict_text(view.verdict),), note=label(view.provenance))]
    if not view.verdict.is_finding or view.support.support is not Support.NOT_CHECKED:
        support = view.support
        note = None if support.support is Support.NOT_CHECKED else label(support.provenance)
        blocks.append(Block((" " + support_text(support.support),), note=note))
        blocks += [paragraph(muted(support.reason), indent=3)] if support.support is Support.DOUBTFUL else []
    if view.withheld:
        blocks.append(paragraph(shown("The turn is outside the scope, and withheld.", WARNING), indent=1))
    elif not view.turns:
        blocks.append(paragraph(muted(view.reason), indent=1))
    for each in view.turns:
        is_main = each.is_cited or bool(each.spans)
        text = spoken(
            each.text, each.spans, "" if is_main else MUTED, around=_AROUND_QUOTE if is_main else _OF_NEIGHBOUR
        )
        text = highlighted(text, view.support.spoken if each.marks else (), DISAGREES, words=True)
        blocks.append(Block((text,), turn_lead(each.turn, is_marked=each.is_cited)))
    if view.turns:
        said = view.cited and view.cited.turn.time
        blocks.append(Block((" " + hint("replay"),), note=muted(f"{said:%Y-%m-%d} RAW" if said else "RAW")))
    return blocks
