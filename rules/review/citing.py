"""Finding the user's own words for a row that lacks evidence."""

from collections import Counter
from dataclasses import dataclass

from rules.evidence.user_turns import cited_folder
from rules.text.words import fold, split_words
from rules.workspace import Workspace
from store.base.progress import Progress
from store.conversations.pointers import parse_pointer, source_of
from store.conversations.turns import Turn

_BEST = 40
_STEM = 5


@dataclass(frozen=True, slots=True)
class Quotable:
    turn: Turn
    source: str
    # The turn's words, ready to be matched.
    folded: str


def quotable_turns(workspace: Workspace, progress: Progress) -> list[Quotable]:
    """Every turn in scope in which the user speaks."""
    logs = workspace.context.logs
    folder = cited_folder(workspace.store)
    return [
        Quotable(turn, source_of(turn, copy.format, folder), _folded(turn.user_words[:2000]))
        for copy in logs.conversations(progress)
        for turn in copy.turns
        if turn.user_words and workspace.lens.sees(turn.scope)
    ]


def closest(turns: list[Quotable], text: str, cited: object = None) -> list[Quotable]:
    """The `cited` turn, then those that share words with `text`, rarest first. Of turns that are alike, one."""
    distinct = list({each.folded: each for each in turns}.values())
    words = _folded(text).split()
    stems = {word[:_STEM] for word in words if len(word) > 3} or set(words)
    scores: Counter[int] = Counter()
    for stem in stems:
        # Scripts without spaces have no word starts to go by.
        holding = [at for at, each in enumerate(distinct) if (f" {stem}" if stem.isascii() else stem) in each.folded]
        scores.update(dict.fromkeys(holding, 1000 // (len(holding) or 1) + 1))
    found = [distinct[at] for at, _ in scores.most_common(_BEST)] if stems else distinct[:_BEST]
    place = (pointer.conversation, pointer.line) if (pointer := parse_pointer(cited)) else None
    own = [each for each in turns if (each.turn.conversation, each.turn.line) == place]
    return [*own, *(each for each in found if each not in own)]


def _folded(text: str) -> str:
    return " " + " ".join(split_words(fold(text)))
