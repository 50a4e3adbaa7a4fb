"""Bringing a repository's issues in line with the audit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from rules.reports.github.client import GitHub, GitHubError, Json
from rules.reports.github.drafts import PRIORITY, IssueDraft, draft, is_our_label, marked_rule
from rules.reports.report import Report

Action = Literal["create", "update", "reopen", "close", "unchanged"]

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_COLOURS = {"critical": "b60205", "high": "d93f0b", "medium": "fbca04", "low": "c2e0c6"}
_TABLE_COLOUR = "c5def5"


@dataclass
class Filing:
    rule: str
    action: Action
    draft: IssueDraft | None = None
    # The issue as GitHub last described it.
    issue: Json | None = None

    def to_json(self) -> dict[str, Any]:
        issue, draft = self.issue or {}, self.draft
        return {
            "rule": self.rule,
            "action": self.action,
            "number": issue.get("number"),
            "url": issue.get("html_url"),
        } | ({"title": draft.title, "labels": draft.labels, "body": draft.body} if draft else {})


def is_public(github: GitHub) -> bool:
    return github.read(f"/repos/{github.repo}").get("private") is not True


def earlier_issues(github: GitHub, series: str) -> dict[str, Json]:
    """By rule: the open one, or else the latest. A stranger's issue that copies our marker is not ours."""

    @cache
    def own_login() -> object:
        try:
            return github.read("/user").get("login")
        except GitHubError as error:
            # A workflow's token has no user; its issues are a bot's.
            if error.status in (403, 404):
                return None
            raise

    def is_ours(issue: Json) -> bool:
        author = issue.get("user") or {}
        is_trusted = issue.get("author_association", _INSIDERS[0]) in _INSIDERS or author.get("type") == "Bot"
        return is_trusted or author.get("login", "") == own_login()

    found = [
        (rule, issue)
        for issue in github.read_all(f"/repos/{github.repo}/issues", state="all")
        if "pull_request" not in issue and (rule := marked_rule(issue.get("body") or "", series)) and is_ours(issue)
    ]
    return dict(sorted(found, key=lambda each: (each[1].get("state") == "open", each[1].get("number", 0))))


def plan_filings(report: Report, earlier: Mapping[str, Json], series: str, *, with_text: bool) -> list[Filing]:
    """A rule that was not checked, or only within a scope, has not passed, and its issue stays."""
    filings = []
    for result in sorted(report.results, key=lambda each: each.rule.severity.rank):
        issue = earlier.get(result.rule.id)
        if result.findings:
            wanted = draft(result, series, report.lens, with_text=with_text)
            filings.append(Filing(result.rule.id, _action_for(issue, wanted), wanted, issue))
        elif issue and issue.get("state") == "open" and result.status == "passed" and not report.withheld:
            filings.append(Filing(result.rule.id, "close", issue=issue))
    return filings


def _label_names(issue: Json) -> list[str]:
    return [str(each.get("name") if isinstance(each, dict) else each) for each in issue.get("labels") or ()]


def _action_for(issue: Json | None, wanted: IssueDraft) -> Action:
    if issue is None:
        return "create"
    if issue.get("state") != "open":
        return "reopen"
    has = (issue.get("title"), issue["body"].replace("\r\n", "\n"), {*filter(is_our_label, _label_names(issue))})
    return "unchanged" if has == (wanted.title, wanted.body, {*wanted.labels}) else "update"


def carry_out(github: GitHub, filings: list[Filing], warn: Callable[[str], None]) -> None:
    """One write at a time. If it stops half way, running it again does the rest."""
    due = [each for each in filings if each.action != "unchanged"]
    _make_labels(github, {label for each in due if each.draft for label in each.draft.labels})
    unlabelled = []
    for filing in due:
        filing.issue = _write(github, filing)
        if filing.draft and not {*filing.draft.labels} <= {*_label_names(filing.issue)}:
            unlabelled.append(filing.rule)
    if unlabelled:
        warn(f"GitHub dropped the labels of {len(unlabelled)} of the issues: the token needs push access to set them.")


def _write(github: GitHub, filing: Filing) -> Json:
    path, issue, wanted = f"/repos/{github.repo}/issues", filing.issue, filing.draft
    body: Json = {"title": wanted.title, "body": wanted.body, "labels": wanted.labels} if wanted else {}
    if issue is None:
        return github.write("POST", path, body)
    if wanted:
        # The labels that are sent replace the whole set, so people's own go along.
        body |= {
            "state": "open",
            "labels": [*wanted.labels, *(each for each in _label_names(issue) if not is_our_label(each))],
        }
    return github.write("PATCH", f"{path}/{issue['number']}", body or {"state": "closed", "state_reason": "completed"})


def _make_labels(github: GitHub, wanted: set[str]) -> None:
    path = f"/repos/{github.repo}/labels"
    existing = {str(label.get("name")).lower() for label in github.read_all(path)} if wanted else set()
    for name in sorted(wanted - existing):
        try:
            github.write(
                "POST", path, {"name": name, "color": _COLOURS.get(name.removeprefix(PRIORITY), _TABLE_COLOUR)}
            )
        except GitHubError as error:
            # It exists after all, or the token may file issues but not make labels.
            if error.status not in (403, 404, 422):
                raise
