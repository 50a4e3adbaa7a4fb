import json
import shutil

import pytest

from tests.support import DATA, profile
from tests.week.rows import BEES, CHOIR, DENTIST, KIWI, SAID, VIOLA, changed

ASK = {"op": "ask", "row": "schedule/dentist_visit", "rule": "X5", "question": "Which one moves?"}


def test_the_second_week(weeks):
    weeks.bring(BEES, KIWI, DENTIST, said=SAID)
    weeks.decide({"op": "edit", "row": "schedule/dentist_visit", "set": {"title": "Dentist, a filling"}})
    second = changed(BEES, title="Keeps two hives"), VIOLA, changed(DENTIST, title="Dentist, a crown")
    assert "profile/kiwi_allergy “Allergic to kiwi”" in weeks.bring(*second, said=SAID).out
    weeks.decide({"op": "delete", "row": "profile/plays_viola", "reason": "Her sister does"})
    before = weeks.store.read_bytes()
    report = weeks.report()
    assert weeks.store.read_bytes() == before
    (new,), (change,), (gone,), (clash,) = (report[kind] for kind in ("new", "changed", "vanished", "clashes"))
    assert (new["quote"], new["decided"]) == (SAID[2], ["Noor: deleted (Her sister does)"])
    assert (change["before"]["title"], change["after"]["title"]) == ("Keeps bees", "Keeps two hives")
    assert (gone["key"], gone["in_store"], clash["key"]) == ("kiwi_allergy", True, "dentist_visit")
    assert [each["key"] for each in report["decisions"]] == ["plays_viola"]
    for format in ("text", "markdown"):
        assert "Keeps bees → Keeps two hives" in weeks.run("report", "--format", format).out

    assert "Vanished" not in weeks.bring(*second, said=SAID).out
    assert weeks.titles("vanished") == ["Allergic to kiwi"]
    assert len(weeks.report("--since", "2020-01-01")["new"]) == 4
    assert weeks.report("--since", "2999-01-01")["new"] == []
    assert weeks.run("report", "--since", "Tuesday").code == 2
    weeks.bring(*second, KIWI, said=SAID)
    assert weeks.titles("vanished", "--since", "2020-01-01") == []


def test_another_file_of_the_same_table_drops_nothing(weeks, tmp_path):
    weeks.bring(BEES, KIWI)
    (other := tmp_path / "user_model_profile_as_items.json").write_text(json.dumps([VIOLA[1]]))
    assert weeks.run("import", other, "--format", "json").json["vanished"] == 0


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_line_and_a_file_that_vanish_from_a_folder(weeks, tmp_path, is_moved):
    (folder := tmp_path / "workspace" / "memory").mkdir(parents=True)
    (folder.parent / "MEMORY.md").write_text(
        "- Rows\n- Keeps bees\n- Is allergic to kiwi\n- Takes 20 mg of statin at night\n"
    )
    (folder / "2027-01-04.md").write_text("- Went to the dentist\n")
    weeks.run("import", folder := folder.parent)
    folder = shutil.copytree(folder, tmp_path / "later") if is_moved else folder
    (folder / "MEMORY.md").write_text("- Rows\n- Keeps bees\n- Takes 40 mg of statin at night\n- Plays the viola\n")
    (folder / "memory" / "2027-01-04.md").unlink()
    weeks.run("import", folder)
    assert sorted(weeks.titles("vanished")) == ["Is allergic to kiwi", "Went to the dentist"]
    assert (weeks.titles("changed"), weeks.titles("new")) == (["Takes 40 mg of statin at night"], ["Plays the viola"])


def test_old_values_obey_scope_masking_and_purge(weeks):
    secret = "fake-7Qm2x9Lp4Vt8Rz1K"
    shop = profile("honey_shop", "Sells honey", f"export SHOP_API_KEY={secret}", visibility="team")
    weeks.bring(shop, changed(BEES, title="Keeps wasps in the attic"), KIWI, VIOLA)
    weeks.bring(changed(shop, summary="At the market"), changed(BEES, visibility="team"), VIOLA)

    def printed(*args):
        return "".join(weeks.run("report", "--format", each, *args).out for each in ("text", "markdown", "json"))

    assert secret not in printed()
    assert secret in printed("--unmask")
    assert "wasps" in printed()
    in_team = printed("--scope", "team")
    assert "At the market" in in_team
    assert "kiwi" not in in_team
    assert "wasps" not in in_team
    for row in ("profile/kiwi_allergy", "profile/keeps_bees"):
        assert weeks.run("purge", row, "--yes").code == 0
    purged = printed("--since", "2020-01-01")
    assert "kiwi" not in purged
    assert "wasps" not in purged


