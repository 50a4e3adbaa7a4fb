"""Changes as a preview or the log shows them: the steps of a plan, its consequences, and log entries."""

from collections.abc import Sequence

from textual.content import Content

from rules.base.finding import Finding
from rules.review.consequences import Consequences
from rules.review.history import totals
from rules.review.log_search import changes_with
from rules.workspace import Workspace
from store.base.wording import counted, listed
from store.ledger.changes import Confirm, Merge, Split, rows_of
from store.ledger.log.entries import Entry
from store.ledger.log.scoped import changes_in_scope
from store.ledger.planning import PlanStep
from store.ledger.reshaping import Loss
from store.model.provenance import Label
from store.model.rows import RowChange
from tui.widgets.diff import change_blocks, decision_line, headline
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.rows import value_text
from tui.widgets.text import (
    BAD,
    GOOD,
    LONGEST_SHOWN,
    MUTED,
    WARNING,
    fit,
    lens,
    mark,
    minute,
    muted,
    shown,
    shown_line,
    spread,
)

_MOST_LISTED = 25
_MOST_READ = 200
_TITLE_WIDTH = 30


def step_line(step: PlanStep, workspace: Workspace) -> Content:
    """A step in one line, for a list."""
    rows = workspace.store.memory.rows
    if step.decisions:
        return decision_line(step.decisions[0], rows)
    if not step.rows:
        names = [rows[each].name for each in rows_of(step.change) if each in rows]
        return shown_line(f"{step.change.op} {listed(names, 2)}  ") + muted(step.problem or "changes nothing more")
    first = step.rows[0]
    if isinstance(step.change, Merge):
        gone = [each.row.title for each in step.rows if each.after is None]
        more = f" and {len(gone) - 1:,} more" if len(gone) > 1 else ""
        return (
            Content.styled("merge ", WARNING)
            + shown_line(gone[0][:40])
            + muted(f"{more} into ")
            + shown_line(first.row.title)
        )
    before, after = first.before, first.after
    if isinstance(step.change, Split):
        what = muted(f"split into {len(step.change.into)}")
    elif before and after and before.name != after.name:
        what = muted("rename to " if before.table is after.table else "move to ") + shown_line(after.name)
    elif before and after and len(first.fields) == 1 and first.fields[0] != "evidence":
        new = value_text(lens().cell(after.values, first.fields[0])).plain
        what = muted(f"{first.fields[0]} → ") + shown_line(new)
    elif before and after:
        what = muted(", ".join(first.fields) or step.change.op)
    else:
        what = Content.styled("add", GOOD) if after else Content.styled("delete", BAD)
    named = before or first.row
    return fit(shown_line(named.title.strip() or named.name), _TITLE_WIDTH) + " " + what


def _title(step: PlanStep) -> Content:
    first = step.rows[0]
    if isinstance(step.change, Merge):
        return f"merge {counted(len(step.change.absorb), 'row')} into " + shown_line(first.row.name, "bold")
    if isinstance(step.change, Split) and first.before:
        return "split " + shown_line(first.before.name, "bold") + f" into {counted(len(step.change.into), 'row')}"
    return "confirm " + shown_line(first.row.name, "bold") if isinstance(step.change, Confirm) else headline(first)


def step_blocks(step: PlanStep, workspace: Workspace) -> list[Block]:
    if step.problem:
        return [paragraph(shown(f"This cannot be done: {step.problem}", BAD))]
    if not (step.rows or step.decisions):
        return [paragraph(muted("This changes nothing more."))]
    blocks = [paragraph(decision_line(each, workspace.store.memory.rows)) for each in step.decisions]
    if step.rows:
        first, *others = step.rows
        blocks += change_blocks(first, step.labelled.get(first.row.id, ()), title=_title(step))
        blocks += [paragraph(shown(f"! {step.scope_note}", WARNING))] if step.scope_note else []
        blocks += lost_blocks(step.losses(lens())) + changes_blocks(others, workspace, step.labelled)
        if step.change.reason:
            blocks.append(paragraph(muted("reason "), shown(step.change.reason), indent=2))
    return blocks


def changes_blocks(
    changes: Sequence[RowChange], workspace: Workspace, labelled: dict[int, list[str]] | None = None
) -> list[Block]:
    """The first of many changes, without those to rows out of scope."""
    in_scope = [each for each in changes if all(workspace.sees(row) for row in (each.before, each.after) if row)]
    blocks = []
    for change in in_scope[:_MOST_LISTED]:
        blocks += change_blocks(change, (labelled or {}).get(change.row.id, ()))
    if len(in_scope) > _MOST_LISTED:
        blocks.append(paragraph(muted(f"… and {counted(len(in_scope) - _MOST_LISTED, 'more row')}")))
    if withheld := len(changes) - len(in_scope):
        blocks.append(paragraph(shown(f"{counted(withheld, 'row')} outside the scope withheld.", WARNING)))
    return blocks


def lost_blocks(lost: Sequence[Loss]) -> list[Block]:
    if not lost:
        return []
    blocks = [paragraph(Content.styled("! Text that would be lost (the log keeps it)", f"bold {WARNING}"))]
    for row, column, text in lost[:_MOST_LISTED]:
        blocks.append(
            Block((shown(text, limit=LONGEST_SHOWN),), Content("  · "), shown_line(f"{row.key} {column}", MUTED))
        )
    if len(lost) > _MOST_LISTED:
        blocks.append(paragraph(muted(f"… and {len(lost) - _MOST_LISTED:,} more"), indent=2))
    return blocks


