"""What a statement about a person rules out: "is vegetarian" rules out a steak, and "left the choir" a rehearsal."""

import re
from dataclasses import dataclass

from rules.text.lists import alternatives, word_list, word_set, word_table
from rules.text.people import RELATIONS
from rules.text.phrases import Phrases
from rules.text.words import FUNCTION_WORDS, Passage, Stems, read, stem

_KINDS = [
    (Phrases(claim), Stems(things))
    for claim, things in (each.split("|") for each in word_table("denials.ruled_out").values())
]
_ENDED = (
    r"no longer|quit|(?:gave|given) up|stopped|left|cancell?ed|dropped(?: out of)?|sold|(?:done|finished|through) with"
    r"|(?:resigned|retired) from"
)
_DENIAL = re.compile(rf"\b(?:(?P<ended>{_ENDED})|never|not|no|refuses to)\b(?P<rest>[^.;:!?(]{{1,120}})")
_LIMITED = re.compile(
    rf"\b(?:{alternatives('denials.limits')}"
    r"|(?:on|at|in|with|to|for) (?!all\b|principle|good\b|years|(?:her|his|their) life|\d{4}|the \w{1,40}$))"
)
_OBJECT_END = re.compile(
    r"\b(?:in|on|at|for|since|because|due|after|last|any ?more|besides|apart|other than|but|so|as|with|years?)\b"
)
_EMPTY_VERBS = Stems(word_list("denials.empty_verbs"))
_ATTITUDES = Stems(word_list("denials.attitudes"))
_EXCEPTS = Phrases(word_list("denials.excepts"))
_CUES = word_set(word_list("denials.cues"))
_ANY_KIND = Phrases(word_list("denials.any_kind"))
_PAIRED_CUES = frozenset({"allergic", "work", "works", "died", "passed"})
_PAIRED = [
    (re.compile(r"(?:is )?(?:\w{1,20}ly )?allergic to (\w{1,40})$"), Stems("eat drink snack"), False),
    (
        re.compile(r"(?:never|(?:does|will) not) works? (?:on )?(\w{1,6}days|weekends|nights)$"),
        Stems("shift work"),
        False,
    ),
    (
        re.compile(r"(?:her |his |their )?(father|mother|dad|mum|mom|husband|wife) (?:died|passed away)\b"),
        Stems("lunch dinner call phone ring visit"),
        True,
    ),
]


@dataclass(frozen=True, slots=True)
class Denial:
    # Each is a set of stems that, standing together in another row, go against it.
    ruled_out: frozenset[frozenset[str]]
    # It was once otherwise, so only what is later can contradict it.
    has_ended: bool


def denial(title: Passage, summary: Passage) -> Denial | None:
    """For a statement whose title denies something of the user. Its summary may name more of the same."""
    if in_pairs := _ruled_out_in_pairs(title):
        return in_pairs
    if title.vocabulary.isdisjoint(_CUES) and not _ANY_KIND.search(title):
        return None
    is_about_a_relation = not RELATIONS.isdisjoint(title.words[:2]) and title.words[0] not in ("no", "only")
    if is_about_a_relation or title.words[1:2] == ["s"]:
        return None
    match = _DENIAL.search(title.folded)
    if match and len(read(title.folded[: match.start()]).stems - _EMPTY_VERBS()) > 1:
        match = None
    if match and not match["ended"] and _LIMITED.search(match["rest"]) and not _EXCEPTS.search(title):
        return None
    ruled_out = {frozenset({each}) for each in ruled_out_by_kind(title)}
    if ruled_out and (_EXCEPTS.search(title) or _EXCEPTS.search(summary)):
        ruled_out -= {frozenset({each}) for each in title.stems | summary.stems}
    elif match:
        ruled_out |= _objects(match["rest"])
        if (
            ruled_out
            and (more := _DENIAL.match(summary.folded))
            and not more["ended"]
            and not _LIMITED.search(more["rest"].split(",")[0])
        ):
            ruled_out |= _objects(more["rest"])
    has_ended = bool(match and match["ended"]) or not {"since", "now", "anymore", "sober"}.isdisjoint(
        title.vocabulary | summary.vocabulary
    )
    return Denial(frozenset(ruled_out), has_ended) if ruled_out else None


def _ruled_out_in_pairs(title: Passage) -> Denial | None:
    """Statements that rule out only some things to do with a food, a day or a person."""
    if title.vocabulary.isdisjoint(_PAIRED_CUES):
        return None
    for pattern, doings, has_ended in _PAIRED:
        if (match := pattern.match(title.folded)) and not ruled_out_by_kind(title):
            return Denial(frozenset(frozenset({stem(match[1]), each}) for each in doings()), has_ended)
    return None


def ruled_out_by_kind(statement: Passage) -> set[str]:
    return {each for claim, things in _KINDS if claim.search(statement) for each in things()}


def _objects(rest: str) -> set[frozenset[str]]:
    words = [word for word in read(rest).words if word not in FUNCTION_WORDS]
    if not words or stem(words[0]) in _ATTITUDES():
        return set()
    named = _OBJECT_END.split(rest.split(", on ")[0])[0]
    things = (read(part).stems - _EMPTY_VERBS() for part in re.split(r",| or | nor | and ", named)[:4])
    return {frozenset(thing) for thing in things if 0 < len(thing) <= 3}
