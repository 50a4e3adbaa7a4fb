"""A source that has changed since its import, and stores whose memories the first release imported."""

import json
import shutil

import pytest

from store.db.store import Store
from store.ledger.changes import Delete, Edit
from tests.files.samples import GRAPH, bring, titled, write
from tests.support import DATA, decide

BEFORE = "## Home\n- Keeps two hives on the roof\n- Owns a van\n- [ ] Order the paint\n## Rui\n- Lives in Braga\n"


def titles(workspace):
    return [row.title for row in workspace.rows()]


@pytest.mark.parametrize(
    ("old", "new", "changed", "added"),
    [
        ("two hives on the roof", "three hives on the garage roof", 1, 0),
        ("[ ]", "[x]", 1, 0),
        ("Braga", "Porto", 1, 0),
        ("Owns a van", "Plays the viola", 0, 1),
        ("Owns a van", "Owns a van\n- Owns a red van too", 0, 1),
        ("## Home", "## House", 0, 0),
        ("- Owns a van\n- [ ] Order the paint\n## Rui", "- [ ] Order the paint\n## Rui\n- Owns a van", 0, 0),
        ("Keeps two hives on the roof", "Keeps red hives on the roof\n- Keeps old hives on the roof", 0, 2),
    ],
)
def test_a_reworded_item_is_the_same_row_where_that_can_be_told(make_workspace, tmp_path, old, new, changed, added):
    bring(workspace := make_workspace(), write(tmp_path, "MEMORY.md", BEFORE))
    report = bring(workspace, source := write(tmp_path, "MEMORY.md", BEFORE.replace(old, new))).rows
    assert (len(report.changed), len(report.added)) == (changed, added)
    assert workspace.rows()[2].context.ticked == (new == "[x]")
    assert workspace.rows()[2].context.headings == ("House" if "House" in new else "Home",)
    assert bring(workspace, source).entry is None


@pytest.mark.parametrize(("name", "text"), [("memory.jsonl", GRAPH), ("USER.md", "Swims\n§\nOwns a van")])
def test_a_rewording_clashes_with_an_edit(make_workspace, tmp_path, name, text):
    bring(workspace := make_workspace(), write(tmp_path, name, text))
    decide(workspace, Edit(titled(workspace, "Owns a van").id, {"title": "Sold the van"}))
    before, source = titles(workspace), write(tmp_path, name, text.replace("Owns a van", "Owns a blue van"))
    for _ in range(2):
        assert (bring(workspace, source).has_clashes, titles(workspace)) == (True, before)


def test_the_old_wording_can_return_beside_the_new(make_workspace, tmp_path):
    workspace = make_workspace()
    for text in ("- Owns a van", "- Owns a blue van", "- Owns a van\n- Owns a blue van"):
        bring(workspace, write(tmp_path, "MEMORY.md", text))
    assert titles(workspace) == ["Owns a blue van", "Owns a van"]
    assert len({row.origin.original_id for row in workspace.rows()}) == 2


def test_another_assistants_file_of_the_same_name_rewords_nothing(make_workspace, tmp_path):
    bring(workspace := make_workspace(), write(tmp_path, "a/USER.md", "- Lives in Braga"))
    bring(workspace, write(tmp_path, "b/USER.md", "- Lives in Porto"))
    assert titles(workspace) == ["Lives in Braga", "Lives in Porto"]


def test_a_deletion_under_one_heading_keeps_nothing_out_under_another(make_workspace, tmp_path):
    text = "## Ana\n- Swims\n{}## Rui\n- Runs\n{}"
    bring(workspace := make_workspace(), write(tmp_path, "MEMORY.md", text.format("- Has asthma\n", "")))
    decide(workspace, Delete(titled(workspace, "Has asthma").id))
    bring(workspace, write(tmp_path, "MEMORY.md", text.format("", "- Has asthma\n")))
    assert titled(workspace, "Has asthma").context.headings == ("Rui",)


def test_a_purged_parent_item_leaves_its_childrens_context(udm, tmp_path):
    store, told = tmp_path / "m.db", "Was treated for a rare condition in Coimbra"
    source = write(tmp_path, "MEMORY.md", f"- {told}\n  - Drove there\n")
    udm("import", store, source)
    assert udm("purge", store, "profile/@1", "--yes", "--by", "Noor").code == 0
    source.write_text(source.read_text() + "  - Stayed a week\n")
    assert udm("import", store, source, "--format", "json").json["added"] == 1
    assert b"rare" not in store.read_bytes()
    assert udm("log", store, "--verify").code == 0


RELEASED = DATA / "released-memories"


def rows_in(path):
    with Store(path, readonly=True) as store:
        return list(store.memory.rows.values()), list(store.memory.decisions.values())


def test_a_released_store_imported_again_doubles_no_row_and_keeps_every_decision(udm, tmp_path):
    """The first release imported these folders, and took the decisions in decisions.json."""
    folder = shutil.copytree(RELEASED, tmp_path / "in")
    store, sources = (
        folder / "memory.db",
        [folder / name for name in ("openclaw", "hermes/memories", "claude/memory", "mem0.json")],
    )
    before, decisions = rows_in(store)
    assert udm("import", store, *sources).code == 0
    after, kept = rows_in(store)
    assert kept == decisions
    labelled = [(row.id, row.values, row.human_fields) for row in before if row.labels]
    assert len(labelled) == 5
    assert [(row.id, row.values, row.human_fields) for row in after if row.labels] == labelled
    assert sorted(row.title for row in after) == json.loads((folder / "titles.json").read_text())
    assert next(row for row in after if row.title == "Allergic to peanuts").context.headings == ("Ana",)

    assert udm("import", store, *sources, "--format", "json").json["entry"] is None
    udm("export", store, "--to", tmp_path / "out", "--format", "changes")
    deletions = json.loads((tmp_path / "out/changes.json").read_text())["deletions"]
    assert sorted(each["old_text"] for each in deletions) == [
        "Allergic to peanuts",
        "Owns a kayak",
        "Parks it by the river.",
    ]
    assert udm("undo", store, "--by", "Noor").code == udm("log", store, "--verify").code == 0
