"""The former place of `Source`."""

from store.formats.source import Source

__all__ = ["Source"]
