"""Time a terminal program as its user sees it: first screen, key latency, memory.

    python pty_timing.py --text "Ready" -- python app.py

Prints one JSON object. Needs `pyte`; peak memory needs Linux's /proc.
Output is stamped as it is read and emulated only once the program goes quiet,
so the emulator's own (slow) parsing is not billed to the program.
"""

import argparse
import json
import math
import os
import pty
import select
import signal
import statistics
import sys
import termios
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import pyte

COLUMNS, LINES = 140, 40
ARROWS = {"up": "A", "down": "B", "right": "C", "left": "D"}
NAMED_KEYS = {"pageup": "\x1b[5~", "pagedown": "\x1b[6~", "enter": "\r", "tab": "\t"}
APPLICATION_CURSOR_MODE = 1 << 5  # DECCKM, as pyte stores it; curses turns it on.
LONGEST_BURST_S = 2.0  # An animated program never goes quiet.


class MeasurementError(Exception):
    """The program exited early or never showed the expected text."""


@dataclass(frozen=True)
class Report:
    """One run. Latencies are None when no key press changed the screen."""

    ready_s: float
    presses: int
    presses_without_change: int
    key_median_ms: float | None
    key_p95_ms: float | None
    settled_median_ms: float | None  # To the last change, not the first.
    peak_rss_mb: float | None  # The child alone, not its descendants.


class Terminal:
    """The emulated screen at our end of a child's pseudo-terminal."""

    def __init__(self, pid: int, fd: int, quiet_s: float) -> None:
        self.pid = pid
        self.screen = pyte.Screen(COLUMNS, LINES)
        self.watched: Callable[[], object] = self._cells  # A change in anything else is not timed.
        self._fd = fd
        self._quiet_s = quiet_s
        self._stream = pyte.ByteStream(self.screen)

    @property
    def text(self) -> str:
        """The characters on screen, without styles."""
        return "\n".join("".join(cell.data for cell in row) for row in self._cells())

    def wait_for(self, text: str | Callable[[str], object], timeout_s: float) -> float:
        """Return the time at which `text` appeared, or a test of the screen passed, once output has gone quiet."""
        deadline = time.perf_counter() + timeout_s
        while (remaining := deadline - time.perf_counter()) > 0:
            shown = [
                at for at in self._changes(remaining) if (text(self.text) if callable(text) else text in self.text)
            ]
            if shown:
                return shown[0]
        raise MeasurementError(f"{text!r} never appeared:\n{self.text.rstrip()}")

    def settle(self, silence_s: float) -> None:
        """Let start-up work finish: read until `silence_s` passes with no change."""
        deadline = time.perf_counter() + 10 * silence_s
        while list(self._changes(silence_s)) and time.perf_counter() < deadline:
            pass

    def send(self, key: str) -> float:
        """Return the time at which the key, or the text, was sent."""
        data = self._encode(key)
        sent = time.perf_counter()
        os.write(self._fd, data)
        return sent

    def press(self, key: str, timeout_s: float = 2.0) -> list[float]:
        """Send a key; return the milliseconds to each screen change it caused."""
        sent = self.send(key)
        while (remaining := sent + timeout_s - time.perf_counter()) > 0:
            if changes := [(at - sent) * 1000 for at in self._changes(remaining)]:
                return changes
        return []

    def _encode(self, key: str) -> bytes:
        if key in ARROWS:
            prefix = "\x1bO" if APPLICATION_CURSOR_MODE in self.screen.mode else "\x1b["
            return (prefix + ARROWS[key]).encode()
        return NAMED_KEYS.get(key, key).encode()

    def _cells(self) -> list[list[pyte.screens.Char]]:
        buffer = self.screen.buffer
        return [[buffer[y][x] for x in range(COLUMNS)] for y in range(LINES)]

    def _changes(self, wait_s: float) -> Iterator[float]:
        """Yield the arrival time of each chunk that alters a character or style."""
        before = self.watched()
        for arrived, data in self._read_burst(wait_s):
            self._stream.feed(data)
            if (after := self.watched()) != before:
                before = after
                yield arrived

    def _read_burst(self, wait_s: float) -> list[tuple[float, bytes]]:
        """Wait up to `wait_s` for output, then read until it pauses."""
        chunks: list[tuple[float, bytes]] = []
        while select.select([self._fd], [], [], self._quiet_s if chunks else wait_s)[0]:
            try:
                data = os.read(self._fd, 65536)
            except OSError:  # Linux reports a closed terminal as EIO.
                data = b""
            if not data:
                if chunks:
                    break
                raise MeasurementError(f"the program exited:\n{self.text.rstrip()}")
            chunks.append((time.perf_counter(), data))
            if chunks[-1][0] - chunks[0][0] > LONGEST_BURST_S:
                break
        return chunks


