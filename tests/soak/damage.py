"""Damaged files are given to the command line. Each must go through, or be refused with one message and no harm."""

import json
import shutil
import traceback
from functools import partial

from tests.files import test_damage
from tests.files.samples import write
from tests.files.test_assistants import CLAUDE_CHATS, CLAUDE_MEMORY, ITEMS
from tests.soak.writes import CHANGES, FACTS, udm
from tests.store.files import our_file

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
# Reading is what damage tests most, and auditing what was read takes longer.
SHARE_AUDITED = 0.1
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
    if data[:1] in b"[{" and b"}\n{" not in data and chance.random() < 0.5:
        return json.dumps(_with_junk(json.loads(data), chance)).encode()
    if chance.random() < 0.1:
        return data[: chance.randrange(len(data))]
    edits = [
        (chance.random(), chance.choice([0, 1, 1, 5, 30]), chance.choice([*PIECES, chance.randbytes(3)]))
        for _ in range(chance.randint(1, 3))
    ]
    return test_damage.damaged(data, edits)


def _run(store, *args):
    """Whether it went through."""
    before = store.read_bytes()
    code, printed = udm(*args)
    assert code in (0, 1, 2) and "could not judge" not in printed, printed[-300:]
    if code == 2:
        assert printed.count("udm-tui: ") == 1 or printed.startswith("{"), printed
        assert store.read_bytes() == before, "a refusal changed the store"
    return code != 2


def _audit(store):
    return _run(store, "--readonly", store, "--format", "json")


def importing(name, store, chance):
    is_read = _run(store, "import", store, write(store.parent / "in", name, _damaged(FILES[name], chance)))
    if is_read and chance.random() < SHARE_AUDITED:
        assert _audit(store) and udm("log", store, "--verify")[0] == 0
    return is_read


def proposing(store, chance):
    file = write(store.parent, "changes.json", _damaged(json.dumps(CHANGES).encode(), chance))
    is_read = _run(store, "propose", store, file)
    if is_read and chance.random() < SHARE_AUDITED:
        _run(store, "approve", store, *range(1, len(CHANGES) + 1))
        assert udm("log", store, "--verify")[0] == 0
    return is_read


def settings(store, chance):
    write(store.parent, "udm-tui.toml", _damaged(SETTINGS, chance))
    return _run(store, "show", store, "profile/plays_viola")


def _overwrite(path, chance):
    data = bytearray(path.read_bytes())
    for place in chance.choices([at for at, byte in enumerate(data) if byte], k=chance.choice([1, 3, 30])):
        data[place] = chance.randrange(256)
    path.write_bytes(data)


def the_store(store, chance):
    _overwrite(store, chance)
    return _run(store, *chance.choice([["--readonly", "--format", "json"], ["status"], ["log", "--verify"]]), store)


KINDS = {
    **{f"import of {name}": partial(importing, name) for name in FILES},
    "proposals": proposing,
    "settings": settings,
    "a store": the_store,
}


def soak(name, home, times, chance):
    original, folder = our_file(home / "original.db", FACTS[:13]), home / "tried"
    for number in range(times):
        for each in (folder, home / "cache"):
            shutil.rmtree(each, ignore_errors=True)
        folder.mkdir()
        shutil.copy(original, store := folder / "memory.db")
        try:
            yield "read" if KINDS[name](store, chance) else "refused", None
        except Exception:
            yield "wrong", f"number {number}: {traceback.format_exc(-3)}"
