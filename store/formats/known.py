"""The one list of formats. A file goes to the first that recognises it."""

from store.formats import conversations, extraction
from store.formats.assistants import (
    chatgpt,
    claude_ai,
    claude_code,
    hermes,
    langgraph,
    letta,
    mcp,
    mem0,
    openclaw,
    openmemory,
    pasted_list,
)
from store.formats.tables import csv, json, sql, sqlite

TABLE_FORMATS = (sqlite.FORMAT, sql.FORMAT, csv.FORMAT, json.FORMAT)
FORMATS = (
    claude_code.FORMAT,
    conversations.FORMAT,
    hermes.FORMAT,
    openmemory.FORMAT,
    langgraph.FORMAT,
    letta.FORMAT,
    claude_ai.FORMAT,
    chatgpt.FORMAT,
    mem0.FORMAT,
    openclaw.FORMAT,
    extraction.FORMAT,
    mcp.FORMAT,
    *TABLE_FORMATS,
    pasted_list.FORMAT,
)
# By `origin.format`.
BY_NAME = {format.name: format for format in FORMATS if format.name}
WITHOUT_IDS = {name for name, format in BY_NAME.items() if format.known_by != "id"}
