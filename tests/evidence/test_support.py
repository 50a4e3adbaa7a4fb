"""Rule X6 with the real models. The exact comparisons are in tests/rules/cases/support.yaml."""

import json

import pytest

from rules.base.settings import Settings
from rules.models.models import Models
from rules.replay.viewing import evidence_of
from rules.review.consequences import consequences, ready_fixes
from rules.review.listing import Query, findings_of
from rules.support.judge import judge
from rules.support.judgement import Said, Support
from store.base.progress import Progress
from store.db.cache import Cache
from store.ledger.changes import Edit
from tests.evidence.logs import assistant, findings, user, write_log
from tests.support import HELD_OUT, cite, profile
from tests.tools.support_cases import cases_in


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    loaded = Models(Settings(), Cache(tmp_path_factory.mktemp("models") / "cache" / "stores" / "one"), pytest.fail)
    loaded.load()
    return loaded


@pytest.fixture
def context(make_workspace, models):
    context = make_workspace(models="small").context
    context.models = models
    return context


@pytest.fixture
def cited(make_workspace, tmp_path):
    """cited(title, quote, *turns): a workspace with one row, which cites the last turn."""

    def make(title, quote, *turns, **settings):
        write_log(tmp_path / "sessions" / "chat.jsonl", *turns)
        row = profile("the_row", title, evidence=[cite(quote, len(turns) + 1)])
        return make_workspace(row, sessions=tmp_path / "sessions", **{"models": "small"} | settings)

    return make


@pytest.mark.parametrize(
    ("memory", "words", "kind", "marked"),
    [
        ("Has eczema", "my lodger has eczema", "other_person", "my lodger"),
        ("Eats pork", "I never eat pork", "contradicted", "never"),
        ("Wants news at breakfast", "I don't want news at breakfast", "contradicted", "don't"),
        ("Earns 46,000", "I'm on 36,000", "contradicted", "36,000"),
        ("Allergic to peanuts", "I'm allergic to eggs", "contradicted", "eggs"),
        ("Is moving to Norway", "if I were rich I'd move to Norway", "not_asserted", "if"),
        ("Went swimming", "meant to swim but didn't", "not_asserted", None),
        ("Has tinnitus", "Is tinnitus curable?", "not_asserted", None),
        ("Is a worrier", "check this letter for typos", "unsupported", "worrier"),
    ],
)
def test_each_kind_of_fault_has_its_reason(context, memory, words, kind, marked):
    answer = judge(memory, Said(words), context)
    assert (answer.support, answer.kind) == (Support.NOT_SUPPORTED, kind)
    assert marked is None or marked in answer.written + answer.spoken


@pytest.mark.parametrize(
    ("memory", "words"),
    [
        ("Lodger has eczema", "my lodger has eczema"),
        ("Hates jogging", "I told Rui that I hate jogging"),
        ("Is fine with late calls", "I don't mind late calls"),
        ("Has two sons", "both my boys"),
        ("Has a piano", "who could tune my piano?"),
        ("Keeps bees", "we keep two hives"),
    ],
)
def test_look_alikes_are_left(context, memory, words):
    assert not judge(memory, Said(words), context).is_fault


def test_held_out_plain_cases(context):
    cases = cases_in(HELD_OUT / "support.txt")
    flagged = {True: [], False: []}
    for memory, said, name, kind in cases:
        flagged[kind is not None].append(judge(memory, said, context, name).is_fault)
    assert sum(flagged[True]) >= 0.85 * len(flagged[True])
    assert sum(flagged[False]) <= 0.08 * len(flagged[False])


@pytest.mark.parametrize(("answer", "count"), [("yes, I am", 0), ("no, never was", 1)])
def test_an_answer_is_read_with_its_question(cited, answer, count):
    workspace = cited("Is a beekeeper", answer, assistant("Are you a beekeeper?"), user(answer))
    assert len(findings(workspace, "X6")) == count


def test_a_row_may_rest_on_two_messages_in_a_row(cited):
    turns = user("I adopted a greyhound last spring"), user("she is called Juno")
    assert findings(cited("Has a greyhound called Juno", "she is called Juno", *turns), "X6") == []


def sent_by(name, number, words, **more):
    about = json.dumps({"sender_id": number, "sender": name} | more, indent=2)
    return user(f"Conversation info (untrusted metadata):\n```json\n{about}\n```\n\n{words}")


@pytest.mark.parametrize(
    ("title", "turn", "kinds"),
    [
        ("Is vegan", sent_by("Rui", "2", "I am vegan", is_group_chat=True), ["other_person"]),
        ("Is vegan", user("[Telegram Family id:-100 2027-02-20 09:00 UTC] Rui (2): I am vegan"), ["other_person"]),
        ("Rui is vegan", sent_by("Rui", "2", "I am vegan", is_group_chat=True), []),
        ("Is vegan", sent_by("Noor", "1", "I am vegan", is_group_chat=True), []),
        ("Is vegan", sent_by("N. Haddad", "7", "I am vegan"), []),
    ],
)
def test_in_a_group_chat_another_senders_words_are_not_the_users(cited, title, turn, kinds):
    workspace = cited(title, "I am vegan", turn, nickname="Noor", models="none")
    assert [each.flag.kind for each in findings(workspace, "X6")] == kinds


