"""Each assistant's memory, laid out as its own program keeps it. All of it is invented."""

import hashlib
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
import zstandard

from store.base.errors import UdmError
from store.conversations.logs import Logs
from store.ledger.changes import Add, Delete, Edit
from store.model.documents import Budget, documents_in
from store.model.provenance import RowContext
from store.model.tables import Table
from tests.files.samples import GRAPH, bring, memory, read, send, titled, titles_in, write
from tests.support import decide

SESSION = "0a1b2c3d-0000-4000-8000-000000000001"


def write_all(folder, files):
    for name, content in files.items():
        write(folder, name, content)
    return folder


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def database(path, **tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as file:
        for name, (columns, *rows) in tables.items():
            file.execute(f"CREATE TABLE {name} ({columns})")
            file.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(columns.split(',')))})", rows)
        file.commit()
    return path


def said(conversation):
    return [(turn.line, turn.actor, turn.words) for turn in conversation.turns if turn.words]


def budgets(workspace):
    return {name: each.budget for name, each in documents_in(workspace.store.memory.meta).items() if each.budget}


DAY = """\
# Friday

## Ana
- Allergic to peanuts

## Rui
- Allergic to peanuts
- Laptop
  - 63 MB

Important notes:
- [ ] Order the paint
- [x] Buy a brush

| Who | Size |
|---|---|
| Rui | 42 |

**Garden**

**Soil:** clay
**Sun:** mornings

A long paragraph about the hives on the roof, which somebody wrapped at a
fixed width.
"""


def test_a_row_keeps_its_context(make_workspace, tmp_path):
    workspace = make_workspace()
    bring(workspace, write_all(tmp_path / "in", {"memory/2027-04-02.md": DAY, "MEMORY.md": "- Swims"}))
    lasting, *notes = workspace.rows()
    assert [(row.title[:20], row.context.path[1:], row.context.ticked) for row in notes] == [
        ("Allergic to peanuts", ("Ana",), None),
        ("Allergic to peanuts", ("Rui",), None),
        ("Laptop", ("Rui",), None),
        ("63 MB", ("Rui", "Laptop"), None),
        ("[ ] Order the paint", ("Rui", "Important notes:"), False),
        ("[x] Buy a brush", ("Rui", "Important notes:"), True),
        ("| Rui | 42 |", ("Rui", "| Who | Size |"), None),
        ("**Soil:** clay", ("Rui", "Garden"), None),
        ("**Sun:** mornings", ("Rui", "Garden"), None),
        ("A long paragraph abo", ("Rui", "Garden"), None),
    ]
    assert {(row.is_note, row.context.date) for row in notes} == {(True, "2027-04-02")}
    assert (lasting.is_note, lasting.context) == (False, RowContext())

    send(workspace, tmp_path / "out", "json")
    bring(other := make_workspace(), tmp_path / "out")
    assert [row.context for row in other.rows()] == [row.context for row in workspace.rows()]


def test_show_gives_the_context_with_its_secrets_masked(udm, tmp_path):
    source = write(tmp_path, "2027-04-02.md", "## Rui\n- SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K\n  - [x] Renewed")
    udm("import", tmp_path / "m.db", source)
    shown, data = (
        udm("show", tmp_path / "m.db", "profile/@2", "--models", "none", "--format", each) for each in ("text", "json")
    )
    assert all(part in shown.out for part in ("under: Rui › SHOP_API_KEY=", "checkbox: ticked", "note of: 2027-04-02"))
    assert (data.json["origin"]["context"]["is_note"], "7Qm2" in shown.out + data.out) == (True, False)


def test_deleting_under_one_heading_leaves_the_other(make_workspace, tmp_path):
    bring(workspace := make_workspace(), source := write(tmp_path, "MEMORY.md", DAY))
    decide(workspace, Delete(workspace.rows()[1].id))
    swapped = "# Friday\n## Rui\n- Allergic to peanuts\n## Ana\n- Allergic to peanuts\n"
    source.write_text(swapped)
    send(workspace, tmp_path / "out", "changes")
    assert (tmp_path / "out/curated/MEMORY.md").read_text() == "# Friday\n## Rui\n## Ana\n- Allergic to peanuts\n"


