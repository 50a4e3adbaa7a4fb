"""Fixing findings: one, by its ready change or in the form, or many in one approval."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.content import Content

from rules.base.finding import Finding
from rules.evidence.dates import said_at
from rules.review.consequences import ready_fixes
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.ledger.changes import Edit
from store.model.rows import Row
from tui.dialogs.dialog import OnDone
from tui.dialogs.form import Form
from tui.dialogs.preview import Item, preview
from tui.dialogs.working import work_on
from tui.flows.editing import form_for, preview_or_ask
from tui.widgets.keys import hint, key_of
from tui.widgets.text import mark, muted, shown, shown_line

if TYPE_CHECKING:
    from tui.app import UdmApp

_MOST_RELATED = 2


async def fix(app: "UdmApp", finding: Finding) -> None:
    row, flag = finding.row, finding.flag
    title = f"Fix {finding.rule} on {row.name if row else 'the store'}"
    if len(changes := finding.changes) == 1:
        await preview_or_ask(app, title, changes[0], _advice(app, finding), finding)
    elif changes:
        await preview(app, title, changes)
    elif row:
        spec = form_for(app, Edit(row.id, {}), title)
        spec = replace(spec, focus=flag.field or spec.focus, entry=flag.entry)
        await app.push_screen(Form(replace(spec, advice=_advice(app, finding), finding=finding)))
    else:
        app.warn(finding.fix)


def _advice(app: "UdmApp", finding: Finding) -> Content:
    """All that a person needs in order to answer, so that they need not leave the form."""
    lines = [mark(finding.severity, finding.rule) + " " + shown(finding.message), muted(finding.fix)]
    lines += [_other_row(app, row) for row in finding.related[:_MOST_RELATED]]
    if finding.row and (said := _said(app, finding.row)):
        lines.append(muted(f"This row was {said}."))
    ways = [hint("cite", "picks the user's words")] if finding.flag.field == "evidence" else []
    ways.append(muted(f"{key_of('back')}, then ") + hint("dismiss_finding") + muted(" or ") + hint("delete"))
    return Content("\n").join([*lines, Content("  ").join(ways)])


def _said(app: "UdmApp", row: Row) -> str:
    context = app.workspace.context
    return f"said on {at.astimezone(context.zone_of(row)):%A %Y-%m-%d %H:%M}" if (at := said_at(row, context)) else ""


def _other_row(app: "UdmApp", row: Row) -> Content:
    times = " to ".join(filter(None, map(row.text, row.table.time_columns or ())))
    return (
        shown_line(row.name, "bold")
        + " "
        + shown_line(f"{times} {row.title[:70]}".strip())
        + muted(f" {_said(app, row)}")
    )


async def fix_together(app: "UdmApp", gather: Callable[[Progress], Sequence[Finding]], on_done: OnDone) -> None:
    """`gather` is asked once the audit is complete, so that no fix is missing. A doubtful fix starts unticked."""
    workspace = app.workspace

    def work_out(progress: Progress) -> tuple[str, list[Item]]:
        workspace.audit.run(progress)
        findings = gather(progress)
        ready = [each for each in findings if each.is_fixable]
        if not ready:
            need = f" Each needs a fact that only you know: {key_of('fix')} opens the form." if findings else ""
            raise UdmError(f"There is no ready fix here.{need}")
        rules, others = {each.rule for each in ready}, len(findings) - len(ready)
        what = f"rule {ready[0].rule}" if len(rules) == 1 else counted(len(rules), "rule")
        left = f"; {counted(others, 'other finding')} to fix one by one" if others else ""
        fixes = ready_fixes(workspace, ready, progress)
        items = [
            Item([each.change], finding=each.finding, is_ticked=not each.doubt, doubt=each.doubt) for each in fixes
        ]
        return f"Ready fixes of {what}{left}", items

    await work_on(app, "Gathering the fixes", work_out, lambda found: app.call_next(preview, app, *found, on_done))
