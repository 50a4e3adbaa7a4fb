"""A proposal, with everything that bears on the decision."""

from textual.content import Content

from rules.inbox.reviewed import Reviewed
from store.formats.extraction.items import Item
from tui.views.diff import field_diff
from tui.views.evidence import spoken, turn_lead
from tui.views.values import value_text
from tui.widgets.keys import hint
from tui.widgets.pane import Block, paragraph
from tui.widgets.text import BAD, GOOD, WARNING, label, mark, muted, shown, shown_line

_AROUND = 400
_MOST_RESEMBLING = 5


def standing(item: Reviewed) -> Content:
    if item.stale:
        return Content.styled("! stale", BAD)
    if item.findings:
        return mark(item.findings[0].severity, " ".join(dict.fromkeys(finding.rule for finding in item.findings)))
    if like := next((each for each in item.resembling if not each.is_doubtful), None):
        return Content.styled(*(("≈ repeats", WARNING) if like.kind == "repeats" else ("≠ contradicts", BAD)))
    if item.causes and not item.held:
        return mark(item.causes[0].severity, f"breaks {item.causes[0].rule}")
    if item.resembling and item.is_clean:
        return Content.styled("≈ may repeat", WARNING)
    return Content.styled(*(("! held", WARNING) if item.held else ("✓ clean", GOOD)))


def proposal_blocks(item: Reviewed, *, can_write: bool) -> list[Block]:
    blocks = [Block((shown(item.headline, "bold"),), note=label(item.provenance))]
    if item.item is not None:
        blocks += _about(item.item)
    if update := item.update:
        blocks += field_diff(update.field, min(len(update.field), 20), update.old, update.new)
    for why, reason in (("Stale", item.stale), *(("Held back", each) for each in item.holds)):
        if reason:
            blocks.append(Block((shown(f"{why}: {reason}", WARNING),), Content.styled("! ", f"bold {WARNING}")))
    blocks += [
        paragraph(shown(f"! Would break {each.rule}: {each.message}", WARNING))
        for each in item.causes[:_MOST_RESEMBLING]
    ]
    fixable = next((finding for finding in item.findings if finding.changes), None)
    for finding in item.findings:
        message = shown(finding.message) + muted(f" {finding.flag.certainty}")
        blocks.append(Block((message,), mark(finding.severity, finding.rule) + " ", label(finding.provenance)))
        blocks.append(
            paragraph(
                hint("fix", "fix:") + " " if can_write and finding is fixable else "", muted(finding.fix), indent=5
            )
        )
    for each in item.resembling[:_MOST_RESEMBLING]:
        text = shown_line(each.row.name, "bold") + " " + shown(each.row.title) + muted(f" ({'; '.join(each.reasons)})")
        blocks.append(Block((text,), Content.styled(f"{each.kind} ", WARNING), label(each.provenance)))
    if turn := item.source:
        said = shown(turn.words or turn.text).plain
        blocks.append(Block((spoken(said, (), around=_AROUND),), turn_lead(turn), muted("RAW")))
    return blocks


def _about(item: Item) -> list[Block]:
    names = ("category", "domain", "date", "ownerId")
    known = [
        muted(f"{name.removesuffix('Id')} ") + value_text(item.values[name]) for name in names if name in item.values
    ]
    return [paragraph(Content("  ").join(known))] if known else []
