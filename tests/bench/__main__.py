"""The scale targets, as ratios measured in one run on a real pseudo-terminal: `make bench`. Exits 1 on a miss."""

import argparse
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

from store.model.tables import Table
from tests.bench import assistant, audits
from tests.tools import make_rows, pty_timing

PROGRAM = [sys.executable, "-m", "tui"]
EMPTY_APP = [sys.executable, str(Path(pty_timing.__file__).with_name("floor.py"))]
OPTIONS = ["--now", make_rows.NOW.isoformat(), "--by", "bench"]
NO_MODELS = ["--models", "none"]
PARTS = ["audit", "assistant", "app"]
STARTS, PRESSES, WRITES = 3, 30, 3
PATIENCE_SECONDS = 180
# The whole audit is timed at the largest size up to this one.
MOST_ROWS_AUDITED = 100_000
# Rule X1 finds it, so writing it into a row or out again changes what the Violations pane shows.
SECRET, ITS_FINDING = " API_KEY=fake-7Qm2x9Lp4Vt8Rz1K", "Holds a secret"


class Bench:
    def __init__(self, stores, scratch):
        self.stores, self.scratch, self.misses = stores, scratch, 0

    def report(self, what, rows, measured, value=None, most=None, unit="×"):
        is_missed = most is not None and value > most
        self.misses += is_missed
        verdict = "| |" if most is None else f"{most} {unit} | {'MISSED' if is_missed else 'met'} |"
        print(f"| {what} | {rows:,} | {measured} | {verdict}", flush=True)

    def ratio(self, what, rows, ours, base, whose, most):
        """The times are in seconds."""
        measured = f"{ours * 1000:,.1f} ms, {ours / base:.2f} × {whose} {base * 1000:,.1f} ms"
        self.report(what, rows, measured, ours / base, most)

    def memory(self, what, rows, terminal):
        peak = pty_timing.peak_rss_mb(terminal.pid)
        self.report(what, rows, f"{peak:.0f} MiB at most", peak, 250, "MiB")

    def store(self, rows):
        """A copy that may be written to. The original is made once."""
        if not (original := self.stores / f"{rows}.db").exists():
            files, unfinished = self.stores / f"rows-{rows}", self.stores / f"{rows}.part"
            unfinished.unlink(missing_ok=True)
            print(f"Making a store of {rows:,} rows in {self.stores}", file=sys.stderr)
            run(sys.executable, make_rows.__file__, rows, files)
            run(*PROGRAM, "import", unfinished, files, *OPTIONS, *NO_MODELS)
            unfinished.rename(original)
        return shutil.copy(original, self.scratch / "memory.db")

    def empty_cache(self):
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)

    def starts(self, rows, path):
        """In turn with the empty app, so that both meet the same load on the machine."""
        pairs = []
        for _ in range(STARTS):
            self.empty_cache()
            pairs.append((start(app(path), shows_review), start(EMPTY_APP, lambda text: "READY" in text)))
        ours, empty = map(median, zip(*pairs, strict=True))
        self.ratio("Start to Review, with a row's fields", rows, ours, empty, "the empty app's", 3)

    def first_audit(self, rows, path):
        """Returns the seconds until findings are fresh, after an approval and after another program's write."""
        self.empty_cache()
        with opened(app(path)) as terminal:
            # A key that works at once is part of the start.
            self.report(
                "Then `e` until the form is open", rows, f"{key_until(terminal, 'e', 'preview') * 1000:,.0f} ms"
            )
            key_until(terminal, "\x1b", "to decide")
            terminal.wait_for(lambda text: re.search(r"[✖▲●○] [\dX]\S* +\w", text), PATIENCE_SECONDS)
            self.cursor_keys("Cursor key, during the first audit", rows, terminal, while_auditing=True)
            pairs = [(approve_an_edit(terminal), write_from_outside(terminal, path)) for _ in range(WRITES)]
            visit_every_tab(terminal)
            self.memory("The app's process on every tab, during the first audit", rows, terminal)
        return [median(each) for each in zip(*pairs, strict=True)]

    def cursor_keys(self, what, rows, terminal, *, while_auditing):
        with pty_timing.spawn(EMPTY_APP, 0.05) as empty:
            empty.wait_for("READY", PATIENCE_SECONDS)
            terminal.watched = lambda: re.findall(r"┃›.*?(mem_\S*)", terminal.text)
            pairs = [(terminal.press("down", 10)[0], empty.press("down", 10)[0]) for _ in range(PRESSES)]
        terminal.watched = lambda: terminal.text
        if while_auditing and not is_auditing(terminal.text):
            what += " (which ended first)"
        ours, floor = (median(each) / 1000 for each in zip(*pairs, strict=True))
        self.ratio(what, rows, ours, floor, "the empty app's", 3)

    def whole_audit(self, rows):
        path = self.store(rows)
        self.empty_cache()
        first, again = (run(*app(path), *NO_MODELS, "--readonly") for _ in range(2))
        self.ratio("An unchanged audit again, `--models none`", rows, again, first, "the first's", 0.1)
        with opened([*app(path), *NO_MODELS]) as terminal:
            terminal.wait_for(lambda text: not is_auditing(text), PATIENCE_SECONDS)
            self.cursor_keys("Cursor key, after the audit, `--models none`", rows, terminal, while_auditing=False)
            visit_every_tab(terminal, until_loaded=True)
            self.memory("The app's process on every tab, after the audit, `--models none`", rows, terminal)

    def measure(self, sizes):
        smallest = None
        for rows in sizes:
            path = self.store(rows)
            self.starts(rows, path)
            fresh = self.first_audit(rows, path)
            smallest = smallest or fresh
            for what, ours, base in zip(("An approval", "Another program's write"), fresh, smallest, strict=True):
                if rows == sizes[0]:
                    self.report(f"{what}, until its findings are fresh", rows, f"{ours * 1000:,.1f} ms")
                else:
                    self.ratio(f"{what}, until its findings are fresh", rows, ours, base, f"{sizes[0]:,} rows'", 2)
        self.whole_audit(max((rows for rows in sizes if rows <= MOST_ROWS_AUDITED), default=sizes[0]))


