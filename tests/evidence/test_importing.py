import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from store.base.errors import UdmError
from store.conversations import imported
from store.conversations.imported import add_conversations
from store.formats.conversations import read_conversations
from store.model.scope import Scope
from store.secrets import MASK
from tests.evidence.logs import (
    assistant,
    event,
    findings,
    log_lines,
    user,
    verdict,
    write_database,
    write_json,
    write_lines,
    write_log,
)
from tests.support import cite, profile

KEY = "fake-7Qm2x9Lp4Vt8Rz1K"
CASE = """\
test_id: layer1_bees
conversation_histories:
- conversation_id: shop_001
  timestamp: 2027-01-05 10:00:00
  messages:
  - {role: user, content: yes}
  - {role: assistant, content: 0123}
  - {role: user, content: yes}
user_question: How many hives?
"""


def take(workspace, path):
    with workspace.store.writing() as transaction:
        return add_conversations(transaction, read_conversations(path))


def texts(workspace, name):
    return [turn.text for turn in workspace.context.logs.conversation(name).turns]


def test_importing_again_appends_only_what_is_new(make_workspace, tmp_path):
    workspace, lines = make_workspace(), log_lines(user("one"), assistant("two"), user("three"))
    assert take(workspace, write_lines(tmp_path / "chat.jsonl", lines[:3])).turns == 2
    revision, last = imported.revision(workspace.store), max(dict(imported.imported_turns(workspace.store)))
    assert not take(workspace, tmp_path / "chat.jsonl").changed
    assert imported.revision(workspace.store) == revision
    report = take(workspace, write_lines(tmp_path / "chat.jsonl.reset.2027-02-21T04-00-01.000Z", lines[2:]))
    assert (report.turns, report.already_there, report.closed) == (1, 1, 1)
    assert imported.revision(workspace.store) != revision
    assert [turn.text for _, turn in imported.imported_turns(workspace.store, last)] == ["three"]
    assert texts(workspace, "chat") == ["one", "two", "three"]


def test_secrets_are_masked_and_their_quotes_still_verify(make_workspace, tmp_path):
    said = f"export SHOP_API_KEY={KEY}"
    workspace = make_workspace(profile("a", "A", evidence=[cite(said, 3), cite("x", session="other")]))
    take(
        workspace,
        write_log(tmp_path / "chat.jsonl", user(said), b'{"message": {"role": "user", "content": "\\ud83d"}}'),
    )
    assert texts(workspace, "chat") == [f"export SHOP_API_KEY={MASK}", "\ufffd"]
    assert verdict(workspace, cite(said)) == "verified"
    assert [each.message[:5] for each in findings(workspace, "6.4")] == ["Moved"]
    with workspace.store.exclusive() as sqlite:
        assert KEY not in repr(sqlite.execute("SELECT * FROM udm_turns").fetchall())


def test_purged_text_does_not_come_back(udm, make_workspace, tmp_path):
    said = "my brother Tiago was in prison in Faro for three years"
    store = make_workspace(profile("brother", "Brother's past", evidence=[cite(said)])).store.path
    log = write_log(tmp_path / "chat.jsonl", user(f"Between us, {said}. Anyway."))
    assert udm("import", store, log).code == 0
    assert udm("purge", store, "profile/brother", "--yes", "--by", "Noor").code == 0
    other = write_log(tmp_path / "other.jsonl", user(f"As I said, {said}"))
    assert udm("import", store, log, other).code == 0
    assert b"prison" not in store.read_bytes()
    assert len(udm("replay", store, "chat", "--format", "json").json["turns"]) == 1


def test_a_database_imports_every_session(make_workspace, tmp_path):
    path = write_database(tmp_path / "agent.sqlite", {"a": log_lines(user("one"))}, {"b": log_lines(user("two"))})
    assert [(each.id, each.closed) for each in read_conversations(path)] == [("a", False), ("b", True)]
    assert read_conversations(make_workspace().store.path) is None


