"""Why a proposal that has no fault of its own must still not be approved unread along with the rest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rules.base.finding import Finding
from rules.checks.undone import RemovedRows, Return
from rules.duplicates.judging.verdict import DOUBTFUL_BELOW
from rules.inbox.earlier import EarlierProposals
from rules.inbox.reviewed import Resemblance, Reviewed
from rules.inbox.suggestions import Match, resembling
from rules.workspace import Workspace
from store.base.jsontext import digest, dump
from store.base.progress import Progress
from store.base.wording import excerpt
from store.ledger.changes import Add, Merge, values_set
from store.ledger.log.reading import undone_approvals
from store.ledger.planning import Plan, PlanStep
from store.ledger.proposals import rejected_records
from store.ledger.reshaping import reach
from store.model.extracted import Item, plain_words
from store.model.provenance import EXTRACTION_FORMAT, Label, Origin, Provenance
from store.model.rows import Row, Values
from store.model.scope import Scope
from store.secrets import ERASED

_MOST_SHOWN = 5
# Higher than any row's, so that the row counts as having come after every removal.
_NEWEST_ID = 2**62


def hold_back(workspace: Workspace, reviewed: Sequence[Reviewed], progress: Progress) -> None:
    """What stays clean causes no finding, returns nothing that was deleted, drops no text and crosses no scope."""
    if not reviewed:
        return
    workspace.audit.get_ready(progress)
    undone = undone_approvals(workspace.store)
    for each in progress.track(reviewed, "Checking proposals"):
        each.is_compared = True
        add_resembling(workspace, each)
        if each.id in undone:
            # An undo puts its proposals back in the inbox, and the next approval of all must not redo them.
            each.holds.append(f"its approval was undone by entry {undone[each.id]}; approve it by its id, or reject it")
        plan = workspace.plan(each.changes, skip_problems=True)
        if each.stale or not plan.rows:
            continue
        step = plan.steps[0]
        each.holds += _dropped(workspace, step)
        for written, entered in zip(step.rows, values_set(step.change), strict=False):
            if after := written.after:
                each.holds += _crossings(workspace, step, after, entered)
                each.holds += [] if each.id in undone else _returned(workspace, step, after, entered)
        if each.item is None:
            each.causes = [finding for finding in caused_by(workspace, plan) if _is_its_fault(each, finding)]
    _hold_repeats(workspace, reviewed)
    _hold_together(workspace, reviewed, progress)


def add_resembling(workspace: Workspace, each: Reviewed) -> None:
    """Only for a new row. A profile field has one row, which its update shows."""
    if isinstance(change := each.changes[0], Add) and not each.update:
        origin = change.origin or Origin()
        # The three tables name no owner, so their rows may well be this owner's.
        owners = dict.fromkeys((origin.owner, None))
        rows = (Row(0, change.table, change.set, replace(origin, owner=owner), {}, change.scope) for owner in owners)
        matches = {match.row.id: match for row in rows for match in resembling(workspace, row)}
        # Conflicts score nothing, and must not be crowded out by copies.
        ranked = sorted(matches.values(), key=lambda match: match.verdict.kind != "conflict")
        each.resembling = [_resemblance(match) for match in ranked[:_MOST_SHOWN]]


def _resemblance(match: Match) -> Resemblance:
    verdict = match.verdict
    if verdict.model:
        provenance = Provenance(Label.ML_INFERRED, model=verdict.model, confidence=verdict.score)
    else:
        provenance = Provenance(Label.DERIVED, derived_from="fuzzy matching and guards")
    if verdict.kind == "conflict":
        return Resemblance("contradicts", match.row, verdict.reasons, provenance)
    return Resemblance("repeats", match.row, verdict.reasons, provenance, verdict.score < DOUBTFUL_BELOW)


def caused_by(workspace: Workspace, plan: Plan) -> list[Finding]:
    # What a store lacks as a whole is not the doing of its first row.
    is_whole = not workspace.lens.restricted and bool(workspace.store.memory.rows)
    caused = workspace.audit.effect(plan.rows, plan.decisions).caused
    return [each for each in caused if (all(map(workspace.sees, (each.row, *each.related))) if each.row else is_whole)]


def _is_its_fault(each: Reviewed, finding: Finding) -> bool:
    # An extracted item names no key, so we made that up.
    return not (each.item and finding.flag.field == "key")


def _dropped(workspace: Workspace, step: PlanStep) -> Iterator[str]:
    """Replacing a field of the kept row is an edit like any other, and history has no tags to keep."""
    kept, entered = step.rows[0].row.id, getattr(step.change, "set", {})
    for row, column, text in step.losses(workspace.lens):
        is_rewritten = row.id == kept and (column in entered or (column == "title" and "description" in entered))
        if column != "tags" and not is_rewritten:
            yield f"it drops {excerpt(text, 120)} from {row.name}"


def _crossings(workspace: Workspace, step: PlanStep, after: Row, entered: Values) -> Iterator[str]:
    before = step.rows[0].before
    if isinstance(step.change, Merge) and step.scope_note:
        yield f"it merges rows of different scopes, and leaves {_named(after.scope)}"
    elif before and _is_wider(after.scope, before.scope):
        yield f"it takes {before.name} from the scope {_named(before.scope)} to {_named(after.scope)}"
    for entry in (entered.get("evidence") and after.evidence) or ():
        is_new = isinstance(entry, dict) and entry.get("content") and not (before and entry in before.evidence)
        turn = workspace.context.logs.cited(entry.get("source")) if is_new else None
        if turn and _is_wider(after.scope, turn.scope):
            yield f"it quotes a conversation that is not open to the scope {_named(after.scope)}"
            return


def _is_wider(new: Scope, old: Scope) -> bool:
    """More people could see it, or it leaves its owner."""
    return reach(new) > reach(old) or old.tenant not in (None, new.tenant) or old.user not in (None, new.user)


def _named(scope: Scope) -> str:
    return str(replace(scope, visibility=scope.visibility or "private"))


def _returned(workspace: Workspace, step: PlanStep, after: Row, entered: Values) -> list[str]:
    """An edit can bring a fact back too, by rewriting another row into it."""
    before = step.rows[0].before
    if not entered:
        return []
    if ERASED in dump(entered) and not (before and ERASED in dump(before.values)):
        return ["it repeats text that was purged"]
    was, now = (removal_repeated(workspace, row) if row else None for row in (before, after))
    is_new = now and not isinstance(step.change, Merge) and not (was and was.removal == now.removal)
    if now and is_new:
        return [f"it {now.words(workspace.lens)}"]
    # An extracted item is compared with the rejected ones by its own fields.
    is_plain = before is None and after.origin.format != EXTRACTION_FORMAT
    rejected = is_plain and workspace.context.kept(EarlierProposals).said_by(after, "rejected", workspace.lens)
    return [f"proposal {rejected} said the same, and was rejected"] if rejected else []


def removal_repeated(workspace: Workspace, row: Row) -> Return | None:
    return workspace.context.kept(RemovedRows).repeated_by(replace(row, id=_NEWEST_ID))


def _hold_repeats(workspace: Workspace, reviewed: Sequence[Reviewed]) -> None:
    """The same words from another message are a new proposal, which must not undo a rejection or be stored twice."""
    if not any(each.item for each in reviewed):
        return
    earlier = {
        _claim(Item.of(record)): f"proposal {number} said the same, and was rejected"
        for number, record in rejected_records(workspace.store, EXTRACTION_FORMAT)
    }
    for each in reviewed:
        if each.item and each.item.text:
            if (claim := _claim(each.item)) in earlier:
                each.holds.append(earlier[claim])
            elif each.is_clean:
                earlier[claim] = f"proposal {each.id} says the same"


def _claim(item: Item) -> str:
    said = (
        [item.field, item.values.get("currentValue"), item.values.get("newValue")]
        if item.field
        else plain_words(item.text)
    )
    return digest([item.word("ownerId"), said])


def _hold_together(workspace: Workspace, reviewed: Sequence[Reviewed], progress: Progress) -> None:
    """Of proposals that clash, or that cause a finding between them, the oldest stays clean."""
    first_on_field: dict[str, int] = {}
    for each in reviewed:
        if each.is_clean and (update := each.update):
            place = f"@{update.row.id}" if update.row else update.field
            if (first := first_on_field.setdefault(place, each.id)) != each.id:
                each.holds.append(f"proposal {first} also sets {update.field}, and comes first")
    while clean := [each for each in reviewed if each.is_clean]:
        progress.step("Trying the clean proposals together")
        plan = workspace.plan([each.changes[0] for each in clean], skip_problems=True)
        by_row: defaultdict[int, list[Reviewed]] = defaultdict(list)
        for each, step in zip(clean, plan.steps, strict=True):
            each.holds += [step.problem.rstrip(".")] if step.problem else []
            for change in step.rows:
                by_row[change.row.id].append(each)
        for finding in caused_by(workspace, plan):
            rows = filter(None, (finding.row, *finding.related))
            behind = sorted({each.id: each for row in rows for each in by_row[row.id]}.items())
            for _, each in behind[1:] or behind:
                each.causes += [finding] if _is_its_fault(each, finding) else []
        # Fewer new rows cause no finding that more did not.
        if all(each.is_clean for each in clean) or all(each.op == "add" for each in clean):
            return
