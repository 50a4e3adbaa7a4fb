"""The time as the rules see it, and for how long what they were told stays true."""

import math
from collections.abc import Callable
from datetime import date, datetime, time, timedelta

# Findings that rest on the exact time, such as "2 hours ago", are reused for this many seconds.
_FRESH_FOR = 600
# Later than any time. Infinity is kept for findings that never asked, which hold at earlier times too.
_FOR_GOOD = 1e18


class Clock:
    """Ask as little as will do: `today` and `has_passed` let findings be reused for longer than `exactly`."""

    def __init__(self, now: Callable[[], datetime], *, is_fixed: bool) -> None:
        self.now = now
        self._is_fixed = is_fixed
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

    def has_passed(self, moment: datetime, by: timedelta = timedelta()) -> bool:
        due = moment.timestamp() + by.total_seconds()
        has_passed = due < self.now().timestamp()
        self._holds_until(_FOR_GOOD if has_passed else due)
        return has_passed

    def is_within(self, since: float, until: float) -> bool:
        """Whether findings made at `since` still hold. Under --now, those that asked the time need the same time."""
        now = self.now().timestamp()
        return until == math.inf or (now == since if self._is_fixed else since <= now < until)
