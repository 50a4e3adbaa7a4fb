"""What a check may look at besides its row."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime, tzinfo
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

from rules.base.clock import Clock
from rules.base.settings import Settings
from store.base.progress import Progress
from store.base.times import parse_zone
from store.db.cache import Cache
from store.db.store import Store
from store.model.decisions import Decision
from store.model.rows import Row
from store.model.tables import Table

if TYPE_CHECKING:
    from rules.models.models import Models
    from store.conversations.logs import Logs


class Index:
    """How a rule sees other rows without walking them. The audit keeps it in step, also through a preview.

    A change is `remove(before)` and then `add(after)`. A preview is taken back the same way, so the two must
    be exact inverses. An index must not read another index.
    """

    def __init__(self, context: "Context") -> None:
        self.context = context

    def build(self, rows: Collection[Row], progress: Progress) -> None:
        """Runs outside the audit's lock while `context.rows` may change, so it reads only `rows`."""
        for row in progress.track(rows, "Indexing rows"):
            self.add(row)

    def add(self, row: Row) -> None:
        raise NotImplementedError

    def remove(self, row: Row) -> None:
        raise NotImplementedError

    def affected(self, row: Row) -> Iterable[int]:
        """The ids of rows whose findings may depend on `row`. It is asked while `row` is in the index."""
        return ()


AnIndex = TypeVar("AnIndex", bound=Index)


class Context:
    """Read rows and decisions here and not from `store`: during a preview these show the store as it would be."""

    def __init__(self, store: Store, settings: Settings, notify: Callable[[str], None]) -> None:
        self.store = store
        self.settings = settings
        # Tells the user something that is no error, such as that a model cannot be had.
        self.notify = notify
        self.cache = Cache.of_store(store.path)
        self.rows: dict[int, Row] = store.memory.rows.copy()
        self.decisions: Mapping[str, Decision] = dict(store.memory.decisions)
        self.indexes: dict[type[Index], Index] = {}
        self.clock = Clock(self._now, is_fixed=settings.now is not None)

    def index(self, kind: type[AnIndex]) -> AnIndex:
        """An index that the rule names in `needs`."""
        return cast(AnIndex, self.indexes[kind])

    @cached_property
    def zone(self) -> tzinfo:
        """The user's home zone: the setting, else the one that most schedule rows name, else the system's."""
        if zone := parse_zone(self.settings.timezone):
            return zone
        schedule = Table.SCHEDULE
        written = [row.values.get("timezone") for row in list(self.rows.values()) if row.table is schedule]
        named = Counter(filter(None, map(parse_zone, written)))
        if named:
            return named.most_common(1)[0][0]
        from tzlocal import get_localzone_name

        try:
            return parse_zone(get_localzone_name()) or _utc()
        except (LookupError, ValueError, OSError):
            return _utc()

    def zone_of(self, row: Row) -> tzinfo:
        """The zone in which a row's times are judged."""
        return parse_zone(row.values.get("timezone")) or self.zone

    @property
    def now(self) -> datetime:
        """A check that needs less than the exact time asks `clock`."""
        return self.clock.exactly()

    def _now(self) -> datetime:
        now = self.settings.now or datetime.now(self.zone)
        return now if now.tzinfo else now.replace(tzinfo=self.zone)

    @cached_property
    def models(self) -> "Models":
        from rules.models.models import Models

        return Models(self.settings, self.cache, self.notify)

    @cached_property
    def logs(self) -> "Logs":
        from store.conversations.logs import Logs

        return Logs(self.store, self.settings.sessions)


def _utc() -> tzinfo:
    return cast(tzinfo, parse_zone("UTC"))
