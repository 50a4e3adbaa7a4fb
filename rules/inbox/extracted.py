"""A factoid or a profile update: its findings, the message that it cites, and the change that approval applies."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rules.base.finding import Finding, Flag
from rules.base.rule import Rule
from rules.checks.factoids.standard import Standard
from rules.checks.habits import habits_tag
from rules.engine.registry import configured_rules
from rules.evidence.paraphrase import nearest_passage
from rules.evidence.user_turns import cited_folder
from rules.evidence.verdicts import holds, quote_of
from rules.inbox.reviewed import FieldUpdate, Reviewed
from rules.workspace import Workspace
from store.base.jsontext import as_text, digest, dump
from store.base.wording import excerpt
from store.conversations.pointers import source_of
from store.conversations.turns import Turn
from store.ledger.changes import Add, Change, Edit
from store.ledger.proposals import Proposal
from store.ledger.tombstones import Tombstones
from store.model.extracted import (
    AS_PROPOSED,
    CITATION,
    Item,
    field_name,
    item_of,
    key_for,
    row_values,
    same_value,
    snake_case,
)
from store.model.prose import SUPERSEDED
from store.model.rows import Row
from store.model.tables import Table
from store.secrets import MASK, mask

_QUOTE_RULE = "6.4"
_LONGEST_QUOTE = 600


def not_checked(workspace: Workspace) -> dict[str, str]:
    """The factoid rules that cannot run under these settings, with the reason for each."""
    disabled = workspace.settings.rules.disabled
    reasons = {
        rule.id: "disabled in the settings"
        if rule.id in disabled
        else rule.unavailable and rule.unavailable(workspace.context)
        for rule in configured_rules(workspace.settings, for_inbox=True).values()
    }
    return {rule_id: reason for rule_id, reason in reasons.items() if reason}


def inbox_rules(workspace: Workspace) -> dict[str, Rule]:
    skipped, rules = not_checked(workspace), configured_rules(workspace.settings, for_inbox=True)
    return {rule_id: rule for rule_id, rule in rules.items() if rule_id not in skipped}


def finding_of(rule: Rule, flag: Flag) -> Finding:
    """A proposal's own finding, which is on no stored row."""
    return Finding(rule.id, rule.severity, None, (), flag, flag.fix or rule.fix)


class ItemReviewer:
    """It gives each new row a key that is free in the store, among the other proposals, and of those `reserved`."""

    def __init__(self, workspace: Workspace, reserved: Iterable[str] = ()) -> None:
        self._workspace = workspace
        self._standard = Standard.of(workspace.settings)
        self._rules = inbox_rules(workspace)
        self._purged = Tombstones.of(workspace.store)
        self._taken = set(reserved)
        self._given: dict[tuple[int, int, str], str] = {}
        self._tried: Counter[str] = Counter()

    @cached_property
    def _folder(self) -> str:
        return cited_folder(self._workspace.store)

    def review(self, proposal: Proposal, item: Item) -> Reviewed:
        workspace = self._workspace
        source = _source(workspace, item, self._folder)
        evidence = source.evidence
        if evidence and self._purged.scrub(evidence) != evidence:
            # A log on disk still holds what was purged from the store.
            evidence = {"source": evidence["source"]}
        reviewed = Reviewed(proposal, [self._change(proposal, item, evidence)], item.text, item, source=source.turn)
        for rule in self._rules.values():
            for flag in rule.check_item(item, self._standard):
                changes = [self._change(proposal, each, evidence, part) for part, each in enumerate(flag.instead)]
                reviewed.findings.append(finding_of(rule, replace(flag, field=flag.field or "text", changes=changes)))
        if source.doubt and _QUOTE_RULE not in workspace.settings.rules.disabled:
            flag = Flag(source.doubt, fix="Read the conversation, and reject it unless the user said so.")
            reviewed.findings.append(finding_of(configured_rules(workspace.settings)[_QUOTE_RULE], flag))
        if item.field:
            reviewed.update = field_update(workspace, item)
            reviewed.rows = [reviewed.update.row] if reviewed.update.row else []
            reviewed.stale = _staleness(item, reviewed.update)
        return reviewed

    def _change(self, proposal: Proposal, item: Item, evidence: dict[str, str] | None, part: int = 0) -> Change:
        original = proposal.origin.record
        record: Any = original if item == Item.of(original) else item.values | {AS_PROPOSED: original}
        origin = replace(
            proposal.origin, record=record, owner=item.word("ownerId") or None, timestamp=proposal.created_at
        )
        scope = proposal.change.scope if isinstance(proposal.change, Add) else None
        if not item.field:
            key = self._free_key(proposal.id, part, key_for(item, self._standard.nickname))
            return Add(Table.PROFILE, self._tagged(row_values(item, key, evidence)), origin=origin, scope=scope)
        is_taken = self._workspace.store.memory.with_key(item.field, Table.PROFILE)
        values = row_values(item, _own_key(item) if is_taken else item.field, evidence)
        row = field_update(self._workspace, item).row
        if row is None:
            return Add(Table.PROFILE, self._tagged(values), origin=origin, scope=scope)
        earlier = [_superseded(entry) for entry in row.evidence if entry not in values["evidence"]]
        return Edit(row.id, {"title": values["title"], "evidence": earlier + values["evidence"]}, origin=origin)

    def _free_key(self, proposal: int, part: int, wanted: str) -> str:
        """`wanted`, or `wanted_2` and so on. A proposal and its fixes get the same key."""
        if (proposal, part, wanted) not in self._given:
            key = wanted
            while key in self._taken or self._workspace.store.memory.with_key(key):
                self._tried[wanted] += 1
                key = f"{wanted}_{self._tried[wanted] + 1}"
            self._taken.add(key)
            self._given[proposal, part, wanted] = key
        return self._given[proposal, part, wanted]

    def _tagged(self, values: dict[str, Any]) -> dict[str, Any]:
        """The tags are ours to choose, so a habit gets the one that the benchmark asks for."""
        check, workspace = habits_tag.check_row, self._workspace
        if (
            check
            and habits_tag.id not in workspace.settings.rules.disabled
            and any(check(Row(0, Table.PROFILE, values), workspace.context))
        ):
            return values | {"tags": [*values["tags"], "habits"]}
        return values


