"""Writing back into files: what changes, what stays, and what happens when the assistant writes too. All invented."""

import fcntl
import json
import os
from pathlib import Path

import pytest

from store.formats.back import writing

NOTES = """# Noor\x20\x20

<!-- kept -->
## Home
*   Keeps two hives <!-- since May -->
*   Owns a van
\t
## Work
1. Works at a print
   studio in Braga
2. Café on Fridays"""
ENTRIES = "Keeps two hives.\n§\nOwns a van\n§\nSwims\non Sundays"
SECRET = "sk-proj-7Qm2x9Lp4Vt8Rz1KaB3dE5fG7hJ9kL"
TOLD = "Was treated for a rare condition in Coimbra"


def claude_file(description, body, kind="user"):
    metadata = f"metadata:\n  type: {kind}\n  node_type: memory"
    return f"---\nname: a note\ndescription: {description}\n{metadata}\n---\n\n{body}\n"


CLAUDE = {
    "projects/-home-noor/memory/MEMORY.md": "# Index\n- [Bees](bees.md) — two hives\n- [Van](van.md) — has a van\n",
    "projects/-home-noor/memory/bees.md": claude_file("Keeps two hives", "On the roof.\n\n**Why:** honey."),
    "projects/-home-noor/memory/van.md": claude_file("Owns a van", "A blue one."),
}


def graph(*records, **style):
    return "\n".join(json.dumps(each, **({"separators": (",", ":")} | style)) for each in records)


def entity(name, *observations):
    return {"type": "entity", "name": name, "entityType": "person", "observations": [*observations]}


def relation(start, kind, end):
    return {"type": "relation", "from": start, "to": end, "relationType": kind}


@pytest.mark.parametrize(
    ("mark", "encoding", "ending"),
    [
        (b"", "utf-8", "\n"),
        (b"\xef\xbb\xbf", "utf-8", "\r\n"),
        (b"\xfe\xff", "utf-16-be", "\n"),
        (b"", "cp1252", "\r\n"),
    ],
)
def test_every_other_byte_stays(opened, mark, encoding, ending):
    def encoded(text):
        return mark + text.replace("\n", ending).encode(encoding)

    memory = opened({"MEMORY.md": encoded(NOTES), "memory/2027-01-04.md": "- Rain\n"})
    (file := memory.path / "MEMORY.md").chmod(0o640)
    untouched = (memory.path / "memory/2027-01-04.md").stat()
    memory.edit("Keeps two hives", "Keeps three hives", tags=["hobbies"])
    memory.delete("Owns a van")
    memory.add("Plays the viola", summary="Since 2019.")
    done = memory.write_back()

    expected = NOTES.replace("two", "three").replace("*   Owns a van\n", "")
    assert file.read_bytes() == encoded(f"{expected}\n\n## Added in udm-tui\n- Plays the viola. Since 2019.")
    assert (file.stat().st_mode & 0o777, len(memory.files())) == (0o640, 2)
    assert (memory.path / "memory/2027-01-04.md").stat().st_ino == untouched.st_ino
    assert (done["written"], Path(done["backup"], "MEMORY.md").read_bytes()) == (3, encoded(NOTES))
    assert "write-back by Noor" in memory.run("log").out
    memory.assert_settled()
    assert next(row["tags"] for row in memory.rows if "three" in row["title"]) == ["hobbies"]


def test_nothing_is_written_before_a_preview_is_approved(opened):
    memory = opened({"MEMORY.md": f"- Swims\n- The token is {SECRET}\n"})
    memory.edit("Swims", "Runs")
    before = memory.files(), memory.store.read_bytes()
    dry, unasked = memory.run("write-back", "--dry-run", "--readonly"), memory.run("write-back")
    assert (dry.code, unasked.code, "--yes" in unasked.err) == (0, 2, True)
    assert "-- Swims\n+- Runs\n" in dry.out
    assert SECRET not in dry.out
    assert memory.run("write-back", "--yes", "--readonly").code == 2
    assert (memory.files(), memory.store.read_bytes()) == before


