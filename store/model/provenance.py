"""Where a value came from, in the four labels of the data-fidelity standard."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from store.base.jsontext import require_texts

OWN_FORMAT = "udm"
EXTRACTION_FORMAT = "extraction"
# The source of a row that was typed or proposed here.
ADDED_HERE = "added in udm-tui"
# The source of what an assistant proposed to the server.
ASSISTANT = "an assistant, through remember"


class Label(StrEnum):
    RAW = "raw"
    ML_INFERRED = "ml_inferred"
    HUMAN_LABELED = "human_labeled"
    DERIVED = "derived"

    @property
    def caption(self) -> str:
        return self.name.replace("_", "-")


@dataclass(frozen=True, slots=True)
class Provenance:
    label: Label
    source: str | None = None
    timestamp: str | None = None
    by: str | None = None
    model: str | None = None
    confidence: float | None = None
    derived_from: str | None = None

    def to_json(self) -> dict[str, Any]:
        known = {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}
        if "derived_from" in known:
            known["from"] = known.pop("derived_from")
        return known

    @property
    def details(self) -> str:
        """What the standard puts in brackets after the label; empty where nothing is known."""
        if self.label is Label.DERIVED:
            return f"from: {self.derived_from}" if self.derived_from else ""
        if self.label is Label.HUMAN_LABELED:
            return ", ".join(filter(None, (self.by, (self.timestamp or "")[:10])))
        return ", ".join(filter(None, (self.model, None if self.confidence is None else f"{self.confidence:.2f}")))

    def __str__(self) -> str:
        return f"{self.label.caption} ({self.details})" if self.details else self.label.caption


@dataclass(frozen=True, slots=True)
class RowContext:
    """What stands around a memory in its source and is part of its meaning."""

    # Outermost first. An MCP entity, a Letta block and a LangGraph namespace count as headings.
    headings: tuple[str, ...] = ()
    # The list items that it is nested in, and the line that introduces its list.
    parents: tuple[str, ...] = ()
    table_header: str | None = None
    # None without a checkbox.
    ticked: bool | None = None
    # The day of its note, or the day on which it was observed.
    date: str | None = None
    expires: str | None = None
    # A dated note is history. Everything else is long-term memory.
    is_note: bool = False

    @property
    def path(self) -> tuple[str, ...]:
        """Two rows with the same words and different paths may be different facts."""
        return (*self.headings, *self.parents, *([self.table_header] if self.table_header else ()))

    @property
    def details(self) -> list[tuple[str, str]]:
        """Captions and texts. Show them through the lens."""
        details = {
            "under": " › ".join((*self.headings, *self.parents)),
            "columns": self.table_header,
            "checkbox": None if self.ticked is None else "ticked" if self.ticked else "open",
            "note of" if self.is_note else "dated": self.date or ("no stated day" if self.is_note else None),
            "expires": self.expires,
        }
        return [(caption, text) for caption, text in details.items() if text]

    def to_json(self) -> dict[str, Any]:
        known = {name: value for name in self.__slots__ if (value := getattr(self, name)) != getattr(NO_CONTEXT, name)}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in known.items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = {name: tuple(each) if isinstance(each, list) else each for name, each in data.items()}
        return cls(**fields)


NO_CONTEXT = RowContext()


@dataclass(frozen=True, slots=True)
class Origin:
    """How a row reached the store. It describes every field that no person has labelled."""

    label: Label = Label.ML_INFERRED
    source: str | None = None
    timestamp: str | None = None
    model: str | None = None
    confidence: float | None = None
    # OWN_FORMAT for the three tables; otherwise the other tool or standard, such as "mem0".
    format: str = OWN_FORMAT
    original_id: str | None = None
    owner: str | None = None
    record: Any = None
    # None for the three tables, and for a memory that an earlier version imported.
    context: RowContext | None = None

    @property
    def is_foreign(self) -> bool:
        """True for another tool's memory, which cannot be held to every rule."""
        return self.format not in (OWN_FORMAT, EXTRACTION_FORMAT)

    def scrubbed(self, scrub: Callable[[Any], Any]) -> Self:
        """With the parts that hold text passed through `scrub`."""
        context = self.context and RowContext.from_json(scrub(self.context.to_json()))
        return replace(self, record=self.record and scrub(self.record), context=context)

    def to_json(self) -> dict[str, Any]:
        known = {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}
        return known | {"context": self.context.to_json()} if self.context else known

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = {**data, "label": Label(data["label"])}
        require_texts(fields.get("source"), fields.get("format"))
        if fields.get("context") is not None:
            fields["context"] = RowContext.from_json(fields["context"])
        return cls(**fields)


@dataclass(frozen=True, slots=True)
class HumanLabel:
    """A person's approval of one value. It holds only while the field still has the value with this digest."""

    digest: str
    by: str
    timestamp: str