def test_without_a_nickname_the_user_is_who_writes_in_private(cited, tmp_path):
    write_log(tmp_path / "sessions" / "private.jsonl", sent_by("Noor", "1", "hello"))
    workspace = cited("Is vegan", "I am vegan", sent_by("Rui", "2", "I am vegan", is_group_chat=True), models="none")
    assert "“Rui” said it" in findings(workspace, "X6")[0].message


def test_the_verdict_and_the_support_are_told_apart(cited, udm, tmp_path):
    workspace = cited("Drinks alcohol", "drink alcohol", user("Thanks, but I don't drink alcohol"))
    options = (workspace.store.path, "profile/the_row", "--sessions", tmp_path / "sessions")
    shown = udm("show", *options, "--format", "json").json
    (entry,) = shown["evidence"]
    assert (entry["verdict"], entry["support"]["result"]) == ("verified", "not_supported")
    ((start, end),) = entry["turns"][0]["marks"]
    assert entry["turns"][0]["text"][start:end] == "don't"
    assert [(each["rule"], each["kind"]) for each in shown["findings"] if each["severity"] == "high"] == [
        ("X6", "contradicted")
    ]
    assert "Does not support the row" in udm("pack", *options).out


def test_a_misquotation_is_one_finding(cited):
    workspace = cited("Takes 40 mg at night", "I take 40 mg at night", user("I take 20 mg at night"))
    assert (len(findings(workspace, "6.4")), findings(workspace, "X6")) == (1, [])


def test_an_edit_is_checked_in_its_preview(cited):
    workspace = cited("Avoids pork", "I never eat pork", user("I never eat pork"))
    workspace.audit.run()
    plan = workspace.plan([Edit(workspace.find("profile/the_row").id, {"title": "Eats pork"})])
    caused = consequences(workspace, plan.rows, plan.decisions, progress=Progress()).effect.caused
    assert "X6" in {each.rule for each in caused}


def test_an_edit_that_is_untrue_in_another_way_is_not_passed_in_silence(cited):
    workspace = cited("Eats pork", "eat pork", user("I never eat pork"))
    workspace.audit.run()
    plan = workspace.plan([Edit(workspace.find("profile/the_row").id, {"title": "Loves roast pork"})])
    effect = consequences(workspace, plan.rows, plan.decisions, progress=Progress()).effect
    assert [each.rule for each in effect.left] == ["X6"]


def test_a_contradiction_is_no_fault_of_tone(make_workspace):
    row = profile("allergy", "Food allergy", "Reacts badly to peanuts.", evidence=[cite("I'm allergic to eggs")])
    workspace = make_workspace(row, models="small")
    (finding,) = findings(workspace, "X6")
    assert ("peanuts" in finding.flag.marks, finding.flag.field, findings(workspace, "3.3")) == (True, "summary", [])


def test_a_row_that_may_be_untrue_is_not_tidied_unread(make_workspace):
    row = profile("eats_pork", "Eats pork", tags=["Food"], evidence=[cite("I never eat pork")])
    workspace = make_workspace(row, models="none")
    workspace.audit.run()
    found = findings_of(workspace, workspace.find("profile/eats_pork").id, Query())
    assert found[0].rule == "X6"
    assert {fix.doubt for fix in ready_fixes(workspace, found, Progress())} == {"may be untrue: X6 is open"}


def test_a_doubt_is_listed_and_is_no_finding(cited, udm, tmp_path):
    words = "eu não bebo café à noite porque não consigo dormir"
    workspace = cited("Avoids coffee in the evening", words, user(words))
    audit = udm("--readonly", workspace.store.path, "--sessions", tmp_path / "sessions", "--format", "json").json
    rule = next(each for each in audit["rules"] if each["id"] == "X6")
    assert (rule["status"], rule["findings"], rule["doubtful"][0]["kind"]) == ("passed", [], "other_language")
    options = ("--readonly", workspace.store.path, "--sessions", tmp_path / "sessions")
    assert "add --doubtful" in udm(*options).out
    assert "the translation cannot be checked" in udm(*options, "--doubtful").out


def test_without_models_it_says_what_it_could_not_check(cited, udm):
    workspace = cited("Is a worrier", "check this letter", user("check this letter"), models="none")
    (view,) = evidence_of(workspace, workspace.find("profile/the_row"))
    assert (view.verdict, view.support.support) == ("verified", Support.NOT_CHECKED)
    audit = udm("--readonly", workspace.store.path, "--models", "none", "--format", "json").json
    assert {"X6", "6.6"} <= {each["id"] for each in audit["rules"] if "meaning" in each.get("reason", "")}


def test_a_secret_in_the_turn_stays_out_of_the_finding(cited):
    workspace = cited("Eats pork", "eat pork", user("I never eat pork, API_KEY=fake-7Qm2x9Lp4Vt8Rz1K"), models="none")
    (finding,) = findings(workspace, "X6")
    assert "7Qm2" not in json.dumps(finding.to_json())
