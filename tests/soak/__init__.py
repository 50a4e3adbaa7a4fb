"""What the parts of the soak share: a home folder for each job, and the program run within this process."""

import io
import os
import random
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from store.base.private_files import remove_scratch, sweep_scratch
from store.db import migrations
from tests.conftest import Run
from tests.support import NOW
from tui.cli.main import main


def udm(*args, stdin=b""):
    """It starts and ends as the program does, without the cost of a new interpreter."""
    with (
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
    ):
        sweep_scratch()
        code = main([*map(str, args), "--by", "Noor", "--models", "none", "--now", NOW])
        remove_scratch()
    return Run(code, out.getvalue(), err.getvalue())


def compile_statements_once():
    """The program opens one store, and compiles its SQL for that one. Here that would be a third of all the work."""
    dialect, compiled, create = [], {}, migrations.create_engine

    def create_engine(*args, **options):
        engine = create(*args, execution_options={"compiled_cache": compiled}, **options)
        dialect[:] = dialect or [engine.dialect]
        engine.dialect = dialect[0]
        return engine

    migrations.create_engine = create_engine


def run(job):
    """Returns the job's name, how often each outcome came, and what went wrong."""
    module, name, times, seed = job
    counts, faults = Counter(), []
    with tempfile.TemporaryDirectory(prefix="udm-soak-") as folder:
        places = {f"XDG_{kind}_HOME": f"{folder}/{kind.lower()}" for kind in ("CACHE", "CONFIG", "DATA")}
        Path(temp := f"{folder}/temp").mkdir()
        with patch.dict(os.environ, places, HOME=folder, TMPDIR=temp), patch.object(tempfile, "tempdir", temp):
            chance = random.Random(f"{seed} {name}")
            try:
                for outcome, fault in import_module(module).soak(name, Path(folder), times, chance):
                    counts[outcome] += 1
                    faults += [fault] if fault else []
            except Exception:
                faults.append(f"it stopped early: {traceback.format_exc(-3)}")
    return name, counts, faults