def cold_archive(text):
    events = [{"type": "session", "id": "old"}, {"type": "message", "message": {"role": "user", "content": text}}]
    envelopes = [{"kind": "event", "row": {"seq": n, "event_json": json.dumps(each)}} for n, each in enumerate(events)]
    header = {"kind": "header", "version": 1, "sessionId": "old", "generation": "g"}
    return zstandard.compress(lines(header, *envelopes, {"kind": "fts", "row": {"text": text}}).encode())


def test_openclaws_state_folder(make_workspace, tmp_path):
    cold = cold_archive("I keep two hives")
    state = write_all(
        tmp_path / ".openclaw",
        {
            "openclaw.json": {"agents": {"defaults": {"bootstrapMaxChars": 510}}},
            "workspace/MEMORY.md": "".join(f"- Fact {number:02}\n" for number in range(100)),
            "workspace/SOUL.md": "- Be kind",
            "workspace/users/rui/USER.md": "<!-- observed: 2027-01-05 | status: active -->\n\n- Prefer short answers",
            "workspace/memory/people/ines.md": "- Lives in Braga",
            "workspace/memory/dreaming/light.md": "- Hives came up twice",
            "workspace/memory/2027-01-01.md": b"\x89PNG\r\n\x1a\n\0\0\0\0",
            "workspace-shop/MEMORY.md": "- Sells honey",
            f"agents/main/sessions/cold/{hashlib.sha256(cold).hexdigest()}.jsonl.zst": cold,
        },
    )
    summary = bring(workspace := make_workspace(), state)
    assert [(row.origin.source, row.scope.user, row.is_note) for row in workspace.rows()[100:]] == [
        ("users/rui/USER.md", "rui", False),
        ("memory/dreaming/light.md", None, True),
        ("memory/people/ines.md", None, False),
        ("workspace-shop/MEMORY.md", None, False),
    ]
    assert titled(workspace, "Prefer short answers").context.date == "2027-01-05"
    assert ["2027-01-01.md is not text" in warning for warning in summary.warnings] == [True]
    assert budgets(workspace)["MEMORY.md"] == Budget("OpenClaw", 999, 510, "characters", 31, 90)
    conversation = Logs(workspace.store, None).conversation("old")
    assert (said(conversation), conversation.problems) == ([(2, "user", "I keep two hives")], ())
    assert bring(workspace, state / "workspace").rows.added == []


def test_a_cold_archive_inside_a_backup(tmp_path):
    cold = ("session_id, archive_blob", ("old", cold_archive("I swim")), ("in-a-file", None))
    events = ("session_id, seq, event_json",)
    path = database(tmp_path / "a.sqlite", transcript_events=events, session_transcript_cold_archives=cold)
    assert [(each.id, said(each)) for each in read(path).conversations] == [("old", [(2, "user", "I swim")])]


TEMPLATE = """\
# USER.md

Write lasting wishes here, one to an entry.

- Start each with a verb.

## Directives

<!-- observed: YYYY-MM-DD | status: active -->

- Prefer ...

## Related

- [Workspace](/concepts/workspace)
"""


def test_a_template_is_no_memory(tmp_path):
    assert titles_in(read(write(tmp_path, "USER.md", TEMPLATE))) == []
    assert titles_in(read(write(tmp_path, "USER.md", TEMPLATE + "- Lives in Porto"))) == ["Lives in Porto"]


def topic(name, description, body, more=""):
    return f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: user\n{more}---\n\n{body}\n"


def claude_project(folder, count=0):
    def entry(kind, content, **more):
        return {"type": kind, "sessionId": SESSION, "message": {"role": kind, "content": content}, **more}

    fillers = {f"memory/n{number}.md": topic(f"n{number}", f"Note {number}", "Text") for number in range(count)}
    index = "".join(f"- [Note]({name}) — hint\n" for name in ("bees.md", "van.md", *(n[7:] for n in fillers)))
    body = "Keeps two hives on the roof.\n\n**Why:** honey.\n\n**How to apply:** see [[van]]."
    transcript = lines(
        {"type": "queue-operation", "sessionId": SESSION, "message": {"role": "user", "content": "queued"}},
        entry("user", "<system-reminder>Owns a van</system-reminder>I keep two hives"),
        entry("assistant", [{"type": "tool_use", "name": "Write", "input": {"content": "Owns a yacht"}}]),
        entry("user", [{"type": "tool_result", "content": "Saved"}]),
        entry("user", "Search the repository", isSidechain=True),
        entry("assistant", [{"type": "text", "text": "Noted."}]),
    )
    files = {
        "memory/MEMORY.md": index,
        "memory/bees.md": topic("bees", "Keeps bees #1", body, f"  originSessionId: {SESSION}\n"),
        "memory/van.md": topic("van", "Transport: a van", "Owns a blue van.\n\nParks it by the river."),
        f"{SESSION}.jsonl": transcript,
    }
    return write_all(folder, files | fillers)


