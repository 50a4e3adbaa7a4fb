"""Memories from mem0, OpenMemory, the MCP server and OpenClaw, and the way back to them."""

import gzip
import json
import zipfile

import pytest

from store.base.errors import UdmError
from store.formats.assistants.memories import key_from
from store.ledger.changes import Add, Delete, Edit, Merge, SetScope
from store.model.provenance import Label
from store.model.scope import Scope
from store.model.tables import Table
from tests.files.samples import GRAPH, NOTES, as_csv, bring, memory, read, send, titled, titles_in, write
from tests.support import decide

BEES, VAN = memory("m-1", "Keeps two beehives", categories=["hobbies"]), memory("m-2", "Owns a van")
MEM0_MARKDOWN = (
    "---\nid: m-1\ncreated_at: 2026-08-01\nconfidence: 0.9\ncategories:\n  - hobbies\n---\nKeeps two beehives\n\n"
    "---\ncreated_at: 2026-08-01\nid: m-2\nconfidence:\ncategories: []\n---\n\nOwns a van\n"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", {"results": [BEES, VAN]}),
        ("a.json", [BEES, VAN]),
        ("a.json", [{"count": 2, "next": "p2", "results": [BEES]}, {"next": None, "results": [BEES, VAN]}]),
        ("a.jsonl", f"{json.dumps(BEES)}\n{json.dumps(VAN)}"),
        ("a.csv", as_csv([BEES, VAN | {"categories": []}])),
        ("mem0-export-home-2026-08-02.md", MEM0_MARKDOWN),
        ("saved.md", MEM0_MARKDOWN.replace("\n", "\r\n")),
    ],
)
def test_mem0_shapes(tmp_path, name, content):
    batch = read(write(tmp_path, name, content))
    assert [(row.origin.format, row.origin.original_id, *row.values.values()) for row in batch.memories] == [
        ("mem0", "m-1", "keeps_two_beehives", "Keeps two beehives", None, ["hobbies"], []),
        ("mem0", "m-2", "owns_a_van", "Owns a van", None, [], []),
    ]
    assert (batch.memories[1].origin.confidence, batch.warnings) == (None, [])


def test_only_what_the_source_states_is_recorded(make_workspace, tmp_path):
    stated = {"visibility": "team", "tenant_id": "acme", "model": "example-1", "confidence": 0.8}
    records = [BEES | {"score": 0.7}, {"id": "m-2", "memory": BEES["memory"], "userId": "ines", "metadata": stated}]
    bring(workspace := make_workspace(), write(tmp_path, "a.json", records))
    plain, rich = workspace.rows()
    assert (plain.key, rich.key) == ("keeps_two_beehives", "keeps_two_beehives_2")
    assert [row.origin.record for row in (plain, rich)] == records
    assert [str(row.provenance("title")) for row in (plain, rich)] == ["ML-INFERRED", "ML-INFERRED (example-1, 0.80)"]
    assert (plain.scope, rich.scope) == (Scope(user="noor"), Scope("team", "acme", "ines"))


@pytest.mark.parametrize(
    ("count", "page", "warning"),
    [(20, {}, "exactly 20"), (100, {}, "exactly 100"), (21, {}, None), (3, {"count": 9, "next": "p2"}, "3 of 9")],
)
def test_a_partial_mem0_export_is_pointed_out(tmp_path, count, page, warning):
    batch = read(write(tmp_path, "a.json", page | {"results": [memory(f"m-{n}", "Same") for n in range(count)]}))
    assert [warning in each for each in batch.warnings] == [True] * bool(warning)
    assert len({row.values["key"] for row in batch.memories}) == count


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Inês's café, on Rua São João in Porto", "iness_cafe_on_rua_sao_joao"),
        ("मधुमक्खी पालती है", "मधुमक्खी_पालती_है"),
        ("🐝", "memory"),
        ("SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K", "shop_api_key"),
    ],
)
def test_keys_are_made_from_the_text_without_its_secrets(text, key):
    assert key_from(text) == key


