"""Writing the approved changes back in place: a preview, then the writing, and then a note of what the sources hold."""

import difflib
import fcntl
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from store.base.errors import UdmError, os_message
from store.base.jsontext import dump
from store.base.progress import Progress
from store.base.times import timestamp
from store.base.wording import counted, listed
from store.db.connection import LOCK_WAIT_SECONDS
from store.db.store import Store
from store.db.transaction import Transaction
from store.formats.back.comparing import Comparison
from store.formats.back.copies import back_up, write_durably
from store.formats.back.drafting import FileDraft
from store.formats.back.targets import RowWriteBack, Status
from store.formats.edits import Rewritten
from store.formats.known import BY_NAME, WITHOUT_IDS
from store.ledger.log.entries import WRITE_BACK, Actor, Entry
from store.ledger.tombstones import Tombstones
from store.merge.bases import Base, Bases, TheirSide, sync_state
from store.merge.clashes import Clash, clash_of
from store.merge.merging import Version, differing, identity_of, same_version
from store.merge.unpushed import Unpushed, all_unpushed
from store.model.documents import DOCUMENTS, documents_in, with_documents
from store.model.lens import Lens
from store.model.rows import RowChange

_ATTEMPTS = 3


class Diff(NamedTuple):
    path: Path
    # "changed", "new" or "removed".
    how: str
    # Masked, each after its sign: -, +, a space for context, @ for a place, or ! for a remark.
    lines: list[str]


class Outcome(NamedTuple):
    change: Unpushed
    status: Status
    reason: str | None
    wanted: Version | None

    @property
    def name(self) -> str:
        return self.change.row.name if self.change.row.values else "a purged row"


@dataclass(frozen=True)
class WriteBack:
    """The preview, and afterwards what came of it."""

    lens: Lens
    outcomes: list[Outcome]
    diffs: list[Diff]
    clashes: list[Clash]
    notes: list[str]
    # The state of the store that it was worked out from.
    rests_on: tuple[str | None, ...]
    locks: list[Path] = field(default_factory=list)
    is_done: bool = False
    backup: Path | None = None
    entry: Entry | None = None

    def count(self, status: Status) -> int:
        return sum(each.status == status for each in self.outcomes)

    @property
    def has_problems(self) -> bool:
        return bool(self.count("clash") or self.count("left out"))

    @property
    def summary(self) -> str:
        changes, places = counted(self.count("write"), "change"), counted(len(self.diffs), "file")
        written = f"Wrote {changes} in {places}" if self.is_done else f"{changes} to write in {places}"
        parts = [
            written if self.diffs else "Nothing to write",
            f"{self.count('there'):,} with nothing to change at the source" if self.count("there") else "",
            counted(self.count("clash"), "clash", "clashes") if self.count("clash") else "",
            f"{self.count('left out'):,} left out" if self.count("left out") else "",
        ]
        return "; ".join(filter(None, parts)) + "."

    def diff_lines(self) -> Iterator[str]:
        for diff in self.diffs:
            yield f"--- {diff.path}" + ("" if diff.how == "changed" else f" ({diff.how})")
            yield from diff.lines

    def problem_lines(self) -> Iterator[str]:
        yield from (f"Clash: {clash.row.name}: {clash.description}" for clash in self.clashes)
        names: dict[str, list[str]] = {}
        for each in self.outcomes:
            if each.reason:
                names.setdefault(each.reason, []).append(each.name)
        yield from (f"Left out {listed(rows)}: {reason}." for reason, rows in names.items())

    def to_json(self) -> dict[str, Any]:
        left_out = (each for each in self.outcomes if each.reason)
        return {
            "written": self.count("write") if self.is_done else 0,
            "to_write": 0 if self.is_done else self.count("write"),
            "already_there": self.count("there"),
            "files": [{"path": str(each.path), "how": each.how, "diff": each.lines} for each in self.diffs],
            "changes": [
                each.change.row.reference() | {"kind": each.change.kind, "status": each.status}
                for each in self.outcomes
            ],
            "clashes": [clash.to_json() for clash in self.clashes],
            "left_out": [each.change.row.reference() | {"reason": each.reason} for each in left_out],
            "notes": self.notes,
            "backup": self.backup and str(self.backup),
            "entry": self.entry and self.entry.id,
        }


def can_write_back(store: Store) -> bool:
    """Whether rows came from a file of a kind that can be changed in place."""
    formats = (BY_NAME.get(each.format) for each in documents_in(store.memory.meta).values() if each.path)
    return any(format and format.writer for format in formats)


