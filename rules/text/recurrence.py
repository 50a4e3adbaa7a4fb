"""Whether a text says that something repeats, and how often."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rules.text.dates import DAY_WORDS, MONTH, SHORT_WEEKDAYS, WEEKDAY, WEEKDAYS, dates, weekdays
from rules.text.numbers import in_figures
from rules.text.phrases import Phrases
from rules.text.words import Passage, read

_DAYS = f"{WEEKDAY}/{'/'.join(SHORT_WEEKDAYS)}"
_PLURAL_DAYS = "/".join(f"{day}s" for day in WEEKDAYS)
_PARTS = "morning/afternoon/evening/night/lunchtime"
_PLURAL_PARTS = "mornings/afternoons/evenings/nights/lunchtimes"
_UNITS = "day/week/fortnight/month/quarter/term/semester/year"
_PLURAL_UNITS = "hours/days/weeks/weekends/months/years/wks"
_PATTERN = Phrases(f"""
    every/each other/single/#/last/working/school/work? {_UNITS}/{_PARTS}/{_DAYS}/weekday/weeknight/workday/weekend
    every/each #/few/couple of? {_PLURAL_UNITS}, every # to/or? # {_PLURAL_UNITS}, every # and # {_DAYS}
    every/each spring/summer/autumn/fall/winter/payday/shift/{MONTH}, every #/last of, everyday $
    daily/nightly/weekly/fortnightly/biweekly/monthly/bimonthly/quarterly/annually/yearly/semiannually/mwf/rrule
    once/twice/thrice a/per/each/every {_UNITS}, 1x/2x/3x/4x/5x/6x/7x a/per? {_UNITS}/wk
    # times/x/days/{_PLURAL_PARTS}/{_PARTS}/sessions/classes/lessons/shifts/weekend/weekends/{_DAYS} a/per {_UNITS}
    {_PLURAL_DAYS}, weekdays/weeknights/workdays, on school/work days/nights, on/at/most weekends
    {_DAYS}/weekday/weekend/most {_PLURAL_PARTS}
    most days/weeks/months, alternate/alternating {_PLURAL_UNITS}/{_DAYS}/{_PLURAL_DAYS}/{_PLURAL_PARTS}
    #/last {_DAYS}/day/weekend of/in the/a month, # of the month, #/last working/business day of
    # days/weeks/nights? on # days/weeks? off, week on week off, # {_PLURAL_UNITS} apart
    # days/weeks/nights/shifts on $, {WEEKDAY} is/s always, always on a? {WEEKDAY}, never miss/misses/skip a {WEEKDAY}
    # week/day/month intervals/cycle/rotation
    # week/weekend/{_DAYS} in #, same time next week and
    todos/todas os/as/los/las, cada dia/semana/mes/lunes/martes/miercoles/jueves/viernes/sabado/domingo
    semanal/semanalmente/diariamente/mensal/mensalmente/mensual/quinzenal, as segundas/tercas/quartas/quintas/sextas
    aos/los sabados/domingos, los lunes/martes/miercoles/jueves/viernes, chaque/hebdomadaire/quotidien/mensuel
    tous/toutes les, jeden/jede/jedes/taglich/wochentlich/monatlich/ogni/settimanale/elke/iedere/wekelijks/varje/hver
    montags/dienstags/mittwochs/donnerstags/freitags/samstags/sonntags/codziennie/setiap
    каждый/каждую/каждое/ежедневно/еженедельно/щодня/щотижня/кожного/κάθε/كل/매일/매주/매달
""")
_EVERY_IN_OTHER_SCRIPTS = re.compile(r"[毎每][日天週周月年朝晩晚]")
_DAY = f"(?:{_DAYS.replace('/', '|')})"
_DAY_LIST = re.compile(rf"\b{_DAY}(?:(?:\s?[/,&+]\s?|,? and | ){_DAY})+\b")
_DAY_RANGE = re.compile(rf"\b({_DAY})s?(?:\s?-\s?| to | through | thru )({_DAY})s?\b")
_DAY_NUMBERS = WEEKDAYS | SHORT_WEEKDAYS
_PERIODS = [
    (re.compile(pattern), days)
    for pattern, days in (
        (rf"year|annual|spring|summer|autumn|fall|winter|\b(?:{MONTH.replace('/', '|')})\b", 365),
        (r"quarter|term|semester", 91),
        (r"month|payday|mensal|mensu|monat|\bof$", 30),
        (r"fortnight|biweekly|quinzenal", 14),
        (r"weekday|weeknight|workday|(?:working|school|work) day", 1.4),
        (rf"week|wk|mwf|\b{_DAY}s?\b|seman|woch", 7),
        (r"day|daily|night|morning|afternoon|evening|lunchtime", 1),
    )
]

REPEATS_SOMEHOW = Phrases("""
    regularly/recurring/recurs/recurrent/repeats/repeating/periodically/routinely, on a regular/rolling basis
    regular/standing appointment/session/sessions/slot/meeting/visit/visits/commitment/booking/class/call/date/order