@pytest.mark.parametrize(("side", "ends"), [("--ours", "Keeps three hives"), ("--theirs", "Keeps two big hives")])
def test_what_the_assistant_wrote_meanwhile_is_kept_and_a_clash_waits(opened, side, ends):
    memory = opened({"MEMORY.md": "- Keeps two hives\n- Owns a van\n"})
    memory.edit("Keeps two hives", "Keeps three hives")
    memory.delete("Owns a van")
    (file := memory.path / "MEMORY.md").write_text("- Moved to Porto\n- Keeps two big hives\n- Owns a van\n")
    assert len(memory.write_back(code=1)["clashes"]) == 1
    assert file.read_text() == "- Moved to Porto\n- Keeps two big hives\n"
    assert memory.write_back(code=1)["entry"] is None
    assert memory.run("resolve", "--all", side).code == 0
    memory.write_back()
    assert file.read_text() == f"- Moved to Porto\n- {ends}\n"
    assert memory.take_in()["added"] == 1
    memory.assert_settled()


def test_an_undone_deletion_goes_back_where_it_stood(opened):
    memory = opened({"MEMORY.md": (text := "## Ana\n- Swims\n- Rows\n- Runs\n## Rui\n- Rows\n")})
    memory.delete("Rows")
    memory.write_back()
    assert (memory.path / "MEMORY.md").read_text() == "## Ana\n- Swims\n- Runs\n## Rui\n- Rows\n"
    assert memory.run("undo").code == 0
    memory.write_back()
    assert (memory.path / "MEMORY.md").read_text() == text
    memory.assert_settled()


def test_children_do_not_pass_to_another_parent(opened):
    memory = opened({"MEMORY.md": "- Ana is a friend\n- Rui is a friend\n  - Allergic to peanuts\n    - Badly\n"})
    memory.delete("Rui is a friend")
    memory.write_back()
    assert (memory.path / "MEMORY.md").read_text() == "- Ana is a friend\n- Allergic to peanuts\n  - Badly\n"
    memory.assert_settled()


def test_a_merged_row_stays_until_its_survivor_has_arrived(opened):
    memory = opened({"MEMORY.md": "- Keeps bees\n- Has two hives on the roof\n"})
    memory.decide(
        {"op": "merge", "keep": memory.row("Keeps bees"), "absorb": [memory.row("Has two hives on the roof")]}
    )
    (file := memory.path / "MEMORY.md").write_text("- Has two hives on the roof\n")
    assert "merged into" in memory.write_back(code=1)["left_out"][0]["reason"]
    assert file.read_text() == "- Has two hives on the roof\n"


def test_the_parts_of_a_split_stand_together_or_wait_together(opened):
    memory = opened({"MEMORY.md": "## Ana\n- Swims and rows\n- Bakes and brews\n## Rui\nRuns and sings\n"})
    for whole in ("Swims and rows", "Bakes and brews", "Runs and sings"):
        parts = [{"key": word.lower(), "title": word.title()} for word in whole.split(" and ")]
        memory.decide({"op": "split", "row": memory.row(whole), "into": parts})
    (file := memory.path / "MEMORY.md").write_text(file.read_text().replace("and brews", "and brews beer"))
    memory.write_back(code=1)
    assert file.read_text() == "## Ana\n- Swims\n- Rows\n- Bakes and brews beer\n## Rui\nRuns\n\nSings\n"
    memory.run("resolve", "--all", "--ours")
    memory.write_back()
    assert "- Rows\n- Bakes\n- Brews\n## Rui" in file.read_text()
    memory.assert_settled()


def test_a_numbered_list_stays_a_list(opened):
    memory = opened({"MEMORY.md": "Each morning:\n1. Swims\n2. Rows\n"})
    memory.delete("Swims")
    memory.write_back()
    memory.assert_settled()


def test_a_row_of_another_file_with_the_same_name_is_not_taken_for_gone(opened):
    memory = opened({"a/MEMORY.md": "- Swims\n- Rows\n", "b/MEMORY.md": "- Bakes bread\n"}, "a")
    memory.run("import", memory.path.with_name("b"))
    memory.delete("Swims")
    assert str(memory.path) in memory.write_back(code=1)["left_out"][0]["reason"]
    memory.take_in()
    memory.write_back()
    assert (memory.path / "MEMORY.md").read_text() == "- Rows\n"


