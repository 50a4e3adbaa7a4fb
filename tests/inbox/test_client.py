import json
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from rules.base.http import ATTEMPTS
from rules.base.settings import Settings
from rules.llm.client import PATIENCE, Client, Question, UnansweredError
from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.db.cache import Cache
from tests.inbox.stub import DROP, HANG, MODEL, Raw, Stub

YES = {"yes": True}


class Reply(BaseModel):
    yes: bool


@pytest.fixture
def connect(stub, tmp_path):
    stub.usual = YES
    cache = Cache(tmp_path / "cache" / "stores" / "one")
    with ExitStack() as opened:
        yield lambda **settings: opened.enter_context(Client(Settings(**{"llm": stub.url} | settings), cache))
    cache.close()


def ask(client, material="Is it?", progress=None):
    return client.ask(
        Question("Answer.", material, {"type": "object"}), Reply, lambda: (progress or Progress()).step("Asking")
    )


@pytest.mark.parametrize(
    "failure",
    [
        Raw(429),
        Raw(500),
        Raw(503, "busy"),
        Raw(200, "<html>"),
        Raw(200, '{"choices": []}'),
        "Yes!",
        {"yes": "perhaps"},
        DROP,
    ],
    ids=["429", "500", "503", "html", "no choice", "prose", "wrong type", "dropped"],
)
def test_a_passing_failure_is_retried(stub, connect, failure):
    stub.script = [failure, failure]
    assert ask(connect()).reply.yes
    assert len(stub.requests) == 3


def test_a_time_out_is_retried(stub, connect):
    stub.script = [HANG]
    assert ask(connect(llm_timeout_seconds=1)).reply.yes
    assert len(stub.requests) > 1


def test_waits_grow_vary_and_obey_the_server(stub, connect, monkeypatch):
    waits = []
    monkeypatch.setattr("rules.base.http.FIRST_WAIT_SECONDS", 1)
    monkeypatch.setattr("rules.base.http.pause", lambda seconds, _: waits.append(seconds))
    for n in range(20):
        stub.script = [Raw(500), Raw(429, headers={"Retry-After": "30"}), Raw(500)]
        ask(connect(), str(n))
    first, asked, third = waits[0::3], waits[1::3], waits[2::3]
    assert max(first) <= 1 < max(third) and min(asked) > 30 and len(set(first)) > 10


def test_it_stops_asking_and_keeps_what_it_has(stub, connect):
    client = connect()
    ask(client, "known")
    stub.usual = Raw(500)
    for n in range(PATIENCE + 5):
        with pytest.raises(UnansweredError, match="answered 500"):
            ask(client, str(n))
    assert len(stub.requests) == 1 + PATIENCE * ATTEMPTS
    assert client.gave_up and ask(client, "known").model == MODEL


def test_the_cache_is_by_content_and_model(stub, connect):
    models = [
        ask(connect(llm_model=name), text).model for name, text in (("a", "x"), ("a", "x"), ("b", "x"), ("a", "y"))
    ]
    assert models == ["a", "a", "b", "a"] and len(stub.requests) == 3


def test_a_refused_key_ends_the_run_and_is_never_shown(stub, connect, monkeypatch):
    monkeypatch.setenv("UDM_LLM_KEY", "plainword")
    stub.usual = Raw(401, json.dumps({"error": {"message": "plainword is wrong"}}))
    client = connect()
    with pytest.raises(UnansweredError, match="check UDM_LLM_KEY") as refusal:
        ask(client)
    assert [request["authorization"] for request in stub.requests] == ["Bearer plainword"]
    assert client.gave_up and "plainword" not in str(refusal.value)
    monkeypatch.setenv("UDM_LLM_KEY", "two\nlines")
    with pytest.raises(UdmError, match=r"^UDM_LLM_KEY holds a character that no key has\.$"):
        connect()


def test_secrets_are_masked_even_with_unmask(stub, connect):
    ask(connect(unmask=True), "export SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K")
    assert "SHOP_API_KEY" in stub.prompts[0] and "7Qm2x9" not in stub.prompts[0]


def test_text_goes_to_the_named_server_alone(stub, connect, monkeypatch):
    with Stub() as other:
        monkeypatch.setenv("HTTP_PROXY", other.url)
        for name in ("NO_PROXY", "no_proxy", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        stub.usual = Raw(307, headers={"Location": f"{other.url}/v1/chat/completions"})
        with pytest.raises(UnansweredError, match="307"):
            ask(connect())
    assert other.requests == []


def test_a_server_without_structured_output(stub, connect):
    fenced = f"<think>{{hm}}</think>```json\n{json.dumps(YES)}\n```"
    stub.usual = lambda request: Raw(400, "no response_format here") if "response_format" in request else fenced
    assert ask(connect()).reply.yes
    assert stub.requests[0]["response_format"]["json_schema"]["schema"] == {"type": "object"}


def completion(finish_reason, **message):
    return Raw(200, json.dumps({"choices": [{"message": {"content": None} | message, "finish_reason": finish_reason}]}))


def test_a_reasoning_model_gets_the_parameters_that_it_takes(stub, connect):
    def reply(request):
        if "max_tokens" in request:
            return Raw(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return Raw(400, "'temperature' does not support 0") if "temperature" in request else YES

    stub.usual = reply
    assert ask(connect()).reply.yes
    assert stub.requests[-1]["max_completion_tokens"] == stub.requests[0]["max_tokens"]


@pytest.mark.parametrize("content", [None, '{"ye'])
def test_a_cut_off_reply_gets_more_room_while_there_is_any(stub, connect, content):
    stub.script = [completion("length", content=content)]
    assert ask(connect()).reply.yes
    assert [request["max_tokens"] for request in stub.requests] == [2048, 4096]
    stub.usual, stub.requests = completion("length", content=content), []
    with pytest.raises(UnansweredError, match=r"cut off.*raise llm_context_tokens"):
        ask(connect(), "Another")
    budgets = [request["max_tokens"] for request in stub.requests]
    assert budgets == sorted(set(budgets)) and budgets[-1] < 8192


def test_a_reply_without_content_is_told_for_what_it_is(stub, connect):
    stub.usual = completion("stop", refusal="I cannot help with that.")
    with pytest.raises(UnansweredError, match=r"declined to answer: .I cannot help"):
        ask(connect())
    assert len(stub.requests) == 1
    stub.usual = completion("stop")
    with pytest.raises(UnansweredError, match="was empty"):
        ask(connect())


def test_waiting_can_be_cancelled(stub, connect):
    progress = Progress()
    stub.usual = lambda _: progress.cancel() or HANG
    with pytest.raises(CancelledError):
        ask(connect(), progress=progress)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_every_spelling_of_the_address(stub, connect, path):
    ask(connect(llm=stub.url + path))
    assert stub.requests[0]["path"] == "/v1/chat/completions"


@pytest.mark.parametrize("address", [None, "llama", "file:///x", "http://"])
def test_no_usable_address(connect, address):
    with pytest.raises(UdmError, match="--llm"):
        connect(llm=address)


@settings(derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text(alphabet='{}[]":,yestru\\\0é ', max_size=20), st.booleans())
def test_a_damaged_reply_is_never_taken(stub, connect, text, whole):
    stub.usual = Raw(200, text) if whole else text
    with connect() as client, pytest.raises(UnansweredError):
        ask(client)
