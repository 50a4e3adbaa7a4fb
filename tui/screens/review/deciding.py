"""The flows of Review's keys that change something. Each ends in a preview."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from textual.content import Content

from rules.base.finding import Finding
from rules.review.answers import finish_audit, moves_of, open_findings, when_said
from rules.review.consequences import ready_fixes
from store.base.errors import InvalidValueError, UdmError
from store.base.progress import Progress
from store.base.wording import counted, listed
from store.ledger.changes import Add, Change, Confirm, Delete, Distinct, Edit, Merge, Move, SetScope
from store.model.rows import Row
from store.model.tables import Table
from tui.dialogs.asking import Option, TextRequest, ask_scope, choose, prompt
from tui.dialogs.dialog import work_on
from tui.dialogs.form import Form, FormSpec, form_for
from tui.dialogs.merging import Merging
from tui.dialogs.preview import Dismissal, Offer, PreviewItem, preview
from tui.dialogs.purging import ask_purge
from tui.screens.review.editor import edit_in_editor
from tui.screens.review.screen import ReviewScreen
from tui.screens.review.violations import OUTDATING_RULES, SECRETS_RULE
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
    if finding.rule == SECRETS_RULE and row:
        await ask_purge(app, row.id, secrets_only=True)
        return
    if row and finding.rule in OUTDATING_RULES:
        if changes:
            await app.ask(offer := Offer(title, [PreviewItem(changes, finding=finding)]))
            if not offer.is_to_be_adjusted:
                return
        if (chosen := await _retire_or_update(app, row, finding)) is None:
            return
        changes = chosen
    if len(changes) == 1:
        await _preview_or_ask(app, title, changes[0], finding)
    elif changes:
        await preview(app, title, changes)
    elif row:
        spec = form_for(app, Edit(row.id, {}), title)
        spec = replace(spec, focus=flag.field or spec.focus, entry=flag.entry)
        await app.ask(Form(replace(spec, advice=await _advice(app, finding), finding=finding)))
    else:
        app.warn(finding.fix)


async def _retire_or_update(app: Shell, row: Row, finding: Finding) -> list[Change] | None:
    """Offers the ready fix first. A choice without changes opens the form."""
    ready, title = finding.changes, shown_line(row.title)
    edits: list[Change] = [each for each in ready if isinstance(each, Edit)]
    retiring: list[Change] = (
        ready if ready and not edits else [Delete(row.id, reason=f"retired under rule {finding.rule}")]
    )
    options: list[Option[list[Change]]] = [
        Option(retiring, Content("Retire ") + title),
        Option(edits, Content("Update ") + title),
    ]
    if edits or not ready:
        options.reverse()
    for other in finding.related[:1] if finding.rule == "X8" else ():
        options.append(
            Option([Delete(other.id, reason="retired under rule X8")], Content("Retire ") + shown_line(other.title))
        )
        options.append(Option([Distinct((row.id, other.id), reason="keep both")], Content("Keep both")))
    return await choose(app, "Retire it, or update it?", options)


async def _preview_or_ask(app: Shell, title: str, change: Change, finding: Finding | None = None) -> bool | None:
    """Preview the change. Where it lacks a fact, or the person wants it otherwise, open its form."""
    item = PreviewItem([change], finding=finding)
    if not isinstance(change, Edit | Add | Move | Merge):
        return await preview(app, title, [item])
    try:
        await app.in_thread(lambda _: app.workspace.plan([change]))
        lacks_a_fact = False
    except InvalidValueError:
        lacks_a_fact = True
    if not lacks_a_fact:
        is_approved = await app.ask(offer := Offer(title, [item]))
        if not offer.is_to_be_adjusted:
            return is_approved
        if isinstance(change, Merge):
            return await _merge(app, [change.keep, *change.absorb])
    advice = await _advice(app, finding) if finding else Content()
    spec = replace(form_for(app, change, title), advice=advice, finding=finding, is_submitted=lacks_a_fact)
    return await app.ask(Form(spec))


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
    first = findings[0]
    one = f"{first.rule} on {first.row.name if first.row else 'the store'}"
    if await app.ask(
        Dismissal(f"Dismiss {one if len(findings) == 1 else counted(len(findings), 'finding')}", findings)
    ):
        screen.unmark()


async def action_confirm(screen: ReviewScreen) -> None:
    rows, shown_rows = await screen.chosen(), screen.rows
    if await preview(screen.app, f"Confirm {_named(rows)}", [Confirm(row.id) for row in rows]):
        await screen.caught_up()
        if not shown_rows.marked and shown_rows.item == rows[0].id:
            shown_rows.place(shown_rows.cursor + 1)
        screen.unmark()


async def action_delete(screen: ReviewScreen) -> None:
    rows = await screen.chosen()
    if await preview(screen.app, f"Delete {_named(rows)}", [Delete(row.id) for row in rows]):
        screen.unmark()


async def action_edit(screen: ReviewScreen) -> None:
    app, rows = screen.app, await screen.chosen()
    if len(rows) == 1:
        is_done = await app.ask(Form(form_for(app, Edit(rows[0].id, {}), f"Edit {rows[0].name}")))
    else:
        is_done = await _edit_a_field(app, rows)
    if is_done:
        screen.unmark()


async def _edit_a_field(app: Shell, rows: Sequence[Row]) -> bool | None:
    """One value for all the rows that have the field."""
    having: dict[str, list[Row]] = {}
    for row in rows:
        for name in dict.fromkeys((*row.table.columns, *row.values)):
            if name not in ("key", "evidence"):
                having.setdefault(name, []).append(row)
    options = [Option(name, shown_line(name), muted(counted(len(each), "row"))) for name, each in having.items()]
    column = await choose(app, f"Edit which field of {_named(rows)}?", options)
    if column is None:
        return None
    if column == "tags":
        return await _retag(app, having[column])
    rows, first = having[column], having[column][0].values.get(column)
    # A value that is a secret only under its row's title must not be offered without that title.
    is_shared = all(row.values.get(column) == first == app.lens.cell(row.values, column) for row in rows)
    spec = FormSpec(
        f"Set {column} on {_named(rows)}",
        {column: first if is_shared else None},
        lambda typed: [Edit(row.id, {column: typed.get(column, first if is_shared else None)}) for row in rows],
        advice=Content() if is_shared else muted("It replaces what each row has. Leave it empty to empty them all."),
    )
    return await app.ask(Form(spec))


async def action_retag(screen: ReviewScreen) -> None:
    if await _retag(screen.app, await screen.chosen()):
        screen.unmark()


async def _retag(app: Shell, rows: Sequence[Row]) -> bool | None:
    title, counts = f"Retag {_named(rows)}", Counter(tag for row in rows for tag in row.tags)

    async def retag(*typed: str) -> bool:
        added, removed = ([tag for tag in map(str.strip, each.split(",")) if tag] for each in typed)
        tags = ([*dict.fromkeys([*(tag for tag in row.tags if tag not in removed), *added])] for row in rows)
        edits = [Edit(row.id, {"tags": new}) for row, new in zip(rows, tags, strict=True) if new != row.tags]
        if not edits:
            raise UdmError("That would change no row.")
        return await preview(app, title, edits)

    in_use = listed((tag if len(rows) == 1 else f"{tag} ({count:,})" for tag, count in counts.most_common()), 12)
    questions = [
        TextRequest("Add these, separated by commas"),
        TextRequest(f"Remove these. Now: {in_use or 'no tags'}"),
    ]
    return await prompt(app, title, questions, retag)


async def action_editor(screen: ReviewScreen) -> None:
    await edit_in_editor(screen.app, await screen.row())


async def action_add(screen: ReviewScreen) -> None:
    app = screen.app
    if table := await choose(app, "Add a row to", _table_options(list(Table)), screen.view.table):
        await app.ask(Form(form_for(app, Add(table, {}), f"Add a {table} row")))


async def action_rename(screen: ReviewScreen) -> None:
    row, advice = await screen.row(), muted("Rows that mention the old key will mention the new one.")
    spec = FormSpec(
        f"Rename {row.name}", {"key": row.values.get("key")}, lambda key: [Edit(row.id, key)], advice=advice
    )
    await screen.app.ask(Form(spec))


async def action_move(screen: ReviewScreen) -> None:
    app, rows = screen.app, await screen.chosen()
    tables = [table for table in Table if any(row.table is not table for row in rows)]
    if not (to := await choose(app, f"Move {_named(rows)} to", _table_options(tables))):
        return
    rows = [row for row in rows if row.table is not to]
    title, moves = f"Move {_named(rows)} to {to}", await app.in_worker(moves_of, rows, to)
    if await (preview(app, title, moves) if len(moves) > 1 else _preview_or_ask(app, title, moves[0])):
        screen.unmark()


async def action_scope(screen: ReviewScreen) -> None:
    app, rows = screen.app, await screen.chosen()
    title = f"Set the scope of {_named(rows)}"
    await ask_scope(
        app, title, rows[0].scope, lambda scope: preview(app, title, [SetScope(row.id, scope) for row in rows])
    )


async def action_merge_marked(screen: ReviewScreen) -> None:
    if len(screen.rows.marked) < 2:
        raise UdmError(f"Mark two or more rows with {key_of('mark')} first.")
    if await _merge(screen.app, sorted(screen.rows.marked)):
        screen.unmark()


async def _merge(app: Shell, row_ids: Sequence[int]) -> bool | None:
    if len(rows := list(filter(None, map(app.workspace.store.memory.rows.get, row_ids)))) < 2:
        raise UdmError("Those rows are no longer all there.")
    return await app.ask(Merging(rows))


async def action_purge(screen: ReviewScreen) -> None:
    await ask_purge(screen.app, (await screen.row()).id)


def _table_options(tables: Sequence[Table]) -> list[Option[Table]]:
    return [Option(table, Content(table), muted(_TABLE_MEANINGS[table])) for table in tables]


def _named(rows: Sequence[Row]) -> str:
    return rows[0].name if len(rows) == 1 else counted(len(rows), "row")