def outside_blocks(changes: Sequence[RowChange], workspace: Workspace) -> list[Block]:
    if not changes:
        return []
    notice = paragraph(Content.styled("! Changed by someone else after the preview", f"bold {WARNING}"))
    return [notice, *changes_blocks(changes, workspace), BLANK, paragraph(muted("Against that, approving would:"))]


def warning_blocks(known: Consequences | None) -> list[Block]:
    """What goes above the diff, since it must not be missed."""
    if known is None:
        return []
    warnings = [(text, BAD) for text in known.broken_checks]
    warnings += [(text, WARNING) for text in known.orphans]
    blocks = [Block((shown(text, style),), Content.styled("! ", f"bold {style}")) for text, style in warnings]
    more = [paragraph(muted(f"… and {len(blocks) - _MOST_LISTED:,} more"))] if len(blocks) > _MOST_LISTED else []
    return [*blocks[:_MOST_LISTED], *more, BLANK] if blocks else []


def findings_blocks(title: str, findings: Sequence[Finding], colour: str, most: int = _MOST_LISTED) -> list[Block]:
    label = Label.ML_INFERRED if any(each.flag.model for each in findings) else Label.DERIVED
    blocks = (
        [Block((Content.styled(title, f"bold {colour}"),), note=muted(label.caption))] if findings and title else []
    )
    more = [paragraph(muted(f"… and {len(findings) - most:,} more"))] if len(findings) > most else []
    return [*blocks, *map(finding_block, findings[:most]), *more]


def effect_blocks(known: Consequences | None, workspace: Workspace) -> list[Block]:
    if known is None:
        return [paragraph(muted("Working out what this clears and causes…"))]
    effect, blocks = known.effect, []
    for verb, findings, colour in (("Causes", effect.caused, BAD), ("Clears", effect.cleared, GOOD)):
        blocks += findings_blocks(f"{verb} {counted(len(findings), 'violation')}", findings, colour)
    blocks += findings_blocks("May still be untrue", effect.left, WARNING)
    if not effect.caused:
        so_far = " so far" if effect.pending else ""
        blocks.append(paragraph(muted(f"Causes no violation{'' if effect.cleared else ' and clears none'}{so_far}.")))
    if effect.pending:
        blocks.append(paragraph(muted(f"Not checked, since the audit has not reached them: {listed(effect.pending)}.")))
    return blocks


def finding_block(finding: Finding) -> Block:
    where = shown_line(f"{finding.row.key.strip() or finding.row.name}: ", "bold") if finding.row else Content()
    return Block((where + shown(finding.message),), mark(finding.severity, finding.rule) + " ")


def entry_heading(entry: Entry) -> Content:
    when = muted(f", {minute(entry.timestamp)} UTC, through the {entry.channel}".replace("the script", "a script"))
    return shown_line(f"Entry {entry.id}: {entry.action} by {entry.by}", "bold") + when


def entry_line(entry: Entry, first: str | None, undone_by: int | None, width: int) -> Content:
    start = Content.assemble((f"{entry.id:>4} ", MUTED), shown_line(minute(entry.timestamp), MUTED), "  ")
    who = fit(shown_line(entry.by), 9 if width < 100 else 20) + " " + fit(shown_line(entry.action, "bold"), 9)
    undone = Content.styled(f"  undone by {undone_by}", WARNING) if undone_by else Content()
    is_single = first and totals(entry).startswith("1 ") and "," not in totals(entry)
    what = shown_line(first or "") if is_single else shown_line(totals(entry)) + shown_line(f"  {first or ''}", MUTED)
    return spread(start + who + what, undone, width)


def entry_blocks(
    workspace: Workspace, entry: Entry, row_id: int | None = None, words: Sequence[str] = ()
) -> list[Block]:
    """Reads the log, so call it off the app's thread. With `words`, the changes that hold them come alone."""
    changes, withheld = changes_in_scope(workspace.store, workspace.lens, entry.id, row_id=row_id, limit=_MOST_READ)
    changes = (words and changes_with(workspace, entry, words)) or changes
    blocks = [paragraph(entry_heading(entry)), *changes_blocks(changes.rows, workspace)]
    reasons = list(dict.fromkeys(change.reason for change in changes.rows if change.reason))
    blocks += [paragraph(muted("reason "), shown(reason)) for reason in reasons[:5]]
    blocks += [paragraph(decision_line(each, workspace.store.memory.rows)) for each in changes.decisions]
    notes = []
    if changes.proposals and row_id is None:
        notes.append(
            f"{changes.proposals[0].after}: proposal {listed(str(each.proposal) for each in changes.proposals)}"
        )
    if changes.purged:
        notes.append(f"The values of {counted(len(changes.purged), 'change')} were purged.")
    if withheld:
        notes.append(f"{counted(withheld, 'change')} outside the scope withheld.")
    if row_id is None and totals(entry) and len(changes.rows) + len(changes.decisions) != 1:
        notes.append(f"In all: {totals(entry)}.")
    return blocks + [paragraph(muted(note)) for note in notes]
