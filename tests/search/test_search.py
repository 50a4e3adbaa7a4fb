from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rules.search.filters import Filters
from rules.search.searching import prepare_search, search
from store.conversations.imported import add_conversations, set_conversation_scope
from store.formats.conversations import read_conversations
from store.ledger.changes import Dismiss, Edit, SetScope
from store.model.lens import Lens
from store.model.provenance import Label
from store.model.scope import Scope
from tests.evidence.logs import assistant, event, tool_result, user, write_json, write_log
from tests.search.support import KEY, ROWS, keys, row_id
from tests.support import NOOR, cite, decide, profile


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(*ROWS)


@pytest.mark.parametrize(
    ("query", "key", "marked"),
    [
        ("Who keeps a bee?", "bees", ["Keeps", "bees"]),
        ("sold", "bees", ["Sells"]),
        ("penicilin", "penicillin", ["penicillin"]),
        ("otyota", "car", ["Toyota"]),
        ("atorv", "statin", ["atorvastatin"]),
        ("atrova", "statin", ["atorvastatin"]),
        ("swimmi", "swim", ["Swimming"]),
        ("cafe sao lodz", "cafe", ["Café", "São", "Łódź"]),
        ("TOME\u0301", "cafe", ["Tomé"]),
        ("绿茶", "tea", ["绿茶"]),
        ("茶", "tea", ["茶"]),
        ("русский книга", "books", ["русские", "книги"]),
        ("किताबें", "hindi", ["किताबें"]),
        ("🐝", "hindi", ["🐝"]),
        ('"honey* AND (NEAR', "bees", ["honey"]),
    ],
)
def test_finds_and_marks(workspace, query, key, marked):
    hit = search(workspace, query).hits[0]
    assert (hit.row.key, [hit.text[start:end] for start, end in hit.spans]) == (key, marked)


@pytest.mark.parametrize("query", ["zzzzqq", "21", "?!", "\0", "money ", "ato "])
def test_finds_nothing(workspace, query):
    results = search(workspace, query)
    assert (results.hits, results.total, results.is_partial) == ([], 0, False)


def test_a_match_in_a_quote_is_shown_and_a_correction_is_told(workspace):
    results = search(workspace, "amoxicilin ")
    assert (results.hits[0].quote, results.hits[0].words) == ("amoxicillin gave me a rash", ("amoxicillin",))
    assert results.corrections == {"amoxicilin": "amoxicillin"} and "amoxicillin" in results.notes[0]


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.text(st.characters()) | st.sampled_from(['"', "tag:", "date:0000", "until:9999", "\ud800", "bee", "*"]))
)
def test_whatever_is_typed_is_a_query(workspace, parts):
    for query in ("".join(parts), " ".join(parts)):
        results = search(workspace, query)
        assert len(results.hits) == results.total <= len(ROWS)


def test_damaged_rows_are_searched(make_workspace):
    odd = profile(None, {"likes": "kayaks"}, 7, tags="x", evidence=[3, {"content": "half \ud83d kayak"}, {"source": 1}])
    assert search(make_workspace(odd, profile("", None), profile("a", "b" * 200_000)), "kayak").total == 1


def test_reranking_prefers_words_that_stand_together_in_the_text_itself(make_workspace):
    workspace = make_workspace(
        profile("a", "red roof tiles garden wall wine"),
        profile("b", "roof tiles garden wall", evidence=[cite("red wine")]),
        profile("c", "roof tiles garden wall red wine"),
    )
    assert keys(workspace, "red wine")[0] == "c"


def test_filters_and_counts(workspace):
    decide(workspace, Edit(row_id(workspace, "statin"), {"title": "Takes 40 mg of atorvastatin"}))
    assert search(workspace, "health", limit=1).counts == {
        "table": {"profile": 2, "schedule": 1},
        "tag": {"health": 3},
        "provenance": {"ml_inferred": 2, "human_labeled": 1},
        "actor": {},
        "date": {"2027-06": 1},
    }
    assert keys(workspace, "health", filters=Filters(tables=("schedule",))) == ["swim"]
    assert keys(workspace, "health provenance:human") == ["statin"]
    assert keys(workspace, "tag:food") == ["bees"]
    assert keys(workspace, "", filters=Filters(since=date(2020, 1, 1))) == ["swim", "move"]
    # Half past eleven in UTC is the next day in Lisbon.
    assert (keys(workspace, "date:2026-04"), keys(workspace, "until:2026-03")) == (["move"], [])
    assert keys(workspace, "table:bees") == ["bees"]


def test_meaning_finds_what_words_miss(make_workspace):
    workspace = make_workspace(*ROWS, models="small")
    before = search(workspace, "which automobile?")
    assert (before.hits, before.unembedded) == ([], len(ROWS))
    prepare_search(workspace)
    after = search(workspace, "which automobile?")
    assert (after.hits[0].row.key, after.hits[0].ranked_by.label, after.is_partial) == ("car", Label.ML_INFERRED, False)
    decide(workspace, Edit(row_id(workspace, "car"), {"title": "Plays the violin"}))
    assert keys(workspace, "musical instrument")[0] == "car"


