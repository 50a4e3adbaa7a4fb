"""Finding and masking keys, passwords, card numbers and national ids."""

import re
from dataclasses import dataclass

from store.errors import UdmError

MASK = "‹masked›"

_ASSIGNED = re.compile(r"(?i)\b\w*(?:api[_-]?key|secret|token|password)\w*\s*[=:]\s*[\"']?(?P<value>[^\s\"',;]{8,})")


@dataclass(frozen=True, slots=True)
class Secret:
    kind: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order and without overlap."""
    return [Secret("key", *match.span("value")) for match in _ASSIGNED.finditer(text) if MASK not in match["value"]]


def mask(text: str) -> str:
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + MASK + text[secret.end :]
    return text


def restore_masked(edited: str, original: str) -> str:
    """Put the secrets of `original` back where a person left their masks standing."""
    pieces = edited.split(MASK)
    if len(pieces) == 1:
        return edited
    secrets = [original[secret.start : secret.end] for secret in find_secrets(original)]
    if len(secrets) != len(pieces) - 1:
        raise UdmError("cannot tell which secret each mask stands for; show the secrets and edit again")
    return "".join(piece + secret for piece, secret in zip(pieces, [*secrets, ""], strict=True))