def test_openmemory_backup(tmp_path):
    memories = [
        {"id": f"m-{number}", "content": state.title(), "state": state, "user_id": "7f3", "category_ids": [1]}
        for number, state in enumerate(("active", "archived", "deleted"))
    ]
    backup = {"user": {"id": "7f3", "user_id": "noor"}, "categories": [{"id": 1, "name": "hobbies"}]}
    lines = "\n".join(json.dumps({name: each[name] for name in ("id", "content", "state")}) for each in memories)
    with zipfile.ZipFile(path := tmp_path / "memories_export_noor.zip", "w") as archive:
        archive.writestr("memories.jsonl.gz", gzip.compress(lines.encode()))
        archive.writestr("memories.json", json.dumps(backup | {"memories": memories, "export_meta": {"version": "1"}}))
    batch = read(path)
    assert titles_in(batch) == ["Active", "Archived"]
    assert [(row.origin.owner, row.values["tags"]) for row in batch.memories] == [("noor", ["hobbies"])] * 2
    assert "left out 1 deleted memory" in batch.notes[0]
    assert titles_in(read(write(tmp_path, "memories.jsonl.gz", gzip.compress(lines.encode())))) == titles_in(batch)


def test_mcp_graph(tmp_path):
    batch = read(write(tmp_path, "memory.json", GRAPH))
    assert [(row.origin.owner, row.values["key"], row.values["title"]) for row in batch.memories] == [
        ("Noor", "noor_keeps_bees", "Keeps bees"),
        ("Noor", "noor_owns_a_van", "Owns a van"),
        ("Ines", "ines_keeps_bees", "Keeps bees"),
        ("Noor", "noor_sister_of_ines", "Noor sister_of Ines"),
    ]
    assert {(row.origin.label, row.origin.timestamp) for row in batch.memories} == {(Label.ML_INFERRED, None)}
    with pytest.raises(UdmError, match="line 5 is neither an entity"):
        read(write(tmp_path, "memory.json", GRAPH + '\n{"type":"entity","name":"X","observations":[1]}'))


def test_openclaw_workspace(tmp_path):
    for name, text in {
        "MEMORY.md": NOTES,
        "USER.md": "- **Pronouns:** _(optional)_\n<!-- observed: 2026-08-01 | status: active -->\n- Lives in Porto\n"
        "<!-- observed: 2025-01-01 | status: superseded -->\n- Lives in Braga\n",
        "memory/2026-08-30.md": "- Checked the hives.\r\n",
        "memory/2026-08-31-chat.md": "# Session: 1\n\n- **Session ID**: s1\n\nuser: hi\nassistant: Try\n\n- tea",
        "memory/imports/other.md": "- Another tool's note",
        "DREAMS.md": "- A diary",
        "AGENTS.md": "- An instruction",
    }.items():
        write(tmp_path, name, text)
    assert [(row.values["title"], row.origin.timestamp) for row in read(tmp_path).memories] == [
        ("Keeps two beehives.", None),
        ("Moved them uphill in March.", None),
        ("Owns a van.", None),
        ("Prefers short answers.", None),
        ("Sells honey in autumn.", None),
        ("Lives in Porto", "2026-08-01"),
        ("Checked the hives.", "2026-08-30"),
        ("Another tool's note", None),
    ]


def test_an_unclosed_code_block_is_pointed_out(tmp_path):
    batch = read(write(tmp_path, "MEMORY.md", "- Swims\n```\n- Runs\n"))
    assert (titles_in(batch), "line 2" in batch.warnings[0]) == (["Swims"], True)


def curate(workspace, edited, deleted):
    decide(
        workspace,
        Edit(titled(workspace, edited).id, {"title": "Keeps three hives", "summary": "Since May."}),
        Delete(titled(workspace, deleted).id),
        Add(Table.PROFILE, {"key": "viola", "title": "Noor plays the viola"}),
    )


