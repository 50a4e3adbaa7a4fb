"""What a purge leaves behind: digests by which purged text is recognised if it comes back."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple, Self

from store.db.store import Store
from store.db.transaction import Transaction
from store.ledger.folding import WORD, fold, folded_words, is_unmistakable, map_leaves, row_marks, strings_in
from store.model.rows import Values
from store.model.tables import Table
from store.secrets import ERASED, secrets_in

_HINT_LETTERS = 3
_HINT_VALUES = 4096
_MOST_HINTS_KEPT = 200_000
# Set by a purge's transaction and cleared once the remnants are gone too, so that a crash in between is noticed.
UNFINISHED = "purge_unfinished"


def is_unfinished(store: Store) -> bool:
    return bool(store.memory.meta.get(UNFINISHED))


class Tombstone(NamedTuple):
    """A line of udm_tombstones."""

    digest: str
    kind: str
    hint: int = 0
    length: int = 0
    lead: int = 0
    trail: int = 0


class Tombstones:
    def __init__(self, salt: str = "", stones: Iterable[Tombstone] = ()) -> None:
        self._salt = salt.encode()[:64]
        self.stones: dict[str, Tombstone] = {}
        self._kinds: set[str] = set()
        self._lengths_by_hint: dict[int, set[int]] = {}
        self._lengths_by_start: dict[str, list[int]] = {}
        for stone in stones:
            self._add(stone)

    @classmethod
    def of(cls, store: Store) -> Self:
        """Also callable inside `store.writing()`."""
        with store.reading():
            return cls._read(store.sqlite, store.memory.meta)

    @classmethod
    def within(cls, transaction: Transaction) -> Self:
        return cls._read(transaction.sqlite, transaction.memory.meta)

    @classmethod
    def _read(cls, sqlite: sqlite3.Connection, meta: dict[str, str]) -> Self:
        lines = sqlite.execute(f"SELECT {', '.join(Tombstone._fields)} FROM udm_tombstones")
        return cls(meta.get("store_id", ""), map(Tombstone._make, lines))

    def __bool__(self) -> bool:
        """False when nothing was ever purged."""
        return bool(self.stones)

    def admit(self, table: Table, values: Values) -> Values | None:
        """None for a purged row; otherwise its values without any purged text, and `values` itself if it has none."""
        if any(self._row_stones(values)):
            return None
        scrubbed: Values = self.scrub(values)
        return scrubbed

    def scrub(self, value: Any) -> Any:
        """A text or JSON value without any purged text, and `value` itself if it has none."""
        if not self._kinds - {"row"}:
            return value
        short = {secret for secret, _ in self._short_secrets(value)}
        return map_leaves(value, lambda leaf: self._scrub_leaf(leaf, short))

    def bury_row(self, mark: str) -> None:
        self._add(Tombstone(self._digest("row", mark), "row"))

    def bury_text(self, text: str) -> None:
        words = list(WORD.finditer(text))
        folded, lead, trail = fold(text), words[0].start(), len(text) - words[-1].end()
        hint = self._hint(folded[:_HINT_LETTERS])
        self._add(Tombstone(self._digest("text", folded), "text", hint, len(folded), lead, trail))

    def bury_secret(self, secret: str) -> None:
        if is_unmistakable(secret):
            self.bury_text(secret)
        else:
            self._add(Tombstone(self._digest("secret", secret), "secret"))

    def save(self, transaction: Transaction) -> None:
        statement = f"REPLACE INTO udm_tombstones ({', '.join(Tombstone._fields)}) VALUES (?, ?, ?, ?, ?, ?)"
        transaction.sqlite.executemany(statement, self.stones.values())

    def lift(self, transaction: Transaction, values: Values) -> None:
        """A person has entered `values` again, so a sync must no longer take them away."""
        stones = [*self._row_stones(values), *(stone for _, stone in self._short_secrets(values))]
        stones += [stone for text in strings_in(values) for *_, stone in self._matches(text)]
        transaction.sqlite.executemany("DELETE FROM udm_tombstones WHERE digest = ?", [stone[:1] for stone in stones])

    def _add(self, stone: Tombstone) -> None:
        self.stones[stone.digest] = stone
        self._kinds.add(stone.kind)
        if stone.kind == "text":
            self._lengths_by_hint.setdefault(stone.hint, set()).add(stone.length)
            self._lengths_by_start.clear()

    def _digest(self, kind: str, text: str) -> str:
        content = f"{kind}:{text}".encode(errors="surrogatepass")
        return hashlib.blake2b(content, key=self._salt, digest_size=16).hexdigest()

    def _hint(self, start: str) -> int:
        return int(self._digest("hint", start), 16) % _HINT_VALUES

    def _row_stones(self, values: Values) -> Iterator[Tombstone]:
        if "row" in self._kinds:
            yield from filter(None, (self.stones.get(self._digest("row", mark)) for mark in row_marks(values)))

    def _short_secrets(self, value: Any) -> Iterator[tuple[str, Tombstone]]:
        if "secret" in self._kinds:
            for _, secret in secrets_in(value):
                if stone := self.stones.get(self._digest("secret", secret)):
                    yield secret, stone

    def _scrub_leaf(self, leaf: Any, short_secrets: set[str]) -> Any:
        if type(leaf) is int:
            is_purged = str(leaf) in short_secrets or (leaf > 10**8 and any(self._matches(str(leaf))))
            return ERASED if is_purged else leaf
        if not isinstance(leaf, str):
            return leaf
        text = self._without_texts(leaf)
        for secret in short_secrets:
            # Once it is known for a secret in this value, it goes from all of it, but not from a date or a path.
            alone = rf"(?<![A-Za-z0-9])(?<![0-9][/.:-]){re.escape(secret)}(?![A-Za-z0-9]|[/.:-][0-9])"
            text = re.sub(alone, ERASED, text)
        return leaf if text == leaf else text

    def _without_texts(self, text: str) -> str:
        matches = list(self._matches(text))
        if not matches:
            return text
        words = list(WORD.finditer(text))
        kept, reached = [], 0
        for first, last, stone in matches:
            start, end = words[first].start(), words[last].end()
            start -= _marks(text[max(0, start - stone.lead) : start][::-1])
            end += _marks(text[end : end + stone.trail])
            if start >= reached:
                kept += [text[reached:start], ERASED]
            reached = max(reached, end)
        return "".join(kept) + text[reached:]

    def _matches(self, text: str) -> Iterator[tuple[int, int, Tombstone]]:
        """Each run of words that is a purged text, by the positions of its first and last word."""
        if not self._lengths_by_hint:
            return
        words = folded_words(text)
        joined, offsets = "".join(words), [0, *accumulate(map(len, words))]
        known, last_word_at = self._lengths_by_start, None
        for first, offset in enumerate(offsets):
            start = joined[offset : offset + _HINT_LETTERS]
            if (lengths := known.get(start)) is None:
                if len(known) > _MOST_HINTS_KEPT:
                    known.clear()
                lengths = known[start] = sorted(self._lengths_by_hint.get(self._hint(start), ()))
            for length in lengths:
                last_word_at = last_word_at or {offsets[at + 1]: at for at, word in enumerate(words) if word}
                last = last_word_at.get(offset + length)
                if last is None or not words[first]:
                    continue
                if stone := self.stones.get(self._digest("text", joined[offset : offset + length])):
                    yield first, last, stone


def _marks(text: str) -> int:
    """How many punctuation marks `text` starts with."""
    return next((at for at, each in enumerate(text) if each.isalnum() or each.isspace() or each in '"\\‹›'), len(text))
