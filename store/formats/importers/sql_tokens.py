"""Cutting a SQL file into statements and tokens, by Postgres's lexical rules. Nothing is ever executed."""

import re
from typing import NamedTuple

from store.base.errors import UdmError
from store.base.progress import Progress
from store.formats.importers.source import LineCounter, Source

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
    def __init__(self, source: Source, progress: Progress) -> None:
        self._source = source
        self._progress = progress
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
        self._progress.step(f"Reading {self._source.file_name}", self.position, len(self.text))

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
