"""Real OpenClaw, connected as docs/automation.md says."""

import json
import os

from store.ledger.proposals import proposals
from tests.assistant.support import PROGRAMS, curated, examples


def test_it_recalls_proposes_and_is_stopped_from_writing_what_was_deleted(openclaw, make_workspace, tmp_path):
    store = curated(make_workspace).store
    (tmp_path / "udm-tui.toml").write_text('models = "none"')
    settings, *files = examples("OpenClaw", tmp_path)
    (tmp_path / "udm-hook").mkdir()
    for name, text in zip(("package.json", "openclaw.plugin.json", "index.js"), files, strict=True):
        (tmp_path / "udm-hook" / name).write_text(text.replace(f"{tmp_path}/workspace", str(openclaw.workspace)))
    openclaw.settings |= json.loads(settings)
    openclaw.environment["PATH"] += f"{os.pathsep}{PROGRAMS}"

    messages = openclaw.say(
        "What do you know of my bees? I also play the viola.",
        ("tool_call", {"id": "udm__recall", "args": {"query": "beehives"}}),
        ("tool_call", {"id": "udm__remember", "args": {"text": "Plays the viola", "quote": "I also play the viola"}}),
        ("write", {"path": "memory/garden.md", "content": "- Rents an allotment in Cabra\n"}),
        ("write", {"path": "memory/music.md", "content": "- Sings in a choir\n"}),
    )

    recalled, remembered, stopped, _ = (json.dumps(each["content"]) for each in messages if each["role"] == "tool")
    assert "I keep two beehives" in recalled and "ml_inferred" in recalled
    assert "waits in the inbox" in remembered
    assert [each.change.set["title"] for each in proposals(store)] == ["Plays the viola"]
    assert "Noor removed" in stopped
    assert [each.name for each in openclaw.workspace.glob("memory/*.md")] == ["music.md"]
