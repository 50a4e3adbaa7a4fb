"""The audit on the command line, beside the first release. Alone: `python -m tests.bench --only audit`."""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from rules.base.settings import Settings
from rules.engine.helpers import cores
from rules.models.models import Models
from rules.models.remembered import Remembered
from store.base.progress import Progress
from store.db.cache import Cache
from store.model.tables import Table
from tui.cli.main import main

RELEASE = "d3e4ec1"
PROGRAM = [sys.executable, "-m", "tui"]
CHANGED_IN_A_WEEK = 100


def timed(*command, folder=None):
    """Seconds on the clock, and the most MiB that its processes held together. Shared pages count once."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL, cwd=folder)
    while True:
        with suppress(psutil.TimeoutExpired):
            assert process.wait(0.5) in (0, 1), command
            return time.perf_counter() - started, peak / 2**20
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in (process, *process.children(True))))


def release_times(bench, rows, options):
    """By tier. It runs from this repository's history, with the libraries that are installed here."""
    (folder := bench.scratch / "release").mkdir()
    archive = subprocess.run(
        ["git", "archive", RELEASE], cwd=Path(__file__).parents[2], capture_output=True, check=True
    )
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    timed(sys.executable, "-m", "compileall", "-q", "tui", "rules", "store", folder=folder)
    timed(*PROGRAM, "import", "memory.db", bench.stores / f"rows-{rows}", *options, folder=folder)
    times = {}
    for tier in ("none", "small"):
        bench.empty_cache()
        times[tier] = timed(*PROGRAM, "--readonly", "memory.db", *options, "--models", tier, folder=folder)[0]
    return times


def model_calls(bench, arguments):
    """What an audit asks each model. Run it after one, so that the answers are at hand."""
    asked, answers = defaultdict(dict), Remembered.answers

    def noting(self, questions, *rest):
        asked[self._kind].update(dict.fromkeys(questions))
        return answers(self, questions, *rest)

    for each in (bench.scratch / "cache").rglob("audit-*"):
        each.unlink()
    with (
        patch.object(Remembered, "answers", noting),
        patch("rules.engine.audit.cores", lambda: 1),
        Path(os.devnull).open("w") as nowhere,
        redirect_stdout(nowhere),
    ):
        main(arguments)
    return {kind: sorted(questions, key=lambda each: len(str(each))) for kind, questions in asked.items()}


def _ask(calls, folder):
    models = Models(Settings(), Cache(folder), print)
    models.threads = 1
    models.load(Progress())
    loaded = {each._kind: each for each in vars(models).values() if isinstance(each, Remembered)}
    for kind, questions in calls.items():
        for start in range(0, len(questions), 64):
            loaded[kind]._work(questions[start : start + 64])


def bare_seconds(bench, calls):
    """The models alone, loaded and then asked in order of length, in a process on each core."""
    shares = [{kind: questions[core :: cores()] for kind, questions in calls.items()} for core in range(cores())]
    started = time.perf_counter()
    with multiprocessing.get_context("spawn").Pool(cores()) as pool:
        pool.starmap(_ask, [(share, bench.scratch / "bare") for share in shares])
    return time.perf_counter() - started


def take_in_a_week(bench, rows, path, options):
    """Each changed row has a new summary, and cites a turn of a new conversation."""
    files, changed = bench.stores / f"rows-{rows}", bench.scratch / "week"
    shutil.copytree(files, changed, ignore=shutil.ignore_patterns("sessions"))
    table = changed / f"{Table.PROFILE.full_name}.json"
    profile, lines = json.loads(table.read_text()), [{"type": "session", "version": 3, "id": "this-week"}]
    for row, other in zip(profile[:: len(profile) // CHANGED_IN_A_WEEK], profile[1:], strict=False):
        row["summary"] = " ".join(row["summary"].split()[:6] + other["summary"].split()[6:])
        said = " ".join(row["summary"].split()[:15])
        lines.append({"type": "message", "timestamp": options[1], "message": {"role": "user", "content": said}})
        row["evidence"] = [{"source": f"file:/root/sessions/this-week.jsonl#L{len(lines)}", "content": said}]
    table.write_text(json.dumps(profile))
    (log := files / "sessions" / "this-week.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    timed(*PROGRAM, "import", path, changed, *options)
    return log


def measure(bench, rows, larger, options, *, larger_tier):
    def first(size, tier):
        arguments = ["--readonly", str(bench.store(size)), *options, "--models", tier]
        bench.empty_cache()
        return arguments, *timed(*PROGRAM, *arguments)

    bench.store(rows)
    # The first use of a model downloads and converts it.
    timed(*PROGRAM, "--demo", "--readonly")
    released, ours = release_times(bench, rows, options), {}
    for tier, most in (("none", 0.6), ("small", 0.8)):
        arguments, ours[tier], _ = first(rows, tier)
        bench.ratio(f"First audit, `--models {tier}`", rows, ours[tier], released[tier], "0.1.0's", most)
    bare = bare_seconds(bench, model_calls(bench, arguments))
    bench.ratio("First audit, `--models small`", rows, ours["small"], bare, "its bare model calls'", 1.5)
    log = take_in_a_week(bench, rows, arguments[1], options)
    try:
        week = timed(*PROGRAM, *arguments)[0]
    finally:
        log.unlink()
    bench.ratio(f"{CHANGED_IN_A_WEEK} rows changed, `--models small`", rows, week, ours["small"], "the first's", 0.05)
    if larger > rows:
        arguments, seconds, peak = first(larger, larger_tier)
        what = f"First audit, `--models {larger_tier}`"
        bench.ratio(what, larger, seconds, ours[larger_tier], f"{rows:,} rows'", 1.2 * larger / rows)
        bench.report(f"{what}, all processes", larger, f"{peak:.0f} MiB at most", peak, 1024, "MiB")
        again = timed(*PROGRAM, *arguments)[0]
        bench.ratio(f"An unchanged audit again, `--models {larger_tier}`", larger, again, seconds, "the first's", 0.1)
