"""The numbers, dates, days and times of a claim against those of a turn, compared exactly.

A value is at fault only where the turn has a rival: one of the same sort, in a sentence on the same matter, that
the memory leaves unused. A value that the turn simply lacks is left to the judge of meaning.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta, tzinfo
from itertools import permutations
from typing import NamedTuple

from rules.support.judgement import Said
from rules.support.own_values import without_others, without_taken_back
from rules.support.scopes import sentences
from rules.text.amounts import Amount, amounts
from rules.text.clocks import Clock, clocks
from rules.text.dates import MONTH_NAMES, WEEKDAY_NAMES, Date, dates, weekdays
from rules.text.people import RELATIVES
from rules.text.phrases import Phrases
from rules.text.relative_dates import Period, relative_dates
from rules.text.verbs import past_verb
from rules.text.words import FUNCTION_WORDS, Passage, read, stem

# A sentence of fewer words that carry meaning, such as "I'm on 36,000", may be about anything.
OWN_MATTER = 5
ROUGHLY = Phrases("about/around/roughly/approximately/nearly/almost/over/under/ish, or so")
# With one of these, the memory's day or time may have been worked out from the one that was said.
OFFSET = re.compile(
    r"\b(?:before(?! yesterday)|after(?! tomorrow)"
    r"|earl(?:y|ier)|later|ahead|following|prior|(?:un)?till?|except|through)\b"
)
_DAY_RANGE = Phrases("weekday/weekdays/weekend/weekends/through/thru/except/daily, every day")
_EARLIER = Phrases("previous/previously/formerly/originally/old/before/was/were, used to")
_RATE = re.compile(r"(?: \w+)? (?:an?|per|each|every) (day|week|month|year|hour)\b")
_MINUTES = {"minute": 1, "hour": 60}
_ORDINAL = ("st", "nd", "rd", "th")
_PART_OF_DAY = re.compile(r"\b(?:(?P<early>morning|breakfast)|afternoon|evening|tonight|dinner)s?\b")
# Just after midnight, "today" and "tomorrow" are often counted from the day before.
_SMALL_HOURS = timedelta(hours=4)


class Difference(NamedTuple):
    written: str
    spoken: str
    # What may stand in place of `written`, where the turn leaves one choice.
    corrected: str | None = None


def differences(claim: Passage, memory: Passage, said: Said, zone: tzinfo) -> Iterator[Difference]:
    """`memory` is the whole text of which `claim` is a sentence."""
    if not (dates(claim) or weekdays(claim) or amounts(claim) or clocks(claim)):
        return
    tells_the_past = _EARLIER.search(memory) or past_verb(claim)
    said = replace(said, words=without_others(said.words if tells_the_past else without_taken_back(said.words), memory))
    turn, near = read(said.words), on_the_matter(memory, said)
    yield from _amounts(claim, memory, turn, near)
    yield from _dates(claim, memory, said, near, zone)
    yield from _weekdays(claim, memory, said, near, zone)
    yield from _clocks(claim, memory, turn, near)


def on_the_matter(memory: Passage, said: Said) -> Passage:
    """The sentences that share a word with the memory, and those too short to have a matter of their own."""
    parts = [read(each) for each in sentences(said.words)]
    return read(
        "\n".join(
            each.text for each in parts if len(parts) == 1 or len(each.stems) < OWN_MATTER or each.stems & memory.stems
        )
    )


def periods(passage: Passage, said: Said, zone: tzinfo) -> list[Period]:
    """The days that its relative dates may mean."""
    if said.time is None or not 1 < said.time.year < 9999:
        return []
    days = {(said.time.astimezone(zone) - back).date() for back in (timedelta(0), _SMALL_HOURS)}
    return [each for day in sorted(days) for each in relative_dates(passage, day)]


def readings(clock: Clock, passage: Passage) -> tuple[int, ...]:
    """ "At 8" has two readings, and "tonight at 8" has one."""
    parts = {bool(match["early"]) for match in _PART_OF_DAY.finditer(passage.figures)}
    if len(clock.readings) == 1 or len(parts) != 1 or sum(each.is_sure for each in clocks(passage)) > 1:
        return clock.readings
    return clock.readings[:1] if parts.pop() else clock.readings[1:]


def falls_on(named: Date, day: date) -> bool:
    swapped = named.is_ambiguous and (named.month, named.day) == (day.day, day.month)
    return swapped or not named.differs_from(Date(day.year, day.month, day.day))


def as_written(passage: Passage, value: Amount | Clock | Date | Period) -> str:
    return re.sub(r"(?<=[ap]m)\.$", "", passage.written(value.start, value.end).strip())


def _quantities(passage: Passage) -> list[Amount]:
    taken = {each.start for each in clocks(passage) if each.is_sure}
    return [each for each in amounts(passage) if each.start not in taken or each.unit]


def _counts(amount: Amount) -> str:
    is_no_thing = amount.counted in FUNCTION_WORDS or amount.counted in ("last", "next", "now", "today", "yesterday")
    return amount.unit or ("" if is_no_thing else stem(RELATIVES.get(amount.counted, amount.counted)))


def _amounts(claim: Passage, memory: Passage, turn: Passage, near: Passage) -> Iterator[Difference]:
    heard = [each for each in amounts(turn) if each.before != "not" or "not" in claim.vocabulary]
    used = {(each.value, _counts(each)) for each in amounts(memory)}
    figures = [each.value for each in heard[:8] if isinstance(each.value, float)]
    worked_out = {value for a, b in permutations(figures, 2) for value in (a + b, a - b, a * b)}
    worked_out |= {value for a in figures for value in (a * 12, a / 12, a * 1000, a / 1000)}
    for mine in _quantities(claim):
        counts = _counts(mine)
        same = [each for each in heard if _is_close(mine, each, bool(ROUGHLY.find(claim, near)))]
        if same and mine.unit and all(each.unit not in ("", mine.unit) for each in same):
            yield Difference(as_written(claim, mine), as_written(turn, same[0]))
        rates = [
            _RATE.match(text.figures, each.end) for text, each in ((claim, mine), *((turn, each) for each in same))
        ]
        if len(rates) == 2 and rates[0] and rates[1] and rates[0][1] != rates[1][1]:
            yield Difference(claim.written(mine.start, rates[0].end()), turn.written(same[0].start, rates[1].end()))
        # "2 cats" is not borne out by "2 dogs and 5 cats".
        if same and not (counts and all(_counts(each) not in ("", counts) for each in same)):
            continue
        unused = [each for each in _quantities(near) if (each.value, _counts(each)) not in used and each not in same]
        rivals = [each for each in unused if counts and _counts(each) == counts and each.value != mine.value]
        if mine.value in worked_out and (mine.unit or not rivals):
            continue
        if not (rivals or same):
            rivals = [each for each in unused if _may_rival(mine, each) and each.value not in {v for v, _ in used}]
        if rivals:
            spoken = as_written(near, rivals[0])
            is_sole = len(rivals) == 1 and rivals[0].unit == mine.unit
            yield Difference(as_written(claim, mine), spoken, spoken if is_sole else None)


def _is_close(one: Amount, other: Amount, is_rough: bool) -> bool:
    if isinstance(one.value, str) or isinstance(other.value, str):
        return one.value == other.value
    if 1900 < one.value < 2100 and one.value % 100 == other.value and not (one.unit or other.unit):
        # A year, shortened.
        return True
    return abs(one.value - other.value) <= is_rough * 0.05 * abs(other.value)


def _may_rival(one: Amount, other: Amount) -> bool:
    """Two numbers of which at least one does not say what it counts."""
    if isinstance(one.value, str) or isinstance(other.value, str):
        return isinstance(one.value, str) and isinstance(other.value, str) and one.before == other.before
    if one.unit in _MINUTES and other.unit in _MINUTES:
        ratio = one.value * _MINUTES[one.unit] / (other.value * _MINUTES[other.unit] or 1)
        return ratio != 1 and 0.4 < ratio < 2.5
    if one.unit == "km" and not other.unit and other.value % 1000 == 0:
        # "5k" was read as 5,000.
        return one.value * 1000 != other.value and other.value < 100_000
    if (one.unit and other.unit) or (one.counted in _ORDINAL) != (other.counted in _ORDINAL):
        return False
    is_large = min(one.value, other.value) >= 100
    is_alike = is_large or not (_counts(one) and _counts(other)) or stem(one.before) == stem(other.before)
    return is_alike and one.value > 0 and 0.09 < other.value / one.value < 11


def _dates(claim: Passage, memory: Passage, said: Said, near: Passage, zone: tzinfo) -> Iterator[Difference]:
    turn = read(said.words)
    for mine in dates(claim):
        sharing = [each for each in dates(turn) if _share_a_part(mine, each)]
        if any(not mine.differs_from(each) or mine.is_ambiguous or each.is_ambiguous for each in sharing):
            continue
        if any(falls_on(mine, day) for each in periods(turn, said, zone) for day in _days(each)):
            continue
        unused = [each for each in dates(near) if all(each.differs_from(other) for other in dates(memory))]
        if rivals := [
            each for each in unused if _share_a_part(mine, each) and (each.day or not mine.day or each.month)
        ]:
            spoken, parts = as_written(near, rivals[0]), (_parts(mine), _parts(rivals[0]))
            yield Difference(
                as_written(claim, mine), spoken, spoken if len(rivals) == 1 and parts[0] == parts[1] else None
            )
        elif not (dates(near) or dates(memory)[1:] or OFFSET.search(near.folded) or _is_the_turns_own(mine, said)):
            yield from _relative(mine, claim, near, periods(near, said, zone))


def _is_the_turns_own(named: Date, said: Said) -> bool:
    """As in "as of April 2027", which dates the saying."""
    return bool(said.time and not named.day and falls_on(named, said.time.date()))


def _relative(mine: Date, claim: Passage, near: Passage, meant: list[Period]) -> Iterator[Difference]:
    # "Today" is as often when a thing was arranged, and a bare weekday may be that of any week.
    meant = [each for each in meant if as_written(near, each).title() not in (*WEEKDAY_NAMES, "Today")]
    if meant := [each for each in meant if mine.day or (each.last - each.first).days >= 27]:
        days = {day for each in meant for day in (each.first, each.last)}
        year = f" {meant[0].first.year}" * bool(mine.year)
        corrected = f"{meant[0].first.day} {MONTH_NAMES[meant[0].first.month - 1]}{year}" if len(days) == 1 else None
        yield Difference(as_written(claim, mine), as_written(near, meant[0]), corrected)


def _parts(named: Date) -> tuple[bool, ...]:
    return bool(named.year), bool(named.month), bool(named.day)


def _share_a_part(one: Date, other: Date) -> bool:
    return any(a and b for a, b in zip(_parts(one), _parts(other), strict=True))


def _days(period: Period) -> Iterator[date]:
    return (period.first + timedelta(each) for each in range((period.last - period.first).days + 1))


def _weekdays(claim: Passage, memory: Passage, said: Said, near: Passage, zone: tzinfo) -> Iterator[Difference]:
    turn = read(said.words)
    mine, rivals = weekdays(claim) - weekdays(turn), weekdays(near) - weekdays(memory)
    if not (mine and rivals) or _DAY_RANGE.find(claim, turn) or dates(near):
        return
    if not mine & {each.first.weekday() for each in periods(turn, said, zone) if each.first == each.last}:
        written, spoken = WEEKDAY_NAMES[min(mine)], WEEKDAY_NAMES[min(rivals)]
        is_between = len(weekdays(near)) > 1 and re.search(r"day ?(?:to|-) ?\w+day", near.folded)
        if not is_between:
            yield Difference(written, spoken, spoken if len(mine) == len(rivals) == 1 else None)


def _clocks(claim: Passage, memory: Passage, turn: Passage, near: Passage) -> Iterator[Difference]:
    heard = {minute for each in clocks(turn) for minute in readings(each, turn)}
    used = {minute for each in clocks(memory) for minute in each.readings} & heard
    rivals = [each for each in clocks(near) if each.is_sure and used.isdisjoint(each.readings)]
    slack = 30 if ROUGHLY.find(claim, near) else 0
    for mine in clocks(claim):
        is_heard = any(abs(a - b) <= slack for a in mine.readings for b in heard)
        if rivals and mine.is_sure and not is_heard:
            spoken, meant = as_written(near, rivals[0]), readings(rivals[0], near)
            corrected = f"{meant[0] // 60:02}:{meant[0] % 60:02}" if len(rivals) == len(meant) == 1 else None
            # "At 12 Elm Road" is no time at all.
            corrected = corrected if mine.is_marked else spoken if len(rivals) == 1 else None
            yield Difference(as_written(claim, mine), spoken, corrected)
