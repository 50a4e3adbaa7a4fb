"""F7: a factoid's category and domain."""

import difflib
import re
from collections.abc import Iterator, Sequence

from rules.base.finding import Flag, Severity
from rules.checks.factoids.sentence import LONGEST
from rules.checks.factoids.standard import Standard, factoid_rule
from rules.text.lists import alternatives
from rules.text.people import RELATIONS
from store.base.wording import excerpt, listed
from store.model.extracted import Item

COACHING = "coaching"
_PREFERENCE = re.compile(
    r"(?i)\b(?:prefer\w*|likes?|loves?|wants?|needs?|appreciates?|values?|welcomes?|expects?|dislikes?|hates?|enjoys?"
    r"|resents?|favou?rs?|responds?|reacts?|thrives?|benefits?|finds?|asks? for|works? best|does best|learns? best"
    r"|motivated|put off|discouraged|open to|receptive)\b"
)
_GUIDANCE = re.compile(
    r"(?i)\b(?:(?:his|her|their|a|the"
    r"|from)(?<!to the) (?:\w+ )?coach(?:es)?\b(?! (?:trip|tour|journey|holiday|station|seat))"
    rf"|{alternatives('factoids.guidance')}"
    r"|pep talks?|nudges?|check-ins?|(?:gentle|firm|daily|frequent|regular) reminders|praise|constructive criticism"
    r"|sugar-?coat\w*|suggestions|recommendations|explanations|(?:action|next) steps|motivational"
    r"|(?:open|probing|reflective)\S* questions"
    r"|(?:each|every|a|the|his|her|their) (?:session|conversation|chat)s? (?:to|that)"
    r"|(?:short\w*|brief|long\w*) (?:replies|answers)"
    r"|(?:direct|blunt|gentle|warm|friendly|formal|casual|supportive) (?:tone|communication|language|approach)"
    rf"|(?:be|being|when) (?:\w+ly )?(?:{alternatives('factoids.coached')}))"
)
# Guidance from or for someone else, or a coach who teaches a sport.
_ELSEWHERE = re.compile(
    r"(?i)\b(?:giv(?:e|es|ing)|offer(?:s|ing)?) (?:\w+ ){0,2}(?:advice|feedback)"
    r"|(?:become|becoming|as|be) an? (?:\w+ )?coach|(?:likes|loves|enjoys|wants to start) coaching"
    r"|(?:financial|legal|medical|tax|book|film|restaurant) (?:advice|recomm)"
    r"|(?:football|soccer|tennis|swim\w{0,5}|running|rugby|basketball|hockey"
    r"|vocal|singing|team's|son's|daughter's) coach"
    r"|(?:from|by|with|of)"
    rf" (?:\w+ ){{0,2}}(?:(?:{'|'.join(sorted(RELATIONS))})s?\b"
    r"|parent|doctor|client|customer|student|teacher|editor|stranger|in-law|famil)"
    r"|\w's (?:advice|encouragement|feedback)|at work"
)


def is_coaching_preference(text: str) -> bool:
    text = text[:LONGEST]
    return bool(_PREFERENCE.search(text) and _GUIDANCE.search(text) and not _ELSEWHERE.search(text))


@factoid_rule(
    "F7",
    "Category and domain",
    Severity.MEDIUM,
    fix="Choose from the list.",
    unavailable=lambda context: None if context.settings.categories else "no category list is set (--categories)",
)
def filed(item: Item, standard: Standard) -> Iterator[Flag]:
    """The category and the domain come from their lists, and a preference about how to be coached has the category
    coaching. Without `domains` in the settings, the standard's own list applies.

    Bad: "Noor likes blunt feedback." in preferences
    Good: "Noor likes blunt feedback." in coaching
    """
    category = item.word("category")
    coaching = next((name for name in standard.categories if name.casefold() == COACHING), None)
    if coaching and category.casefold() != COACHING and category and is_coaching_preference(item.text):
        yield Flag(
            f"It is a coaching preference, filed under {excerpt(category)}.",
            certainty="likely" if category in standard.categories else "certain",
            field="category",
            fix=f"Set the category to {coaching}.",
            instead=(item.with_values(category=coaching),),
        )
    else:
        yield from _in_list(item, "category", standard.categories)
    yield from _in_list(item, "domain", standard.domains)


def _in_list(item: Item, key: str, allowed: Sequence[str]) -> Iterator[Flag]:
    """A missing value is F10's to report."""
    value = item.word(key)
    if not value or value in allowed:
        return
    message = f"The {key} {excerpt(value)} is not in the list."
    by_folded = {name.casefold(): name for name in allowed}
    if close := difflib.get_close_matches(value[:100].casefold(), by_folded, n=1, cutoff=0.85):
        meant = by_folded[close[0]]
        yield Flag(message, field=key, fix=f"Set the {key} to {meant}.", instead=(item.with_values(**{key: meant}),))
    else:
        yield Flag(message, field=key, fix=f"Choose from {listed(allowed, 20)}.")
