"""Running work in a real process of its own. A fork costs milliseconds where a new interpreter costs a second."""

import os
import pickle
import traceback


def in_child(work):
    """The child's exit code, negative for a signal, and what `work` returned."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        code = 1
        try:
            os.write(writing, pickle.dumps(work()))
            code = 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        returned = pipe.read()
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), pickle.loads(returned) if returned else None
