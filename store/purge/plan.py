"""Working out what a purge would erase, without writing anything."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from sqlmodel import select

from store.base.errors import WRONG_SHAPE, UdmError
from store.base.progress import QUIET, Progress
from store.base.wording import counted, listed
from store.db.schema import BaseRecord, ItemRecord
from store.db.store import Store
from store.ledger.folding import (
    fold,
    is_distinctive,
    is_unmistakable,
    passages,
    prose_in,
    row_marks,
    strings_in,
    texts_of,
)
from store.ledger.log import reading
from store.ledger.log.chain import PURGED
from store.ledger.tombstones import Tombstones, is_someone_else
from store.merge.bases import Bases
from store.model.addresses import find_row, ids_in
from store.model.lens import Lens
from store.model.rows import Row, RowChange
from store.model.scope import Scope
from store.model.tables import Table
from store.purge.eraser import Eraser
from store.purge.synced import synced_versions
from store.secrets import secrets_in


def versions_of(store: Store, row_id: int) -> list[Row]:
    """Every version of the row that the store holds, oldest first."""
    with Bases.of(store) as bases:
        versions = [version.as_row(row_id) for version in synced_versions(bases, row_id)]
        for _, change in reading.row_changes(store, row_id):
            versions += filter(None, (change.before, change.after))
        if row := store.memory.rows.get(row_id):
            versions.append(row)
        elif not versions and (name := store.memory.vanished.get(row_id)):
            table, _, key = name.partition("/")
            versions.append(Row(row_id, Table(table), {"key": key}))
        return versions


def deleted_rows(store: Store) -> list[Row]:
    """Rows that are gone and of which some text is left, each as it last stood."""
    with store.reading() as session:
        logged = filter(None, session.exec(select(ItemRecord.row_id).distinct()))
        known = {*logged, *session.exec(select(BaseRecord.row_id)), *store.memory.vanished}
        removed = {row.id: row for _, row in reading.removed_rows(store, by_people=False)}
        others = sorted(known - set(store.memory.ids()) - removed.keys())
        return [*removed.values(), *(row for row_id in others for row in versions_of(store, row_id)[-1:])]


def find_to_purge(store: Store, address: str, lens: Lens) -> Row:
    """The row that TABLE/KEY or TABLE/@ID names: one in the store if there is one, else a deleted one."""
    table, slash, key = address.partition("/")
    if slash and not key.strip():
        # An unset variable in a script must not erase whichever row has a blank key.
        raise UdmError(f"{address!r} names no key. To purge a row whose key is blank, write {table}/@ID.")
    by_id = store.memory.get_many(ids_in(address))
    present = [row for row in (*store.memory.with_key(key), *by_id.values()) if lens.sees(row.scope)]
    if any(row.table is Table.named(table) for row in present):
        return find_row(address, present)
    return find_row(address, [row for row in deleted_rows(store) if lens.sees(row.scope)])


@dataclass
class Lineage:
    # The row, and every row that was merged into it.
    ids: set[int] = field(default_factory=set)
    versions: list[Row] = field(default_factory=list)
    # The rows that it was merged into or split from, each with only its own text.
    successors: dict[int, Row] = field(default_factory=dict)


def lineage_of(store: Store, row_id: int) -> Lineage:
    log = reading.entries(store)
    undone = reading.undone(log)
    merges = [(entry, group) for entry in log if entry.id not in undone for group in entry.detail.get("merged", ())]
    lineage = Lineage({row_id})
    for _, (keep, *absorbed) in reversed(merges):
        if keep in lineage.ids:
            lineage.ids.update(each for each in absorbed if each not in store.memory.rows)
    for entry, (keep, *absorbed) in merges:
        if keep not in lineage.ids and any(each == row_id or each in lineage.successors for each in absorbed):
            changes = reading.changes_of(store, entry.id, row_id=keep).rows
            if changes and changes[0].before:
                lineage.successors.setdefault(keep, changes[0].before)
    own = versions_of(store, row_id)
    if not own:
        raise UdmError(f"Nothing is left of row @{row_id}.")
    merged = [row for each in sorted(lineage.ids - {row_id}) for row in versions_of(store, each)]
    splits = [(entry, group) for entry in log if entry.id not in undone for group in entry.detail.get("split", ())]
    for entry, (first, *parts) in reversed(splits):
        if first not in lineage.ids and {*lineage.ids, *(row.id for row in lineage.versions)}.intersection(parts):
            # The whole said what this part says, perhaps in other words. Its text is in the first part's history.
            earlier = (change.before for at, change in reading.row_changes(store, first) if at <= entry.id)
            lineage.versions += filter(None, earlier)
            if row := store.memory.rows.get(first):
                lineage.successors.setdefault(first, replace(row, origin=replace(row.origin, record=None)))
    lineage.versions += merged + own
    return lineage


@dataclass
class PurgePlan:
    # As it stands, or last stood.
    row: Row
    lineage: Lineage
    # The secrets to erase, if only they are to go.
    chosen: Collection[str] | None
    kinds_of_secret: list[str]
    eraser: Eraser
    # Finds the row's text wherever it is, also that which stays because other rows hold it.
    finder: Eraser
    # What keeps the text out from now on.
    tombstones: Tombstones
    # What happens to the rows in the store: the removal, and the erasures within rows.
    changes: list[RowChange] = field(default_factory=list)
    # Other rows that hold some of the same text as their own. They are left as they are.
    sharing: list[Row] = field(default_factory=list)
    # The log's items that lose their values: by entry, their positions.
    items: dict[int, list[int]] = field(default_factory=dict)
    # The state of the store that it was worked out from.
    state: tuple[str, str] = ("", "")

    @property
    def removed(self) -> set[int]:
        return self.lineage.ids if self.chosen is None else set()

    @property
    def texts(self) -> set[str]:
        """What to look for in files outside the store."""
        if self.chosen is not None:
            return {*self.chosen}
        whole = {text for row in self.lineage.versions for text in texts_of(row.values) if fold(text)}
        parts = {each for text in whole for each in passages(text) if is_distinctive(each)}
        return whole | parts | {text for _, text in _secrets(self.lineage) if is_unmistakable(text)}

    @property
    def subject(self) -> str:
        if self.chosen is not None:
            kinds = listed(dict.fromkeys(self.kinds_of_secret))
            return f"{counted(len(self.kinds_of_secret), 'secret')} ({kinds}) of {self.row.name}"
        merged = len(self.lineage.ids) - 1
        return self.row.name + (f" and {counted(merged, 'row')} merged into it" if merged else "")

    @property
    def other_rows(self) -> list[Row]:
        """Other rows that lose a secret, or text that a merge gave them."""
        return [change.after for change in self.changes if change.after and change.after.id != self.row.id]

    def lines(self, lens: Lens) -> list[str]:
        """The preview."""
        lines = [f"This erases {self.subject} for good, from the store, its log, its backups and its caches."]
        if self.other_rows:
            lines.append(f"Copies are also erased within {named(self.other_rows, lens)}.")
        if self.items:
            entries = counted(len(self.items), "log entry", "log entries")
            lines.append(f"{entries} will lose values, and can then no longer be undone.")
        if self.sharing:
            lines.append(f"Some of the same text stays in {named(self.sharing, lens)}; purge each that should go too.")
        return [*lines, "A purge cannot be undone, and no import or pull brings the text back."]


def named(rows: list[Row], lens: Lens) -> str:
    names = [row.name for row in rows if lens.sees(row.scope)]
    withheld = [f"{counted(len(rows) - len(names), 'row')} outside the scope"] if len(names) < len(rows) else []
    return listed([*withheld, *names], len(rows))


def secrets_of(store: Store, row_id: int) -> list[tuple[str, str]]:
    """The kind and the text of each secret in the row, or in an earlier version of it."""
    return _secrets(lineage_of(store, row_id))


def _secrets(lineage: Lineage) -> list[tuple[str, str]]:
    kinds = {text: kind for row in reversed(lineage.versions) for kind, text in secrets_in(_content(row))}
    return [(kind, text) for text, kind in kinds.items()]


def _content(row: Row) -> list[Any]:
    return [row.values, row.origin.record]


def state_of(store: Store) -> tuple[str, str]:
    """Its mark, and the salt of its tombstones, which someone else's file gets only at our first write."""
    return store.mark(), store.memory.meta.get("store_id", "")


