"""The ways to change a row by hand. Each ends in a preview."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.content import Content

from rules.base.finding import Finding
from rules.checks.routing import schedule_values
from store.base.errors import InvalidValueError, UdmError
from store.base.wording import counted
from store.ledger.changes import Add, Change, Dismiss, Edit, Merge, Move
from store.ledger.reshaping import blank_values, merged_values, moved_values
from store.model.rows import Row
from store.model.tables import Table
from tui.dialogs.choice import Option, choose
from tui.dialogs.dialog import OnDone
from tui.dialogs.form import Form, FormSpec
from tui.dialogs.preview import Item, preview
from tui.dialogs.prompt import Finished, Prompt, Question
from tui.widgets.text import muted

if TYPE_CHECKING:
    from tui.app import UdmApp

_TABLE_MEANINGS = {
    Table.PROFILE: "lasting facts, habits and preferences",
    Table.SCHEDULE: "commitments and constraints ahead",
    Table.HISTORY: "what happened, and when",
}


def form_for(app: "UdmApp", change: Edit | Add | Move | Merge, title: str) -> FormSpec:
    """A form that starts from what the change would give, and adds to it what is typed."""
    rows = app.workspace.store.memory.rows
    match change:
        case Add():
            table, values = change.table, blank_values(change.table)
        case Move():
            table, values = change.to, moved_values(rows[change.row], change.to)
        case Merge():
            table = rows[change.keep].table
            values = merged_values(rows[change.keep], [rows[each] for each in change.absorb], change.set)
        case Edit():
            table, values = rows[change.row].table, dict(rows[change.row].values)
    start = dict.fromkeys(table.columns) | values | change.set
    return FormSpec(title, start, lambda typed: [replace(change, set=change.set | typed)], focus=table.title_column)


async def edit(app: "UdmApp", row: Row, on_done: OnDone = None) -> None:
    await app.push_screen(Form(form_for(app, Edit(row.id, {}), f"Edit {row.name}"), on_done))


async def rename(app: "UdmApp", row: Row) -> None:
    advice = muted("Rows that mention the old key will mention the new one.")
    spec = FormSpec(
        f"Rename {row.name}", {"key": row.values.get("key")}, lambda key: [Edit(row.id, key)], advice=advice
    )
    await app.push_screen(Form(spec))


def _table_options(tables: Sequence[Table]) -> list[Option[Table]]:
    return [Option(table, Content(table), muted(_TABLE_MEANINGS[table])) for table in tables]


async def add(app: "UdmApp", table: Table | None) -> None:
    async def open_form(chosen: Table) -> None:
        await app.push_screen(Form(replace(form_for(app, Add(chosen, {}), f"Add a {chosen} row"), focus="key")))

    await choose(app, "Add a row to", _table_options(list(Table)), open_form, table)


async def move(app: "UdmApp", row: Row) -> None:
    async def go(to: Table) -> None:
        stated = (
            schedule_values(row, app.workspace.context) if (row.table, to) == (Table.PROFILE, Table.SCHEDULE) else {}
        )
        await preview_or_ask(app, f"Move {row.name} to {to}", Move(row.id, to, stated))

    await choose(app, f"Move {row.name} to", _table_options([each for each in Table if each is not row.table]), go)


async def preview_or_ask(
    app: "UdmApp", title: str, change: Change, advice: Content | None = None, finding: Finding | None = None
) -> None:
    """Preview the change; where it lacks a fact, open the form at that field."""
    if isinstance(change, Edit | Add | Move | Merge):
        try:
            app.workspace.plan([change])
        except InvalidValueError as error:
            form = Form(replace(form_for(app, change, title), advice=advice or Content(), finding=finding))
            await app.push_screen(form)
            form.complain(error.problems)
            return
    await preview(app, title, [Item([change], finding=finding)])


async def dismiss(app: "UdmApp", findings: Sequence[Finding], on_done: OnDone = None) -> None:
    places = list(dict.fromkeys((each.row.id if each.row else None, each.rule) for each in findings))
    first = findings[0]
    one = f"{first.rule} on {first.row.name if first.row else 'the store'}"
    title = f"Dismiss {one if len(places) == 1 else counted(len(places), 'finding')}"

    async def go(answers: list[str], finished: Finished) -> None:
        if not answers[0]:
            raise UdmError("Give a reason: it goes into the log.")
        await preview(app, title, [Dismiss(row, rule, answers[0]) for row, rule in places], finished)

    question = Question("Why is it fine as it is? It stays dismissed until a field that the rule read changes.")
    await app.push_screen(Prompt(title, [question], go, on_done))
