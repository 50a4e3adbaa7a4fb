"""The audit in real processes: the same results, questions from the app, and nothing left behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from rules.engine import audit, helpers
from rules.inbox.suggestions import suggestions
from rules.review.consequences import consequences
from rules.worker import Worker
from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.ledger.changes import Delete, Dismiss
from tests.app.rows import AFRAID, BEES, FLAT, SCARED
from tests.commands.test_audit_engine import fresh_outcome, outcome, write_from_outside
from tests.rules.casebook import labelled_set
from tests.support import profile

PATIENCE_SECONDS = 120


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_results_do_not_depend_on_the_number_of_workers(make_workspace, monkeypatch):
    workspace = make_workspace(*labelled_set("rules/first")[0])
    alone = outcome(workspace)
    steps, finished = set(), helpers.Helpers.finished

    def noting(self):
        for batch, results in finished(self):
            steps.add(batch.step)
            yield batch, results

    monkeypatch.setattr(helpers.Helpers, "finished", noting)
    for name, value in (("cores", lambda: 3), ("_SECONDS_FOR_A_HELPER", 1e-9), ("_LARGEST_BATCH", 5)):
        monkeypatch.setattr(audit, name, value)
    assert fresh_outcome(workspace) == alone
    assert len(steps) > 4


def test_a_worker_audits_answers_and_follows_other_programs(make_workspace):
    workspace = make_workspace(BEES, FLAT, SCARED, AFRAID)
    changed = threading.Event()
    worker = Worker(workspace, changed=changed.set)
    try:
        until(lambda: changed.is_set() and workspace.findings.summary().is_complete)
        assert [group.ids for group in worker.ask(suggestions).groups] == [(3, 4)]
        preview = worker.ask(consequences, workspace.plan([Delete(1)]).rows, ())
        assert "8.1" in [finding.rule for finding in preview.effect.caused]
        with pytest.raises(UdmError, match="There is no rule 99"):
            worker.ask("rules.workspace:plan", [Dismiss(1, "99", "why not")])

        write_from_outside(workspace, "DELETE FROM user_model_profile_as_items WHERE key = 'keeps_bees'")
        until(lambda: "8.1" in [finding.rule for finding in workspace.findings.of_row(2)])
        workspace.context.cache.erase()
        until(lambda: workspace.findings.summary().is_complete)
        assert "8.1" in [finding.rule for finding in workspace.findings.of_row(2)]
    finally:
        worker.close()


def endless(workspace, stopped, progress):
    try:
        while True:
            progress.step("Counting sheep")
    finally:
        Path(stopped).touch()


def test_a_question_reports_progress_and_can_be_cancelled(make_workspace, tmp_path):
    class Impatient(Progress):
        def show(self, label, done, total):
            self.cancelled = label == "Counting sheep"

    worker = Worker(make_workspace(BEES), in_process=True)
    with pytest.raises(CancelledError):
        worker.ask(f"{__name__}:endless", tmp_path / "stopped", progress=Impatient())
    until((tmp_path / "stopped").exists)
    worker.close()


def descendants(pid):
    listed = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for each in listed for child in each.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


APP = """
import sys, time
from pathlib import Path
from rules.base.settings import Settings
from rules.worker import Worker
from rules.workspace import Workspace
from store.db.store import Store
Worker(Workspace(Store(Path(sys.argv[1])), Settings(models="none")))
time.sleep(600)
"""


@pytest.mark.skipif(not Path("/proc/self/task").exists() or helpers.cores() < 2, reason="needs Linux and two cores")
def test_a_kill_leaves_no_process_behind(make_workspace):
    rows = (profile(f"pot_{n}", f"Made pot {n} of red clay", "Glazed it. Fired it twice. " * 40) for n in range(4000))
    with subprocess.Popen([sys.executable, "-c", APP, make_workspace(*rows).store.path]) as app:
        try:
            family = until(lambda: len(found := descendants(app.pid)) > 1 and found)
        finally:
            os.kill(app.pid, signal.SIGKILL)
    until(lambda: not any(map(is_running, family)))
