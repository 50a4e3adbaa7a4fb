"""Each command that writes is killed midway. Nothing may be half there, and running it again must finish the work."""

import os
import resource
import shutil
import signal
import time
import traceback
from functools import partial

from store.conversations.logs import Logs
from store.db.store import Store
from store.ledger.health import health
from store.model.lens import Lens
from store.model.tables import Table
from tests import postgres
from tests.back.test_writing import CLAUDE
from tests.files.samples import GRAPH, write
from tests.soak import udm
from tests.store.files import ROWS, files_holding, folder_bytes, sql, their_file, write_export
from tests.store.forking import Steps, in_child
from tests.support import DATA, profile

FACTS = [*ROWS, *(profile(f"fact_{number}", f"Fact number {number} " * 9) for number in range(12))]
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
PASSWORD = "Otter!2024x"
STORE = "the store"
_NO_PART = (".lock", ".partial")
_CUT_SHORT = "A purge was cut short"


class Scene:
    """A store, its cache and what it came from. All of it is put back before each try."""

    def __init__(self, home):
        self.home, self.folder, self._kept, self.database = home, home / "scene", home / "kept", None
        self.store, self.source = self.folder / "store" / "memory.db", self.folder / "source"
        self.store.parent.mkdir(parents=True)
        os.environ["XDG_CACHE_HOME"] = str(self.folder / "cache")
        # A word that must be nowhere once the command is done.
        self.erased = None
        self.is_cut_short = False

    def do(self, command, *args):
        run = udm(command, self.store, *args)
        assert run.code in (0, 1), run.err
        return run

    def filled(self, rows=FACTS):
        write_export(self.source, rows)
        self.do("import", self.source)

    def proposed(self, changes=CHANGES):
        ids = self.do("propose", write(self.home, "changes.json", changes), "--format", "json").json["ids"]
        assert len(ids) == len(changes)
        return ids

    def upstream(self):
        server, name = postgres.server(postgres.find_binaries()), f"soak_{os.urandom(4).hex()}"
        server.execute(f"CREATE DATABASE {name}")
        self.database = postgres.Database(server.bin, server.port, name)
        self.database.execute(postgres.SCHEMA)
        self.database.insert(*FACTS)
        return self.database.dsn

    def keep(self):
        shutil.copytree(self.folder, self._kept)
        for table in Table if self.database else ():
            self.database.execute(f"CREATE TABLE kept_{table} AS TABLE {{{table}}}")

    def reset(self):
        shutil.rmtree(self.folder)
        shutil.copytree(self._kept, self.folder)
        for table in Table if self.database else ():
            self.database.execute(f"DELETE FROM {{{table}}}; INSERT INTO {{{table}}} TABLE kept_{table}")

    def is_as_it_was(self):
        """Byte for byte, once SQLite has rolled back what was cut short."""
        if self.store.exists():
            sql(self.store, "SELECT count(*) FROM sqlite_master")
        is_tidy = not (self.database or any((self.home / "temp").iterdir()))
        return is_tidy and folder_bytes(self.folder) == folder_bytes(self._kept)

    def state(self, *, readonly=False):
        """By part, each of which must change all at once."""
        parts = {name: data for name, data in folder_bytes(self.source).items() if name.suffix not in _NO_PART}
        if self.database:
            # A killed client's commit may still be under way.
            self.database.execute("BEGIN; LOCK {profile}, {schedule}, {history}; COMMIT")
            parts["Postgres"] = self.database.everything()
        if self.store.exists():
            with Store(self.store, readonly=readonly) as store:
                found = health(store, Lens(), Logs(store, None))
                assert all(_CUT_SHORT in each for each in found.problems), found.problems
                self.is_cut_short = not found.ok
                rows = [(row.id, row.table, row.values, sorted(row.human_fields)) for row in store.memory.all_rows()]
                counts = found.log["entries"], found.pending, found.unpushed, found.clashes, found.imported_turns
                # A first import makes an empty store before it fills it.
                if rows or any(counts):
                    parts[STORE] = rows, sorted(store.memory.decisions), counts
        return parts


def first_import(scene):
    write_export(scene.source, FACTS, ["I keep bees"])
    return "import", scene.source, scene.source / "sessions"


def next_import(scene):
    scene.filled()
    scene.do("approve", *scene.proposed())
    write_export(scene.source, [*FACTS[:14], profile("fact_10", "Changed"), profile("news", "News " * 50)])
    return "import", scene.source


def proposing(scene):
    scene.filled()
    return "propose", write(scene.home, "changes.json", CHANGES)


def deciding(command, scene):
    scene.filled()
    return command, *scene.proposed()


def undoing(scene):
    scene.do(*deciding("approve", scene))
    return ("undo",)


def purging(options, erased, scene):
    """The text is in the log, the caches, a migration's backup and another row."""
    rows = [profile("shop", "Sells violins", f"The password is {PASSWORD}"), profile("till", f"Password: {PASSWORD}")]
    their_file(scene.store, [*FACTS, *rows])
    scene.do("approve", *scene.proposed([{"op": "edit", "row": "profile/shop", "set": {"tags": ["music"]}}]))
    scene.do("open", "--readonly")
    scene.do("search", "shop")
    scene.erased = erased
    return "purge", "profile/shop", "--yes", *options