def run(*command):
    """Seconds on the clock."""
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL, check=False)
    assert done.returncode in (0, 1), command
    return time.perf_counter() - started


def app(path):
    return [*PROGRAM, str(path), *OPTIONS]


def shows_review(text):
    return "to decide" in text and "┃›" in text and re.search("─ (profile|schedule|history)/", text)


def is_auditing(text):
    return "…" in text.split("\n")[-2][-30:]


def start(command, is_shown):
    started = time.perf_counter()
    with pty_timing.spawn(command) as terminal:
        return terminal.wait_for(is_shown, PATIENCE_SECONDS) - started


@contextmanager
def opened(command):
    with pty_timing.spawn(command, 0.05) as terminal:
        terminal.wait_for(shows_review, PATIENCE_SECONDS)
        yield terminal


def key_until(terminal, keys, is_shown):
    sent = terminal.send(keys)
    return terminal.wait_for(is_shown, PATIENCE_SECONDS) - sent


def approve_an_edit(terminal):
    key_until(terminal, "e", "enter preview")
    key_until(terminal, f"\x1b[200~{SECRET}\x1b[201~\r", "Causes")
    return key_until(terminal, "\r", lambda text: ITS_FINDING in text and "enter approve" not in text)


def write_from_outside(terminal, path):
    with closing(sqlite3.connect(path, timeout=PATIENCE_SECONDS)) as other, other:
        for table in Table:
            name, column = table.full_name, table.title_column
            for (rowid,) in other.execute(f"SELECT rowid FROM {name} WHERE instr({column}, ?)", [SECRET]).fetchall():
                other.execute(f"UPDATE {name} SET {column} = replace({column}, ?, '') WHERE rowid = ?", [SECRET, rowid])
    written = time.perf_counter()
    return terminal.wait_for(lambda text: ITS_FINDING not in text, PATIENCE_SECONDS) - written


def visit_every_tab(terminal, *, until_loaded=False):
    """During a first audit some tabs wait for it, so each gets a moment only."""
    tabs = {
        "2": "─ Duplicates",
        "3": "─ Inbox",
        "4": "Audit log",
        "5": "Since the import",
        "7": "Recall checks",
        "8": "─ Sync",
    }
    for key, title in tabs.items():
        key_until(terminal, key, lambda text, title=title: title in text.replace("━", "─"))
        if until_loaded and re.search("Working it out|Counting…", terminal.text):
            terminal.wait_for(lambda text: not re.search("Working it out|Counting…", text), PATIENCE_SECONDS)
        terminal.settle(0.1)
    key_until(terminal, "6", "Ask the memory")
    key_until(terminal, "family", " match" if until_loaded else "family")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], help="the sizes of store")
    parser.add_argument("--stores", type=Path, help="a folder that keeps the generated stores between runs")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="measure these parts")
    parser.add_argument("--large-models", default="small", help="--models for the audit and the server at 100,000 rows")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="udm-bench-") as folder:
        scratch = Path(folder)
        # The models stay where they are. An installed program has its bytecode, as the empty app's libraries do.
        os.environ.setdefault(
            "HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "huggingface")
        )
        os.environ |= {f"XDG_{kind}_HOME": str(scratch / kind.lower()) for kind in ("CACHE", "CONFIG", "DATA")}
        run(
            sys.executable,
            "-m",
            "compileall",
            "-q",
            *(Path(__file__).parents[2] / each for each in ("tui", "rules", "store")),
        )
        (stores := (given.stores or scratch).resolve()).mkdir(parents=True, exist_ok=True)
        bench = Bench(stores, scratch)
        print("| With an empty cache | Rows | Measured | At most | |\n|---|---|---|---|---|")
        rows = max((each for each in given.rows if each <= MOST_ROWS_AUDITED), default=min(given.rows))
        if "audit" in given.only:
            audits.measure(bench, min(given.rows), rows, OPTIONS, larger_tier=given.large_models)
        if "assistant" in given.only:
            assistant.measure(bench, rows, [*OPTIONS, "--models", given.large_models], run)
        if "app" in given.only:
            bench.measure(sorted(given.rows))
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
