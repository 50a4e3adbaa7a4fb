import os
import random
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path


def run(job):
    """In a process and a home folder of its own. Returns what was counted, and what went wrong."""
    module, name, times, seed = job
    counts, faults = Counter(), []
    with tempfile.TemporaryDirectory(prefix="udm-soak-") as folder:
        os.environ.update({f"XDG_{kind}_HOME": f"{folder}/{kind.lower()}" for kind in ("CACHE", "CONFIG", "DATA")})
        os.environ["HOME"] = folder
        for outcome, fault in import_module(module).soak(name, Path(folder), times, random.Random(f"{seed} {name}")):
            counts[outcome] += 1
            faults += [fault] if fault else []
    return name, counts, faults
