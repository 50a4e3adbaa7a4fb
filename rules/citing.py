"""Finding the user's own words for a row that lacks evidence."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from rapidfuzz import fuzz, process, utils

from rules.workspace import Workspace
from store.conversations.pointers import source_of
from store.conversations.turns import Turn
from store.progress import Progress

_BEST = 40


@dataclass(frozen=True, slots=True)
class Quotable:
    turn: Turn
    source: str
    # The turn's words, ready to be matched.
    folded: str


def quotable_turns(workspace: Workspace, progress: Progress) -> list[Quotable]:
    """Every turn in scope in which the user speaks."""
    logs = workspace.context.logs
    folder = str(PurePosixPath(logs.folder)) if logs.folder and logs.folder.name == "sessions" else "/sessions"
    return [
        Quotable(turn, source_of(turn, copy.format, folder), utils.default_process(turn.user_words[:2000]))
        for copy in logs.conversations(progress)
        for turn in copy.turns
        if turn.user_words and workspace.lens.sees(turn.scope)
    ]


def closest(turns: list[Quotable], text: str) -> list[Quotable]:
    wanted = utils.default_process(text)
    if not wanted:
        return turns[:_BEST]
    found = process.extract(wanted, [each.folded for each in turns], scorer=fuzz.token_set_ratio, limit=10 * _BEST)
    stems = {word[:5] for word in wanted.split() if len(word) > 3} or {wanted}
    found.sort(key=lambda match: -sum(stem in match[0] for stem in stems))
    return [turns[index] for _, _, index in found[:_BEST]]
