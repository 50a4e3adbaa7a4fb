"""Carrying out a purge: the store's tables in one transaction, then caches, backups and the file's unused bytes."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sqlmodel import col, select, update

from store.base.errors import UdmError
from store.base.jsontext import digest
from store.base.progress import QUIET, Progress
from store.base.wording import counted, listed
from store.conversations import imported, verified
from store.conversations.logs import Logs
from store.db.cache import Cache
from store.db.cells import text_of
from store.db.connection import explained, sidecar, table_names
from store.db.migrations import backups_of
from store.db.row_tables import RowTable
from store.db.schema import ItemRecord, ProposalRecord, RecallCheckRecord
from store.db.store import Store
from store.db.transaction import Transaction
from store.formats.back.copies import Remaining, copies_outside, erase_backups
from store.ledger.approval import StaleError
from store.ledger.changes import Add, change_from_json, rows_of
from store.ledger.folding import strings_in, texts_of
from store.ledger.log.chain import PURGED
from store.ledger.log.entries import Actor, Entry
from store.ledger.tombstones import UNFINISHED, Tombstones
from store.model.decisions import DecisionChange
from store.model.extracted import AS_PROPOSED, Item, item_of
from store.model.lens import Lens
from store.model.provenance import HumanLabel
from store.model.rows import RowChange
from store.model.scope import Scope
from store.model.tables import Table
from store.purge.eraser import Eraser, other_tables_holding, sweep_our_tables
from store.purge.plan import PurgePlan, named, plan_purge, state_of
from store.purge.synced import forget


@dataclass
class PurgeReport:
    plan: PurgePlan
    entry: Entry
    # None where no logs could be searched.
    logs: list[Path] | None = None
    other_tables: list[str] = field(default_factory=list)
    deleted_backups: list[Path] = field(default_factory=list)
    remaining: Remaining = field(default_factory=Remaining)
    # Why remnants may be left in the file, its backups or its caches.
    unfinished: str | None = None

    def lines(self, lens: Lens) -> list[str]:
        plan = self.plan
        lines = [f"Purged {plan.subject} (log entry {self.entry.id})."]
        if plan.other_rows:
            lines.append(f"Copies were also erased within {named(plan.other_rows, lens)}.")
        lines += [f"Deleted the backup {path}, as the text could not be erased in it." for path in self.deleted_backups]
        if self.unfinished:
            lines.append(f"Remnants may be left. {self.unfinished} To finish, run: udm-tui purge STORE --finish")
        if plan.sharing:
            lines.append(f"Some of the same text stays in {named(plan.sharing, lens)}; purge each that should go too.")
        if self.other_tables:
            lines.append(f"Another program's tables in this file still hold the text: {listed(self.other_tables)}.")
        if self.logs is None:
            lines.append("No conversation logs were searched for the text; name their folder with --sessions.")
        elif self.logs:
            lines.append(
                f"udm-tui never changes conversation logs, and the text stands in {counted(len(self.logs), 'log')}:"
            )
            lines += [f"  {path}" for path in self.logs]
        else:
            lines.append("No conversation log holds the text.")
        lines += self.remaining.lines()
        sends = "The next push removes the text upstream."
        if plan.row.origin.is_foreign:
            sends = "To take the text out of the assistant's own memory, run: udm-tui write-back STORE"
        return [*lines, f"Imported files and earlier exports are not touched. {sends}"]

    def to_json(self, lens: Lens) -> dict[str, Any]:
        plan = self.plan
        return plan.row.reference() | {
            "entry": self.entry.id,
            "secrets_only": plan.chosen is not None,
            "secrets": plan.kinds_of_secret,
            "rows_removed": sorted(plan.removed),
            "erased_within": [row.reference() for row in plan.other_rows if lens.sees(row.scope)],
            "still_in_rows": [row.reference() for row in plan.sharing if lens.sees(row.scope)],
            "still_in_tables": self.other_tables,
            "still_in_logs": None if self.logs is None else [str(path) for path in self.logs],
            "still_in_sources": [*map(str, self.remaining.sources)],
            "still_in_assistant_files": [*map(str, self.remaining.others)],
            "may_be_in_repositories": [*map(str, self.remaining.repositories)],
            "deleted_backups": [str(path) for path in self.deleted_backups],
            "unfinished": self.unfinished,
        }


def purge(
    store: Store,
    plan: PurgePlan,
    actor: Actor,
    *,
    cache: Cache | None = None,
    logs: Logs | None = None,
    progress: Progress = QUIET,
) -> PurgeReport:
    """Raises only while nothing has changed. Pass the `cache` that is open, so that it lets go of its files."""
    with store.writing() as transaction:
        fresh = plan
        if plan.state != state_of(store):
            fresh = plan_purge(store, plan.row.id, secrets=plan.chosen, progress=progress)
        seen = {change.row.id: change.before for change in plan.changes}
        if unseen := [each for each in fresh.changes if seen.get(each.row.id) != each.before]:
            raise StaleError([RowChange(seen.get(each.row.id), each.before) for each in unseen])
        report = PurgeReport(fresh, _erase(transaction, fresh, actor, progress))
    try:
        report.deleted_backups = erase_remnants(store, cache, fresh)
        with store.reading():
            report.other_tables = other_tables_holding(store.sqlite, fresh.finder)
    except UdmError as error:
        report.unfinished = str(error).replace(" Nothing was changed;", " Please").replace(" Nothing was changed.", "")
    logs = logs or Logs(store, None)
    with suppress(UdmError, OSError):
        report.remaining = copies_outside(store, fresh.texts, fresh.row.origin.source, progress)
    with suppress(UdmError, OSError):
        report.logs = logs.paths_holding(fresh.finder.holds, progress) if logs.folder else None
    return report


def _erase(transaction: Transaction, plan: PurgePlan, actor: Actor, progress: Progress) -> Entry:
    eraser, removed = plan.eraser, plan.removed
    forget(transaction, removed=sorted(removed), scrub=eraser.scrub)
    imported.scrub_turns(transaction, eraser.scrub)
    cited = (
        entry
        for row in (*plan.lineage.versions, *(each.before for each in plan.changes))
        if row
        for entry in row.evidence
    )
    verified.forget(transaction, [entry for entry in cited if eraser.scrub_own(entry) is not entry])
    _empty_proposals(transaction, plan)
    _drop_recall_checks(transaction, plan)
    for entry_id, positions in plan.items.items():
        items = update(ItemRecord).filter_by(entry_id=entry_id).where(col(ItemRecord.position).in_(positions))
        transaction.session.exec(items.values(salt="", payload=PURGED))
    entry = transaction.record(
        "purge",
        actor,
        rows=[_relabelled(change, actor, transaction.timestamp) for change in plan.changes],
        decisions=_decisions(transaction, plan),
        # Naming the items is what lets `verify` tell a purge from someone blanking the log.
        detail={"secrets": len(plan.kinds_of_secret), "erased": {str(each): at for each, at in plan.items.items()}},
        log_values=False,
        concerns=sorted(plan.lineage.ids),
    )
    transaction.forget_rows(removed)
    transaction.session.flush()
    sweep_our_tables(transaction.sqlite, eraser, removed, progress)
    plan.tombstones.save(transaction)
    transaction.set_meta(UNFINISHED, "1")
    return entry


def _relabelled(change: RowChange, actor: Actor, moment: str) -> RowChange:
    """A field that a person had approved stays so, under the name of the one who changed it now."""
    if not (change.before and change.after):
        return change
    labels = dict(change.after.labels)
    for name in change.fields:
        if labels.pop(name, None) and change.before.is_human_labeled(name):
            labels[name] = HumanLabel(digest(change.after.values.get(name)), actor.by, moment)
    return replace(change, after=replace(change.after, labels=labels))


def _decisions(transaction: Transaction, plan: PurgePlan) -> list[DecisionChange]:
    changes = []
    for decision in transaction.memory.decisions.values():
        if plan.removed & {*decision.rows}:
            changes.append(DecisionChange(decision, None))
        elif plan.eraser.holds(decision.reason):
            changes.append(DecisionChange(decision, replace(decision, reason=plan.eraser.scrub(decision.reason))))
    return changes


def _empty_proposals(transaction: Transaction, plan: PurgePlan) -> None:
    """Those about a purged row. The fingerprint stays, so that the same one is not proposed again."""
    if not plan.removed:
        return
    # An item that was edited before its approval was proposed under other words, and so under another key.
    records = [row.origin.record for row in plan.lineage.versions if item_of(row)]
    records += [first for each in records if (first := Item.of(each).values.get(AS_PROPOSED))]
    for proposal in transaction.session.exec(select(ProposalRecord).where(ProposalRecord.status != "purged")).all():
        # One that cannot be read is left to the sweep.
        with suppress(ValueError, KeyError, TypeError):
            change = change_from_json(json.loads(proposal.change))
            adds_it = isinstance(change, Add) and (
                plan.eraser.admit(change.set) is None or (change.origin is not None and change.origin.record in records)
            )
            if adds_it or plan.removed & {*rows_of(change)}:
                proposal.sqlmodel_update({"status": "purged", "change": "{}", "expects": "{}", "origin": "{}"})


def _drop_recall_checks(transaction: Transaction, plan: PurgePlan) -> None:
    """A check's fact is often a word or two of a row, too little for the sweep. It goes if nothing else says it."""
    texts = plan.chosen or [text for row in plan.lineage.versions for text in texts_of(row.values)]
    erased = "\n".join(texts).casefold()
    changed = {change.row.id: change.after for change in plan.changes}
    for check in transaction.session.exec(select(RecallCheckRecord)).all():
        with suppress(ValueError):
            for fact in (each.casefold() for each in strings_in(json.loads(check.facts)) if each.casefold() in erased):
                staying = filter(None, (changed.get(row.id, row) for row in transaction.memory.rows.values()))
                if not any(fact in "\n".join([row.prose, *row.quotes]).casefold() for row in staying):
                    transaction.session.delete(check)