def exporting(format, scene):
    """Over an earlier export."""
    scene.filled()
    scene.do(*(command := ("export", "--to", scene.source / "out", "--format", format)))
    scene.do("approve", *scene.proposed())
    return command


def adopting(scene):
    their_file(scene.store, FACTS, wal=True)
    return "propose", write(scene.home, "changes.json", CHANGES)


def migrating(scene):
    shutil.copy(DATA / "stores" / "format-1.db", scene.store)
    return "propose", write(scene.home, "changes.json", CHANGES[1:2])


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


def purging_at_the_source(scene):
    scene.do(*writing_back(MEMORIES["OpenClaw"], scene))
    scene.do("purge", "profile/swims", "--yes")
    scene.erased = "swims"
    return "write-back", "--yes"


KINDS = {
    "a first import": first_import,
    "a later import": next_import,
    "propose": proposing,
    "approve, with every kind of change": partial(deciding, "approve"),
    "reject": partial(deciding, "reject"),
    "undo": undoing,
    "purge": partial(purging, [], "violins"),
    "purge of a secret": partial(purging, ["--secrets-only"], PASSWORD),
    "export": partial(exporting, "json"),
    "the first write to another program's file": adopting,
    "migration from format 1": migrating,
    "resolve": resolving,
    "pull": pulling,
    "push": pushing,
    **{f"write-back to {name}": partial(writing_back, files) for name, files in MEMORIES.items()},
    "write-back of a purge": purging_at_the_source,
}
WITH_POSTGRES = ("pull", "push")


def _at_a_step(scene, command, step):
    steps = Steps(step)
    steps.start()
    scene.do(*command)
    return steps.count


def _after_a_time(scene, command, seconds):
    """Of processor time, so that a busy machine is not always killed early."""
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    scene.do(*command)


def _at_a_byte(scene, command, size):
    """The kernel ends the process in the first write that reaches past `size`."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    scene.do(*command)


def _recover(scene, command, before, after, *, restarts):
    if restarts:
        shutil.rmtree(scene.home / "temp")
        (scene.home / "temp").mkdir()
    elif scene.is_as_it_was():
        return "absent"
    files = folder_bytes(scene.store.parent)
    found = scene.state(readonly=True)
    assert folder_bytes(scene.store.parent) == files, "a read-only run wrote"
    for part in {*before, *after, *found}:
        assert found.get(part) in (before.get(part), after.get(part)), f"{part} is half written"
    if found.get(STORE) != before.get(STORE):
        assert found == after, "the store calls done what is not"
    outcome = "absent" if found == before else "whole" if found == after else "finished by the next run"
    if scene.is_cut_short:
        scene.do("purge", "--finish")
        outcome = "finished by the next run"
    elif found != after or command[0] in ("import", "export", "pull", "push", "write-back"):
        scene.do(*command)
    else:
        scene.do("resolve")
    found = scene.state()
    left = {part: str(found.get(part))[-99:] for part in {*found, *after} if found.get(part) != after.get(part)}
    assert not (left or scene.is_cut_short), f"running it again did not finish the work: {left}"
    _check_files(scene, command, before, after)
    return outcome


def _check_files(scene, command, before, after):
    if scene.erased:
        assert not (left := files_holding(scene.folder, scene.erased)), f"purged text is left in {left}"
    elif command[0] == "write-back":
        backups = folder_bytes(scene.store.parent).values()
        for name, data in before.items():
            assert name == STORE or after.get(name) == data or data in backups, f"{name} has no backup"
    assert not (left := [*scene.folder.rglob("*.partial"), *(scene.home / "temp").iterdir()]), f"{left} is left"


def soak(name, home, kills, chance):
    scene = Scene(home)
    command = KINDS[name](scene)
    scene.keep()
    before = scene.state()
    assert not scene.erased or files_holding(scene.folder, scene.erased)
    scene.reset()
    began = time.process_time()
    scene.do(*command)
    seconds = time.process_time() - began
    after, sizes = scene.state(), [len(data) for data in folder_bytes(scene.folder).values() if data]
    assert before != after, name
    scene.reset()
    steps = in_child(partial(_at_a_step, scene, command, None))[1]
    while kills:
        how, when = chance.choice(
            [
                (_at_a_step, chance.randint(1, steps)),
                # The end of a command is where it commits, renames and tidies up.
                (_at_a_step, chance.randint(max(1, steps - 40), steps)),
                (_after_a_time, chance.uniform(0.2, 1.3) * seconds),
                (_at_a_byte, chance.randrange(chance.choice([max(sizes), chance.choice(sizes)]))),
            ]
        )
        scene.reset()
        if (code := in_child(partial(how, scene, command, when))[0]) == 0:
            continue
        kills -= 1
        try:
            assert code < 0, "it failed before it was killed"
            # A restart empties the temporary folder, and with it the notes of what is to be removed.
            yield _recover(scene, command, before, after, restarts=chance.random() < 0.25), None
        except Exception:
            yield "wrong", f"{how.__name__} {when}: {traceback.format_exc(-2)}"