@pytest.mark.parametrize("named", ["", "projects", "projects/-home-noor", "projects/-home-noor/memory"])
def test_claude_code(make_workspace, tmp_path, named):
    claude_project(tmp_path / ".claude/projects/-home-noor")
    summary = bring(workspace := make_workspace(), tmp_path / ".claude" / named)
    bees, van = workspace.rows()
    assert (bees.key, bees.title, bees.tags, van.title) == ("bees", "Keeps bees #1", ["user"], "Transport: a van")
    assert (bees.origin.source, bees.summary.count("\n\n"), van.evidence) == ("-home-noor/memory/bees.md", 2, [])
    assert bees.evidence == [{"source": f"convo:{SESSION}"}]
    assert (summary.conversations.turns, summary.warnings) == (0, [])
    conversation = Logs(workspace.store, None).conversation(SESSION)
    assert said(conversation) == [(2, "user", "I keep two hives"), (6, "assistant", "Noted.")]


def test_claude_codes_long_index_and_second_project(make_workspace, tmp_path):
    claude_project(tmp_path / "projects/-a", 228)
    claude_project(tmp_path / "projects/-b")
    bring(workspace := make_workspace(), tmp_path / "projects")
    assert len(workspace.rows()) == 232
    assert budgets(workspace)["-a/memory/MEMORY.md"] == Budget("Claude Code", 230, 200, "lines", 201, 230)
    assert workspace.store.memory.meta["sessions"] == str(tmp_path.resolve() / "projects")


@pytest.mark.parametrize("named", ["", "memories"])
def test_hermes(make_workspace, tmp_path, named):
    home = tmp_path / ".hermes"
    write(home, "memories/USER.md", "Keeps two hives.\n§\nOwns a van\n§\nCites § 12,\n\n- twice")
    write(home, "memories/MEMORY.md", "Uses a Mac")
    write(home, "config.yaml", "memory:\n  user_char_limit: 40\n")
    messages = (
        "id, session_id, role, content, timestamp, active, compacted",
        (1, "s", "user", "I keep two hives", 1.8e9, 0, 1),
        (2, "s", "user", "Taken back", 1.8e9, 0, 0),
        (3, "s", "user", "[CONTEXT COMPACTION] Owns a yacht", 1.8e9, 1, 0),
        (4, "s", "assistant", '\0json:[{"type": "text", "text": "Noted."}]', 1.8e9, 1, 0),
    )
    database(home / "state.db", sessions=("id",), messages=messages)
    bring(workspace := make_workspace(), home / named)
    titles = ["Uses a Mac", "Keeps two hives.", "Owns a van", "Cites § 12,\n\n- twice"]
    assert [row.title for row in workspace.rows()] == titles
    assert said(Logs(workspace.store, None).conversation("s")) == [
        (1, "user", "I keep two hives"),
        (4, "assistant", "Noted."),
    ]
    assert budgets(workspace)["memories/USER.md"] == Budget("Hermes", 52, 40, "characters")

    decide(
        workspace,
        Edit(2, {"title": "Keeps three\n§\nhives."}),
        Delete(4),
        Add(Table.PROFILE, {"key": "s", "title": "Swims"}),
    )
    send(workspace, tmp_path / "out", "changes")
    copies = {path.name: path.read_text().split("\n§\n") for path in (tmp_path / "out/curated/memories").iterdir()}
    assert copies == {"USER.md": ["Keeps three\n §\nhives.", "Owns a van"], "MEMORY.md": ["Uses a Mac", "Swims"]}


def test_a_section_sign_with_spaces_after_it_is_pointed_out(tmp_path):
    batch = read(write(tmp_path, "USER.md", "Swims\r\n§ \r\nRuns"))
    assert (titles_in(batch), "two entries as one" in batch.warnings[0]) == (["Swims", "Runs"], True)