def erase_remnants(store: Store, cache: Cache | None = None, plan: PurgePlan | None = None) -> list[Path]:
    """Safe to repeat. Returns the backups that had to be deleted, since the text could not be erased within them."""
    store.require_writable()
    (cache or Cache.of_store(store.path)).erase()
    tombstones, eraser = Tombstones.of(store), plan.eraser if plan else None
    with explained(store.path):
        deleted = [backup for backup in backups_of(store.path) if not _erase_within(backup, tombstones, eraser)]
        for backup in deleted:
            for suffix in ("-journal", "-wal", "-shm", ""):
                backup.with_name(backup.name + suffix).unlink(missing_ok=True)
        deleted += erase_backups(store, plan.texts if plan else None)
    if not store.compact():
        raise UdmError(
            f"Another program is reading {store.path}, so {sidecar(store.path, '-wal').name} was not emptied."
        )
    with store.writing() as transaction:
        transaction.set_meta(UNFINISHED, "")
    return deleted


def _erase_within(backup: Path, tombstones: Tombstones, eraser: Eraser | None) -> bool:
    if backup.suffix != ".backup" or backup.is_symlink():
        return False
    try:
        with closing(sqlite3.connect(backup, isolation_level=None)) as sqlite:
            # A backup with a log of its own could not lose values and still verify.
            if "udm_audit_log" in table_names(sqlite):
                return False
            sqlite.text_factory = text_of
            sqlite.execute("PRAGMA secure_delete = ON")
            sqlite.execute("BEGIN IMMEDIATE")
            for table in Table:
                rows = RowTable(sqlite, table)
                for locator, *cells in rows.read():
                    values = rows.values(tuple(cells))
                    admitted = tombstones.of_owner(Scope.from_record(values)).admit(values)
                    if admitted is not None and eraser is not None:
                        admitted = eraser.admit(admitted)
                    if admitted is None:
                        rows.delete(locator)
                    elif admitted is not values:
                        rows.update(locator, values, admitted, {})
            sqlite.commit()
            sqlite.execute("VACUUM")
            return not other_tables_holding(sqlite, tombstones)
    except sqlite3.Error:
        return False
