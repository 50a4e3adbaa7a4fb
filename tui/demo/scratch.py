"""A scratch store of the demo's data, which is gone when the app ends."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rules.workspace import Workspace
from store.base.private_files import scratch_folder, temporary
from store.db.store import Store
from store.formats.importing import import_paths
from store.ledger.log.entries import Actor
from tui.common.settings_file import load_settings

DATA = Path(__file__).parent / "data"


def open_demo(options: Mapping[str, Any], cleanup: ExitStack) -> Workspace:
    folder = cleanup.enter_context(scratch_folder())
    shutil.copytree(DATA, folder, dirs_exist_ok=True)
    path = folder / "demo.db"
    # The demo's own udm-tui.toml fixes the clock, so that it tells the same story every day.
    settings = load_settings(path, {**options, "sessions": folder / "sessions"}, lambda _: None)
    with Store.create(path) as store:
        import_paths(store, sorted(folder.glob("*.json")), Actor("demo", "script"))
    workspace = Workspace(Store(path, readonly=settings.readonly), settings)
    cleanup.enter_context(temporary(workspace.context.cache.file("cache.db").parent))
    cleanup.callback(workspace.context.cache.erase)
    return workspace
