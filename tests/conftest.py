import json
import os
from dataclasses import dataclass
from functools import partial

import pytest

from rules.base.settings import Settings
from rules.models import runtime
from rules.workspace import Workspace
from store.db.cache import files_stamp
from store.db.store import Store
from tests.support import NOW, PLACES, ZONE, fill
from tui.cli.main import main

# Models are downloaded once per machine, not once per test.
os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # noqa: PTH111
_OPENED = {}


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's settings, cache, state or logs."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    for kind in ("CONFIG", "CACHE", "STATE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for name in (
        "UDM_DSN",
        "UDM_LLM_KEY",
        "GITHUB_TOKEN",
        "GH_TOKEN",
        "GITHUB_API_URL",
        "NO_COLOR",
        *PLACES,
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def models_opened_once(monkeypatch):
    """Opening a model takes longer than most tests. Each workspace still has its own cache of answers."""

    def opening(model, files, threads):
        if (key := (model, files_stamp(files), threads)) not in _OPENED:
            _OPENED[key] = model(files, threads)
        return _OPENED[key]

    for name in ("Embedder", "Entailer"):
        monkeypatch.setattr(runtime, name, partial(opening, getattr(runtime, name)))


@pytest.fixture
def make_workspace(tmp_path):
    """make_workspace(profile("a", "A title"), …, models="small"): a new store with these rows, open."""
    opened = []

    def make(*rows, **settings):
        store = Store.create(tmp_path / f"memory{len(opened) or ''}.db")
        fill(store, rows)
        opened.append(Workspace(store, Settings(**{"models": "none", "now": NOW, "timezone": ZONE} | settings)))
        return opened[-1]

    yield make
    for workspace in opened:
        workspace.close()


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def udm(capsys):
    """udm("show", store, "profile/a", "--format", "json"): runs the command line in this process."""

    def run(*args):
        capsys.readouterr()
        code = main([str(arg) for arg in args])
        return Run(code, *capsys.readouterr())

    return run
