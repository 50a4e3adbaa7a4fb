"""The files that other tools' memories came from: where they lie, and how much of each its assistant reads."""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple

DOCUMENTS = "documents"


class Budget(NamedTuple):
    """A file's size at its last import, against what its assistant allows."""

    assistant: str
    size: int
    limit: int
    unit: Literal["characters", "lines"]
    # The first and last line that the assistant does not read in full. Hermes reads on, but takes no new entry.
    unread_from: int | None = None
    unread_to: int | None = None

    @property
    def is_exceeded(self) -> bool:
        return self.size > self.limit


class Document(NamedTuple):
    format: str
    # None for a file that lay in an archive.
    path: str | None
    # The one that was stated at import, if any.
    encoding: str | None
    budget: Budget | None = None
    # The paths of other files that were imported under the same name.
    earlier: tuple[str, ...] = ()


def with_documents(known: Mapping[str, Document], read: Mapping[str, Document]) -> dict[str, Document]:
    documents = dict(known)
    for name, document in read.items():
        paths = [*known[name].earlier, known[name].path] if name in known else []
        documents[name] = document._replace(earlier=tuple(each for each in paths if each and each != document.path))
    return documents


def documents_in(meta: Mapping[str, str]) -> dict[str, Document]:
    """From a store's `meta`, by `origin.source`. Of two files with one name, the later is remembered."""
    try:
        stored = {name: Document(*fields) for name, fields in json.loads(meta.get(DOCUMENTS, "{}")).items()}
        return {
            name: each._replace(budget=each.budget and Budget(*each.budget), earlier=(*each.earlier,))
            for name, each in stored.items()
        }
    except (ValueError, TypeError, AttributeError):
        return {}
