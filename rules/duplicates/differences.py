"""The words in which rows differ, for highlighting."""

import re
from collections.abc import Sequence

from rules.duplicates.reading.words import MOST_CHARACTERS, stem
from rules.text.words import TOKEN, fold
from store.model.lens import Lens
from store.model.rows import Row

_SHOWN = re.compile(rf"\d++(?:[.,:]\d+)+|\b[A-Za-z]{{1,6}}n['’]t\b|{TOKEN.pattern}")


class Differences:
    """Give it the text that is shown, masked, so that no piece of a secret comes back."""

    def __init__(self, texts: Sequence[str]) -> None:
        words = [set(map(_compared, _SHOWN.findall(text[:MOST_CHARACTERS]))) for text in set(texts)]
        self._shared = set.intersection(*words) if words else set()

    @classmethod
    def of(cls, rows: Sequence[Row], lens: Lens) -> "Differences":
        return cls([lens.text(text) for text in {row.prose for row in rows}])

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where `text`, a field of one of the rows, has a word that not all of them have."""
        found = _SHOWN.finditer(text[:MOST_CHARACTERS])
        return [match.span() for match in found if (word := _compared(match[0])) and word not in self._shared]

    def words(self, text: str) -> list[str]:
        return list(dict.fromkeys(text[start:end] for start, end in self.spans(text)))


def _compared(word: str) -> str:
    """Empty for a word of grammar."""
    return fold(word) if stem(word) else ""
