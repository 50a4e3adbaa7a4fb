import hashlib
import http.server
import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from rules.base.settings import Settings
from rules.models import runtime
from rules.models.files import model_files
from rules.models.models import EMBEDDER_FILES, ENTAILER_FILES, Models
from store.base.errors import CancelledError
from store.base.progress import Progress
from store.db.cache import Cache

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture
def models_opened_once():
    """Opening them is what these tests are about, so each does it for itself."""


@pytest.fixture
def load(tmp_path):
    def loaded(**settings):
        notices = []
        models = Models(Settings(**settings), Cache(tmp_path / "cache" / "stores" / "one"), notices.append)
        models.load()
        models.load()
        return models, notices

    return loaded


@pytest.fixture
def real_files():
    paths = model_files(Settings().embedding_model, EMBEDDER_FILES, Progress())
    return dict(zip(("tokenizer.json", "onnx/model_quantized.onnx"), paths, strict=True))


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the model."""
    texts, embed = [], runtime.Embedder.embed
    monkeypatch.setattr(runtime.Embedder, "embed", lambda self, batch: texts.extend(batch) or embed(self, batch))
    return texts


def test_embeddings_are_unit_vectors_that_follow_meaning(load):
    models, notices = load()
    vectors = models.embed(["Works as a lawyer", "Is an attorney", "Keeps bees", "", "\ud800" * 9000])
    assert (models.tier, notices, vectors.dtype) == ("small", [], np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert models.embed([]).shape == (0, vectors.shape[1])


def test_only_new_text_is_embedded_and_company_changes_nothing(load, embedded):
    first, second = load()[0], load()[0]
    embedded.clear()
    alone = first.embed(["Keeps bees"])
    together = second.embed(["A far longer sentence about something else", "Keeps bees", "Keeps bees"])
    assert embedded == ["Keeps bees", "A far longer sentence about something else"]
    assert (together[1] == alone[0]).all()


def test_work_done_before_a_cancellation_is_kept(load, embedded):
    class Impatient(Progress):
        def show(self, label, done, total):
            self.cancelled = done >= 3

    first, second, texts = load()[0], load()[0], [f"text {n}" for n in range(10)]
    embedded.clear()
    with pytest.raises(CancelledError):
        first.embed(texts, Impatient())
    second.embed(texts)
    assert sorted(embedded) == texts


def test_a_multilingual_model_is_loaded_beside_the_one_that_the_rules_were_fitted_to(load):
    default, (models, notices) = load()[0], load(embedding_model=MULTILINGUAL)
    texts = ["Works as a nurse", "Trabaja como enfermera", "Vive en Madrid"]
    assert (models.multilingual_name, models.is_fitted, notices) == (MULTILINGUAL, True, [])
    assert (default.multilingual_name, default.is_fitted) == (None, True)
    assert (models.embed(texts) == default.embed(texts, any_language=True)).all()
    english, translated, other = models.embed(texts, any_language=True)
    assert english @ translated > 0.9 > 0.5 > english @ other


def test_without_the_default_model_a_multilingual_one_is_marked_as_not_fitted(load, monkeypatch, tmp_path):
    monkeypatch.setattr("rules.models.models.ModelChoice", lambda: Settings(embedding_model=str(tmp_path / "gone")))
    models, _ = load(embedding_model=MULTILINGUAL)
    assert (models.tier, models.embedding_name, models.is_fitted) == ("small", MULTILINGUAL, False)


def test_a_folder_can_hold_the_model(load, real_files, tmp_path):
    for path in real_files.values():
        (tmp_path / path.name).symlink_to(path)
    assert load(embedding_model=str(tmp_path))[0].tier == "small"


@pytest.mark.parametrize(
    ("files", "why"),
    [(None, "no such folder"), ([], "has no tokenizer.json"), (["tokenizer.json", "model.onnx"], "not be loaded")],
)
def test_a_model_that_cannot_be_used_gives_one_notice(load, tmp_path, files, why):
    folder = tmp_path / "model"
    if files is not None:
        folder.mkdir()
        for name in files:
            (folder / name).write_text("{")
    models, (notice,) = load(embedding_model=str(folder))
    assert models.tier == "none"
    assert why in notice


@pytest.mark.parametrize("tier", ["small", "full"])
def test_entailment_with_the_real_models(load, tier):
    models, notices = load(models=tier)
    premise = "She keeps two hives of bees in her garden."
    chances = models.entail([(premise, each) for each in ("She has no bees.", "She keeps bees.", "She sells honey.")])
    assert (models.tier, notices, chances.argmax(axis=1).tolist()) == (tier, [], [0, 1, 2])


def test_entailment_depends_on_neither_company_nor_threads():
    files = model_files(Settings().small_entailment_model, ENTAILER_FILES, Progress())
    pairs = [("I keep bees.", f"I keep {each}.") for each in ("bees", "hens", "no bees")] + [("word " * 900, "")]
    one, two = runtime.Entailer(files, threads=1), runtime.Entailer(files, threads=2)
    assert (np.concatenate([one.entail([pair]) for pair in pairs]) == two.entail(pairs)).all()


def test_without_the_entailment_model_embeddings_still_work(load, tmp_path):
    models, (notice,) = load(small_entailment_model=str(tmp_path))
    assert (models.tier, models.can_entail) == ("small", False)
    assert "has no config.json" in notice


def test_processes_that_start_together_convert_the_model_once(tmp_path):
    Models(Settings(), Cache(tmp_path), print).load()
    command = [sys.executable, "-c", LOAD.replace("False", "True"), str(tmp_path / "a" / "b" / "c")]
    settings = os.environ | {"HF_ASSETS_CACHE": str(tmp_path / "assets")}
    runs = [subprocess.Popen(command, env=settings, stdout=subprocess.PIPE) for _ in range(2)]
    assert [json.loads(run.communicate()[0]) for run in runs] == [["small", [], False]] * 2
    # The model, and its form that is tuned for X6.
    assert len(list(tmp_path.rglob("*.onnx"))) == 2


@pytest.fixture
def hub(real_files):
    """A model hub on loopback that serves the real small model, and lists the requests that it gets."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            path = real_files.get(self.path.partition("/resolve/")[2].partition("/")[2])
            body = path.read_bytes() if path else b""
            self.send_response(200 if path else 404)
            headers = {"Content-Length": len(body), "ETag": hashlib.sha256(body).hexdigest(), "X-Repo-Commit": "a" * 40}
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


