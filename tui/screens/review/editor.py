"""Editing a row as JSON in the user's own editor."""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.limits import parse_json
from store.base.private_files import scratch_folder, write_private
from store.base.text_files import read_file
from store.base.visible import ACTIVE
from store.ledger.changes import Edit
from store.model.rows import Row
from store.secrets import MASK, restore_masked
from tui.dialogs.dialog import Dialog
from tui.dialogs.form import Form, form_for
from tui.widgets.keys import bind
from tui.widgets.shell import Shell
from tui.widgets.text import BAD, shown


class _Unreadable(Dialog[bool]):
    """Its answer is whether to edit again."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "edit it again"), bind("back", "discard what was typed")]

    def __init__(self, problem: str) -> None:
        super().__init__("That cannot be read", classes="small")
        self._problem = problem

    def body(self) -> ComposeResult:
        yield Static(shown(self._problem, BAD), classes="advice")

    def action_accept(self) -> None:
        self.close(True)


async def edit_in_editor(app: Shell, row: Row) -> None:
    """The result lands in the form, so that a refusal or a failed write loses none of it."""
    offered = app.lens.value(dict(row.values))
    text = ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(offered, ensure_ascii=False, indent=2) + "\n")
    while True:
        text = _run_editor(app, text)
        try:
            entered = _changed_fields(parse_json(text, "The edited row"), offered, row)
            break
        except UdmError as error:
            if not await app.ask(_Unreadable(str(error))):
                return
    if entered:
        spec = form_for(app, Edit(row.id, entered), f"Edit {row.name}")
        await app.ask(Form(replace(spec, focus=next(iter(entered)), is_submitted=True)))
    else:
        app.say("Nothing was changed.")


def _run_editor(app: Shell, text: str) -> str:
    named = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with scratch_folder() as folder:
        path = folder / "row.json"
        write_private(path, text)
        trouble = None
        with nullcontext() if app.is_headless else app.suspend():
            try:
                if code := subprocess.run([*shlex.split(named), str(path)], check=False).returncode:
                    trouble = f"{named} ended with exit code {code}, so nothing was changed."
            except (OSError, ValueError) as error:
                trouble = f"The editor {named} cannot be run ({error}). Name another in $EDITOR."
        if trouble:
            raise UdmError(trouble)
        return read_file(path).replace("\r\n", "\n") if path.exists() else text


def _changed_fields(edited: Any, offered: dict[str, Any], row: Row) -> dict[str, Any]:
    if not isinstance(edited, dict):
        raise UdmError("The edited row must be a JSON object.")
    changed = {name: edited.get(name) for name in offered | edited if edited.get(name) != offered.get(name)}
    return {name: _unmasked(value, offered.get(name), row.values.get(name)) for name, value in changed.items()}


def _unmasked(value: Any, offered: Any, stored: Any) -> Any:
    """Put secrets back, item by item. A mask that cannot be placed stays, and validation then refuses it."""
    if value == offered:
        return stored
    if MASK not in as_text(value) or type(value) is not type(stored):
        return value
    if isinstance(value, Mapping):
        return {name: _unmasked(item, offered.get(name), stored.get(name)) for name, item in value.items()}
    if isinstance(value, list):
        in_place = len(value) == len(stored)
        places = (
            at if in_place and item not in offered else _place(item, offered, at) for at, item in enumerate(value)
        )
        pairs = zip(value, places, strict=True)
        return [item if at is None else _unmasked(item, offered[at], stored[at]) for item, at in pairs]
    return restore_masked(value, stored)


def _place(item: Any, offered: list[Any], at: int) -> int | None:
    if at < len(offered) and offered[at] == item:
        return at
    return offered.index(item) if offered.count(item) == 1 else None
