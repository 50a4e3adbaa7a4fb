"""The `inbox` command."""

from collections.abc import Iterator, Mapping, Sequence

from rules.inbox.extracted import not_checked
from rules.inbox.review import review
from rules.inbox.reviewed import Reviewed
from store.base.jsontext import dump
from store.base.wording import counted, excerpt, listed
from tui.cli.invocation import Invocation
from tui.cli.options import command, store_argument

_INDENT = " " * 7


@command("inbox")
@store_argument
def inbox(invocation: Invocation) -> None:
    """List what awaits a decision."""
    workspace = invocation.open()
    reviewed = review(workspace, invocation.progress)
    skipped = not_checked(workspace)
    data = {
        "proposals": [each.to_json(workspace.lens) for each in reviewed],
        "not_checked": [{"rule": rule, "reason": reason} for rule, reason in skipped.items()],
    }
    invocation.report(data, lambda: _lines(reviewed, skipped))


def _lines(reviewed: Sequence[Reviewed], skipped: Mapping[str, str]) -> Iterator[str]:
    if not reviewed:
        yield "Nothing awaits a decision."
        return
    for each in reviewed:
        yield f"{each.id:>5}  {each.headline or '(no text)'}  [{each.provenance}]"
        yield from (_INDENT + line for line in _details(each))
    clean = sum(each.is_clean for each in reviewed)
    yield ""
    yield f"{counted(len(reviewed), 'proposal')}: {clean:,} clean, {len(reviewed) - clean:,} to look at."
    if any(each.item for each in reviewed):
        for reason in dict.fromkeys(skipped.values()):
            yield f"{listed((rule for rule in skipped if skipped[rule] == reason), 11)} not checked: {reason}."


def _details(each: Reviewed) -> Iterator[str]:
    if update := each.update:
        old, new = ("not set" if value is None else dump(value) for value in (update.old, update.new))
        yield f"{update.field}: {old} → {new}"
    if reason := each.changes[0].reason:
        yield f"reason: {reason}"
    if turn := each.source:
        yield f"source: {turn.conversation} L{turn.line} {excerpt(turn.words or turn.text, 90)}"
    if each.stale:
        yield f"stale: {each.stale}"
    for finding in each.findings:
        doubt = " (likely)" if finding.flag.certainty == "likely" else ""
        yield f"{finding.rule}{doubt}: {finding.message} Fix: {finding.fix}"
    for resemblance in each.resembling:
        kind = "may repeat" if resemblance.is_doubtful else resemblance.kind
        yield f"{kind} {resemblance.row.name}: {excerpt(resemblance.row.title)}"
    for caused in each.causes:
        yield f"would break {caused.rule}: {caused.message}"
    yield from (f"held: {reason}" for reason in each.holds)
