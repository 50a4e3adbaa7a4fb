"""Where the imported MCP and Markdown files lie, so that an export can write a curated copy of them."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from store.base.jsontext import dump
from store.db.memory import Memory
from store.db.transaction import Transaction

_META = "documents"


class Document(NamedTuple):
    format: str
    path: str
    encoding: str | None


def documents_of(memory: Memory) -> dict[str, Document]:
    """By the name that their rows' provenance gives. Of two files with one name, the later is remembered."""
    try:
        return {name: Document(*fields) for name, fields in json.loads(memory.meta.get(_META, "{}")).items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def remember_documents(transaction: Transaction, documents: Mapping[str, Document]) -> None:
    if documents:
        transaction.set_meta(_META, dump(documents_of(transaction.memory) | dict(documents)))
