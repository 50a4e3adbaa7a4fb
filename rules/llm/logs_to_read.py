"""The conversations that `extract` was pointed at."""

from collections.abc import Sequence
from pathlib import Path

from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.jsontext import is_encodable
from store.base.progress import Progress
from store.conversations.logs import Logs
from store.conversations.turns import Conversation
from store.formats.conversations import read_conversations
from store.formats.extraction import read_message_list
from store.formats.reading import SESSIONS


def named_conversations(
    workspace: Workspace, paths: Sequence[Path], progress: Progress
) -> tuple[list[Conversation], set[Path]]:
    """Each path is a file, a log folder or a known conversation's id. Also gives the folders that they lie in."""
    found: list[Conversation] = []
    folders: set[Path] = set()
    for path in paths:
        if path.is_dir():
            logs = Logs(workspace.store, path)
            read = [each for each in logs.conversations(progress) if each.imported_at is None]
        elif path.exists():
            read = read_conversations(path, progress) or list(filter(None, [read_message_list(path)]))
        elif known := workspace.context.logs.conversation(str(path), progress):
            found.append(known)
            continue
        else:
            raise UdmError(f"{path} is neither a file nor the id of a known conversation.")
        if not read:
            raise UdmError(f"{path} holds no conversation that can be read.")
        found += read
        folders.add((path if path.is_dir() else path.parent).resolve())
    return found, folders


def remember_log_folder(workspace: Workspace, folders: set[Path]) -> None:
    """As an import does, so that the inbox can show each source. Stored rows may cite other logs, so not with any."""
    if len(folders) != 1 or workspace.store.memory.rows or "sessions" in workspace.store.memory.meta:
        return
    if (folder := min(folders)).name == SESSIONS and is_encodable(str(folder)):
        with workspace.store.writing() as transaction:
            transaction.set_meta("sessions", str(folder))
