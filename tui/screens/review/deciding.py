"""The flows of Review's keys that change something. Each ends in a preview."""

from collections.abc import Sequence
from dataclasses import replace

from textual.content import Content

from rules.base.finding import Finding
from rules.review.answers import finish_audit, move_of, open_findings, when_said
from rules.review.consequences import ready_fixes
from store.base.errors import InvalidValueError, UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.ledger.changes import Add, Change, Confirm, Delete, Dismiss, Edit, Merge, Move, SetScope
from store.model.rows import Row
from store.model.tables import Table
from tui.dialogs.asking import Option, Question, ask_scope, choose, prompt
from tui.dialogs.dialog import work_on
from tui.dialogs.form import Form, FormSpec, form_for
from tui.dialogs.merging import Merging
from tui.dialogs.preview import PreviewItem, preview
from tui.dialogs.purging import ask_purge
from tui.screens.review.editor import edit_in_editor
from tui.screens.review.screen import ReviewScreen
from tui.screens.review.violations import SECRETS_RULE
from tui.widgets.keys import hint, key_of
from tui.widgets.shell import Shell
from tui.widgets.text import mark, muted, shown, shown_line

_TABLE_MEANINGS = {
    Table.PROFILE: "lasting facts, habits and preferences",
    Table.SCHEDULE: "commitments and constraints ahead",
    Table.HISTORY: "what happened, and when",
}
_MOST_RELATED = 2


async def action_fix(screen: ReviewScreen) -> None:
    if screen.rows.marked:
        await action_fix_all(screen)
        return
    app, finding = screen.app, await screen.finding()
    row, flag, changes = finding.row, finding.flag, finding.changes
    title = f"Fix {finding.rule} on {row.name if row else 'the store'}"
    if finding.rule == SECRETS_RULE:
        await action_purge(screen)
    elif len(changes) == 1 and isinstance(merge := changes[0], Merge):
        await _merge(screen, [merge.keep, *merge.absorb])
    elif len(changes) == 1:
        await _preview_or_ask(app, title, changes[0], finding)
    elif changes:
        await preview(app, title, changes)
    elif row:
        spec = form_for(app, Edit(row.id, {}), title)
        spec = replace(spec, focus=flag.field or spec.focus, entry=flag.entry)
        await app.ask(Form(replace(spec, advice=await _advice(app, finding), finding=finding)))
    else:
        app.warn(finding.fix)


async def _preview_or_ask(app: Shell, title: str, change: Change, finding: Finding | None = None) -> None:
    """Preview the change; where it lacks a fact, open the form at that field."""
    if isinstance(change, Edit | Add | Move | Merge):
        try:
            await app.in_thread(lambda _: app.workspace.plan([change]))
        except InvalidValueError:
            advice = await _advice(app, finding) if finding else Content()
            await app.ask(
                Form(replace(form_for(app, change, title), advice=advice, finding=finding, is_submitted=True))
            )
            return
    await preview(app, title, [PreviewItem([change], finding=finding)])


async def _advice(app: Shell, finding: Finding) -> Content:
    """All that a person needs in order to answer, so that they need not leave the form."""
    rows = [*finding.related[:_MOST_RELATED], *([finding.row] if finding.row else [])]
    lines = [mark(finding.severity, finding.rule) + " " + shown(finding.message), muted(finding.fix)]
    for row, at in zip(rows, await app.in_worker(when_said, rows), strict=True):
        said = f"said on {at:%A %Y-%m-%d %H:%M}" if at else ""
        if row is not finding.row:
            times = " to ".join(filter(None, map(row.text, row.table.time_columns or ())))
            lines.append(
                shown_line(row.name, "bold") + " " + shown_line(f"{times} {row.title[:70]}".strip()) + muted(f" {said}")
            )
        elif said:
            lines.append(muted(f"This row was {said}."))
    ways = [hint("cite", "picks the user's words")] if finding.flag.field == "evidence" else []
    ways.append(muted(f"{key_of('back')}, then ") + hint("dismiss_finding") + muted(" or ") + hint("delete"))
    return Content("\n").join([*lines, Content("  ").join(ways)])


async def action_fix_all(screen: ReviewScreen) -> None:
    """It waits for the audit, so that no fix is missing. A doubtful fix starts unticked."""
    app, query, marked = screen.app, screen.view, sorted(screen.rows.marked)

    def gather(progress: Progress) -> tuple[str, list[PreviewItem]]:
        app.worker.ask(finish_audit, progress=progress)
        findings = app.worker.ask(open_findings, query, marked, progress=progress)
        if not (ready := [each for each in findings if each.is_fixable]):
            need = f" Each needs a fact that only you know: {key_of('fix')} opens the form." if findings else ""
            raise UdmError(f"There is no ready fix here.{need}")
        rules, others = {each.rule for each in ready}, len(findings) - len(ready)
        what = f"rule {ready[0].rule}" if len(rules) == 1 else counted(len(rules), "rule")
        left = f"; {counted(others, 'other finding')} to fix one by one" if others else ""
        fixes = app.worker.ask(ready_fixes, ready, progress=progress)
        items = [
            PreviewItem([each.change], finding=each.finding, is_ticked=not each.doubt, doubt=each.doubt)
            for each in fixes
        ]
        return f"Ready fixes of {what}{left}", items

    if await preview(app, *await work_on(app, "Gathering the fixes", gather)):
        screen.unmark()


