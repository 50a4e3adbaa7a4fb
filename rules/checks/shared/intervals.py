"""Spans of time that can be searched for overlap without walking them all."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from heapq import merge
from typing import NamedTuple


class Span(NamedTuple):
    start: float
    end: float
    row: int


class Intervals:
    """Spans are grouped by length, so that one long span does not make every search start far back."""

    def __init__(self) -> None:
        self.spans: dict[int, Span] = {}
        self._by_length: dict[int, list[Span]] = {}

    def add(self, span: Span) -> None:
        self.spans[span.row] = span
        insort(self._by_length.setdefault(_longest(span), []), span)

    def discard(self, row_id: int) -> None:
        if span := self.spans.pop(row_id, None):
            group = self._by_length[_longest(span)]
            del group[bisect_left(group, span)]

    def overlapping(self, start: float, end: float) -> Iterator[Span]:
        """In order, and lazily. Spans that only touch do not overlap."""
        groups = [_scan(group, start, end, longest) for longest, group in self._by_length.items()]
        return groups[0] if len(groups) == 1 else merge(*groups)

    def neighbours(self, row_id: int) -> list[int]:
        span = self.spans.get(row_id)
        return [other.row for other in self.overlapping(span.start, span.end)] if span else []


def _longest(span: Span) -> int:
    """The power of four that bounds its length."""
    return 1 << (int(span.end - span.start).bit_length() + 1) // 2 * 2


def _scan(group: list[Span], start: float, end: float, longest: int) -> Iterator[Span]:
    for place in range(bisect_left(group, (start - longest,)), bisect_left(group, (end,))):
        if group[place].end > start:
            yield group[place]
