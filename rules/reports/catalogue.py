"""Everything that `udm-tui rules` and the docs' rule page describe."""

from rules.base.rule import Description
from rules.base.settings import Settings
from rules.base.thresholds import DECLARED, Threshold
from rules.engine.registry import rules_with_house


def descriptions(settings: Settings | None = None) -> dict[str, Description]:
    rules = rules_with_house(settings or Settings())
    return {rule.id: rule for rule in sorted(rules, key=lambda rule: rule.source == "factoid")}


def thresholds() -> dict[str, Threshold]:
    # Importing a module declares its thresholds.
    descriptions()
    return dict(sorted(DECLARED.items()))
