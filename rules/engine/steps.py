"""Which rules and indexes each step of the audit runs."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rules.base.index import Index, Step
from rules.base.rule import Rule, Stage
from rules.base.settings import Settings
from rules.checks.coverage import row_counts
from rules.conflicts.rivals import rivals
from rules.duplicates.grouping import groups
from rules.engine.findings import origins
from rules.engine.listed import tag_counts
from rules.evidence.ties import ties

# No rule needs these; the screens and commands do.
_FOR_SCREENS = (origins, groups, rivals, ties, row_counts, tag_counts)
DUPLICATE_STEPS = (Step.NAMES, Step.WORDINGS, Step.SURVEY, Step.PAIRS, Step.GROUPS)


@dataclass
class Work:
    rules: list[Rule] = field(default_factory=list)
    indexes: list[Index] = field(default_factory=list)
    # The steps that must be complete first, however far back.
    after: set[Step] = field(default_factory=set)


def step_of(rule: Rule, settings: Settings) -> Step:
    """Rules share a pass over the rows wherever they can, since reading a row's text is much of the cost."""
    latest = max((index.step for index in rule.needs), default=None)
    if rule.check_store:
        return Step.RECENCY if latest is Step.EVIDENCE else Step.STORE
    if latest is Step.CONFLICTS:
        return Step.LATER
    if rule.stage is Stage.DUPLICATES or latest in DUPLICATE_STEPS:
        return Step.GROUPS
    if latest is Step.EVIDENCE:
        return Step.JUDGEMENT
    if rule.reads_logs or rule.stage is Stage.EVIDENCE:
        return Step.EVIDENCE
    if rule.stage.uses_models and rule.uses_models and settings.models != "none":
        return Step.JUDGEMENT
    return Step(latest + 1) if latest else Step.ROWS


def steps_for(rules: Iterable[Rule], settings: Settings) -> dict[Step, Work]:
    steps = {step: Work() for step in Step}

    def add(index: Index) -> None:
        if index not in (work := steps[index.step]).indexes:
            work.indexes.append(index)
            need(work, index.needs)

    def need(work: Work, indexes: Iterable[Index]) -> None:
        for index in indexes:
            work.after.add(index.step)
            add(index)

    for rule in rules:
        if rule.id not in settings.rules.disabled:
            work = steps[step_of(rule, settings)]
            work.rules.append(rule)
            need(work, rule.needs)
    for index in _FOR_SCREENS:
        add(index)
    for step, work in steps.items():
        assert all(each < step for each in work.after), f"{step.name} reads an index of a later step"
        work.after = work.after.union(*(steps[each].after for each in work.after))
    return {step: work for step, work in steps.items() if work.rules or work.indexes}