def plan_write_back(store: Store, lens: Lens, progress: Progress) -> WriteBack:
    """The preview, of the changes in scope. It works on a read-only store."""
    store.refresh(progress)
    if not documents_in(store.memory.meta):
        raise UdmError(
            "No row of this store came from an assistant's own memory. "
            "For the three tables, use push, or export with --format sql."
        )
    with Bases.of(store) as bases:
        # With Postgres upstream, an addition is for the next push.
        takes_additions = "upstream" not in store.memory.meta
        changes = all_unpushed(bases, progress)
        ours = [each for each in changes if each.row.origin.is_foreign or (takes_additions and each.base is None)]
        seen = {each.row.id for each in ours if each.is_seen(lens)}
        plan = _described(FileDraft(Comparison(bases, Tombstones.of(store), seen, progress)), bases, lens)
    if outside := len(ours) - len(seen):
        plan.notes.append(f"Not written: {counted(outside, 'change')} outside the scope.")
    if tables := len(changes) - len(ours):
        plan.notes.append(f"Not written: {counted(tables, 'change')} to the three tables, which push sends.")
    return plan


def write_back(store: Store, plan: WriteBack, actor: Actor, progress: Progress) -> WriteBack:
    """Write what was previewed. The sources are compared again, since their assistants keep writing."""
    store.require_writable()
    row_ids = {each.change.row.id for each in plan.outcomes}
    if not (row_ids or plan.diffs):
        return replace(plan, is_done=True)
    with ExitStack() as locks:
        for path in plan.locks:
            locks.enter_context(_locked(path))
        with store.writing() as transaction:
            bases, tombstones = Bases.within(transaction), Tombstones.within(transaction)
            if sync_state(bases.memory) != plan.rests_on:
                raise UdmError("The store changed after the preview. Nothing was written; write back again.")
            draft = _drafted_on_unchanged_files(plan, bases, tombstones, row_ids, progress)
            done = _described(draft, bases, plan.lens)
            backup = back_up(store.path, draft.files, draft.without_purged())
            failure = _replace_all(draft.files)
            # What has been written must be noted, so this is not for cancelling.
            after = Comparison(bases, tombstones, row_ids, Progress()) if draft.files else draft.comparison
            entry = _record(transaction, draft, after, actor, is_whole=failure is None)
    if failure:
        raise UdmError(f"{failure} What was written until then is noted; to finish, write back again.")
    return replace(done, notes=plan.notes, is_done=True, backup=backup, entry=entry)


def _described(draft: FileDraft, bases: Bases, lens: Lens) -> WriteBack:
    steps, erased = draft.comparison.steps, draft.without_purged()
    clashes = (
        clash_of(bases, step.row.id, step.base, TheirSide(step.theirs, WRITE_BACK, timestamp()))
        for step in steps
        if step.status == "clash"
    )
    return WriteBack(
        lens,
        [Outcome(step.change, step.status, step.reason, step.wanted) for step in steps],
        [_diff(path, file, erased[path], lens) for path, file in draft.files.items()],
        [clash for clash in clashes if clash and clash.is_seen(lens)],
        list(dict.fromkeys(draft.notes)),
        sync_state(bases.memory),
        sorted(
            each.writer.lock(each.path)
            for each in draft.comparison.targets
            if each.writer.lock and each.source.path in draft.files
        ),
    )


