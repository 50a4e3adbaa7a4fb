"""Bars."""

from textual.content import Content


def bar(share: float, width: int, style: str = "$primary") -> Content:
    """Anything above nothing shows, and only the whole fills it."""
    filled = round(share * width)
    if 0 < share < 1:
        filled = min(max(filled, 1), width - 1)
    return Content.assemble(("━" * filled, style), ("╌" * (width - filled), "$frame"))