def mem0_history(folder, *events):
    columns = "memory_id, new_memory, event, created_at, updated_at"
    return database(folder / "history.db", history=(columns, *((*event, "2027-01-01", None) for event in events)))


def test_mem0s_categories_expiry_and_history(make_workspace, tmp_path):
    bees = memory("m-1", "Keeps bees", metadata={"categories": ["hobbies"]}, expiration_date="2027-06-01")
    export = write(tmp_path, "a.json", {"results": [bees, memory("m-2", "Owns a van"), memory("m-3", "Runs")]})
    events = [("m-1", "Keeps wasps", "ADD"), ("m-1", "Keeps bees", "UPDATE"), ("m-4", "Swims", "ADD")]
    history = mem0_history(tmp_path / ".mem0", *events, ("m-2", None, "DELETE"), ("m-3", None, "DELETE"))
    bring(workspace := make_workspace(), export)
    decide(workspace, Edit(titled(workspace, "Runs").id, {"title": "Runs daily"}))
    for paths in ([history.parent], [export], [history, export]):
        assert not bring(workspace, *paths).has_clashes
        assert [(row.title, row.tags, row.scope.user, row.context.expires) for row in workspace.rows()] == [
            ("Keeps bees", ["hobbies"], "noor", "2027-06-01"),
            ("Runs daily", [], "noor", None),
            ("Swims", [], None, None),
        ]

    bring(other := make_workspace(), history)
    bring(other, export, history)
    assert [(row.title, row.scope.user) for row in other.rows()] == [("Keeps bees", "noor"), ("Swims", None)]


def test_mem0_directly(tmp_path, monkeypatch):
    for name, value in {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(tmp_path / "home")}.items():
        monkeypatch.setenv(name, value)
    qdrant = pytest.importorskip("mem0.vector_stores.qdrant", reason="the extra mem0 is not installed")
    config = {"collection_name": "mem0", "embedding_model_dims": 2, "path": str(tmp_path / "vectors")}
    settings = write(tmp_path, "in/mem0.json", {"vector_store": {"provider": "qdrant", "config": config}})
    with pytest.raises(UdmError, match="Cannot read the mem0"):
        read(settings)
    assert not (tmp_path / "vectors").exists()

    store = qdrant.Qdrant(**config)
    payloads = [
        {"data": "Keeps bees", "user_id": "noor", "categories": ["hobbies"]},
        {"data": "Swims", "agent_id": "a"},
    ]
    store.insert([[0.0, 1.0]] * 2, payloads, [SESSION, SESSION[:-1] + "2"])
    with pytest.raises(UdmError, match="has to be stopped"):
        read(settings)
    store.client.close()
    rows = [(row.values["title"], row.values["tags"], row.origin.owner) for row in read(settings).memories]
    assert rows == [("Keeps bees", ["hobbies"], "noor"), ("Swims", [], "a")]
    with pytest.raises(UdmError, match="Nothing to import"):
        read(settings.parent)


def test_a_topic_file_without_front_matter_is_one_memory(tmp_path):
    files = {"memory/MEMORY.md": "- [Hives](hives.md) — where", "memory/hives.md": "# The hives\n- Two\n- On the roof"}
    (row,) = read(write_all(tmp_path, files)).memories
    assert (row.origin.format, row.values["title"]) == ("claude-code", "The hives")
    assert row.values["summary"] == files["memory/hives.md"]


def test_a_no_break_space_in_front_matter_is_a_space(tmp_path):
    text = "--- \nname: bees\ndescription: Keeps bees\nmetadata:\n  type: user\n---\nTwo".replace(" ", "\xa0")
    (row,) = read(write_all(tmp_path, {"memory/bees.md": text})).memories
    assert (row.values["title"].split(), row.values["tags"]) == (["Keeps", "bees"], ["user"])


def test_a_log_with_a_heading_for_each_day_is_history(tmp_path):
    log = "- Runs on Fridays\n## 2027-01-04 Backup\n- Failed"
    rows = read(write_all(tmp_path, {"MEMORY.md": log, "memory/backups.md": log})).memories
    assert [row.origin.context.is_note for row in rows] == [False, False, False, True]


