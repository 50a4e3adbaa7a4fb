import hashlib
import json
import sqlite3
from contextlib import closing

import pytest

from rules.base.settings import Settings
from rules.evidence.when_said import said_at
from rules.replay.remembering import remember_verified
from rules.replay.viewing import evidence_of
from rules.workspace import Workspace
from store.db.store import Store
from store.ledger.changes import Add
from store.ledger.log import reading
from store.model.provenance import EXTRACTION_FORMAT, Origin
from store.model.tables import Table
from tests.evidence.logs import assistant, findings, log_lines, user, verdict, write_lines, write_log
from tests.support import FITTING, NOW, cite, decide, profile

HIVES = "I keep two hives"


def bees(*evidence, **values):
    return profile("keeps_bees", "Keeps two hives", evidence=list(evidence), **values)


def test_moved_quotes_are_repointed_together(chat):
    first = cite(HIVES, 2) | {"legacy_source": "telegram:7"}
    workspace = chat([user("hello"), user(HIVES), user("they sting")], bees(first, cite("they sting", 99)))
    found = findings(workspace, "6.4")
    assert [each.flag.entry for each in found] == [0, 1]
    decide(workspace, *found[0].changes)
    assert workspace.rows()[0].evidence == [first | cite(HIVES, 3), cite("they sting", 4)]
    assert findings(workspace, "6.4") == []


@pytest.mark.parametrize("content", [None, "", "User mentioned keeping hives", "beekeeping and hives discussed"])
def test_the_users_real_words_replace_what_is_no_quote(chat, content):
    workspace = chat([user(f"[Telegram Noor] {HIVES}")], bees(cite(content)))
    [finding] = findings(workspace, "6.3")
    decide(workspace, *finding.changes)
    assert workspace.rows()[0].quotes == [HIVES]
    assert findings(workspace, "6.3") == findings(workspace, "6.4") == []


@pytest.mark.parametrize(
    ("entry", "content", "values"),
    [
        (user("what time is it?"), "", {}),
        (assistant(HIVES), "", {}),
        (user(f"{HIVES}, API_KEY=fake-7Qm2x9Lp4Vt8Rz1K"), "", {}),
        (user(HIVES), "", {"visibility": "team"}),
        (user(HIVES), "I keep nine hives", {}),
    ],
    ids=["another subject", "the assistant", "a secret", "a wider audience", "a misquotation"],
)
def test_no_ready_fix_where_the_data_does_not_determine_it(chat, entry, content, values):
    [finding] = findings(chat([entry], bees(cite(content), **values)), "6.3")
    assert not finding.is_fixable


@pytest.mark.parametrize(("benchmark", "count"), [("1.0", 1), ("1.1", 0)])
def test_only_the_newer_benchmark_accepts_a_close_paraphrase(chat, benchmark, count):
    workspace = chat([user("two hives, that's what I keep")], bees(cite(HIVES)), benchmark=benchmark)
    assert len(findings(workspace, "6.3")) == count
    assert findings(workspace, "6.4") == []


def test_an_extracted_fact_needs_a_quote_only_where_its_turn_is_known(chat):
    workspace = chat([user(HIVES)])
    for name in ("chat", "elsewhere"):
        values = {"key": name, "title": "Keeps two hives", "evidence": [{"source": f"convo:{name}#m2"}]}
        decide(workspace, Add(Table.PROFILE, values, origin=Origin(format=EXTRACTION_FORMAT)))
    assert [(each.row.key, each.is_fixable) for each in findings(workspace, "6.3")] == [("chat", True)]


def test_a_real_quote_that_sounds_like_a_note_passes(chat):
    said = "User reported a bug again, so I'm working late"
    assert findings(chat([user(said)], bees(cite(said))), "6.3") == []


def test_without_logs_notes_are_still_found_and_quotes_are_not_checked(make_workspace, tmp_path):
    workspace = make_workspace(bees(cite("The user mentioned bees"), cite(HIVES), cite("User research is my job")))
    assert [each.flag.entry for each in findings(workspace, "6.3")] == [0]
    assert findings(workspace, "6.4") == []
    assert workspace.findings.summary().rules["6.4"].status == "not_checked"
    misspelt = make_workspace(bees(cite(HIVES)), sessions=tmp_path / "sesions")
    findings(misspelt, "6.4")
    assert "sesions does not exist" in misspelt.findings.summary().rules["6.4"].reason


