"""The real program writes, a person decides, the program writes again, and then reads what we wrote. All invented."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.files.samples import write
from tests.postgres import unavailable
from tests.real.conftest import installed

HERMES = """
from hermes_state import SessionDB
from tools.memory_tool import MemoryStore
memory = MemoryStore()
memory.load_from_disk()
def ok(answer): assert answer["success"], answer
"""


def hermes(code):
    """Returns the entries about the user, once the code has run."""
    environment = {"HOME": str(Path.home()), "PYTHONPATH": str(installed("hermes"))}
    script = f"{HERMES}\n{code}\nimport json; print(json.dumps(memory.user_entries))"
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_hermes(opened, udm):
    hermes(
        "for text in ('Keeps two hives', 'Owns a van', 'Lives in Braga', 'Swims\\non Sundays'):\n"
        "    ok(memory.add('user', text))\n"
        "log = SessionDB(); log.create_session('s1', 'cli'); log.append_message('s1', 'user', 'I keep two hives')"
    )
    [found] = udm("sources", "--format", "json").json["sources"]
    memory = opened(Path(found["path"]))
    assert "I keep two hives" in memory.run("replay", "s1").out
    memory.edit("Keeps two hives", "Keeps three hives")
    memory.edit("Lives in Braga", "Lives in Porto")
    memory.delete("Owns a van")
    memory.add("Plays the viola")
    hermes("ok(memory.add('user', 'Bakes bread')); ok(memory.replace('user', 'Braga', 'Lives in old Braga'))")

    assert len(memory.write_back(code=1)["clashes"]) == 1
    # Hermes refuses a removal in a file that it could not have written itself.
    assert hermes("ok(memory.remove('user', 'bread'))") == [
        "Keeps three hives",
        "Lives in old Braga",
        "Swims\non Sundays",
        "Plays the viola",
    ]
    memory.run("resolve", "--all", "--theirs")
    memory.assert_settled()


@pytest.fixture
def server(tmp_path):
    """server("read_graph"): calls a tool of the running memory server."""
    program = installed("node_modules/@modelcontextprotocol/server-memory/dist/index.js")
    environment = {"PATH": os.environ["PATH"], "MEMORY_FILE_PATH": str(tmp_path / "memory.jsonl")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["node", program], env=environment, text=True, **pipes) as process:

        def ask(method, **params):
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=process.stdin)
            process.stdin.flush()
            return json.loads(process.stdout.readline())["result"]

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        yield lambda name, **arguments: ask("tools/call", name=name, arguments=arguments)["structuredContent"]


def test_the_mcp_memory_server(server, opened, tmp_path):
    people = {"Noor": ["Keeps two hives", "Owns a van"], "Ines": ["Allergic to peanuts"], "Dr Varga": ["Kind"]}
    entities = [{"name": name, "entityType": "person", "observations": said} for name, said in people.items()]
    server("create_entities", entities=entities)
    server("create_relations", relations=[{"from": "Noor", "to": "Ines", "relationType": "sister_of"}])
    memory = opened(tmp_path / "memory.jsonl")
    memory.edit("Keeps two hives", "Keeps three hives")
    memory.edit("Noor sister_of Ines", "Ines is a cousin of Noor")
    memory.delete("Owns a van")
    memory.add("Allergic to peanuts", user="Noor")
    memory.run("purge", memory.row("Kind"), "--yes")
    server("add_observations", observations=[{"entityName": "Noor", "contents": ["Bakes bread"]}])

    memory.write_back()
    server("add_observations", observations=[{"entityName": "Ines", "contents": ["Rows"]}])
    graph = server("read_graph")
    assert {each["name"]: each["observations"] for each in graph["entities"]} == {
        "Noor": ["Keeps three hives", "Bakes bread", "Allergic to peanuts"],
        "Ines": ["Allergic to peanuts", "Rows"],
    }
    assert graph["relations"] == [{"from": "Ines", "to": "Noor", "relationType": "is a cousin of"}]
    assert memory.take_in()["added"] == 2
    memory.assert_settled()


@pytest.fixture
def mem0(model, tmp_path, monkeypatch):
    """`with mem0() as library`: the assistant runs. Its settings are in mem0.json."""
    if find_spec("mem0") is None:
        unavailable("programs", "the extra mem0 is not installed; run: make programs")
    for name, value in {"MEM0_TELEMETRY": "False", "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "unused"}.items():
        monkeypatch.setenv(name, value)
    vectors = {"path": str(tmp_path / "vectors"), "embedding_model_dims": 2}
    settings = {"vector_store": {"provider": "qdrant", "config": vectors}, "history_db_path": str(tmp_path / "h.db")}
    write(tmp_path, "mem0.json", settings)

    @contextmanager
    def running():
        library = import_module("mem0").Memory.from_config(settings)
        yield library
        library.vector_store.client.close()
        library.close()

    return running


def _remember(library, *texts, **owner):
    return [library.add(text, infer=False, **owner)["results"][0]["id"] for text in texts]


def _memories(library, **owner):
    return {each["memory"]: each["metadata"] for each in library.get_all(filters=owner)["results"]}


def test_mem0(mem0, opened, tmp_path):
    with mem0() as library:
        texts = ("Keeps two hives", "Owns a van", "Lives in Braga", "Has a cat", "Has a dog")
        *_, town, cat, dog = _remember(library, *texts, user_id="noor", metadata={"app": "chat"})
        _remember(library, "Answers briefly", agent_id="helper")
    memory = opened(tmp_path / "mem0.json")
    memory.edit("Keeps two hives", "Keeps three hives", summary="Since May.", tags=["hobbies"])
    memory.edit("Lives in Braga", "Lives in Porto")
    memory.edit("Has a dog", "Has two dogs")
    for title in ("Owns a van", "Has a cat"):
        memory.delete(title)
    memory.add("Plays the viola", user="noor")
    memory.add("Never guesses", key="guesses", user="helper")
    with mem0() as library:
        library.update(town, "Lives in Faro")
        for gone in (cat, dog):
            library.delete(gone)
        assert "has to be stopped" in memory.write_back(code=1)["left_out"][0]["reason"]

    done = memory.write_back(code=1)
    assert (done["written"], done["already_there"], len(done["clashes"])) == (4, 1, 2)
    assert memory.write_back(code=1)["files"] == []
    memory.run("resolve", memory.row("Has two dogs"), "--ours")
    memory.run("resolve", "--all", "--theirs")
    memory.write_back()
    with mem0() as library:
        assert _memories(library, user_id="noor") == {
            "Keeps three hives. Since May.": {"app": "chat", "categories": ["hobbies"]},
            "Lives in Faro": {"app": "chat"},
            "Plays the viola": None,
            "Has two dogs": None,
        }
        assert _memories(library, agent_id="helper").keys() == {"Answers briefly", "Never guesses"}
    memory.assert_settled()

    report = memory.run("purge", memory.row("Lives in Faro"), "--yes", "--format", "json").json
    assert str(tmp_path / "h.db") in report["still_in_assistant_files"]
    memory.write_back()
    with mem0() as library:
        assert library.get(town) is None
    memory.assert_settled()


def test_rows_of_a_mem0_export_go_back_once_even_if_the_embedder_fails(mem0, model, opened, tmp_path):
    with mem0() as library:
        _remember(library, "Owns a van", "Swims", user_id="noor")
        export = write(tmp_path, "export.json", library.get_all(filters={"user_id": "noor"}))
    memory = opened(export)
    memory.delete("Owns a van")
    memory.add("Plays the viola")
    memory.run("import", tmp_path / "mem0.json")
    model.is_down = True
    assert "write back again" in memory.run("write-back", "--yes").err
    model.is_down = False
    assert [each["kind"] for each in memory.write_back()["changes"]] == ["add"]
    with mem0() as library:
        held = library.get_all(filters={"user_id": "noor"})["results"]
    assert sorted(each["memory"] for each in held) == ["Plays the viola", "Swims"]
    assert memory.take_in()["added"] == 0
