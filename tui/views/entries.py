"""Entries of the audit log."""

from textual.content import Content

from rules.review.history import totals
from rules.workspace import Workspace
from store.base.wording import counted, listed
from store.ledger.log.entries import Entry
from store.ledger.log.scoped import changes_in_scope
from tui.views.diff import decision_line
from tui.views.plans import changes_blocks
from tui.widgets.pane import Block, paragraph
from tui.widgets.text import MUTED, WARNING, fit, minute, muted, shown, shown_line, spread

_MOST_READ = 200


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


def entry_blocks(workspace: Workspace, entry: Entry, row_id: int | None = None) -> list[Block]:
    """Reads the log, so call it from a job."""
    changes, withheld = changes_in_scope(workspace.store, workspace.lens, entry.id, row_id=row_id, limit=_MOST_READ)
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
