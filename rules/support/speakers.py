"""Who the user is, and who else speaks in a group chat."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice

from rules.base.context import ANY_LOG, Context
from rules.support.claims import leading_name
from rules.text.words import read
from store.conversations.turns import Turn

# The first blocks of a line describe its own sender. Later ones describe what it replies to or forwards.
_OWN_BLOCK = re.compile(
    r"^(?:Conversation info|Sender)\b[^\n{]{0,60}(?:\n+```json)?\s*(\{.{0,2000}?\})\s*$", re.M | re.S
)
_FIELD = re.compile(r'"(sender_id|sender|sender_name|name|label|username|id|e164)":\s*"?([^"\n,{}]{1,80})')
_GROUP = re.compile(
    r'"is_group_chat":\s*true|"group_\w+"|"chat_type":\s*"(?:group|channel)|^\[[^\]\n]*(?:group|id:-|#)', re.I
)
_SIGNED = re.compile(r"^\[[^\]\n]{1,300}\] ([^\s:\[][^:\n]{0,60}): |^\[from: ([^\]\n]{1,80})\]", re.MULTILINE)
_MOST_ROWS = 200
_MOST_CONVERSATIONS = 50


def sender_of(turn: Turn) -> tuple[str, ...]:
    """The names and ids that a user-role line gives for its sender, a name first."""
    if turn.actor != "user" or turn.text == turn.words:
        return ()
    head = turn.text[:6000]
    found = [value.strip() for block in _OWN_BLOCK.findall(head) for _, value in _FIELD.findall(block)]
    if not found and _GROUP.search(head) and (signed := _SIGNED.search(head)):
        found = [part.strip() for part in re.split(r"[()]", signed[1] or signed[2]) if part.strip()]
    return tuple(sorted(dict.fromkeys(found), key=lambda each: (not each[:1].isalpha(), len(each))))


class Speakers:
    def __init__(self, context: Context) -> None:
        self._context = context

    @cached_property
    def user(self) -> str | None:
        """The nickname, or else the name with which many of the first rows begin."""
        if nickname := self._context.settings.nickname:
            return nickname
        titles = [row.title for row in islice(self._context.store.memory.stream(), _MOST_ROWS)]
        for name, count in Counter(filter(None, map(leading_name, titles))).most_common(1):
            return name if count >= max(3, len(titles) / 3) else None
        return None

    def other_sender(self, turn: Turn) -> str | None:
        sender = sender_of(turn)
        return sender[0] if sender and not self._is_named(sender) and self._is_other(sender, turn) else None

    def _is_named(self, sender: tuple[str, ...]) -> bool:
        return bool(self.user) and any(read(self.user or "").vocabulary <= read(each).vocabulary for each in sender)

    def _is_other(self, sender: tuple[str, ...], turn: Turn) -> bool:
        """One person has another id on each channel, so only a chat with several senders can show a stranger."""
        conversation = self._context.logs.conversation(turn.conversation)
        present = {each for one in (conversation.turns if conversation else ()) if (each := sender_of(one))}
        is_shared = any(set(sender).isdisjoint(each) for each in present)
        if not (is_shared or _GROUP.search(turn.text)):
            return False
        self._context.note_read(ANY_LOG)
        if own := self._own_ids | {part for each in present if self._is_named(each) for part in each}:
            return own.isdisjoint(sender)
        return bool(self.user) and sender[0][:1].isalpha()

    @cached_property
    def _own_ids(self) -> set[str]:
        """Of those who talk to the assistant alone."""
        own: set[str] = set()
        for conversation in islice(self._context.logs.conversations(), _MOST_CONVERSATIONS):
            senders = [(each, turn) for turn in conversation.turns if (each := sender_of(turn))]
            if not any(_GROUP.search(turn.text) or set(each).isdisjoint(senders[0][0]) for each, turn in senders):
                own.update(part for each, _ in senders for part in each)
        return own