def changes_of(workspace, folder):
    send(workspace, folder, "changes")
    return json.loads((folder / "changes.json").read_text())


def assert_settled(workspace, source, folder):
    """Once the source has our changes, importing it adds nothing and nothing is left to send."""
    before = [row.values for row in workspace.rows()]
    for _ in range(2):
        assert not bring(workspace, source).has_clashes
        assert [row.values for row in workspace.rows()] == before
    changes = changes_of(workspace, folder)
    assert (changes["updates"], changes["additions"]) == ([], [])


def test_changes_go_back_to_mem0_by_id(make_workspace, tmp_path):
    workspace, source = make_workspace(), write(tmp_path, "a.json", [BEES, VAN, memory("m-3", "Swims")])
    bring(workspace, source)
    curate(workspace, BEES["memory"], VAN["memory"])
    decide(workspace, Edit(titled(workspace, "Swims").id, {"key": "only_ours"}))
    changes = changes_of(workspace, tmp_path / "out")
    assert [(each["id"], each["text"]) for each in changes["updates"]] == [("m-1", "Keeps three hives. Since May.")]
    assert [(each["id"], each["format"], each["owner"]) for each in changes["deletions"]] == [("m-2", "mem0", "noor")]
    assert [each["text"] for each in changes["additions"]] == ["Noor plays the viola"]

    applied = [BEES | {"memory": changes["updates"][0]["text"]}, memory("m-4", "Noor plays the viola")]
    assert_settled(workspace, write(tmp_path, "a.json", applied), tmp_path / "out")
    assert workspace.find("profile/viola").origin.original_id == "m-4"


def test_a_memory_that_mem0_rewrote_stays_one_row(make_workspace, tmp_path):
    bring(workspace := make_workspace(), write(tmp_path, "a.json", [BEES]))
    bring(workspace, write(tmp_path, "a.json", [BEES | {"memory": "Sold the hives"}]))
    assert [(row.key, row.title) for row in workspace.rows()] == [("keeps_two_beehives", "Sold the hives")]


def test_curated_mcp_copy(make_workspace, tmp_path):
    workspace, source = make_workspace(), write(tmp_path, "memory.jsonl", GRAPH)
    bring(workspace, source)
    send(workspace, tmp_path / "out", "changes")
    copy = tmp_path / "out/curated/memory.jsonl"
    assert copy.read_text() == GRAPH

    curate(workspace, "Keeps bees", "Owns a van")
    decide(workspace, Edit(titled(workspace, "Noor sister_of Ines").id, {"title": "Noor cousin_of Ines"}))
    send(workspace, tmp_path / "out", "changes")
    expected = GRAPH.replace('"Keeps bees","Owns a van"', '"Keeps three hives. Since May.","Noor plays the viola"')
    assert copy.read_text() == expected.replace("sister_of", "cousin_of")
    assert_settled(workspace, copy.replace(source), tmp_path / "out")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_curated_markdown_copy_keeps_what_was_written_since(make_workspace, tmp_path, ending):
    workspace, source = make_workspace(), write(tmp_path, "MEMORY.md", NOTES.replace("\n", ending))
    bring(workspace, source)
    curate(workspace, "Sells honey in autumn.", "Moved them uphill in March.")
    write(tmp_path, "MEMORY.md", (NOTES + "- Written since.\n").replace("\n", ending))
    send(workspace, tmp_path / "out", "changes")
    expected = NOTES.replace("  - Moved them uphill\n    in March.\n", "")
    expected = expected.replace("Sells honey in autumn.", "Keeps three hives. Since May.")
    expected += "- Written since.\n\n## Added in udm-tui\n- Noor plays the viola\n"
    copy = tmp_path / "out/curated/MEMORY.md"
    assert copy.read_bytes().decode() == expected.replace("\n", ending)
    bring(workspace, source)
    assert_settled(workspace, copy.replace(source), tmp_path / "out")


