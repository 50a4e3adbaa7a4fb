"""Closed classes of words. They are about language in general, and never about one person's rows."""

from rules.text import negation
from rules.text.dates import MONTH_NAMES, MONTHS, SHORT_WEEKDAYS, WEEKDAYS
from rules.text.lists import word_groups, word_list, word_table
from rules.text.number_words import ORDINALS
from rules.text.words import word_set

# Narrower than the function words: "before", "only" and "without" tell two facts apart.
GRAMMAR = word_set(f"{word_list('grammar.empty')} {word_list('grammar.empty_abroad')} t d ll ve re m user currently")

ENDINGS = word_set(word_list("comparing.endings"))
NEGATORS = (negation.NEGATORS - ENDINGS) | word_set(word_list("grammar.negators_abroad"))
REFUSALS = word_set(word_list("comparing.refusals"))
# These negate only a plain statement of having: "Lost her job" does not deny "Was sacked from her job".
LOSSES = word_set("lost sold dropped")
HAVING = word_set(word_list("comparing.having"))
AVERSIONS = word_set(word_list("comparing.aversions"))
REFUSING_PHRASES = frozenset(
    [("gave", "up"), ("given", "up"), ("used", "to"), ("turned", "down"), ("called", "off"), ("came", "off")]
)
NEGATION_FILLERS = word_set(word_list("comparing.negation_fillers"))
INTENTIONS = word_set(word_list("comparing.intentions"))
OPPOSITES = [tuple(map(word_set, pair.split("/"))) for pair in word_list("comparing.opposites").split(",")]
NEGATING_PREFIXES = ("un", "dis", "in", "im", "ir", "non")

COMMON_VERBS = word_set(word_list("comparing.common_verbs"))
SYNONYMS = word_groups(word_list("comparing.synonyms"))

# Within one class, two rows that name different members are about different things.
CLASSES = {
    "weekday": {
        word: list(WEEKDAYS)[day]
        for word, day in (WEEKDAYS | SHORT_WEEKDAYS | {f"{name}s": day for name, day in WEEKDAYS.items()}).items()
        if word not in ("sat", "sun")
    },
    "month": {word: MONTH_NAMES[month - 1] for word, month in MONTHS.items()},
    **{kind: word_groups(members) for kind, members in word_table("comparing.classes").items()},
    "ordinal": {word: word for word in ORDINALS},
}
RECURRENCE = word_set(word_list("comparing.recurrence"))
SINGLE_VALUED = word_set(word_list("comparing.single_valued"))
