"""Whether a new memory should be kept: the inbox's review of it, as one verdict that a model can act on."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

from rules.assistant import MOST_WAITING
from rules.assistant.file_writes import NewMemory
from rules.base.finding import Finding, Severity
from rules.checks.shared.rewordings import adds_to, says_again
from rules.checks.undone import Return
from rules.inbox.earlier import EarlierProposals
from rules.inbox.holding import caused_by, removal_repeated
from rules.inbox.suggestions import Match, resembling
from rules.search.searching import disputes
from rules.text.keys import make_key
from rules.text.words import read
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.jsontext import dump
from store.base.progress import Progress
from store.base.wording import excerpt, listed
from store.conversations.pointers import parse_pointer
from store.ledger.changes import Add, Edit, Move
from store.ledger.proposals import Draft, add_proposals, pending_from
from store.ledger.tombstones import Tombstones
from store.model.provenance import ASSISTANT, Label, Origin, RowContext
from store.model.rows import Row
from store.model.tables import Table
from store.secrets import ERASED, MASK, secrets_in

# Gravest first.
Verdict = Literal["refused", "duplicate", "conflict", "review", "ok"]
_LONGEST_TEXT, _LONGEST_QUOTE = 2000, 4000
_MOST_COMPARED = 5
# A model may miss the link, and a log may be pruned or not yet written. No memory should be lost for that.
_UNPROVEN = ("unsupported", "other_language", "not_found")


class Reason(NamedTuple):
    verdict: Verdict
    words: str
    rows: tuple[Row, ...] = ()


@dataclass(frozen=True)
class CheckResult:
    """What `check` concluded. Its text is not masked yet."""

    reasons: list[Reason]
    # What could not be checked, a sentence each.
    notes: list[str] = field(default_factory=list)
    # What approval would apply, unless it is refused unread.
    change: Add | None = None

    @property
    def verdict(self) -> Verdict:
        return self.reasons[0].verdict if self.reasons else "ok"

    def to_json(self) -> dict[str, Any]:
        rows = {row.id: row.reference() for reason in self.reasons for row in reason.rows}
        reasons = [reason.words for reason in self.reasons]
        return {"verdict": self.verdict, "reasons": reasons, "rows": list(rows.values()), "notes": self.notes}


def check(
    workspace: Workspace,
    text: str,
    quote: str | None = None,
    source: str | None = None,
    *,
    place: RowContext | None = None,
    progress: Progress,
) -> CheckResult:
    """It writes nothing to the store. `place` has the headings under which a file would hold it."""
    text, quote, source = text.strip(), (quote or "").strip(), (source or "").strip()
    if not text:
        raise UdmError("The text is empty.")
    entry = {"source": source or ASSISTANT} | ({"content": quote} if quote else {})
    key = make_key(text) or "memory"
    values = {"key": key, "title": text, "evidence": [entry] if quote or source else []}
    # These come before any rule, so that no reason quotes such a text and no cache keeps it.
    if words := _refusal(workspace, values, text, quote + source):
        return CheckResult([Reason("refused", words)])
    origin = Origin(Label.ML_INFERRED, ASSISTANT, context=place)
    plan = workspace.plan([Add(Table.PROFILE, values | {"key": _free_key(workspace, key)}, origin=origin)])
    row, change = plan.rows[0].row, plan.changes[0]
    assert isinstance(change, Add)
    workspace.audit.get_ready(progress)
    stored = list(_against_stored(workspace, row, progress))
    findings = caused_by(workspace, plan)
    reasons = [*stored, *_of_findings(workspace, findings, row, stored)]
    # Of two copies a person deletes one, and that says nothing against the fact.
    if not any(each.verdict == "duplicate" for each in stored):
        reasons += _against_decisions(workspace, row)
    reasons.sort(key=lambda each: get_args(Verdict).index(each.verdict))
    notes = [] if workspace.context.models.can_entail else ["Without the models, only its wording was compared."]
    return CheckResult(reasons, notes, _filed(change, row, findings))


def remember(
    workspace: Workspace, text: str, quote: str | None, source: str | None, progress: Progress
) -> dict[str, Any]:
    """Puts it in the inbox unless it is refused or known already: a conflict is for a person to settle."""
    workspace.store.require_writable()
    _require_room(workspace)
    checked = check(workspace, text, quote, source, progress=progress)
    ids = []
    if (change := checked.change) and change.origin and checked.verdict not in ("refused", "duplicate"):
        with workspace.store.writing() as transaction:
            _require_room(workspace)
            origin = replace(change.origin, timestamp=transaction.timestamp)
            ids = add_proposals(transaction, [Draft(replace(change, origin=origin), origin)])
    outcome = "It waits in the inbox, and is recalled once a person approves it." if ids else "Nothing was stored."
    return checked.to_json() | {"proposal": next(iter(ids), None), "outcome": outcome}


def objections(workspace: Workspace, new: Sequence[NewMemory], progress: Progress) -> list[str]:
    """Why these must not be written into a file. A conflict may be the user's own correction, so it passes."""
    lines = []
    for number, (text, place, may_repeat) in enumerate(new, 1):
        # A long item is checked in pieces, since a file may hold more than one fact at a time.
        for piece in textwrap.wrap(text, _LONGEST_TEXT):
            checked = check(workspace, piece, place=place, progress=progress)
            is_known = checked.verdict == "duplicate" and checked.reasons[0].rows and not may_repeat
            if checked.verdict == "refused" or is_known:
                # What was refused unread may be a secret or purged, and is not repeated.
                name = excerpt(piece) if checked.change else f"New item {number}"
                lines.append(f"{name}: {checked.reasons[0].words}")
    return lines


