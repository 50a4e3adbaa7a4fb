"""Times of day, as people write them."""

import re
from dataclasses import dataclass, replace

from rules.text.dates import without_dates
from rules.text.lists import alternatives
from rules.text.number_words import NUMBER_WORDS
from rules.text.words import Passage, once

_DAY = 24 * 60
_NAMED = {"noon": 720, "midday": 720, "midnight": 0}
_NOT_A_TIME = rf"(?!\s?(?:%|x\b|k\b|[km]?[gml]\b|(?:{alternatives('numbers.counted')})s?\b|of\b))"
_CLOCK = re.compile(
    rf"""(?=[\dnmhq])(?:\b(?P<named>noon|midday|midnight)\b
    |\b(?P<part>half|quarter|5|10|20|25)[ ](?:minutes[ ])?(?:past|after)[ ](?P<after>\d\d?)\b
    |\b(?P<short>quarter(?=[ ](?:to|of|till|before))|2[05](?=[ ]to[ ](?:1[0-2]|\d)\b))[ ]\w+[ ](?P<before>\d\d?)\b(?!:)
    |\bhalf[ ](?P<half>\d\d?)\b
    |(?<![\w$€£¥₹:.,/])(?P<hour>[01]?\d|2[0-4])(?:(?P<mark>[:.h ]|)(?P<minute>[0-5]\d))?(?::00)?
        [ ]?(?P<suffix>[ap]\.?m\b\.?|[ap]\b(?<![ ][ap])|h\b|hrs\b|uhr\b|o'?[ ]?clock|-?ish\b|sharp\b)?
        (?![\w/]|[.,:]\d){_NOT_A_TIME})""",
    re.VERBOSE,
)
_LEADS = re.compile(
    r"(?:\b(?:at|from|until|till?|by|before|after|between|around|for"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)|[@§],?) ?$"
)
_FOLLOWS = re.compile(r" ?(?:in the (?:morning|afternoon|evening)|at night|tonight|this (?:morning|afternoon|evening))")
_JOINS = re.compile(r" ?(?:-|to|till?|until|and|through|thru) ?")
_DIGIT = re.compile(r"\d")
_CLOCK_WORDS = NUMBER_WORDS | _NAMED.keys()


@dataclass(frozen=True, slots=True)
class Clock:
    # Minutes after midnight; two of them where it could be morning or evening.
    readings: tuple[int, ...]
    # False for a bare number, which may be a time or anything else.
    is_sure: bool
    # It ends a range that the clock before it begins.
    ends_range: bool
    # It is written as only a time is: "8pm" or "8:30", and not "at 8" or "8.30".
    is_marked: bool
    start: int
    end: int


@once
def clocks(passage: Passage) -> tuple[Clock, ...]:
    if _CLOCK_WORDS.isdisjoint(passage.vocabulary) and not _DIGIT.search(passage.folded):
        return ()
    text = without_dates(passage)
    found: list[Clock] = []
    last_end = None
    for match in _CLOCK.finditer(text):
        joined = last_end is not None and bool(_JOINS.fullmatch(text, last_end, match.start()))
        is_marked = bool(not match["hour"] or match["suffix"] or match["mark"] in (":", "h"))
        led = _LEADS.search(text[max(0, match.start() - 12) : match.start()]) or _FOLLOWS.match(text, match.end())
        if joined:
            found[-1] = replace(found[-1], is_sure=True)
        is_sure = bool(is_marked or match["mark"] == "." or led or joined)
        end = match.start() + len(match[0].rstrip())
        found.append(Clock(_readings(match), is_sure, joined, is_marked, match.start(), end))
        last_end = match.end()
    return tuple(found)


def _readings(match: re.Match[str]) -> tuple[int, ...]:
    if match["named"]:
        return (_NAMED[match["named"]],)
    if match["after"]:
        minutes = int(match["after"]) * 60 + int({"half": 30, "quarter": 15}.get(match["part"], match["part"]))
    elif match["before"]:
        minutes = int(match["before"]) * 60 - int(match["short"].replace("quarter", "15"))
    elif match["half"]:
        minutes = int(match["half"]) * 60 + 30
    else:
        minutes = int(match["hour"]) * 60 + int(match["minute"] or 0)
        half_of_day = (match["suffix"] or " ")[0]
        if half_of_day in "ap":
            return (minutes % 720 + (720 if half_of_day == "p" else 0),)
        if match["hour"].startswith("0") or minutes >= 13 * 60:
            return (minutes % _DAY,)
    return (minutes % 720, minutes % 720 + 720)


def names_a_time(passage: Passage) -> bool:
    return any(clock.is_sure for clock in clocks(passage))


def ranges(passage: Passage) -> list[tuple[Clock, Clock]]:
    found = clocks(passage)
    return [(found[place - 1], clock) for place, clock in enumerate(found) if clock.ends_range]


def plain_range(passage: Passage) -> tuple[int, int] | None:
    """The first range, in minutes after midnight, if morning and evening cannot be confused. It may end next day."""
    for start, end in ranges(passage):
        if len(start.readings) == 1 or len(end.readings) == 1:
            length, begins = min(((last - first) % _DAY, first) for first in start.readings for last in end.readings)
            if length:
                return begins, begins + length
    return None