def plan_purge(
    store: Store, row_id: int, *, secrets: Collection[str] | None = None, progress: Progress = QUIET
) -> PurgePlan:
    """Of the whole row, present or deleted; or only of `secrets`, which may be any texts that stand in it."""
    state = state_of(store)
    lineage = lineage_of(store, row_id)
    row, found = lineage.versions[-1], {text: kind for kind, text in _secrets(lineage)}
    if secrets is not None and not (secrets := [text for text in secrets if text.strip()]):
        raise UdmError(f"No secret was found in {row.name} or in its earlier versions. Nothing was changed.")
    wanted = list(found if secrets is None else secrets)
    salt = state[1]
    kinds = [found.get(text, "text") for text in wanted]
    plan = PurgePlan(row, lineage, secrets, kinds, Eraser(salt), Eraser(salt), Tombstones(salt), state=state)
    for secret in wanted:
        plan.eraser.erase_secret(secret)
        plan.finder.erase_secret(secret)
        plan.tombstones.bury_secret(secret)
    if secrets is None:
        _bury_row(store, plan, progress)
    else:
        # A short secret is not looked for by itself, but the sentences that held it are.
        for text in {text for version in lineage.versions for text in texts_of(version.values)}:
            if not plan.eraser.holds(text):
                plan.eraser.replace(text, plan.eraser.scrub_own(text))
        plan.finder = plan.eraser
    for each in progress.track(store.memory.rows.values(), "Looking for copies"):
        if each.id in plan.removed:
            plan.changes.append(RowChange(each, None))
        else:
            scrub = plan.eraser.scrub_own if each.id in lineage.ids else plan.eraser.scrub
            after = replace(each, values=scrub(each.values), origin=each.origin.scrubbed(scrub))
            if after != each:
                plan.changes.append(RowChange(each, after))
    _find_log_items(store, plan, progress)
    return plan