def test_an_odd_line_does_not_stop_an_mcp_file_and_is_written_back_as_it_was(udm, tmp_path):
    odd = lines({"type": "relation", "from_entity": "Noor", "relationType": "knows"}, {"type": "version", "is": 2})
    entity = {"type": "entity", "name": "Noor", "entityType": "person", "observations": ["Swims", "Rows"]}
    path, store = write(tmp_path, "memory.jsonl", odd + lines(entity)), tmp_path / "s.db"
    run = udm("import", store, path)
    assert "line 1: left out 2 lines" in run.out + run.err
    udm("propose", store, write(tmp_path, "changes.json", lines([{"op": "delete", "row": "profile/noor_rows"}])))
    udm("approve", store, 1, "--by", "Noor", "--models", "none")
    assert udm("write-back", store, "--yes", "--by", "Noor").code == 0
    assert path.read_text() == odd + lines(entity | {"observations": ["Swims"]})


def test_an_mcp_tool_result(tmp_path):
    records = [json.loads(line) for line in GRAPH.split("\n")]
    graph = {"entities": records[:3], "relations": records[3:]}
    for result in ({"structuredContent": graph}, {"content": [{"type": "text", "text": json.dumps(graph, indent=2)}]}):
        rows = read(write(tmp_path, "a.json", result)).memories
        assert [row.origin.context.headings for row in rows] == [("Noor",), ("Noor",), ("Ines",), ()]


SPOKEN = {"function": {"name": "send_message", "arguments": '{"message": "Noted."}'}}
AGENT_FILE = {
    "agents": [
        {
            "name": "helper",
            "block_ids": ["block-0"],
            "messages": [
                {"role": "user", "content": [{"type": "text", "text": "I keep bees"}]},
                {"role": "user", "content": '{"type": "heartbeat"}'},
                {"role": "assistant", "content": "Thinking", "tool_calls": [SPOKEN]},
            ],
        }
    ],
    "blocks": [{"id": "block-0", "label": "human", "value": "Name: Noor\nHobby: bees"}],
}


@pytest.mark.parametrize("content", [AGENT_FILE, json.dumps(json.dumps(AGENT_FILE))])
def test_letta(tmp_path, content):
    batch = read(write(tmp_path, "helper.af", content))
    assert titles_in(batch) == ["Name: Noor", "Hobby: bees"]
    assert batch.memories[0].origin.context.headings == ("helper", "human")
    assert said(batch.conversations[0]) == [(1, "user", "I keep bees"), (3, "assistant", "Noted.")]


def test_a_sleep_time_agent_hears_no_user(tmp_path):
    agents = [each | {"agent_type": "sleeptime_agent"} for each in AGENT_FILE["agents"]]
    assert not read(write(tmp_path, "a.af", json.dumps(AGENT_FILE | {"agents": agents}))).conversations


ITEMS = [
    {"namespace": ["memories", "noor"], "key": "1", "value": {"kind": "Memory", "content": {"content": "Keeps bees"}}},
    {"namespace": ["profile"], "key": "1", "value": {"town": "Porto", "likes": ["tea", "rain"], "pet": None}},
]


def test_langgraph(tmp_path):
    rows = [
        (".".join(item["namespace"]), item["key"], json.dumps(item["value"]).encode(), None, None) for item in ITEMS
    ]
    store = database(tmp_path / "store.db", store=("prefix, key, value, created_at, updated_at", *rows))
    for path in (store, write(tmp_path, "a.json", ITEMS), write(tmp_path, "b.json", {"items": ITEMS})):
        assert [(row.origin.original_id, row.values["title"]) for row in read(path).memories] == [
            ("memories.noor/1", "Keeps bees"),
            ("profile/1/town", "town: Porto"),
            ("profile/1/likes", "likes: tea, rain"),
        ]


CLAUDE_MEMORY = [{"conversations_memory": "**Home**\n\nKeeps bees.\n\nSwims.", "project_memories": {"p": "- Uses oak"}}]
CLAUDE_CHATS = [{"uuid": "c", "chat_messages": [{"sender": "human", "text": "I keep bees", "content": []}]}]


