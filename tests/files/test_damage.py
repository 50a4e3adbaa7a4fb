"""Damaged and oversized input gives a message, never a traceback."""

import gzip
import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from store.base import limits
from store.base.errors import UdmError
from store.base.limits import LimitError
from store.base.times import parse_time
from store.db.store import Store
from store.formats.exporting import export
from store.formats.importing import write_batch
from store.formats.tables import times as dates
from store.model.tables import Table
from tests.files.samples import (
    GRAPH,
    NOTES,
    PROFILE,
    ROWS,
    SCHEDULE,
    SEEDED,
    as_csv,
    memory,
    read,
    rows_of,
    send,
    write,
)
from tests.files.test_assistants import (
    AGENT_FILE,
    CHATGPT,
    CLAUDE_CHATS,
    CLAUDE_MEMORY,
    DAY,
    ITEMS,
    cold_archive,
    topic,
)
from tests.support import NOOR

DUMP = f"""-- dump
CREATE TABLE public.{PROFILE} (key text NOT NULL, title text, tags text[], n numeric(3,1), CHECK (n > 0));
COPY public.{PROFILE} (key, title, tags, n) FROM stdin;
a\tA\\n\\101\t{{x,"y z"}}\t1.5
\\.
/* a /* nested */ comment */
INSERT INTO {PROFILE} VALUES ('b', E'\\u00e9\\'', ARRAY['x']::text[], -2), ($q$c$q$, '', NULL, 1);
"""
BACKUP = {
    "user": {"user_id": "noor"},
    "categories": [{"id": 1, "name": "x"}],
    "memory_categories": [{"memory_id": "m", "category_id": 1}],
    "memories": [{"id": "m", "content": "Swims", "state": "active", "category_ids": [1], "metadata": {}}],
}
MEM0 = {"count": 1, "next": None, "results": [memory("m", "Swims", categories=["x"], metadata={"confidence": 1})]}


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


SAMPLES = {
    f"{SCHEDULE}.csv": as_csv(rows_of(Table.SCHEDULE)).encode(),
    "utf16.csv": as_csv(rows_of(Table.PROFILE)).encode("utf-16"),
    f"{SCHEDULE}.json": json.dumps(rows_of(Table.SCHEDULE), indent=1).encode(),
    "dump.sql": DUMP.encode(),
    "mem0.json": json.dumps(MEM0).encode(),
    "mem0.csv": as_csv([memory("m", "Swims", categories=["x"], metadata="{}")]).encode(),
    "mem0-export.md": b"---\nid: m\ncreated_at: 2026\ncategories: a, b\n---\nSwims\n",
    "memories.json": json.dumps(BACKUP).encode(),
    "memory.jsonl": GRAPH.encode(),
    "MEMORY.md": NOTES.encode(),
    "memory/bees.md": topic("bees", "Keeps bees", "Two hives.", "  originSessionId: s\n").encode(),
    "memories/USER.md": "Swims\n§\nRuns".encode(),
    "2027-04-02.md": DAY.encode(),
    "list.txt": b"1. [2026-05-01]. Keeps bees\n2. Owns a van",
    "helper.af": json.dumps(AGENT_FILE).encode(),
    "conversations.json": json.dumps(CHATGPT).encode(),
    "log.jsonl": b'{"type":"user","uuid":"u","message":{"role":"user","content":[{"type":"text","text":"Hi"}]}}',
    "0a.jsonl.zst": cold_archive("Hi"),
    "backup.zip": zipped({"memories.json": json.dumps(BACKUP)}),
    "memory.jsonl.gz": gzip.compress(GRAPH.encode(), mtime=0),
}
PIECES = st.sampled_from([*(bytes([each]) for each in b"\"'\\,;\t\r\n\0\xff[]{}()$-"), b"\\ud800", b"<!--", b"null"])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), PIECES | st.binary(max_size=3)), min_size=1, max_size=3)
JUNK = st.sampled_from([None, True, -1, 1e400, 10**400, "", "\ud800", "x", [], [None], [[]], {}, {"a": []}])


def damaged(data, edits):
    for share, length, piece in edits:
        at = int(share * len(data))
        data = data[:at] + piece + data[at + length :]
    return data


def with_junk(value, draw):
    """The same JSON with one part, at any depth, replaced."""
    if not (isinstance(value, dict | list) and value) or draw(st.integers(0, 5)) == 5:
        return draw(JUNK)
    copy, part = value.copy(), draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[part] = with_junk(value[part], draw)
    return copy


def goes_through_or_is_refused(files, store=None):
    """With a store, what was read must also be written and exported without a failure."""
    with tempfile.TemporaryDirectory() as name:
        try:
            batch = read(*[write(Path(name), *file) for file in files.items()][:1])
        except UdmError as error:
            assert name in str(error) or str(error).startswith(tuple(files))
            return
        if store:
            write_batch(store, batch, NOOR)
            for format in ("csv", "changes"):
                export(store, Path(name, "out"), format)


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_bytes(tmp_path, name):
    assert read(write(tmp_path, name, SAMPLES[name])).files[0].amount > 0

    @settings(SEEDED, max_examples=60)
    @given(EDITS)
    def check(edits):
        goes_through_or_is_refused({name: damaged(SAMPLES[name], edits)})

    check()


