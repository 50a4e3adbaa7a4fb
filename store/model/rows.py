"""A row as the rest of the product sees it: values as they came, and their provenance."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from store.base.jsontext import as_text, digest
from store.model.provenance import ADDED_HERE, NO_CONTEXT, HumanLabel, Label, Origin, Provenance, RowContext
from store.model.scope import Scope
from store.model.tables import PROSE_COLUMNS, TIME_COLUMNS, Table

Values = Mapping[str, Any]


def values_digest(values: Values) -> str:
    """Null and absent are alike here, so that a column added from outside changes no row."""
    return digest({name: value for name, value in values.items() if value is not None})


def default_label(table: Table) -> Label:
    """An assistant infers the two model tables; history is a record."""
    return Label.RAW if table is Table.HISTORY else Label.ML_INFERRED


@dataclass(frozen=True)
class Row:
    """`values` may hold anything in any column. The other accessors are safe on damaged rows."""

    id: int
    table: Table
    values: Values
    origin: Origin = field(default_factory=Origin)
    labels: Mapping[str, HumanLabel] = field(default_factory=dict)
    assigned_scope: Scope | None = None

    def text(self, column: str) -> str:
        return as_text(self.values.get(column))

    @property
    def key(self) -> str:
        return self.text("key")

    @property
    def title(self) -> str:
        """The title, or a history row's description."""
        return self.text(self.table.title_column)

    @property
    def summary(self) -> str:
        return self.text("summary")

    @property
    def prose(self) -> str:
        """Title and summary as one passage."""
        title, summary = self.title.strip(), self.summary.strip()
        if not (title and summary):
            return title or summary
        return f"{title} {summary}" if title[-1] in ".!?。" else f"{title}. {summary}"

    @property
    def tags(self) -> list[str]:
        tags = self.values.get("tags")
        return [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []

    @property
    def evidence(self) -> list[Any]:
        """The evidence entries, which need not be objects."""
        entries = self.values.get("evidence")
        return entries if isinstance(entries, list) else []

    @property
    def quotes(self) -> list[str]:
        contents = (entry.get("content") for entry in self.evidence if isinstance(entry, dict))
        return [content for content in contents if isinstance(content, str) and content.strip()]

    @property
    def name(self) -> str:
        """TABLE/KEY, or TABLE/@ID for a blank key."""
        return f"{self.table}/{self.key}" if self.key.strip() else f"{self.table}/@{self.id}"

    @property
    def context(self) -> RowContext:
        """Its headings, parent items, table header, checkbox and date in its source. Empty for the three tables."""
        return self.origin.context or NO_CONTEXT

    @property
    def is_note(self) -> bool:
        """True for an item of a dated note, which is history; false for long-term memory."""
        return self.context.is_note

    @property
    def scope(self) -> Scope:
        return self.assigned_scope or Scope.from_record(self.values, self.origin.owner)

    @cached_property
    def digest(self) -> str:
        return values_digest(self.values)

    @property
    def content_digest(self) -> str:
        """Covers what the row says, and not its key, tags or evidence."""
        return digest([self.values.get(column) for column in (*PROSE_COLUMNS, *TIME_COLUMNS)])

    def is_human_labeled(self, column: str) -> bool:
        label = self.labels.get(column)
        return label is not None and label.digest == digest(self.values.get(column))

    @property
    def human_fields(self) -> list[str]:
        return [column for column in self.labels if self.is_human_labeled(column)]

    @property
    def overwritten_fields(self) -> list[str]:
        """Fields that a person labelled and something else has changed since."""
        return [column for column in self.labels if not self.is_human_labeled(column)]

    def provenance(self, column: str) -> Provenance:
        if self.is_human_labeled(column):
            label = self.labels[column]
            return Provenance(Label.HUMAN_LABELED, "audit log", label.timestamp, by=label.by)
        origin = self.origin
        if column in self.labels:
            return Provenance(origin.label, "a write from outside, over a human's value")
        if origin.source == ADDED_HERE and self.labels:
            # A field that the person left empty has no label, so that filling it later overwrites nothing.
            if self.values.get(column) not in (None, []):
                return Provenance(origin.label, "a write from outside")
            label = min(self.labels.values(), key=lambda each: each.timestamp)
            return Provenance(Label.HUMAN_LABELED, "left empty", label.timestamp, by=label.by)
        return Provenance(
            origin.label, origin.source, origin.timestamp, model=origin.model, confidence=origin.confidence
        )

    def reference(self) -> dict[str, Any]:
        """How JSON output names a row."""
        return {"table": self.table.value, "key": self.values.get("key"), "id": self.id}

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "table": self.table.value,
            "values": dict(self.values),
            "origin": self.origin.to_json(),
            "labels": {column: asdict(label) for column, label in self.labels.items()},
            "scope": self.assigned_scope and asdict(self.assigned_scope),
        }

    @classmethod
    def from_json(cls, data: Values) -> Self:
        labels = {column: HumanLabel(**label) for column, label in data["labels"].items()}
        scope = Scope(**data["scope"]) if data["scope"] else None
        return cls(data["id"], Table(data["table"]), data["values"], Origin.from_json(data["origin"]), labels, scope)


@dataclass(frozen=True, slots=True)
class RowChange:
    """One row before and after. No `before` is an addition, and no `after` a deletion."""

    before: Row | None
    after: Row | None
    reason: str | None = None
    # Cells to write exactly so, where another program spelled a value its own way. Undo uses it.
    spelling: Values | None = None

    @property
    def row(self) -> Row:
        row = self.after or self.before
        assert row is not None
        return row

    @property
    def fields(self) -> list[str]:
        """The columns whose value differs."""
        old = self.before.values if self.before else {}
        new = self.after.values if self.after else {}
        return [column for column in {**new, **old} if old.get(column) != new.get(column)]
