"""What a search can be narrowed and counted by."""

import calendar
import json
import re
from collections import Counter
from dataclasses import astuple, dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple, Self, get_args

import numpy as np

from rules.search.corpus import Corpus, Flags, Slots
from store.conversations.turns import Speaker
from store.model.provenance import Label
from store.model.tables import Table

ACTORS: tuple[str, ...] = get_args(Speaker)
_PERIOD = re.compile(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?")
_TYPED = re.compile(r'(?<!\S)(table|tag|provenance|actor|since|until|date):(?:"([^"]+)"|(\S+))', re.IGNORECASE)


class Facets(NamedTuple):
    """A document's values under each name. A row's actors are the speakers of the turns that it cites."""

    table: tuple[str, ...] = ()
    tag: tuple[str, ...] = ()
    provenance: tuple[str, ...] = ()
    actor: tuple[str, ...] = ()

    def encoded(self) -> str:
        return json.dumps(self, separators=(",", ":"))


@lru_cache(maxsize=50_000)
def decoded(facets: str) -> Facets:
    return Facets(*map(tuple, json.loads(facets)))


@dataclass(frozen=True, slots=True)
class Filters:
    """A hit has one of the values of each field that is given. Both dates count as inside."""

    tables: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    provenance: tuple[str, ...] = ()
    actors: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None

    def __bool__(self) -> bool:
        return any(astuple(self))

    def admits(self, facets: Facets) -> bool:
        wanted = (self.tables, self.tags, self.provenance, self.actors)
        return all(
            not asked or not {each.casefold() for each in asked}.isdisjoint(map(str.casefold, held))
            for asked, held in zip(wanted, facets, strict=True)
        )

    def joined(self, other: "Filters") -> Self:
        return type(self)(
            (*self.tables, *other.tables),
            (*self.tags, *other.tags),
            (*self.provenance, *other.provenance),
            (*self.actors, *other.actors),
            max(filter(None, (self.since, other.since)), default=None),
            min(filter(None, (self.until, other.until)), default=None),
        )


def period(text: str) -> tuple[date, date] | None:
    """The first and last day of 2026, 2026-03 or 2026-03-05."""
    if not (match := _PERIOD.fullmatch(text.strip())):
        return None
    year, month, day = (int(part) if part else None for part in match.groups())
    try:
        first = date(year or 0, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        return None
    return first, first.replace(month=month or 12, day=day or calendar.monthrange(first.year, month or 12)[1])


def named_filter(name: str, value: str) -> Filters | None:
    """The filter that `name:value` stands for, or None if the value is not one that it can have."""
    if name == "tag":
        return Filters(tags=(value,))
    value = value.lower().replace("-", "_") if name == "provenance" else value.lower()
    if name == "table":
        return Filters(tables=(table.value,)) if (table := Table.named(value)) else None
    if name == "provenance":
        labels = [label.value for label in Label if value in (label.value, label.value.partition("_")[0])]
        return Filters(provenance=tuple(labels)) if labels else None
    if name == "actor":
        return Filters(actors=(value,)) if value in ACTORS else None
    days = period(value)
    return days and Filters(since=None if name == "until" else days[0], until=None if name == "since" else days[1])


def typed_filters(query: str) -> tuple[str, Filters]:
    """The query without its filters, such as tag:health, and those. What is no valid filter stays as words."""
    found = Filters()

    def take(match: re.Match[str]) -> str:
        nonlocal found
        if (named := named_filter(match[1].lower(), match[2] or match[3])) is None:
            return match[0]
        found = found.joined(named)
        return ""

    return _TYPED.sub(take, query), found


def counts_of(corpus: Corpus, matching: Slots) -> dict[str, dict[str, int]]:
    """Commonest first, and months newest first. What has no value under a name is not counted there."""
    counters: list[Counter[str]] = [Counter() for _ in Facets._fields]
    by_code = np.bincount(corpus.slots["facets"][matching], minlength=len(corpus.facets)).tolist()
    for facets, count in zip(corpus.facets, by_code, strict=True):
        for counter, values in zip(counters, decoded(facets), strict=True) if count else ():
            for value in values:
                counter[value] += count
    counts = {
        name: dict(sorted(counter.items(), key=lambda each: (-each[1], each[0])))
        for name, counter in zip(Facets._fields, counters, strict=True)
    }
    days = corpus.slots["day"][matching]
    months = (np.datetime64("0001-01-01") + (days[days > 0] - 1).astype("timedelta64[D]")).astype("datetime64[M]")
    named, sizes = np.unique(months, return_counts=True)
    return counts | {"date": dict(zip(np.datetime_as_string(named).tolist()[::-1], sizes.tolist()[::-1], strict=True))}


def admitted_by(filters: Filters, corpus: Corpus) -> Flags:
    admitted: Flags = corpus.slots["alive"].copy()
    if corpus.facets and any((filters.tables, filters.tags, filters.provenance, filters.actors)):
        admitted &= np.array([filters.admits(decoded(each)) for each in corpus.facets])[corpus.slots["facets"]]
    if filters.since or filters.until:
        days = corpus.slots["day"]
        admitted &= (days >= (filters.since or date.min).toordinal()) & (
            days <= (filters.until or date.max).toordinal()
        )
    return admitted
