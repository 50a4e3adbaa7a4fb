"""Where the person is in the app. It is saved in the store's cache folder, so a purge erases it too."""

from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from rules.review.listing import Item, Query
from store.db.cache import Cache
from tui.widgets.bars import TABS


@dataclass
class Place:
    tab: str = "review"
    query: Query = field(default_factory=lambda: Query(to_decide=True))
    # The item under Review's cursor.
    item: Item | None = None
    # The item that Review puts its cursor on as soon as it is listed.
    wanted: Item | None = None

    @classmethod
    def load(cls, cache: Cache) -> "Place":
        if saved := cache.get("app", "place"):
            with suppress(ValidationError):
                if (place := TypeAdapter(cls).validate_json(saved)).tab in TABS:
                    return place
        return cls()

    def save(self, cache: Cache) -> None:
        cache.put("app", "place", TypeAdapter(Place).dump_json(self))
