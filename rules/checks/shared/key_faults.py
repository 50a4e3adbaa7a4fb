"""What can be wrong with a key, judged from its own row."""

import re

from rules.base.context import Context
from rules.base.thresholds import threshold
from rules.checks.shared.reading import is_recurring, prose_of, quotes_of, title_of
from rules.text.dates import MONTHS, dates
from rules.text.english import is_english
from rules.text.gibberish import is_gibberish
from rules.text.lists import word_list
from rules.text.recurrence import recurrence
from rules.text.vagueness import specifics
from rules.text.words import Stems, read, word_set
from store.model.extracted import field_name
from store.model.rows import Row
from store.model.tables import Table

SHORTEST = threshold("key_shortest", 3, "2.4: the fewest characters in a key")
LONGEST = threshold("key_longest", 80, "2.4: the most characters in a key")

_WELL_FORMED = re.compile(r"[^\W_]+(?:[_-][^\W_]+)*")
_MACHINE_ID = re.compile(
    r"[0-9a-f]{8}(?:[_-][0-9a-f]{4}){3}[_-][0-9a-f]{12}|(?<![a-z0-9])(?=\d*[a-f]+\d+[a-f])[0-9a-f]{8,}(?![a-z0-9])"
)
_COUNTER = re.compile(r"(?<=[a-z])\d+$")
_GENERIC = Stems(word_list("keys.generic"))
_PASSING = re.compile(
    r"(?<![a-z])(?:(?:this|next|last)[_-](?:week|weekend|month|year|night|term|season|summer|winter|spring|autumn|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day)|(?:right[_-]|for[_-])?now|as[_-]of|so[_-]far|current(?:ly)?|"
    r"latest|newest|recent(?:ly)?|upcoming|todays?|tonight|tomorrow|yesterday|updated|revised|v\d{1,9}|rev[_-]?\d{1,9}|"
    r"still(?![_-]life)|pending|tentative|unconfirmed|in[_-]progress|tb[cd]|"
    r"(?:said|noted|mentioned|added)[_-](?:on[_-])?[a-z]+day|"
    r"in[_-]\d{1,9}[_-](?:days|weeks|months)|streak[_-](?:day[_-])?\d{1,9}|\d{1,9}[_-]days?[_-](?:streak|sober|clean)|"
    r"\d{1,9}k?[_-](?:followers|subscribers|(?:per|a)[_-](?:month|year|hour))|"
    r"(?:weight|weighs|balance)[_-]\d{1,9}[a-z]*|"
    r"(?:final|copy|new|old|temp|tmp|draft)$|aged?[_-]\d{1,9}|\d{1,9}[_-](?:years?[_-]old|yo|"
    r"(?:days|weeks|months)[_-](?:left|ago)))"
    r"(?![a-z])"
)
_PASSING_WORDS = word_set(word_list("keys.passing_words"))
_MONTH = "|".join(MONTHS)
_DATE = re.compile(
    rf"(?<![a-z0-9])(?:(?:19|20)\d\d[_-]?[01]\d(?:[_-]?[0-3]\d)?|\d\d[_-]\d\d[_-](?:19|20)\d\d|"
    rf"(?:\d\d?[_-]?(?:{_MONTH})|(?:{_MONTH})[_-]?(?:\d\d?|20\d\d))(?:[_-]20\d\d)?|(?:20\d\d[_-])?(?:w|wk|week|q)[_-]?\d\d?(?:[_-]20\d\d)?)(?![a-z0-9])"
)
_SEQUENCE = re.compile(r"(?:[_-](?:no|num|number|session|lesson|occurrence))?[_-](\d{1,3})$|^(\d{1,3})[_-]")
_YEAR = re.compile(r"(?<![a-z0-9])20\d\d(?![a-z0-9])")
_DIGIT = re.compile(r"\d")


def is_given_by_a_standard(row: Row) -> bool:
    """An extracted profile field is keyed by the field's own name, such as birthDate."""
    return field_name(row) == row.key


def length_fault(key: str, context: Context) -> str | None:
    shortest, longest = context.settings.threshold(SHORTEST), context.settings.threshold(LONGEST)
    if shortest <= len(key) <= longest:
        return None
    return f"the least is {shortest:g}" if len(key) < shortest else f"the most is {longest:g}"


