"""What the overview reads, the order of expiries, and rows far larger than real ones."""

from rules.checks.coverage import Coverage, dimensions_of
from store.editing.changes import Delete
from tests.support import cite, decide, history, profile, schedule


def test_coverage_counts_follow_the_store(make_workspace):
    workspace = make_workspace(
        profile("asthma", "Has asthma", evidence=[cite("I have asthma")]),
        profile("loan", "Owes her sister", tags=["money"]),
    )
    coverage = workspace.audit.index(Coverage)
    assert dimensions_of(workspace.find("profile/loan")) == ["relationships", "finance"]
    assert coverage.evidence() == (1, 2)
    assert {name for name, count in coverage.by_dimension().items() if count} == {"health", "relationships", "finance"}
    decide(workspace, Delete(workspace.find("profile/loan").id))
    assert (coverage.evidence(), coverage.by_dimension()["finance"]) == ((1, 1), 0)


def test_expiries_come_soonest_first(make_workspace):
    workspace = make_workspace(
        profile("passport", "Passport expires on 18 August 2027"),
        profile("cover", "Health insurance ends on 31 May 2027"),
        schedule("flight", "Flight to Tokyo", starts_at="2027-07-20T10:00+01:00"),
        schedule("knee", "Knee surgery", starts_at="2027-06-10T08:00+01:00"),
    )
    workspace.audit.run(only=["X4"])
    assert [finding.row.key for finding in workspace.audit.findings.of_rule("X4")] == ["cover", "passport"]


def test_huge_fields_are_judged(make_workspace):
    rows = []
    for text in ("7" * 100_000, "a_b " * 25_000, "not every " * 10_000, "a-" * 50_000):
        values = {"summary": text, "tags": [text], "evidence": [cite(text), cite(f"no {text}")]}
        rows += [profile(text, text, **values), schedule(text, text, starts_at="2027-06-01T10:00Z", **values)]
        rows.append(history(text, text, "2027-04-01T10:00Z", "2027-04-03T10:00Z"))
    workspace = make_workspace(*rows, rules={"disabled": ["2.2", "9.2"]})
    workspace.audit.run()
    assert workspace.audit.findings.open_counts["2.4"] == len(rows)
    assert [each.reason for each in workspace.audit.results() if "could not judge" in (each.reason or "")] == []
