"""The time as the rules see it, and for how long what they were told stays true."""

import math
import threading
from collections.abc import Callable
from datetime import date, datetime, time, timedelta

# Findings that rest on the exact time, such as "2 hours ago", are reused for this many seconds.
_FRESH_FOR = 600
# Later than any time. Infinity is kept for findings that never asked, which hold at earlier times too.
_FOR_GOOD = 1e18
_DAY = 86400


class Clock(threading.local):
    """Ask as little as will do: `today` and `has_passed` let findings be reused for longer than `exactly`."""

    def __init__(self, now: Callable[[], datetime]) -> None:
        self.now = now
        self.answers_hold_until = math.inf

    def start_watching(self) -> None:
        self.answers_hold_until = math.inf

    def _holds_until(self, moment: float) -> None:
        self.answers_hold_until = min(self.answers_hold_until, moment)

    def exactly(self) -> datetime:
        now = self.now()
        self._holds_until(now.timestamp() + _FRESH_FOR)
        return now

    def today(self) -> date:
        now = self.now()
        self._holds_until(datetime.combine(now.date(), time.max, now.tzinfo).timestamp())
        return now.date()

    def has_passed(self, moment: datetime | float, by: timedelta = timedelta()) -> bool:
        due = (moment.timestamp() if isinstance(moment, datetime) else moment) + by.total_seconds()
        has_passed = due < self.now().timestamp()
        self._holds_until(_FOR_GOOD if has_passed else due)
        return has_passed

    def seconds_since(self, moment: datetime) -> float:
        """For a message, which beyond three days names whole days, and so holds for up to a day."""
        seconds = self.now().timestamp() - moment.timestamp()
        days = round(seconds / _DAY)
        self._holds_until(moment.timestamp() + ((days + 0.5) * _DAY if seconds > 3 * _DAY else seconds + _FRESH_FOR))
        return seconds
