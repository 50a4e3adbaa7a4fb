"""ChatGPT's data export: conversations.json, or its numbered parts.

It has no list of memories. The latest snapshot that a conversation was given stands for one, with what was saved since.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from store.base.times import from_unix
from store.formats.assistants.memories import Message, TextIds, conversation, memory_row, text_in, words_of
from store.formats.batch import Batch, Format
from store.formats.source import Source
from store.merge.merging import IncomingRow
from store.model.provenance import Origin, RowContext

NAME = "chatgpt"
_ENTRY = re.compile(r"^\d{1,4}\.\s(?:\[(\d{4}-\d\d-\d\d)\]\.?)?", re.MULTILINE)


class _Message(BaseModel):
    id: str | None = None
    role: str = Field(validation_alias=AliasPath("author", "role"))
    parts: Any = Field(None, validation_alias=AliasPath("content", "parts"))
    snapshot: str | None = Field(None, validation_alias=AliasPath("content", "model_set_context"))
    recipient: str | None = None
    create_time: float | None = None


class _Node(BaseModel):
    parent: str | None = None
    message: _Message | None = None


class _Conversation(BaseModel):
    id: str = Field(validation_alias=AliasChoices("conversation_id", "id"))
    create_time: float | None = None
    current_node: str | None = None
    mapping: dict[str, _Node]

    def shown(self) -> list[_Message]:
        """The branch that the user last saw. The others were edited away."""
        nodes, name, branch = dict(self.mapping), self.current_node or next(reversed(self.mapping), None), []
        while name and (node := nodes.pop(name, None)):
            branch += [node.message] if node.message else []
            name = node.parent
        return branch[::-1]


def _read(batch: Batch, source: Source) -> None:
    chats = [chat for chat, _ in source.each(_Conversation, "a ChatGPT conversation")]
    rows = _current([row for chat in source.track(chats) for row in _memories(chat, source.short_name)])
    batch.add_memories(source, NAME, rows)
    talks = [conversation(chat.id, NAME, source.file_name, [*map(_said, chat.shown())]) for chat in chats]
    batch.add_conversations(source, talks)


def _said(message: _Message) -> Message:
    role = message.role if message.recipient in (None, "all") else "tool"
    return Message(role, text_in(message.parts), from_unix(message.create_time), message.id)


def _memories(chat: _Conversation, source: str) -> Iterator[IncomingRow]:
    """From every branch, since a memory stays saved when its turn is edited away."""
    for message in (node.message for node in chat.mapping.values() if node.message):
        moment = from_unix(message.create_time or chat.create_time)
        saved = text_in(message.parts) if message.recipient == "bio" else ""
        before, *numbered = _ENTRY.split(message.snapshot or "")
        entries = (
            zip(numbered[::2], numbered[1::2], strict=True)
            if numbered
            else [(None, line) for line in before.split("\n")]
        )
        for date, text in [(moment.date().isoformat() if moment else None, saved)] if saved else entries:
            # "Forget …" is an order to the memory tool, and no memory.
            if (text := text.strip()) and not text.startswith("Forget "):
                origin = Origin(
                    source=source,
                    timestamp=moment.isoformat() if moment else None,
                    format=NAME,
                    original_id=TextIds().next(NAME, text),
                    record={"conversation": chat.id, "message": message.id, "snapshot": not saved},
                    context=RowContext(date=date),
                )
                cited = [{"source": f"convo:{quote(chat.id, safe='', errors='replace')}"}] if saved else []
                yield memory_row(text, origin, evidence=cited)


def _current(rows: list[IncomingRow]) -> list[IncomingRow]:
    """What an earlier snapshot or message holds and the latest snapshot lacks has been deleted."""
    latest = max((row.origin.timestamp or "" for row in rows if row.origin.record["snapshot"]), default="")
    current = {words_of(row.values["title"]): row for row in rows if (row.origin.timestamp or "") >= latest}
    return list(current.values())


def _finish(batch: Batch) -> None:
    ours = [row for row in batch.memories if row.origin.format == NAME]
    batch.memories = [row for row in batch.memories if row.origin.format != NAME] + _current(ours)


FORMAT = Format(
    "ChatGPT",
    lambda source: "mapping" in source.first and bool({"current_node", "conversation_id"} & source.first.keys()),
    _read,
    NAME,
    known_by="text",
    finish=_finish,
)
