"""Whom a row or conversation belongs to, and who may be shown it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

Visibility = Literal["private", "team", "org"]
VISIBILITIES: tuple[Visibility, ...] = get_args(Visibility)
SCOPE_COLUMNS = ("visibility", "tenant_id", "tenant", "user_id", "user")


@dataclass(frozen=True, slots=True)
class Scope:
    visibility: Visibility | None = None
    tenant: str | None = None
    user: str | None = None

    @property
    def audience(self) -> tuple[str, str | None, str | None]:
        """Equal for two scopes that the same people may see."""
        return self.visibility or "private", self.tenant, self.user

    @classmethod
    def from_record(cls, record: Mapping[str, Any], owner: str | None = None) -> Self:
        """The scope that a source record states in the activity standard's fields."""

        def first(*names: str) -> str | None:
            return next((str(record[name]) for name in names if record.get(name) not in (None, "")), None)

        stated = (first("visibility") or "").strip().lower()
        visibility = next((known for known in VISIBILITIES if known == stated), None)
        return cls(visibility, first("tenant_id", "tenant"), first("user_id", "user") or owner)

    def __str__(self) -> str:
        parts = (self.visibility, self.tenant and f"tenant {self.tenant}", self.user and f"user {self.user}")
        return ", ".join(filter(None, parts))
