"""The findings and the coverage, as bars."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from rules.base.finding import Severity
from rules.engine.findings import RuleState, Summary
from rules.review.tally import RowTotals
from store.base.wording import counted, listed
from store.model.provenance import Label
from tui.screens.tab import findings_count
from tui.widgets.pane import BLANK, Block, heading, paragraph
from tui.widgets.text import MARKS, bar, count_so_far, fit, muted

_SECTIONS = {
    "1": "Schema",
    "2": "Keys",
    "3": "Content",
    "4": "Routing",
    "5": "Times",
    "6": "Evidence",
    "7": "Tags",
    "8": "Consistency",
    "9": "Hygiene",
    "10": "Completeness",
    "X": "Extensions",
}
_SEVERITY_BARS = ("$error", "$warning", "$primary", "$secondary")
_LABEL_BARS = {Label.HUMAN_LABELED: "$success", Label.ML_INFERRED: "$secondary", Label.RAW: "$secondary"}
_NAME_WIDTH, _FIGURE_WIDTH = 20, 7


def total_blocks(summary: Summary, totals: RowTotals | None, width: int) -> list[Block]:
    def line(name: str, share: float, figure: str, style: str = "$primary") -> Block:
        drawn = bar(share, max(width - _NAME_WIDTH - _FIGURE_WIDTH - 3, 4), style) + figure.rjust(_FIGURE_WIDTH)
        return Block((drawn,), fit(Content(name), _NAME_WIDTH) + " ")

    def findings(groups: dict[str, list[RuleState]], styles: Sequence[str]) -> Iterator[Block]:
        counts = {name: sum(each.open for each in rules) for name, rules in groups.items()}
        for (name, rules), style in zip(groups.items(), styles, strict=True):
            is_unchecked = rules and all(each.status == "not_checked" for each in rules)
            figure = "–" if is_unchecked else findings_count(summary, rules)
            yield line(name, counts[name] / (max(counts.values()) or 1), figure, style)

    def share(name: str, part: int, whole: int, style: str = "$success") -> Block:
        """Rounding never turns a few into none, or nearly all into all."""
        of = part / (whole or 1)
        return line(name, of, "<1%" if 0 < of < 0.01 else ">99%" if 0.99 < of < 1 else f"{of:.0%}", style)

    rules = list(summary.rules.values())
    by_severity = {
        f"{MARKS[level]} {level}": [each for each in rules if each.rule.severity is level] for level in Severity
    }
    blocks = [heading("Findings by severity"), *findings(by_severity, _SEVERITY_BARS), BLANK]
    if totals is None or not totals.rows:
        blocks.append(paragraph(muted("Counting…" if totals is None else "There are no rows to count.")))
    else:
        most, fields = max(totals.by_dimension.values()) or 1, totals.fields.total()
        blocks += [
            heading(f"Of {counted(totals.rows, 'row')}"),
            share("with evidence", totals.with_evidence, totals.rows),
            share("human-labeled", totals.human_labeled_rows, totals.rows),
            BLANK,
            heading(f"Of {counted(fields, 'value')}"),
            *(share(each.caption, totals.fields[each], fields, style) for each, style in _LABEL_BARS.items()),
            BLANK,
            heading("Rows by life dimension"),
            *(line(name, count / most, f"{count:,}") for name, count in totals.by_dimension.items()),
        ]
    by_section = {
        f"{number:>2} {name}": [
            each for each in rules if each.rule.id.startswith(f"{number}." if number.isdigit() else number)
        ]
        for number, name in _SECTIONS.items()
    }
    passed = count_so_far(sum(each.status == "passed" for each in rules), is_final=summary.is_complete)
    blocks += [
        BLANK,
        paragraph(muted(f"{passed} of {len(rules) or 'the'} rules pass{'' if summary.is_complete else ' so far'}.")),
    ]
    if unchecked := [each.rule.id for each in rules if each.status == "not_checked"]:
        blocks.append(paragraph(muted(f"Not checked: {listed(unchecked, 12)}.")))
    return [*blocks, BLANK, heading("Findings by section"), *findings(by_section, ["$primary"] * len(by_section))]
