"""What the review says where there is no row or finding to show."""

from textual.content import Content

from rules.reports.manual import SOURCES
from rules.review.listing import Query
from rules.workspace import Workspace
from store.base.wording import counted
from tui.widgets.keys import hint
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.text import GOOD, WARNING, mark, muted, shown, shown_line


def _filters(query: Query) -> list[str]:
    parts = [query.visit, query.table, query.tag and f"tag {query.tag}", query.provenance and query.provenance.caption]
    return [str(part) for part in (*parts, query.text and f"“{query.text}”") if part]


def rows_title(query: Query) -> Content:
    view = [query.rule and f"rule {query.rule}", query.severity and f"{query.severity} or worse"]
    parts = [str(part) for part in (*view, query.dismissed and "dismissed") if part] + _filters(query)
    return shown_line(" · ".join(["Rows", *parts]))


def no_rows(workspace: Workspace, query: Query) -> Content:
    audit = workspace.audit
    if not workspace.store.memory.rows:
        start = Content("This store has no rows yet.\n")
        if workspace.store.readonly:
            return start + muted("Open it without --readonly to import some.")
        steps = [hint("import", "import files"), hint("sync", "pull from Postgres"), hint("add", "add a row")]
        return start + Content("\n").join([*steps, hint("inbox", "see the inbox")])
    wanted = [rule.id for rule in audit.rules.values() if query.wants(rule.id, rule.severity)]
    if query.asks_for_findings and not all(map(audit.is_settled, wanted)):
        return muted("Still being checked…")
    if query.rule and (standing := audit.standing(query.rule))[0] == "not_checked":
        return shown(f"Not checked: {standing[1]}", WARNING)
    if _filters(query):
        return "No row matches. " + hint("clear", "clears the filter")
    if query.asks_for_findings:
        what = f"rule {query.rule}" if query.rule else f"{query.severity} or worse" if query.severity else "dismissed"
        return Content.styled(f"✓ No finding: {what}. ", GOOD) + hint("next_rule")
    return shown(f"{counted(workspace.withheld(), 'row')} outside the scope withheld.", WARNING)


def no_findings(workspace: Workspace) -> list[Block]:
    audit = workspace.audit
    if not audit.is_complete:
        return [paragraph(muted("None so far; the audit has not finished."))]
    unchecked = sum(audit.standing(rule_id)[0] == "not_checked" for rule_id in audit.rules)
    note = muted(f" {counted(unchecked, 'rule')} not checked.") if unchecked else ""
    return [paragraph(Content.styled("✓ No violation.", GOOD), note)]


def about_rule(workspace: Workspace, rule_id: str | None) -> tuple[str, list[Block]]:
    if (rule := workspace.audit.rules.get(rule_id or "")) is None:
        return "", []
    examples = [("Bad  ", rule.bad), ("Good ", rule.good), ("Fix  ", rule.fix)]
    return f"{rule.id} {rule.title}", [
        paragraph(mark(rule.severity, rule.severity), muted(f", {SOURCES[rule.source]}")),
        paragraph(Content(rule.explanation)),
        BLANK,
        *(Block((Content(text),), muted(name)) for name, text in examples),
    ]
