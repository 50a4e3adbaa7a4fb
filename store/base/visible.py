"""Making stored text safe to put on a terminal: every character shows, and none acts."""

import re

# C0 and C1 controls, line separators, direction overrides, and halves of surrogate pairs.
ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)
    return "␡" if code == 0x7F else f"\\u{code:04x}"


def visible(text: str) -> str:
    """Line breaks stay; other control characters become their pictures, such as ␛."""
    return ACTIVE.sub(_picture, text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "␊")