def format_fault(key: str, row: Row) -> str | None:
    if (key.isascii() and not _WELL_FORMED.fullmatch(key)) or key != key.lower() or " " in key or not key.isprintable():
        return "is not in snake_case or kebab-case"
    if _DIGIT.search(key) and _MACHINE_ID.search(key):
        return "is a machine's id"
    passage = read(key)
    left = specifics(read(_COUNTER.sub("", key)) if key[-1:].isdigit() else passage)
    if all(len(each) == 1 and each.isascii() for each in left - _GENERIC()):
        # "favourite_day" is made of plain words, and is still what its row is about.
        is_the_subject = len(passage.stems) > 1 and passage.stems <= title_of(row).stems and row.quotes
        return None if is_the_subject else "says nothing about the row"
    if len(left) <= 2 and all(map(is_gibberish, left)) and not shares_a_word(key, row):
        return "is not made of words"
    return None


def shares_a_word(key: str, row: Row) -> bool:
    """True if the key echoes the row at all, if only by the start of a word or by its initials."""
    passage, title = read(key), title_of(row)
    if not passage.stems.isdisjoint(title.stems):
        return True
    texts = [prose_of(row), *quotes_of(row), *map(read, row.tags[:20])]
    if row.table is Table.HISTORY and dates(read(key.replace("_", " "))):
        return True
    if any(not passage.stems.isdisjoint(text.stems) for text in texts) or not (key.isascii() and is_english(texts[0])):
        return True
    starts = {word[:4] for text in texts for word in text.words if len(word) > 3}
    initials = "".join(word[0] for word in title.words)
    return any(word[:4] in starts or (len(word) > 1 and word in initials) for word in passage.words[:20])


def passing_part(key: str, row: Row) -> tuple[str, str] | None:
    """The part of a key that will go out of date, and why it will."""
    key = key.lower()[:200]
    has_digit = _DIGIT.search(key)
    if not has_digit and _PASSING_WORDS.isdisjoint(read(key).vocabulary):
        return None
    for match in _PASSING.finditer(key):
        if not _is_part_of_a_name(match, row):
            return match[0], "will not stay true"
    if not has_digit or row.table is Table.HISTORY or _MACHINE_ID.search(key):
        return None
    if dated := _DATE.search(key):
        if row.table is Table.SCHEDULE:
            return (dated[0], "dates a row that recurs") if is_recurring(row) and not _is_its_date(row) else None
        return None if any(map(dates, (prose_of(row), *quotes_of(row)))) else (dated[0], "dates a lasting fact")
    year = _YEAR.search(key) if row.table is Table.SCHEDULE else None
    if year and is_recurring(row) and not _is_mentioned(year[0], row):
        return year[0], "dates a row that recurs"
    if (counted := _SEQUENCE.search(key)) and not _is_mentioned(counted[1] or counted[2], row):
        return counted[0].strip("_-"), "is a running number"
    return None


def _is_its_date(row: Row) -> bool:
    """A title with one date and no pattern names one occasion, whatever else in the row repeats."""
    return any(each.day for each in dates(title_of(row))) and not recurrence(prose_of(row))


def _is_part_of_a_name(match: re.Match[str], row: Row) -> bool:
    """As in "current account", "cup final" or "swam at age 6"."""
    words = read(match[0]).words
    if words[0] == "current":
        return bool(re.match(r"[_-](?:account|affairs|events)", match.string[match.end() :]))
    if words[0] in ("age", "aged") and re.search(r"(?:at|since|from|by|until)[_-]$", match.string[: match.start()]):
        return True
    is_ambiguous = len(words) == 1 and words[0] not in ("currently", "latest", "today", "tomorrow", "yesterday")
    return is_ambiguous and words[0] in prose_of(row).vocabulary


def _is_mentioned(number: str, row: Row) -> bool:
    wanted = re.compile(rf"(?<!\d)0*{int(number)}(?!\d)")
    return any(wanted.search(text.figures) for text in (prose_of(row), *quotes_of(row)))