def test_events_append_in_order_of_time_until_closed(make_workspace, tmp_path):
    workspace, path = make_workspace(), tmp_path / "events.jsonl"
    first = event("first", 1, visibility="team", tenant_id="acme", user_id="noor", channel="task")
    take(workspace, write_json(path, [event("second", 2), first, first]))
    path.write_text("\n".join(map(json.dumps, [first, event("third", 3, status="closed", actor="assistant")])))
    assert take(workspace, path).turns == 1
    report = take(workspace, write_json(path, event("late", 4)))
    assert (report.turns, report.notes) == (0, ["Conversation desk is closed, so 1 new event stayed out."])
    desk = workspace.context.logs.conversation("desk")
    assert [(turn.line, turn.text) for turn in desk.turns] == [(1, "first"), (2, "second"), (3, "third")]
    assert (desk.closed, desk.turns[0].scope, desk.turns[0].channel) == (True, Scope("team", "acme", "noor"), "task")
    for fragment, expected in (("#L1", "verified"), ("#e1", "verified"), ("", "verified"), ("#e2", "moved")):
        assert verdict(workspace, {"source": f"convo:desk{fragment}", "content": "first"}) == expected


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"actor": "robot"}, "actor"),
        ({"timestamp": "yesterday"}, "timestamp"),
        ({"base_id": " "}, "base_id"),
        ({"text": 7}, "text"),
        ({"visibility": "world"}, "visibility"),
        ({"text_sha256": "sha256:" + "0" * 64}, "text_sha256"),
        ({"evidence": [{"uri": "https://example.org"}, {"kind": "web"}]}, "evidence/1/uri"),
        ({"evidence": [{"uri": "https://example.org", "kind": "rumour"}]}, "evidence/0/kind"),
    ],
)
def test_a_malformed_event_is_refused_with_its_pointer(udm, tmp_path, fields, pointer):
    bad = {"activity_event": event("hello", 1)["activity_event"] | fields}
    run = udm("import", tmp_path / "new.db", write_json(tmp_path / "events.json", [event("fine"), bad]))
    assert run.code == 2
    assert f" /1/activity_event/{pointer}: " in run.err
    assert not (tmp_path / "new.db").exists()


def test_a_case_keeps_its_text_as_written(make_workspace, tmp_path):
    workspace, path = make_workspace(), tmp_path / "case.yaml"
    path.write_text(CASE)
    assert (take(workspace, path).turns, take(workspace, path).turns) == (3, 0)
    assert texts(workspace, "shop_001") == ["yes", "0123", "yes"]
    path.write_text(CASE.replace("assistant", "clerk"))
    with pytest.raises(UdmError, match="/conversation_histories/0/messages/1/role"):
        read_conversations(path)
    path.write_text("conversation_histories: " + "[" * 200)
    with pytest.raises(UdmError, match="past the limit"):
        read_conversations(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("memory.jsonl", '{"type":"entity","name":"Noor","observations":["activity_event"]}'),
        ("rows.json", json.dumps([{"key": "a", "title": '"conversation_histories": ['}])),
        ("notes.md", "conversation_histories: none"),
        ("empty.jsonl", ""),
    ],
)
def test_other_files_are_left_to_other_readers(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_conversations(tmp_path / name) is None


SAMPLES = {
    "case.yaml": CASE.encode(),
    "events.json": json.dumps([event("hello", evidence=[{"uri": "https://example.org"}])]).encode(),
    "events.jsonl": "\n".join(json.dumps(event("hello", minute)) for minute in (1, 2)).encode(),
    "chat.jsonl": b"\n".join(log_lines(user("hello"))),
}
DAMAGE = st.binary(max_size=3) | st.sampled_from(
    [b"null", b"[]", b"{}", b"\\ud800", b"*a", b"&a ", b"\n", b"? ", b"!!"]
)


@settings(
    derandomize=True, deadline=None, max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.sampled_from(list(SAMPLES)), st.integers(0, 300), st.integers(0, 12), DAMAGE)
def test_a_damaged_file_gives_turns_or_a_message(tmp_path, name, start, length, noise):
    (tmp_path / name).write_bytes(SAMPLES[name][:start] + noise + SAMPLES[name][start + length :])
    with suppress(UdmError):
        for conversation in read_conversations(tmp_path / name) or ():
            assert all(isinstance(turn.text, str) and turn.line > 0 for turn in conversation.turns)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("e.json", "cp1252"), ("e.json", "utf-16-le"), ("e.json", "utf-32"), ("e.json.gz", "utf-8")],
)
def test_events_are_read_however_they_were_saved(udm, tmp_path, name, encoding):
    content = json.dumps([event("Tomé keeps bees")], ensure_ascii=False).encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    imported = udm("import", tmp_path / "new.db", tmp_path / name)
    assert (imported.code, "Windows-1252" in imported.err) == (0, encoding == "cp1252")
    assert "Tomé keeps bees" in udm("replay", tmp_path / "new.db", "desk").out
