"""What the overview reads, the order of expiries, and rows far larger than real ones."""

from rules.checks.coverage import dimensions_of
from rules.reports.report import Report
from rules.reports.text import text_lines
from rules.review.tally import row_totals
from store.base.progress import Progress
from store.ledger.changes import Delete
from tests.support import cite, decide, history, profile, schedule


def test_coverage_counts_follow_the_store(make_workspace):
    workspace = make_workspace(
        profile("asthma", "Has asthma", evidence=[cite("I have asthma")]),
        profile("loan", "Owes her sister", tags=["money"]),
    )
    totals = row_totals(workspace, Progress())
    assert dimensions_of(workspace.find("profile/loan")) == ["relationships", "finance"]
    assert (totals.with_evidence, totals.rows) == (1, 2)
    assert {name for name, count in totals.by_dimension.items() if count} == {"health", "relationships", "finance"}
    decide(workspace, Delete(workspace.find("profile/loan").id))
    totals = row_totals(workspace, Progress())
    assert (totals.with_evidence, totals.rows, totals.by_dimension["finance"]) == (1, 1, 0)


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
    assert workspace.findings.summary().rules["2.4"].open == len(rows)
    assert [each.reason for each in workspace.audit.results() if "could not judge" in (each.reason or "")] == []


def test_a_finding_names_the_other_row_with_its_times(make_workspace):
    workspace = make_workspace(
        history("lido_swim", "Swam at the lido", "2027-04-20T09:00+01:00", "2027-04-20T10:00+01:00"),
        history("bought_paint", "Bought paint", "2027-04-20T09:30+01:00", "2027-04-20T10:15+01:00"),
    )
    workspace.audit.run(only=["1.6"])
    [finding] = workspace.audit.findings.of_rule("1.6")
    assert "history/lido_swim (“Swam at the lido”, 20 Apr 2027 09:00 to 10:00) by 30 minutes" in finding.message


def test_rules_unchecked_for_one_reason_share_a_line(make_workspace):
    workspace = make_workspace(rules={"disabled": ["2.2", "9.2"]})
    workspace.audit.run()
    assert "Not checked: 2.2, 9.2: disabled in the settings" in text_lines(Report.of(workspace))
