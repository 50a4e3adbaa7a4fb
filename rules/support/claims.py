"""A memory's sentences, put in the first person so that they can be held against what the user said."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from rules.text.amounts import Amount, amounts
from rules.text.clocks import Clock, clocks
from rules.text.dates import Date, dates
from rules.text.lists import word_list
from rules.text.people import RELATIONS, names
from rules.text.phrases import Phrases
from rules.text.relative_dates import relative_dates
from rules.text.verbs import (
    AUXILIARIES,
    BASES,
    PRESENT_VERBS,
    could_be_finite,
    ends_like_present,
    is_past,
    opening,
    third_person,
)
from rules.text.words import FUNCTION_WORDS, Passage, fold, read

_MOST_SENTENCES = 6
_NO_NAMES = FUNCTION_WORDS | RELATIONS | BASES
_NOTES = Phrases(word_list("support.notes"))
_LEAD_IN = r"(?i:,? ?(?:\b(?:on|at|in|from|to|until|since|by|for) )?(?:\w+day,? )?|[–-])"
_FIRST_PERSON = {"is": "am", "has": "have", "does": "do", "goes": "go", "isn't": "am not", "doesn't": "don't"}
_OPENERS = frozenset(["cannot", "can't", "won't", "don't", "doesn't", "didn't", "isn't", "hasn't", "used"])
_ADVERB = re.compile(r"(?:(?:no longer|never|always|often|still|also|now|just|once|sometimes|\w{3,}ly) )*", re.I)
_ADJECTIVE = re.compile(
    r"(?:not )?(?:\w+ing|\w+(?:ic|id|ant|ent|ous|able|ive|en|ate)(?= (?:to|of|in|about|on)\b))\b", re.I
)
_NAME = re.compile(r"([A-ZÀ-Þ][^\W\d_]+)(?:(['’]s)| (\S+))")
_PRONOUN = re.compile(r"\b(?:(s?he) (\w+)|(his|her|their)\b(?= (\w+))|(herself|himself))", re.IGNORECASE)


class Claim(NamedTuple):
    # The sentence as the memory has it, and as the user would say it.
    written: str
    passage: Passage
    # Its subject is the user.
    is_personal: bool
    # It opens with a name that was taken for the user's only because the turn does not have it.
    is_guess: bool
    # It follows the memory's first sentence.
    is_detail: bool = False
    # That sentence names somebody else, of whom this one may be said.
    is_of_another: bool = False


def claims(text: str, user: str | None, said: Passage, is_a_name: Callable[[str], bool]) -> list[Claim]:
    sentences = [each.text.rstrip(".") for each in read(text).sentences() if each.stems and not _NOTES.search(each)]
    if not sentences:
        return []
    first = _claim(sentences[0], user, said, is_a_name)
    opens_with = read(first.passage.text.replace("'s", " is").replace("’s", " is"))
    name = leading_name(opens_with.text)
    has_another = not RELATIONS.isdisjoint(opens_with.vocabulary) or bool(name and is_a_name(name))
    # After a label such as "Pottery class", "Starts in May" is not said of the user.
    details = (_claim(each, user, said, is_a_name, first.is_personal) for each in sentences[1:_MOST_SENTENCES])
    if has_another or names(opens_with):
        # "She is 21" may then go on about that person.
        details = (
            each._replace(passage=read(f"{_without_values(each.written, said)}."), is_personal=False)
            if (has_another and not first.is_personal) or _has_the_turns_pronoun(each.written.partition(" ")[0], said)
            else each
            for each in details
        )
    return [first, *(each._replace(is_detail=True, is_of_another=has_another) for each in details)]


def _has_the_turns_pronoun(text: str, said: Passage) -> bool:
    """The user's own "he" or "she" is somebody else."""
    return bool(read(text).vocabulary & said.vocabulary & {"he", "she"})


def leading_name(text: str) -> str | None:
    """The first word, if it stands as a name does: before a verb, or with 's."""
    match = _NAME.match(text)
    if not match or (first := fold(match[1])) in _NO_NAMES or _is_verb(text):
        return None
    following = _after_adverbs(text[match.end(1) :].lstrip()).partition(" ")[0]
    return match[1] if not _ADVERB.fullmatch(f"{first} ") and (match[2] or could_be_finite(following)) else None


