"""Opening an assistant's memory directly: it is imported into a store of its own, the same one every time."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rules.workspace import Workspace
from store.base.errors import CancelledError, UdmError
from store.base.private_files import private_folder, scratch_folder, temporary
from store.base.progress import Progress
from store.db.places import copy_store, own_store
from store.db.store import Store, is_taken
from store.formats.importing import write_batch
from store.formats.reading import read_paths
from store.formats.source import ImportOptions
from store.ledger.log.entries import Actor
from tui.common.opening import default_name
from tui.common.settings_file import load_settings


def open_source(
    source: Path, options: Mapping[str, Any], cleanup: ExitStack, channel: str, progress: Progress
) -> tuple[Workspace, list[str]]:
    """The workspace, and the import's warnings. Under --readonly it works on a scratch copy of that store."""
    path = own_store(source)
    settings = load_settings(path, options, lambda _: None)
    try:
        given = ImportOptions(sessions=options.get("sessions") and settings.sessions)
        batch = read_paths([source], given, progress, store_path=path)
        warnings = []
    except UdmError as error:
        if isinstance(error, CancelledError) or not is_taken(path):
            raise
        batch, warnings = None, [f"{error} The store shows it as it was last read."]
    if settings.readonly:
        path = copy_store(path, cleanup.enter_context(scratch_folder()) / path.name)
    private_folder(private_folder(path.parent.parent) / path.parent.name)
    if batch:
        with Store(path, progress=progress) if is_taken(path) else Store.create(path) as store:
            warnings = write_batch(store, batch, Actor((settings.by or "").strip() or default_name(), channel)).warnings
    workspace = Workspace(Store(path, readonly=settings.readonly), settings)
    if settings.readonly:
        cleanup.enter_context(temporary(workspace.context.cache.file("cache.db").parent))
    return workspace, warnings
