"""Who holds a role of which a person has only one, as in "her dentist, Dr Okafor"."""

import re

from rules.text.verbs import names
from rules.text.words import Passage, read, word_set

_ROLES = {"gp": "doctor", "physician": "doctor", "doctor": "doctor", "manager": "boss", "supervisor": "boss"}
_ROLES |= {"landlady": "landlord", "counsellor": "therapist", "counselor": "therapist", "physio": "physiotherapist"}
_ROLES |= {
    role: role
    for role in word_set("""
        boss dentist therapist landlord accountant hairdresser barber vet physiotherapist psychiatrist cardiologist
        midwife solicitor lawyer mechanic employer husband wife partner boyfriend girlfriend fiance fiancee advisor
        nanny cleaner bank
    """)
}
_ROLE_WORDS = frozenset(_ROLES)
_TITLES = word_set("dr dra doctor mr mrs ms miss prof professor gp")
_NAME = r"(?:(?:Dra?|Mrs?|Ms|Prof)\.? )?[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)?"
_ROLE = rf"(?i:{'|'.join(_ROLES)})"
_WHOSE = r"(?:[Hh]er|[Hh]is|[Tt]heir|[Mm]y|[Oo]ur)"
_KIND = r"(?:(?i:family|regular|usual|own|only|current|line|primary care|long-?time|long-standing) )*"
_HOLDER = re.compile(
    rf"(?:^|\b{_WHOSE} |\bwith ){_KIND}(?P<role>{_ROLE})(?: is|,|:)? (?:called |named )?(?P<name>{_NAME})"
    rf"|(?P<name2>{_NAME})(?:,| is| has been| \() ?{_WHOSE} {_KIND}(?P<role2>{_ROLE})\b"
)


def role_holders(passage: Passage) -> dict[str, frozenset[str]]:
    """By role, the folded words of the holder's name."""
    if _ROLE_WORDS.isdisjoint(passage.vocabulary) or not passage.vocabulary.isdisjoint(_CHANGED):
        return {}
    found = {}
    for match in _HOLDER.finditer(passage.text):
        role = _ROLES.get((match["role"] or match["role2"]).lower())
        name = read(" ".join(names(read(f"by {match['name'] or match['name2']}")))).vocabulary - _TITLES
        if role and name:
            found[role] = name
    return found


_CHANGED = word_set("former old previous ex locum covering substitute temporary")
