"""A conversation as text for the model, in pieces that fit its context."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from rules.llm.client import tokens
from store.conversations.turns import Turn

_QUESTION_TYPE = re.compile(r"(?i)\((?:multiple[- ]choice|free-?form|yes/no|boolean|scale)\)\W*$")
_HEADING_TOKENS = 24


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    # The user's turns in it.
    turns: tuple[Turn, ...]


def is_quiz(turns: Sequence[Turn]) -> bool:
    return any(turn.actor == "assistant" and _QUESTION_TYPE.search(turn.words[-60:]) for turn in turns)


def pieces(turns: Sequence[Turn], room: int, clean: Callable[[str], str], zone: tzinfo) -> Iterator[Piece]:
    """Filled from the start, so a log that has grown keeps its earlier pieces, and their cached replies.

    `clean` runs before any cut, since half a secret is not recognised.
    """
    texts: list[str] = []
    held: list[Turn] = []
    used = 0
    for text, turn in _exchanges(turns, room, clean, zone):
        if texts and used + tokens(text) > room:
            yield Piece("\n".join(texts), tuple(held))
            texts, held, used = [], [], 0
        texts.append(text)
        held.append(turn)
        used += tokens(text) + 1
    if texts:
        yield Piece("\n".join(texts), tuple(held))


def _exchanges(
    turns: Sequence[Turn], room: int, clean: Callable[[str], str], zone: tzinfo
) -> Iterator[tuple[str, Turn]]:
    """Each of the user's turns with what it answers. Tools, recalled memory and other wrapping stay out."""
    quiz = is_quiz(turns)
    share = room // 4 if quiz else min(room // 4, 200)
    question, hints = "", []
    for position, turn in enumerate(turns):
        if turn.actor == "assistant" and turn.words:
            question = turn.words
        elif turn.actor == "system" and quiz:
            hints.append(turn.text)
        elif turn.user_words:
            # A hint may stand before its answer or straight after it.
            after = turns[position + 1 : position + 2]
            hint = " ".join(hints) or " ".join(each.text for each in after if quiz and each.actor == "system")
            lead = f"assistant: {_ending(_flat(clean(question)), share)}\n" if question else ""
            lead += f"hint: {next(_cut(_flat(clean(hint)), share), '')}\n" if hint else ""
            day = f" on {turn.time.astimezone(zone):%a %Y-%m-%d}" if turn.time else ""
            for part in _cut(_flat(clean(turn.words)), room - tokens(lead) - _HEADING_TOKENS):
                yield f"{lead}[{turn.line}] user{day}: {part}", turn
            question, hints = "", []
        if turn.actor == "assistant" and position > 1 and turns[position - 2].actor == "user":
            hints = []


def _flat(text: str) -> str:
    """On one line, so that no message can pass for the start of another."""
    return " ".join(text.split())


def _fitting(text: str, room: int) -> int:
    length = min(len(text), room * 7 // 2)
    while length > 1 and tokens(text[:length]) > room:
        length = length * 9 // 10
    return max(length, 1)


def _cut(text: str, room: int) -> Iterator[str]:
    """At the end of a sentence where one is near, else between words."""
    start = 0
    while start < len(text):
        window = text[start : start + room * 4]
        length = _fitting(window, room)
        if start + length < len(text):
            breaks = (window.rfind(mark, length // 2, length) for mark in (". ", "。", " "))
            length = next((at + 1 for at in breaks if at > 0), length)
        yield window[:length].strip()
        start += length


def _ending(text: str, room: int) -> str:
    """An assistant's question comes at the end of its turn."""
    length = _fitting(text[::-1], room)
    return text if length >= len(text) else "…" + text[-length:]
