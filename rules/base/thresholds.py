"""Numbers that a rule declares beside its code, and that `[thresholds]` in udm-tui.toml can change."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Threshold:
    name: str
    default: float
    meaning: str


DECLARED: dict[str, Threshold] = {}


def threshold(name: str, default: float, meaning: str) -> Threshold:
    DECLARED[name] = Threshold(name, default, meaning)
    return DECLARED[name]