def test_a_point_that_was_not_measured_stays_missing(weeks, tmp_path, monkeypatch):
    weeks.bring(BEES, said=SAID)
    first = weeks.report()["findings"]["total"]
    weeks.bring(BEES, KIWI, said=SAID)
    weeks.bring(BEES, KIWI, changed(VIOLA, evidence=[]), said=SAID)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another cache"))
    trend = weeks.report()["trend"]
    assert trend[0]["findings"] == first
    assert [(each["trusted"], each["rows"]) for each in trend] == [(1, 1), (None, None), (2, 3), (2, 3)]


def test_a_store_of_the_first_release(weeks):
    shutil.copy(DATA.parent / "golden" / "0.1.0" / "memory.db", weeks.store)
    log = weeks.run("log", "--format", "json").json["entries"]
    imported = sum(each["detail"].get("added", 0) for each in log if each["action"] == "import")
    report = weeks.report("--since", "2020-01-01")
    keys = [each["key"] for each in report["new"]]
    # One of its rows was purged.
    assert imported - 1 <= len(keys) <= imported
    assert "bakes_bread" not in keys
    assert "bakes_bread" in [each["key"] for each in report["decisions"]]


def clashes_in_audit(weeks):
    rules = weeks.run("open", "--format", "json").json["rules"]
    return len(next(each for each in rules if each["id"] == "X5")["findings"])


def test_a_question_leaves_the_queue_and_can_be_undone(weeks):
    weeks.bring(DENTIST, CHOIR, BEES, said=SAID)
    assert weeks.propose(ASK | {"row": "profile/keeps_bees"}).code == 2
    weeks.decide(ASK)
    assert clashes_in_audit(weeks) == 0
    assert [(each["question"], each["returned"]) for each in weeks.report()["questions"]] == [
        ("Which one moves?", False)
    ]
    assert weeks.run("log", "--verify").code == 0
    weeks.run("undo")
    assert (clashes_in_audit(weeks), weeks.report()["questions"]) == (1, [])


@pytest.mark.parametrize(
    ("turns", "returns"),
    [
        ([("user", "What is a good name for a goldfish? I need one by June.")], False),
        ([("assistant", "The dentist and the choir overlap."), ("assistant", "Good night.")], False),
        ([("user", "I'll skip choir that evening.")], True),
        ([("assistant", "Shall I move the dentist?"), ("user", "Yes, please")], True),
    ],
)
def test_a_question_returns_with_a_newer_turn_on_the_matter(weeks, turns, returns):
    weeks.bring(DENTIST, CHOIR, said=["I see the dentist on 1 June"])
    weeks.decide(ASK)
    assert clashes_in_audit(weeks) == 0
    weeks.say(*turns)
    assert clashes_in_audit(weeks) == returns
    assert weeks.report()["questions"][0]["answer"] == (turns[-1][1] if returns else None)


@pytest.mark.parametrize("place", [0, 1])
def test_a_question_returns_when_either_row_changes(weeks, place):
    rows = [DENTIST, CHOIR]
    weeks.bring(*rows)
    weeks.decide(ASK)
    rows[place] = changed(rows[place], evidence=[{"source": "calendar:1", "content": "Confirmed"}])
    weeks.bring(*rows)
    assert (clashes_in_audit(weeks), weeks.report()["questions"][0]["returned"]) == (1, True)


def test_what_no_row_holds(weeks):
    others = ["Book a table for two, I can't eat gluten.", "My daughter is at school in Leeds", "I'm so tired today"]
    others += ["Can you fix my code?", "If I were rich I would live in Norway", "Thanks, I love it!"]
    weeks.bring(BEES, KIWI, VIOLA, said=[*SAID, *others])
    weeks.decide({"op": "delete", "row": "profile/plays_viola"})
    weeks.run("purge", "profile/kiwi_allergy", "--yes")

    def missing():
        return weeks.report("--missing", "--models", "small")["missing"]

    gluten, daughter = missing()
    assert (gluten["quote"], gluten["title"]) == ("I can't eat gluten", "Can't eat gluten")
    weeks.decide({"op": "wave_away", "statement": gluten["statement"]})
    assert missing() == [daughter]
    assert weeks.report("--missing", "--scope", "team")["missing"] == []
