import io
import json
import re
import subprocess

import pytest

from tests.assistant.support import curated, environment, examples
from tests.search.support import KEY

DELETED, FINE = "- Rents an allotment in Cabra", "- Plays the viola"


@pytest.fixture
def hook(make_workspace, udm, tmp_path, monkeypatch):
    store = curated(make_workspace).store.path
    (tmp_path / "MEMORY.md").write_text("# Memory\n\n- Keeps two beehives\n- HEARTBEAT_OK\n")

    def run(arguments):
        call = json.dumps({"tool_input": arguments, "cwd": str(tmp_path)})
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(call.encode())))
        return udm("hook", store, "--models", "none")

    return run


@pytest.mark.parametrize(("line", "is_stopped"), [(DELETED, True), (FINE, False)])
@pytest.mark.parametrize(
    "arguments",
    [
        {"file_path": "memory/garden.md", "content": "---\nname: garden\n---\n\nLINE\n"},
        {"file_path": "MEMORY.md", "old_string": "beehives", "new_string": "beehives\nLINE"},
        {"path": "MEMORY.md", "edits": [{"oldText": "no such text", "newText": "LINE"}]},
        {"input": "*** Begin Patch\n*** Update File: MEMORY.md\n@@\n - Keeps two beehives\n+LINE\n*** End Patch"},
    ],
    ids=["write", "edit", "edits", "patch"],
)
def test_only_new_items_are_checked_whichever_tool_writes_them(hook, arguments, line, is_stopped):
    run = hook(json.loads(json.dumps(arguments).replace("LINE", line)))
    assert (run.code, "Noor removed" in run.out, bool(run.out)) == (0, is_stopped, is_stopped)
    assert "HEARTBEAT" not in run.out


@pytest.mark.parametrize(
    ("path", "content", "is_stopped"),
    [
        ("notes.md", DELETED, False),
        ("USER.md", "- Takes 20 mg of atorvastatin", True),
        ("memory/2027-05-01.md", "- Takes 20 mg of atorvastatin", False),
        ("USER.md", "- Takes 40 mg of atorvastatin", False),
        ("USER.md", f"- Her token is {KEY}", True),
    ],
)
def test_what_stops_a_write(hook, path, content, is_stopped):
    run = hook({"path": path, "content": content})
    assert (bool(run.out), KEY in run.out) == (is_stopped, False)


def test_what_is_no_tool_call_gets_one_message(hook):
    run = hook("nonsense")
    assert (run.code, run.err.count("\n")) == (2, 1) and "tool call" in run.err


def test_the_documented_hook_for_claude_code_denies_the_write(make_workspace, tmp_path):
    curated(make_workspace)
    (tmp_path / "udm-tui.toml").write_text('models = "none"')
    (entry,) = json.loads(examples("Claude Code", tmp_path)[1])["hooks"]["PreToolUse"]
    call = {"tool_name": "Write", "tool_input": {"file_path": str(tmp_path / "memory/garden.md"), "content": DELETED}}
    assert re.fullmatch(entry["matcher"], call["tool_name"])
    command = entry["hooks"][0]["command"]
    out = subprocess.check_output(command, shell=True, input=json.dumps(call), text=True, env=environment())
    assert json.loads(out)["hookSpecificOutput"]["permissionDecision"] == "deny"
