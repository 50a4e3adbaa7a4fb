"""What the standard expects to be given: the user's nickname, the two lists and the profile's schema."""

from dataclasses import dataclass
from typing import Self

from rules.base.settings import Settings
from rules.checks.factoids.profile_schema import ProfileSchema
from store.formats.extraction.items import DEFAULT_DOMAINS


@dataclass(frozen=True, slots=True)
class Standard:
    nickname: str | None = None
    categories: tuple[str, ...] = ()
    domains: tuple[str, ...] = DEFAULT_DOMAINS
    schema: ProfileSchema | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        schema = ProfileSchema.read(settings.profile_schema) if settings.profile_schema else None
        nickname = " ".join((settings.nickname or "").split()) or None
        return cls(nickname, settings.categories, settings.domains or DEFAULT_DOMAINS, schema)
