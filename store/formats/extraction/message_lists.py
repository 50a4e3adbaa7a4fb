"""A conversation or quiz as the extraction standard pictures it: JSON with an id, closedAt and a list of messages."""

from pathlib import Path
from typing import Any

from store.base.text_files import read_data
from store.base.times import parse_time
from store.conversations.turns import Conversation, Speaker, Turn
from store.conversations.wrapping import own_words
from store.formats.extraction.items import Item
from store.model.scope import Scope

MESSAGE_LIST_FORMAT = "messages"
_SPEAKERS: dict[str, Speaker] = {"user": "user", "assistant": "assistant", "system": "system"}


def read_message_list(path: Path) -> Conversation | None:
    """None: not such a file."""
    return conversation_of(read_data(path), path.name) if path.suffix.lower() == ".json" else None


def conversation_of(data: Any, source: str) -> Conversation | None:
    head = Item(data if isinstance(data, dict) else {"messages": data})
    listed = head.values.get("messages")
    messages = [Item.of(each) for each in listed] if isinstance(listed, list) else []
    if not any(message.word("role") in _SPEAKERS for message in messages):
        return None
    name = head.word("convoId") or head.word("id") or Path(source).stem
    scope = Scope.from_record(head.values, head.word("ownerId") or None)
    turns = []
    for position, message in enumerate(messages, 1):
        actor, text = _SPEAKERS.get(message.word("role"), "tool"), message.word("content") or message.text
        words = own_words(text)[0] if actor == "user" else text if actor == "assistant" else ""
        time = parse_time(message.word("timestamp") or message.word("createdAt"))
        if position == len(messages):
            time = parse_time(head.word("closedAt")) or time
        message_id = message.word("messageId") or message.word("id") or None
        turns.append(Turn(name, position, actor, text, words, time, id=message_id, scope=scope))
    return Conversation(name, tuple(turns), bool(head.word("closedAt")), source, MESSAGE_LIST_FORMAT)