# The hub's client reads its settings once, so each load gets a process of its own.
LOAD = """
import json, pathlib, sys
from rules.models.models import Models
from rules.base.settings import Settings
from store.db.cache import Cache
from store.base.progress import Progress
notices, steps, progress = [], [], Progress()
progress.show = lambda *step: steps.append(step)
models = Models(Settings(), Cache(pathlib.Path(sys.argv[1])), notices.append)
models.load(progress, entailment=False)
print(json.dumps([models.tier, notices, any("Downloading" in label and bool(total) for label, _, total in steps)]))
"""


def load_from(hub, folder):
    settings = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": str(folder),
        "NO_PROXY": "127.0.0.1",
    }
    command = [sys.executable, "-c", LOAD, str(folder / "a" / "b" / "c")]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=60, check=True)
    assert done.stderr == ""
    return json.loads(done.stdout)


def test_the_model_downloads_once_with_progress(hub, tmp_path):
    assert load_from(hub, tmp_path) == ["small", [], True]
    hub.requests.clear()
    assert load_from(hub, tmp_path) == ["small", [], False]
    assert hub.requests == []


def test_without_a_hub_there_is_one_notice(hub, tmp_path):
    hub.shutdown()
    hub.server_close()
    tier, (notice,), _ = load_from(hub, tmp_path)
    assert tier == "none"
    assert "cannot be reached" in notice
