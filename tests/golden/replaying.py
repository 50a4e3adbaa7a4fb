"""Replaying commands against what a release answered.

A recording lists each command with its exit code and JSON. Today's answer must hold all that the release's held:
fields may be added, and wording may change. To record a release, run these tests with UDM_RECORD naming its program.
"""

import json
import os
import re
import subprocess
from pathlib import Path

RECORDINGS = Path(__file__).with_name("0.1.0")
RELEASE = os.environ.get("UDM_RECORD")
# Sentences for people, and measures that a better model or a newer format moves. Only their type is promised.
FREE = {"message", "fix", "reason", "reasons", "summary", "explanation", "notes", "warnings", "score", "body"}
FREE |= {"bad", "good", "format_version", "version", "size", "bytes", "why", "remains", "description", "models"}
# Lists to which new rules and checks add.
GROWING = {"rules", "findings", "checks"}
# Different in each run, unless the store is the release's own.
PER_RUN = {"timestamp", "hash", "head", "previous", "created_at", "at", "digest", "since"}


def differences(released, now, free, name="", path=""):
    """What the released JSON holds and today's does not."""
    if type(released) is not type(now):
        return [f"{path}: was {released!r:.200}, is {now!r:.200}"]
    if isinstance(released, dict):
        # A rule's title is wording, and a row's is data.
        free = free | {"title"} if "severity" in released and "title" in released else free
        # Stored values are never free, whatever their columns are called.
        free = free & PER_RUN if name in ("fields", "before", "after", "values") or "evidence" in released else free
        found = [f"{path}.{key}: is gone" for key in released.keys() - now.keys()]
        for key in released.keys() & now.keys():
            found += differences(released[key], now[key], free | _FREE_AGAIN.get(key, set()), key, f"{path}.{key}")
        return found
    if name in free:
        return []
    if not isinstance(released, list):
        return [] if released == now else [f"{path}: was {released!r:.200}, is {now!r:.200}"]
    if name in GROWING:
        tried = (
            [differences(item, each, free, "", f"{path}[{at}]") for each in now] for at, item in enumerate(released)
        )
        return [line for each in tried for line in min(each, key=len, default=[f"{path}: is empty"])]
    if len(released) != len(now):
        return [f"{path}: had {len(released)} items, has {len(now)}"]
    pairs = enumerate(zip(released, now, strict=True))
    return [line for at, pair in pairs for line in differences(*pair, free, "", f"{path}[{at}]")]


_FREE_AGAIN = {"findings": FREE, "dismissed": FREE, "evidence": {"reason", "message"}}


class Replay:
    """replay("show", "memory.db", "profile/a") runs a command in the working folder and holds it to the recording."""

    def __init__(self, name, udm):
        self._file, self._udm = RECORDINGS / f"{name}.jsonl", udm
        recorded = "" if RELEASE or not self._file.exists() else self._file.read_text()
        self._steps = [json.loads(line) for line in recorded.splitlines()]
        # Parts of this run's arguments and answers, by what stands for them in the recording.
        self.local = {"<folder>": str(Path.cwd())}
        self.free = FREE | PER_RUN
        # The beginnings of differences that correct a wrong result of the release.
        self.corrected = []

    def __call__(self, *words, files=()):
        """The JSON or text `files` that the command writes are held to the recording too."""
        arguments = [*words, *([] if "--format" in words else ["--format", "json"])]
        code, out = self.run(*arguments)
        step = {"run": self._portable(" ".join(arguments)), "exit": code, "json": self._parsed(out)}
        step |= {name: self._parsed(text := Path(name).read_text()) or text for name in files}
        if RELEASE:
            self._steps.append(step)
            self._file.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in self._steps))
        else:
            found = differences(self._steps.pop(0), step, self.free)
            assert [line for line in found if not any(map(line.startswith, self.corrected))] == [], step["run"]
        return step["json"]

    def run(self, *arguments):
        if RELEASE:
            done = subprocess.run([RELEASE, *arguments], capture_output=True, text=True, stdin=subprocess.DEVNULL)
            return done.returncode, done.stdout
        done = self._udm(*arguments)
        return done.code, done.out

    @property
    def is_finished(self):
        return bool(RELEASE) or not self._steps

    def _portable(self, text):
        for stand_in, local in self.local.items():
            text = text.replace(local, stand_in)
        return text

    def _parsed(self, text):
        return json.loads(self._portable(text)) if re.match(r"[\[{]", text) else None
