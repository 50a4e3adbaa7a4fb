"""What the judge is given, and what it answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from store.model.provenance import Label, Provenance


@dataclass(frozen=True, slots=True)
class Said:
    """A user's turn, or a bare quote."""

    words: str
    # What the assistant said just before, which a short answer leans on.
    before: str = ""
    time: datetime | None = None
    # In a group chat, the name of a sender who is not the user.
    other_sender: str | None = None
    # `before` is the user's own, as when they send two messages in a row.
    goes_on: bool = False


class Kind(StrEnum):
    CONTRADICTED = "contradicted"
    OTHER_PERSON = "other_person"
    NOT_ASSERTED = "not_asserted"
    UNSUPPORTED = "unsupported"
    OTHER_LANGUAGE = "other_language"


class Support(StrEnum):
    SUPPORTED = "supported"
    NOT_CHECKED = "not_checked"
    # The lower band, which is no finding.
    DOUBTFUL = "doubtful"
    NOT_SUPPORTED = "not_supported"

    @property
    def caption(self) -> str:
        captions = ("supports the row", "support not checked", "may not support the row", "does not support the row")
        return captions[list(Support).index(self)]


@dataclass(frozen=True, slots=True)
class Judgement:
    support: Support
    # One sentence, with secrets masked.
    reason: str
    kind: Kind | None = None
    # The sentence of the memory that is at fault.
    sentence: str = ""
    # The words that disagree, as the memory and the turn spell them.
    written: tuple[str, ...] = ()
    spoken: tuple[str, ...] = ()
    # The column at fault, and corrected values by column where the turn determines them.
    field: str | None = None
    corrected: tuple[tuple[str, str], ...] = ()
    # Where a model judged: its name, and the chance that the memory is not supported.
    model: str | None = None
    chance: float | None = None
    # The turn is on another matter altogether.
    is_unrelated: bool = False

    @property
    def is_fault(self) -> bool:
        return self.support is Support.NOT_SUPPORTED

    @property
    def is_plain_fault(self) -> bool:
        """The turn has words that show it. A wish turned into a fact outside the title is also a matter of tone."""
        is_hardened = self.kind is Kind.NOT_ASSERTED and self.field != "title"
        is_shown = bool(self.spoken) or self.kind is Kind.OTHER_PERSON or self.is_unrelated
        return self.is_fault and is_shown and not is_hardened

    @property
    def gravity(self) -> tuple[int, float]:
        """Sorts the worst last."""
        return list(Support).index(self.support), 1 if self.chance is None else self.chance

    @property
    def confidence(self) -> float | None:
        if self.chance is None:
            return None
        return round(1 - self.chance if self.support is Support.SUPPORTED else self.chance, 2)

    @property
    def provenance(self) -> Provenance:
        if self.model:
            return Provenance(Label.ML_INFERRED, model=self.model, confidence=self.confidence)
        return Provenance(Label.DERIVED, derived_from="rule X6")

    def to_json(self) -> dict[str, Any]:
        return {
            "result": self.support.value,
            "kind": self.kind and self.kind.value,
            "reason": self.reason,
            "row_words": list(self.written),
            "turn_words": list(self.spoken),
            "provenance": self.provenance.to_json(),
        }


SUPPORTED = Judgement(Support.SUPPORTED, "The user's words bear it out.")


def places_of(words: Iterable[str], text: str) -> tuple[tuple[int, int], ...]:
    """Where the words that disagree stand in a text, for highlighting."""
    patterns = (rf"(?<!\w){re.escape(each)}(?!\w)" for each in words)
    return tuple(sorted(match.span() for each in patterns for match in re.finditer(each, text, re.IGNORECASE)))
