import json

import pytest

from rules.assistant.checking import check, remember
from rules.assistant.recalling import recall
from rules.inbox.review import review
from store.base.progress import Progress
from store.ledger.changes import Delete
from store.ledger.proposals import reject
from store.ledger.undo import undo
from tests.assistant.support import curated
from tests.evidence.logs import assistant, findings, user, write_log
from tests.search.support import KEY, row_id
from tests.support import NOOR, NOW, cite, decide, fill, profile


def verdict(workspace, text, quote=None):
    return check(workspace, text, quote, progress=Progress()).verdict


@pytest.mark.parametrize(
    ("text", "expected", "keys"),
    [
        ("Plays the viola in a quartet", "ok", []),
        ("Keeps two beehives.", "duplicate", ["bees"]),
        ("Takes 40 mg of atorvastatin", "conflict", ["statin"]),
        ("Rents an allotment in Cabra", "refused", ["allotment"]),
        (f"Her token is {KEY}", "refused", []),
        ("HEARTBEAT_OK", "refused", []),
        ("Likes long walks. " * 200, "refused", []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_command_answers_and_writes_nothing(make_workspace, udm, text, expected, keys):
    store = curated(make_workspace).store
    before = store.mark()
    run = udm("check", store.path, text, "--models", "none", "--unmask", "--format", "json")
    assert (run.json["verdict"], [row["key"] for row in run.json["rows"]]) == (expected, keys)
    assert (run.code, bool(run.json["reasons"])) == ((0, False) if expected == "ok" else (1, True))
    assert KEY not in run.out and store.mark() == before


def test_an_empty_text_is_an_error(make_workspace, udm):
    run = udm("check", make_workspace().store.path, " ")
    assert (run.code, run.err) == (2, "udm-tui: The text is empty.\n")


def test_a_quote_is_held_against_the_text(make_workspace):
    workspace = make_workspace(models="small")
    assert verdict(workspace, "Does not eat meat", "I never eat meat") == "ok"
    assert verdict(workspace, "Eats meat", "I never eat meat") == "refused"
    assert verdict(workspace, "Owns a sailing boat", "It rained all weekend") == "review"


def test_a_deletion_holds_in_other_words_until_it_is_undone(make_workspace):
    workspace = curated(make_workspace, models="small")
    assert verdict(workspace, "Has an allotment plot in Cabra") == "refused"
    assert verdict(workspace, "Her dentist is in Cabra") == "ok"
    undo(workspace.store, NOOR)
    assert verdict(workspace, "Has an allotment plot in Cabra") == "duplicate"


def test_x3_finds_a_deleted_row_that_comes_back_in_other_words(make_workspace):
    workspace = curated(make_workspace, models="small")
    fill(workspace.store, [profile("plot", "Has an allotment plot in Cabra"), profile("gp", "Her dentist is in Cabra")])
    assert [(each.row.key, each.disputes_row) for each in findings(workspace, "X3")] == [("plot", True)]


def test_deleting_a_vague_row_says_nothing_against_an_exact_one(make_workspace):
    workspace = make_workspace(profile("pet", "Has a pet"), models="small")
    decide(workspace, Delete(row_id(workspace, "pet")))
    assert verdict(workspace, "Has a greyhound called Biscuit") == "ok"
    assert verdict(workspace, "The user owns a pet") == "refused"


def test_another_fact_from_a_deleted_rows_quote_is_left_to_a_person(make_workspace):
    quote = "I have a van and I play the viola"
    workspace = make_workspace(profile("van", "Has a van", evidence=[cite(quote)]))
    decide(workspace, Delete(row_id(workspace, "van")))
    assert [verdict(workspace, text, quote) for text in ("Has a van", "Plays the viola")] == ["refused", "review"]


def test_deleting_one_of_two_copies_says_nothing_against_the_fact(make_workspace):
    workspace = make_workspace(profile("tea", "Prefers oolong tea"), profile("tea_again", "Prefers oolong tea"))
    decide(workspace, Delete(row_id(workspace, "tea_again")))
    assert verdict(workspace, "Prefers oolong tea") == "duplicate"


def test_a_proposal_waits_once_and_stays_rejected(make_workspace):
    workspace = make_workspace(models="small")
    number = remember(workspace, "Owns a red camper van", "I own a red camper van", None, Progress())["proposal"]
    assert verdict(workspace, "Has a red camper van") == "duplicate"
    assert [each.why_left for each in review(workspace)] == [None]
    reject(workspace.store, [number], NOOR)
    assert verdict(workspace, "Has a red camper van") == "refused"


@pytest.mark.parametrize(
    "text", ["Was treated for gout at Beaumont Hospital", "was treated for GOUT at Beaumont hospital."]
)
def test_purged_text_is_refused_and_never_repeated(make_workspace, udm, text):
    path = make_workspace(profile("gout", "Was treated for gout at Beaumont Hospital")).store.path
    assert udm("purge", path, "profile/gout", "--yes", "--by", "Noor", "--models", "none").code == 0
    run = udm("check", path, text, "--models", "none", "--format", "json")
    assert run.json["verdict"] == "refused"
    assert "gout" not in json.dumps(run.json).lower() and "Beaumont" not in run.out


def test_what_passed_is_filed_approved_and_recalled(make_workspace, udm):
    workspace = make_workspace(profile("bees", "Keeps two beehives"))
    remember(workspace, "Is allergic to penicillin", "I am allergic to penicillin", "chat", Progress())
    remember(
        workspace, "Eye test on 4 June 2027 at 14:30", "I have an eye test on 4 June 2027 at 14:30", None, Progress()
    )
    for which in ("--all", 2):
        udm("approve", workspace.store.path, which, "--by", "Noor", "--models", "none", "--now", NOW)
    workspace.store.refresh()
    assert [(row.table, row.tags) for row in workspace.rows()[1:]] == [
        ("profile", ["health"]),
        ("schedule", []),
    ]
    assert recall(workspace, "penicillin", 1, Progress())["hits"][0]["quote"] == "I am allergic to penicillin"


def test_recall_looks_past_many_withheld_rows_and_keeps_its_limit(make_workspace):
    noise = [profile(f"beat_{n}", "Green tea HEARTBEAT_OK", "Green tea") for n in range(70)]
    sound = [
        profile(f"tea_{n}", f"Drinks {kind} tea after a long walk") for n, kind in enumerate(("mint", "black", "iced"))
    ]
    answer = recall(make_workspace(*noise, *sound), "green tea", 2, Progress())
    assert ([hit["key"][:3] for hit in answer["hits"]], answer["withheld"]) == (["tea", "tea"], 70)


def test_a_cited_turn_that_is_the_assistants_is_refused(make_workspace, tmp_path):
    write_log(tmp_path / "logs/chat.jsonl", user("I swim before work"), assistant("You could take up fencing"))
    workspace = make_workspace(sessions=tmp_path / "logs")

    def cited(text, quote, line, session="chat"):
        return check(workspace, text, quote, cite(quote, line, session)["source"], progress=Progress()).verdict

    assert cited("Swims before work", "I swim before work", 2) == "ok"
    assert cited("Swims before work", "I swim before work", 3) == "ok"
    assert cited("Swims before work", "I swim before work", 2, "not_written_yet") == "review"
    assert cited("Takes up fencing", "You could take up fencing", 3) == "refused"
    uncited = check(workspace, "Swims before work", "I swim before work", progress=Progress())
    assert uncited.change.set["evidence"][0]["source"].endswith("chat.jsonl#L2")