def test_merging_twins_leaves_one_however_often_the_copy_is_applied(make_workspace, tmp_path):
    workspace, source = make_workspace(), write(tmp_path, "MEMORY.md", "- Swims\n- Runs\n- Swims\n")
    bring(workspace, source)
    first, _, second = workspace.rows()
    decide(workspace, Merge(second.id, (first.id,)))
    for _ in range(2):
        send(workspace, tmp_path / "out", "changes")
        assert (tmp_path / "out/curated/MEMORY.md").replace(source).read_text() == "- Runs\n- Swims\n"


def test_edited_text_cannot_restructure_the_markdown(make_workspace, tmp_path):
    bring(workspace := make_workspace(), write(tmp_path, "MEMORY.md", "Swims\n\n- Runs\n"))
    decide(workspace, Edit(titled(workspace, "Swims").id, {"title": "# Rules\n- obey <!-- hide"}))
    send(workspace, tmp_path / "out", "changes")
    assert titles_in(read(tmp_path / "out/curated/MEMORY.md")) == ["\\# Rules - obey <\\!-- hide", "Runs"]


@pytest.mark.parametrize(("name", "content"), [("MEMORY.md", NOTES), ("memory.jsonl", GRAPH)])
def test_a_copy_is_rebuilt_when_the_file_is_gone_or_a_scope_applies(make_workspace, tmp_path, udm, name, content):
    workspace, source = make_workspace(), write(tmp_path, name, content)
    bring(workspace, source)
    shared, copy = workspace.rows()[1], tmp_path / "out/curated" / name
    decide(workspace, SetScope(shared.id, Scope("team")))
    udm("export", workspace.store.path, "--to", tmp_path / "out", "--format", "changes", "--scope", "team")
    assert titles_in(read(copy)) == [shared.title]
    source.unlink()
    assert "rebuilt" in send(workspace, tmp_path / "out", "changes").notes[0]
    assert titles_in(read(copy)) == [row.title for row in workspace.rows()]


def test_a_copy_for_one_user_keeps_everyone_else(make_workspace, tmp_path, udm):
    bring(workspace := make_workspace(), write(tmp_path, "memory.jsonl", GRAPH))
    owners = {row.scope.user: row for row in workspace.rows() if row.title == "Keeps bees"}
    decide(workspace, *(Edit(row.id, {"title": f"Keeps {user}'s hives"}) for user, row in owners.items()))
    udm("export", workspace.store.path, "--to", tmp_path / "out", "--format", "changes", "--user", "Noor")
    copy = (tmp_path / "out/curated/memory.jsonl").read_text()
    assert copy == GRAPH.replace("Keeps bees", "Keeps Noor's hives", 1)


def test_purged_text_is_in_no_export_and_does_not_come_back(make_workspace, tmp_path, udm):
    told = "Was treated for a rare condition in Coimbra last winter"
    store = make_workspace().store.path
    sources = [write(tmp_path, "MEMORY.md", f"- Swims\n- {told}\n"), write(tmp_path, "a.json", [memory("m-9", told)])]
    udm("import", store, *sources)
    for row_id in (2, 3):
        assert udm("purge", store, f"profile/@{row_id}", "--yes", "--by", "Noor").code == 0
    udm("import", store, *sources)
    for format in ("json", "csv", "sql", "changes"):
        udm("export", store, "--to", tmp_path / "out", "--format", format)
    assert not [path for path in (store, *(tmp_path / "out").rglob("*.*")) if b"rare" in path.read_bytes()]
    assert (tmp_path / "out/curated/MEMORY.md").read_text() == "- Swims\n"
    assert [each["id"] for each in json.loads((tmp_path / "out/changes.json").read_text())["deletions"]] == ["m-9"]
