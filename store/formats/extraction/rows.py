"""An item as a profile row, and what such a row keeps in our own tables."""

import re
import unicodedata
from typing import Any

from store.base.jsontext import digest, dump
from store.formats.extraction.items import AS_PROPOSED, Item
from store.model.provenance import EXTRACTION_FORMAT, Label, Provenance
from store.model.rows import Row
from store.secrets import MASK, mask

FIELD_TAG = "profile_field"
_KEY_WORDS = 6
_KEY_CHARACTERS = 60
_FILLERS = frozenset({"a", "an", "the", "his", "her", "their", "is", "of", "to", "that", "s", "as", "at", "on", "in"})


def snake_case(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", text)
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", spaced.casefold()) if not unicodedata.combining(c))
    return "_".join(re.findall(r"[a-z0-9]+", unaccented))


def key_for(item: Item, nickname: str | None = None) -> str:
    """The field's name, or a factoid's first telling words. Keys are shown everywhere, so no secret goes in."""
    if item.is_field and item.field:
        return item.field
    text = mask(item.text[:2000]).replace(MASK, " ")
    if nickname:
        text = re.sub(rf"^{re.escape(nickname)}\b", "", text, flags=re.IGNORECASE)
    words = [word for word in snake_case(text.lower()).split("_") if word not in _FILLERS]
    words = [word for word in words if word and sum(map(str.isdigit, word)) < 3][:_KEY_WORDS]
    key = "_".join(words)[:_KEY_CHARACTERS].rstrip("_")
    return key if len(key) >= 3 else f"factoid_{digest(item.text)[:8]}"


def tags_for(item: Item) -> list[str]:
    if item.is_field:
        return [FIELD_TAG]
    return list(dict.fromkeys(filter(None, (item.word("category"), item.word("domain")))))


def row_values(item: Item, key: str, evidence: dict[str, str] | None = None) -> dict[str, Any]:
    entry = evidence or ({"source": item.pointer} if item.pointer else None)
    return {"key": key, "title": item.text, "tags": tags_for(item), "evidence": [entry] if entry else []}


def item_of(row: Row) -> Item | None:
    """The item that was approved as this row."""
    return Item.of(row.origin.record) if row.origin.format == EXTRACTION_FORMAT else None


def field_name(row: Row) -> str | None:
    item = item_of(row)
    return item.field or None if item else None


def extraction_details(row: Row) -> list[tuple[str, str]]:
    """Captions and texts for what the row's cells cannot say; empty for other rows. Show them through the lens."""
    item = item_of(row)
    if item is None:
        return []
    origin = row.origin
    proposed = Item.of(item.values.get(AS_PROPOSED, item.values))
    details = {
        "field": item.field,
        "value": dump(item.values["newValue"]) if item.is_field and "newValue" in item.values else "",
        "date": item.word("date"),
        "owner": item.word("ownerId"),
        "origin": ", ".join(filter(None, (str(Provenance(Label.ML_INFERRED, model=origin.model)), origin.source))),
        "proposed as": proposed.text if proposed.text != row.title else "",
    }
    return [(caption, text) for caption, text in details.items() if text]
