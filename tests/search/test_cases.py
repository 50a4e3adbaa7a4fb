import json
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rules.recall.case_files import read_case
from store.base.errors import UdmError
from store.db.cache import cache_root
from tests.inbox.stub import MODEL, Raw, Stub

CRITERIA = "Names both boats, with the berths MB-4471 and MB-9902, and asks which one is meant."


def talk(name, day, *texts):
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return {"conversation_id": name, "timestamp": f"2027-01-{day:02} 10:00:00", "messages": messages}


CASE = {
    "test_id": "layer2_boats",
    "category": "layer2",
    "user_question": "Where is my boat moored?",
    "evaluation_criteria": CRITERIA,
    "conversation_histories": [
        talk("sloop", 1, "I want my boat moored here", "Where is the boat now?", "My boat is at sea", "Take MB-4471."),
        talk("dinghy", 2, "My second boat must be moored, at MB-9902", "Which boat?", "The small boat", "Done."),
        talk("dentist", 3, "I need a filling", "That is $180, code DX-1188.", "My password is Tulip77", "Thanks."),
    ],
}


@pytest.fixture
def run_case(udm, tmp_path):
    def run(*options, **changes):
        (tmp_path / "cases").mkdir(exist_ok=True)
        (tmp_path / "cases/boats.yaml").write_text(yaml.safe_dump(CASE | changes))
        return udm("recall", "--cases", tmp_path / "cases", "--models", "none", *options)

    return run


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setattr("rules.base.http.FIRST_WAIT_SECONDS", 0.001)
    with Stub() as server:
        yield server


def texts(run):
    return [hit["text"] for hit in run.json["cases"][0]["hits"]]


@pytest.mark.parametrize("models", ["none", "small"])
def test_new_values_on_the_subject_come_first_and_nothing_stays_behind(run_case, models):
    run = run_case("--limit", 2, "--format", "json", "--models", models)
    assert sorted(texts(run)) == ["My second boat must be moored, at MB-9902", "Take MB-4471."]
    assert run.json["layers"] == [{"layer": 2, "cases": 1, "scored": 1, "recall": 1.0}]
    assert not list(cache_root().rglob("*.db"))


def test_retrieval_sees_neither_criteria_nor_facts(run_case, tmp_path):
    options = ("--limit", 2, "--format", "json")
    plain = run_case(*options)
    (tmp_path / "required_facts.json").write_text(json.dumps({"layer2_boats": {"required_facts": ["$180", "MB-4471"]}}))
    other = run_case(*options, evaluation_criteria="The filling, $180, DX-1188", title="dentist")
    assert texts(other) == texts(plain)
    assert [other.json["cases"][0][name] for name in ("recall", "missing")] == [0.5, ["$180"]]


def test_a_case_without_facts_is_not_scored_and_its_shortfalls_are_noted(run_case):
    out = run_case(category="layer1", evaluation_criteria="").out
    assert (
        "not scored" in out and "layer 1 asks for 1" in out and "sloop (2)" in out and "no evaluation criteria" in out
    )


def test_hits_are_masked_unless_asked(run_case):
    assert "Tulip77" not in run_case("--format", "json").out
    assert "My password is Tulip77" in texts(run_case("--format", "json", "--unmask"))


def model(request):
    prompt = "\n".join(message["content"] for message in request["messages"])
    if "Criteria:" in prompt:
        return {"passed": "Answer:\nAt MB-9902" not in prompt, "reason": "It names one berth."}
    if "Memories:" in prompt:
        return {"answer": "At MB-9902"}
    fact = {"text": "User moors a boat at MB-9902.", "quote": "moored, at MB-9902", "message": 1}
    return {"factoids": [fact | {"category": "travel", "domain": "play"}] if "MB-9902" in prompt else []}


def test_a_model_extracts_answers_from_memory_and_judges(run_case, stub):
    stub.usual = model
    (case,) = run_case("--llm", stub.url, "--format", "json").json["cases"]
    assert [hit["text"] for hit in case["hits"]] == ["User moors a boat at MB-9902."]
    assert (case["recall"], case["answer"], case["verdict"]["status"]) == (0.5, "At MB-9902", "failed")
    assert case["verdict"]["provenance"] == {"label": "ml_inferred", "model": MODEL}
    *extracting, answering, judging = stub.prompts
    assert CRITERIA in judging and "User moors a boat" in answering and "MB-4471" not in answering
    assert not any(CRITERIA in each or CASE["user_question"] in each or "Tulip77" in each for each in extracting)


def test_a_judge_that_fails_leaves_the_case_not_checked(run_case, stub):
    stub.usual = lambda request: "no idea" if "Criteria:" in str(request["messages"]) else model(request)
    assert "0 passed, 0 failed, 1 not checked" in run_case("--llm", stub.url).out
    stub.usual = Raw(500)
    run = run_case("--llm", stub.url)
    assert run.code == 2 and "--llm" in run.err


@pytest.mark.parametrize(
    ("changes", "pointer"),
    [
        ({"user_question": []}, "/user_question"),
        ({"category": "hard", "test_id": "a"}, "/category"),
        ({"conversation_histories": [{"messages": [{"role": "user"}]}]}, "/0/messages/0/content"),
    ],
)
def test_a_malformed_case_is_refused_with_its_pointer(run_case, changes, pointer):
    run = run_case(**changes)
    assert run.code == 2 and pointer in run.err


@pytest.mark.parametrize("histories", [[], [talk("a", 1)], [talk("a", 1, "?")], [talk("a", 1, "hello")]])
def test_a_case_with_next_to_nothing_runs(run_case, histories):
    assert run_case("--format", "json", conversation_histories=histories).json["cases"][0]["recall"] is None


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 1200), st.integers(0, 60), st.binary(max_size=4) | st.sampled_from([b"[]", b"\n- ", b": "]))
def test_a_damaged_case_is_read_or_refused(tmp_path, start, length, junk):
    whole, path = yaml.safe_dump(CASE).encode(), Path(tmp_path, "case.yaml")
    path.write_bytes(whole[:start] + junk + whole[start + length :])
    try:
        case = read_case(path)
        assert case.shortfalls() and all(fact in case.criteria for fact in case.stated_facts())
    except UdmError as error:
        assert path.name in str(error)
