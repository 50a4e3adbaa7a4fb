"""Reports in plain lines, which a command prints and the app shows in a dialog."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rules.llm.extract import Extraction
from rules.replay.addresses import Address
from rules.replay.fetching import checked_addresses
from rules.workspace import Workspace
from store.base.progress import Progress
from store.base.visible import one_line
from store.base.wording import counted, excerpt, listed
from store.ledger.health import Health

_MOST_LISTED = 10


def status_lines(found: Health, models: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    yield from (f"{heading:<11}{fact}" for heading, fact in found.facts())
    for task, model in models.items():
        yield f"{task.capitalize():<11}{model['name']}, {'found' if model['found'] else 'not on this machine'}"
    yield from (f"{'Note':<11}{note}" for note in found.notes)
    yield from (f"{'Problem':<11}{problem}" for problem in found.problems)


def address_lines(found: Sequence[Address], *, everything: bool) -> Iterator[str]:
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


def extraction_lines(result: Extraction) -> Iterator[str]:
    read = result.pieces - len(result.not_checked)
    known = len(result.drafts) - len(result.proposed)
    yield f"{counted(len(result.proposed), 'new proposal')} from {counted(read, 'piece')} of conversation."
    if known:
        yield f"{known:,} had been proposed before."
    if result.unverified:
        yield f"{result.unverified:,} flagged for want of a verified quote."
    if result.withheld:
        yield f"{counted(result.withheld, 'message')} outside the scope not sent."
    for dropped in result.dropped:
        yield f"Left out {excerpt(dropped.text)}: {dropped.reason}."
    if result.not_checked:
        yield f"{counted(len(result.not_checked), 'piece')} not checked. Run the same command to resume."
    for piece in result.not_checked[:_MOST_LISTED]:
        first, last = piece["lines"]
        yield f"  {piece['conversation']} L{first}–L{last}: {piece['reason']}"


def address_report(workspace: Workspace, fetching: bool, progress: Progress) -> list[str]:
    """For the app, which asks the worker."""
    return list(address_lines(checked_addresses(workspace, fetching, progress), everything=False))