def _diff(path: Path, file: Rewritten, erased: str | None, lens: Lens) -> Diff:
    """It shows no purged text, and under a scope no context, which may be someone else's."""
    before, old, new = (file.outline(text or "") for text in (file.before, erased, file.after))
    lines = []
    if erased != file.before:
        gone = sum(line[0] == "-" for line in list(difflib.unified_diff(before, old, n=0))[2:])
        lines.append(f"! Purged text, which is not shown, is taken out of {counted(gone or 1, 'line')}.")
    hunks = list(difflib.unified_diff(old, new, n=0 if lens.restricted else 1, lineterm=""))[2:]
    for sign, run in groupby(hunks, lambda line: line[0]):
        # Together, since a secret may span lines.
        masked = lens.text("\n".join(line[1:] for line in run))
        lines += [sign + line for line in masked.split("\n")]
    return Diff(path, "new" if file.before is None else "removed" if file.after is None else "changed", lines)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The file is the other program's, so it is neither emptied nor removed."""
    with path.open("a") as file:
        waiting = Retrying(
            retry=retry_if_exception_type(BlockingIOError),
            stop=stop_after_delay(LOCK_WAIT_SECONDS),
            wait=wait_fixed(0.05),
            reraise=True,
        )
        try:
            waiting(fcntl.flock, file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise UdmError(f"The assistant holds the lock {path}. Nothing was written; try again.") from error
        yield


def _drafted_on_unchanged_files(
    plan: WriteBack, bases: Bases, tombstones: Tombstones, row_ids: Collection[int], progress: Progress
) -> FileDraft:
    """A draft of files that have not changed while it was made."""
    previewed = {each.change.row.id: each for each in plan.outcomes}
    for _ in range(_ATTEMPTS):
        comparison = Comparison(bases, tombstones, row_ids, progress)
        # A purged row has no target, and its status comes only with the draft.
        for step in (step for step in comparison.steps if step.target):
            seen = previewed[step.row.id]
            if step.status == "write" and (seen.status, seen.wanted) != ("write", step.wanted):
                step.leave_out(seen.reason or "its source has changed since the preview; write back again")
        draft = FileDraft(comparison)
        if all(file.send or _is_as_read(path, file) for path, file in draft.files.items()):
            return draft
    raise UdmError("The assistant keeps changing its files. Nothing was written; stop it, and write back again.")


def _is_as_read(path: Path, file: Rewritten) -> bool:
    now = path.read_bytes() if path.exists() else None
    return now == (None if file.before is None else file.source.encoded(file.before))


def _replace_all(files: dict[Path, Rewritten]) -> str | None:
    """Returns why it had to stop."""
    try:
        for path, file in files.items():
            if file.send:
                file.send()
            else:
                _replace(path, file)
    except (UdmError, OSError) as error:
        return os_message(error) if isinstance(error, OSError) else str(error)
    return None


def _replace(path: Path, file: Rewritten) -> None:
    def check() -> None:
        # Most assistants take no lock, so this comes as late as it can.
        if not _is_as_read(path, file):
            raise UdmError(f"The assistant wrote to {path} at the same moment, so it was left as it is.")

    def take_over(scratch: Path) -> None:
        # A new file is as readable as its neighbours.
        like = path if path.exists() else next(path.parent.glob(f"[!.]*{path.suffix}"), scratch)
        with suppress(PermissionError):
            os.chown(scratch, like.stat().st_uid, like.stat().st_gid)
        shutil.copymode(like, scratch)
        check()

    if file.after is None:
        check()
        path.unlink()
        return
    write_durably(path, file.source.encoded(file.after), take_over)


def _record(
    transaction: Transaction, draft: FileDraft, after: Comparison, actor: Actor, *, is_whole: bool
) -> Entry | None:
    """Move each row's base on to what its source now holds, and keep the clashes for `resolve`."""
    bases, now = Bases.within(transaction), {step.row.id: step for step in after.steps}
    waiting, changes, written, there, new_clashes = bases.open_clashes(), [], [], 0, 0
    taken = {known.base.origin.original_id: known.base.id for each in after.targets for known in each.known}
    for step in draft.comparison.steps:
        row_id, seen = step.row.id, now[step.row.id]
        if step.status == "clash":
            if row_id not in waiting or not same_version(waiting[row_id].theirs, step.theirs):
                bases.put_clash(row_id, TheirSide(step.theirs, WRITE_BACK, transaction.timestamp))
                new_clashes += 1
        elif step.status == "there" or (step.status == "write" and (is_whole or seen.status == "there")):
            bases.drop_clash(row_id)
            changes += _settle(bases, step, seen, taken)
            written += [row_id] if step.status == "write" else []
            there += step.status == "there"
    read = (item for target in after.targets if target.batch for item in target.batch.documents.items())
    changed = {name: document for name, document in read if Path(document.path or "") in draft.files}
    transaction.set_meta(DOCUMENTS, dump(with_documents(documents_in(bases.memory.meta), changed)))
    if not (written or there or new_clashes or (draft.files and is_whole)):
        return None
    clashes = sum(step.status == "clash" for step in draft.comparison.steps)
    facts = {"written": len(written), "rows": written, "already_there": there, "clashes": clashes}
    return transaction.record(WRITE_BACK, actor, rows=changes, detail={name: n for name, n in facts.items() if n})


def _settle(bases: Bases, step: RowWriteBack, seen: RowWriteBack, taken: dict[str | None, int]) -> list[RowChange]:
    """`seen` is the same row once the sources were read again."""
    row_id, base, row = step.row.id, step.base, bases.memory.rows.get(step.row.id)
    bases.drop_imported(row_id)
    if step.wanted is None or row is None or step.change.ours is None:
        if step.target and step.target.writer.connects and base.version:
            # An old export must not bring it back. A file that has it again, the assistant wrote anew.
            bases.put_imported(row_id, base.identity, base.version)
        bases.put(row_id, Base(step.wanted, base.format, base.identity))
        return []
    assert step.target is not None
    theirs = {name: step.wanted.values.get(name) for name in differing(step.change.ours.values, step.wanted.values)}
    origin = row.origin
    if found := seen.found and seen.found.origin:
        # An id that is made of words may still be that of a row which has been reworded since.
        is_taken = found.format in WITHOUT_IDS and taken.setdefault(found.original_id, row_id) != row_id
        origin = replace(found, original_id=f"{found.original_id}~@{row_id}") if is_taken else found
        origin = replace(origin, label=row.origin.label, model=row.origin.model, confidence=row.origin.confidence)
    elif not origin.is_foreign:
        origin = replace(origin, format=step.target.format.name or "", source=step.target.source.short_name)
    identity = identity_of(step.wanted, origin)
    # The source has no place for some of the row. That it lacks this is no news to the next import.
    if seen.stated and (stated := seen.stated.with_key(row.key)) != step.wanted:
        bases.put_imported(row_id, identity, stated)
    bases.put(row_id, Base(step.wanted, origin.format, identity))
    after = replace(row, values={**row.values, **theirs}, origin=origin)
    return [RowChange(row, after, f"as {origin.source} now has it")] if after != row else []