@pytest.mark.parametrize(
    "sample",
    [
        *(MEM0, BACKUP, AGENT_FILE, ITEMS, CLAUDE_MEMORY, CLAUDE_CHATS, CHATGPT),
        [json.loads(line) for line in GRAPH.split("\n")],
        {SCHEDULE: rows_of(Table.SCHEDULE)},
        {"factoids": [{"text": "Noor swims.", "ownerId": "noor"}]},
        {"activity_event": {"base_id": "c", "timestamp": "2027-01-01", "actor": "user", "text": "Hi"}},
    ],
)
def test_json_of_the_wrong_shape(make_workspace, sample):
    store = make_workspace().store

    @settings(SEEDED, max_examples=40)
    @given(st.data())
    def check(data):
        goes_through_or_is_refused({"a.json": with_junk(sample, data.draw)}, store)

    check()


def test_damaged_provenance_and_sqlite(make_workspace, tmp_path):
    workspace = make_workspace(*ROWS, (Table.PROFILE, {"key": 1}))
    send(workspace, tmp_path, "csv")
    rows, database = (tmp_path / f"{PROFILE}.csv").read_bytes(), workspace.store.path.read_bytes()
    provenance = json.loads((tmp_path / "provenance.json").read_bytes())
    with Store.create(tmp_path / "other.db") as store:

        @settings(SEEDED, max_examples=40)
        @given(st.data(), EDITS)
        def check(data, edits):
            files = {f"{PROFILE}.csv": rows, "provenance.json": with_junk(provenance, data.draw)}
            goes_through_or_is_refused(files, store)
            in_place = [(share, len(piece), piece) for share, _, piece in edits]
            goes_through_or_is_refused({"a.db": damaged(database, in_place)})

        check()


@settings(SEEDED, max_examples=200)
@given(st.sampled_from(["25/03/2026 08:30:00.5 +01:00", "Fri, 3 Apr 2026 8pm", "April 3, 2026 8:30 GMT-5"]), EDITS)
def test_a_damaged_time_is_a_real_time_or_none(sample, edits):
    readings = dates.readings(damaged(sample.encode(), edits).decode(errors="replace"))
    assert readings is None or all(map(parse_time, readings.by_order.values()))


LONG = "x" * (limits.MAX_FIELD_CHARACTERS + 1)
DEEP = "[" * 101 + "]" * 101
OVERSIZED = {
    "profile.csv": f"key,title\na,{LONG}",
    "wide.csv": "key,title\n" + "," * 20_000,
    "wider.csv": ",".join(["key", "title", *(f"column_{number}" for number in range(20_000))]) + "\na,b",
    "deep.csv": f"key,title,evidence\na,b,{DEEP}",
    "profile.json": json.dumps([{"key": "a", "tags": [LONG]}]),
    "deep.json": f'[{{"key": "a", "title": {DEEP}}}]',
    "deeper.json": "[" * 100_000,
    "dump.sql": f"INSERT INTO {PROFILE} (key) VALUES ('{LONG}');",
    "mem0.json": json.dumps([memory("m", LONG)]),
    "memory.jsonl": GRAPH.replace("Owns a van", LONG),
    "MEMORY.md": f"- {LONG}",
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_fields_and_nesting_have_limits(tmp_path, name):
    with pytest.raises(LimitError, match=r"line \d.*limit of"):
        read(write(tmp_path, name, OVERSIZED[name]))


def test_lines_have_a_limit_that_spares_a_json_array(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 100)
    with pytest.raises(LimitError, match="line 3"):
        read(write(tmp_path, "profile.csv", f"key,title\na,b\nc,{'d' * 100}\n"))
    assert len(read(write(tmp_path, "profile.json", json.dumps(rows_of(Table.PROFILE)))).rows) == 2


def test_archives_share_one_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 50_000)
    part = gzip.compress(b"[]" + b" " * 30_000)
    nested = part
    for _ in range(5):
        nested = gzip.compress(nested)
    for name, content in {
        "profile.json.gz": part + part,
        "one.zip": zipped({"profile.json": " " * 60_000}),
        "two.zip": zipped({"profile.json.gz": part, "history.json.gz": part}),
        "history.json.gz": nested,
    }.items():
        with pytest.raises(LimitError):
            read(write(tmp_path, name, content))


def test_an_archives_names_never_reach_the_disk(make_workspace, tmp_path):
    workspace, archive = make_workspace(), write(tmp_path, "in/a.zip", zipped({"../../MEMORY.md": "- Swims"}))
    write_batch(workspace.store, read(archive), NOOR)
    send(workspace, tmp_path / "deep/out", "changes")
    assert list(tmp_path.rglob("MEMORY.md")) == [tmp_path / "deep/out/curated/MEMORY.md"]


def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(pipe := tmp_path / "profile.json")
    for path, message in ((pipe, "not a file"), (tmp_path, "Nothing to import")):
        with pytest.raises(UdmError, match=message):
            read(path)


def test_a_file_within_the_limit_and_beyond_the_memory_gets_a_message(tmp_path):
    """A little under 1 GiB of JSON, under a cap of 1.5 GB."""
    path = write(
        tmp_path, "profile.json.gz", gzip.compress(b"[") + gzip.compress(b" " * 2**20) * 1023 + gzip.compress(b"]")
    )
    cap = "import resource; resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)"
    code = f"{cap}; from tui.cli.main import run; run()"
    run = subprocess.run(
        [sys.executable, "-c", code, "import", tmp_path / "m.db", path], capture_output=True, text=True
    )
    assert (run.returncode, run.stderr.count("\n"), (tmp_path / "m.db").exists()) == (2, 1, False)
    assert "profile.json.gz is too large for the memory" in run.stderr