@contextmanager
def spawn(command: Sequence[str], quiet_s: float = 0.1) -> Iterator[Terminal]:
    """Run `command` in a new pseudo-terminal; on exit, end that child only."""
    env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    for name in ("COLUMNS", "LINES", "NO_COLOR"):
        env.pop(name, None)
    pid, fd = pty.fork()
    if pid == 0:
        try:
            termios.tcsetwinsize(pty.STDIN_FILENO, (LINES, COLUMNS))
            os.execvpe(command[0], list(command), env)
        except OSError as error:
            os.write(pty.STDERR_FILENO, f"{command[0]}: {error}\n".encode())
        finally:
            os._exit(127)
    try:
        yield Terminal(pid, fd, quiet_s)
    finally:
        os.kill(pid, signal.SIGKILL)  # Not yet reaped, so the id is still ours.
        os.close(fd)
        os.waitpid(pid, 0)


def peak_rss_mb(pid: int) -> float | None:
    """Read the high-water mark from /proc; getrusage would count our own fork."""
    status = Path(f"/proc/{pid}/status")
    for line in status.read_text().splitlines() if status.exists() else []:
        if line.startswith("VmHWM:"):
            return round(int(line.split()[1]) / 1024, 1)
    return None


def median(values: Sequence[float]) -> float | None:
    return round(statistics.median(values), 2) if values else None


def p95(values: Sequence[float]) -> float | None:
    """Nearest-rank 95th percentile."""
    return round(sorted(values)[math.ceil(0.95 * len(values)) - 1], 2) if values else None


def measure(
    command: Sequence[str],
    text: str,
    *,
    key: str = "down",
    presses: int = 60,
    quiet_s: float = 0.1,
    timeout_s: float = 120.0,
) -> Report:
    """Start `command`, wait for `text`, then time `presses` presses of `key`."""
    started = time.perf_counter()
    with spawn(command, quiet_s) as terminal:
        ready = terminal.wait_for(text, timeout_s)
        terminal.settle(1.0)
        answered = [times for _ in range(presses) if (times := terminal.press(key))]
        first = [times[0] for times in answered]
        return Report(
            ready_s=round(ready - started, 3),
            presses=presses,
            presses_without_change=presses - len(answered),
            key_median_ms=median(first),
            key_p95_ms=p95(first),
            settled_median_ms=median([times[-1] for times in answered]),
            peak_rss_mb=peak_rss_mb(terminal.pid),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a terminal program.")
    parser.add_argument("--text", required=True, help="text that marks the first screen")
    parser.add_argument("--key", default="down", help="an arrow, a named key or literal text")
    parser.add_argument("--presses", type=int, default=60)
    parser.add_argument("--quiet", type=float, default=0.1, help="silence between presses, s")
    parser.add_argument("--timeout", type=float, default=120.0, help="wait for --text, s")
    parser.add_argument("command", nargs="+", help="the program, after --")
    args = parser.parse_args()
    try:
        report = measure(
            args.command,
            args.text,
            key=args.key,
            presses=args.presses,
            quiet_s=args.quiet,
            timeout_s=args.timeout,
        )
    except MeasurementError as error:
        sys.exit(f"pty_timing: {error}")
    print(json.dumps(asdict(report)))


if __name__ == "__main__":
    main()
