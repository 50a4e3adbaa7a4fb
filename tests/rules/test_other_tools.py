"""Each source is audited for what it is. The files are invented equivalents of real ones."""

import pytest

from tests.files.samples import write
from tests.files.test_assistants import claude_project


@pytest.fixture
def audited(udm, tmp_path):
    """The audit's rules by id, after an import of these files."""

    def audit(files):
        for name, text in files.items():
            write(tmp_path / "source", name, text)
        assert udm("import", tmp_path / "s.db", tmp_path / "source").code == 0
        report = udm("--readonly", tmp_path / "s.db", "--models", "none", "--format", "json").json
        return {rule["id"]: rule for rule in report["rules"]}

    return audit


def failed(rules):
    return {id: [finding["message"] for finding in rule["findings"]] for id, rule in rules.items() if rule["findings"]}


CODING = """\
## Backups
- The limit `max_retry_count` lives under `[backup]`
- See also: nightly_photo_job
- Call resize(img, width=4, height=8) before the upload
- [ ] Fill in the tax form
- Answer HEARTBEAT_OK when all is well
- Every morning, report:
  - Photos added yesterday
- Her doctor and her sister get the photos
- Photos
  - 63 MB
  - Done
"""


def test_a_coding_projects_memory_has_no_finding_and_the_audit_says_what_cannot_apply(audited):
    rules = audited({"MEMORY.md": CODING, "memory/2027-01-04.md": "- Ran the backup\n- Ran the backup"})
    assert failed(rules) == {}
    why = {id: rule["reason"] for id, rule in rules.items() if rule["status"] == "not_checked"}
    assert all("no schedule or history table" in why[id] for id in ("1.3", "5.1", "8.2", "9.2", "X5"))
    assert all("kept no evidence" in why[id] for id in ("6.6", "X6"))
    assert "12 rows from another tool" in why["8.1"]
    assert "a whole life" in why["10.1"]
    assert (rules["X1"]["status"], rules["2.2"]["status"]) == ("passed", "passed")
    assert "2 rows of daily notes" in rules["2.2"]["reason"]


def test_a_daily_note_may_tell_of_jobs_and_waits_but_holds_no_transport_text(audited):
    work = [
        "Cron job triggered disk check",
        "Waiting for user to decide",
        "Awaiting venue details",
        "Calls Rui tomorrow",
    ]
    assert failed(audited({"memory/2027-01-04.md": "".join(f"- {each}\n" for each in work)})) == {}
    noise = '- Sender (untrusted metadata): {"label": "Noor"}\n- 10:00 HEARTBEAT_OK\n\n_(Add notes here.)_'
    found = failed(audited({"memory/2027-01-05.md": noise}))
    assert {id: len(messages) for id, messages in found.items()} == {"X2": 2, "9.3": 1}


def test_another_language_is_checked_for_its_form_only_and_the_audit_says_so(audited):
    rules = audited(
        {"MEMORY.md": "- 今天头疼\n- Sie hat morgen einen Termin bei der Bank\n- 心跳检查结果是 HEARTBEAT_OK 一切正常"}
    )
    assert list(failed(rules)) == ["X2"]
    assert rules["X10"]["status"] == "not_checked"
    assert "3 rows in a language that the models cannot read" in rules["X10"]["reason"]


def test_an_index_past_200_lines_is_over_budget_until_it_is_shortened(audited, tmp_path):
    (index,) = claude_project(tmp_path / "source", 230).rglob("MEMORY.md")
    lines = index.read_text().splitlines()
    assert f"Claude Code does not read lines 201 to {len(lines)}." in failed(audited({}))["X12"][0]
    index.write_text("\n".join(lines[:200]))
    assert audited({})["X12"]["status"] == "passed"


@pytest.mark.parametrize(
    ("name", "line", "fitting", "loss"),
    [
        (
            "USER.md",
            "- Hive {:03} is calm.\n",
            200,
            "4,019 characters, and its limit is 4,000, so OpenClaw does not read",
        ),
        ("memories/USER.md", "Hive {:03} is calm.\n§\n", 68, "its limit is 1,375, so Hermes can add nothing to it"),
    ],
)
def test_a_file_just_over_its_budget(audited, name, line, fitting, loss):
    assert audited({name: "".join(map(line.format, range(fitting)))})["X12"]["status"] == "passed"
    (message,) = failed(audited({name: "".join(map(line.format, range(fitting + 1)))}))["X12"]
    assert name in message
    assert loss in message


def test_the_notes_that_say_the_same_are_a_memorys_evidence(audited, udm, tmp_path):
    audited(
        {
            "MEMORY.md": "- Keeps bees on the allotment",
            "memory/2027-01-04.md": "- Noor moved her bees to the allotment\n- Bees need sugar in winter",
            "memory/2027-02-09.md": "- Checked the allotment's bees",
        }
    )
    shown = udm("show", tmp_path / "s.db", "profile/@1", "--models", "none", "--format", "json").json
    assert [note["date"] for note in shown["daily_notes"]] == ["2027-02-09", "2027-01-04"]
