"""Finding a quote in a text: case, accents, spacing, quote marks and ellipses aside."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from rules.text.lists import alternatives
from rules.text.words import fold
from store.model.prose import UNSPACED
from store.secrets import ERASED, MASK

Span = tuple[int, int]

_QUOTE_MARKS = frozenset("'\"`«»‹›「」『』")
_MARKER = re.compile(r"\s*[\[(](?:superseded|outdated|corrected|retracted)\b[^\])]{0,80}[\])]:?\s*", re.IGNORECASE)
_ELLIPSIS = re.compile(r"[\[(]\.{3,9}[\])]|\.{3,}")
_EDGES = ".,;:!?。、"
_APART = "\0"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MOST_TRIES = 1000
# A note about the user, as opposed to something that a user would say.
_REPORTED = re.compile(
    rf"\W{{0,3}}(?:the )?user(?:'s|’s)? (?:(?:also|often|\w+ly) )?(?:\w+ed|{alternatives('evidence.reporting')})\b"
    r"|\W{0,3}(?:mentioned|stated|expressed|indicated|noted|reported) (?:that|he|she|they|being|having|an? )"
    r"|\W{0,3}(?:inferred|implied|derived|paraphrased|summary|based on (?:the )?(?:conversation|chat))(?: from|:|,|$)",
    re.IGNORECASE,
)


class _Folding(dict[int, str]):
    """One character at a time, so that a place in the folded text leads back to the original."""

    def __missing__(self, code: int) -> str:
        # Decomposed, so that a syllable matches whether it was typed as one character or as its parts.
        self[code] = folded = "".join(
            each
            for each in unicodedata.normalize("NFD", fold(chr(code)))
            if not (each in _QUOTE_MARKS or each.isspace() or unicodedata.category(each) in ("Cf", "Cc"))
        )
        return folded


_FOLDING = _Folding()
_ASCII_DROPPED = bytes(code for code in range(128) if not _FOLDING[code])


def _folded(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _ASCII_DROPPED).decode().lower()
    return text.translate(_FOLDING)


def squeezed(text: str) -> str:
    """Folded, and without spaces, quote marks or ellipses."""
    folded = _folded(text)
    return _ELLIPSIS.sub("", folded) if "..." in folded else folded


def _places(text: str) -> list[int]:
    """For each character of `squeezed(text)`, where it stands in `text`."""
    places = [place for place, character in enumerate(text) for _ in _FOLDING[ord(character)]]
    dropped = {place for match in _ELLIPSIS.finditer(_folded(text)) for place in range(*match.span())}
    return [place for number, place in enumerate(places) if number not in dropped] if dropped else places


def _splits_a_word(text: str, place: int) -> bool:
    """True inside “120”, “2.5” or “can't”, where a match would quote something that was not said."""
    if not 0 < place < len(text):
        return False
    before, after = text[place - 1], text[place]
    if _UNSPACED.match(before) or _UNSPACED.match(after):
        return False
    if before.isalnum() and after.isalnum():
        return True
    ahead, behind = text[place + 1 : place + 2], text[max(place - 2, 0) : place - 1]
    in_number = (before.isdigit() and after in ".," and ahead.isdigit()) or (
        behind.isdigit() and before in ".," and after.isdigit()
    )
    return in_number or (before in "nN" and after in "'’" and ahead in ("t", "T"))


def split_marker(content: str) -> tuple[str, str]:
    """A leading mark such as “[superseded] ”, and the quote itself."""
    marker = _MARKER.match(content)
    return (marker[0], content[marker.end() :]) if marker else ("", content)


class Quote:
    """An ellipsis in a quote, or the mark of a hidden secret, stands for any words left out of the same turn."""

    def __init__(self, content: str) -> None:
        self.text = split_marker(content)[1].strip()

    @property
    def is_a_note(self) -> bool:
        return bool(_REPORTED.match(self.text))

    @cached_property
    def pieces(self) -> list[str]:
        gapped = self.text.replace(ERASED, "…").replace(MASK, "…")
        pieces = (piece.strip(_EDGES) for piece in _ELLIPSIS.split(_folded(gapped)))
        return [piece for piece in pieces if piece]

    def spans_in(self, text: str) -> list[Span]:
        """Where its pieces stand in `text`, in order; nothing unless all of them do."""
        start = text.find(self.text)
        end = start + len(self.text)
        if start >= 0 and self.text and not (_splits_a_word(text, start) or _splits_a_word(text, end)):
            return [(start, end)]
        folded = squeezed(text)
        if not self.pieces or any(piece not in folded for piece in self.pieces):
            return []
        places, spans, position = _places(text), [], 0
        for piece in self.pieces:
            for _ in range(_MOST_TRIES):
                if (position := folded.find(piece, position)) < 0:
                    return []
                start, end = places[position], places[position + len(piece) - 1] + 1
                if not (_splits_a_word(text, start) or _splits_a_word(text, end)):
                    break
                position += 1
            else:
                return []
            spans.append((start, end))
            position += len(piece)
        return spans


class Haystack:
    """Many texts, folded once, so that looking for a quote in all of them is one search."""

    def __init__(self, texts: Sequence[str]) -> None:
        folded = [squeezed(text) + _APART for text in texts]
        self._starts = [0, *accumulate(map(len, folded))]
        self._joined = "".join(folded)

    def candidates(self, quote: Quote) -> Iterator[int]:
        """The positions of the texts that may hold the quote."""
        longest, place = max(quote.pieces, key=len, default=""), 0
        while longest and (place := self._joined.find(longest, place)) >= 0:
            position = bisect_right(self._starts, place) - 1
            yield position
            place = self._starts[position + 1]
