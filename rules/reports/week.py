"""The week for a colleague: as text, Markdown or JSON. Stored text is masked here, before it is cut or escaped."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from rules.base.finding import Severity
from rules.engine.findings import Summary
from rules.text.inert import inert
from rules.week.news import HEADINGS, NewsItem, Week, week
from rules.week.trend import Point
from rules.week.unheld import unheld
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.private_files import write_private
from store.base.progress import Progress
from store.base.visible import one_line
from store.base.wording import counted, listed
from store.model.lens import Lens
from store.model.rows import Row

_LONGEST = 400
_MOST_POINTS, _MOST_LISTED = 12, 500


def value_words(row: Row | None, column: str, lens: Lens) -> str:
    """One value on one line. Of evidence, the quotes."""
    if row is None:
        return "(no such row)"
    value = lens.cell(row.values, column)
    if column == "evidence" and isinstance(value, list):
        value = [f"“{each['content']}”" if isinstance(each, dict) and each.get("content") else each for each in value]
    text = ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    return one_line(text[:_LONGEST] + "…" * (len(text) > _LONGEST)) if text.strip() else "(empty)"


def title_of(item: NewsItem, lens: Lens) -> str:
    if item.row:
        return value_words(item.row, item.row.table.title_column, lens)
    return one_line(lens.text(item.statement.words if item.statement else item.what))


def period(week: Week) -> str:
    if week.since is None:
        return "Nothing has been imported or pulled yet"
    start = week.since[:16].replace("T", " ") + (" UTC" if week.since.endswith("+00:00") else "")
    if len(week.intakes) == 1 and week.intakes[0].timestamp == week.since:
        return f"Since the {week.intakes[0].action} of {start}"
    return f"Since {start}: {counted(len(week.intakes), 'import or pull', 'imports or pulls')}"


@dataclass(frozen=True)
class WeekReport:
    name: str
    week: Week
    summary: Summary
    lens: Lens

    def _severities(self) -> dict[str, int]:
        rules = self.summary.rules.values()
        return {level.value: sum(each.open for each in rules if each.rule.severity is level) for level in Severity}

    def _details(self, item: NewsItem) -> Iterator[tuple[str, str]]:
        """Captions and texts."""
        lens, row, entry = self.lens, item.row, item.entry
        if question := item.question:
            yield "ask", question.text
            yield "why", f"{question.finding.rule} {question.finding.message}"
            yield "parked", f"by {question.decision.by} on {question.decision.timestamp[:10]}"
            if question.has_returned:
                yield "returned", f"the user said “{question.answer.words}”" if question.answer else "the rows changed"
        elif statement := item.statement:
            yield "said", ", ".join(filter(None, (statement.day, statement.source)))
            yield "id", statement.id
        elif item.kind == "decisions" and entry:
            yield "decided", f"{item.what + ', ' if row else ''}by {entry.by} on {entry.timestamp[:10]}"
        elif item.what:
            yield "what", item.what + ", and kept here" * (item.kind == "vanished" and item.is_there)
        if change := item.change:
            for column in change.fields:
                yield column, " → ".join(value_words(side, column, lens) for side in (change.before, change.after))
        if clash := item.clash:
            for column in clash.shown_fields:
                yield (
                    column,
                    "; ".join(f"{side}: {value_words(each, column, lens)}" for side, each in clash.sides.items()),
                )
        if row and row.quotes and not (item.change and "evidence" in item.change.fields):
            yield "quote", value_words(row, "evidence", lens)
        if item.kind not in ("decisions", "questions"):
            yield from (("finding", f"{each.rule} {each.message}") for each in item.findings)
            yield from (("decided", each) for each in item.decided)

    def _outline(self) -> Iterator[tuple[int, str]]:
        """Lines with their depth: 0 is a heading, 1 a paragraph, 2 an item and 3 its detail."""
        week, lens = self.week, self.lens
        yield 1, f"{period(week)}."
        yield (
            1,
            ", ".join(f"{HEADINGS[kind].lower()}: {count:,}" for kind, count in week.counts.items()).capitalize() + ".",
        )
        if lens.restricted:
            yield 1, f"Only what is in the scope ({lens.scope}) is shown."
        for kind in (kind for kind in HEADINGS if week.items.get(kind)):
            yield 0, f"{HEADINGS[kind]} ({week.counts[kind]:,})"
            for item in week.items[kind]:
                about = f" ({item.row.name}, {_label(item.row)})" if item.row else ""
                yield 2, title_of(item, lens) + lens.text(about)
                yield from ((3, lens.text(f"{caption}: {text}")) for caption, text in self._details(item))
            if more := week.counts[kind] - len(week.items[kind]):
                yield 2, f"… and {more:,} more, which --format json lists"
        yield 0, "Findings, DERIVED (from: the rules)"
        yield 1, "Open: " + ", ".join(f"{count:,} {name}" for name, count in self._severities().items()) + "."
        if unchecked := [each.rule.id for each in self.summary.rules.values() if each.status == "not_checked"]:
            yield 1, f"Not checked: {listed(unchecked, 20)}."
        yield from ((2, _point_words(point)) for point in week.trend[-_MOST_POINTS:])

    def lines(self) -> Iterator[str]:
        yield one_line(f"The week in {self.name}")
        for depth, text in self._outline():
            yield from [""] * (depth == 0)
            yield ("", "", "  ", "      ")[depth] + one_line(text)

    def markdown(self) -> str:
        lines, last = [f"# The week in {inert(self.name)}"], 0
        for depth, text in self._outline():
            lines += [""] * (min(depth, last) < 2) + [("## ", "", "- ", "  - ")[depth] + inert(text)]
            last = depth
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        week, rules = self.week, self.summary.rules.values()
        findings = self._severities() | {
            "total": sum(each.open for each in rules),
            "by_rule": [{"rule": each.rule.id, "count": each.open} for each in rules if each.open],
            "not_checked": [each.rule.id for each in rules if each.status == "not_checked"],
        }
        return {
            "since": week.since,
            **{kind: list(map(self._item, items)) for kind, items in week.items.items()},
            "findings": findings,
            "trend": list(map(_point, week.trend)),
            "scope": str(self.lens.scope) or None,
        }

    def _item(self, item: NewsItem) -> dict[str, Any]:
        row, entry = item.row, item.entry
        if item.statement:
            return item.statement.to_json()
        data: dict[str, Any] = {"table": None, "key": None, "id": None, "title": None, "quote": None}
        if row:
            title = row.table.title_column
            data = row.reference() | {"title": self.lens.cell(row.values, title), "quote": next(iter(row.quotes), None)}
            data |= {"provenance": row.provenance(title).to_json(), "in_store": item.is_there, "decided": item.decided}
            data["findings"] = [{"rule": each.rule, "message": each.message} for each in item.findings]
        data |= {"what": item.what} if item.what and not item.question else {}
        if entry:
            data |= {"entry": entry.id, "action": entry.action, "by": entry.by, "timestamp": entry.timestamp}
        if (change := item.change) and change.before and change.after:
            data |= {"fields": change.fields, "before": dict(change.before.values), "after": dict(change.after.values)}
        if question := item.question:
            finding, decision = question.finding, question.decision
            data |= {"question": question.text, "rule": finding.rule, "message": finding.message}
            data |= {"related": [each.reference() for each in finding.related]}
            data |= {"by": decision.by, "timestamp": decision.timestamp, "returned": question.has_returned}
            data["answer"] = question.answer and question.answer.words
        return data | (item.clash.to_json() if item.clash else {})


def week_report(
    workspace: Workspace, since: datetime | None, *, missing: bool, whole: bool, progress: Progress
) -> WeekReport:
    """It finishes the audit first. Unless it is `whole`, a very long list is cut short."""
    workspace.audit.run(progress)
    found = week(workspace, since, None if whole else _MOST_LISTED, progress, has_run=True)
    if missing:
        found.items["missing"] = [NewsItem("missing", None, statement=each) for each in unheld(workspace, progress)]
        found.counts["missing"] = len(found.items["missing"])
    return WeekReport(workspace.store.path.name, found, workspace.findings.summary(), workspace.lens)


def save_report(workspace: Workspace, path: Path, since: datetime | None, missing: bool, progress: Progress) -> Path:
    """In the format that the file's name gives. It replaces no file."""
    suffix = path.suffix.lower()
    if path.exists():
        raise UdmError(f"{path} already exists. Choose another name.")
    report = week_report(workspace, since, missing=missing, whole=suffix == ".json", progress=progress)
    if suffix == ".json":
        text = json.dumps(workspace.lens.value(report.to_json()), indent=2)
    else:
        text = "\n".join(report.lines()) if suffix == ".txt" else report.markdown()
    write_private(path, f"{text}\n".encode(errors="backslashreplace"))
    return path


def _label(row: Row) -> str:
    return row.provenance(row.table.title_column).label.caption


def _point(point: Point) -> dict[str, Any]:
    intake, counts = point.intake, point.measured._asdict() if point.measured else {}
    place = {"entry": intake and intake.entry, "timestamp": intake and intake.timestamp}
    return place | {name: counts.get(name) for name in ("rows", "findings", "trusted")}


def _point_words(point: Point) -> str:
    intake, measured = point
    when = f"After the {intake.action} of {intake.timestamp[:16].replace('T', ' ')}" if intake else "Now"
    if measured is None:
        return f"{when}: not measured"
    trusted = f"{measured.trusted:,} of {counted(measured.rows, 'row')} trusted"
    return f"{when}: {counted(measured.findings, 'finding')}, {trusted}"
