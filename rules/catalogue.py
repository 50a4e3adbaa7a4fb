"""Everything that `udm-tui rules` and the docs' rule page describe."""

import importlib

from rules.factoids import registry as factoids
from rules.registry import all_rules
from rules.rule import Description
from rules.thresholds import DECLARED, Threshold


def descriptions() -> dict[str, Description]:
    return {**all_rules(), **factoids.descriptions()}


def thresholds() -> dict[str, Threshold]:
    # Importing a module declares its thresholds, and the duplicate rules import their judge only when they run.
    descriptions()
    importlib.import_module("rules.duplicates.judging.verdict")
    return dict(sorted(DECLARED.items()))
