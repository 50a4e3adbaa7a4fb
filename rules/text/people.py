"""Who a text is about: relatives, names, owners, and who holds a role, as in "her dentist, Dr Okafor"."""

import re

from rules.text.dates import MONTHS, WEEKDAYS
from rules.text.lists import word_groups, word_list, word_set
from rules.text.words import FUNCTION_WORDS, Passage, once, read

# Each word for a relation, with its plain name: "mum" is "mother".
RELATIVES = word_groups(word_list("people.relatives"))
UNSPECIFIED_RELATIVES = word_set(word_list("people.unspecified"))
RELATIONS = frozenset([*RELATIVES, *UNSPECIFIED_RELATIVES, *word_list("people.others").split()])
_ROLES = word_groups(word_list("people.roles"))
_TITLES = word_set(word_list("people.titles"))
_NOT_THE_HOLDER = word_set(word_list("people.not_the_holder"))
_NOT_NAMES = FUNCTION_WORDS | MONTHS.keys() | WEEKDAYS.keys() | {f"{day}s" for day in WEEKDAYS}
_NOT_OWNERS = _NOT_NAMES | word_set(word_list("people.not_owners"))

_CAPITALISED = re.compile(r"(?<![\w'’])[^\W\d_a-z][^\W\d_]+")
_OWNER = re.compile(r"\b([^\W\d_]+)(?:'s\b|(?<=s)'(?= ))")
_NAME = r"(?:(?:Dra?|Mrs?|Ms|Prof)\.? )?[A-ZÀ-Þ][\w-]{1,40}(?: [A-ZÀ-Þ][\w-]{1,40})?"
_ROLE = rf"(?i:{'|'.join(_ROLES)})"
_WHOSE = r"(?:[Hh]er|[Hh]is|[Tt]heir|[Mm]y|[Oo]ur)"
_KIND = r"(?:(?i:family|regular|usual|own|only|current|line|primary care|long-?time|long-standing) ){0,3}"
_HOLDER = re.compile(
    rf"(?:^|\b{_WHOSE} |\bwith ){_KIND}(?P<role>{_ROLE})(?: is|,|:)? (?:called |named )?(?P<name>{_NAME})"
    rf"|(?P<name2>{_NAME})(?:,| is| has been| \() ?{_WHOSE} {_KIND}(?P<role2>{_ROLE})\b"
)


@once
def role_holders(passage: Passage) -> dict[str, frozenset[str]]:
    """By role, the folded words of the holder's name."""
    if _ROLES.keys().isdisjoint(passage.vocabulary) or not passage.vocabulary.isdisjoint(_NOT_THE_HOLDER):
        return {}
    found = {}
    for match in _HOLDER.finditer(passage.text):
        role = _ROLES.get((match["role"] or match["role2"]).lower())
        name = read(" ".join(names(read(f"by {match['name'] or match['name2']}")))).vocabulary - _TITLES
        if role and name:
            found[role] = name
    return found


@once
def names(passage: Passage) -> list[str]:
    """Capitalised words that do not start a sentence, in lower case."""
    found = []
    for match in _CAPITALISED.finditer(passage.text):
        before = passage.text[max(0, match.start() - 20) : match.start()].rstrip(" \"'“‘([")
        starts_a_sentence = not before or (before[-1] in ".!?\n" and not re.search(r"\b(?:Dra?|Mrs?|Ms|St)\.$", before))
        if match[0][0].isupper() and not starts_a_sentence and match[0].lower() not in _NOT_NAMES:
            found.append(match[0].lower())
    return found


def owner(passage: Passage) -> str | None:
    """Whose it is, where that is said, as in "Tiago's passport"."""
    if "'" not in passage.folded:
        return None
    return next((each[1] for each in _OWNER.finditer(passage.folded) if each[1] not in _NOT_OWNERS), None)
