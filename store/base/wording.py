"""Small helpers for messages."""

from collections.abc import Iterable

from store.secrets import mask


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], limit: int = 5) -> str:
    """ "a, b and c", or "a, b and 7 more"."""
    names = list(items)
    if len(names) > limit:
        names[limit:] = [f"{len(names) - limit:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def excerpt(text: str, length: int = 60) -> str:
    """Stored text in quotation marks. It is masked before it is cut, since half a secret is not recognised."""
    short = " ".join(mask(text[: length + 4000]).split())
    return f"“{short if len(short) <= length else short[: length - 1].rstrip() + '…'}”"
