"""The `addresses` command."""

from collections import Counter

import click

from rules.evidence.addresses import addresses_of
from rules.evidence.fetching import fetch, recall_fetched
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument
from tui.common.lines import address_lines


@command("addresses")
@store_argument
@click.option("--fetch", "fetching", is_flag=True, help="Fetch the allow-listed web addresses.")
@click.option("--all", "everything", is_flag=True, help="Also list the allowed pointers into conversations.")
def addresses(invocation: Invocation, fetching: bool, everything: bool) -> int:
    """Hold evidence addresses against the allow-list.

    Nothing is fetched without --fetch. Exits 1 if an address is refused or its fetch failed.
    """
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