def test_a_short_memory_that_was_reworded_and_then_purged_is_found(opened):
    memory = opened({"MEMORY.md": "- Swims\n- Has gout\n"})
    (file := memory.path / "MEMORY.md").write_text("- Swims\n- Had gout\n")
    assert memory.take_in()["changed"] == 1
    memory.run("purge", memory.row("Had gout"), "--yes")
    memory.write_back()
    assert file.read_text() == "- Swims\n"


def test_a_purged_memory_that_its_file_has_lost_already_is_settled(opened):
    memory = opened({"MEMORY.md": "- Swims\n- Has gout\n"})
    memory.run("purge", memory.row("Has gout"), "--yes")
    (memory.path / "MEMORY.md").write_text("- Swims\n")
    assert memory.write_back()["already_there"] == 1
    memory.assert_settled()


def test_a_hermes_file_that_was_imported_as_markdown_is_not_edited_as_such(opened):
    memory = opened({"USER.md": "Swims daily.\n"})
    memory.edit("Swims daily.", "Swims weekly.")
    (file := memory.path / "USER.md").write_text("Swims daily.\n§\nRows")
    assert "import that again" in memory.write_back(code=1)["left_out"][0]["reason"]
    memory.take_in()
    memory.write_back()
    assert file.read_text() == "Swims weekly.\n§\nRows"


def test_a_moved_row_stays_moved(opened):
    memory = opened({"MEMORY.md": "- Saw the dentist\n"})
    times = {"start_ts": "2027-01-04T07:00:00Z", "end_ts": "2027-01-04T08:00:00Z"}
    memory.decide({"op": "move", "row": memory.row("Saw the dentist"), "to": "history", "set": times})
    memory.add("Choir on Mondays", table="schedule")
    assert memory.write_back()["written"] == 1
    memory.assert_settled()
    assert memory.rows == []


def test_what_cannot_be_written_is_left_out_and_the_rest_goes(opened):
    memory = opened({"MEMORY.md": "- Café on Fridays, naïve façade\n".encode("cp1252"), "USER.md": "- Swims\n"})
    memory.edit("Café on Fridays, naïve façade", "喫茶店")
    memory.edit("Swims", "Runs")
    assert "cp1252" in memory.write_back(code=1)["left_out"][0]["reason"]
    assert [*memory.files().values()].count(b"- Runs\n") == 1


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": "- Keeps two hives\n- Owns a van\n", "USER.md": "- Swims\n"},
        {"memories/USER.md": ENTRIES},
        {"memory.jsonl": graph(entity("Noor", "Keeps two hives", "Owns a van"))},
        CLAUDE,
    ],
    ids=["OpenClaw", "Hermes", "MCP", "Claude Code"],
)
def test_it_can_be_cut_short_after_any_file_and_repeated(opened, monkeypatch, files):
    memory = opened(files)
    bees = next(row["title"] for row in memory.rows if "hives" in row["title"])
    # The survivor takes on the words of the row that goes, which a repeat must not take for that row.
    memory.delete("Owns a van")
    memory.edit(bees, "Owns a van")
    memory.add("# Plays the viola", key="viola")
    start, store = memory.files(), memory.store.read_bytes()
    count, whole = len(memory.write_back()["files"]), memory.files()
    for cut in range(1, count + 1):
        for path in memory.files():
            path.unlink()
        for path, content in (*start.items(), (memory.store, store)):
            path.write_bytes(content)
        with monkeypatch.context() as patch:
            patch.setattr(writing, "_replace", _dying_after(cut, writing._replace))
            assert memory.run("write-back", "--yes").code == 130
        memory.write_back()
        assert memory.files() == whole
        memory.assert_settled()


def _dying_after(count, function):
    calls = []

    def dying(*args):
        calls.append(function(*args))
        if len(calls) == count:
            raise KeyboardInterrupt

    return dying


