"""Damaged files are given to the command line. Each must go through, or be refused with one message and no harm."""

import json
import re
import signal
import sqlite3
import traceback
from contextlib import closing, suppress
from functools import partial

from store.base.errors import UdmError
from store.base.progress import Progress
from store.db.connection import table_names
from store.formats.reading import read_paths
from store.formats.source import ImportOptions
from tests.files import test_damage
from tests.files.samples import write
from tests.files.test_assistants import CLAUDE_CHATS, CLAUDE_MEMORY, ITEMS
from tests.soak import udm
from tests.soak.writes import CHANGES, FACTS, MEMORIES, Scene, writing_back
from tests.store.files import PROFILE, folder_bytes, sql, write_export

PIECES = [*(bytes([each]) for each in b"\"'\\,;\t\r\n\0\xff[]{}()$-#*|`<>:="), b"\\ud800", b"<!--", b"null", b"9" * 30]
JUNK = [None, True, -1, 1e400, 10**400, "", " ", "\ud800", "x", "0001-01-01", [], [None], [[]], {}, {"a": []}]
SETTINGS = b"""timezone = "Europe/Lisbon"
nickname = "Noor"
[rules]
disabled = ["3.1"]
[[house_rules]]
id = "H1"
title = "No instruments"
severity = "high"
pattern = "viol(a|in)+"
tables = ["profile"]
"""
CHECKS = b"- question: What do I play?\n  facts: [viola, 14 May]\n  layer: 2\n  top: 5\n  in: rows\n"
# Damage tries the reader most. Storing what was read takes ten times as long, and auditing it longer still.
SHARE_IMPORTED, SHARE_AUDITED = 0.2, 0.1
MOST_SECONDS = 20
FILES = test_damage.SAMPLES | {
    "langgraph.json": json.dumps(ITEMS).encode(),
    "claude/memories.json": json.dumps(CLAUDE_MEMORY).encode(),
    "claude/conversations.json": json.dumps(CLAUDE_CHATS).encode(),
}


def _with_junk(value, chance):
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.1:
        return chance.choice(JUNK)
    copy, part = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[part] = _with_junk(value[part], chance)
    return copy


def _damaged(data, chance):
    while (damaged := _changed(data, chance)) == data:
        pass
    return damaged


def _changed(data, chance):
    if data[:1] in b"[{" and b"}\n{" not in data and chance.random() < 0.5:
        return json.dumps(_with_junk(json.loads(data), chance)).encode()
    if chance.random() < 0.1:
        return data[: chance.randrange(len(data))]
    edits = [
        (chance.random(), chance.choice([0, 1, 1, 5, 30]), chance.choice([*PIECES, chance.randbytes(3)]))
        for _ in range(chance.randint(1, 3))
    ]
    return test_damage.damaged(data, edits)


def _overwrite(path, chance):
    """Most of a small database is zeros, which nothing reads."""
    data = bytearray(path.read_bytes())
    for _ in range(chance.choice([1, 3, 30])):
        while not data[place := chance.randrange(len(data))]:
            pass
        data[place] ^= chance.randrange(1, 256)
    path.write_bytes(data)


def _run(scene, command, *args, **options):
    """Whether it went through."""
    before = scene.store.read_bytes(), folder_bytes(scene.source)
    run = udm(command, scene.store, *args, **options)
    assert run.code in (0, 1, 2), run.err
    assert not (failed := re.findall("could not judge (?!.*: (?:Udm|Damaged)Error).*", run.out + run.err)), failed[0]
    if run.code == 2:
        assert sum(line.startswith("udm-tui: ") for line in run.err.splitlines()) == 1, run.err
        assert (scene.store.read_bytes(), folder_bytes(scene.source)) == before, f"a refusal wrote: {run.err}"
    return run.code != 2


def _audit(scene, *options):
    return _run(scene, "open", "--readonly", "--format", "json", *options)


def _is_usable(scene):
    assert _audit(scene), "what was read cannot be audited"
    assert _run(scene, "export", "--to", scene.folder / "out"), "what was read cannot be exported"
    assert (status := udm("status", scene.store)).code == 0, status.out


def importing(name, data, scene, chance):
    path = write(scene.home / "in", name, _damaged(data, chance))
    if chance.random() > SHARE_IMPORTED:
        with suppress(UdmError):
            read_paths([path], ImportOptions(), Progress())
            return True
        return False
    rows = sql(scene.store, f"SELECT 1 FROM {PROFILE}")
    is_read = _run(scene, "import", path)
    assert len(sql(scene.store, f"SELECT 1 FROM {PROFILE}")) >= len(rows), "rows were lost"
    if is_read and chance.random() < SHARE_AUDITED:
        _is_usable(scene)
    return is_read


