"""Reviewing a factoid or a profile update, and turning it into the changes that approval applies."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from rules.base.finding import Severity
from rules.checks.factoids.registry import FactoidChecker
from rules.inbox import fields
from rules.inbox.keys import Keys
from rules.inbox.reviewed import ProposalFinding, Reviewed
from rules.inbox.sources import item_source
from rules.review.citing import cited_folder
from rules.workspace import Workspace
from store.formats.extraction.items import AS_PROPOSED, Item
from store.formats.extraction.rows import key_for, row_values
from store.ledger.changes import Add, Change, Edit
from store.ledger.proposals import Proposal
from store.ledger.tombstones import Tombstones
from store.model.prose import SUPERSEDED
from store.model.tables import Table

_QUOTE_RULE = "6.4"


class ItemReviewer:
    def __init__(self, workspace: Workspace, checker: FactoidChecker, keys: Keys) -> None:
        self._workspace = workspace
        self._checker = checker
        self._keys = keys
        self._purged = Tombstones.of(workspace.store)

    @cached_property
    def _folder(self) -> str:
        return cited_folder(self._workspace)

    def review(self, proposal: Proposal, item: Item) -> Reviewed:
        source = item_source(self._workspace, item, self._folder)
        evidence = source.evidence
        if evidence and self._purged.scrub(evidence) != evidence:
            # A log on disk still holds what was purged from the store.
            evidence = {"source": evidence["source"]}
        reviewed = Reviewed(proposal, [self._change(proposal, item, evidence)], item.text, item, source=source.turn)
        for rule, fault in self._checker.check(item):
            changes = tuple(self._change(proposal, each, evidence, n) for n, each in enumerate(fault.instead))
            fix = fault.fix or rule.fix
            reviewed.findings.append(
                ProposalFinding(rule.id, rule.severity, fault.message, fault.certainty, fix, fault.field, changes)
            )
        settings = self._workspace.settings.rules
        if source.doubt and _QUOTE_RULE not in settings.disabled:
            severity = settings.severity.get(_QUOTE_RULE, Severity.HIGH)
            fix = "Read the conversation, and reject it unless the user said so."
            reviewed.findings.append(ProposalFinding(_QUOTE_RULE, severity, source.doubt, "certain", fix))
        if item.field:
            reviewed.update = fields.resolve(self._workspace, item)
            reviewed.rows = [reviewed.update.row] if reviewed.update.row else []
            reviewed.stale = fields.staleness(item, reviewed.update)
        return reviewed

    def _change(self, proposal: Proposal, item: Item, evidence: dict[str, str] | None, part: int = 0) -> Change:
        original = proposal.origin.record
        record: Any = original if item == Item.of(original) else item.values | {AS_PROPOSED: original}
        owner = item.word("ownerId") or None
        origin = replace(proposal.origin, record=record, owner=owner, timestamp=proposal.created_at)
        if not item.field:
            key = self._keys.free(key_for(item, self._checker.standard.nickname), (proposal.id, part))
            return Add(Table.PROFILE, row_values(item, key, evidence), origin=origin)
        values = row_values(item, fields.field_key(self._workspace, item), evidence)
        row = fields.resolve(self._workspace, item).row
        if row is None:
            return Add(Table.PROFILE, values, origin=origin)
        earlier = [_superseded(entry) for entry in row.evidence if entry not in values["evidence"]]
        return Edit(row.id, {"title": values["title"], "evidence": earlier + values["evidence"]}, origin=origin)


def _superseded(entry: Any) -> Any:
    """The evidence for the old value stays, marked so that it does not contradict the new."""
    quote = entry.get("content") if isinstance(entry, dict) else None
    if not isinstance(quote, str) or quote.startswith(SUPERSEDED) or not entry.get("source"):
        return entry
    return entry | {"content": f"{SUPERSEDED} {quote}"}
