"""A short summary of a conversation, made of its own sentences."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rules.text.lists import word_list
from rules.text.words import Passage, Stems
from store.base.progress import Progress
from store.conversations.turns import Turn
from store.model.prose import SENTENCE_END
from store.model.provenance import Label, Provenance

PROVENANCE = Provenance(Label.DERIVED, derived_from="sentences picked from the conversation")
_PLEASANTRIES = Stems(word_list("grammar.pleasantries"))
_MOST_SENTENCES = 3
_LONGEST = 240
_SENTENCES_READ_PER_TURN = 20


@dataclass(frozen=True, slots=True)
class Extract:
    line: int
    actor: str
    text: str


def summarise(turns: Sequence[Turn], cited_lines: Collection[int], progress: Progress) -> list[Extract]:
    """Picks the sentences that cover most of what recurs, favouring the user and the turns that memories cite."""
    sentences = [
        (turn, sentence.strip(), Passage(sentence).stems - _PLEASANTRIES())
        for turn in progress.track(turns, "Summarising")
        for sentence in SENTENCE_END.split(turn.words, _SENTENCES_READ_PER_TURN)
        if sentence.strip()
    ]
    # A stock phrase that is repeated word for word counts once.
    distinct = {stems for _, _, stems in sentences}
    weights = {stem: 1 + math.log(count) for stem, count in Counter(s for each in distinct for s in each).items()}

    def worth(place: int) -> float:
        turn, sentence, stems = sentences[place]
        favour = (3 if turn.actor == "user" else 1) * (3 if turn.line in cited_lines else 1)
        return (
            favour
            / (2 if sentence.endswith("?") else 1)
            * sum(weights[stem] for stem in sorted(stems))
            / math.sqrt(len(stems) + 4)
        )

    picked: dict[int, float] = {}
    while len(picked) < min(_MOST_SENTENCES, len(sentences)):
        best = max(
            (place for place in progress.track(range(len(sentences)), "Summarising") if place not in picked), key=worth
        )
        if picked and worth(best) <= max(picked.values()) / 6:
            break
        picked[best] = worth(best)
        weights |= dict.fromkeys(sentences[best][2], 0.0)
    chosen = (sentences[place] for place in sorted(picked))
    return [Extract(turn.line, turn.actor, _shortened(sentence)) for turn, sentence, _ in chosen]


def _shortened(sentence: str) -> str:
    return sentence if len(sentence) <= _LONGEST else sentence[: _LONGEST - 1].rstrip() + "…"
