"""A SQL file as statements, by Postgres's lexical rules, and the names and constants in them. Nothing is executed."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.base.limits import MAX_JSON_DEPTH, parse_json
from store.base.wording import excerpt
from store.formats.json_streaming import LineCounter
from store.formats.source import Source

_TOKEN = re.compile(
    r"""(?P<skip>\s++|--[^\n]*+|\\[^\n]*+)
      | (?P<comment>/\*)
      | [eE]'(?P<escaped>(?:[^'\\]++|\\.|'')*+)'
      | '(?P<string>(?:[^']++|'')*+)'
      | "(?P<name>(?:[^"]++|"")*+)"
      | (?P<dollar>\$(?:[^\W\d]\w*+)?\$)
      | (?P<number>-?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)
      | (?P<word>\w[\w$]*+)
      | (?P<mark>::|[^'"])""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))|''", re.DOTALL)
_CONTROLS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}


class Token(NamedTuple):
    # "word" (in lower case), "name" (a quoted one), "string", "number" or "mark".
    kind: str
    text: str
    line: int

    def is_(self, *texts: str) -> bool:
        return self.kind in ("word", "mark") and self.text in texts


def unescape(text: str, *, in_string: bool) -> str:
    """Backslash escapes, of an E'' string or else of COPY's text format."""
    if "\\" not in text and not in_string:
        return text

    def meaning(match: re.Match[bytes]) -> bytes:
        octal, hexadecimal, short, long, other = match.groups()
        if octal or hexadecimal:
            return bytes([(int(octal, 8) if octal else int(hexadecimal, 16)) % 256])
        if other:
            return _CONTROLS.get(other, other)
        if not in_string:
            return match[0].removeprefix(b"\\")
        return chr(min(int(short or long, 16), 0x10FFFF)).encode(errors="surrogatepass") if short or long else b"'"

    raw = _ESCAPE.sub(meaning, text.encode(errors="surrogatepass"))
    try:
        # Through UTF-16, so that a pair of \u escapes becomes one character.
        return raw.decode(errors="surrogatepass").encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    except UnicodeDecodeError:
        return raw.decode(errors="surrogateescape")


class SqlText:
    def __init__(self, source: Source) -> None:
        self._source = source
        text = source.text
        # Postgres escapes a carriage return in COPY data, so line ends that all have one were added by saving.
        self.text = text.replace("\r\n", "\n") if text.count("\r\n") == text.count("\n") else text
        if "\n" not in text:
            self.text = text.replace("\r", "\n")
        self.position = 0
        self._lines = LineCounter(self.text)

    @property
    def line(self) -> int:
        return self._lines.at(self.position)

    def step(self) -> None:
        self._source.progress.step(f"Reading {self._source.file_name}", self.position, len(self.text))

    def statement(self) -> list[Token] | None:
        """Up to the next semicolon; None at the end of the file."""
        tokens: list[Token] = []
        while self.position < len(self.text):
            if len(tokens) % 256 == 0:
                self.step()
            if (token := self._token()) is None:
                continue
            if token.is_(";"):
                return tokens
            tokens.append(token)
        return tokens or None

    def _token(self) -> Token | None:
        match = _TOKEN.match(self.text, self.position)
        if match is None:
            raise self._unclosed("a quotation")
        kind = match.lastgroup or ""
        if kind == "skip":
            self.position = match.end()
            return None
        if kind == "comment":
            self._skip_comment()
            return None
        text, line, end = match[kind], self.line, match.end()
        if kind == "dollar":
            if (closing := self.text.find(text, end)) < 0:
                raise self._unclosed("a dollar quotation")
            kind, text, end = "string", self.text[end:closing], closing + len(text)
        elif kind == "escaped":
            kind, text = "string", unescape(text, in_string=True)
        elif kind in ("string", "name"):
            text = text.replace("''", "'") if kind == "string" else text.replace('""', '"')
        self.position = end
        return Token(kind, text.lower() if kind == "word" else text, line)

    def _skip_comment(self) -> None:
        depth = 0
        for mark in _COMMENT_MARK.finditer(self.text, self.position):
            depth += 1 if mark[0] == "/*" else -1
            if depth == 0:
                self.position = mark.end()
                return
        raise self._unclosed("a comment")

    def _unclosed(self, what: str) -> UdmError:
        return UdmError(f"{self._source.at(self.line)}: {what} is not closed. The file may be cut short.")

    def raw_line(self) -> str | None:
        """The rest of the current line; None at the end of the file."""
        if self.position >= len(self.text):
            return None
        end = self.text.find("\n", self.position)
        end = len(self.text) if end < 0 else end
        line, self.position = self.text[self.position : end], end + 1
        return line.removesuffix("\r")


_CONSTANTS = {"null": None, "default": None, "true": True, "false": False}
_NO_COLUMN = ("constraint", "primary", "unique", "check", "foreign", "exclude", "like")


class TokenCursor:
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
