"""What was concluded about two rows."""

from typing import Literal, NamedTuple

from rules.base.thresholds import threshold

LEAST_SCORE = threshold("duplicate_score", 0.5, "The score from which two rows are offered as a merge")
# Below this score, a merge is worth a second opinion.
DOUBTFUL_BELOW = 0.75


class Verdict(NamedTuple):
    kind: Literal["duplicate", "conflict", "different"]
    # The estimated chance that the rows state one fact; 0 where a guard objects.
    score: float
    reasons: tuple[str, ...] = ()
    # The models on which the score rests; None where it is derived from the words alone.
    model: str | None = None
    # False where no single piece of evidence confirms the score: two facts on one topic are broadly alike too.
    is_borne_out: bool = True

    @property
    def is_doubtful(self) -> bool:
        return self.score < DOUBTFUL_BELOW or not self.is_borne_out


IDENTICAL = Verdict("duplicate", 1.0, ("identical text",))


class Objection(NamedTuple):
    """A guard's reason why two rows are no duplicates."""

    reason: str
    # The rows are about one thing, and cannot both be true.
    is_conflict: bool = False


def against(one: str, other: str, *, is_conflict: bool = False) -> Objection:
    return Objection(f"{one[:40]} against {other[:40]}", is_conflict)
