"""Everything that `udm-tui rules` and the docs' rule page describe."""

import importlib

from rules.base.rule import Description
from rules.base.thresholds import DECLARED, Threshold
from rules.engine.registry import all_rules


def descriptions() -> dict[str, Description]:
    return dict(sorted(all_rules().items(), key=lambda each: each[1].source == "factoid"))


def thresholds() -> dict[str, Threshold]:
    # Importing a module declares its thresholds, and the duplicate rules import their judge only when they run.
    descriptions()
    importlib.import_module("rules.duplicates.judging.verdict")
    return dict(sorted(DECLARED.items()))
