"""Each command that writes is killed midway. Nothing may be half there, and running it again must finish the work."""

import io
import json
import resource
import shutil
import signal
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from functools import partial

from store.db.store import Store
from store.ledger.log.verify import verify
from store.ledger.proposals import pending_count
from store.model.tables import Table
from tests import postgres
from tests.back.test_writing import CLAUDE
from tests.files.samples import GRAPH, write
from tests.store.files import ROWS, files_holding, folder_bytes, sql, their_file, write_export
from tests.store.forking import Steps, in_child
from tests.support import DATA, NOW, profile
from tui.cli.main import main

FACTS = [*ROWS, *(profile(f"fact_{number}", f"Fact number {number} " * 9) for number in range(30))]
CHANGES = [
    {"op": "edit", "row": "profile/fact_0", "set": {"title": "Edited " * 30}},
    {"op": "add", "table": "profile", "set": {"key": "sings_alto", "title": "Sings alto"}},
    {"op": "merge", "keep": "profile/keeps_bees", "absorb": ["profile/has_hives"]},
    {"op": "split", "row": "profile/fact_1", "into": [{"key": "one", "title": "One"}, {"key": "two", "title": "Two"}]},
    {"op": "move", "row": "schedule/weekly_swim", "to": "profile"},
    {"op": "delete", "row": "profile/fact_2"},
    {"op": "confirm", "row": "profile/fact_3"},
    {"op": "dismiss", "row": "profile/fact_4", "rule": "6.1", "reason": "Known"},
    {"op": "ask", "row": "profile/fact_5", "rule": "6.1"},
    {"op": "distinct", "rows": ["profile/fact_6", "profile/fact_7"]},
]
MEMORIES = {
    "OpenClaw": {"MEMORY.md": "# Noor\n- Keeps two hives\n- Swims\n", "USER.md": "- Owns a van\n- Runs\n"},
    "Claude Code": CLAUDE,
    "Hermes": {"memories/MEMORY.md": "Keeps two hives\n§\nSwims", "memories/USER.md": "Owns a van\n§\nRuns"},
    "MCP": {"memory.jsonl": GRAPH},
}


