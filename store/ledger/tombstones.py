"""What a purge leaves behind: digests by which purged text is recognised if it comes back.

A tombstone belongs to the owner of the purged row, since another person may truly say the same words.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from sqlmodel import Session, delete, select

from store.db.schema import TombstoneRecord
from store.db.store import Store
from store.db.transaction import Transaction
from store.ledger.folding import WORD, fold, folded_words, is_unmistakable, map_leaves, row_marks, strings_in
from store.model.rows import Values
from store.model.scope import Scope
from store.secrets import ERASED, find_secrets, secrets_in

# Set by a purge's transaction and cleared once the remnants are gone too, so that a crash in between is noticed.
UNFINISHED = "purge_unfinished"
# In place of an owner: a secret is erased whoever holds it. Format 1 wrote no owner, which also means everyone.
_SECRET = "*"
_HINT_LETTERS = 3
_HINT_VALUES = 4096
_MOST_HINTS_KEPT = 200_000
# What may be attached to a password in a text: quotation marks, a full stop, an option's name.
_MOST_ATTACHED = 24
_SYMBOL = re.compile(r"[^\w\s.,:/'-]")
_AFTER_OPTION = re.compile(r"(?<= -[A-Za-z])\S{7,}+")
_MARKS = r'(?:[^\w\s"\\‹›]|_)*+'
_SECRETS_MARKS = r"(?:\\[nrt]|[^\w\s‹›]|_)*+"


def is_unfinished(store: Store) -> bool:
    return bool(store.memory.meta.get(UNFINISHED))


def is_peculiar(secret: str) -> bool:
    """True where symbols make a secret unmistakable, however few its letters are."""
    return len(secret) >= 7 and len(secret.split()) == 1 and bool(_SYMBOL.search(secret))


def is_someone_else(owner: Scope, other: Scope) -> bool:
    """Text that names no owner may be anyone's, so it is never someone else's."""
    return _differ((owner.tenant, owner.user), (other.tenant, other.user))


def _differ(owner: Iterable[str | None], other: Iterable[str | None]) -> bool:
    (tenant, user), (other_tenant, other_user) = owner, other
    return bool((tenant and other_tenant and tenant != other_tenant) or (other_user and user != other_user))


class Tombstone(NamedTuple):
    """A line of udm_tombstones. `digest` is that of the text, and after a colon those of its tenant and user."""

    digest: str
    kind: str
    hint: int = 0
    length: int = 0
    lead: int = 0
    trail: int = 0

    @property
    def owner(self) -> str:
        return self.digest.partition(":")[2]


class Tombstones:
    """The digests of purged text, for all owners unless narrowed by `of_owner` or `of_secrets`."""

    def __init__(self, salt: str = "", stones: Iterable[Tombstone] = (), *, only_secrets: bool = False) -> None:
        self._salt = salt
        self._key = salt.encode()[:64]
        self._only_secrets = only_secrets
        self.stones: dict[str, Tombstone] = {}
        self._by_text: dict[str, list[Tombstone]] = {}
        self._kinds: set[str] = set()
        self._secret_lengths: set[int] = set()
        self._lengths_by_hint: dict[int, set[int]] = {}
        self._lengths_by_start: dict[str, list[int]] = {}
        self._owners: set[str] = set()
        self._narrowed: dict[frozenset[str], Tombstones] = {}
        for stone in stones:
            self._add(stone)

    @staticmethod
    def of(store: Store) -> "Tombstones":
        """Also callable inside `store.writing()`."""
        with store.reading() as session:
            return _read(session, store.memory.meta.get("store_id", ""))

    @staticmethod
    def within(transaction: Transaction) -> "Tombstones":
        return _read(transaction.session, transaction.memory.meta.get("store_id", ""))

    def __bool__(self) -> bool:
        """False when nothing was ever purged."""
        return bool(self.stones)

    def of_owner(self, scope: Scope, *, surely: bool = False) -> "Tombstones":
        """Those that hold for text in this scope. Text that names no user may be anyone's, unless `surely`."""
        if not self._owners:
            return self
        tenant, user = self._owner(scope).split(":")
        others = frozenset(
            owner
            for owner in self._owners
            if _differ(owner.split(":"), (tenant, user)) or (surely and owner.split(":")[1] != user)
        )
        if others and others not in self._narrowed:
            own = (stone for stone in self.stones.values() if stone.owner not in others)
            self._narrowed[others] = Tombstones(self._salt, own)
        return self._narrowed.get(others, self)

    def of_secrets(self) -> "Tombstones":
        stones = (each for each in self.stones.values() if each.owner in ("", _SECRET) and each.kind != "row")
        return Tombstones(self._salt, stones, only_secrets=True)

    def admit(self, values: Values) -> Values | None:
        """None for a purged row; otherwise its values without any purged text, and `values` itself if it has none."""
        if any(self._row_stones(values)):
            return None
        scrubbed: Values = self.scrub(values)
        return scrubbed

    def scrub(self, value: Any) -> Any:
        """A text or JSON value without any purged text, and `value` itself if it has none."""
        if not self._kinds - {"row"}:
            return value
        exact = {secret for secret, _ in self._exact_secrets(value)}
        return map_leaves(value, lambda leaf: self._scrub_leaf(leaf, exact))

    def bury_row(self, mark: str, owner: Scope) -> None:
        self._add(Tombstone(f"{self._digest('row', mark)}:{self._owner(owner)}", "row"))

    def bury_at_source(self, texts: Iterable[str], owner: Scope) -> None:
        """For finding an assistant's memory in its file, however short it is. It keeps nothing out."""
        for text in texts:
            self.bury_row(f"at its source\n\n{fold(text)}", owner)

    def was_at_source(self, text: str) -> bool:
        return bool(self._find("row", f"at its source\n\n{fold(text)}"))

    def bury_text(self, text: str, owner: Scope | None) -> None:
        """A secret has no `owner`, since it is kept out for everyone."""
        words = [word for word in WORD.finditer(text) if word[1]]
        folded, lead, trail = fold(text), words[0].start(), len(text) - words[-1].end()
        digest = f"{self._digest('text', folded)}:{self._owner(owner) if owner else _SECRET}"
        self._add(Tombstone(digest, "text", self._hint(folded[:_HINT_LETTERS]), len(folded), lead, trail))

    def bury_secret(self, secret: str) -> None:
        if is_unmistakable(secret):
            self.bury_text(secret, None)
        else:
            self._add(Tombstone(self._digest("secret", secret), "secret", length=is_peculiar(secret) * len(secret)))

    def save(self, transaction: Transaction) -> None:
        for stone in self.stones.values():
            transaction.session.merge(TombstoneRecord(**stone._asdict()))
        transaction.session.flush()

    def lift(self, transaction: Transaction, values: Values) -> None:
        """A person has entered `values` again, so a sync must no longer take them away."""
        stones = [*self._row_stones(values), *(stone for _, stone in self._exact_secrets(values))]
        stones += [stone for text in strings_in(values) for *_, stone in self._matches(text)]
        for stone in set(stones):
            transaction.session.exec(delete(TombstoneRecord).filter_by(digest=stone.digest))

    def _add(self, stone: Tombstone) -> None:
        self.stones[stone.digest] = stone
        self._by_text.setdefault(stone.digest.partition(":")[0], []).append(stone)
        self._kinds.add(stone.kind)
        self._narrowed.clear()
        if ":" in stone.owner:
            self._owners.add(stone.owner)
        if stone.kind == "text":
            self._lengths_by_hint.setdefault(stone.hint, set()).add(stone.length)
            self._lengths_by_start.clear()
        elif stone.length:
            self._secret_lengths.add(stone.length)

    def _digest(self, kind: str, text: str) -> str:
        content = f"{kind}:{text}".encode(errors="surrogatepass")
        return hashlib.blake2b(content, key=self._key, digest_size=16).hexdigest()

    def _owner(self, scope: Scope) -> str:
        return ":".join(self._digest("owner", name)[:16] if name else "" for name in (scope.tenant, scope.user))

    def _find(self, kind: str, text: str) -> list[Tombstone]:
        return self._by_text.get(self._digest(kind, text), [])

    def _hint(self, start: str) -> int:
        """A few bits of a text's first letters, which spare most places the full digest."""
        return int(self._digest("hint", start), 16) % _HINT_VALUES

    def _row_stones(self, values: Values) -> Iterator[Tombstone]:
        if "row" in self._kinds:
            yield from (stone for mark in row_marks(values) for stone in self._find("row", mark))

    def _exact_secrets(self, value: Any) -> Iterator[tuple[str, Tombstone]]:
        """What `_matches` cannot find: a secret attached to an option, and one with few letters."""
        for attached in (each for text in strings_in(value) if "-" in text for each in _AFTER_OPTION.findall(text)):
            yield from ((attached, stone) for stone in self._find("text", fold(attached)))
        if "secret" not in self._kinds:
            return
        candidates = {secret for _, secret in secrets_in(value)}
        for length in self._secret_lengths:
            words = (word for text in strings_in(value) for word in text.split())
            for word in (each for each in words if 0 <= len(each) - length <= _MOST_ATTACHED and _SYMBOL.search(each)):
                candidates.update(word[at : at + length] for at in range(len(word) - length + 1))
        yield from ((secret, stone) for secret in candidates for stone in self._find("secret", secret))

    def _scrub_leaf(self, leaf: Any, exact: set[str]) -> Any:
        if type(leaf) is int:
            is_purged = str(leaf) in exact or (leaf > 10**8 and any(self._matches(str(leaf))))
            return ERASED if is_purged else leaf
        if not isinstance(leaf, str):
            return leaf
        text = self._without_texts(leaf)
        for secret in exact:
            # Once it is known for a secret in this value, it goes from all of it, but not from a date or a path.
            alone = rf"(?<![A-Za-z0-9])(?<![0-9][/.:-]){re.escape(secret)}(?![A-Za-z0-9]|[/.:-][0-9])"
            # In a command it may be attached to its option, as in -pSECRET.
            text = re.sub(rf"{alone}|(?<= -[A-Za-z]){re.escape(secret)}(?!\w)", ERASED, text)
            text = text.replace(secret, ERASED) if is_peculiar(secret) else text
        return leaf if text == leaf else text

    def _without_texts(self, text: str) -> str:
        matches = list(self._matches(text))
        if not matches:
            return text
        words = list(WORD.finditer(text))
        secrets = find_secrets(text) if self._only_secrets else []
        kept, reached = [], 0
        for first, last, stone in matches:
            start, end = words[first].start(), words[last].end()
            # Format 1 does not tell a secret from a sentence, so its look has to.
            may_be_sentence = self._only_secrets and not stone.owner and len(text[start:end].split()) > 1
            if may_be_sentence and not any(each.start < end and start < each.end for each in secrets):
                continue
            marks = _SECRETS_MARKS if stone.owner == _SECRET else _MARKS
            start -= len(re.findall(rf"{marks}\Z", text[max(0, start - stone.lead) : start])[0])
            end += len(re.findall(marks, text[end : end + stone.trail])[0])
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
                if last is not None and words[first]:
                    yield from ((first, last, stone) for stone in self._find("text", joined[offset : offset + length]))


def _read(session: Session, salt: str) -> Tombstones:
    return Tombstones(salt, (Tombstone(**record.model_dump()) for record in session.exec(select(TombstoneRecord))))
