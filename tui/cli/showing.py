"""show: one row, with its provenance, findings and evidence verdicts."""

from collections.abc import Iterator

import click

from rules.evidence.remembering import remember_verified
from rules.evidence.viewing import evidence_of
from store.base.visible import one_line
from store.formats.extraction.rows import extraction_details
from tui.cli.invocation import Invocation
from tui.cli.options import command, store_argument
from tui.cli.printing import value_line


@command("show")
@store_argument
@click.argument("address", metavar="ROW")
def show(invocation: Invocation, address: str) -> None:
    """Show a row with its provenance, findings and evidence verdicts."""
    workspace = invocation.open()
    row, lens = workspace.find(address), workspace.lens
    workspace.audit.get_ready(invocation.progress)
    found = workspace.audit.check_row(row)
    evidence = evidence_of(workspace, row, progress=invocation.progress)
    remember_verified(workspace, invocation.progress, [row])

    def lines() -> Iterator[str]:
        yield one_line(f"{row.name} (id {row.id})")
        width = max(map(len, row.values), default=0)
        for column in row.values:
            yield f"  {one_line(column):<{width}}  {value_line(row, column, lens)}  [{row.provenance(column)}]"
        about = [("from", row.origin.source), ("owner", row.origin.owner), ("original id", row.origin.original_id)]
        for name, text in dict([*about, ("scope", str(row.scope)), *extraction_details(row)]).items():
            yield from [one_line(f"  {name}: {text}")] if text else []
        yield "" if found else "\nNo findings."
        for finding in found:
            state = f"dismissed: {finding.dismissal.reason}" if finding.dismissal else finding.flag.certainty
            yield one_line(f"{finding.rule} {finding.severity}, {state}: {finding.message}  [{finding.provenance}]")
            yield one_line(f"    Fix: {finding.fix}")
        for view in evidence:
            yield "\n" + one_line(f"Evidence {view.entry + 1}: {view.verdict.caption}. {view.reason}")
            for each in view.turns:
                yield one_line(
                    f"  {'›' if each.is_cited else ' '} L{each.turn.line} {each.turn.actor}: {each.text[:300]}"
                )

    fields = {
        column: {"value": lens.cell(row.values, column), "provenance": row.provenance(column).to_json()}
        for column in row.values
    }
    data = row.reference() | {
        "fields": fields,
        "origin": row.origin.to_json(),
        "scope": {"visibility": row.scope.visibility, "tenant": row.scope.tenant, "user": row.scope.user},
        "findings": [finding.to_json() for finding in found if not finding.dismissal],
        "dismissed": [finding.to_json() for finding in found if finding.dismissal],
        "evidence": [view.to_json() for view in evidence],
    }
    invocation.report(data, lines)
