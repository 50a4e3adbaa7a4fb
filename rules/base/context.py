"""What a check may look at besides its row."""

import os
import pickle
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, tzinfo
from functools import cache, cached_property, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from rules.base.clock import Clock
from rules.base.settings import Settings
from store.base.jsontext import digest
from store.base.progress import Progress
from store.base.times import parse_zone
from store.db.audit_cache import AuditCache
from store.db.cache import Cache, files_stamp
from store.db.store import Store
from store.model.decisions import Decision
from store.model.rows import Row

if TYPE_CHECKING:
    from rules.models.models import Models
    from store.conversations.logs import Logs

T = TypeVar("T")
_NOT_READ_BY_RULES = {"readonly", "fail_on", "by", "unmask", "theme", "keys", "llm", "llm_model", "addresses"}
_unpickling: ContextVar["Context"] = ContextVar("unpickling")


@lru_cache(maxsize=20_000)
def number_of(key: Hashable) -> int:
    """A hash of the value that is the same in every process, unlike `hash`."""
    return int.from_bytes(blake2b(ascii(key).encode(), digest_size=8).digest(), signed=True)


# Read like any key, with a row's id or the time for a range.
ROW, TIME = number_of("row"), number_of("time")
# Read by a row that any conversation may bear on, and not only those that it asks for by name.
ANY_LOG = number_of("any log")


def log_key(conversation: str) -> int:
    """A key for a conversation. A thread's topics share one, since a pointer to one topic may find another."""
    return number_of(("log", conversation.partition("-topic-")[0]))


class Decisions:
    def __init__(self, by_subject: Mapping[str, Decision]) -> None:
        self.by_subject = by_subject
        self.by_row: dict[int, list[Decision]] = defaultdict(list)
        for decision in by_subject.values():
            for row_id in decision.rows:
                self.by_row[row_id].append(decision)


class Checking(threading.local):
    """The batch of rows that this thread is checking."""

    def __init__(self) -> None:
        self.ids: Collection[int] = ()
        self.progress = Progress()
        self.rows: dict[int, Row | None] = {}
        self.answers: dict[Hashable, Any] = {}
        # The ranges of keys that the row in hand has read. None outside a check.
        self.reads: set[tuple[int, float, float]] | None = None
        # During a preview, the rows and decisions as they would be.
        self.changed: Mapping[int, Row | None] = {}
        self.decisions: Decisions | None = None


class Rows:
    """Other rows, by id. The row that asks is checked again when they change."""

    def __init__(self, context: "Context") -> None:
        self._context = context

    def many(self, ids: Iterable[int]) -> dict[int, Row]:
        context, ids = self._context, list(ids)
        checking = context.checking
        known = checking.rows if checking.ids else {}
        if missing := [each for each in ids if each not in known]:
            stored = context.store.memory.get_many(missing)
            known.update((each, checking.changed.get(each, stored.get(each))) for each in missing)
        if checking.reads is not None:
            checking.reads.update((ROW, each, each) for each in ids)
        return {each: row for each in ids if (row := known[each])}

    def __getitem__(self, row_id: int) -> Row:
        return self.many([row_id])[row_id]

    def __contains__(self, row_id: int) -> bool:
        return bool(self.many([row_id]))


class Context:
    """Read rows and decisions here and not from `store`: during a preview these show the store as it would be."""

    def __init__(self, store: Store, settings: Settings, notify: Callable[[str], None]) -> None:
        self.store = store
        self.settings = settings
        # Tells the user something that is no error, such as that a model cannot be had.
        self.notify = notify
        self.cache = Cache.of_store(store.path)
        self.checking = Checking()
        self.rows = Rows(self)
        self.clock = Clock(self._now)
        self._kept: dict[Callable[[Context], Any], Any] = {}

    def close(self) -> None:
        if "audit_cache" in vars(self):
            self.audit_cache.close()
        self.cache.close()

    def forget(self) -> None:
        """Work out the zone, the logs and all that is `kept` afresh. The models stay loaded."""
        self._kept = {}
        for name in ("zone", "logs", "_decisions"):
            vars(self).pop(name, None)

    def kept(self, make: Callable[["Context"], T]) -> T:
        """Made once in each process. It is for what does not rest on other rows: those need an index."""
        if make not in (kept := self._kept):
            kept[make] = make(self)
        return cast(T, kept[make])

    @contextmanager
    def batch(self, ids: Iterable[int], progress: Progress) -> Iterator[None]:
        """Meanwhile this thread reads each row and works out each `answer` once."""
        checking = self.checking
        checking.ids, checking.progress = set(ids), progress
        try:
            with self.store.memory.holding_meta():
                yield
        finally:
            checking.ids, checking.rows, checking.answers, checking.reads = (), {}, {}, None
            checking.progress = Progress()

    def answer(self, question: Hashable, work: Callable[[], T]) -> T:
        """Worked out once for a batch of rows. What `work` reads is noted for each row that asks."""
        checking = self.checking
        reads, known = checking.reads, checking.answers.get(question)
        if known is None:
            if not checking.ids:
                return work()
            own = checking.reads = set()
            try:
                known = checking.answers[question] = work(), own
            finally:
                checking.reads = reads
        if known[1] and reads is not None:
            reads |= known[1]
        return known[0]

    def note_read(self, key: int, low: float = 0, high: float = 0) -> None:
        if (reads := self.checking.reads) is not None:
            reads.add((key, low, high))

    @contextmanager
    def unnoted(self) -> Iterator[None]:
        """What is read meanwhile may change without the row being checked again."""
        reads, self.checking.reads = self.checking.reads, None
        try:
            yield
        finally:
            self.checking.reads = reads

    @cached_property
    def audit_cache(self) -> AuditCache:
        settings = self.settings.model_dump(mode="json", exclude=_NOT_READ_BY_RULES)
        return AuditCache(self.cache, digest([_code_version(), settings]))

    @property
    def decisions(self) -> Decisions:
        return self.checking.decisions or self._decisions

    @cached_property
    def _decisions(self) -> Decisions:
        return Decisions(self.store.memory.decisions)

    def reread_decisions(self) -> None:
        vars(self).pop("_decisions", None)

    @cached_property
    def zone(self) -> tzinfo:
        """The user's home zone: the setting, else the one that most schedule rows name, else the system's."""
        if zone := parse_zone(self.settings.timezone):
            return zone
        named = Counter[tzinfo]()
        for text, count in self.store.memory.zones().items():
            if zone := parse_zone(text):
                named[zone] += count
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

        return Logs(self.store, self.settings.sessions, lambda name: self.note_read(log_key(name)))

    def __reduce__(self) -> tuple[Any, ...]:
        """A fix that is worked out only when wanted holds its context. In another process, that is the reader's."""
        return _reader, ()

    def loads(self, data: bytes, loads: Callable[[bytes], Any] = pickle.loads) -> Any:
        token = _unpickling.set(self)
        try:
            return loads(data)
        finally:
            _unpickling.reset(token)


def _reader() -> Context:
    return _unpickling.get()


@cache
def _code_version() -> str:
    root = Path(__file__).parents[2]
    folders = (each for package in ("rules", "store") for each in os.walk(root / package))
    files = (Path(folder, name) for folder, _, names in folders if "__pycache__" not in folder for name in names)
    return files_stamp(sorted(files, key=str))


def _utc() -> tzinfo:
    return cast(tzinfo, parse_zone("UTC"))
