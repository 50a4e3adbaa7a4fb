"""Keeping `verified` verdicts in the store, so that a log pruned later does not turn a good row into a finding."""

from collections.abc import Sequence
from itertools import islice

from rules.evidence.verdicts import verified_turn
from rules.workspace import Workspace
from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.conversations.turns import Turn
from store.conversations.verified import entry_digest, not_yet_remembered, remember
from store.db.connection import FORMAT_VERSION
from store.model.rows import Row

_ROWS_PER_READ = 64
_DIGESTS_PER_READ = 500
_VERDICTS_PER_WRITE = 5000


def remember_verified(workspace: Workspace, progress: Progress | None = None, rows: Sequence[Row] | None = None) -> int:
    """Returns how many verdicts are newly remembered, of `rows` or of every row. It makes no log entry.

    Nobody asked for this write, so it leaves alone a store that is read-only, locked or not yet ours.
    """
    store, progress = workspace.store, progress or Progress()
    if store.readonly or workspace.settings.readonly or store.format_version < FORMAT_VERSION:
        return 0
    context = workspace.context
    if context.logs.why_unavailable():
        return 0
    remaining, total = (store.memory.stream(), store.memory.count()) if rows is None else (iter(rows), len(rows))
    pending: dict[str, Turn] = {}
    count = 0
    try:
        for start in range(0, total, _ROWS_PER_READ):
            progress.step("Verifying evidence", start, total)
            batch = islice(remaining, _ROWS_PER_READ)
            entries = {key: entry for row in batch for entry in row.evidence if (key := entry_digest(entry))}
            keys = list(entries)
            for first in range(0, len(keys), _DIGESTS_PER_READ):
                with store.memory.holding_meta():
                    for key in not_yet_remembered(store, keys[first : first + _DIGESTS_PER_READ]):
                        if turn := verified_turn(entries[key], context):
                            pending[key] = turn
            if pending and (len(pending) >= _VERDICTS_PER_WRITE or start + _ROWS_PER_READ >= total):
                with store.writing() as transaction:
                    remember(transaction, pending)
                count += len(pending)
                pending = {}
    except CancelledError:
        raise
    except UdmError:
        pass
    return count
