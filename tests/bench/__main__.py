"""The speed targets, measured side by side with an empty Textual app, VisiData and rapidfuzz: `make bench`.

Name some of launch, keys, edit, search, audit and import to run only those.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from tests.tools import make_rows, pty_timing

SMALL, LARGE = 10_000, 100_000
BIN = Path(sys.executable).parent
FLOOR = [sys.executable, str(Path(pty_timing.__file__).with_name("floor.py"))]
OPTIONS = ["--models", "none", "--now", make_rows.NOW.isoformat(), "--by", "bench"]
RUNS = 5
# UDM_BENCH_FOLDER keeps the generated stores between runs.
FOLDER = Path(os.environ.get("UDM_BENCH_FOLDER") or tempfile.mkdtemp(prefix="udm-bench-"))
os.environ |= {"XDG_CACHE_HOME": str(FOLDER / "cache"), "XDG_CONFIG_HOME": str(FOLDER / "config")}


def report(what, measured, target="", is_met=None):
    verdict = {None: "", True: "met", False: "MISSED"}[is_met]
    print(f"| {what} | {measured} | {target} | {verdict} |", flush=True)


def run(*command):
    """Seconds on the clock, and the peak memory in MiB."""
    started = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode in (0, 1), command
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def forget():
    shutil.rmtree(FOLDER / "cache", ignore_errors=True)


def rows(count):
    if not (folder := FOLDER / f"rows-{count}").exists():
        run(sys.executable, make_rows.__file__, count, folder)
    return folder


def store(count):
    if not (path := FOLDER / f"{count}.db").exists():
        run(BIN / "udm-tui", "import", path, rows(count), *OPTIONS)
    return path


def app():
    return [str(BIN / "udm-tui"), str(store(LARGE)), *OPTIONS]


def visidata():
    return [str(BIN / "vd"), "--motd-url=", "--nothing", str(store(LARGE)), f"+:{make_rows.PROFILE}::"]


def first_screen(command, text):
    forget()
    started = time.perf_counter()
    with pty_timing.spawn(command) as terminal:
        return terminal.wait_for(text, 120) - started


def launch():
    programs = {
        "floor": (FLOOR, "READY"),
        "ours": (app(), "mem_"),
        "visidata": (visidata(), "mem_"),
        "whole": (app(), "All rows"),
    }
    runs = [{name: first_screen(*program) for name, program in programs.items()} for _ in range(RUNS)]
    floor, ours, theirs, whole = (statistics.median(each[name] for each in runs) for name in programs)
    measured = f"{ours:.2f} s, {ours / floor:.1f} × the empty app's {floor:.2f} s; VisiData {theirs:.2f} s"
    report("Launch to rows on screen, first open", measured, "2.5 × or less", ours <= 2.5 * floor)
    report("Launch to the whole Review screen", f"{whole:.1f} s")


def selected_row(terminal):
    """Counts change by themselves during an audit, so only another row under the cursor answers a key."""
    return [found[1] for line in terminal.text.split("\n") if (found := re.search(r"┃›.*?(mem_\S*)", line))]


def key_times(command, text, *, until=None):
    with pty_timing.spawn(command) as terminal:
        terminal.wait_for(text, 300)
        while until and until not in terminal.text:
            terminal.settle(1.0)
        terminal.settle(0.1 if until == "" else 1.0)
        if until is not None:
            terminal.watched = lambda: selected_row(terminal)
        times = [times[0] for _ in range(60) if (times := terminal.press("down"))]
        assert until != "" or "…" in terminal.text.split("\n")[-2], "the audit ended before the keys did"
        return statistics.median(times), pty_timing.p95(times)


def keys():
    forget()
    floor, theirs = key_times(FLOOR, "READY")[0], key_times(visidata(), "mem_")[0]
    during = key_times(app(), "Checking", until="")
    run(*app(), "--readonly")
    after = key_times(app(), "All rows", until=f"{store(LARGE).name}  ")
    for when, (median, p95) in (("while the first audit runs", during), ("after the audit", after)):
        measured = f"median {median:.1f} ms, {median / floor:.1f} × the empty app's {floor:.1f} ms; "
        measured += f"p95 {p95:.0f} ms; VisiData {theirs:.0f} ms"
        report(
            f"Cursor key, {when}", measured, "4 × or less, and under VisiData", median <= 4 * floor and median < theirs
        )


@cache
def in_the_app(count):
    shutil.copy(store(count), copy := FOLDER / "edited.db")
    run(BIN / "udm-tui", "--readonly", copy, *OPTIONS)
    done = subprocess.run([sys.executable, "-m", "tests.bench.in_the_app", copy], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def edit():
    small, large = in_the_app(SMALL)["edit"], in_the_app(LARGE)["edit"]
    measured = f"{large:.0f} ms, {large / small:.1f} × the {small:.0f} ms at 10,000 rows"
    report(
        "Approve one edit until its findings are fresh",
        measured,
        "200 ms and 2 ×, or less",
        large <= min(200, 2 * small),
    )


def search():
    median, slowest = in_the_app(LARGE)["search"]
    report("One search", f"median {median:.0f} ms, slowest {slowest:.0f} ms", "200 ms or less", slowest <= 200)


def audit():
    def whole(count):
        path = store(count)
        forget()
        return run(BIN / "udm-tui", "--readonly", path, *OPTIONS)

    small = min(whole(SMALL)[0] for _ in range(2))
    large, memory = whole(LARGE)
    measured = f"{large:.0f} s, {large / small:.1f} × the {small:.1f} s at 10,000 rows; {memory:.0f} MiB"
    report(
        "Whole audit, `--models none`", measured, "13 × or less, within 1 GiB", large <= 13 * small and memory <= 1024
    )
    report("The same audit again, unchanged", f"{run(BIN / 'udm-tui', '--readonly', store(LARGE), *OPTIONS)[0]:.0f} s")
    pairs = all_pairs_seconds()
    measured = f"{pairs / small:.0f} × faster than its {pairs:.0f} s"
    report("At 10,000 rows, against rapidfuzz on all pairs", measured, "20 × or more", pairs >= 20 * small)


def all_pairs_seconds():
    """`token_set_ratio` over each pair of texts once, on one core: timed on a twentieth of the pairs."""
    from rapidfuzz import fuzz, process

    loaded = [row for path in rows(SMALL).glob("*.json") for row in json.loads(path.read_text())]
    texts = [" ".join(filter(None, map(row.get, ("title", "summary", "description")))) for row in loaded]
    sample = texts[::40]
    started = time.perf_counter()
    process.cdist(sample, texts, scorer=fuzz.token_set_ratio)
    return (time.perf_counter() - started) / len(sample) * (len(texts) - 1) / 2


def importing():
    def seconds(count):
        folder = rows(count)
        (FOLDER / "imported.db").unlink(missing_ok=True)
        return run(BIN / "udm-tui", "import", FOLDER / "imported.db", folder, *OPTIONS)[0]

    small, large = seconds(SMALL), seconds(LARGE)
    report(
        "Import",
        f"{large:.0f} s, {large / small:.1f} × the {small:.1f} s at 10,000 rows",
        "13 × or less",
        large <= 13 * small,
    )


PARTS = {"launch": launch, "keys": keys, "edit": edit, "search": search, "audit": audit, "import": importing}

print("| At 100,000 rows | Measured | Target | |\n|---|---|---|---|")
try:
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
finally:
    if "UDM_BENCH_FOLDER" not in os.environ:
        shutil.rmtree(FOLDER)
