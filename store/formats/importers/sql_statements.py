"""The few statements of a dump that say something about rows: their names, column lists and constant values."""

from collections.abc import Iterator
from typing import Any

from store.base.errors import UdmError
from store.base.limits import MAX_JSON_DEPTH, parse_json
from store.base.wording import excerpt
from store.formats.importers.source import Source
from store.formats.importers.sql_tokens import Token

_CONSTANTS = {"null": None, "default": None, "true": True, "false": False}
_NO_COLUMN = ("constraint", "primary", "unique", "check", "foreign", "exclude", "like")


class Statement:
    """A cursor over one statement's tokens."""

    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self._source = source
        self._tokens = tokens
        self._at = 0

    @property
    def next(self) -> Token:
        return self._tokens[self._at] if self._at < len(self._tokens) else Token("end", "", self._tokens[-1].line)

    def accept(self, *words: str) -> bool:
        """Step over these words if they come next."""
        ahead = self._tokens[self._at : self._at + len(words)]
        found = len(ahead) == len(words) and all(token.is_(word) for token, word in zip(ahead, words, strict=True))
        self._at += len(words) * found
        return found

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.unexpected(word.upper() if word.isalpha() else f"'{word}'")

    def unexpected(self, wanted: str) -> UdmError:
        found = "the end of the statement" if self.next.kind == "end" else excerpt(self.next.text)
        return UdmError(
            f"{self._source.at(self.next.line)}: expected {wanted} and found {found}. "
            "A dump is read, never run, so it may hold only plain values."
        )

    def table_name(self) -> str:
        """With its schema, where one is given."""
        parts: list[str] = []
        while self.next.kind in ("word", "name") and (not parts or self._tokens[self._at - 1].is_(".")):
            parts.append(self.name())
            self.accept(".")
        return ".".join(parts)

    def name(self) -> str:
        if self.next.kind not in ("word", "name"):
            raise self.unexpected("a name")
        self._at += 1
        return self._tokens[self._at - 1].text

    def column_names(self) -> list[str] | None:
        if not self.accept("("):
            return None
        names = [self.name()]
        while self.accept(","):
            names.append(self.name())
        self.expect(")")
        return names

    def column_types(self) -> dict[str, str]:
        """From CREATE TABLE: the first word of each column's type, or "array"."""
        types: dict[str, str] = {}
        more = self.accept("(")
        while more:
            first, *rest = self._up_to(",", ")") or [self.next]
            if first.kind in ("word", "name") and not first.is_(*_NO_COLUMN):
                is_array = any(token.is_("[") for token in rest[:5])
                types[first.text] = "array" if is_array else rest[0].text if rest else ""
            more = self.accept(",")
        return types

    def _up_to(self, *marks: str) -> list[Token]:
        start, depth = self._at, 0
        while self.next.kind != "end" and (depth or not self.next.is_(*marks)):
            depth += self.next.is_("(", "[") - self.next.is_(")", "]")
            self._at += 1
        return self._tokens[start : self._at]

    def tuples(self) -> Iterator[tuple[list[Any], int]]:
        """The rows after VALUES, each with its line."""
        self.expect("values")
        more = True
        while more:
            line = self.next.line
            self.expect("(")
            yield self._values(")", 0), line
            more = self.accept(",")
        if self.next.kind != "end" and not self.next.is_("on", "returning"):
            raise self.unexpected("',' or ';'")

    def _values(self, closing: str, depth: int) -> list[Any]:
        if self.accept(closing):
            return []
        values = [self._value(depth)]
        while self.accept(","):
            values.append(self._value(depth))
        self.expect(closing)
        return values

    def _value(self, depth: int) -> Any:
        token = self.next
        value: Any
        if depth < MAX_JSON_DEPTH and (self.accept("array", "[") or (depth and self.accept("["))):
            value = self._values("]", depth + 1)
        elif token.kind in ("string", "number") or token.is_(*_CONSTANTS):
            self._at += 1
            value = _CONSTANTS[token.text] if token.kind == "word" else token.text
            if token.kind == "number":
                value = parse_json(token.text, self._source.name, token.line)
        else:
            raise self.unexpected("a value")
        while self.accept("::"):
            self._skip_type()
        return value

    def _skip_type(self) -> None:
        while self.next.kind in ("word", "name"):
            self._at += 1
            self.accept(".")
            if self.accept("("):
                self._up_to(")")
                self.expect(")")
        while self.accept("[", "]"):
            pass
