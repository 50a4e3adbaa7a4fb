"""issues: one GitHub issue per violated rule."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

import click

from rules.reports.github import filing
from rules.reports.github.client import GitHub
from rules.reports.github.filing import Filing
from rules.reports.report import Report
from store.base.errors import UdmError
from tui.cli.invocation import Invocation
from tui.cli.options import command, store_argument

_DONE = {"create": "created", "update": "updated", "reopen": "reopened", "close": "closed", "unchanged": "unchanged"}


@command("issues")
@store_argument
@click.option("--repo", required=True, metavar="OWNER/NAME", help="The repository; the token goes in GITHUB_TOKEN.")
@click.option("--dry-run", is_flag=True, help="Print the issues and post nothing. Without a token, ask nothing either.")
@click.option("--include-text", is_flag=True, help="Add each finding's message, which quotes the memory.")
@click.option("--allow-public", is_flag=True, help="Post even though the repository is public.")
@click.option("--series", default="default", metavar="NAME", help="Keeps apart the issues of several stores.")
@click.option("--api", envvar="GITHUB_API_URL", default="https://api.github.com", metavar="URL", help="GitHub's API.")
def issues(
    invocation: Invocation, repo: str, dry_run: bool, include_text: bool, allow_public: bool, series: str, api: str
) -> None:
    """File, update and close one GitHub issue per violated rule."""
    if not re.fullmatch(r"[A-Za-z0-9_-]+/(?!\.+$)[A-Za-z0-9._-]+", repo):
        raise UdmError(f"--repo must be OWNER/NAME, not {repo!r}.")
    if not re.fullmatch(r"\w+(?:[.-]\w+)*", series):
        raise UdmError("--series may hold only letters, digits, dots, dashes and underscores.")
    token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
    if not (token or dry_run):
        raise UdmError("Put a GitHub token in GITHUB_TOKEN, or see the issues first with --dry-run.")
    workspace = invocation.open()
    workspace.audit.run(invocation.progress)
    report = Report.of(workspace)
    if not token:
        invocation.warn("There is no GITHUB_TOKEN, so earlier issues were not looked up.")
        filings = filing.plan_filings(report, {}, series, with_text=include_text)
    else:
        with closing(GitHub(api, repo, token, invocation.progress)) as github:
            if filing.is_public(github) and not allow_public:
                refusal = f"{repo} is public, and keys alone can tell much about a person. To post, add --allow-public."
                if not dry_run:
                    raise UdmError(refusal)
                invocation.warn(refusal)
            filings = filing.plan_filings(report, filing.earlier_issues(github, series), series, with_text=include_text)
            if not dry_run:
                filing.carry_out(github, filings, invocation.warn)
    data = {"repo": repo, "dry_run": dry_run, "issues": [each.to_json() for each in filings]}
    invocation.report(data, lambda: _lines(filings, dry_run))


def _lines(filings: list[Filing], dry_run: bool) -> Iterator[str]:
    for each in filings:
        verb = f"would be {_DONE[each.action]}" if dry_run else _DONE[each.action]
        title = each.draft.title if each.draft else f"UDM {each.rule}, which passes"
        yield f"{verb.capitalize()}: {title}  {(each.issue or {}).get('html_url', '')}".rstrip()
        if dry_run and each.draft and each.action != "unchanged":
            yield from (f"Labels: {', '.join(each.draft.labels)}", each.draft.body, "")
    counts = ", ".join(f"{count} {_DONE[action]}" for action, count in Counter(each.action for each in filings).items())
    yield "Dry run: nothing was posted." if dry_run else f"Issues: {counts or 'none was needed'}."
