"""The rules in words, for `udm-tui rules` and for the docs' rule page."""

from collections.abc import Iterator
from typing import Any

from rules.base.rule import SOURCES, Description, Rule
from rules.reports.catalogue import descriptions, thresholds

_INTRODUCTION = """# Rules

`make docs` writes this page from the rules themselves; `udm-tui rules ID` prints one. The numbered rules are the
User Data Model benchmark's: `--benchmark 1.0` leaves out those of 1.1. X rules are our own, outside the benchmark.
F rules judge proposals in the inbox. [Settings](settings.md) can disable a rule or change its severity, and
[accuracy](accuracy.md) has the measured figures. While a rule that is *about truth* has an open finding on a row,
fixes to that row's form start unticked.
"""


def to_json(rule: Description) -> dict[str, Any]:
    fields = {name: getattr(rule, name) for name in Description.__dataclass_fields__}
    return fields | ({"kind": rule.stage.value, "reads": list(rule.reads)} if isinstance(rule, Rule) else {})


def _about(rule: Description) -> str:
    stage = [rule.stage] if isinstance(rule, Rule) else []
    return ", ".join([rule.severity, SOURCES[rule.source], *stage, *(["about truth"] if rule.about_truth else [])])


def explain(rule: Description) -> Iterator[str]:
    yield from (f"{rule.id} {rule.title} ({_about(rule)})", "", rule.explanation, "")
    yield from (f"Bad:  {rule.bad}", f"Good: {rule.good}", f"Fix:  {rule.fix}")


def page() -> str:
    lines = [_INTRODUCTION]
    for rule in descriptions().values():
        lines += [f"## {rule.id} {rule.title}", "", f"*{_about(rule).capitalize()}.* {rule.explanation}", ""]
        lines += [f"- Bad: {rule.bad}", f"- Good: {rule.good}", f"- Fix: {rule.fix}", ""]
    lines += ["## Thresholds", "", "| Under `[thresholds]` | Default | Meaning |", "|---|---|---|"]
    lines += [f"| `{each.name}` | {each.default:g} | {each.meaning} |" for each in thresholds().values()]
    return "\n".join(lines) + "\n"