def test_a_write_at_the_last_moment_is_not_lost(opened, monkeypatch):
    memory = opened({"MEMORY.md": "- Swims\n"})
    memory.edit("Swims", "Runs")
    file = memory.path / "MEMORY.md"
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: file.write_text("- Swims\n- Rows\n"))
        assert "at the same moment" in memory.run("write-back", "--yes").err
    assert memory.files() == {file: b"- Swims\n- Rows\n"}
    memory.write_back()
    assert file.read_text() == "- Runs\n- Rows\n"


def test_hermes_keeps_its_separators_and_its_lock(opened, monkeypatch):
    memory = opened({"memories/USER.md": ENTRIES})
    memory.edit("Owns a van", "Owns a car\n§\nand a bike")
    memory.delete("Keeps two hives.")
    memory.add("x" * 1400)
    monkeypatch.setattr(writing, "LOCK_WAIT_SECONDS", 0)
    with (memory.path / "memories/USER.md.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "holds the lock" in memory.run("write-back", "--yes").err
    assert "1,375" in memory.write_back(code=1)["left_out"][0]["reason"]
    assert (memory.path / "memories/USER.md").read_text() == "Owns a car\n §\nand a bike\n§\nSwims\non Sundays"


def test_claude_codes_files_and_index_change_together(opened):
    memory = opened(CLAUDE)
    folder = memory.path / "projects/-home-noor/memory"
    memory.edit("Keeps two hives", "Hives: three, at #12", tags=["project"])
    memory.delete("Owns a van")
    memory.add("Plays the viola", key="plays_viola")
    (folder / "bees.md").write_text(claude_file("Keeps two hives", "In the garden now."))
    memory.write_back()
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "MEMORY.md": "# Index\n- [Bees](bees.md) — Hives: three, at #12\n"
        "- [Plays viola](plays_viola.md) — Plays the viola\n",
        "bees.md": claude_file('"Hives: three, at #12"', "In the garden now.", "project"),
        "plays_viola.md": "---\nname: plays_viola\ndescription: Plays the viola\nmetadata:\n  type: user\n---\n\n"
        "Plays the viola\n",
    }
    memory.assert_settled()
    memory.edit("Plays the viola", "Plays the cello")
    memory.write_back()
    assert "viola\n" not in (folder / "plays_viola.md").read_text().partition("description")[2]
    memory.assert_settled()


def test_claude_codes_hint_does_not_keep_what_the_body_lost(opened):
    index = "- [20 mg](dose.md) — takes 20 mg\n- [Bees](bees.md) — the roof\n"
    files = {
        "MEMORY.md": index,
        "dose.md": claude_file("Her dose", "Takes 20 mg."),
        "bees.md": "# Bees\n\nOn the roof.\n",
    }
    memory = opened({f"memory/{name}": text for name, text in files.items()})
    memory.edit("Her dose", summary="Takes 40 mg.")
    memory.edit("Bees", "Hives")
    memory.write_back()
    assert (
        memory.path / "memory/MEMORY.md"
    ).read_text() == "- [Her dose](dose.md) — Her dose\n- [Hives](bees.md) — Hives\n"
    assert (memory.path / "memory/bees.md").read_text() == "# Hives\n\nOn the roof.\n"
    memory.assert_settled()


def test_an_mcp_addition_that_another_entity_has_is_not_dropped(opened):
    spaced = {"separators": (", ", ": ")}
    memory = opened({"memory.jsonl": graph(entity("Ana", "Allergic to peanuts"), entity("Rui", "Café"), **spaced)})
    memory.add("Allergic to peanuts", user="Rui")
    memory.write_back()
    expected = graph(entity("Ana", "Allergic to peanuts"), entity("Rui", "Café", "Allergic to peanuts"), **spaced)
    assert (memory.path / "memory.jsonl").read_text() == expected
    memory.assert_settled()


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Noor is a cousin of Ines.", ("Noor", "is a cousin of", "Ines")),
        ("Ines mentors Noor", ("Ines", "mentors", "Noor")),
        ("Noor sister_of Ana Maria", ("Noor", "sister_of", "Ana Maria")),
        ("They are sisters", None),
    ],
)
def test_a_reworded_relation_stays_a_relation(opened, text, parts):
    people = entity("Noor", "Swims"), entity("Ines", "Runs")
    memory = opened({"memory.jsonl": graph(*people, old := relation("Noor", "sister_of", "Ines")) + "\n"})
    memory.edit("Noor sister_of Ines", text)
    assert bool(memory.write_back(code=0 if parts else 1)["left_out"]) == (parts is None)
    assert (memory.path / "memory.jsonl").read_text() == graph(*people, relation(*parts) if parts else old) + "\n"
    if parts:
        memory.assert_settled()


