"""Another tool's memory as a profile row: its text is the title, and its key is made from that text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from store.base.jsontext import as_text, digest
from store.merge.intake import IncomingRow
from store.model.provenance import Label, Origin
from store.model.scope import Scope
from store.model.tables import Table
from store.secrets import MASK, mask

_KEY_WORDS = 6
_KEY_LENGTH = 48
_KEY_SAMPLE = 4000


def key_from(text: str) -> str:
    """A secret stays out of the key, where masking would no longer recognise it."""
    plain = unicodedata.normalize("NFKD", mask(text[:_KEY_SAMPLE]).replace(MASK, " ")[: _KEY_LENGTH * 8]).casefold()
    plain = unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f'’]+", "", plain))
    words = "".join(each if unicodedata.category(each)[0] in "LNM" else " " for each in plain).split()
    return "_".join(words[:_KEY_WORDS])[:_KEY_LENGTH].rstrip("_") or "memory"


def memory_row(
    text: Any, origin: Origin, *, tags: Iterable[str] = (), scope: Scope | None = None, key_text: str | None = None
) -> IncomingRow:
    values = {
        "key": key_from(key_text or as_text(text)),
        "title": text,
        "summary": None,
        "tags": list(dict.fromkeys(tags)),
        "evidence": [],
    }
    return IncomingRow(Table.PROFILE, values, origin, scope=scope)


def recorded_memory(
    record: Mapping[str, Any], text: Any, format: str, source: str, *, owner: str | None, tags: Any
) -> IncomingRow:
    """For tools that keep a record with an id per memory. Its `metadata` may state scope, model and confidence."""
    metadata = record.get("metadata")
    stated = {**(metadata if isinstance(metadata, dict) else {}), **{n: v for n, v in record.items() if v is not None}}
    origin = Origin(
        Label.ML_INFERRED,
        source,
        timestamp=first_text(record, "updated_at", "updatedAt", "created_at", "createdAt"),
        model=first_text(stated, "model"),
        confidence=_confidence(stated.get("confidence")),
        format=format,
        original_id=first_text(record, "id", "memory_id"),
        owner=owner,
        record=record,
    )
    scope = Scope.from_record({name: stated.get(name) for name in ("visibility", "tenant_id", "tenant")}, owner)
    names = [tag for tag in tags if isinstance(tag, str) and tag.strip()] if isinstance(tags, list) else []
    return memory_row(text, origin, tags=names, scope=scope if scope.visibility or scope.tenant else None)


def first_text(record: Mapping[str, Any], *names: str) -> str | None:
    return next((text for name in names if (text := as_text(record.get(name)))), None)


def _confidence(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number <= 1 and not isinstance(value, bool) else None


class TextIds:
    """Ids for a source that has none: where the text stands and its digest, numbered when it is repeated there."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def next(self, place: str, text: str) -> str:
        name = f"{place}#{digest(text)[:12]}"
        self._seen[name] = self._seen.get(name, 0) + 1
        return name if self._seen[name] == 1 else f"{name}-{self._seen[name]}"
