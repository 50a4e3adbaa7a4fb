"""Finding the memories on a machine and opening one directly. HOME is a scratch folder, and all of it is invented."""

import json
from pathlib import Path

import pytest

from tests.app.driving import running
from tests.back.test_writing import CLAUDE, ENTRIES, entity, graph
from tests.files.samples import write


@pytest.fixture
def home():
    home = Path.home()
    files = {f".claude/{name}": text for name, text in CLAUDE.items()} | {
        ".claude/projects/-home-noor-empty/memory/notes.txt": "",
        ".hermes/memories/USER.md": ENTRIES,
        "graph/memory.jsonl": graph(entity("Noor", "Swims")),
        ".cursor/mcp.json": json.dumps({"memory": {"env": {"MEMORY_FILE_PATH": str(home / "graph/memory.jsonl")}}}),
        ".openclaw/workspace/memory/2027-01-04.md": "- Rain\n- Sun\n",
        ".openclaw/workspace/MEMORY.md": "- Keeps two hives\n- Owns a van\n",
    }
    for name, text in files.items():
        write(home, name, text)
    return home


def test_sources_lists_each_with_its_size_and_writes_nothing(home, udm):
    before = sorted(home.rglob("*"))
    found = udm("sources", "--format", "json").json["sources"]
    assert {
        each["assistant"]: (Path(each["path"]).relative_to(home).as_posix(), each["memories"]) for each in found
    } == {
        "Claude Code": (".claude/projects/-home-noor/memory", 2),
        "Hermes": (".hermes", 3),
        "MCP memory": ("graph/memory.jsonl", 1),
        "OpenClaw": (".openclaw", 4),
    }
    assert "3 memories, 1 kB" in udm("sources").out
    assert sorted(home.rglob("*")) == before


def test_no_sources(udm):
    run = udm("sources")
    assert (run.code, run.out, "udm-tui PATH" in run.err) == (0, "", True)


def test_a_path_has_the_same_store_every_time(home, udm, monkeypatch):
    def rows(*args):
        return udm(*args, "--models", "none", "--format", "json").json["rows"]["profile"]

    assert rows("--readonly", home / ".openclaw") == 4
    assert not (home / "data").exists()
    assert rows(home / ".openclaw") == 4
    [store] = (home / "data").rglob("*.db")
    assert store.parent.parent.stat().st_mode & 0o777 == 0o700

    write(home, ".openclaw/workspace/memory/2027-01-05.md", "- Snow\n")
    monkeypatch.chdir(home / ".openclaw")
    kept = store.read_bytes()
    assert (rows("--readonly", "."), store.read_bytes()) == (5, kept)
    assert (rows("."), [*(home / "data").rglob("*.db")]) == (5, [store])
    assert [entry["action"] for entry in udm("log", ".", "--format", "json").json["entries"]] == ["import", "import"]


def test_a_folder_without_memories_leaves_no_store(home, udm, tmp_path):
    run = udm(tmp_path)
    assert (run.code, "Nothing to import" in run.err, (home / "data").exists()) == (2, True, False)


async def test_from_the_list_to_the_assistants_file(home):
    file = write(home, ".hermes/memories/USER.md", ENTRIES + "\n§\nRuns")
    async with running() as user:
        assert "~/.hermes" in next(line for line in user.lines if "4 memories" in line and "›" in line)
        await user.press("enter")
        await user.go_to("owns_a_van")
        await user.press("d", "enter", "8", "B")
        assert "- Owns a van" in user.screen
        await user.press("escape")
        assert "van" in file.read_text()
        await user.press("B", "enter")
        assert "Nothing waits to be written back" in user.screen
    assert file.read_text() == "Keeps two hives.\n§\nSwims\non Sundays\n§\nRuns"
