"""A store that the first release wrote takes what has been added since."""

import shutil

from tests.files.samples import write
from tests.golden.replaying import RECORDINGS
from tests.golden.test_release import SECRET
from tests.store.files import files_holding
from tests.support import NOW


def test_it_is_read_unchanged_and_then_takes_the_new_decisions(udm, tmp_path):
    (folder := tmp_path / "store").mkdir()
    path = shutil.copy(RECORDINGS / "memory.db", folder / "memory.db")

    def run(command, *args):
        done = udm(command, path, *args, "--by", "Noor", "--models", "none", "--now", NOW)
        assert done.code in (0, 1), done.err
        return done

    def as_json(*args):
        return run(*args, "--format", "json").json

    before, head = path.read_bytes(), as_json("log")["head"]
    week = as_json("report", "--since", "2020-01-01")
    assert {"merge", "add", "delete", "dismiss"} <= {each["action"] for each in week["decisions"]} and week["new"]
    assert as_json("check", "Bakes rye bread")["verdict"] == "duplicate"
    assert as_json("check", f"Sells honey with {SECRET}")["verdict"] == "refused"
    run("export", "--to", tmp_path / "out", "--format", "memory")
    assert "Bakes rye bread" in (tmp_path / "out/MEMORY.md").read_text()
    assert path.read_bytes() == before and list(folder.iterdir()) == [path]

    parts = [{"key": "bakes_bread", "title": "Bakes bread"}, {"key": "likes_rye", "title": "Likes rye flour best"}]
    changes = [{"op": "split", "row": "profile/bakes_bread", "into": parts}]
    changes += [{"op": "ask", "row": "profile/plays_violin", "rule": "6.1"}]
    run("approve", *as_json("propose", write(tmp_path, "changes.json", changes))["ids"])
    assert [each["key"] for each in as_json("report")["questions"]] == ["plays_violin"]

    memory = write(tmp_path, "assistant/MEMORY.md", "- Rows on Sundays\n- Has a cat\n")
    run("import", memory)
    assert [each["title"] for each in as_json("report")["new"]] == ["Rows on Sundays", "Has a cat"]
    run("purge", "profile/has_a_cat", "--yes")
    run("write-back", "--yes")
    assert "Rows on Sundays" in memory.read_text() and "cat" not in memory.read_text()

    run("purge", "profile/likes_rye", "--yes")
    assert not files_holding(folder, "rye bread") and not files_holding(folder, "rye flour")
    assert run("log", "--verify", "--head", head).code == run("status").code == 0
