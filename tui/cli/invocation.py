"""One run of one command: its settings, its store, and the only ways in which it prints."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from rules.base.settings import Settings
from rules.workspace import Workspace
from store.base.errors import ReadOnlyError, UdmError
from store.base.progress import Progress
from store.base.visible import ACTIVE, visible
from store.base.wording import counted
from store.db.places import is_source, own_store
from store.db.store import Store, is_taken
from store.ledger.log.entries import Actor
from store.secrets import mask
from tui.common.opening import default_name
from tui.common.settings_file import load_settings

# The exit code of a command that ran and found something.
FOUND = 1


class TerminalProgress(Progress):
    """One line on stderr, only on a terminal and only for work that takes a while."""

    def __init__(self) -> None:
        super().__init__()
        self._due = time.monotonic() + 0.5 if sys.stderr.isatty() else float("inf")
        self._drawn = False

    def show(self, label: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due:
            self._due, self._drawn = time.monotonic() + 0.1, True
            sys.stderr.write(f"\r\x1b[K{visible(label)}{f' {done / total:.0%}' if total else '…'}")
            sys.stderr.flush()

    def clear(self) -> None:
        if self._drawn:
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()
            self._drawn = False


class Invocation:
    def __init__(self, store: Path | None, options: Mapping[str, Any], format: str | None) -> None:
        self.store_path = store
        self.options = options
        self.format = format
        self.progress = TerminalProgress()
        self._opened: list[Workspace] = []
        self.created = False

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.store_path, self.options, self.warn)

    def open(self, *, writes: bool = False, create: bool = False, quiet: bool = False) -> Workspace:
        """Open the command's STORE. With `create`, a missing one is made, and removed if the command then fails."""
        path, settings = self.store_path, self.settings
        assert path is not None
        if (writes or create) and settings.readonly:
            raise ReadOnlyError("This would write to the store, and --readonly is set. Nothing was changed.")
        if not create and own_store(path).exists() and is_source(path):
            path = own_store(path)
        self.created = create and not is_taken(path)
        store = Store.create(path) if self.created else Store(path, readonly=settings.readonly, progress=self.progress)
        workspace = Workspace(store, settings, self.warn)
        self._opened.append(workspace)
        if writes:
            store.require_writable()
        return self.adopt(workspace, quiet=quiet)

    def adopt(self, workspace: Workspace, *, quiet: bool) -> Workspace:
        self.settings, workspace.context.notify = workspace.settings, self.warn
        if not quiet and (withheld := workspace.withheld()):
            self.warn(f"{counted(withheld, 'row')} outside the scope ({workspace.lens.scope}) withheld.")
        return workspace

    def open_for_an_assistant(self) -> Workspace:
        """A model reads the output, so secrets stay masked and nothing is said of what lies outside the scope."""
        self.settings = self.settings.model_copy(update={"unmask": False})
        return self.open(quiet=True)

    def close(self, *, failed: bool) -> None:
        self.progress.clear()
        for workspace in self._opened:
            unused = failed and self.created and "last_entry" not in workspace.store.memory.meta
            workspace.close()
            if unused:
                workspace.store.path.unlink(missing_ok=True)

    @property
    def on_terminal(self) -> bool:
        """A person can be shown something and asked about it."""
        return self.channel == "terminal" and sys.stdout.isatty()

    @property
    def channel(self) -> str:
        return "terminal" if sys.stdin and sys.stdin.isatty() else "script"

    def actor(self, *, decision: bool = True) -> Actor:
        """Who acts. An import or pull is no decision, so a script needs no name for it."""
        named, channel = (self.settings.by or "").strip(), self.channel
        if not named and decision and channel == "script":
            raise UdmError("A decision made without a terminal needs --by NAME, for the audit log.")
        return Actor(named or default_name(), channel)

    def print(self, text: str = "") -> None:
        """A result, masked, with control characters made visible."""
        self.print_document(self.settings.lens.text(text))

    def print_document(self, text: str) -> None:
        """Markdown or XML whose stored text was masked before it was escaped; masking it again could break it."""
        self.progress.clear()
        sys.stdout.write(visible(text) + "\n")

    def print_json(self, data: Any, *, indent: int | None = 2) -> None:
        self.progress.clear()
        text = json.dumps(self.settings.lens.value(data), ensure_ascii=False, indent=indent)
        sys.stdout.write(ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n")

    def report(self, data: Any, lines: Callable[[], Iterable[str]]) -> None:
        """`data` under --format json, and otherwise the lines."""
        if self.format == "json":
            self.print_json(data)
        else:
            for line in lines():
                self.print(line)

    def warn(self, message: str) -> None:
        self.progress.clear()
        sys.stderr.write(visible(mask(message)) + "\n")
