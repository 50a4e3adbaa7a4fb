"""Opening a store, and the name under which decisions are logged."""

import getpass
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rules.workspace import Workspace
from store.base.errors import UdmError
from store.db.store import Store, is_taken
from tui.common.settings_file import load_settings


def open_workspace(path: Path, options: Mapping[str, Any], *, create: bool = False) -> Workspace:
    """With the settings that lie beside the store, under the command line's options."""
    settings = load_settings(path, options, lambda _: None)
    is_new = create and not is_taken(path)
    return Workspace(Store.create(path) if is_new else Store(path, readonly=settings.readonly), settings)


def default_name() -> str:
    """Git's user.name, else the login name."""
    with suppress(OSError, subprocess.SubprocessError, UnicodeError):
        asked = subprocess.run(["git", "config", "user.name"], capture_output=True, text=True, timeout=5, check=False)
        if name := asked.stdout.strip():
            return name
    try:
        return getpass.getuser()
    except (KeyError, OSError) as error:
        raise UdmError("There is no login name to put in the audit log. Give one with --by NAME.") from error
