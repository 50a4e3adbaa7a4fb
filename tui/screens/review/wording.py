"""What Review says in its titles, its empty panes and its key bar."""

from textual.content import Content

from rules.base.finding import Finding
from rules.base.rule import SOURCES, Description
from rules.engine.findings import Summary
from rules.review.listing import Query
from store.base.wording import counted
from tui.screens.review.lists import (
    VIEW_NAMES,
    View,
    wanted_rules,
)
from tui.screens.review.violations import OUTDATING_RULES, SECRETS_RULE
from tui.widgets.keys import hint
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.shell import Shell
from tui.widgets.text import GOOD, WARNING, mark, muted, shown, shown_line


def no_rows(app: Shell, query: Query, stored: int) -> Content:
    """Why the list is empty, and what to do next."""
    summary = app.summary
    if not stored:
        start = Content("This store has no rows yet.\n")
        if app.is_readonly:
            return start + muted("Open it without --readonly to import some.")
        steps = [hint("import", "import files"), hint("sync", "pull from Postgres"), hint("add", "add a row")]
        return start + Content("\n").join([*steps, hint("inbox", "see the inbox")])
    rules = wanted_rules(summary, query)
    if query.asks_for_findings and not (rules and all(each.is_final for each in rules)):
        return muted("Still being checked…")
    if query.rule and rules[0].status == "not_checked":
        return shown(f"Not checked: {rules[0].reason}", WARNING)
    if query.is_queue:
        return _end_of_queue(app) if summary.is_complete else muted("Still being checked…")
    if _filters(query):
        return "No row matches. " + hint("clear", "clears the filter")
    if query.asks_for_findings:
        kind = f"{query.severity} or worse" if query.severity else "doubtful" if query.doubtful else "dismissed"
        what = f"rule {query.rule}" if query.rule else kind
        return Content.styled(f"✓ No finding: {what}. ", GOOD) + hint("next_rule")
    return shown(f"{counted(stored, 'row')} outside the scope withheld.", WARNING)


def _end_of_queue(app: Shell) -> Content:
    rules = app.summary.rules.values()
    lines = [Content(), Content.styled("✓ Nothing is left to decide.", f"bold {GOOD}"), Content()]
    if waiting := app.counts["sync"]:
        lines.append(hint("write_back", f"write back {counted(waiting, 'change')}, after a preview"))
    for tab, noun in (("inbox", "proposal"), ("duplicates", "pair")):
        words = f"see {counted(count, noun)} in {tab.capitalize()}" if (count := app.counts[tab]) else None
        lines += [hint(tab, words)] if words else []
    doubtful = sum(each.doubtful for each in rules)
    rest = f", and {counted(doubtful, 'doubtful finding')} if you have time" if doubtful else ""
    return Content("\n").join([*lines, hint("next_rule", f"browse all rows{rest}")])


def fix_verb(finding: Finding) -> str:
    """What its fix does, in a word."""
    if finding.rule == SECRETS_RULE:
        return "purge"
    ops = {change.op for change in finding.changes} if finding.row else {"edit"}
    if finding.rule in OUTDATING_RULES:
        return "retire" if ops == {"delete"} else "update"
    return "correct" if not finding.is_fixable else ops.pop() if len(ops) == 1 and ops != {"edit"} else "fix"


def _filters(query: Query) -> list[str]:
    parts = [query.visit, query.table, query.tag and f"tag {query.tag}", query.provenance and query.provenance.caption]
    return [str(part) for part in (*parts, query.text and f"“{query.text}”") if part]


def rows_title(query: Query) -> Content:
    view = View.of(query)
    name = f"Rule {view.rule}" if view.rule else VIEW_NAMES.get(view, f"{view.severity} or worse".capitalize())
    also = [f"{query.severity} or worse"] if query.severity and not view.severity else []
    return shown_line(" · ".join([name, *also, *_filters(query)]))


def no_findings(summary: Summary) -> Block:
    if not summary.is_complete:
        return paragraph(muted("None so far; the audit has not finished."))
    unchecked = sum(each.status == "not_checked" for each in summary.rules.values())
    note = muted(f" {counted(unchecked, 'rule')} not checked.") if unchecked else ""
    return paragraph(Content.styled("✓ No violation.", GOOD), note)


def about_rule(rule: Description) -> list[Block]:
    examples = [("Bad  ", rule.bad), ("Good ", rule.good), ("Fix  ", rule.fix)]
    return [
        paragraph(mark(rule.severity, rule.severity), muted(f", {SOURCES[rule.source]}")),
        paragraph(Content(rule.explanation)),
        BLANK,
        *(Block((Content(text),), muted(name)) for name, text in examples),
    ]
