"""The shape of an evidence entry, and the nearest well-formed entry to a damaged one."""

import re
from typing import Any

FIELDS = ("source", "content", "legacy_source", "extracted_at")
LOG_POINTER = re.compile(r"file:(?:[^#\n]*/)?sessions/[^/#\n]+\.jsonl#L[1-9]\d*")

_LOOSE_POINTER = re.compile(
    r"(?:file:(?://)?)?(?P<path>[^#\n]*\.jsonl)(?:#|:)(?:line[ =-]?|l)?(?P<line>\d+)(?:-L?\d+)?", re.I
)
_OTHER_NAMES = {
    "source": ("src", "ref", "pointer", "uri", "url", "file", "path"),
    "content": ("quote", "text", "snippet", "excerpt", "message"),
    "legacy_source": ("message_id", "messageId", "msg_id", "telegram_id", "external_id"),
    "extracted_at": ("extractedAt", "extracted"),
}


def as_pointer(value: Any) -> str | None:
    """The well-formed pointer that `value` is, or is a misspelling of."""
    loose = _LOOSE_POINTER.fullmatch(value.strip()) if isinstance(value, str) and len(value) < 2000 else None
    pointer = loose and "file:" + loose["path"].replace("\\", "/") + "#L" + loose["line"]
    return pointer if pointer and LOG_POINTER.fullmatch(pointer) else None


def mended_entry(entry: Any) -> Any:
    """With known fields under their right names, and without the others."""
    if isinstance(entry, str):
        return {"source": pointer} if (pointer := as_pointer(entry)) else {"content": entry}
    if not isinstance(entry, dict):
        return entry
    mended = {name: value for name, value in entry.items() if name in FIELDS}
    for field, others in _OTHER_NAMES.items():
        offered = [entry[name] for name in others if isinstance(entry.get(name), str | int)]
        if offered and not mended.get(field):
            mended[field] = str(offered[0])
    return mended
