"""A merge loses nothing unasked, and shows nobody more than they could see."""

import pytest

from tests.support import cite, history, profile, schedule

WATER = profile("deep_water", "Afraid of deep water", "Keeps to the shallow end of every pool she swims in.")
DROWNED = profile("fears_water", "Is afraid of deep water", "Nearly drowned at nine.")
MERGE = {"op": "merge", "keep": "profile/deep_water", "absorb": ["profile/fears_water"]}


def scope(key, **parts):
    return {"op": "scope", "row": f"profile/{key}", **parts}


def test_what_only_the_absorbed_row_says_joins_the_summary(shell_on):
    shell = shell_on(WATER, DROWNED)
    assert "lost" not in shell.decide(MERGE).err
    assert shell.values("profile/deep_water")["summary"] == f"{WATER[1]['summary']} Nearly drowned at nine."


@pytest.mark.parametrize(
    ("kept", "absorbed", "summary"),
    [
        ("Pays $40 a month", "Pays €40 a month", "Pays €40 a month."),
        ("Keeps bees", "Keeps bees behind the chapel", "Keeps bees behind the chapel."),
        ("Keeps bees behind the chapel", "keeps bees.", None),
        ("喜欢喝茶", "喜欢喝绿茶。", "喜欢喝绿茶。"),
    ],
)
def test_a_title_is_carried_over_only_where_it_says_more(shell_on, kept, absorbed, summary):
    shell = shell_on(profile("deep_water", kept), profile("fears_water", absorbed))
    shell.decide(MERGE)
    assert shell.values("profile/deep_water")["summary"] == summary


def test_a_history_row_takes_the_text_into_its_description(shell_on):
    swim = history("swim", "Swam at the lido", "2027-04-01T07:00:00+01:00", "2027-04-01T08:00:00+01:00")
    shell = shell_on(swim, schedule("lido", "Swam at the lido", "Lost her goggles.", starts_at="2027-04-01T06:00:00Z"))
    assert "lost" not in shell.decide({"op": "merge", "keep": "history/swim", "absorb": ["schedule/lido"]}).err
    assert shell.values("history/swim")["description"] == "Swam at the lido. Lost her goggles."


@pytest.mark.parametrize(
    ("change", "gone"),
    [
        (MERGE | {"set": {"summary": "Keeps to the shallow end."}}, "Nearly drowned at nine."),
        ({"op": "move", "row": "schedule/lesson", "to": "profile"}, "2027-06-04T10:00:00+01:00"),
    ],
)
def test_whatever_does_go_is_named_and_is_not_approved_unread(shell_on, change, gone):
    shell = shell_on(WATER, DROWNED, schedule("lesson", "Swimming lesson", starts_at="2027-06-04T10:00:00+01:00"))
    shell.propose(change)
    assert gone in shell("inbox").out
    assert shell.json("approve", "--all")["approved"] == []
    assert gone in shell("approve", 1).err


@pytest.mark.parametrize("fix", [{"tags": ["fears"]}, {"key": "water_fear"}])
def test_a_fix_that_leaves_the_words_alone_does_not_change_the_survivor(shell_on, fix):
    shell = shell_on(WATER, profile("fears_water", "Afraid of deep water"))
    shell.decide({"op": "edit", "row": "profile/fears_water", "set": fix})
    assert shell.json("duplicates")["groups"][0]["keep"]["key"] == "deep_water"


@pytest.mark.parametrize("part", ["user", "tenant"])
def test_rows_of_different_owners_are_not_merged(shell_on, part):
    shell = shell_on(WATER, DROWNED)
    assert shell.propose(MERGE).code == 0
    shell.decide(scope("deep_water", visibility="team", **{part: "ana"}), scope("fears_water", **{part: "rui"}))
    for refused in (shell.propose(MERGE), shell("approve", 1)):
        assert refused.code == 2
        assert "different owners" in refused.err


@pytest.mark.parametrize("stated_by", ["a decision", "a column"])
def test_a_merge_keeps_the_narrower_visibility_and_says_so(shell_on, tmp_path, stated_by):
    private = profile("fears_water", "Afraid of deep water", evidence=[cite("I nearly drowned at nine")])
    shell = shell_on((WATER[0], WATER[1] | ({"visibility": "team"} if stated_by == "a column" else {})), private)
    if stated_by == "a decision":
        shell.decide(scope("deep_water", visibility="team"))
    assert "takes the narrower: private" in shell.decide(MERGE).err
    assert shell.values("profile/deep_water").get("visibility", "private") == "private"
    shell("export", "--to", tmp_path / "out", "--format", "json", "--scope", "team")
    assert "drowned" not in "".join(file.read_text() for file in (tmp_path / "out").iterdir())
    shell("undo")
    assert shell("show", "profile/deep_water", "--scope", "team").code == 0
