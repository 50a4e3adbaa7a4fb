"""A secret's place in a text, and what stands there instead of it."""

from dataclasses import dataclass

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
