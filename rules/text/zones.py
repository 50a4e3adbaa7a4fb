"""Time zones, as people name them."""

import re
from functools import cache
from zoneinfo import available_timezones

_NAMED_ZONE = re.compile(
    r"\b(?:[A-Z][a-z]+/[A-Z][A-Za-z_]+|UTC|GMT|[ECMP][SD]?T|[CEW]ES?T|BST|IST|JST|KST|SGT|HKT|A[ECW][SD]T|NZ[SD]T|"
    r"(?:(?<=\d )|(?<=[ap]m ))(?:[A-Z][a-z]+(?: [A-Z][a-z]+)?|UK|their|his|her) time|Eastern|Pacific)\b"
)
# People write EST all year, so each stands for a place and not for an offset.
_ABBREVIATIONS = {
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cdt central",
    "America/Los_Angeles": "pt pst pdt pacific",
    "Europe/Paris": "cet cest",
    "Europe/London": "bst uk",
    "Asia/Tokyo": "jst",
}


@cache
def _zones_by_name() -> dict[str, str]:
    """By whole name and by city, in lower case."""
    zones = sorted(available_timezones(), key=lambda zone: (zone.startswith(("US/", "Etc/")), "/" not in zone, zone))
    names = ((name, zone) for zone in reversed(zones) for name in (zone, zone.rpartition("/")[2]))
    return {name.lower().replace("_", " "): zone for name, zone in names}


def zone_called(name: str) -> str | None:
    name = name.strip().lower().replace("_", " ").removesuffix(" time")
    # Abbreviations such as EST are zones too, but ones without summer time.
    return _zones_by_name().get(name) if len(name) > 3 or name == "utc" else None


def named_zone(text: str) -> tuple[str, str | None] | None:
    """The first words that name a zone, and that zone if they leave no doubt."""
    return (match[0], zone_called(match[0])) if (match := _NAMED_ZONE.search(text)) else None


def likely_zone(name: str) -> str | None:
    """Also for an abbreviation that several zones share."""
    short = name.lower().removesuffix(" time")
    return next((zone for zone, names in _ABBREVIATIONS.items() if short in names.split()), None) or zone_called(name)