""")
ONE_OFF = Phrases("""
    one off, one time, just/only this? once, this week/time/month/year only, only/just this week/time/month/year
    not recurring/weekly/monthly/regular, not a regular/recurring/weekly, single session/occurrence/visit/class
    instead of * usual/normal/regular, does not repeat/recur
""")
OPEN_ENDED = Phrases("""
    onward/onwards/ongoing/indefinitely/permanently/henceforth, until further notice, from now/then on, going forward
    no end date, open ended, for the foreseeable/time, for good, as long as, standing rule, at all times
""")


@dataclass(frozen=True, slots=True)
class Pattern:
    phrase: str
    # The mean number of days from one time to the next, where the words give it.
    period: float | None
    weekdays: frozenset[int]

    @property
    def is_every_week(self) -> bool:
        return self.period is not None and self.period * len(self.weekdays) <= 7.01 and bool(self.weekdays)


@lru_cache(maxsize=256)
def recurrence(passage: Passage) -> Pattern | None:
    """The pattern that a text states. "Regularly" is none, and neither is a price "a month"."""
    phrase = _PATTERN.find(passage) or _listed_days(passage)
    if not phrase:
        other = None if passage.folded.isascii() else _EVERY_IN_OTHER_SCRIPTS.search(passage.folded)
        return Pattern(other[0], None, frozenset()) if other else None
    days, period = _days(passage), _period(phrase)
    if period == 7 and (slower := _SLOWER.find(passage)):
        period = max(_period(slower) or 0, 14)
    if period in (1, 7) and days:
        period = 7 / len(days)
    return Pattern(phrase, period, frozenset(range(7)) if period == 1 else days)


_SLOWER = Phrases(f"""
    fortnightly/biweekly/monthly/alternate/alternating, every other/#, of the/each/every month, a/per month
    #/last {_PLURAL_DAYS}
""")


def _listed_days(passage: Passage) -> str | None:
    """ "Mon/Wed/Fri" is a pattern, unless a date makes it one particular week."""
    if len(passage.vocabulary & DAY_WORDS) < 2:
        return None
    match = _DAY_LIST.search(passage.folded) or _DAY_RANGE.search(passage.folded)
    if match is None or re.search(r"\b(?:this|next|last) $", passage.folded[: match.start()]):
        return None
    is_dated = any(each.day for each in dates(passage)) and not passage.vocabulary & _BEGINS
    return None if is_dated else match[0]


_BEGINS = {"starting", "starts", "started", "beginning", "begins", "began", "since", "from"}


def _days(passage: Passage) -> frozenset[int]:
    days = set(weekdays(passage))
    if days and (span := _DAY_RANGE.search(passage.folded)):
        first, last = _DAY_NUMBERS[span[1]], _DAY_NUMBERS[span[2]]
        days |= {(first + step) % 7 for step in range((last - first) % 7)}
    if not days and passage.vocabulary & {"weekday", "weekdays", "weeknights", "workdays", "workday"}:
        days = set(range(5))
    return frozenset(days)


def _period(phrase: str) -> float | None:
    unit = next((days for pattern, days in _PERIODS if pattern.search(phrase)), None)
    if unit is None:
        return None
    words = read(in_figures(phrase)).words
    count = next((int(digits[0]) for word in words if (digits := re.match(r"\d{1,3}", word))), 0)
    if words[0] in ("every", "each") and words[-1] != "of":
        return unit * (2 if "other" in words else count or 1)
    if words[0].startswith("alternat"):
        return unit * 2
    if "of" in words or "in" in words or "on" in words:
        return unit if unit > 7 else None
    return unit / {"twice": 2, "thrice": 3}.get(words[0], count or 1)
