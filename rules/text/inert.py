"""Stored text in Markdown: it reads as it is, and no mention, link, table break or markup in it takes effect.

Mask before calling these, since an escaped secret is no longer recognised.
"""

import re

from store.base.visible import one_line, visible

_WORD = re.compile(r"[^\s`|]+")
# GitHub links these even when they are escaped, so they go in code spans: mentions, mail and web addresses,
# issue numbers, commit hashes, emoji codes and mathematics.
_LIVE = re.compile(
    r"@|://|www\.|mailto:|xmpp:|#\d|\bgh-\d|\b[0-9a-f]{7,40}\b|(?<!\d):[\w+-]{1,40}:|\$(?!\d)|\$.*\$", re.IGNORECASE
)
_MARKUP = re.compile(r"[\\*\[\]<>~#${}]|&(?=#?\w{1,40};)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d{0,9})((?<=\d)[.)](?=\s|$)|(?<!\d)[-+=:])")
_BACKTICKS = re.compile(r"`+")


def inert(text: str) -> str:
    """For anywhere on a line: a paragraph, heading, list item or table cell. Line breaks show as ␊."""

    def escaped(match: re.Match[str]) -> str:
        word = match[0]
        return f"\0{word}\0" if _LIVE.search(word) else _MARKUP.sub(r"\\\g<0>", word)

    # No NUL is left once controls are visible, so it can stand for our own backticks.
    line = _WORD.sub(escaped, one_line(text).strip())
    return _BLOCK_START.sub(r"\1\\\2", line.replace("|", r"\|").replace("`", "&#96;").replace("\0", "`"))


def quoted(text: str) -> str:
    """A block quote that keeps the text's lines."""
    return "  \n".join(f"> {inert(line)}".rstrip() for line in text.strip().split("\n"))


def fenced(text: str) -> str:
    """A code block that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
    return f"{fence}text\n{visible(text)}\n{fence}"
