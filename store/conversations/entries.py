"""The entries of a session log, as turns. OpenClaw and Claude Code write them nearly alike."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.limits import MAX_FIELD_CHARACTERS
from store.base.progress import Progress
from store.base.times import from_unix, parse_time
from store.base.wording import listed
from store.conversations.turns import Conversation, Speaker, Turn
from store.conversations.wrapping import own_words

_SPEAKERS: dict[str, Speaker] = {
    "user": "user",
    "assistant": "assistant",
    "toolResult": "tool",
    "tool": "tool",
    "bashExecution": "tool",
}
_SILENCE = ("NO_REPLY", "HEARTBEAT_OK")
# Claude Code's marks on what it, or an agent that it started, says in the user's place.
_MACHINE_FLAGS = ("isSidechain", "isMeta", "isCompactSummary")
_NOT_FROM_THE_USER = ("inter_session", "internal_system")
# Past the first size a conversation keeps only the start of its machine noise; past the second, reading stops.
_ROOMY_CHARACTERS = 32_000_000
MAX_CONVERSATION_CHARACTERS = 128_000_000
_NOISE_KEPT = 200
TURN_OVERHEAD = 300


class DamagedLineError(ValueError):
    """A line that is no JSON object."""


def read_turn(conversation: str, line: int, raw: bytes) -> Turn | None:
    """None for a blank line, and for an entry in which nobody says anything."""
    if not raw.strip():
        return None
    try:
        entry = json.loads(raw.decode("utf-8-sig", errors="replace"), strict=False)
        if not isinstance(entry, dict):
            raise DamagedLineError
        return _turn(conversation, line, entry)
    except (ValueError, RecursionError) as error:
        raise DamagedLineError from error


def read_log(
    name: str, lines: Iterable[tuple[int, bytes]], source: str, closed: bool, progress: Progress | None = None
) -> Conversation:
    """Whatever can be read; `problems` says what could not."""
    turns, damaged, problems, size = [], [], [], 0
    try:
        for line, raw in lines:
            if progress and line % 64 == 0:
                progress.step("Reading conversations")
            try:
                turn = read_turn(name, line, raw)
            except DamagedLineError:
                damaged.append(line)
                continue
            if turn is None:
                continue
            if size > _ROOMY_CHARACTERS and turn.actor != "user" and len(turn.text) > len(turn.words) + _NOISE_KEPT:
                turn = replace(turn, text=turn.words or turn.text[:_NOISE_KEPT] + "…")
            size += len(turn.text) + TURN_OVERHEAD
            if size > MAX_CONVERSATION_CHARACTERS:
                limit = f"the limit of {MAX_CONVERSATION_CHARACTERS:,} characters"
                raise UnreadableLogError(f"from line {line} on, it is past {limit}")
            turns.append(turn)
    except UnreadableLogError as error:
        problems.append(str(error))
    if damaged:
        problems.append(f"damaged line{'s' * (len(damaged) > 1)} {listed(map(str, damaged))} skipped")
    return Conversation(name, tuple(turns), closed, source, problems=tuple(problems))


class UnreadableLogError(UdmError):
    """The rest of a log cannot be had."""


def _turn(conversation: str, line: int, entry: dict[str, Any]) -> Turn | None:
    kind, message = entry.get("type"), entry.get("message")
    if kind in ("compaction", "branch_summary", "custom_message"):
        message = entry
    elif kind not in ("message", "user", "assistant", None) or not isinstance(message, dict):
        return None
    role = _name(message.get("role"))
    actor = _SPEAKERS.get(role or "", "system")
    provenance = message.get("provenance")
    sender = provenance.get("kind") if type(provenance) is dict else provenance
    if actor == "user" and (sender in _NOT_FROM_THE_USER or any(map(entry.get, _MACHINE_FLAGS))):
        actor = "system"
    said, text, tool = _content(message)
    if actor == "user" and text and not said:
        # Claude Code files a tool's result under the user's name.
        actor = "tool"
    words, channel = own_words(said) if actor == "user" else (said.strip(), None)
    if actor in ("tool", "system") or (actor == "assistant" and words in _SILENCE):
        words = ""
    stamp = message.get("timestamp")
    seconds = stamp / 1000 if isinstance(stamp, int | float) and 0 < stamp < 1e14 else None
    time = parse_time(entry.get("timestamp")) or from_unix(seconds)
    channel = channel or ("shell" if role == "bashExecution" else "chat")
    tool = _name(message.get("toolName")) or tool
    return Turn(
        conversation, line, actor, text, words, time, channel, _name(entry.get("id") or entry.get("uuid")), tool
    )


def _content(message: dict[str, Any]) -> tuple[str, str, str | None]:
    """The text blocks, all blocks, and the first tool called."""
    content = message.get("content")
    if content is None:
        content = [message.get(name) for name in ("summary", "command", "output")]
    said, everything, tool = [], [], None
    for block in content if isinstance(content, list) else [content]:
        kind = block.get("type") if isinstance(block, dict) else None
        if isinstance(text := block.get("text") if kind == "text" else block, str):
            said.append(text)
            everything.append(text)
        elif kind == "thinking":
            everything.append(as_text(block.get("thinking")))
        elif kind == "tool_result":
            everything.append(_content({"content": block.get("content")})[1] or " ")
        elif kind in ("toolCall", "tool_use"):
            tool = tool or _name(block.get("name"))
            everything.append(
                f"{as_text(block.get('name'))}({_arguments(block.get('arguments') or block.get('input'))})"
            )
    return "\n".join(said)[:MAX_FIELD_CHARACTERS], "\n".join(everything)[:MAX_FIELD_CHARACTERS], tool


def _arguments(value: Any) -> str:
    """Strings stay unescaped, so that a quote or a secret in them is recognised."""
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_arguments(item)}" for name, item in value.items())
    return ", ".join(map(_arguments, value)) if isinstance(value, list) else as_text(value)


def _name(value: object) -> str | None:
    return str(value)[:200] if isinstance(value, str | int) and value != "" else None
