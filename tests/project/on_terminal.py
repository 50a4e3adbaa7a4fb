"""Runs a program on a real pseudo-terminal, until it shows the demo, and quits it: on_terminal.py COMMAND…"""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

_PATIENCE_SECONDS = 120


def run(command, steps):
    """Each step is a text to wait for, and the keys to press or a function for them. Returns exit code and output."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 120, 0, 0))
    environment = os.environ | {"TERM": "xterm-256color"}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as program:
        os.close(theirs)
        output, start, steps, deadline = b"", 0, list(steps), time.monotonic() + _PATIENCE_SECONDS
        try:
            while chunk := _read(ours, deadline):
                output += chunk
                if steps and steps[0][0].encode() in output[start:]:
                    start = len(output)
                    then = steps.pop(0)[1]
                    os.write(ours, ((then(program) or "") if callable(then) else then).encode())
            assert not steps, f"{steps[0][0]!r} never appeared in:\n{output[-3000:].decode(errors='replace')}"
            return program.wait(10), output
        finally:
            program.kill()
            os.close(ours)


def _read(terminal, deadline):
    try:
        ready = select.select([terminal], [], [], max(deadline - time.monotonic(), 0))[0]
        return os.read(terminal, 65536) if ready else b""
    except OSError:
        return b""


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:], [("Schedule time order", "q")])[0])