def _require_room(workspace: Workspace) -> None:
    """Each scope has its own room, so that one user's assistant cannot use up another's."""
    if sum(workspace.lens.sees(scope) for _, scope in pending_from(workspace.store, ASSISTANT)) >= MOST_WAITING:
        raise UdmError(
            f"The inbox is full: the limit is {MOST_WAITING} waiting proposals from assistants. "
            "Nothing was stored. Ask the user to go through the inbox."
        )


def _refusal(workspace: Workspace, values: dict[str, Any], text: str, cited: str) -> str | None:
    if len(text) > _LONGEST_TEXT or len(cited) > _LONGEST_QUOTE:
        return f"It is too long. The limit is {_LONGEST_TEXT:,} characters, and {_LONGEST_QUOTE:,} for the quote."
    purged = Tombstones.of(workspace.store).of_owner(workspace.lens.scope)
    if purged.admit(values) != values or ERASED in dump(values):
        return "It repeats something that a person erased for good. Do not store it in any words."
    if kinds := dict.fromkeys(kind for kind, _ in secrets_in([text, values["evidence"]])):
        return f"It holds a secret ({listed(kinds)}). Leave the secret out of the text and the quote."
    return f"It holds {MASK}, which stands for a hidden secret. Leave that out." if MASK in text + cited else None


def _free_key(workspace: Workspace, wanted: str) -> str:
    """Also among the assistants' waiting proposals, which may all be approved at once."""
    taken = {key for key, _ in pending_from(workspace.store, ASSISTANT)}
    key, number = wanted, 1
    while key in taken or workspace.store.memory.with_key(key):
        key = f"{wanted}_{(number := number + 1)}"
    return key


def _is_about_filing(finding: Finding) -> bool:
    """It is about a row's key, table, tags or citation, in which a bare sentence has no say."""
    is_planned = any(isinstance(change, Move) and change.to is Table.SCHEDULE for change in finding.changes)
    return not finding.disputes_row and (is_planned or finding.flag.field in ("key", "tags", "evidence", "summary"))


