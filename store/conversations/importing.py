"""Copying conversations into the store: secrets masked, purged text left out, and only what is new."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from store.base.progress import Progress
from store.base.wording import counted
from store.conversations.imported import insert_turns, note_change, storable
from store.conversations.turns import EVENT_FORMAT, Conversation, Turn
from store.db.schema.conversations import ConversationRecord
from store.db.transaction import Transaction
from store.ledger.tombstones import Tombstones
from store.secrets import mask


@dataclass
class ConversationReport:
    # Conversations that are new to the store, and turns appended to any.
    conversations: int = 0
    turns: int = 0
    already_there: int = 0
    closed: int = 0
    # Damaged lines and refused turns, for the user.
    notes: list[str] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return bool(self.conversations or self.turns or self.closed)


def add_conversations(
    transaction: Transaction,
    conversations: Iterable[Conversation],
    progress: Progress | None = None,
) -> ConversationReport:
    """Makes no log entry: the caller records the import, with this report's counts."""
    purged = Tombstones.within(transaction)
    progress = progress or Progress()
    report = ConversationReport()

    def clean(text: str) -> str:
        return mask(purged.scrub(storable(text)) if purged else storable(text))

    # Closing takes effect after the import, so that the order of its files does not matter.
    closing: dict[str, ConversationRecord] = {}
    for conversation in conversations:
        name = storable(conversation.id)
        report.notes += [f"{conversation.source}: {problem}." for problem in conversation.problems]
        record = transaction.session.get(ConversationRecord, name)
        if record is None:
            source, moment = storable(conversation.source), transaction.timestamp
            record = ConversationRecord(
                id=name, format=conversation.format, source=source, closed=False, imported_at=moment
            )
            transaction.session.add(record)
            report.conversations += 1
        turns = [_cleaned(turn, name, clean) for turn in progress.track(conversation.turns, "Importing turns")]
        _append(transaction, record, conversation.format, turns, report)
        if conversation.closed and not record.closed:
            closing[name] = record
    for record in closing.values():
        record.closed = True
    report.closed = len(closing)
    if report.changed:
        transaction.session.flush()
        note_change(transaction, [report.conversations, report.turns, report.closed])
    return report


def _cleaned(turn: Turn, name: str, clean: Callable[[str], str]) -> Turn:
    text = clean(turn.text)
    return replace(
        turn,
        conversation=name,
        text=text,
        words=text if turn.words == turn.text else clean(turn.words),
        id=turn.id and storable(turn.id),
        tool=turn.tool and clean(turn.tool),
        channel=turn.channel and storable(turn.channel),
        links=tuple((kind, clean(value)) for kind, value in turn.links),
    )


def _append(
    transaction: Transaction, record: ConversationRecord, format: str, turns: list[Turn], report: ConversationReport
) -> None:
    query = "SELECT message_id, actor, time, text_hash, line FROM udm_turns WHERE conversation = ?"
    stored = transaction.sqlite.execute(query, (record.id,)).fetchall()
    # Line numbers shift when a log is compacted, so they are no part of what makes two turns the same.
    known = Counter(_identity(*row[:4]) for row in stored)
    new = []
    for turn in turns:
        identity = _identity(turn.id, turn.actor, turn.time.isoformat() if turn.time else None, turn.text_hash)
        if known[identity] > 0:
            known[identity] -= not (turn.id and format == EVENT_FORMAT)
            report.already_there += 1
        else:
            new.append(turn)
            known[identity] += bool(turn.id and format == EVENT_FORMAT)
    if format == EVENT_FORMAT:
        if record.closed and new:
            report.notes.append(f"Conversation {record.id} is closed, so {counted(len(new), 'new event')} stayed out.")
            return
        first = max((row[4] for row in stored), default=0) + 1
        new = [replace(turn, line=line) for line, turn in enumerate(new, first)]
    insert_turns(transaction, new)
    report.turns += len(new)


def _identity(message_id: str | None, actor: str, time: str | None, text_hash: str) -> tuple[str | None, ...]:
    return (message_id, actor, time) if message_id else (None, actor, time, text_hash)