@pytest.mark.parametrize("models", ["none", "small"])
def test_a_masked_secret_cannot_be_confirmed(make_workspace, tmp_path, models):
    def seen(secret, password):
        folder = tmp_path / password
        write_log(folder / "chat.jsonl", user(f"my token is {secret}"), tool_result(f"password: {password}"))
        row = profile("git", f"Token {secret}", f"The password is {password}", evidence=[cite(f"use {secret}")])
        workspace = make_workspace(*ROWS, row, models=models, sessions=folder)
        prepare_search(workspace)
        queries = [KEY, KEY[:12], KEY[4:-1] + "x", "Tulip77", "tuli", "password Tulip77"]
        return workspace, [search(workspace, q, within=kind).to_json() for q in queries for kind in ("rows", "turns")]

    workspace, with_it = seen(KEY, "Tulip77")
    assert with_it == seen("ghp_" + "Ab1" * 12, "Maple42")[1]
    assert all(
        b"tulip77" not in path.read_bytes().lower() for path in workspace.context.cache.file("x").parent.iterdir()
    )
    workspace.lens = Lens(unmask=True)
    assert keys(workspace, "Tulip77")[0] == "git"
    workspace.lens = Lens()
    assert search(workspace, "Tulip77").to_json()["hits"] == with_it[6]["hits"]


def test_out_of_scope_is_empty_with_a_note(workspace):
    decide(workspace, SetScope(row_id(workspace, "bees"), Scope("team")))
    workspace.lens = Lens(Scope("team"))
    results = search(workspace, "penicilin")
    assert (results.total, results.corrections) == (0, {}) and "scope (team)" in results.notes[0]
    assert keys(workspace, "") == ["bees"]
    decide(workspace, SetScope(row_id(workspace, "bees"), Scope("private")))
    assert keys(workspace, "bees") == []


def test_turns_are_those_of_the_logs_and_of_imports(make_workspace, tmp_path):
    log = write_log(tmp_path / "logs/chat.jsonl", user("I bought a kayak"), assistant("A kayak!"), tool_result("kayak"))
    workspace = make_workspace(profile("k", "Paddles", evidence=[cite("I bought a kayak")]), sessions=log.parent)
    assert search(workspace, "kayak", within="turns").counts["actor"] == {"assistant": 1, "tool": 1, "user": 1}
    assert search(workspace, "kayak", within="turns").hits[-1].turn.is_noise
    assert keys(workspace, "actor:user date:2027-02-20") == ["k"]
    events = write_json(tmp_path / "events.json", [event("the kayak leaks", visibility="team")])
    with workspace.store.writing() as transaction:
        add_conversations(transaction, [*read_conversations(events), *read_conversations(log)])

    def places():
        hits = search(workspace, "kayak actor:user", within="turns").hits
        return sorted((hit.turn.conversation, hit.turn.line) for hit in hits)

    assert places() == [("chat", 2), ("desk", 1)]
    workspace.lens = Lens(Scope("team"))
    assert places() == [("desk", 1)]
    set_conversation_scope(workspace.store, "desk", Scope("private"), NOOR)
    assert places() == []


def test_the_command(udm, workspace, tmp_path):
    store, before = workspace.store.path, workspace.store.path.read_bytes()
    run = udm("search", store, "green", "toyota", "--readonly", "--models", "none")
    assert run.code == 0 and "profile/car" in run.out and "1 of 1 matching row" in run.out
    (tmp_path / "q.txt").write_text("bees\n\nhealth\n")
    options = ["--models", "none", "--format", "json", "--table", "profile", "--limit", 1]
    lines = udm("search", store, "--queries", tmp_path / "q.txt", *options).out.splitlines()
    assert len(lines) == 3 and '"key": "bees"' in lines[0] and '"total": 2' in lines[2]
    assert store.read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [[], ["a", "--since", "May"], ["a", "--actor", "me"], ["--queries", "none.txt"], ["a", "--limit", "-1"]],
)
def test_the_command_refuses(udm, workspace, arguments):
    run = udm("search", workspace.store.path, *arguments)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)


def test_a_hit_warns_while_a_finding_about_its_truth_is_open(make_workspace, udm):
    workspace = make_workspace(profile("honey", "Sells honey"), profile("honey_price", "Honey price: TBD", "TODO"))
    ask = ("search", workspace.store.path, "honey", "--models", "none")

    def warnings():
        hits = udm(*ask, "--format", "json").json["hits"]
        return {hit["key"]: [each["rule"] for each in hit["warnings"]] for hit in hits}

    assert warnings() == {"honey": [], "honey_price": ["9.3"]}
    assert udm(*ask).out.count("may be untrue (9.3)") == 1
    decide(workspace, Dismiss(rule="9.3", row=row_id(workspace, "honey_price"), reason="It is to be set"))
    assert warnings() == {"honey": [], "honey_price": []}
