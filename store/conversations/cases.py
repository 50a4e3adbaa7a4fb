"""The conversations of a memory evaluation case. Its question and criteria are never read here."""

from collections.abc import Mapping
from typing import Any, get_args

from store.base.errors import UdmError
from store.base.limits import MAX_FIELD_CHARACTERS
from store.base.times import parse_time
from store.conversations.turns import CASE_FORMAT, Conversation, Speaker, Turn

HISTORIES = "conversation_histories"


def case_conversations(case: Mapping[str, Any], where: str, source: str | None = None) -> list[Conversation]:
    """`where` names the file in messages, and `source` in provenance."""

    def expect(value: Any, kind: Any, pointer: str, wanted: str) -> Any:
        if not isinstance(value, kind):
            raise UdmError(f"{where}: malformed case at /{HISTORIES}{pointer}: must be {wanted}.")
        return value

    conversations: dict[str, Conversation] = {}
    for number, history in enumerate(expect(case.get(HISTORIES), list, "", "a list")):
        expect(history, dict, f"/{number}", "a mapping")
        stated = history.get("conversation_id") or f"{(source or where).rpartition('.')[0] or 'case'}-{number + 1}"
        name = str(expect(stated, str | int, f"/{number}/conversation_id", "text"))
        name = f"{name}-{number + 1}" if name in conversations else name
        stamp = history.get("timestamp")
        time = None if isinstance(stamp, list | dict) else parse_time(str(stamp))
        turns = []
        for position, message in enumerate(expect(history.get("messages"), list, f"/{number}/messages", "a list")):
            pointer = f"/{number}/messages/{position}"
            role = expect(expect(message, dict, pointer, "a mapping").get("role"), str, f"{pointer}/role", "text")
            expect(role.lower() if role.lower() in get_args(Speaker) else None, str, f"{pointer}/role", _ROLES)
            text = str(expect(message.get("content"), str | int | float, f"{pointer}/content", "text"))
            expect(text if len(text) <= MAX_FIELD_CHARACTERS else None, str, f"{pointer}/content", _SHORTER)
            words = text.strip() if role.lower() in ("user", "assistant") else ""
            turns.append(Turn(name, position + 1, role.lower(), text, words, time, "chat"))
        conversations[name] = Conversation(name, tuple(turns), True, source or where, CASE_FORMAT)
    return list(conversations.values())


_ROLES = "user, assistant, tool or system"
_SHORTER = f"within the limit of {MAX_FIELD_CHARACTERS:,} characters"
