"""The first release's commands, flags, exit codes, JSON and store. All of the data is invented."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.golden.replaying import FREE, PER_RUN, RECORDINGS, RELEASE, Replay, differences
from tests.inbox.stub import Stub
from tests.postgres import database, postgres  # noqa: F401
from tests.store.files import sql, write_export
from tests.support import NOW, ZONE, cite, history, profile, schedule

STORE = "memory.db"
SETTINGS = f"""
by = "Noor"
now = "{NOW}"
timezone = "{ZONE}"
models = "none"
benchmark = "1.1"
nickname = "Noor"
categories = ["identity", "routines"]
tags = ["home", "hobbies", "health", "work", "habits"]
evidence_sources = ["calendar:"]
llm_context_tokens = 8192
llm_timeout_seconds = 30
embedding_model = "Xenova/all-MiniLM-L6-v2"
entailment_model = "cross-encoder/nli-deberta-v3-small"
theme = "dark"
fail_on = "critical"
[rules]
disabled = ["10.3"]
severity = {{ "7.3" = "low" }}
[addresses]
domains = ["example.org"]
"""
SAID = ["I keep bees", "I keep bees on the roof", "I play the viola", "my old flat was damp all winter"]
SECRET = "fake-7Qm2x9Lp4Vt8Rz1K"
ROWS = [
    profile("keeps_bees", "Keeps bees", "Keeps bees on the roof", tags=["home"], evidence=[cite(SAID[1], 3)]),
    profile("keeps_some_bees", "Keeps bees", tags=["hobbies"], evidence=[cite(SAID[0])]),
    profile("plays_viola", "Plays viola", tags=["hobbies"], evidence=[cite(SAID[2], 2)]),
    profile("plays_violin", "Plays violin", "See also: plays_viola", tags=["hobbies"]),
    profile("old_flat", "Lived in a damp flat", tags=["home"], evidence=[cite(SAID[3], 5)]),
    profile("honey_shop", "Sells honey online", f"export SHOP_API_KEY={SECRET}", tags=["work"]),
    profile("owns_a_van", "Owns a delivery van", tags=["work"]),
    profile("home_town", "Grew up in Braga", tags=["home"]),
    profile("studio_job", "Works at a print studio", tags=["work"]),
    schedule("dentist_visit", "Dentist visit", starts_at="2027-01-04T07:00:00Z", ends_at="2027-01-04T08:00:00Z"),
    history("pottery_class", "Pottery class at the library", "2027-02-01T19:30:00Z", "2027-02-01T18:00:00Z"),
    history("harbour_walk", "Walked along the harbour", "2027-02-02T19:30:00Z", "2027-02-02T18:00:00Z"),
]
CHANGES = [
    {"op": "edit", "row": "profile/home_town", "set": {"title": "Grew up in Porto"}, "reason": "She said so"},
    {"op": "edit", "row": "profile/studio_job", "set": {"key": "print_studio_job"}},
    {"op": "merge", "keep": "profile/keeps_bees", "absorb": ["profile/keeps_some_bees"], "set": {}},
    {"op": "move", "row": "schedule/dentist_visit", "to": "history", "set": {}},
    {"op": "add", "table": "profile", "set": {"key": "bakes_bread", "title": "Bakes rye bread", "tags": ["home"]}},
    {"op": "delete", "row": "profile/owns_a_van"},
    {"op": "confirm", "row": "profile/plays_viola"},
    {"op": "dismiss", "row": "history/pottery_class", "rule": "5.4", "reason": "As printed on the ticket"},
    {"op": "dismiss", "rule": "10.1", "reason": "A young memory"},
    {"op": "distinct", "rows": ["profile/plays_viola", "profile/plays_violin"]},
    {"op": "scope", "row": "profile/plays_violin", "visibility": "team", "tenant": "studio"},
    {"op": "delete", "row": "history/harbour_walk"},
    {"op": "edit", "row": "history/harbour_walk", "set": {"description": "Ran along the harbour"}},
    {"op": "edit", "row": "history/harbour_walk", "set": {"end_ts": "2027-02-02T20:30:00Z"}},
]
FACTOID = {"ownerId": "noor", "convoId": "chat", "messageId": "m2", "category": "routines", "domain": "play"}
FACTOID |= {"text": "Noor plays in a string quartet.", "date": "2027-01-01"}
# Without models the release passed rule 3.3 on word lists. It is now reported as not checked.
TONE_NOT_CHECKED = [
    f".json.rules[{at}].{what}"
    for at in (10, 12)
    for what in ("id: was '3.3'", "status: was 'passed', is 'not_checked'")
]
TABLE_FILES = [
    "out/user_model_profile_as_items.json",
    "out/user_model_scheduling_constraints_and_preferences.json",
    "out/user_data_history.json",
]


@pytest.fixture
def replay(request, udm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    write("config/udm-tui/udm-tui.toml", SETTINGS)
    replay = Replay(request.node.name.removeprefix("test_"), udm)
    yield replay
    assert replay.is_finished


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def export(**titles):
    rows = [(table, row | ({"title": titles[row["key"]]} if row["key"] in titles else {})) for table, row in ROWS]
    return str(write_export(Path("export"), rows, SAID))


def test_flags(replay):
    def flags(*command):
        text = replay.run(*command, "--help")[1]
        options = re.findall(r"^  (?:-\w, )?(--[\w-]+)(?: \[([\w.|]+)\])?", text, re.MULTILINE)
        return sorted(f"{flag} {choice}".strip() for flag, choices in options for choice in choices.split("|"))

    recording = RECORDINGS / "flags.json"
    if RELEASE:
        commands = re.findall(r"^  ([a-z]+) ", replay.run("--help")[1].partition("Commands:")[2], re.MULTILINE)
        lines = (f" {json.dumps(command)}: {json.dumps(flags(command))}" for command in commands)
        recording.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    released = json.loads(recording.read_text())
    assert len(released) == 25
    assert {command: gone for command, old in released.items() if (gone := set(old) - set(flags(command)))} == {}


def test_every_decision(replay):
    replay("import", STORE, export(), "export/sessions/chat.jsonl")
    replay.corrected += TONE_NOT_CHECKED
    write("baseline.json", replay("--readonly", STORE))
    replay(STORE, "--baseline", "baseline.json")
    replay("duplicates", STORE)
    replay("propose", STORE, write("changes.json", CHANGES))
    replay("import", STORE, write("extraction.json", {"profileFields": [], "factoids": [FACTOID]}))
    # The release called these clean, though two would break a rule and one widens a scope.
    replay.corrected += [*(f".json.proposals[{at}].clean" for at in (3, 4, 10)), ".json.proposals[10].held"]
    replay("inbox", STORE)
    replay("approve", STORE, "1", "2")
    for proposal in (3, 4, 5, 6, 7, 8, 9, 10, 11, 15, 12):
        replay("approve", STORE, str(proposal))
    replay("undo", STORE)
    replay("reject", STORE, "12", "13")
    replay("replay", STORE, "chat", "--set-scope", "private,home")
    replay("recall", STORE, write("checks.json", [{"question": "What does she keep?", "facts": ["bees"]}]), "--save")
    # The release did not log that check, so each later entry's number is one higher.
    replay.corrected += [f".json.entry: was {n}, is {n + 1}" for n in range(18, 23)] + [".json.entries: was 22, is 23"]
    replay("purge", STORE, "profile/old_flat", "--yes")
    replay("purge", STORE, "profile/honey_shop", "--secrets-only", "--yes")
    replay("import", STORE, export(home_town="Grew up in Faro"))
    replay("resolve", STORE)
    replay("resolve", STORE, "profile/home_town", "--ours")
    replay("import", STORE, export(home_town="Grew up in Tavira"))
    replay("log", STORE, "--verify")
    if RELEASE:
        # The folder of logs means nothing on another machine.
        sql(STORE, "DELETE FROM udm_meta WHERE name = 'sessions'")
        sql(STORE, "VACUUM")
        shutil.copy(STORE, RECORDINGS / STORE)


def test_the_released_store_reads_whole(replay):
    shutil.copy(RECORDINGS / STORE, STORE)
    replay.free = FREE
    head = replay("log", STORE)["head"]
    replay("log", STORE, "--verify", "--head", head)
    replay("log", STORE, "--row", "profile/keeps_bees")
    # Entailment is now part of the default install, with a smaller model.
    replay.corrected += [".json.models.entailment.name", ".json.models.entailment.found"]
    replay("status", STORE, "--readonly")
    replay.corrected += TONE_NOT_CHECKED
    # The release asked for evidence on bakes_bread, which a person had added and so vouches for.
    replay.corrected += [".json.rules[19].findings[7]."]
    replay("--readonly", STORE, "--benchmark", "1.0", "--fail-on", "never")
    for row in ("profile/keeps_bees", "profile/home_town", "history/pottery_class", "profile/plays_violin"):
        replay("show", STORE, row, "--readonly")
    replay("inbox", STORE)
    replay("resolve", STORE)
    replay("search", STORE, "bees", "--limit", "1")
    replay("search", STORE, "viola", "--in", "turns", "--limit", "1")
    replay("recall", STORE)
    replay("replay", STORE)
    replay("replay", STORE, "chat")
    replay("addresses", STORE)
    replay("export", STORE, "--to", "out", "--format", "json", "--summary", "json", files=TABLE_FILES)
    replay("export", STORE, "--to", "csv", "--format", "csv", files=["csv/user_data_history.csv"])
    replay("export", STORE, "--to", "team", "--scope", "team", "--tenant", "studio", "--summary", "json")
    replay.free = FREE | PER_RUN
    replay("pack", STORE, "profile/keeps_bees")
    replay("export", STORE, "--to", "out", "--format", "changes", "--summary", "json", files=["out/changes.json"])
    replay("export", STORE, "--to", "out", "--format", "extraction", files=["out/extraction.json"])


def test_the_released_store_takes_new_decisions(replay):
    shutil.copy(RECORDINGS / STORE, STORE)
    log = replay("log", STORE)
    replay("approve", STORE, "14")
    replay("undo", STORE, str(next(entry["id"] for entry in log["entries"] if entry["action"] == "merge")))
    replay("resolve", STORE, "--all", "--theirs")
    replay("import", STORE, export(home_town="Grew up in Tavira"))
    replay("export", STORE, "--to", "out", files=TABLE_FILES)
    replay("log", STORE, "--verify", "--head", log["head"])
    assert SECRET.encode() not in Path(STORE).read_bytes()


def test_refusals(replay):
    shutil.copy(RECORDINGS / STORE, STORE)
    replay("show", "missing.db", "profile/a")
    replay("show", STORE, "profile/missing")
    replay("show", STORE, "profile/keeps_bees", "--scope", "team")
    replay("approve", STORE, "14", "--readonly")
    replay("approve", STORE, "99")
    replay("purge", STORE, "profile/keeps_bees")
    replay("propose", STORE, write("bad.json", [{"op": "polish"}]))
    replay("import", STORE, write("broken.json", "[{"))
    replay("extract", STORE, "log.jsonl")
    replay("rules", "99.9")
    replay("log", STORE, "--verify", "--head", "f" * 64)
    sql(STORE, "UPDATE udm_audit_log SET by = 'Rui' WHERE id = 3")
    replay("log", STORE, "--verify")


def test_other_programs(replay):
    replay("rules")
    replay("rules", "5.4")
    replay("import", STORE, export())
    with Stub() as model:
        model.usual, replay.local["<model>"] = {"profileFields": [], "factoids": [FACTOID]}, model.url
        replay("extract", STORE, "export/sessions/chat.jsonl", "--llm", model.url)
    replay("issues", STORE, "--repo", "noor/memory", "--dry-run", "--benchmark", "1.0")
    memories = {"results": [{"id": "m1", "memory": "Prefers oolong tea", "user_id": "noor"}]}
    entity = {"type": "entity", "name": "Noor", "entityType": "person", "observations": ["Owns a red kayak"]}
    replay("import", "mem0.db", write("mem0.json", memories))
    replay("import", "mcp.db", write("memory.jsonl", entity))
    replay("import", "notes.db", write("MEMORY.md", "- Swims in the sea all year\n"))


def test_postgres(replay, database):  # noqa: F811
    database.insert(*ROWS[:4])
    replay.local |= {"<dsn>": database.dsn}
    replay.free = FREE | PER_RUN | {"to", "from"}
    replay("pull", STORE, "--from", database.dsn)
    replay("propose", STORE, write("changes.json", [CHANGES[2], CHANGES[4]]))
    replay("approve", STORE, "1", "2")
    replay("push", STORE, "--to", database.dsn, "--dry-run")
    replay("push", STORE, "--to", database.dsn, "--yes")
    replay("pull", STORE, "--from", database.dsn)


@pytest.mark.parametrize(
    "now",
    [{}, {"rows": [1]}, {"rows": [1, 3], "rules": [{"id": "1.1"}]}, {"rows": [1, 2], "rules": [{"id": "X6"}]}],
)
def test_a_break_would_be_seen(now):
    released = {"rows": [1, 2], "rules": [{"id": "1.1"}]}
    assert differences(released, now, FREE)
    assert not differences(released, {"rows": [1, 2], "rules": [{"id": "X6"}, {"id": "1.1"}], "new": 0}, FREE)
