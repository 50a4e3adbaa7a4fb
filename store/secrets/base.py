"""A secret's place in a text, what stands there instead of it, and the word lists."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

WORDS: dict[str, dict[str, list[str]]] = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))

# No pattern takes these brackets into a secret, so what was hidden once is never found again.
MASK = "‹masked›"
ERASED = "‹purged›"

# The start of a word. In JSON text that may be right after an escaped line break.
START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"


@dataclass(frozen=True, slots=True)
class Secret:
    # "key", "private key", "password", "PIN", "card number", "bank account" or "national id".
    kind: str
    start: int
    end: int


def any_of(section: str, name: str) -> str:
    """A list of words.toml as one pattern."""
    return f"(?:{'|'.join(WORDS[section][name])})"
