"""How a factoid rule is declared, and what it is given: the nickname, the two lists and the profile's schema."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, Self, Unpack

from rules.base.finding import Flag, Severity
from rules.base.rule import Options, Rule, Stage, documentation
from rules.base.settings import Settings
from rules.checks.factoids.profile_schema import ProfileSchema
from store.model.extracted import DEFAULT_DOMAINS, Item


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


ItemCheck = Callable[[Item, Standard], Iterable[Flag]]


def factoid_rule(
    id: str,
    title: str,
    severity: Severity,
    *,
    fix: str,
    kind: Literal["factoids", "fields", "both"] = "factoids",
    **options: Unpack[Options],
) -> Callable[[ItemCheck], Rule]:
    """The inbox runs it on each extracted item of that kind. A flag that names no field is about the text."""
    options["source"] = "factoid"

    def build(check: ItemCheck) -> Rule:
        def check_item(item: Item, standard: Standard) -> Iterable[Flag]:
            return check(item, standard) if kind in ("both", "fields" if item.is_field else "factoids") else ()

        about = documentation(check)
        return Rule(
            id=id,
            title=title,
            severity=severity,
            stage=Stage.JUDGEMENT,
            fix=fix,
            check_item=check_item,
            **about,
            **options,
        )

    return build
