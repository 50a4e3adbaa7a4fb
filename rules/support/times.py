"""A row's start and end against the day, time and zone that the user gave."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from rules.support.judgement import Judgement, Kind, Said, Support
from rules.support.own_values import PART_OF_DAY, without_others, without_taken_back
from rules.support.values import OFFSET, ROUGHLY, as_written, falls_on, on_the_matter, periods, readings
from rules.text.clocks import Clock, clocks
from rules.text.dates import WEEKDAY_NAMES, WEEKDAYS, dates
from rules.text.recurrence import recurrence
from rules.text.verbs import past_verb
from rules.text.words import Passage, read
from rules.text.zones import likely_zone, named_zone
from store.base.times import parse_time, parse_zone
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table

# The hours that each may mean, generously. "Tonight" has no name here.
_HOURS = {
    "morning": range(0, 13),
    "afternoon": range(12, 19),
    "evening": range(16, 24),
    None: [*range(16, 24), 0, 1, 2],
}
_LENGTH = re.compile(r"\bfor (an|\d{1,3}(?:\.\d)?) (h|min)(?:ours?|rs?|utes|s)?\b(?! (?:and|or|\d))")


def judge_times(row: Row, turns: Sequence[Said], home: tzinfo) -> Judgement | None:
    """What is wrong with the times, unless one of the turns bears them out."""
    columns = row.table.time_columns
    own = parse_zone(row.values.get("timezone"))
    start, end = (parse_time(row.values.get(each), own or home) for each in columns or ("", ""))
    if not (columns and start and 1 < start.year < 9980) or (end and not start <= end < start + timedelta(3660)):
        return None
    # A row in UTC says nothing of where it happens.
    zone = own if own and str(own) not in ("UTC", "Etc/UTC") else home
    readers = [_Times(row, columns, start, end, said, zone, home) for said in turns]
    for check in (_Times.day, _Times.last_day, _Times.start_time, _Times.end_time):
        answers = [check(each) for each in readers]
        if True not in answers and (faults := [each for each in answers if isinstance(each, Judgement)]):
            return faults[-1]
    return None


class _Times:
    """Each check answers True if the turn bears the row out, and None if it does not say."""

    def __init__(
        self,
        row: Row,
        columns: Sequence[str],
        start: datetime,
        end: datetime | None,
        said: Said,
        zone: tzinfo,
        home: tzinfo,
    ) -> None:
        self.row, self.columns, self.said, self.home = row, columns, said, home
        words = without_others(without_taken_back(said.words), read(row.prose))
        for clause in read(words).clauses() if row.table is Table.HISTORY else ():
            words = words.replace(clause.text, "") if self._is_ahead(clause, start) else words
        self.turn, self.near = read(words), on_the_matter(read(row.prose), replace(said, words=words))
        self.named_zone = named_zone(self.near.text)
        self.zone = (self.named_zone and parse_zone(likely_zone(self.named_zone[0]))) or zone
        self.start, self.end = start.astimezone(self.zone), end and end.astimezone(self.zone)
        self.is_whole_day = time.min in (start.time(), self.start.time())
        self.days = {self.start.date(), *[start.date()] * self.is_whole_day}
        self.clocks = [each for each in clocks(self.near) if each.is_sure]

    def _is_ahead(self, clause: Passage, start: datetime) -> bool:
        """In "just booked it for 4 June", the date is not that of the booking."""
        if any(clause.figures[: each.start].endswith(("for ", "for the ")) for each in dates(clause)):
            return True
        today = self.said.time and self.said.time.astimezone(self.home).date()
        if today is None or not 0 <= (today - start.date()).days <= 1:
            return False
        named = [day for each in dates(clause) if (day := each.on_or_after(today - timedelta(183)))]
        days = named or [each.first for each in periods(clause, self.said, self.home)]
        return bool(days) and min(days) > today

    def day(self) -> Judgement | bool | None:
        if (pattern := recurrence(self.near)) or recurrence(read(self.row.prose)):
            if not (pattern and pattern.weekdays) or self.is_whole_day or self.start.weekday() in pattern.weekdays:
                return None
            spoken = WEEKDAY_NAMES[min(pattern.weekdays)]
            reason = f"The user said {excerpt(spoken)}, and the row starts on a {self.start:%A}."
            # A routine may be dated from the day on which it was noted.
            return self._fault(reason, spoken, 0, None, len(pattern.weekdays) == 1 and not dates(self.near))
        days = self.days | {(self.start - timedelta(hours=5)).date()} if not self.is_whole_day else set(self.days)
        if self.end:
            days |= {self.end.date(), (self.end - timedelta(seconds=1)).date()}
        named = [each for each in dates(self.near) if each.day]
        for passage in (self.turn, read(self.said.before)):
            if any(falls_on(each, day) for each in dates(passage) if each.day or not named for day in days):
                return True
            # In "Friday 4 June", the date decides.
            for each in periods(passage, self.said, self.home):
                is_weekday = passage.figures[each.start : each.end] in WEEKDAYS
                if not (is_weekday and named) and any(each.first <= day <= each.last for day in days):
                    return True
            if named or periods(passage, self.said, self.home):
                break
        if named:
            meant = named[0].on_or_after(self.start.date() - timedelta(183))
            sole = meant if len(named) == 1 and not named[0].is_ambiguous else None
            return self._wrong_day(self.near.written(named[0].start, named[0].end), sole)
        return self._relative_day()

    def last_day(self) -> Judgement | bool | None:
        """For a stay of several days, where the turn gives just its two ends."""
        named = [each for each in dates(self.near) if each.day]
        if not self.end or len(named) != 2 or self.end - self.start <= timedelta(1) or recurrence(self.near):
            return None
        if any(falls_on(each, (self.end - timedelta(hours=back)).date()) for each in named[1:] for back in (0, 5)):
            return True
        spoken, last = self.near.written(named[1].start, named[1].end), named[1].on_or_after(self.start.date())
        is_sole = last and not named[1].is_ambiguous and falls_on(named[0], self.start.date())
        meant = datetime.combine(last, self.end.timetz()) if last and is_sole else None
        reason = f"The user said {excerpt(spoken)}, and the row ends on {self.end.day} {self.end:%B %Y}."
        return self._fault(reason, spoken, 1, meant, falls_on(named[0], self.start.date()))

    def _relative_day(self) -> Judgement | None:
        if self.said.time is None:
            return None
        today, meant = self.said.time.astimezone(self.home).date(), periods(self.near, self.said, self.home)
        if self.row.table is Table.HISTORY:
            meant = [each for each in meant if each.first <= today]
        elif self.start.date() > today:
            # "Booked it today" does not date what was booked.
            meant = [each for each in meant if each.last > today or (each.last == today and self.clocks)]
        if not meant or dates(self.near):
            return None
        spoken, days = self.near.written(meant[0].start, meant[0].end), {day for each in meant for day in each[:2]}
        is_another_week = WEEKDAYS.get(spoken.lower()) == self.start.weekday()
        return self._wrong_day(spoken, min(days) if len(days) == 1 else None, is_sure=not is_another_week)

    def _wrong_day(self, spoken: str, meant: date | None, is_sure: bool = True) -> Judgement:
        written = f"{self.start.day} {self.start:%B %Y}"
        which = f", which is {meant.day} {meant:%B %Y}" if meant and not dates(read(spoken)) else ""
        reason = f"The user said {excerpt(spoken)}{which}, and the row starts on {written}."
        is_sure = is_sure and not OFFSET.search(self.near.folded)
        return self._fault(reason, spoken, 0, datetime.combine(meant, self.start.timetz()) if meant else None, is_sure)

    def start_time(self) -> Judgement | bool | None:
        if self.is_whole_day:
            return None
        if not self.clocks:
            return self._part_of_day()
        if self._is_heard(self.start) or (self.end and not self._range() and self._is_heard(self.end)):
            return True
        return self._wrong_time(0, self.start, [each for each in self.clocks if not each.ends_range])

    def _part_of_day(self) -> Judgement | None:
        parts = list(PART_OF_DAY.finditer(self.near.figures))
        if len(parts) != 1 or self.start.hour in _HOURS[parts[0][1]]:
            return None
        spoken = self.near.written(*parts[0].span())
        reason = f"The user said {excerpt(spoken)}, and the row starts at {self.start:%H:%M}."
        # "Booked it this morning" does not time what was booked, and history is often timed by when it was told.
        is_sure = self.row.table is Table.SCHEDULE and not (spoken.lower().startswith("this") or past_verb(self.near))
        return self._fault(reason, spoken, 0, None, is_sure)

    def end_time(self) -> Judgement | bool | None:
        if self.is_whole_day or not self.end or self.end - self.start >= timedelta(1):
            return None
        if self._range():
            return self._is_heard(self.end) or self._wrong_time(1, self.end, self._range())
        lengths = list(_LENGTH.finditer(self.near.figures))
        if len(lengths) != 1 or len(self.near.clauses()) > 2:
            return None
        length = timedelta(minutes=float(lengths[0][1].replace("an", "1")) * (60 if lengths[0][2] == "h" else 1))
        if 0.5 < (self.end - self.start) / (length or timedelta(1)) < 1.6:
            return True
        spoken = self.near.written(*lengths[0].span())
        reason = f"The user said {excerpt(spoken)}, and the row runs from {self.start:%H:%M} to {self.end:%H:%M}."
        return self._fault(reason, spoken, 1, self.start + length, self.end > self.start)

    def _range(self) -> list[Clock]:
        return [each for each in self.clocks if each.ends_range]

    def _is_heard(self, moment: datetime) -> bool:
        slack = 30 if ROUGHLY.search(self.near) else 0
        # A row's own zone may be where it happens, while the user spoke of the time at home.
        moments = [moment] if self.named_zone else [moment, moment.astimezone(self.home)]
        heard = [minute for each in clocks(self.turn) for minute in readings(each, self.turn)]
        return any(abs(each.hour * 60 + each.minute - minute) <= slack for each in moments for minute in heard)

    def _wrong_time(self, column: int, moment: datetime, rivals: list[Clock]) -> Judgement:
        spoken, minutes = as_written(self.near, rivals[0]), readings(rivals[0], self.near)
        if column:
            # An end is the first of its readings to follow the start.
            minutes = (min(minutes, key=lambda each: (each - self.start.hour * 60 - self.start.minute - 1) % 1440),)
        is_sole = len(rivals) == len(minutes) == 1
        meant = moment.replace(hour=minutes[0] // 60, minute=minutes[0] % 60) if is_sole else None
        reason = f"The user said {excerpt(spoken)}, and the row {('starts', 'ends')[column]} at {moment:%H:%M}"
        in_utc = moment.astimezone(UTC)
        if is_utc := in_utc.hour * 60 + in_utc.minute in minutes and bool(moment.utcoffset()):
            reason += f" in {self.zone}: the local time was stored as UTC"
            meant = moment.replace(hour=in_utc.hour, minute=in_utc.minute)
        is_unknown_zone = bool(self.named_zone and not likely_zone(self.named_zone[0]))
        is_twelve_hours = any(abs(moment.hour * 60 + moment.minute - each) == 720 for each in minutes)
        is_sure = not is_unknown_zone and (is_utc or is_twelve_hours or not OFFSET.search(self.near.folded))
        return self._fault(f"{reason}.", spoken, column, meant, is_sure)

    def _fault(self, reason: str, spoken: str, column: int, meant: datetime | None, is_sure: bool) -> Judgement:
        corrected = {self.columns[column]: meant} if meant and is_sure else {}
        if meant and corrected and column == 0 and self.end:
            is_end_right = self._range() and self._is_heard(self.end) and meant.date() == self.start.date()
            corrected |= {} if is_end_right else {self.columns[1]: self.end + (meant - self.start)}
        return Judgement(
            Support.NOT_SUPPORTED if is_sure else Support.DOUBTFUL,
            reason,
            Kind.CONTRADICTED,
            spoken=(spoken,),
            field=self.columns[column],
            corrected=tuple((name, value.isoformat()) for name, value in corrected.items()),
        )
