import gzip
import json
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.evidence.verdicts import check_entry
from rules.evidence.when_said import said_at
from store.conversations import entries, log_files, logs
from store.conversations.entries import read_log
from store.conversations.pointers import parse_pointer
from tests.evidence.logs import assistant, log_lines, user, verdict, write_database, write_lines, write_log
from tests.support import cite, profile

HIVES = "I keep two hives"


@pytest.mark.parametrize(
    ("name", "closed"),
    [
        ("sessions/chat.jsonl", False),
        ("sessions/chat-topic-7.jsonl", False),
        ("sessions/chat.jsonl.reset.2026-02-21T04-00-01.000Z", True),
        ("sessions/chat.jsonl.deleted.2026-02-21T04-00-01.000Z", True),
        ("sessions/chat.jsonl.deleted.2026-02-21T04-00-01.000Z.zst", True),
        ("sessions/chat.jsonl.bak.2026-02-21T04-00-01.000Z", False),
        ("sessions/chat.jsonl.bak-412-1771578005000", False),
        ("sessions/chat.checkpoint.9f.jsonl", False),
        ("sessions/cold/chat.jsonl.zst", True),
        ("session-sqlite-import-archive/agent_main_main.chat.jsonl.imported-1771578005000", True),
    ],
)
def test_every_layout_is_read(make_workspace, sessions, tmp_path, name, closed):
    write_log(sessions.parent / name, user(HIVES))
    for folder in (sessions.parent, tmp_path):
        workspace = make_workspace(sessions=folder)
        assert verdict(workspace, cite(HIVES)) == "verified"
        assert workspace.context.logs.conversation("chat").closed is closed


def test_the_database_is_read_and_left_as_it_is(make_workspace, sessions):
    long = "bees " * 400 + HIVES
    path = sessions.parent / "agent" / "openclaw-agent.sqlite"
    write_database(path, {"chat": log_lines(*[assistant("hm")] * 250, user(long))}, {"old": log_lines(user(HIVES))})
    before = path.read_bytes()
    for folder in (sessions.parent, path):
        workspace = make_workspace(sessions=folder)
        assert verdict(workspace, cite(HIVES, 252)) == "verified"
        assert verdict(workspace, cite(HIVES, 251)) == "moved"
        assert verdict(workspace, cite(HIVES, 2, "old")) == "verified"
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_rows_still_in_the_live_wal_are_seen(make_workspace, sessions):
    path = write_database(sessions.parent / "agent" / "openclaw-agent.sqlite", {})
    with closing(sqlite3.connect(path)) as writer:
        with writer:
            writer.execute("INSERT INTO transcript_events VALUES ('chat', 1, ?, 0, NULL)", (json.dumps(user(HIVES)),))
        assert verdict(make_workspace(sessions=sessions.parent), cite(HIVES)) == "verified"


def test_a_database_beside_the_folder_is_named_and_not_read(make_workspace, sessions):
    write_database(sessions.parent / "agent" / "openclaw-agent.sqlite", {"chat": log_lines(user(HIVES))})
    workspace = make_workspace(sessions=sessions)
    assert verdict(workspace, cite(HIVES)) == "not_found"
    assert f"--sessions {sessions.parent}" in workspace.context.logs.problems()[0]


def test_a_backup_verifies_a_line_that_compaction_shifted(make_workspace, sessions):
    lines = log_lines(user("hello"), assistant("hi"), user(HIVES))
    write_lines(sessions / "chat.jsonl", lines[2:])
    assert verdict(make_workspace(sessions=sessions), cite(HIVES, 4)) == "moved"
    write_lines(sessions / "chat.jsonl.bak.2026-02-21T04-00-01.000Z", lines)
    assert verdict(make_workspace(sessions=sessions), cite(HIVES, 4)) == "verified"


@pytest.mark.parametrize("name", ["chat.jsonl", "chat.jsonl.zst"])
def test_damaged_and_unknown_lines_are_counted_and_spoil_nothing(make_workspace, sessions, name):
    odd = [b'{"type": "mess', b"\xff\xfe", b"", b"[1]", b"[" * 100_000, {"type": "label"}, user("a\u2028b\rc")]
    write_log(sessions / name, *odd, {"type": "message", "message": {"role": "user", "content": HIVES}})
    workspace = make_workspace(sessions=sessions)
    assert verdict(workspace, cite(HIVES, 9)) == "verified"
    assert workspace.context.logs.conversation("chat").problems == ("damaged lines 2, 3, 5 and 6 skipped",)


def test_a_cut_archive_keeps_its_start(make_workspace, sessions):
    lines = log_lines(user(HIVES), *(user(f"{number**9}") for number in range(3000)))
    (sessions / "chat.jsonl.gz").write_bytes(gzip.compress(b"\n".join(lines))[:-2000])
    workspace = make_workspace(sessions=sessions)
    assert verdict(workspace, cite(HIVES)) == "verified"
    assert "the archive is damaged" in check_entry(cite("goats", 3001), workspace.context).reason


