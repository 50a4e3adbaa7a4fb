from tests.support import profile

ROWS = (
    profile("scared", "Scared of deep water"),
    profile("afraid", "Afraid of very deep water\x1b"),
    profile("bees", "Keeps bees"),
    profile("hives", "keeps  bees."),
    profile("low", "Takes 20 mg at night"),
    profile("high", "Takes 40 mg at night"),
)


def test_json_lists_groups_best_first_and_conflicts(make_workspace, udm):
    run = udm("duplicates", make_workspace(*ROWS).store.path, "--models", "none", "--format", "json")
    assert (run.code, run.err, run.json["models"]) == (0, "", "none")
    identical, reworded = run.json["groups"]
    assert (identical["score"], identical["identical"], identical["reasons"]) == (1, True, ["identical text"])
    assert {(row["table"], row["key"]) for row in reworded["rows"]} == {("profile", "scared"), ("profile", "afraid")}
    (conflict,) = run.json["conflicts"]
    assert conflict["reasons"] == ["20 mg against 40 mg"]
    assert [(row["differing_words"], row["said_at"]) for row in conflict["rows"]] == [(["20"], None), (["40"], None)]


def test_text_is_safe_for_a_terminal_and_the_store_is_untouched(make_workspace, udm):
    path = make_workspace(*ROWS).store.path
    before = path.read_bytes()
    run = udm("duplicates", path, "--models", "none")
    assert run.out.endswith("2 groups and 1 conflict (models: none).\n")
    assert "differs in: Scared" in run.out
    assert "\x1b" not in run.out
    assert path.read_bytes() == before


def test_secrets_stay_masked(make_workspace, udm):
    rows = profile("a", "Shop login"), profile("b", "Shop login", "export SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K")
    rows += (profile("c", "Shop login", rows[1][1]["summary"] + " in bash"),)
    path = make_workspace(*rows).store.path
    for format in ("text", "json"):
        out = udm("duplicates", path, "--models", "none", "--format", format).out
        assert "SHOP_API_KEY" in out or '"b"' in out
        assert "7qm2x9" not in out.lower()


def test_an_empty_store_has_no_suggestions(make_workspace, udm):
    run = udm("duplicates", make_workspace().store.path, "--format", "json")
    assert run.json == {"models": "small", "groups": [], "conflicts": []}
