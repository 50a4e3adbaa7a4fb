"""Invented OpenClaw logs and activity events."""

import json
import sqlite3
from contextlib import closing

import zstandard

from rules.evidence.verdicts import check_entry

HEADER = {"type": "session", "version": 3, "id": "chat", "timestamp": "2027-02-20T09:00:00.000Z"}
TRANSCRIPTS = """
    CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER,
        event_zstd BLOB, PRIMARY KEY (session_id, seq));
    CREATE TABLE session_transcript_archives (session_id TEXT, archive_blob BLOB, encoding TEXT);
"""


def message(role, content, **more):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return {"type": "message", "message": {"role": role, "content": blocks} | more}


def user(text, **more):
    return message("user", text, **more)


def assistant(text):
    return message("assistant", text)


def tool_call(text):
    return message("assistant", [{"type": "toolCall", "id": "1", "name": "exec", "arguments": {"command": text}}])


def tool_result(text):
    return message("toolResult", text, toolName="exec")


def log_lines(*entries):
    """The header is line 1, so the first entry is line 2, said at 09:02. Bytes stand as they are."""
    lines = [json.dumps(HEADER).encode()]
    for line, entry in enumerate(entries, 2):
        stamp = {"id": f"m{line}", "timestamp": f"2027-02-20T{9 + line // 60 % 12:02}:{line % 60:02}:00.000Z"}
        lines.append(entry if isinstance(entry, bytes) else json.dumps(stamp | entry, ensure_ascii=False).encode())
    return lines


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = b"\n".join(lines) + b"\n"
    path.write_bytes(zstandard.compress(content) if path.name.endswith(".zst") else content)
    return path


def write_log(path, *entries):
    return write_lines(path, log_lines(*entries))


def write_database(path, sessions, archives=None):
    """Events over 1,024 bytes are compressed, as OpenClaw does."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as sqlite, sqlite:
        sqlite.executescript("PRAGMA journal_mode = WAL;" + TRANSCRIPTS)
        for name, lines in sessions.items():
            for seq, line in enumerate(lines):
                plain, packed = (None, zstandard.compress(line)) if len(line) >= 1024 else (line.decode(), None)
                sqlite.execute("INSERT INTO transcript_events VALUES (?, ?, ?, 0, ?)", (name, seq, plain, packed))
        for name, lines in (archives or {}).items():
            blob = zstandard.compress(b"\n".join(lines))
            sqlite.execute("INSERT INTO session_transcript_archives VALUES (?, ?, 'zstd')", (name, blob))
    return path


def event(text, minute=0, **fields):
    usual = {"id": f"e{minute}", "base_id": "desk", "timestamp": f"2027-03-01T10:{minute:02}:00Z", "actor": "user"}
    return {"activity_event": usual | {"channel": "chat", "status": "active", "text": text} | fields}


def write_json(path, data):
    path.write_text(json.dumps(data))
    return path


def verdict(workspace, entry):
    workspace.context.models.load()
    return check_entry(entry, workspace.context).verdict


def findings(workspace, rule):
    workspace.audit.run(only=[rule])
    return workspace.audit.findings.of_rule(rule, dismissed=False)
