"""One extracted item, a factoid or a profile field update. Its record may hold anything."""

from dataclasses import dataclass
from typing import Any, Self

from store.base.jsontext import as_text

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
