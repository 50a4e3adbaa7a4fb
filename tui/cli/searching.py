"""The `search` command."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import click

from rules.search.filters import Filters, named_filter
from rules.search.results import Hit, Results
from rules.search.searching import WORTH_WAITING_FOR, prepare_judging, prepare_search, search
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.text_files import read_text
from store.base.wording import counted
from tui.cli.invocation import Invocation
from tui.cli.options import PATH, command, store_argument

_WIDTH = 200
_COUNTS_SHOWN = 8
_VALUES = {
    "table": "profile, schedule or history",
    "provenance": "raw, ml_inferred, human_labeled or derived",
    "actor": "user, assistant, tool or system",
}


@command("search")
@store_argument
@click.argument("query", nargs=-1)
@click.option("--queries", type=PATH, metavar="FILE", help="A query a line, from a file or from - for stdin.")
@click.option("--in", "within", type=click.Choice(["rows", "turns"]), default="rows", help="What to search (rows).")
@click.option("--limit", type=click.IntRange(0), default=20, metavar="N", help="How many hits to show (20).")
@click.option("--table", multiple=True, metavar="TABLE", help="Only rows of this table.")
@click.option("--tag", multiple=True, metavar="TAG", help="Only rows with this tag.")
@click.option("--provenance", multiple=True, metavar="LABEL", help="Only raw, ml_inferred or human_labeled.")
@click.option("--actor", multiple=True, metavar="ACTOR", help="Only turns by this actor, or rows that cite one.")
@click.option("--since", multiple=True, metavar="DATE", help="Only from this year, month or day on.")
@click.option("--until", multiple=True, metavar="DATE", help="Only up to the end of this year, month or day.")
@click.option("--wait", is_flag=True, help="Embed all of a large store first.")
def search_store(
    run: Invocation,
    query: tuple[str, ...],
    queries: Path | None,
    within: Literal["rows", "turns"],
    limit: int,
    wait: bool,
    **named: tuple[str, ...],
) -> None:
    """Search rows or turns by their words and their meaning.

    Whatever is typed is a valid query; put -- before one that starts with a dash. With filters alone, it lists
    what they admit, newest first. A filter that is given twice admits either value.
    """
    filters = _filters(named)
    if query and queries:
        raise UdmError("Give a QUERY or --queries FILE, not both.")
    if not (query or queries or filters or wait):
        raise UdmError("Give a QUERY, --queries FILE or a filter. See: udm-tui search --help")
    asked = _read_queries(queries) if queries else [" ".join(query)]
    workspace = run.open()
    prepare_search(workspace, run.progress, within=[within], embed=sys.maxsize if wait else WORTH_WAITING_FOR)
    if within == "rows":
        prepare_judging(workspace, run.progress)
    for number, text in enumerate(asked):
        results = search(
            workspace, text, within=within, filters=filters, limit=limit, judge=True, progress=run.progress
        )
        if results.unembedded and not number:
            run.warn("The store is not fully embedded, so meaning counts only in part. --wait embeds it, once.")
        if run.format == "json":
            run.print_json(results.to_json(), indent=None if queries else 2)
        else:
            for line in _lines(results, workspace, headed=bool(queries)):
                run.print(line)


def _filters(named: dict[str, tuple[str, ...]]) -> Filters:
    filters = Filters()
    for name, values in named.items():
        for value in values:
            if (one := named_filter(name, value)) is None:
                raise UdmError(f"--{name} must be {_VALUES.get(name, 'like 2026, 2026-03 or 2026-03-05')}: {value!r}.")
            filters = filters.joined(one)
    return filters


def _read_queries(path: Path) -> list[str]:
    """A blank line is a query too, so that the answers stay in step with the lines."""
    with click.open_file(path, "rb") as file:
        text = read_text(file, str(path))
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def _lines(results: Results, workspace: Workspace, *, headed: bool) -> Iterator[str]:
    if headed:
        yield f"? {results.query}"
    for hit in results.hits:
        turn = hit.turn
        place = f"{turn.conversation}#L{turn.line} {turn.actor}" if turn else ""
        place = " ".join((workspace.store.memory.address(hit.row) if hit.row else place).split())
        yield "  ".join(filter(None, (f"{hit.score:.2f}", place, str(hit.date or ""), hit.provenance.label.caption)))
        yield f"      {_around_match(hit)}"
        if hit.quote:
            yield f"      quote: {_shortened(hit.quote)}"
        for finding in hit.disputes:
            yield f"      may be untrue ({finding.rule}): {_shortened(finding.message)}"
    how = f"words and {results.model}" if results.model else "words"
    yield f"{len(results.hits):,} of {counted(results.total, 'matching ' + results.within[:-1])}, ranked by {how}."
    for name, counts in results.counts.items():
        shown = [f"{' '.join(value.split())} {count:,}" for value, count in list(counts.items())[:_COUNTS_SHOWN]]
        if shown:
            yield f"  {name}: {', '.join(shown)}{', …' if len(counts) > len(shown) else ''}"
    yield from results.notes
    if headed:
        yield ""


def _around_match(hit: Hit) -> str:
    first = hit.spans[0][0] if hit.spans else 0
    return _shortened(hit.text if first < _WIDTH - 40 else "…" + hit.text[first - 40 :])


def _shortened(text: str) -> str:
    line = " ".join(text[: 10 * _WIDTH].split())
    return line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…"
