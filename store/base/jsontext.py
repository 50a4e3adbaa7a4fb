"""JSON as we store it, and digests of JSON values."""

import hashlib
import json
from typing import Any

_readable = json.JSONEncoder(ensure_ascii=False).encode
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def is_encodable(text: str) -> bool:
    """False for text with half a surrogate pair, which JSON can carry and UTF-8 cannot."""
    if text.isascii():
        return True
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def require_texts(*values: object) -> None:
    """For what we stored as text or null. A damaged value should fail where it is read, and not where it is used."""
    if not all(isinstance(each, str | None) for each in values):
        raise TypeError("a value is not text")


def dump(value: Any) -> str:
    text = _readable(value)
    return text if is_encodable(text) else json.dumps(value)


def digest(value: Any) -> str:
    """A short fingerprint of a JSON value, for noticing change. The log's chain uses full SHA-256."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:24]


def as_text(value: Any) -> str:
    """Text as it is, nothing for null, and JSON for the rest."""
    if isinstance(value, str):
        return value
    return "" if value is None else dump(value)