def test_under_a_scope_everyone_else_stays_and_is_not_shown(opened):
    memory = opened({"memory.jsonl": graph(entity("Ana", "Swims"), entity("Rui", "Runs"))})
    memory.edit("Swims", "Dives")
    memory.edit("Runs", "Sprints")
    assert "Rui" not in json.dumps(memory.write_back("--user", "Ana"))
    assert (memory.path / "memory.jsonl").read_text() == graph(entity("Ana", "Dives"), entity("Rui", "Runs"))


def test_a_purged_entitys_name_goes(opened):
    records = entity("Noor", "Swims"), entity("Dr Varga", "Kind"), relation("Noor", "sees", "Dr Varga")
    memory = opened({"memory.jsonl": graph(*records)})
    for title in ("Kind", "Noor sees Dr Varga"):
        assert memory.run("purge", memory.row(title), "--yes").code == 0
    assert "Varga" not in json.dumps(memory.write_back())
    assert (memory.path / "memory.jsonl").read_text() == graph(records[0])
    assert not [path for path in memory.store.parent.rglob("*") if path.is_file() and b"Varga" in path.read_bytes()]
    memory.assert_settled()


@pytest.mark.parametrize("text", [TOLD, "Diabetic"])
def test_a_purge_knows_of_backups_and_says_where_copies_remain(opened, text):
    memory = opened({"memories/USER.md": "Swims\n§\nWell\n§\nRuns", "memories/USER.md.bak.1": text, ".git/HEAD": ""})
    memory.edit("Well", text)
    memory.write_back()
    memory.edit("Swims", "Dives")
    backup, file = Path(memory.write_back()["backup"], "memories/USER.md"), memory.path / "memories/USER.md"
    report = memory.run("purge", memory.row(text), "--yes", "--format", "json").json
    assert str(backup) in report["deleted_backups"]
    assert (report["still_in_sources"], report["still_in_assistant_files"]) == ([str(file)], [f"{file}.bak.1"])
    assert report["may_be_in_repositories"] == [str(memory.path)]

    done = memory.write_back()
    assert (file.read_text(), text in json.dumps(done)) == ("Dives\n§\nRuns", False)
    ours = [path for path in memory.store.parent.rglob("*") if path.is_file()]
    assert not [path for path in ours if text.encode() in path.read_bytes()]
    memory.assert_settled()


def test_a_purged_secret_leaves_every_file_and_the_row_stays(opened):
    memory = opened({"MEMORY.md": f"- The shop's key is {SECRET}\n", "memory/2027-01-04.md": f"```\n{SECRET}\n```\n"})
    assert memory.run("purge", "profile/@1", "--secrets-only", "--yes").code == 0
    memory.write_back()
    assert sorted(each.decode() for each in memory.files().values()) == [
        "- The shop's key is ‹purged›\n",
        "```\n‹purged›\n```\n",
    ]
    memory.assert_settled()


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("export.json", json.dumps([{"id": "m-1", "memory": "Swims"}]), "settings"),
        ("graph.json", json.dumps({"entities": [entity("Noor", "Swims")], "relations": []}), "server's own file"),
        ("list.txt", "- Swims\n- Runs\n", "can only be read"),
    ],
)
def test_an_export_is_never_changed(opened, name, content, says):
    memory = opened({name: content}, name)
    memory.delete("Swims")
    assert says in memory.write_back(code=1)["left_out"][0]["reason"]
    assert memory.path.read_text() == content
