"""Overview: the findings and the coverage, as bars."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.content import Content

from rules.base.finding import Severity
from rules.engine.findings import RuleState
from rules.review.tally import RowTotals, row_totals
from store.base.wording import counted, listed
from store.model.provenance import Label
from tui.screens.tab import Tab, findings_count
from tui.widgets.pane import BLANK, Block, Pane, heading, paragraph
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
_SEVERITY_BARS = dict(zip(Severity, ("$error", "$warning", "$primary", "$secondary"), strict=True))
_FIGURE_WIDTH = 7


class OverviewScreen(Tab):
    def __init__(self) -> None:
        super().__init__()
        self._findings, self._coverage = Pane(), Pane()
        self._findings.set_title("Findings", muted("DERIVED (from: the rules)"))
        self._coverage.set_title("Coverage", muted("DERIVED (from: the rows)"))
        self._totals: RowTotals | None = None

    def body(self) -> ComposeResult:
        yield self._findings
        yield self._coverage

    def reload(self) -> None:
        self.call_after_refresh(self.audit_changed)
        self.app.load(self, "totals", self._count)

    async def _count(self) -> None:
        self._totals = await self.app.in_worker(row_totals)
        self.audit_changed()

    def on_resize(self) -> None:
        self.call_after_refresh(self.audit_changed)

    def audit_changed(self) -> None:
        self._findings.show(self._finding_blocks(), keep_place=True)
        self._coverage.show(self._coverage_blocks(), keep_place=True)

    def _line(self, name: str, share: float, figure: str, style: str = "$primary", name_width: int = 16) -> Block:
        width = max(self._findings.width - name_width - _FIGURE_WIDTH - 3, 4)
        line = bar(share, width, style) + Content(figure.rjust(_FIGURE_WIDTH + 1))
        return Block((line,), fit(Content(name), name_width - 1) + " ")

    def _finding_blocks(self) -> list[Block]:
        summary = self.app.summary
        rules = list(summary.rules.values())
        by_severity = {
            f"{MARKS[level]} {level}": [each for each in rules if each.rule.severity is level] for level in Severity
        }
        by_section = {
            f"{number:>2} {name}": [
                each for each in rules if each.rule.id.startswith(f"{number}." if number.isdigit() else number)
            ]
            for number, name in _SECTIONS.items()
        }
        blocks = [heading("By severity"), *self._count_lines(by_severity, list(_SEVERITY_BARS.values()))]
        blocks += [BLANK, heading("By section"), *self._count_lines(by_section, ["$primary"] * len(by_section))]
        if unchecked := [each.rule.id for each in rules if each.status == "not_checked"]:
            blocks.append(paragraph(muted(f"Not checked: {listed(unchecked, 12)}.")))
        passed = count_so_far(sum(each.status == "passed" for each in rules), is_final=summary.is_complete)
        so_far = "" if summary.is_complete else " so far"
        return [*blocks, paragraph(muted(f"{passed} of {len(rules) or 'the'} rules pass{so_far}."))]

    def _count_lines(self, groups: dict[str, list[RuleState]], styles: Sequence[str]) -> list[Block]:
        counts = {name: sum(each.open for each in rules) for name, rules in groups.items()}
        lines = []
        for (name, rules), style in zip(groups.items(), styles, strict=True):
            is_unchecked = rules and all(each.status == "not_checked" for each in rules)
            figure = "–" if is_unchecked else findings_count(self.app.summary, rules)
            lines.append(self._line(name, counts[name] / (max(counts.values()) or 1), figure, style))
        return lines

    def _coverage_blocks(self) -> list[Block]:
        totals = self._totals
        if totals is None or not totals.rows:
            return [paragraph(muted("Counting…" if totals is None else "There are no rows to count."))]
        most, fields = max(totals.by_dimension.values()) or 1, totals.fields.total() or 1
        return [
            heading(f"Of {counted(totals.rows, 'row')}"),
            self._share("with evidence", totals.with_evidence, totals.rows, "$success"),
            self._share("human-labeled", totals.human_labeled_rows, totals.rows, "$success"),
            BLANK,
            heading(f"Of {counted(totals.fields.total(), 'value')}"),
            *(
                self._share(
                    each.caption,
                    totals.fields[each],
                    fields,
                    "$success" if each is Label.HUMAN_LABELED else "$secondary",
                )
                for each in (Label.HUMAN_LABELED, Label.ML_INFERRED, Label.RAW)
            ),
            BLANK,
            heading("Rows by life dimension"),
            *(
                self._line(name, count / most, f"{count:,}", name_width=21)
                for name, count in totals.by_dimension.items()
            ),
        ]

    def _share(self, name: str, part: int, whole: int, style: str) -> Block:
        """Rounding never turns a few into none, or nearly all into all."""
        share = part / whole
        figure = "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
        return self._line(name, share, figure, style)
