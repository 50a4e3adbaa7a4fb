"""The factoid rules, and running them under the settings."""

from collections.abc import Iterator
from dataclasses import replace

from rules.base.rule import Description
from rules.base.settings import Settings
from rules.checks.factoids import atomicity, filing, identifiers, phrasing, profile_fields, records, subjects
from rules.checks.factoids.rule import FactoidRule, Fault
from rules.checks.factoids.standard import Standard
from store.formats.extraction.items import Item

_RULES = (
    atomicity.atomic,
    phrasing.full_sentence,
    phrasing.tense,
    subjects.real_life,
    subjects.free_of_the_quiz,
    records.dated,
    filing.filed,
    identifiers.discreet,
    records.real_update,
    records.complete,
    profile_fields.not_a_field,
)


def descriptions() -> dict[str, Description]:
    return {rule.id: rule for rule in _RULES}


class FactoidChecker:
    def __init__(self, settings: Settings) -> None:
        self.standard = Standard.of(settings)
        # Why a rule cannot run, by id.
        self.not_checked: dict[str, str] = {}
        self.rules: dict[str, FactoidRule] = {}
        for rule in _RULES:
            disabled = rule.id in settings.rules.disabled
            if reason := "disabled in the settings" if disabled else rule.unavailable(self.standard):
                self.not_checked[rule.id] = reason
            else:
                self.rules[rule.id] = replace(rule, severity=settings.rules.severity.get(rule.id, rule.severity))

    def check(self, item: Item) -> Iterator[tuple[FactoidRule, Fault]]:
        for rule in self.rules.values():
            if rule.applies_to(item):
                for fault in rule.check(item, self.standard):
                    yield rule, fault
