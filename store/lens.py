"""The one filter between the store and anything shown: scope first, then masking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from store.scope import Scope
from store.secrets import mask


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

    def value(self, value: Any) -> Any:
        """A JSON value with every string in it masked."""
        if self.unmask:
            return value
        if isinstance(value, str):
            return mask(value)
        if isinstance(value, Mapping):
            return {name: self.value(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        return value
