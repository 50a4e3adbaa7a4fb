"""What the user has said on a matter since a question about it was parked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rules.base.context import Context
from rules.support.judgement import Said
from rules.support.scopes import question_of
from rules.support.speakers import Speakers
from rules.text.lists import word_list
from rules.text.number_words import NUMBER_WORDS
from rules.text.verbs import BASES
from rules.text.words import Stems, read
from store.base.progress import Progress
from store.conversations.turns import Conversation, Turn
from store.ledger.tombstones import is_someone_else
from store.model.decisions import Decision
from store.model.rows import Row

# These words are said about anything, so alone they name no matter.
_TIMES = ("days", "plural_days", "months", "parts_of_day", "plural_parts_of_day", "units")
_COMMON = Stems(
    " ".join([*BASES, *NUMBER_WORDS, *(word_list(f"calendar.{each}") for each in _TIMES)]).replace("/", " ")
)


class UserTurn(NamedTuple):
    turn: Turn
    # What the assistant said just before, if it is in the same scope.
    before: str
    conversation: Conversation


# With the logs' signature.
_known: WeakKeyDictionary[Context, tuple[str, list[UserTurn]]] = WeakKeyDictionary()


def user_turns(context: Context, progress: Progress) -> Iterator[UserTurn]:
    for conversation in context.logs.conversations(progress):
        before = None
        for turn in conversation.turns:
            if turn.user_words:
                yield UserTurn(turn, before.words if before and before.scope == turn.scope else "", conversation)
            before = turn if turn.actor == "assistant" and turn.words else None if turn.user_words else before


def _turns(context: Context) -> list[UserTurn]:
    signature, known = context.logs.signature(afresh=False), _known.get(context)
    if known is None or known[0] != signature:
        known = _known[context] = signature, list(user_turns(context, Progress()))
    return known[1]


def heard_until(context: Context) -> float:
    """The time of the user's latest turn. Logs keep their own clock, so "newer" goes by this and not by ours."""
    return max((each.turn.time.timestamp() for each in _turns(context) if each.turn.time), default=0)


def answer_to(question: Decision, rows: Sequence[Row], context: Context) -> Turn | None:
    """The first newer turn that speaks of one of the rows, or that replies to the assistant's question about one."""
    name, heard = read(context.kept(Speakers).user or "").stems, float(question.digests[1])
    matters = [read(row.title).stems - name - {"user"} for row in rows]
    for turn, before, conversation in _turns(context) if rows else ():
        is_newer = turn.time.timestamp() > heard if turn.time else (conversation.imported_at or "") > question.timestamp
        if is_newer and not is_someone_else(turn.scope, rows[0].scope):
            said = read(turn.words).stems | read(question_of(Said(turn.words, before))).stems
            if any(_speaks_of(said, matter) for matter in matters):
                return turn
    return None


def _speaks_of(said: frozenset[str], matter: frozenset[str]) -> bool:
    """A longer title has more words that may be met by chance."""
    telling = {each for each in matter if not each.isdigit()} - _COMMON() or matter
    return bool(said & telling) and (len(telling) <= 3 or len(said & matter) > 1 or max(map(len, said & telling)) > 6)
