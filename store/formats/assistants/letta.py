"""Letta's agent file, .af. Each memory block is Markdown under its label, and each agent has one conversation."""

from typing import Any

from pydantic import BaseModel

from store.base.limits import parse_json
from store.base.times import parse_time
from store.formats.assistants.markdown import rows_in
from store.formats.assistants.memories import Message, conversation, text_in
from store.formats.batch import Batch, Format
from store.formats.source import Source
from store.model.provenance import Origin, RowContext

NAME = "letta"


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _Call(BaseModel):
    function: _Function


class _Message(BaseModel):
    id: str | None = None
    role: str
    content: Any = None
    created_at: str | None = None
    tool_calls: list[_Call] | None = None


class _Agent(BaseModel):
    name: str
    agent_type: str | None = None
    block_ids: list[str] | None = None
    messages: list[_Message] = []


class _Block(BaseModel):
    id: str | None = None
    label: str
    value: str


class _File(BaseModel):
    agents: list[_Agent]
    blocks: list[_Block]


def _read(batch: Batch, source: Source) -> None:
    data = parse_json(source.text, source.name)
    # Some published files are a JSON string that holds the object.
    file = source.checked(_File, parse_json(data, source.name) if isinstance(data, str) else data, "is no agent file")
    agents = {id: agent.name for agent in file.agents for id in agent.block_ids or ()}
    rows = []
    for block in source.track(file.blocks):
        headings = (*([agents[block.id]] if block.id in agents else []), block.label)
        record = {"block": block.id, "label": block.label}
        origin = Origin(source=source.short_name, format=NAME, record=record, context=RowContext(headings))
        rows += rows_in(block.value, origin, "/".join(headings))
    batch.add_memories(source, NAME, rows)
    # What a sleep-time agent gets as the user's words is another agent's transcript.
    spoken_to = (each for each in file.agents if "sleeptime" not in (each.agent_type or ""))
    talks = [conversation(each.name, NAME, source.file_name, [*map(_said, each.messages)]) for each in spoken_to]
    if talks := [each for each in talks if any(turn.words for turn in each.turns)]:
        batch.add_conversations(source, talks)


class _Envelope(BaseModel):
    type: str = "user_message"
    message: str = ""


def _opened(text: str) -> _Envelope | None:
    try:
        return _Envelope.model_validate_json(text)
    except ValueError:
        return None


def _said(message: _Message) -> Message:
    """Older agents speak through a tool, and get the user's words and their own heartbeats in a JSON envelope."""
    role, text = message.role, text_in(message.content)
    calls = [call.function.arguments or "" for call in message.tool_calls or () if call.function.name == "send_message"]
    if sent := [envelope.message for envelope in map(_opened, calls) if envelope]:
        text = "\n".join(sent)
    elif role == "user" and (envelope := _opened(text)) and "type" in envelope.model_fields_set:
        role, text = ("user", envelope.message) if envelope.type == "user_message" else ("system", text)
    return Message(role, text, parse_time(message.created_at), message.id)


FORMAT = Format(
    "Letta",
    lambda source: source.suffix == ".af" or {"agents", "blocks"} <= source.first.keys(),
    _read,
    NAME,
    known_by="text",
)
