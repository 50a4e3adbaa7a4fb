"""The conversations that were copied into the store."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from store.base.jsontext import digest, dump, is_encodable
from store.conversations.turns import UNLABELLED, Conversation, Turn, hash_text
from store.db.schema.conversations import ConversationScopeRecord
from store.db.store import Store
from store.db.transaction import Transaction
from store.ledger.log.entries import Actor
from store.model.scope import Scope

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
