"""Claude.ai's data export: memories.json, whose values are Markdown, and conversations.json."""

from typing import Any

from pydantic import BaseModel

from store.base.times import parse_time
from store.formats.assistants.markdown import rows_in
from store.formats.assistants.memories import Message, conversation, text_in
from store.formats.batch import Batch, Format
from store.formats.source import Source
from store.model.provenance import Origin, RowContext

NAME = "claude-ai"
_MEMORY_FIELDS = {"conversations_memory", "project_memories", "memory_files"}


class _MemoryFile(BaseModel):
    path: str
    content: str


class _Account(BaseModel):
    account_uuid: str | None = None
    conversations_memory: str | None = None
    project_memories: dict[str, str | None] | None = None
    memory_files: list[_MemoryFile] | None = None


class _Message(BaseModel):
    uuid: str | None = None
    sender: str
    text: str | None = None
    content: Any = None
    created_at: str | None = None


class _Conversation(BaseModel):
    uuid: str
    chat_messages: list[_Message]


def _read(batch: Batch, source: Source) -> None:
    if "chat_messages" in source.first:
        chats = [chat for chat, _ in source.each(_Conversation, "a Claude.ai conversation")]
        talks = [conversation(chat.uuid, NAME, source.file_name, [*map(_said, chat.chat_messages)]) for chat in chats]
        batch.add_conversations(source, talks)
        return
    rows = []
    for account, _ in source.each(_Account, "a Claude.ai account's memory"):
        texts = {"": account.conversations_memory}
        texts |= {f"Project {id}": text for id, text in (account.project_memories or {}).items()}
        texts |= {file.path: file.content for file in account.memory_files or ()}
        for place, text in texts.items():
            context = RowContext((place,) if place else ())
            origin = Origin(source=source.short_name, format=NAME, owner=account.account_uuid, context=context)
            rows += rows_in(text or "", origin, place or source.file_name)
    batch.add_memories(source, NAME, rows)


def _said(message: _Message) -> Message:
    text = text_in(message.content) or message.text or ""
    return Message(message.sender, text, parse_time(message.created_at), message.uuid)


FORMAT = Format(
    "Claude.ai",
    lambda source: bool({*_MEMORY_FIELDS, "chat_messages"} & source.first.keys()),
    _read,
    NAME,
    known_by="text",
)
