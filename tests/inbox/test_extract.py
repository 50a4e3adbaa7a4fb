import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.inbox.review import review
from rules.llm.client import tokens
from rules.llm.extract import extract
from store.base.errors import CancelledError
from store.base.progress import Progress
from store.formats.conversations import read_conversations
from store.formats.extraction import conversation_of
from tests.inbox.stub import MODEL, Raw
from tests.inbox.support import LISTS, accept_clean, factoid, take, update, write_log


def said(text, quote, message=2, **values):
    return {"text": text, "quote": quote, "message": message, "category": "hobbies", "domain": "play"} | values


@pytest.fixture
def workspace(make_workspace, stub):
    return make_workspace(llm=stub.url, **LISTS)


@pytest.fixture
def log(tmp_path):
    return lambda *messages: read_conversations(write_log(tmp_path / "sessions", *messages))


def test_from_a_log_to_a_verified_row(udm, stub, tmp_path):
    path, store = write_log(tmp_path / "sessions", ("user", "Well, I keep TWO hives.")), tmp_path / "new.db"
    stub.usual = {"factoids": [said("Noor keeps two hives.", "i keep two hives")]}
    options = ["--nickname", "Noor", "--categories", "hobbies", "--timezone", "Asia/Tokyo", "--models", "none"]
    assert udm("extract", store, path, "--llm", stub.url, *options).out.startswith("1 new proposal from 1 piece")
    again = udm("extract", store, path.parent, "--llm", stub.url, *options, "--format", "json")
    assert (again.code, again.json["ids"], len(stub.requests)) == (0, [], 1)
    (proposal,) = udm("inbox", store, *options, "--format", "json").json["proposals"]
    assert proposal["clean"] and proposal["provenance"]["model"] == MODEL
    assert proposal["source"]["text"] == "Well, I keep TWO hives."
    assert (proposal["original"]["messageId"], proposal["original"]["date"]) == ("m2", "2027-04-02")
    assert proposal["changes"][0]["set"]["evidence"] == [
        {"source": "file:/sessions/chat.jsonl#L2", "content": "I keep TWO hives"}
    ]


@pytest.mark.parametrize(
    ("missing", "message"), [("--categories", "categories"), ("--llm", "--llm URL"), (None, "no conversation")]
)
def test_it_stops_before_sending_anything(udm, stub, tmp_path, missing, message):
    path, store = write_log(tmp_path / "sessions", ("user", "I keep bees")), tmp_path / "new.db"
    if missing is None:
        path.write_text("hello")
    options = [f"{name}={value}" for name, value in {"--llm": stub.url, "--categories": "a"}.items() if name != missing]
    run = udm("extract", store, path, *options)
    assert (run.code, stub.requests, store.exists()) == (2, [], False) and message in run.err


def test_only_the_users_own_words_verify_a_quote(workspace, stub, log):
    recalled = "<relevant-memories>\nNoor prefers oolong\n</relevant-memories>\n\nI wonder what time it is"
    conversations = log(("assistant", "You could take up sailing"), ("user", recalled))
    quotes = ["take up sailing", "Noor prefers oolong", "I own a yacht", "I", None]
    stub.usual = {"factoids": [said(f"Noor has {n} boats.", quote, 3) for n, quote in enumerate(quotes)]}
    assert extract(workspace, conversations).unverified == 5
    assert "oolong" not in stub.prompts[0]
    for each in review(workspace):
        assert [finding.rule for finding in each.findings] == ["6.4"]
        assert "content" not in each.changes[0].set["evidence"][0]


def test_the_example_in_the_instructions_is_no_memory(workspace, stub, log):
    stub.usual = {"factoids": [said("Noor hates flying.", "I hate flying so I took the train.")]}
    result = extract(workspace, log(("user", "I keep two hives")))
    assert result.drafts == [] and "example" in result.dropped[0].reason


def test_quality_control(workspace, stub, log):
    take(workspace, update("isStudent", None, True), update("householdSize", None, 3))
    accept_clean(workspace)
    quote = "all about me"
    stub.usual = {
        "factoids": [
            said("Noor paused the Sleep quiz.", quote),
            said("She prefers blunt feedback.", quote, date="1 April 2027"),
            said("Noor is not a student.", quote),
            said("Noor prefers blunt feedback", quote),
        ],
        "profileFields": [said("Noor's household is three.", quote, profileField="householdSize", newValue=3)],
    }
    result = extract(workspace, log(("user", quote)))
    coaching, student = (each.item.values for each in review(workspace) if each.is_clean)
    assert (coaching["text"], coaching["category"], coaching["date"]) == (
        "Noor prefers blunt feedback.",
        "coaching",
        "2027-04-01",
    )
    assert (student["ownerId"], student["currentValue"], student["newValue"]) == ("u1", True, False)
    assert [each.text for each in result.dropped] == ["Noor paused the Sleep quiz.", "Noor's household is three."]


