"""What was concluded about two rows."""

from typing import Literal, NamedTuple

from rules.thresholds import threshold

LEAST_SCORE = threshold("duplicate_score", 0.5, "The score from which two rows are offered as a merge")


class Verdict(NamedTuple):
    kind: Literal["duplicate", "conflict", "different"]
    # The estimated chance that the rows state one fact; 0 where a guard objects.
    score: float
    reasons: tuple[str, ...] = ()
    # The models on which the score rests; None where it is derived from the words alone.
    model: str | None = None


IDENTICAL = Verdict("duplicate", 1.0, ("identical text",))
