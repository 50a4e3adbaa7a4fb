"""The conversations that were copied into the store: secrets masked, purged text left out, and only what is new."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from store.base.jsontext import digest, dump, is_encodable
from store.base.progress import Progress
from store.base.wording import counted
from store.conversations.turns import EVENT_FORMAT, UNLABELLED, Conversation, Turn, hash_text
from store.db.schema.conversations import ConversationRecord, ConversationScopeRecord
from store.db.store import Store
from store.db.transaction import Transaction
from store.ledger.log.entries import Actor
from store.model.scope import Scope
from store.secrets import mask

SCOPE_ACTION = "conversation-scope"
_REVISION = "turns_revision"
_REWRITES = "turns_rewrites"
_COLUMNS = "conversation, line, actor, text, words, time, channel, message_id, tool, scope, links"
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
    with store.exclusive() as sqlite:
        return [name for (name,) in sqlite.execute("SELECT id FROM udm_conversations ORDER BY rowid")]


def count_turns(store: Store) -> int:
    with store.exclusive() as sqlite:
        return int(sqlite.execute("SELECT count(*) FROM udm_turns").fetchone()[0])


def assigned_scopes(store: Store) -> dict[str, Scope]:
    if not revision(store):
        return {}
    with store.exclusive() as sqlite:
        rows = sqlite.execute("SELECT conversation, scope FROM udm_conversation_scopes").fetchall()
    return {name: Scope(**json.loads(scope)) for name, scope in rows}


def set_conversation_scope(store: Store, name: str, scope: Scope | None, actor: Actor) -> None:
    """Give all turns of a conversation, imported or not, one scope; None goes back to what the source says."""
    with store.writing() as transaction:
        transaction.sqlite.execute("DELETE FROM udm_conversation_scopes WHERE conversation = ?", (name,))
        if scope:
            transaction.session.add(ConversationScopeRecord(conversation=name, scope=dump(asdict(scope))))
        entry = transaction.record(SCOPE_ACTION, actor, detail={"conversation": name, "scope": scope and str(scope)})
        note_change(transaction, entry.hash, rewritten=True)


def imported_turns(store: Store, after: int = 0) -> Iterator[tuple[int, Turn]]:
    """Each turn with its permanent number, in order, from the one after `after`. Writers may come in between."""
    scopes = assigned_scopes(store)
    query = f"SELECT number, {_COLUMNS} FROM udm_turns WHERE number > ? ORDER BY number LIMIT {_TURNS_PER_QUERY}"
    while True:
        with store.exclusive() as sqlite:
            rows = sqlite.execute(query, (after,)).fetchall()
        if not rows:
            return
        yield from ((row[0], _turn(row[1:], scopes.get(row[1]))) for row in rows)
        after = rows[-1][0]


def imported_conversation(store: Store, name: str, scope: Scope | None = None) -> Conversation | None:
    with store.exclusive() as sqlite:
        query = "SELECT closed, source, format, imported_at FROM udm_conversations WHERE id = ?"
        if (about := sqlite.execute(query, (storable(name),)).fetchone()) is None:
            return None
        query = f"SELECT {_COLUMNS} FROM udm_turns WHERE conversation = ? ORDER BY number"
        rows = sqlite.execute(query, (storable(name),)).fetchall()
    turns = [_turn(row, scope) for row in rows]
    # Archives and events may be imported in any order.
    timed = all(turn.time for turn in turns) and len({turn.line for turn in turns}) < len(turns)
    by_time = timed or about[2] == "activity"
    turns.sort(key=lambda turn: (turn.time.timestamp() if by_time and turn.time else 0, turn.line))
    return Conversation(name, tuple(turns), bool(about[0]), *about[1:])


def _turn(row: Sequence[Any], assigned: Scope | None) -> Turn:
    name, line, actor, text, words, time, channel, message_id, tool, scope, links = row
    return Turn(
        name,
        line,
        actor,
        text,
        text if words is None else words,
        datetime.fromisoformat(time) if time else None,
        channel,
        message_id,
        tool,
        assigned or (Scope(**json.loads(scope)) if scope else UNLABELLED),
        tuple((kind, value) for kind, value in json.loads(links)) if links else (),
    )


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair, and SQLite cannot."""
    return text if is_encodable(text) else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def insert_turns(transaction: Transaction, turns: Sequence[Turn]) -> None:
    rows = (
        (
            turn.conversation,
            turn.line,
            turn.actor,
            turn.text,
            None if turn.words == turn.text else turn.words,
            turn.time and turn.time.isoformat(),
            turn.channel,
            turn.id,
            turn.tool,
            None if turn.scope == UNLABELLED else dump(asdict(turn.scope)),
            dump(turn.links) if turn.links else None,
            turn.text_hash,
        )
        for turn in turns
    )
    transaction.sqlite.executemany(
        f"INSERT INTO udm_turns ({_COLUMNS}, text_hash) VALUES ({', '.join('?' * 12)})", rows
    )


def scrub_turns(transaction: Transaction, scrub: Callable[[str], str]) -> int:
    """For a purge: pass every stored text through `scrub`, and hash it anew. Returns how many turns changed."""
    updates = []
    for number, text, words, links in transaction.sqlite.execute("SELECT number, text, words, links FROM udm_turns"):
        new_links = links and dump([(kind, scrub(value)) for kind, value in json.loads(links)])
        new = (scrub(text), words and scrub(words), new_links)
        if new != (text, words, links):
            updates.append((*new, hash_text(new[0]), number))
    if updates:
        query = "UPDATE udm_turns SET text = ?, words = ?, links = ?, text_hash = ? WHERE number = ?"
        transaction.sqlite.executemany(query, updates)
        note_change(transaction, [update[-2:] for update in updates], rewritten=True)
    return len(updates)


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
