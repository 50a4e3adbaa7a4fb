"""An extracted item, a factoid or a profile field update, and the profile row made of it. It may hold anything."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Self

from store.base.jsontext import as_text, digest, dump
from store.model.provenance import EXTRACTION_FORMAT, Label, Provenance
from store.model.rows import Row
from store.secrets import MASK, mask

FIELD_CATEGORY = "profileField"
FACTOID_KEYS = ("ownerId", "convoId", "messageId", "category", "domain", "text", "date")
FIELD_KEYS = ("ownerId", "convoId", "messageId", "category", "text", "profileField", "currentValue", "newValue")
# The standard's list, for when the settings name none.
DEFAULT_DOMAINS = (
    *("body", "mind", "home", "intimacy", "connection", "school", "work"),
    *("money", "parenting", "play", "meaning", "growth", "legacy", "general"),
)
# Ours, beside the standard's keys: what `extract` cited, and the item as it came where a person changed it.
CITATION = "citation"
AS_PROPOSED = "asProposed"


@dataclass(frozen=True, slots=True)
class Item:
    values: dict[str, Any]

    @classmethod
    def of(cls, record: Any) -> Self:
        """A bare sentence is taken as the text; any other record that is no object has no fields at all."""
        return cls(record if isinstance(record, dict) else {"text": record} if isinstance(record, str) else {})

    def word(self, name: str) -> str:
        """A field as trimmed text; empty where it is absent or is a list or an object."""
        value = self.values.get(name)
        return "" if isinstance(value, dict | list | bool) else as_text(value).strip()

    @property
    def text(self) -> str:
        return self.word("text")

    @property
    def field(self) -> str:
        return self.word("profileField")

    @property
    def is_field(self) -> bool:
        without_name = "newValue" in self.values and "domain" not in self.values
        return bool(self.field) or self.word("category") == FIELD_CATEGORY or without_name

    @property
    def keys(self) -> tuple[str, ...]:
        """What the standard requires of this kind of item."""
        return FIELD_KEYS if self.is_field else FACTOID_KEYS

    @property
    def pointer(self) -> str | None:
        """The evidence source for when no log line is known."""
        conversation, message = (_escaped(self.word(name)) for name in ("convoId", "messageId"))
        if not conversation:
            return None
        return f"convo:{conversation}#{message}" if message else f"convo:{conversation}"

    def with_values(self, **values: Any) -> "Item":
        return Item(self.values | values)


def _escaped(name: str) -> str:
    return name.replace("%", "%25").replace("#", "%23")


def same_value(one: Any, other: Any) -> bool:
    """Equality as JSON has it: 4 is 4.0, and true is not 1."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_value, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_value(value, other[name]) for name, value in one.items())
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


def plain_words(text: str) -> str:
    """A sentence without the differences of case, spacing and final stop that leave it the same sentence."""
    return " ".join(text.replace("’", "'").casefold().split()).rstrip(".!。 ")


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
