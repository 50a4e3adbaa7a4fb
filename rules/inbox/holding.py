"""Proposals that are sound in themselves, and still must not be approved unread along with the rest."""

from collections.abc import Sequence

from rules.inbox.reviewed import Reviewed
from rules.workspace import Workspace
from store.base.jsontext import digest
from store.base.progress import Progress
from store.formats.extraction.items import Item, plain_words
from store.ledger.log.reading import undone_approvals
from store.ledger.proposals import rejected_records
from store.model.provenance import EXTRACTION_FORMAT


def hold_undone(workspace: Workspace, reviewed: Sequence[Reviewed]) -> None:
    """An undo puts its proposals back in the inbox, and the next approval of all must not quietly redo them."""
    undone = undone_approvals(workspace.store) if reviewed else {}
    for each in reviewed:
        if each.id in undone:
            each.held = f"its approval was undone by entry {undone[each.id]}; approve it by its id, or reject it"


def hold_repeats(workspace: Workspace, reviewed: Sequence[Reviewed]) -> None:
    """The same words from another message are a new proposal, which must not undo a rejection or be stored twice."""
    if not any(each.item for each in reviewed):
        return
    earlier = {
        _claim(Item.of(record)): f"proposal {number} said the same, and was rejected"
        for number, record in rejected_records(workspace.store, EXTRACTION_FORMAT)
    }
    for each in reviewed:
        if each.item and each.item.text:
            claim = _claim(each.item)
            each.held = each.held or earlier.get(claim)
            if each.is_clean:
                earlier[claim] = f"proposal {each.id} says the same"


def hold_clashes(workspace: Workspace, reviewed: Sequence[Reviewed], progress: Progress) -> None:
    """Of proposals that cannot be approved together, the oldest stays clean."""
    first_on_field: dict[str, int] = {}
    for each in reviewed:
        if each.is_clean and (update := each.update):
            place = f"@{update.row.id}" if update.row else update.field
            if (first := first_on_field.setdefault(place, each.id)) != each.id:
                each.held = f"proposal {first} also sets {update.field}, and comes first"
    clean = [each for each in reviewed if each.is_clean]
    progress.step("Planning the clean proposals")
    plan = workspace.plan([each.changes[0] for each in clean], skip_problems=True)
    for each, step in zip(clean, plan.steps, strict=True):
        each.held = step.problem and step.problem.rstrip(".")


def _claim(item: Item) -> str:
    said = (
        [item.field, item.values.get("currentValue"), item.values.get("newValue")]
        if item.field
        else plain_words(item.text)
    )
    return digest([item.word("ownerId"), said])
