"""The conversations that were copied into the store: secrets masked, purged text left out, and only what is new."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, func, literal_column, update
from sqlmodel import Session, SQLModel, col, select

from store.base.jsontext import digest, dump, is_encodable
from store.base.progress import Progress
from store.base.wording import counted
from store.conversations.turns import EVENT_FORMAT, UNLABELLED, Conversation, Turn, hash_text
from store.db.schema import ConversationRecord, ConversationScopeRecord, TurnRecord
from store.db.store import Store
from store.db.transaction import Transaction
from store.model.decisions import Actor
from store.model.scope import Scope
from store.secrets import mask

SCOPE_ACTION = "conversation-scope"
_REVISION = "turns_revision"
_REWRITES = "turns_rewrites"
# Read as plain rows, which is several times quicker than making a TurnRecord of each.
_TURNS = SQLModel.metadata.tables[TurnRecord.__tablename__]
_TURNS_PER_QUERY = 1000


def revision(store: Store) -> str:
    """Changes whenever the imported turns or a conversation's scope do. It costs no query."""
    return store.memory.meta.get(_REVISION, "")


def rewrites(store: Store) -> str:
    """Changes only when stored turns or their scope are altered; until then `imported_turns` has all the news."""
    return store.memory.meta.get(_REWRITES, "")


def note_change(transaction: Transaction, cause: object, *, rewritten: bool = False) -> None:
    mark = digest([transaction.memory.meta.get(_REVISION), transaction.timestamp, cause])
    for name in (_REVISION, _REWRITES) if rewritten else (_REVISION,):
        transaction.set_meta(name, mark)


def imported_ids(store: Store) -> list[str]:
    if not revision(store):
        return []
    with store.reading() as session:
        return list(session.exec(select(ConversationRecord.id).order_by(literal_column("rowid"))))


def versions(store: Store) -> dict[str, tuple[bool, int]]:
    """By conversation, whether it is closed and how many turns it has. Short of `rewrites`, nothing else changes."""
    if not revision(store):
        return {}
    turns = select(func.count()).where(TurnRecord.conversation == ConversationRecord.id).scalar_subquery()
    with store.reading() as session:
        found = session.exec(select(ConversationRecord.id, ConversationRecord.closed, turns))
        return {name: (closed, count) for name, closed, count in found}


def count_turns(store: Store) -> int:
    with store.reading() as session:
        return session.exec(select(func.count()).select_from(TurnRecord)).one()


def assigned_scopes(store: Store) -> dict[str, Scope]:
    if not revision(store):
        return {}
    with store.reading() as session:
        records = session.exec(select(ConversationScopeRecord))
        return {record.conversation: Scope(**json.loads(record.scope)) for record in records}


def set_conversation_scope(store: Store, name: str, scope: Scope | None, actor: Actor) -> None:
    """Give all turns of a conversation, imported or not, one scope; None goes back to what the source says."""
    with store.writing() as transaction:
        transaction.session.exec(delete(ConversationScopeRecord).filter_by(conversation=name))
        if scope:
            transaction.session.add(ConversationScopeRecord(conversation=name, scope=dump(asdict(scope))))
        entry = transaction.record(SCOPE_ACTION, actor, detail={"conversation": name, "scope": scope and str(scope)})
        note_change(transaction, entry.hash, rewritten=True)


def imported_turns(store: Store, after: int = 0) -> Iterator[tuple[int, Turn]]:
    """Each turn with its permanent number, in order, from the one after `after`. Writers may come in between."""
    scopes = assigned_scopes(store)
    while True:
        with store.reading() as session:
            rows = _stored(session, col(TurnRecord.number) > after, _TURNS_PER_QUERY)
        if not rows:
            return
        yield from ((row.number, _turn(row, scopes.get(row.conversation))) for row in rows)
        after = rows[-1].number