def _claim(
    written: str, user: str | None, said: Passage, is_a_name: Callable[[str], bool], implies_me: bool = True
) -> Claim:
    guess = None if user else leading_name(written)
    if guess and (read(guess).stems & said.stems or not is_a_name(guess)):
        guess = None
    aliases = "|".join(["(?:the )?user", *(re.escape(each) for each in (user, guess) if each)])
    text = re.sub(rf"\b(?:{aliases})['’]s\b", "my", _without_values(written, said), flags=re.IGNORECASE)
    if subject := re.match(rf"(?:{aliases}|s?he)\b ", text, re.IGNORECASE):
        text = _said_by_me(text[subject.end() :])
    elif implies_me and _is_verb(text):
        text = _said_by_me(text[0].lower() + text[1:])
    elif implies_me and _ADJECTIVE.match(text) and not any(word in AUXILIARIES for word in read(text).words[:5]):
        text = f"I am {text[0].lower()}{text[1:]}"
    is_personal = read(text).words[:1] == ["i"]
    text = re.sub(rf"\b(?:{aliases})\b", "me", text, flags=re.IGNORECASE)
    if (is_personal or re.match("(?:her|his|their) ", text, re.IGNORECASE)) and not _has_the_turns_pronoun(text, said):
        text = _PRONOUN.sub(_my_pronoun, text)
    elif text.startswith("my ") and "him" not in said.vocabulary:
        # As in "John's family motivates him".
        text = re.sub(r"\bhim\b", "me", text)
    return Claim(written, read(f"{text[0].upper()}{text[1:]}."), is_personal, bool(guess))


def _without_values(written: str, said: Passage) -> str:
    """Without the days, times and measures that the turn gives in another form, which a model would dispute."""
    claim = read(written)
    is_dated = dates(said) or relative_dates(said, date(2000, 1, 1))
    values: list[Date | Clock | Amount] = [
        *(dates(claim) if is_dated else ()),
        *(each for each in clocks(claim) if each.is_marked and clocks(said)),
    ]
    if units := {each.unit for each in amounts(said)} - {""}:
        values += [each for each in amounts(claim) if each.unit not in ("", "time", *units)]
    for words in {claim.written(each.start, each.end) for each in values}:
        if words.lower() not in said.text.lower():
            written = re.sub(rf"{_LEAD_IN}(?<![\w:]){re.escape(words)}(?![\w:])", "", written)
    return written.strip(" ,") if read(written).stems else claim.text


def _after_adverbs(text: str) -> str:
    return text[match.end() :] if (match := _ADVERB.match(text)) else text


def _is_verb(text: str) -> bool:
    """Does it open with a verb whose subject is left out?"""
    first, second, *_ = [*fold(_after_adverbs(text)).split(), "", ""]
    if ends_like_present(first) and first not in AUXILIARIES and third_person(second) in PRESENT_VERBS:
        # A plural and its verb, as in "Orders come by post".
        return False
    if first in AUXILIARIES or first in _OPENERS or (opening(read(first)).present and second not in AUXILIARIES):
        return True
    if not second or second in AUXILIARIES or first in RELATIONS or first.removesuffix("s") in RELATIONS:
        return False
    return first.isalpha() and (is_past(first) or (ends_like_present(first) and not ends_like_present(second)))


def _said_by_me(predicate: str) -> str:
    rest = _after_adverbs(predicate)
    verb, _, after = rest.partition(" ")
    after = re.sub(r"(?:(?<= and )|(?<= but ))[a-z]+s\b(?= )", _joined_verb, after)
    return f"I {predicate.removesuffix(rest)}{_first_person(verb)} {after}".rstrip()


def _joined_verb(match: re.Match[str]) -> str:
    is_verb = match[0] in _FIRST_PERSON or match[0] in PRESENT_VERBS or opening(read(match[0])).present
    return _first_person(match[0]) if is_verb else match[0]


def _first_person(verb: str) -> str:
    if verb in _FIRST_PERSON or verb == "was" or not ends_like_present(verb):
        return _FIRST_PERSON.get(verb, verb)
    return opening(read(verb)).present or re.sub(r"(?<=..)ies$", "ys", re.sub(r"(ss|sh|ch|x)es$", r"\1s", verb))[:-1]


def _my_pronoun(match: re.Match[str]) -> str:
    if match[1]:
        return f"I {_first_person(match[2])}"
    if match[5]:
        return "myself"
    return "me" if match[3].lower() == "her" and match[4] in FUNCTION_WORDS - {"own"} else "my"
