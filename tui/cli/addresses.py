"""The `addresses` command."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from store.base.visible import one_line
from store.base.wording import counted, listed
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument

if TYPE_CHECKING:
    from rules.evidence.addresses import Address


@command("addresses")
@store_argument
@click.option("--fetch", "fetching", is_flag=True, help="Fetch the allow-listed web addresses.")
@click.option("--all", "everything", is_flag=True, help="Also list the allowed pointers into conversations.")
def addresses(invocation: Invocation, fetching: bool, everything: bool) -> int:
    """Hold evidence addresses against the allow-list.

    Nothing is fetched without --fetch. Exits 1 if an address is refused or its fetch failed.
    """
    from rules.evidence.addresses import addresses_of
    from rules.evidence.fetching import fetch, recall_fetched

    workspace = invocation.open()
    found = addresses_of(workspace, invocation.progress)
    if fetching:
        fetch(workspace, found, invocation.progress)
    else:
        recall_fetched(workspace, found)
    counts = Counter(address.status for address in found)

    if invocation.format == "json":
        invocation.print_json({"counts": dict(counts), "addresses": [address.to_json() for address in found]})
    else:
        invocation.report(None, lambda: address_lines(found, everything=everything))
    return FOUND if counts["refused"] or counts["failed"] else 0


def address_lines(found: "Sequence[Address]", *, everything: bool) -> Iterator[str]:
    counts = Counter(address.status for address in found)
    shown = [each for each in found if everything or each.status != "allowed" or not each.is_pointer]
    for address in sorted(shown, key=lambda each: each.status not in ("refused", "failed")):
        yield one_line(f"{address.status:<8}  {address.judged.address}")
        if address.reason:
            cached = address.fetched and address.fetched.cached and f" (cached, {address.fetched.fetched_at})"
            yield one_line(f"          {address.reason}{cached or ''}")
        citing = [*(row.name for row in address.rows), *(f"{name} L{line}" for name, line in address.turns)]
        yield one_line(f"          in {listed(citing, 3)}")
    tally = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    yield f"{counted(len(found), 'address', 'addresses')}{': ' * bool(tally)}{tally}."
    if hidden := len(found) - len(shown):
        yield f"Not listed: {counted(hidden, 'pointer')} into conversations (see rule 6.4, or udm-tui addresses --all)."
