"""JSON and JSON Lines a value at a time, so that each has its line and long work can be cancelled."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from store.base import limits
from store.base.errors import UdmError
from store.base.jsontext import dump
from store.base.progress import Progress
from store.base.wording import excerpt

_SPACE = re.compile(r"[ \t\r\n]*+")


class LineCounter:
    """The line of each of a rising series of positions, in one pass over the text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._ending = "\n" if "\n" in text else "\r"
        self._position, self._line = 0, 1

    def at(self, position: int) -> int:
        if position < self._position:
            self._position, self._line = 0, 1
        self._line += self._text.count(self._ending, self._position, position)
        self._position = position
        return self._line


class JsonValue(NamedTuple):
    value: Any
    line: int
    start: int
    end: int


class _RepeatedNameError(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedNameError(Counter(name for name, _ in pairs).most_common(1)[0][0])
    return members


_decode = json.JSONDecoder(object_pairs_hook=_object).raw_decode


class JsonValues:
    def __init__(self, text: str, name: str, progress: Progress) -> None:
        self._name = name
        self._text = text
        self._progress = progress
        self._label = f"Reading {name.rpartition('/')[2]}"
        self._lines = LineCounter(self._text)
        self._position = 0

    def __iter__(self) -> Iterator[JsonValue]:
        """Each value at the top of the file, and in place of an array its elements."""
        while mark := self._peek():
            if mark == "[":
                yield from self._elements()
            else:
                yield self._value()

    def listed_in(self, holder: JsonValue, name: str) -> list[JsonValue]:
        """The elements of the array `name` in an object that was read before, each with its own line."""
        self._position = holder.start
        while True:
            # Over the brace or comma, the name, and the colon.
            self._position += 1
            self._peek()
            found = self._value().value
            self._peek()
            self._position += 1
            self._peek()
            if found == name:
                return list(self._elements())
            self._value()
            self._peek()

    def _peek(self) -> str:
        space = _SPACE.match(self._text, self._position)
        assert space is not None
        self._position = space.end()
        return self._text[self._position : self._position + 1]

    def _elements(self) -> Iterator[JsonValue]:
        self._position += 1
        mark = "]" if self._peek() == "]" else ","
        self._position += mark == "]"
        while mark == ",":
            if self._peek() == "]":
                raise self._invalid("a comma stands before the closing bracket", self._position)
            yield self._value()
            if (mark := self._peek()) not in (",", "]"):
                problem = "Expecting ',' or ']'" if mark else "the file ends inside the array"
                raise self._invalid(problem, self._position)
            self._position += 1

    def _value(self) -> JsonValue:
        text, start = self._text, self._position
        line = self._lines.at(start)
        self._progress.step(self._label, start, len(text))
        try:
            value, end = _decode(text, start)
        except json.JSONDecodeError as error:
            raise self._invalid(re.sub(r" (starting )?at$", "", error.msg), error.pos) from error
        except _RepeatedNameError as error:
            name = excerpt(error.args[0])
            raise UdmError(f"{self._name}, line {line}: an object has {name} twice, so one would be lost.") from error
        except RecursionError as error:
            raise limits.too_deep(f"{self._name}, line {line}") from error
        except ValueError as error:
            raise self._invalid("a number is too long", start) from error
        if text.count("[", start, end) + text.count("{", start, end) > limits.MAX_JSON_DEPTH:
            limits.check_depth(value, f"{self._name}, line {line}")
        self._position = end
        return JsonValue(value, line, start, end)

    def _invalid(self, problem: str, position: int) -> UdmError:
        column = position - self._text.rfind("\n", 0, position)
        place = f"line {self._lines.at(position)}, column {column}"
        return UdmError(f"{self._name}, {place}: not valid JSON ({problem}).")


def json_array(items: Iterable[Any], indent: str = "") -> Iterator[str]:
    """An item a line: quick to write, and a changed row is a changed line."""
    opening = "["
    for item in items:
        yield f"{opening}\n{indent}  {dump(item)}"
        opening = ","
    yield "[]" if opening == "[" else f"\n{indent}]"


def json_object(members: dict[str, Any], indent: str = "") -> Iterator[str]:
    """A member a line. One that is an iterator is written as an array, as it is produced."""
    opening, inner = "{", f"{indent}  "
    for name, value in members.items():
        yield f"{opening}\n{inner}{dump(name)}: "
        if isinstance(value, dict) and value:
            yield from json_object(value, inner)
        else:
            yield from json_array(value, inner) if isinstance(value, Iterator) else [dump(value)]
        opening = ","
    yield f"\n{indent}}}"
    if not indent:
        yield "\n"
