"""Everything that `udm-tui rules` and the docs' rule page describe."""

from rules.factoids import registry as factoids
from rules.registry import all_rules
from rules.rule import Description
from rules.thresholds import DECLARED, Threshold


def descriptions() -> dict[str, Description]:
    return {**all_rules(), **factoids.descriptions()}


def thresholds() -> dict[str, Threshold]:
    descriptions()  # Importing the rules is what declares their thresholds.
    return dict(sorted(DECLARED.items()))
