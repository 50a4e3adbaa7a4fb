"""What an issue says. By default it names rows by their keys, and holds no memory text."""

import re
from dataclasses import dataclass

from rules.base.finding import Finding
from rules.engine.result import RuleResult
from rules.text.inert import inert
from store.base.wording import counted
from store.model.lens import Lens
from store.model.rows import Row
from store.model.tables import Table

_LONGEST_BODY = 65_536
_LONGEST_KEY = 200
_ROOM_FOR_THE_END = 200
_MOST_RELATED = 5
_MARKER = re.compile(r"<!-- udm-tui rule=(?P<rule>\S+) series=(?P<series>\S+) -->")
PRIORITY = "priority: "


@dataclass(frozen=True, slots=True)
class IssueDraft:
    title: str
    body: str
    labels: list[str]


def marked_rule(body: str, series: str) -> str | None:
    """The rule that an issue of ours is about."""
    match = _MARKER.match(body)
    return match["rule"] if match and match["series"] == series else None


def is_our_label(name: str) -> bool:
    return name.startswith(PRIORITY) or name in (table.full_name for table in Table)


def draft(result: RuleResult, series: str, lens: Lens, *, with_text: bool) -> IssueDraft:
    rule, findings = result.rule, result.findings
    ours = " (udm-tui's own rule, outside the benchmark)" if rule.source == "extension" else ""
    lines = [
        f"<!-- udm-tui rule={rule.id} series={series} -->",
        f"**Rule {rule.id}, {rule.severity}**{ours}. {inert(rule.explanation)}",
        "",
        f"**Fix:** {inert(rule.fix)}",
        "",
    ]
    room = _LONGEST_BODY - _ROOM_FOR_THE_END - _length("\n".join(lines))
    for listed, finding in enumerate(findings):
        line = _line(finding, lens, with_text=with_text)
        if (room := room - _length(line) - 1) < 0:
            lines.append(f"- … and {len(findings) - listed:,} more, which `udm-tui --readonly` lists")
            break
        lines.append(line)
    lines += ["", "udm-tui rewrites this text at each audit, and closes the issue when the rule passes."]
    named = {row.table for finding in findings for row in (finding.row, *finding.related) if row}
    tables = [table.full_name for table in Table if table in (named or rule.tables)]
    title = f"UDM {rule.id} {rule.title}: {counted(len(findings), 'finding')}"
    return IssueDraft(title, "\n".join(lines), [f"{PRIORITY}{rule.severity}", *tables])


def _length(text: str) -> int:
    """In UTF-16 units, the larger of the ways in which a server may count characters."""
    return len(text.encode("utf-16-le")) // 2


def _line(finding: Finding, lens: Lens, *, with_text: bool) -> str:
    def name(row: Row) -> str:
        return inert(lens.text(row.name)[:_LONGEST_KEY])

    line = f"- {name(finding.row) if finding.row else 'The whole store'}"
    if finding.flag.field:
        line += f", {inert(lens.text(finding.flag.field))}"
    if related := finding.related:
        more = f" and {len(related) - _MOST_RELATED:,} more" if len(related) > _MOST_RELATED else ""
        line += f", with {', '.join(map(name, related[:_MOST_RELATED]))}{more}"
    line += f" ({finding.flag.certainty}; {'a fix is ready in the app' if finding.is_fixable else 'needs a person'})"
    return f"{line}: {inert(lens.text(f'{finding.message} Fix: {finding.fix}'))}" if with_text else line
