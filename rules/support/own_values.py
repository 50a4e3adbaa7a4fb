"""The part of a turn whose values count for a memory: not those that it takes back, or gives for something else."""

import re

from rules.support.scopes import sentences
from rules.text.amounts import amounts
from rules.text.clocks import names_a_time
from rules.text.dates import ANY_MONTH, DAY_WORDS, dates, weekdays
from rules.text.lists import word_list
from rules.text.words import Passage, read

PART_OF_DAY = re.compile(r"\b(?:(?:this|tomorrow|yesterday|the|\w+day) (morning|afternoon|evening)|tonight)\b")
_DAY = "|".join([*DAY_WORDS, ANY_MONTH, "today", "tomorrow", "noon"])
_ONE = rf"(?:\b(?:at|on|the) )*(?:[€£$]?\d[\w:]*(?:[.,]\d+)*(?: (?:[ap]m|mg|kg)\b)?|\b(?:{_DAY})\b)"
_VALUE = rf"{_ONE}(?: (?:of )?{_ONE}){{0,3}}"
_CHANGING = "|".join(word_list("support.changing").split())
_TAKEN_BACK = re.compile(
    rf"(?:\b(?:instead of|rather than)|(?:^|,|\band|\bis|'s) ?not) {_VALUE}"
    rf"|\b(?P<kept>(?:{_CHANGING})\b[^.,;]{{0,30}}?) from {_VALUE}(?= to\b|[.,;!]|$)"
    rf"|\b(?:was|used to be) {_VALUE}(?=[^.;]{{0,20}}\b(?:but|now)\b)",
    re.IGNORECASE,
)
_JOINT = re.compile(r"(,? (?:and then|and|then) |[,;] )")


def without_taken_back(text: str) -> str:
    """ "At 4, not 3" and "moved from 3 to 4" both leave only the 4."""
    return _TAKEN_BACK.sub(lambda match: match["kept"] or "", text)


def without_others(text: str, memory: Passage) -> str:
    """ "The dentist at 10 and a haircut at 4" has one time for each. A clause on something else loses its value."""
    return "\n".join(_own_clauses(each, memory) for each in sentences(text))


def _own_clauses(sentence: str, memory: Passage) -> str:
    pieces = ["", *_JOINT.split(sentence)]
    clauses = [(joint, read(clause)) for joint, clause in zip(pieces[::2], pieces[1::2], strict=True)]
    own = {sort for _, each in clauses if matter_of(each) & memory.stems for sort in _sorts(each)}

    def is_another(joint: str, clause: Passage) -> bool:
        # After a mere comma, one word is a detail, as in "at 9, doors at 8".
        has_a_matter = len(matter_of(clause)) > (joint == ", ") and not matter_of(clause) & memory.stems
        return has_a_matter and bool(_sorts(clause)) and _sorts(clause) <= own

    return "".join(joint + each.text for joint, each in clauses if not is_another(joint, each))


def matter_of(clause: Passage) -> frozenset[str]:
    """The stems of its words, without its days, times and numbers."""
    return frozenset(each for each in read(re.sub(_ONE, " ", clause.figures)).stems if each.isalpha())


def _sorts(clause: Passage) -> set[str]:
    has_time = names_a_time(clause) or PART_OF_DAY.search(clause.folded)
    found = {"time": has_time, "day": dates(clause) or weekdays(clause), "amount": amounts(clause) and not has_time}
    return {sort for sort, each in found.items() if each}
