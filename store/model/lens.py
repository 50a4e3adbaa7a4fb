"""The one filter between the store and anything shown: scope first, then masking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from store.model.scope import Scope
from store.secrets import mask, mask_value, name_of


@dataclass(frozen=True, slots=True)
class Lens:
    scope: Scope = field(default_factory=Scope)
    unmask: bool = False

    @property
    def restricted(self) -> bool:
        return any((self.scope.visibility, self.scope.tenant, self.scope.user))

    def sees(self, item: Scope) -> bool:
        wanted = self.scope
        return (
            wanted.visibility in (None, item.visibility or "private")
            and wanted.tenant in (None, item.tenant)
            and wanted.user in (None, item.user)
        )

    def text(self, text: str) -> str:
        return text if self.unmask else mask(text)

    def value(self, value: Any, name: str | None = None) -> Any:
        """A JSON value with its secrets masked. `name` is its column, which may itself say that it is a secret."""
        return value if self.unmask else mask_value(value, name)

    def cell(self, values: Mapping[str, Any], column: str) -> Any:
        """One value of a row, masked as it is within the whole row."""
        return self.value(values.get(column), name_of(column, values))


ALL_SCOPES = Lens()