def _filed(change: Add, row: Row, findings: list[Finding]) -> Add:
    """With the tags, the table and its quote's place in the logs, as the rules' ready fixes would give them."""
    own = (each for each in findings if each.row and each.row.id == row.id and _is_about_filing(each))
    for fix in (fix for each in own for fix in each.changes):
        if isinstance(fix, Move):
            change = replace(change, table=fix.to, set=change.set | fix.set)
        elif isinstance(fix, Edit):
            is_cited = row.quotes and any(parse_pointer(each.get("source")) for each in fix.set.get("evidence", ()))
            wanted = fix.set.keys() & ({"tags", "evidence"} if is_cited else {"tags"})
            change = replace(change, set=change.set | {name: fix.set[name] for name in wanted})
    return change


def _against_stored(workspace: Workspace, row: Row, progress: Progress) -> Iterator[Reason]:
    context, stems = workspace.context, read(row.prose).stems

    def closeness(match: Match) -> tuple[bool, float, int]:
        return match.verdict.kind == "conflict", match.verdict.score, len(stems & read(match.row.prose).stems)

    # The first row stands for all its copies.
    matches = {match.row.content_digest: match for match in resembling(workspace, row, different_too=True)[::-1]}
    for match in sorted(matches.values(), key=closeness, reverse=True)[:_MOST_COMPARED]:
        other = match.row
        named = f"{other.name} ({excerpt(other.title, 120)})"
        if match.verdict.kind == "conflict":
            why = "; ".join(match.verdict.reasons)
            yield Reason("conflict", f"It contradicts {named}: {why}. Ask the user which holds now.", (other,))
        elif not says_again(other, row, context, match.verdict):
            continue
        elif row.quotes and (doubts := disputes(workspace, [other.id], progress)[other.id]):
            # The user's words may be what settles it.
            yield Reason("review", f"It repeats {named}, which may be untrue (rule {doubts[0].rule}).", (other,))
        elif adds_to(other, row, context):
            yield Reason("review", f"It adds to {named}. A person may want to join the two.", (other,))
        else:
            yield Reason("duplicate", f"It is known already, as {named}. There is no need to store it.", (other,))


def _of_findings(workspace: Workspace, findings: list[Finding], row: Row, known: list[Reason]) -> Iterator[Reason]:
    """By what a finding is about and not by its rule, so that a new rule counts without a change here."""
    house = {rule.id for rule in workspace.settings.house_rules}
    named = {each.id for reason in known for each in reason.rows}
    for finding in findings:
        rows = [each for each in (finding.row, *finding.related) if each]
        others = tuple(each for each in rows if each.id != row.id)
        words = f"{finding.message} {finding.fix} (rule {finding.rule})"
        if others:
            # A repeat has been judged more closely above.
            if finding.disputes_row and not named.issuperset(each.id for each in others):
                yield Reason("conflict", words, others)
        elif rows and (finding.rule in house or not _is_about_filing(finding)):
            is_grave = (finding.disputes_row or finding.rule in house) and finding.severity.rank <= Severity.HIGH.rank
            yield Reason("refused" if is_grave and finding.flag.kind not in _UNPROVEN else "review", words)


def _against_decisions(workspace: Workspace, row: Row) -> Iterator[Reason]:
    lens, earlier = workspace.lens, workspace.context.kept(EarlierProposals)
    advice = "Do not store it again unless the user asks."

    def removal(**hidden: Any) -> Return | None:
        # The key is one that we made up, so it says nothing.
        found = removal_repeated(workspace, replace(row, values={**row.values, "key": None, **hidden}))
        return found if found and lens.sees(found.removal.row.scope) else None

    if found := removal(evidence=[]):
        yield Reason("refused", f"It {found.words(lens)}. {advice}", (found.removal.row,))
    elif number := earlier.said_by(row, "rejected", lens):
        yield Reason("refused", f"It says the same as proposal {number}, which a person rejected. {advice}")
    elif number := earlier.said_by(row, "pending", lens):
        yield Reason("duplicate", f"It waits in the inbox already, as proposal {number}.")
    elif row.quotes and (found := removal()):
        # One sentence can hold two facts, and the removed row may have misread it.
        yield Reason("review", f"It {found.words(lens)}.", (found.removal.row,))
