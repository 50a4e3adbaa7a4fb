"""Tombstones in the making. While it still has the text, it can find copies that no digest could."""

import re
from typing import Any

from store.ledger.purge.folding import WORD, fold, map_leaves, strings_in
from store.ledger.purge.texts import is_distinctive, is_unmistakable
from store.ledger.tombstones import Tombstones
from store.secrets import ERASED

_NOT_PLAIN = re.compile(r"[^\x00-\x7f]|\\u")


class Eraser(Tombstones):
    def __init__(self, salt: str) -> None:
        super().__init__(salt)
        # A word of each text. A cell with none of them needs no closer look.
        self._needles: set[str] = set()
        self._has_other_scripts = False
        self._secrets: set[str] = set()
        self._replacements: dict[str, str] = {}

    def erase_secret(self, secret: str) -> None:
        self.bury_secret(secret)
        self._secrets.add(secret)
        self._watch(secret)

    def erase_text(self, text: str, *, for_good: bool) -> None:
        """A key, or a text too common to be kept out for good, is erased only from what the store holds now."""
        if for_good and is_distinctive(text):
            self.bury_text(text)
            self._watch(text)
        else:
            self.replace(text, ERASED)

    def replace(self, text: str, replacement: str) -> None:
        """One word alone is left, since anything might use it."""
        if len(WORD.findall(text)) > 1 and text != replacement:
            self._replacements[text] = replacement
            self._watch(text)

    def _watch(self, text: str) -> None:
        plain = [word.lower() for word in WORD.findall(text) if word and word.isascii()]
        if fold(text).isdigit():
            # A number may be grouped in another way.
            self._needles.add(min(plain[0], fold(text)[:3], key=len) if plain else text)
        elif plain:
            self._needles.add(max(plain, key=len))
        else:
            self._needles.add(text.lower())
            self._has_other_scripts = True

    def might_hold(self, text: str) -> bool:
        lowered = text.lower()
        if any(needle in lowered for needle in self._needles):
            return True
        return self._has_other_scripts and bool(_NOT_PLAIN.search(text))

    def holds(self, value: Any) -> bool:
        return self.scrub(value) is not value

    def scrub(self, value: Any) -> Any:
        if not self.might_hold(value if isinstance(value, str) else "\n".join(strings_in(value, everything=True))):
            return value
        return map_leaves(super().scrub(value), self._literally)

    def scrub_own(self, value: Any) -> Any:
        """For the row that the secrets came from, where even a short one goes wherever it stands."""
        short = {secret for secret in self._secrets if not is_unmistakable(secret)}
        return map_leaves(self.scrub(value), lambda leaf: self._scrub_leaf(leaf, short))

    def _literally(self, leaf: Any) -> Any:
        if not isinstance(leaf, str):
            return leaf
        text = leaf
        for secret in self._secrets:
            if secret in text and is_unmistakable(secret):
                text = text.replace(secret, ERASED)
        for old, new in self._replacements.items():
            if old in text:
                text = new.join(re.split(rf"(?<!\w){re.escape(old)}(?!\w)", text))
        return leaf if text == leaf else text