def imported_conversation(store: Store, name: str, scope: Scope | None = None) -> Conversation | None:
    with store.reading() as session:
        if (about := session.get(ConversationRecord, storable(name))) is None:
            return None
        turns = [_turn(row, scope) for row in _stored(session, col(TurnRecord.conversation) == about.id)]
    # Archives and events may be imported in any order.
    timed = all(turn.time for turn in turns) and len({turn.line for turn in turns}) < len(turns)
    by_time = timed or about.format == EVENT_FORMAT
    turns.sort(key=lambda turn: (turn.time.timestamp() if by_time and turn.time else 0, turn.line))
    return Conversation(name, tuple(turns), about.closed, about.source, about.format, about.imported_at)


def _stored(session: Session, which: ColumnElement[bool], limit: int | None = None) -> Sequence[Any]:
    return session.connection().execute(_TURNS.select().where(which).order_by("number").limit(limit)).all()


def _turn(row: Any, assigned: Scope | None) -> Turn:
    return Turn(
        row.conversation,
        row.line,
        row.actor,
        row.text,
        row.text if row.words is None else row.words,
        datetime.fromisoformat(row.time) if row.time else None,
        row.channel,
        row.message_id,
        row.tool,
        assigned or (Scope(**json.loads(row.scope)) if row.scope else UNLABELLED),
        tuple((kind, value) for kind, value in json.loads(row.links)) if row.links else (),
    )


def _cells(turn: Turn) -> dict[str, Any]:
    same = {
        name: getattr(turn, name) for name in ("conversation", "line", "actor", "text", "text_hash", "channel", "tool")
    }
    return same | {
        "words": None if turn.words == turn.text else turn.words,
        "time": turn.time and turn.time.isoformat(),
        "message_id": turn.id,
        "scope": None if turn.scope == UNLABELLED else dump(asdict(turn.scope)),
        "links": dump(turn.links) if turn.links else None,
    }


def scrub_turns(transaction: Transaction, scrub: Callable[[str], str]) -> int:
    """For a purge: pass every stored text through `scrub`, and hash it anew. Returns how many turns changed."""
    updates, session = [], transaction.session
    for number, text, words, links in session.exec(
        select(TurnRecord.number, TurnRecord.text, TurnRecord.words, TurnRecord.links)
    ):
        new_links = links and dump([(kind, scrub(value)) for kind, value in json.loads(links)])
        new = {"text": (new_text := scrub(text)), "words": words and scrub(words), "links": new_links}
        if [*new.values()] != [text, words, links]:
            updates.append({"number": number, "text_hash": hash_text(new_text), **new})
    if updates:
        session.exec(update(TurnRecord), params=updates)
        note_change(transaction, [(each["text_hash"], each["number"]) for each in updates], rewritten=True)
    return len(updates)


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair, and SQLite cannot."""
    return text if is_encodable(text) else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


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
    scrub: Callable[[str, Scope], str] = lambda text, _: text,
) -> ConversationReport:
    """`scrub` takes out what was purged for a scope's owner. It makes no log entry: the caller records the import."""
    progress = progress or Progress()
    report = ConversationReport()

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
        turns = [_cleaned(turn, name, scrub) for turn in progress.track(conversation.turns, "Importing turns")]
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


def _cleaned(turn: Turn, name: str, scrub: Callable[[str, Scope], str]) -> Turn:
    def clean(text: str) -> str:
        return mask(scrub(storable(text), turn.scope))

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
    stored = _stored(transaction.session, col(TurnRecord.conversation) == record.id)
    # Line numbers shift when a log is compacted, so they are no part of what makes two turns the same.
    known = Counter(_identity(row.message_id, row.actor, row.time, row.text_hash) for row in stored)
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
        first = max((row.line for row in stored), default=0) + 1
        new = [replace(turn, line=line) for line, turn in enumerate(new, first)]
    if new:
        transaction.session.connection().execute(_TURNS.insert(), [_cells(turn) for turn in new])
    report.turns += len(new)


def _identity(message_id: str | None, actor: str, time: str | None, text_hash: str) -> tuple[str | None, ...]:
    return (message_id, actor, time) if message_id else (None, actor, time, text_hash)