def test_limits_skip_a_line_and_stop_an_archive(make_workspace, sessions, monkeypatch):
    monkeypatch.setattr(log_files, "MAX_LINE_BYTES", 500)
    monkeypatch.setattr(log_files, "MAX_UNPACKED_BYTES", 3000)
    write_log(sessions / "chat.jsonl", user("x" * 5000), user(HIVES))
    write_log(sessions / "big.jsonl.zst", user(HIVES), user("x" * 5000))
    workspace = make_workspace(sessions=sessions)
    assert verdict(workspace, cite(HIVES, 3)) == "verified"
    assert "unpacks to more than" in workspace.context.logs.conversation("big").problems[0]


def test_a_line_past_the_conversation_limit_can_still_be_verified(chat, monkeypatch):
    monkeypatch.setattr(entries, "MAX_CONVERSATION_CHARACTERS", 2000)
    workspace = chat([*[assistant("x" * 500)] * 10, user(HIVES)])
    assert "past the limit" in workspace.context.logs.conversation("chat").problems[0]
    assert verdict(workspace, cite(HIVES, 12)) == "verified"


def test_nothing_outside_the_folder_is_read(make_workspace, sessions, tmp_path):
    outside = write_log(tmp_path / "elsewhere" / "secret.jsonl", user(HIVES))
    (sessions / "secret.jsonl").symlink_to(outside)
    (sessions / "cold").symlink_to(outside.parent)
    os.mkfifo(sessions / "pipe.jsonl")
    workspace = make_workspace(sessions=sessions)
    for path in (outside, sessions / "../../../elsewhere/secret.jsonl", "..%2Fsecret.jsonl", "pipe.jsonl", "/notes"):
        assert verdict(workspace, {"source": f"file:{path}#L2", "content": HIVES}) == "not_found"
    assert workspace.context.logs.ids() == []
    assert "links to a file outside" in workspace.context.logs.problems()[0]


def test_a_log_swapped_for_a_link_after_listing_is_not_read(chat, sessions, tmp_path):
    workspace = chat([user("hello")])
    assert workspace.context.logs.ids() == ["chat"]
    (sessions / "chat.jsonl").unlink()
    (sessions / "chat.jsonl").symlink_to(write_log(tmp_path / "outside.jsonl", user(HIVES)))
    assert verdict(workspace, cite(HIVES)) == "not_found"


def test_the_default_folder(make_workspace, sessions, tmp_path, monkeypatch):
    write_log(sessions / "chat.jsonl", user(HIVES))
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path))
    cited, other = (profile("a", "A", evidence=[cite(HIVES, session=name)]) for name in ("chat", "other"))
    assert make_workspace(cited).context.logs.folder == tmp_path / "agents"
    assert make_workspace(other).context.logs.folder is None
    workspace = make_workspace(cited)
    with workspace.store.writing() as transaction:
        transaction.set_meta("sessions", str(sessions))
    assert workspace.context.logs.folder == sessions


def test_the_signature_and_the_verdicts_follow_a_growing_log(chat, sessions):
    workspace = chat([user("hello")])
    before = workspace.context.logs.signature()
    assert verdict(workspace, cite(HIVES, 3)) == "not_found"
    assert workspace.context.logs.signature() == before
    write_log(sessions / "chat.jsonl", user("hello"), user(HIVES))
    assert workspace.context.logs.signature() != before
    assert verdict(workspace, cite(HIVES, 3)) == "verified"


def test_a_row_was_said_when_its_latest_evidence_was(chat):
    workspace = chat([user("a"), user("b")], profile("a", "A", evidence=[cite("b", 3), cite("a", 2), "junk"]))
    assert said_at(workspace.rows()[0], workspace.context) == datetime(2027, 2, 20, 9, 3, tzinfo=UTC)


def test_threads_share_logs_within_the_memory_bound(make_workspace, sessions, monkeypatch):
    monkeypatch.setattr(logs, "_KEPT_CHARACTERS", 3000)
    for number in range(20):
        write_log(sessions / f"c{number}.jsonl", assistant("hi"), user(f"I have {number} hives"))
    workspace = make_workspace(sessions=sessions)
    entries = [cite(f"I have {number % 20} hives", 2, f"c{number % 20}") for number in range(400)]
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda entry: verdict(workspace, entry), entries)) == {"moved"}
    assert len(workspace.context.logs._kept) <= 3


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["user", "text", "toolCall", "message"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "kind"]), inner),
    max_leaves=5,
)
MESSAGES = st.dictionaries(st.sampled_from(["role", "content", "timestamp", "provenance", "toolName"]), JSON)
ENTRIES = st.fixed_dictionaries({"type": st.just("message") | JSON, "id": JSON, "message": MESSAGES})


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.binary(max_size=30) | ENTRIES.map(lambda entry: json.dumps(entry).encode()))
def test_any_line_leaves_the_next_one_readable(raw):
    read = read_log("chat", [(1, raw), (2, json.dumps(user(HIVES)).encode())], "chat.jsonl", False)
    assert read.turns[-1].user_words == HIVES


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["file:", "/", "..", "%2F", "\\", ".jsonl", "#L", "7"]) | st.text(max_size=3)))
def test_a_file_pointer_never_yields_a_path(parts):
    pointer = parse_pointer("file:" + "".join(parts))
    assert pointer is None or not {"/", "\\"} & set(pointer.conversation)
