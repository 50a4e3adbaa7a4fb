"""The local models of one workspace, and the tier that could really be had."""

from collections.abc import Callable

from rules.settings import Settings, Tier
from store.cache import Cache
from store.progress import Progress


class Models:
    def __init__(self, settings: Settings, cache: Cache, notify: Callable[[str], None]) -> None:
        self.tier: Tier = "none"

    def load(self, progress: Progress) -> None:
        """Settle `tier`, downloading if need be. Later calls cost nothing."""