def proposing(scene, chance):
    is_read = _run(scene, "propose", write(scene.folder, "c.json", _damaged(json.dumps(CHANGES).encode(), chance)))
    if is_read and chance.random() < SHARE_AUDITED:
        _run(scene, "approve", *range(1, len(CHANGES) + 1))
        _is_usable(scene)
    return is_read


def settings(scene, chance):
    write(scene.store.parent, "udm-tui.toml", _damaged(SETTINGS, chance))
    return _audit(scene) if chance.random() < SHARE_AUDITED else _run(scene, "log")


def recall_checks(scene, chance):
    return _run(scene, "recall", write(scene.folder, "checks.yaml", _damaged(CHECKS, chance)))


def hook(scene, chance):
    call = {"cwd": str(scene.source), "tool_input": {"file_path": "MEMORY.md", "content": "# Noor\n- Owns a van\n"}}
    return _run(scene, "hook", stdin=_damaged(json.dumps(call).encode(), chance))


def a_log(scene, chance):
    (log := scene.source / "sessions/chat.jsonl").write_bytes(_damaged(log.read_bytes(), chance))
    return _run(scene, *chance.choice([("replay", "chat"), ("pack", "profile/keeps_bees")]))


def a_source(scene, chance):
    """It was damaged between the import and the write-back."""
    path = scene.source / chance.choice(sorted(folder_bytes(scene.source)))
    path.write_bytes(_damaged(path.read_bytes(), chance))
    before = folder_bytes(scene.source)
    is_read = _run(scene, "write-back", "--yes")
    after, backups = folder_bytes(scene.source), folder_bytes(scene.store.parent).values()
    assert all(after.get(name) == data or data in backups for name, data in before.items()), "a file has no backup"
    return is_read


def _damage_a_cell(path, chance):
    """In one of our own tables. SQLite finds nothing wrong with such a file."""
    with closing(sqlite3.connect(path)) as sqlite, sqlite:
        texts = [
            (table, column, text)
            for table in sorted(name for name in table_names(sqlite) if name.startswith("udm_"))
            for (column,) in sqlite.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall()
            for (text,) in sqlite.execute(f'SELECT "{column}" FROM {table} ORDER BY {table}."{column}" DESC LIMIT 9')
            if text and isinstance(text, str)
        ]
        table, column, text = chance.choice(texts)
        damaged = _damaged(text.encode(), chance).decode(errors="replace")
        sqlite.execute(f'UPDATE OR REPLACE {table} SET "{column}" = ? WHERE "{column}" = ?', (damaged, text))


def the_store(damage, scene, chance):
    damage(scene.store, chance)
    commands = [
        ["status"],
        ["log"],
        ["log", "--verify"],
        ["undo"],
        ["resolve"],
        ["export", "--to", scene.folder / "out"],
    ]
    return _audit(scene) if chance.random() < SHARE_AUDITED else _run(scene, *chance.choice(commands))


def _small(scene):
    write_export(scene.source, FACTS[:13], ["I keep bees", "Thanks", "Well, my hives are thriving"])
    scene.do("import", scene.source)


def _decided(scene):
    _small(scene)
    scene.do("approve", *scene.proposed())


# By name: what makes the scene, and what tries one input in it.
KINDS = {
    **{f"import of {name}": (_small, partial(importing, name, data)) for name, data in FILES.items()},
    "proposals": (_small, proposing),
    "settings": (_small, settings),
    "recall checks": (_small, recall_checks),
    "a hook's tool call": (_small, hook),
    "a conversation log": (_small, a_log),
    **{f"{name}'s files": (partial(writing_back, files), a_source) for name, files in MEMORIES.items()},
    "a store's bytes": (_decided, partial(the_store, _overwrite)),
    "a store's cells": (_decided, partial(the_store, _damage_a_cell)),
}
SHARES = [name for name in KINDS for _ in range(3 if name.startswith("import") else 1)]


def _too_long(*_):
    raise AssertionError(f"it took more than {MOST_SECONDS} seconds of processor time")


def soak(name, home, times, chance):
    scene, (prepare, attempt) = Scene(home), KINDS[name]
    prepare(scene)
    scene.keep()
    signal.signal(signal.SIGPROF, _too_long)
    for number in range(times):
        scene.reset()
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        try:
            outcome = "read" if attempt(scene, chance) else "refused", None
        except Exception:
            outcome = "wrong", f"number {number}: {traceback.format_exc(-4)}"
        signal.setitimer(signal.ITIMER_PROF, 0)
        yield outcome