def udm(*args):
    """The exit code, and all that was printed."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = main([*map(str, args), "--by", "Noor", "--models", "none", "--now", NOW])
    return code, out.getvalue() or err.getvalue()


class Scene:
    """A store, what it came from, and the command to kill. All of it is put back before each try."""

    def __init__(self, home):
        self.folder, self._kept, self.database = home / "scene", home / "kept", None
        self.store, self.source = self.folder / "store" / "memory.db", self.folder / "source"
        self.store.parent.mkdir(parents=True)

    def do(self, command, *args):
        code, printed = udm(command, self.store, *args)
        assert code in (0, 1), printed
        return printed

    def filled(self, rows=FACTS):
        write_export(self.source, rows)
        self.do("import", self.source)

    def proposed(self, changes=CHANGES):
        file = write(self.folder, "changes.json", changes)
        return json.loads(self.do("propose", file, "--format", "json"))["ids"]

    def upstream(self):
        self.database = postgres.server(postgres.find_binaries())
        self.database.execute(postgres.SCHEMA)
        self.database.insert(*FACTS)
        return self.database.dsn

    def keep(self):
        shutil.copytree(self.folder, self._kept)
        self._upstream = self.database and self.database.everything()

    def reset(self):
        shutil.rmtree(self.folder)
        shutil.copytree(self._kept, self.folder)
        if self.database:
            self.database.execute("TRUNCATE {profile}, {schedule}, {history}")
            self.database.insert(*((table, row) for table in Table for row in self._upstream[table].values()))

    def state(self, *, readonly=False):
        """By part, each of which must change all at once."""
        files = folder_bytes(self.source) if self.source.exists() else {}
        parts = {name: data for name, data in files.items() if name.suffix not in (".lock", ".partial")}
        parts["Postgres"] = self.database and self.database.everything()
        if self.store.exists():
            with Store(self.store, readonly=readonly) as store:
                assert (checked := verify(store)).ok, checked.lines()
                rows = [(row.id, row.table, row.values, sorted(row.human_fields)) for row in store.memory.all_rows()]
                parts["the store"] = rows, sorted(store.memory.decisions), pending_count(store)
        return parts


def first_import(scene):
    write_export(scene.source, FACTS)
    return "import", scene.source


def next_import(scene):
    scene.filled()
    scene.do("approve", *scene.proposed())
    write_export(scene.source, [*FACTS[:20], profile("fact_25", "Changed"), profile("news", "News " * 50)])
    return "import", scene.source


def proposing(scene):
    scene.filled()
    return "propose", write(scene.folder, "changes.json", CHANGES)


def deciding(command, scene):
    scene.filled()
    return command, *scene.proposed()


def undoing(scene):
    scene.do(*deciding("approve", scene))
    return ("undo",)


def purging(scene):
    scene.filled()
    scene.do("approve", *scene.proposed([{"op": "edit", "row": "profile/plays_viola", "set": {"tags": ["music"]}}]))
    shutil.rmtree(scene.source)
    (scene.folder / "changes.json").unlink()
    return "purge", "profile/plays_viola", "--yes"


def adopting(scene):
    their_file(scene.store, FACTS, wal=True)
    return "propose", write(scene.folder, "changes.json", CHANGES)


def migrating(scene):
    shutil.copy(DATA / "stores" / "format-1.db", scene.store)
    return "propose", write(scene.folder, "changes.json", CHANGES[1:2])


def resolving(scene):
    scene.filled()
    scene.do("approve", *scene.proposed(CHANGES[:1]))
    scene.filled([profile("fact_0", "Theirs") if row[1]["key"] == "fact_0" else row for row in FACTS])
    return "resolve", "profile/fact_0", "--theirs"


def pulling(scene):
    scene.do("pull", "--from", dsn := scene.upstream())
    scene.database.execute("UPDATE {profile} SET summary = 'Theirs'")
    return "pull", "--from", dsn


def pushing(scene):
    scene.do("pull", "--from", dsn := scene.upstream())
    scene.do("approve", *scene.proposed())
    return "push", "--to", dsn, "--yes"


def writing_back(files, scene):
    for name, text in files.items():
        write(scene.source, name, text)
    scene.do("import", scene.source)
    with Store(scene.store) as store:
        rows = store.memory.all_rows()
    edited, deleted = (next(row.name for row in rows if words in row.title) for words in ("Keeps", "Owns a van"))
    edit = {"op": "edit", "row": edited, "set": {"title": "Keeps three hives"}}
    scene.do("approve", *scene.proposed([edit, {"op": "delete", "row": deleted}, CHANGES[1]]))
    return "write-back", "--yes"


KINDS = {
    "a first import": first_import,
    "a later import": next_import,
    "propose": proposing,
    "approve, with every kind of change": partial(deciding, "approve"),
    "reject": partial(deciding, "reject"),
    "undo": undoing,
    "purge": purging,
    "the first write to another program's file": adopting,
    "migration from format 1": migrating,
    "resolve": resolving,
    "pull": pulling,
    "push": pushing,
    **{f"write-back to {name}": partial(writing_back, files) for name, files in MEMORIES.items()},
}


def _at_a_step(scene, command, step):
    steps = Steps(step)
    steps.start()
    scene.do(*command)
    return steps.count


def _after_a_time(scene, command, seconds):
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    scene.do(*command)


def _at_a_byte(scene, command, size):
    """The kernel ends the process in the first write that reaches past `size`."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    scene.do(*command)


def _recover(scene, command, before, after):
    found = scene.state(readonly=True)
    assert found == scene.state(), "a read-only run saw something else"
    for part in {*before, *after, *found}:
        assert found.get(part) in (before.get(part), after.get(part)), f"{part} is half written"
    assert not scene.store.exists() or sql(scene.store, "PRAGMA integrity_check") == [("ok",)]
    if found != after or command[0] in ("import", "pull", "push", "write-back"):
        scene.do(*command)
    elif command[0] == "purge":
        scene.do("purge", "--finish")
    assert scene.state() == after, "running it again did not finish the work"
    if command[0] == "purge":
        assert not any(files_holding(each, "viola") for each in (scene.folder, scene.folder.with_name("cache")))
    assert not list(scene.folder.rglob("*.partial")), "a half-written file is left"
    return "absent" if found == before else "whole" if found == after else "finished by the next run"


def soak(name, home, kills, chance):
    scene = Scene(home)
    command = KINDS[name](scene)
    scene.keep()
    before = scene.state()
    scene.reset()
    scene.do(*command)
    after, size = scene.state(), scene.store.stat().st_size
    assert before != after, name
    scene.reset()
    began = time.perf_counter()
    steps = in_child(partial(_at_a_step, scene, command, None))[1]
    seconds = time.perf_counter() - began
    while kills:
        how, when = chance.choice(
            [
                (_at_a_step, chance.randint(1, steps)),
                (_after_a_time, chance.uniform(0.2, 1) * seconds),
                (_at_a_byte, chance.randrange(size)),
            ]
        )
        scene.reset()
        if (code := in_child(partial(how, scene, command, when))[0]) == 0:
            continue
        kills -= 1
        try:
            assert code < 0, "it failed before it was killed"
            yield _recover(scene, command, before, after), None
        except Exception:
            yield "wrong", f"{how.__name__} {when}: {traceback.format_exc(-1)}"
