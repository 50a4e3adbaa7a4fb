"""An audit, or its worker, is killed midway. No process may stay, and the findings must come out the same."""

import os
import shutil
import signal
import subprocess
import time
import traceback
from functools import partial
from itertools import count

from rules.engine import audit
from rules.engine.process import Process
from tests.soak import udm
from tests.store.forking import Steps, in_child
from tests.tools import make_rows

ALONE = "the audit"
WITH_A_WORKER = ("the audit, while its worker is busy", "a busy worker of the audit")
ROWS = 60
# Each run goes on from what the last one left, and is killed again.
KILLS_IN_A_ROW = 4
SECONDS_TO_END = 30


def _findings(store):
    run = udm("--readonly", store, "--format", "json", "--fail-on", "never")
    assert run.code == 0, run.err
    return run.out


def _at_a_step(store, step):
    steps = Steps(step)
    steps.start()
    _findings(store)
    return steps.count


def _at_an_answer(store, kills_worker, answer, delay):
    """A real worker is called in however few the rows are. It holds a second batch when it answers the first."""
    audit.cores, audit._SECONDS_FOR_A_HELPER = lambda: 2, 1e-9
    audit._FIRST_BATCH = audit._LARGEST_BATCH = 4
    heard, answers = Process._heard, count(1)

    def hear(process, kind, *rest):
        if kind == "done" and next(answers) == answer:
            time.sleep(delay)
            store.with_name("worker").write_text(str(process._child.pid))
            os.kill(process._child.pid if kills_worker else os.getpid(), signal.SIGKILL)
        heard(process, kind, *rest)

    Process._heard = hear
    store.with_name("findings").write_text(_findings(store))


def _has_ended(pid):
    deadline = time.monotonic() + SECONDS_TO_END
    while subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True).stdout.strip()[:1] not in b"Z":
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def _kill_alone(store, kills, steps, chance):
    for killed in range(kills):
        code = in_child(partial(_at_a_step, store, chance.randint(1, steps * 2 // KILLS_IN_A_ROW)))[0]
        assert code <= 0, "it failed before it was killed"
        if code == 0:
            return killed
    return kills


def _kill_with_a_worker(store, kills_worker, expected, chance):
    (worker := store.with_name("worker")).unlink(missing_ok=True)
    code = in_child(partial(_at_an_answer, store, kills_worker, chance.randint(1, 8), chance.uniform(0, 0.005)))[0]
    assert code == (-signal.SIGKILL if worker.exists() and not kills_worker else 0), f"the audit ended with {code}"
    if not worker.exists():
        return 0
    assert _has_ended(worker.read_text()), "a worker outlived the audit"
    assert code or store.with_name("findings").read_text() == expected, "without its worker it has other findings"
    return 1


def soak(name, home, kills, chance):
    make_rows.main(ROWS, home / "rows")
    store = home / "memory.db"
    assert udm("import", store, home / "rows").code == 0
    expected, stored, missed = _findings(store), store.read_bytes(), 0
    shutil.rmtree(home / "cache")
    steps = kills and in_child(partial(_at_a_step, store, None))[1]
    while kills:
        shutil.rmtree(home / "cache", ignore_errors=True)
        killed = 1
        try:
            if name == ALONE:
                killed = _kill_alone(store, min(kills, KILLS_IN_A_ROW), steps, chance)
            else:
                killed = _kill_with_a_worker(store, name == WITH_A_WORKER[1], expected, chance)
            assert _findings(store) == expected, "the next audit has other findings"
            assert store.read_bytes() == stored, "the store has changed"
            assert not list((home / "temp").iterdir()), "a temporary file is left"
            yield from [("finished by the next run", None)] * killed
        except Exception:
            yield from [("wrong", traceback.format_exc(-2))] * (killed := killed or 1)
        kills, missed = kills - killed, 0 if killed else missed + 1
        assert missed < 10, f"{name} keeps ending before its kill"
