"""A factoid rule is metadata and a plain function of one item."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from rules.base.finding import Certainty, Severity
from rules.base.rule import Description, documentation
from rules.checks.factoids.standard import Standard
from store.formats.extraction.items import Item


@dataclass(frozen=True, slots=True)
class Fault:
    """What a check yields. Quote the item's text in it only through `store.base.wording.excerpt`."""

    message: str
    certainty: Certainty = "certain"
    # The item's key to mend.
    field: str = "text"
    # What to change, in words, where it can be more exact than the rule's own advice.
    fix: str | None = None
    # What to approve instead, where the item itself determines it.
    instead: tuple[Item, ...] = ()


Check = Callable[[Item, Standard], Iterable[Fault]]
Kind = Literal["factoids", "fields", "both"]


@dataclass(frozen=True, kw_only=True)
class FactoidRule(Description):
    check: Check
    kind: Kind
    # Returns why it cannot run, or None.
    unavailable: Callable[[Standard], str | None]

    def applies_to(self, item: Item) -> bool:
        return self.kind in ("both", "fields" if item.is_field else "factoids")


def factoid_rule(
    id: str,
    title: str,
    severity: Severity,
    *,
    fix: str,
    kind: Kind = "factoids",
    unavailable: Callable[[Standard], str | None] = lambda _: None,
) -> Callable[[Check], FactoidRule]:
    def build(check: Check) -> FactoidRule:
        return FactoidRule(
            id=id,
            title=title,
            severity=severity,
            source="factoid",
            fix=fix,
            check=check,
            kind=kind,
            unavailable=unavailable,
            **documentation(check),
        )

    return build
