"""An audit, or one of its workers, is killed midway. No process may stay, and the findings must come out the same."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.tools import make_rows

KINDS = ("the audit", "a worker of the audit")
# Enough for a worker to be worth starting.
ROWS = 2500
KILLS_PER_AUDIT = 5


def _group(leader):
    """The living processes of its session. Linux only."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, session = path.read_text().rpartition(")")[2].split()[:4]
            found += [int(path.parent.name)] if int(session) == leader and state != "Z" else []
    return found


def _within(seconds, is_so):
    deadline = time.monotonic() + seconds
    while not (answer := is_so()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return answer


def soak(name, home, kills, chance):
    program = [sys.executable, "-m", "tui"]
    options = ["--models", "none", "--now", make_rows.NOW.isoformat(), "--by", "Noor"]
    make_rows.main(ROWS, home / "rows")
    subprocess.run([*program, "import", home / "m.db", home / "rows", *options], capture_output=True, check=True)

    def start():
        command = [*program, "--readonly", home / "m.db", "--format", "json", "--fail-on", "never", *options]
        with (home / "audit.json").open("wb") as out:
            return subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL, start_new_session=True)

    def findings(audit):
        return audit.wait(), (home / "audit.json").read_bytes()

    began = time.monotonic()
    expected, seconds = findings(start()), time.monotonic() - began
    assert expected[0] == 0
    while kills > 0:
        shutil.rmtree(home / "cache")
        killed, faults = 0, []
        for _ in range(min(kills, KILLS_PER_AUDIT)):
            audit = start()

            def workers(audit=audit):
                return [each for each in _group(audit.pid) if each != audit.pid]

            if name == KINDS[1]:
                _within(seconds, lambda audit=audit: workers() or audit.poll() is not None)
            time.sleep(chance.uniform(0, 0.4) * seconds)
            if name == KINDS[1] and (victims := workers()):
                os.kill(chance.choice(victims), signal.SIGKILL)
                killed += 1
                time.sleep(chance.uniform(0, 0.1) * seconds)
            if audit.poll() is not None:
                break
            audit.kill()
            audit.wait()
            killed += name == KINDS[0]
            faults += [] if _within(10, lambda audit=audit: not _group(audit.pid)) else ["a worker outlived the audit"]
        faults += [] if findings(start()) == expected else ["the resumed audit has other findings"]
        kills -= killed
        yield from [("wrong" if faults else "finished by the next run", ", ".join(faults))] * killed