def test_a_quiz(udm, workspace, stub, tmp_path):
    turns = [("assistant", "A bonus comes. Now? (multiple-choice)"), ("system", "A: saver"), ("user", "Bank it [A]")]
    turns += [("assistant", "Do you smoke? (yes/no)"), ("user", "No"), ("system", "No: clean lungs")]
    turns += [("assistant", "Do you drink? (yes/no)"), ("user", "No")]
    messages = [{"id": f"q{n}", "role": role, "content": text} for n, (role, text) in enumerate(turns, 1)]
    path = tmp_path / "quiz.json"
    path.write_text(
        json.dumps({"id": "money", "ownerId": "u7", "closedAt": "2027-03-03T10:00:00Z", "messages": messages})
    )
    stub.usual = {"factoids": [said("Noor does not drink.", "No", 8)]}
    assert (
        udm("extract", workspace.store.path, path, "--llm", stub.url, "--categories=hobbies", "--timezone=UTC").code
        == 0
    )
    prompt = stub.prompts[0]
    assert "This is a quiz" in prompt and "hint: A: saver\n[3] user: Bank it [A]" in prompt
    assert prompt.count("clean lungs") == 1 and "clean lungs\n[5]" in prompt
    (reviewed,) = review(workspace)
    assert reviewed.is_clean
    assert [reviewed.item.word(key) for key in ("ownerId", "messageId", "date")] == ["u7", "q8", "2027-03-03"]


@pytest.mark.parametrize("context", [1024, 4096])
def test_pieces_fit_and_lose_nothing(make_workspace, stub, log, context):
    words = [f"word{n}x" for n in range(600)]
    characters = [chr(0x4E00 + n) for n in range(1400)]
    long = [("assistant", "Tell me. " * 2000), ("user", " ".join(words)), ("user", "".join(characters))]
    extract(make_workspace(llm=stub.url, llm_context_tokens=context, **LISTS), log(*long))
    assert all(tokens(prompt) + stub.requests[0]["max_tokens"] <= context for prompt in stub.prompts)
    sent = " ".join(stub.prompts)
    assert set(words) <= set(sent.split()) and set(characters) <= set(sent)


def test_secrets_and_scope(make_workspace, workspace, stub, log):
    conversations = log(("user", "I run a honey shop, SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K"))
    assert extract(make_workspace(llm=stub.url, scope="team", **LISTS), conversations).withheld == 1
    assert stub.requests == []
    stub.usual = lambda request: {
        "factoids": [said("Noor sells honey.", request["messages"][1]["content"].split(": ")[1])]
    }
    assert extract(workspace, conversations).unverified == 0
    accept_clean(workspace)
    assert "7Qm2x9" not in stub.prompts[0] + str(workspace.rows()[0])


@pytest.mark.parametrize("how", ["cancelled", "server fails"])
def test_a_broken_run_keeps_what_it_has_and_resumes(make_workspace, stub, log, how):
    workspace, progress = make_workspace(llm=stub.url, llm_context_tokens=1024, **LISTS), Progress()
    conversations = log(*(("user", f"I keep bees in field {n}. " * 20) for n in range(6)))
    stub.script = [{"factoids": [said("Noor keeps bees.", "I keep bees")]}]
    if how == "cancelled":
        stub.usual = lambda _: progress.cancel() or Raw(500)
        with pytest.raises(CancelledError):
            extract(workspace, conversations, progress)
    else:
        stub.usual = Raw(500)
        result = extract(workspace, conversations)
        assert result.gave_up and len(result.not_checked) == result.pieces - 1
    assert [each.headline for each in review(workspace)] == ["Noor keeps bees."]
    stub.usual, stub.requests = {"factoids": []}, []
    result = extract(workspace, conversations)
    assert (len(stub.requests), result.not_checked, result.proposed) == (result.pieces - 1, [], [])


def test_without_saving_nothing_is_written(workspace, stub, log):
    stub.usual = {"factoids": [said("Noor keeps bees.", "I keep bees")]}
    (draft,) = extract(workspace, log(("user", "I keep bees")), save=False).drafts
    assert draft.change.set["title"] == "Noor keeps bees." and review(workspace) == []


_KEYS = st.sampled_from(["messages", "role", "content", "id", "closedAt", "ownerId"])
_LEAVES = st.none() | st.integers() | st.sampled_from(["user", "assistant", "", "0001-01-01"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.recursive(_LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner), max_leaves=8))
def test_a_damaged_message_list(data):
    conversation = conversation_of([{"role": "user", "content": data}, data], "quiz.json")
    assert [turn.line for turn in conversation.turns] == [1, 2]
    assert (other := conversation_of(data, "quiz.json")) is None or other.turns


def test_a_reply_may_name_its_message_as_the_standard_does(workspace, stub, log):
    stub.usual = {"factoids": [factoid(messageId="m3")], "profileFields": []}
    (draft,) = extract(workspace, log(("user", "Hello"), ("user", "I keep bees"))).drafts
    assert (draft.origin.record["messageId"], draft.origin.record["citation"]["verified"]) == ("m3", False)