async def action_dismiss_finding(screen: ReviewScreen) -> None:
    app = screen.app
    if marked := sorted(screen.rows.marked):
        rule = screen.view.rule or (await screen.finding()).rule
        findings = [each for each in await app.in_worker(open_findings, screen.view, marked) if each.rule == rule]
        if not findings:
            raise UdmError(f"No marked row has a finding of rule {rule}.")
    elif (findings := [await screen.finding()])[0].dismissal:
        raise UdmError(f"It is already dismissed. To take that back, undo it in the log ({key_of('log')}).")
    places, first = (
        list(dict.fromkeys((each.row.id if each.row else None, each.rule) for each in findings)),
        findings[0],
    )
    one = f"{first.rule} on {first.row.name if first.row else 'the store'}"
    title = f"Dismiss {one if len(places) == 1 else counted(len(places), 'finding')}"

    async def dismiss(reason: str) -> bool:
        if not reason:
            raise UdmError("Give a reason: it goes into the log.")
        return await preview(app, title, [Dismiss(row, rule, reason) for row, rule in places])

    question = Question("Why is it fine as it is? It stays dismissed until a field that the rule read changes.")
    if await prompt(app, title, [question], dismiss):
        screen.unmark()


async def action_confirm(screen: ReviewScreen) -> None:
    rows, listed = await screen.chosen(), screen.rows
    if await preview(screen.app, f"Confirm {_named(rows)}", [Confirm(row.id) for row in rows]):
        await screen.caught_up()
        if not listed.marked and listed.item == rows[0].id:
            listed.place(listed.cursor + 1)
        screen.unmark()


async def action_delete(screen: ReviewScreen) -> None:
    rows = await screen.chosen()
    if await preview(screen.app, f"Delete {_named(rows)}", [Delete(row.id) for row in rows]):
        screen.unmark()


async def action_edit(screen: ReviewScreen) -> None:
    row = await screen.row()
    await screen.app.ask(Form(form_for(screen.app, Edit(row.id, {}), f"Edit {row.name}")))


async def action_editor(screen: ReviewScreen) -> None:
    await edit_in_editor(screen.app, await screen.row())


async def action_add(screen: ReviewScreen) -> None:
    app = screen.app
    if table := await choose(app, "Add a row to", _table_options(list(Table)), screen.view.table):
        await app.ask(Form(replace(form_for(app, Add(table, {}), f"Add a {table} row"), focus="key")))


async def action_rename(screen: ReviewScreen) -> None:
    row, advice = await screen.row(), muted("Rows that mention the old key will mention the new one.")
    spec = FormSpec(
        f"Rename {row.name}", {"key": row.values.get("key")}, lambda key: [Edit(row.id, key)], advice=advice
    )
    await screen.app.ask(Form(spec))


async def action_move(screen: ReviewScreen) -> None:
    app, row = screen.app, await screen.row()
    if to := await choose(
        app, f"Move {row.name} to", _table_options([each for each in Table if each is not row.table])
    ):
        await _preview_or_ask(app, f"Move {row.name} to {to}", await app.in_worker(move_of, row, to))


async def action_scope(screen: ReviewScreen) -> None:
    app, rows = screen.app, await screen.chosen()
    title = f"Set the scope of {_named(rows)}"
    await ask_scope(
        app, title, rows[0].scope, lambda scope: preview(app, title, [SetScope(row.id, scope) for row in rows])
    )


async def action_merge_marked(screen: ReviewScreen) -> None:
    if len(screen.rows.marked) < 2:
        raise UdmError(f"Mark two or more rows with {key_of('mark')} first.")
    await _merge(screen, sorted(screen.rows.marked))


async def _merge(screen: ReviewScreen, row_ids: Sequence[int]) -> None:
    if len(rows := list(filter(None, map(screen.workspace.store.memory.rows.get, row_ids)))) < 2:
        raise UdmError("Those rows are no longer all there.")
    if await screen.app.ask(Merging(rows)):
        screen.unmark()


async def action_purge(screen: ReviewScreen) -> None:
    await ask_purge(screen.app, (await screen.row()).id)


def _table_options(tables: Sequence[Table]) -> list[Option[Table]]:
    return [Option(table, Content(table), muted(_TABLE_MEANINGS[table])) for table in tables]


def _named(rows: Sequence[Row]) -> str:
    return rows[0].name if len(rows) == 1 else counted(len(rows), "row")