def _superseded(entry: Any) -> Any:
    """The evidence for the old value stays, marked so that it does not contradict the new."""
    quote = entry.get("content") if isinstance(entry, dict) else None
    if not isinstance(quote, str) or quote.startswith(SUPERSEDED) or not entry.get("source"):
        return entry
    return entry | {"content": f"{SUPERSEDED} {quote}"}


def _own_key(item: Item) -> str:
    """For a store of several people, where someone else's row already has the field's name."""
    owner = item.word("ownerId")
    return f"{item.field}_{snake_case(owner)[:40] or digest(owner)[:8]}"


def field_update(workspace: Workspace, item: Item) -> FieldUpdate:
    """The row is found under the field's name, also where a person has since put that in snake case."""
    owner, memory = item.word("ownerId"), workspace.store.memory
    keys = (_own_key(item), item.field, snake_case(item.field))
    rows = (row for key in keys if key for row in memory.with_key(key, Table.PROFILE) if workspace.sees(row))
    row = next((row for row in rows if not owner or row.scope.user in (None, owner)), None)
    old = item.values.get("currentValue") if row is None else _stored_value(row)
    return FieldUpdate(item.field, old, item.values.get("newValue"), row)


def _has_typed_value(row: Row) -> bool:
    item = item_of(row)
    return item is not None and "newValue" in item.values


def _stored_value(row: Row) -> Any:
    """A row that came some other way has no typed value, so its words stand for one."""
    return row.origin.record["newValue"] if _has_typed_value(row) else row.prose


def current_profile(workspace: Workspace, owner: str | None) -> dict[str, Any]:
    """The typed value of each of this person's fields that is in scope."""
    rows = (row for row in workspace.rows() if _has_typed_value(row) and row.scope.user in (None, owner))
    return {name: _stored_value(row) for row in rows if (name := field_name(row))}


def _staleness(item: Item, update: FieldUpdate) -> str | None:
    """Where the store has no such field, nothing says that `currentValue` is untrue."""
    row, assumed = update.row, item.values.get("currentValue")
    if row is None or same_value(assumed, update.old):
        return None
    if not _has_typed_value(row) and assumed not in (None, ""):
        parts = assumed if isinstance(assumed, list) else [assumed]
        if all(re.search(rf"(?i)(?<!\w){re.escape(as_text(part))}(?!\w)", row.prose) for part in parts):
            return None
    return f"it assumes that {update.field} is {_shown(assumed)}, but {row.name} now has {_shown(update.old)}"


def _shown(value: Any) -> str:
    return "not set" if value is None else excerpt(value if isinstance(value, str) else dump(value))


@dataclass(frozen=True, slots=True)
class _Source:
    turn: Turn | None = None
    evidence: dict[str, str] | None = None
    # Why the user cannot be said to have said it.
    doubt: str | None = None


def _source(workspace: Workspace, item: Item, folder: str) -> _Source:
    """`folder` is the one that a pointer into a log names."""
    if isinstance(citation := item.values.get(CITATION), dict):
        return _extracted_here(workspace, item, Item(citation))
    logs = workspace.context.logs
    turn = cited_turn(workspace, item.pointer)
    conversation = logs.conversation(turn.conversation) if turn else None
    if turn is None or conversation is None:
        return _Source()
    # Lines shift when a log is compacted, so a line that only an older copy has is not cited by its number.
    source = source_of(turn, conversation.format, folder) if turn in conversation.at(turn.line) else item.pointer
    if not turn.user_words:
        return _Source(turn, _entry(source, ""), "The cited message holds nothing that the user said.")
    return _Source(turn, _entry(source, nearest_passage(item.text[:_LONGEST_QUOTE], mask(turn.user_words))))


def _extracted_here(workspace: Workspace, item: Item, citation: Item) -> _Source:
    """`extract` verified the quote in a log that may lie anywhere, so its verdict stands without the log."""
    source, words = citation.word("source") or item.pointer, citation.word("quote")
    turn = cited_turn(workspace, source)
    if citation.values.get("verified") is not True:
        doubt = "Its quote is not among the user's words." if words else "It cites no quote."
        return _Source(turn, _entry(source, ""), doubt)
    quote = quote_of({"content": words})
    if turn and quote and not holds(quote, mask(turn.user_words)):
        return _Source(turn, _entry(source, words), "Its quote is no longer on the cited line.")
    return _Source(turn, _entry(source, words))


def cited_turn(workspace: Workspace, source: object) -> Turn | None:
    turn = workspace.context.logs.cited(source) if source else None
    return turn if turn and workspace.lens.sees(turn.scope) else None


def _entry(source: str | None, quote: str) -> dict[str, str] | None:
    """A mask is never saved, so the quote is the longest stretch without a secret."""
    if source is None:
        return None
    quote = max(quote.split(MASK), key=len).strip()
    if len(quote) > _LONGEST_QUOTE:
        quote = quote[:_LONGEST_QUOTE].rsplit(" ", 1)[0]
    return {"source": source, "content": quote} if quote else {"source": source}
