"""The pair of texts that the model is given: what the user said, and the memory as they would say it."""

from collections.abc import Sequence

from rules.support.claims import Claim
from rules.support.judgement import Said
from rules.support.scopes import sentences, sets_a_scene
from rules.text.words import read

_LONGEST_TURN, _OPENING, _LONGEST_BEFORE, _LONGEST_MEMORY = 480, 100, 160, 360
# A turn of so few words may be only an answer.
_SHORT = 6


def pair_of(claims: Sequence[Claim], said: Said) -> tuple[str, str]:
    memory = " ".join(each.passage.text for each in claims)[:_LONGEST_MEMORY]
    wanted, turn = roots(memory), _nearest_part(" ".join(read(said.words).text.split()), roots(memory))
    before = " ".join(sentences(said.before[-400:])[-2:])[-_LONGEST_BEFORE:]
    is_an_answer = before.endswith("?") and not said.goes_on and len(read(turn).words) <= _SHORT
    leans_on_it = (wanted - roots(turn)) & roots(before) or is_an_answer or sets_a_scene(said)
    if not (before and leans_on_it):
        return turn, memory
    return f"{before.rstrip('.')}. {turn}" if said.goes_on else f'You said "{before}" I said: {turn}', memory


def roots(text: str) -> set[str]:
    """Shorter than stems, so that "allergic" meets "allergies"."""
    return {each[:5] for each in read(text).stems}


def _nearest_part(turn: str, wanted: set[str]) -> str:
    """Of a long turn, the stretch on the memory's matter, and the opening, which may say whose text it is."""
    if len(turn) <= _LONGEST_TURN:
        return turn
    room = _LONGEST_TURN - _OPENING
    starts = [max(0, turn.find(each) - room // 4) for each in sentences(turn)]
    start = min(max(starts, key=lambda at: len(wanted & roots(turn[at : at + room]))), len(turn) - room)
    return turn[:_LONGEST_TURN] if start <= _OPENING else f"{turn[:_OPENING]} … {turn[start : start + room]}"
