"""Every rule, gathered from the modules in `rules.checks`."""

import importlib
import pkgutil
from dataclasses import replace
from functools import cache

from rules import checks
from rules.base.rule import Rule
from rules.base.settings import Settings
from rules.checks.house import house_rule


def order(rule_id: str) -> tuple[str, list[int]]:
    """1.2 before 10.1, and the benchmark before F and X."""
    number = rule_id.lstrip("FX")
    return rule_id.removesuffix(number), [int(part) for part in number.split(".")]


@cache
def all_rules() -> dict[str, Rule]:
    names = [module.name for module in pkgutil.walk_packages(checks.__path__, f"{checks.__name__}.")]
    members = (member for name in names for member in vars(importlib.import_module(name)).values())
    found = {member.id: member for member in members if isinstance(member, Rule)}
    return {rule_id: found[rule_id] for rule_id in sorted(found, key=order)}


def rules_with_house(settings: Settings) -> list[Rule]:
    return [*all_rules().values(), *map(house_rule, settings.house_rules)]


def configured_rules(settings: Settings, *, for_inbox: bool = False) -> dict[str, Rule]:
    """The chosen benchmark's rules, extensions and house rules, or the inbox's rules, with the settings' severities."""
    return {
        rule.id: replace(rule, severity=settings.rules.severity.get(rule.id, rule.severity))
        for rule in rules_with_house(settings)
        if (rule.source == "factoid") == for_inbox and not (rule.source == "1.1" and settings.benchmark == "1.0")
    }