def test_claude_ais_export(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
        for name, content in {"memories": CLAUDE_MEMORY, "conversations": CLAUDE_CHATS, "users": [{"a": 1}]}.items():
            archive.writestr(f"{name}.json", json.dumps(content))
    batch = read(path)
    assert [(row.values["title"], *row.origin.context.path) for row in batch.memories] == [
        ("Keeps bees.", "Home"),
        ("Swims.", "Home"),
        ("Uses oak", "Project p"),
    ]
    assert (said(batch.conversations[0]), batch.ignored) == ([(1, "user", "I keep bees")], ["users.json"])


def chat(name, time, *messages):
    """Each message answers the one before. The first also has an answer that was edited away."""
    nodes = {
        str(n): {"parent": str(n - 1), "message": {"author": {"role": role}, "content": content, "recipient": to}}
        for n, (role, content, to) in enumerate(messages)
    }
    nodes["edited"] = {"parent": "0", "message": {"author": {"role": "user"}, "content": {"parts": ["Edited away"]}}}
    return [{"id": name, "create_time": time, "current_node": str(len(messages) - 1), "mapping": nodes}]


SNAPSHOT = {"model_set_context": "1. [2026-05-01]. Keeps bees.\n\n2. [2026-06-01]. Lives in Porto."}
CHATGPT = chat(
    "new",
    1.8e9,
    ("assistant", SNAPSHOT, "all"),
    ("user", {"parts": ["I swim"]}, "all"),
    ("assistant", {"parts": ["Swims."]}, "bio"),
)


def test_chatgpts_export(tmp_path):
    write(tmp_path, "conversations-000.json", chat("old", 1.7e9, ("assistant", {"parts": ["Owns a van."]}, "bio")))
    assert titles_in(read(tmp_path)) == ["Owns a van."]
    write(tmp_path, "conversations-001.json", CHATGPT)
    batch = read(tmp_path)
    assert [(row.values["title"], row.origin.context.date, row.values["evidence"]) for row in batch.memories] == [
        ("Keeps bees.", "2026-05-01", []),
        ("Lives in Porto.", "2026-06-01", []),
        ("Swims.", "2027-01-15", [{"source": "convo:new"}]),
    ]
    assert said(batch.conversations[1]) == [(2, "user", "I swim")]


@pytest.mark.parametrize(
    "text",
    [
        "Keeps bees\nOwns a van",
        "Keeps bees\r\n\r\nOwns a van\r\n",
        "-\xa0Keeps bees\n-\xa0Owns a van",
        "Saved memories:\n• Keeps bees\n• Owns a van",
        "1. [2026-05-01]. Keeps bees\n2. [2026-06-01]. Owns a van",
        "```\n[2026-05-01] - Keeps bees\n[2026-06-01] - Owns a van\n```",
    ],
)
def test_a_pasted_list(tmp_path, text):
    assert titles_in(read(write(tmp_path, "pasted.txt", text))) == ["Keeps bees", "Owns a van"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("letter.txt", "Dear Rui, it has been a long time since we last spoke about the\nhives and the van."),
        ("one.txt", "A single paragraph."),
        ("run.txt", "2027-01-01 10:00:00 INFO started\n2027-01-01 10:00:01 INFO stopped"),
        ("requirements.txt", "numpy>=1\nrich\n"),
        ("essay.md", "# Bees\n\nThey fly."),
        ("script.py", "import os\nprint(os.name)\n"),
        ("other.json", '{"notes": ["Keeps bees"]}'),
        ("old.af", '{"core_memory": []}'),
    ],
)
def test_what_we_do_not_understand_is_refused_by_name(udm, tmp_path, name, text):
    run = udm("import", tmp_path / "m.db", write(tmp_path, name, text))
    assert (run.code, name in run.err, (tmp_path / "m.db").exists()) == (2, True, False)


def test_one_odd_file_does_not_stop_a_folder(udm, tmp_path):
    odd = {
        "memory/memories.json": '{"memory": ',
        "memory/a.md": "> " * 200 + "deep",
        "broken.db": b"SQLite format 3\0x",
    }
    folder = write_all(tmp_path / "in", {"MEMORY.md": "- Swims", **odd})
    (folder / "memory/loop.md").symlink_to("loop.md")
    run = udm("import", tmp_path / "m.db", folder, "--format", "json")
    assert (run.code, run.json["added"], run.json["ignored"]) == (0, 1, ["memory/loop.md"])
    assert [name for name in odd if name not in run.err] == []