def test_a_recalled_memory_that_was_extracted_again_is_reported_as_injected(chat):
    recalled = "<relevant-memories>\n1. Noor prefers oolong\n</relevant-memories>\n\nwhat time is it?"
    rows = (
        profile(f"likes_oolong_{n}", "Prefers oolong tea", evidence=[cite("Noor prefers oolong")]) for n in range(300)
    )
    found = findings(chat([user(recalled)], *rows), "6.4")
    assert len(found) == 300
    assert all("only in injected context" in each.message for each in found)


@pytest.mark.parametrize("name", ["rules/first", "rules/second"])
def test_the_labelled_violations_are_found_and_no_clean_row(make_workspace, name):
    folder = FITTING / name
    labels = json.loads((folder / "labels.json").read_text())
    rows = [(table, row) for table in Table for row in json.loads((folder / f"{table.full_name}.json").read_text())]
    workspace = make_workspace(*rows, sessions=folder / "sessions", models="small")
    for rule in ("6.3", "6.4"):
        flagged = {each.row.key for each in findings(workspace, rule)}
        wanted = {
            v["key"] for v in labels["violations"] if v["rule"] == rule and not v["why"].startswith("Consequence")
        }
        innocent = [*labels["clean"], *(each for each in labels["near_misses"] if each["rule"] == rule)]
        assert wanted and wanted <= flagged
        assert not flagged & {each["key"] for each in innocent}


def test_a_verified_quote_outlasts_its_log(chat, sessions):
    workspace = chat([user(HIVES)], bees(cite(HIVES), cite("I keep goats")))
    head = reading.head(workspace.store)
    assert (remember_verified(workspace), remember_verified(workspace)) == (1, 0)
    assert reading.head(workspace.store) == head
    (sessions / "chat.jsonl").unlink()
    workspace.restart()
    assert [each.flag.entry for each in findings(workspace, "6.4")] == [1]
    view = evidence_of(workspace, workspace.rows()[0])[0]
    assert view.turn_hash == f"sha256:{hashlib.sha256(HIVES.encode()).hexdigest()}"
    assert view.verified_at[:10] in view.reason
    assert said_at(workspace.rows()[0], workspace.context).minute == 2
    assert verdict(workspace, cite(HIVES + " and goats")) == "not_found"


def test_compaction_keeps_the_verdict_and_an_altered_turn_loses_it(chat, sessions):
    entries = [user(HIVES), assistant("Noted"), assistant(HIVES)]
    workspace = chat(entries, bees(cite(HIVES)))
    remember_verified(workspace)
    write_lines(sessions / "chat.jsonl", log_lines(*entries)[2:])
    workspace.restart()
    assert verdict(workspace, cite(HIVES)) == "verified"
    write_log(sessions / "chat.jsonl", user("what time is it?"))
    workspace.restart()
    assert verdict(workspace, cite(HIVES)) == "not_found"


def test_nothing_is_remembered_in_a_read_only_or_foreign_file(chat, sessions, tmp_path):
    ours, foreign = chat([user(HIVES)], bees(cite(HIVES))).store.path, tmp_path / "foreign.db"
    with closing(sqlite3.connect(foreign)) as sqlite, sqlite:
        for table in Table:
            sqlite.execute(f"CREATE TABLE {table.full_name} ({', '.join(table.columns)})")
        sqlite.execute(f"INSERT INTO {Table.PROFILE.full_name} (evidence) VALUES (?)", (json.dumps([cite(HIVES)]),))
    for path, readonly in ((ours, True), (foreign, False)):
        before = path.read_bytes(), sorted(tmp_path.iterdir())
        with Workspace(
            Store(path, readonly=readonly), Settings(sessions=sessions, now=NOW, models="none")
        ) as workspace:
            assert evidence_of(workspace, workspace.rows()[0])[0].verdict == "verified"
            assert remember_verified(workspace) == 0
        assert (path.read_bytes(), sorted(tmp_path.iterdir())) == before
