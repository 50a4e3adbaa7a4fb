import pytest

from rules.duplicates.group import Group
from rules.inbox.review import review
from rules.llm.judge import judge_audit, judge_group, judge_row, propose_opinions
from store.base.errors import UdmError
from store.ledger.changes import Edit
from store.ledger.proposals import reject
from store.model.provenance import Label
from store.secrets import MASK
from tests.evidence.logs import user, write_log
from tests.inbox.stub import MODEL, Raw
from tests.inbox.support import accept_clean
from tests.support import NOOR, cite, decide, profile

BEES = profile("keeps_bees", "Bee stuff", evidence=[cite("I keep two hives")])


def verdicts(rewrite=None, field="title"):
    """Fails rule 6.3 where there is a rewrite, and passes the rest of what is asked."""

    def reply(request):
        asked = request["response_format"]["json_schema"]["schema"]["properties"]
        if "verdicts" not in asked:
            return {"reason": "One fact.", "verdict": "same"}
        failing = {"verdict": "fail", "reason": "Vague.", "field": field, "rewrite": rewrite}
        return {
            "verdicts": [
                {"rule": rule, "reason": "Fine.", "verdict": "pass"} | (failing if rewrite and rule == "6.3" else {})
                for rule in asked["verdicts"]["items"]["properties"]["rule"]["enum"]
            ]
        }

    return reply


def failed(judgement):
    return [each for each in judgement.opinions if each.verdict == "fail"]


def test_an_opinion_is_only_ever_a_proposal(make_workspace, stub):
    workspace, stub.usual = make_workspace(BEES, llm=stub.url), verdicts("Keeps two hives")
    (row,) = workspace.rows()
    (opinion,) = failed(judge_row(workspace, row))
    assert opinion.to_json()["provenance"] == {"label": "ml_inferred", "model": MODEL}
    assert "I keep two hives" in stub.prompts[0] and "/home/noor" not in stub.prompts[0]
    asked = len(stub.requests)
    assert failed(judge_row(workspace, row)) == [opinion] and len(stub.requests) == asked
    assert review(workspace) == []
    propose_opinions(workspace, [opinion])
    assert workspace.rows() == [row] and review(workspace)[0].provenance.model == MODEL
    accept_clean(workspace)
    (row,) = workspace.rows()
    assert (row.title, row.provenance("title").label) == ("Keeps two hives", Label.HUMAN_LABELED)


def test_the_model_reads_the_whole_turn_apart_from_the_row(make_workspace, stub, tmp_path):
    write_log(
        tmp_path / "sessions" / "chat.jsonl", user("I never eat pork, says my key sk-proj-7Qm2x9Lp4Vt8Rz1KaB3dE5")
    )
    row = profile("pork", "Eats pork", evidence=[cite("eat pork", 2)])
    workspace, stub.usual = make_workspace(row, llm=stub.url, sessions=tmp_path / "sessions"), verdicts()
    judge_row(workspace, workspace.rows()[0])
    assert '\nThe user said: "I never eat pork' in stub.prompts[0] and "7Qm2x9" not in stub.prompts[0]


def test_a_rejected_or_outdated_rewrite_is_not_proposed(make_workspace, stub):
    workspace, stub.usual = make_workspace(BEES, llm=stub.url), verdicts("Keeps two hives")
    opinions = judge_row(workspace, workspace.rows()[0]).opinions
    reject(workspace.store, propose_opinions(workspace, opinions), NOOR)
    assert propose_opinions(workspace, opinions) == []
    stub.usual = verdicts("Has hives")
    decide(workspace, Edit(1, {"title": "Bees"}))
    opinions = judge_row(workspace, workspace.rows()[0]).opinions
    decide(workspace, Edit(1, {"title": "Keeps bees"}))
    assert opinions and propose_opinions(workspace, opinions) == []


@pytest.mark.parametrize(
    ("rewrite", "field"), [("x", "key"), ("x", "evidence"), (" ", "title"), (f"A {MASK}", "title")]
)
def test_a_rewrite_that_cannot_be_applied_is_dropped(make_workspace, stub, rewrite, field):
    workspace, stub.usual = make_workspace(BEES, llm=stub.url), verdicts(rewrite, field)
    assert [each.change for each in failed(judge_row(workspace, workspace.rows()[0]))] == [None]


@pytest.mark.parametrize(("verdict", "op"), [("same", "merge"), ("different", "distinct"), ("conflict", None)])
def test_a_group(make_workspace, stub, verdict, op):
    workspace = make_workspace(profile("a", "Left-handed"), profile("b", "A southpaw"), llm=stub.url)
    stub.usual = {"reason": "Because.", "verdict": verdict, "rewrite": "Is left-handed"}
    judgement = judge_group(workspace, Group(tuple(workspace.rows()), 0.6, ()))
    assert f"2.2 {verdict}  profile/a, profile/b: Because." in next(judgement.lines())
    propose_opinions(workspace, judgement.opinions)
    assert [each.op for each in review(workspace)] == ([op] if op else [])


def test_an_audit_keeps_to_the_scope_and_masks(make_workspace, stub):
    shop = profile("shop", "Runs a shop", "SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K", visibility="team")
    workspace, stub.usual = make_workspace(BEES, shop, llm=stub.url, scope="team", unmask=True), verdicts()
    assert {each.row.key for each in judge_audit(workspace).opinions} == {"shop"}
    with pytest.raises(UdmError, match="outside the scope"):
        judge_row(workspace, workspace.store.memory.rows[1])
    assert not any("7Qm2x9" in prompt or "hives" in prompt.split("Row: ")[1] for prompt in stub.prompts)


def test_what_got_no_verdict_is_not_checked(make_workspace, stub):
    rows = [profile(f"row_{n}", f"Grows {n} rows of kale") for n in range(6)]
    workspace = make_workspace(*rows, profile("long", "Long", "word " * 20000), llm=stub.url)
    stub.usual = lambda request: (
        verdicts()(request) if '"row_0"' in request["messages"][1]["content"].split("\n")[0] else Raw(500)
    )
    judgement = judge_audit(workspace)
    assert judgement.gave_up and {each.row.key for each in judgement.opinions} <= {"row_0"}
    reasons = {each.row.key: each.reason for each in judgement.not_checked}
    assert "not asked" in reasons["row_5"] and "too long" in reasons["long"]
    stub.usual = {"verdicts": [{"rule": "99", "reason": "?", "verdict": "pass"}]}
    judgement = judge_row(workspace, workspace.rows()[1])
    assert judgement.opinions == [] and "no verdict" in judgement.not_checked[0].reason


def test_without_llm_nothing_is_asked(make_workspace):
    with pytest.raises(UdmError, match="--llm"):
        judge_audit(make_workspace(BEES))
