"""Finding the logs in a folder. Only what this listing holds is ever read."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from store.base.jsontext import digest
from store.conversations.entries import UnreadableLogError
from store.conversations.log_database import LogDatabase
from store.conversations.log_files import LogCopy, file_stamp, log_file
from store.conversations.pointers import log_name
from store.db.connection import file_signature

DATABASE_NAME = "openclaw-agent.sqlite"
# Deep enough for agents/<agent>/sessions/cold/<log>.
_DEEPEST = 5
_MOST_FOLDERS = 5000
_SKIPPED = ("node_modules", "workspace")


def openclaw_folder() -> Path:
    """Where OpenClaw keeps its agents on this machine."""
    return Path(os.environ.get("OPENCLAW_STATE_DIR") or os.path.expanduser("~/.openclaw")) / "agents"  # noqa: PTH111


class LogFolder:
    """A listing of the logs under `root`, which may also be a single log or database."""

    def __init__(self, root: Path, earlier: "LogFolder | None" = None) -> None:
        began = time.monotonic()
        self.problems: list[str] = []
        self._root = Path(os.path.realpath(root))
        self._known = earlier._by_path if earlier else {}
        self._by_path: dict[Path, tuple[tuple[object, ...], list[LogCopy]]] = {}
        self._folders = 0
        start = self._root / "agents"
        start = start if os.path.isdir(start) and not start.is_symlink() else self._root  # noqa: PTH112
        for path, name in [(start, root.name)] if os.path.isfile(start) else self._walk(start, 1):  # noqa: PTH113
            self._take(path, name)
        self._known = {}

        self.copies: dict[str, list[LogCopy]] = {}
        self._topics: dict[str, list[LogCopy]] = {}
        every = [copy for _, copies in self._by_path.values() for copy in copies]
        for copy in sorted(every, key=lambda copy: (copy.rank, copy.name)):
            self.copies.setdefault(copy.conversation, []).append(copy)
            if "-topic-" in copy.conversation:
                self._topics.setdefault(copy.conversation.partition("-topic-")[0], []).append(copy)
        self.signature = digest(sorted((str(path), stamp) for path, (stamp, _) in self._by_path.items()))
        # Listing again takes a fiftieth of the time at most.
        self.fresh_until = time.monotonic() + max(2.0, 50 * (time.monotonic() - began))

    def of(self, conversation: str) -> list[LogCopy]:
        """A topic's log bears its thread's number, which a pointer or the database may lack."""
        if found := self.copies.get(conversation):
            return found
        return self._topics.get(conversation) or self.copies.get(conversation.partition("-topic-")[0], [])

    def _walk(self, folder: Path, depth: int) -> Iterator[tuple[Path, str]]:
        self._folders += 1
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    wanted = not entry.name.startswith(".") and entry.name not in _SKIPPED
                    if wanted and depth < _DEEPEST and self._folders < _MOST_FOLDERS:
                        yield from self._walk(Path(entry.path), depth + 1)
                elif entry.name == DATABASE_NAME or log_name(entry.name):
                    path = Path(os.path.realpath(entry.path) if entry.is_symlink() else entry.path)
                    if entry.is_symlink() and not path.is_relative_to(self._root):
                        self.problems.append(f"{entry.name} links to a file outside the log folder, and was not read")
                    elif path.is_file():
                        yield path, entry.name
        except OSError as error:
            self.problems.append(f"{folder} cannot be listed ({error.strerror})")

    def _take(self, path: Path, name: str) -> None:
        key, is_database = path.with_name(name), name.endswith((".sqlite", ".db"))
        try:
            stamp = file_signature(path) if is_database else file_stamp(path.stat())
            if key in self._known and self._known[key][0] == stamp:
                self._by_path[key] = self._known[key]
            else:
                self._by_path[key] = stamp, LogDatabase(path).copies() if is_database else [log_file(path, name)]
        except UnreadableLogError as error:
            self.problems.append(f"{name}: {error}")
        except OSError as error:
            self.problems.append(f"{name}: {error.strerror}")
