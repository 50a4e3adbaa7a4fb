"""Reading stored times and zones, which may be anything."""

from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo


def parse_time(value: object, zone: tzinfo = UTC) -> datetime | None:
    """An ISO or Postgres time; one without an offset is taken to be in `zone`. None when it is no time."""
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value.strip())
    except ValueError:
        return None
    # Arithmetic and zone conversion overflow at the very ends of the calendar.
    if not 1 < moment.year < 9999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def from_unix(seconds: object) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if isinstance(seconds, int | float) and 0 < seconds < 1e11 else None


def parse_zone(name: object) -> ZoneInfo | None:
    return _zone(name.strip()) if isinstance(name, str) else None


@lru_cache(maxsize=256)
def _zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def timestamp() -> str:
    """The real time, for the record: `--now` moves the rules' clock and never the log's."""
    return datetime.now(UTC).isoformat(timespec="seconds")