def _bury_row(store: Store, plan: PurgePlan, progress: Progress) -> None:
    versions = plan.lineage.versions
    whole = {text.strip() for row in versions for text in (*texts_of(row.values), *prose_in(row.origin.record))}
    texts = {each for text in whole for each in passages(text) if each in whole or is_distinctive(each)}
    keys = {row.key for row in versions if len(row.key) >= 8}
    marks = {mark for row in versions for mark in row_marks(row.values)}
    probes = {text: Eraser("") for text in texts | keys}
    for text, probe in probes.items():
        probe.erase_text(text, for_good=text in texts)
        plan.finder.erase_text(text, for_good=text in texts)

    scopes = [row.scope for row in (*versions, *plan.lineage.successors.values())]
    owners = {Scope(None, each.tenant, each.user) for each in scopes if each.tenant or each.user} or {Scope()}

    def is_theirs(row: Row) -> bool:
        return all(is_someone_else(owner, row.scope) for owner in owners)

    # What another row says for itself is not this row's to erase. If it has the same owner, a tombstone would take
    # it at the next pull, so there is none.
    erased, buried = texts | keys | marks, texts | marks
    every_key = {row.key for row in versions}
    others = chain(
        progress.track(store.memory.rows.values(), "Looking for copies"), filter(is_theirs, deleted_rows(store))
    )
    for row in (each for each in others if each.id not in plan.lineage.ids):
        own, shared = _content(plan.lineage.successors.get(row.id, row)), set[str]()
        is_suspect = plan.finder.might_hold("\n".join(strings_in(own, everything=True)))
        if is_suspect and plan.finder.holds(own) and (shared := {text for text in probes if probes[text].holds(own)}):
            plan.sharing.append(row)
        if is_suspect or row.key in every_key:
            shared |= row_marks(row.values)
        erased -= shared
        if shared and not is_theirs(row):
            buried -= shared
    for text in erased - marks:
        plan.eraser.erase_text(text, for_good=text in texts)
    for mark in erased & marks:
        plan.eraser.bury_row(mark, Scope())
    for owner in owners:
        for mark in buried & marks:
            plan.tombstones.bury_row(mark, owner)
        for text in filter(is_distinctive, buried & texts):
            plan.tombstones.bury_text(text, owner)
        plan.tombstones.bury_at_source([row.prose for row in versions if plan.row.origin.is_foreign], owner)


def _find_log_items(store: Store, plan: PurgePlan, progress: Progress) -> None:
    query = select(ItemRecord).where(ItemRecord.kind != "proposal", ItemRecord.payload != PURGED)
    with store.reading() as session:
        for item in session.exec(query.execution_options(yield_per=500)):
            progress.step("Reading the log")
            if item.row_id in plan.removed or _item_holds(plan, item.kind, item.row_id, str(item.payload)):
                plan.items.setdefault(item.entry_id, []).append(item.position)


def _item_holds(plan: PurgePlan, kind: str, row_id: int | None, payload: str) -> bool:
    if kind != "decision" and not plan.eraser.might_hold(payload):
        return False
    try:
        content = json.loads(payload)
        sides: Iterable[dict[str, Any]] = [side for side in (content["before"], content["after"]) if side]
        if kind == "decision":
            return any(plan.removed & {*side["rows"]} or plan.eraser.holds(side["reason"]) for side in sides)
        texts = [content["reason"], content["spelling"], *(side["values"] for side in sides)]
        texts += [side["origin"].get(part) for side in sides for part in ("record", "context")]
    except WRONG_SHAPE:
        # A damaged item must not keep the text.
        return plan.eraser.holds(payload)
    scrub = plan.eraser.scrub_own if row_id in plan.lineage.ids else plan.eraser.scrub
    return scrub(texts) is not texts
