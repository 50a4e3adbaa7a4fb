"""A summary's tone against what the user said. `tests/tools/fit_tone.py` fits the weights."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.shared.likeness import ModelScore
from rules.checks.shared.reading import quotes_of, summary_of, title_of
from rules.evidence.grounds import judge_row
from rules.models.heads import Heads
from rules.models.models import Models
from rules.text.english import is_english
from rules.text.words import Passage, read
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

HEADS = Heads(Path(__file__).with_name("tone.json"))
LEAST_CHANCE = threshold("tone_chance", 0.3, "3.3: how likely it must be that a summary changes the user's tone")
# No rule reads it. It stays so that a settings file which sets it still loads.
BRIGHTER = threshold("summary_brightening", 0.15, "No effect; see tone_chance")

FAULTS = {
    "softened": "It makes light of what the user said",
    "opinion": "It adds the writer's own opinion to what the user said",
    "hardened": "It is more decided than what the user said",
    "exaggerated": "It is stronger than what the user said",
}
_VERB_FIRST = re.compile(r"(?!His\b)(?:\w+(?:s|ed)|Had|Will|Cannot|Can)\b")
# The entailment model's answers that speak most for a fault: a sure contradiction, and surely neither.
_WORST_ANSWERS = ((1, 0, 0), (0, 0, 1))


def is_reworded(said: Passage, written: Passage) -> bool:
    """A summary that is mostly in the user's own words keeps their tone."""
    return 3 * len(written.stems - said.stems) > len(written.stems)


def entailment_of(said: Passage, written: Passage, models: Models) -> Sequence[float]:
    """The model learned from whole sentences, and "Dreads Mondays" lacks its subject."""
    text = written.text
    claim = f"She {text[0].lower()}{text[1:]}" if _VERB_FIRST.match(text) else text
    return list(map(float, models.entail([(said.text, claim)])[0]))


def features(said: Passage, written: Passage, entailment: Sequence[float], models: Models) -> NDArray[np.float64]:
    """A constant, the embeddings of both texts and of the words added, how much is added, and the entailment."""
    import numpy as np

    stems = written.stems - said.stems
    quote, summary, added = models.embed([said.text, written.text, " ".join(written.words_for(stems))])
    new = len(stems)
    chances = np.clip(entailment, 1e-3, 1 - 1e-3)
    sizes = [new / len(written.stems), min(new, 5) / 5, quote @ summary]
    return np.concatenate([[1.0], quote, summary, 0.6 * added, sizes, np.log(chances / (1 - chances)) / 10])


def _likeliest(said: Passage, written: Passage, entailment: Sequence[float], models: Models) -> tuple[float, str]:
    chances = HEADS.chances(features(said, written, entailment, models))
    return max((chance, fault) for fault, chance in chances.items())


def _unavailable(context: Context) -> str | None:
    models = context.models
    if not models.is_loaded:
        return None
    if not models.can_entail:
        return "tone is judged by the models, and they are not loaded"
    return None if HEADS.suit(models) else "tone is judged only with the default embedding model"


def compared(row: Row) -> tuple[Passage, Passage] | None:
    """All that the user said and the row's summary or description, if it is worth weighing."""
    written = title_of(row) if row.table is Table.HISTORY else summary_of(row)
    said = read("\n".join(each.text for each in quotes_of(row)))
    is_weighed = said.words and is_reworded(said, written) and is_english(said) and is_english(written)
    return (said, written) if is_weighed else None


@row_rule(
    "3.3",
    "Faithful summary",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("title", "summary", "description", "evidence"),
    about_truth=True,
    reads_logs=True,
    unavailable=_unavailable,
    not_for=[RowKind.UNCITED],
    fix="Rewrite it to say what the user said, as strongly as they said it and no more.",
)
def no_editorialising(row: Row, context: Context) -> Iterator[Flag]:
    """A summary keeps the user's meaning and tone. It does not soften, cheer up, pass judgement or turn a passing
    thought into a decision. A row with no quote cannot be compared.

    Bad: "Exploring new directions at work", for "I think they're about to sack me".
    Good: "Expects to be sacked".
    """
    models, least = context.models, context.settings.threshold(LEAST_CHANCE)
    if not models.can_entail or not (pair := compared(row)):
        return
    # Where X6 can point to the words that disagree, the fault is not one of tone.
    if "X6" not in context.settings.rules.disabled and judge_row(row, context).is_plain_fault:
        return
    # Entailment is slow, so it is asked for only where its answer could matter.
    if all(_likeliest(*pair, answer, models)[0] < least for answer in _WORST_ANSWERS):
        return
    entailment = entailment_of(*pair, models)
    chance, fault = _likeliest(*pair, entailment, models)
    if chance >= least and entailment[1] < 0.5:
        flag = Flag(
            f"{FAULTS[fault]}: {excerpt(pair[0].text)}.", "description" if row.table is Table.HISTORY else "summary"
        )
        yield ModelScore(models.embedding_name, chance).supporting(flag)
