"""Rows and conversations as documents, and knowing which of them the index has not seen as they are."""

import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import date, datetime

from rules.evidence.when_said import said_at
from rules.search.filters import Facets
from rules.search.terms import term_of, words_of
from rules.text.dates import MONTH_NAMES
from rules.workspace import Workspace
from store.base.jsontext import digest
from store.base.progress import Progress
from store.base.times import parse_time
from store.conversations import imported
from store.conversations.log_folder import LogFolder
from store.conversations.logs import row_pointers
from store.conversations.turns import Turn
from store.ledger.tombstones import Tombstones
from store.model.lens import Lens
from store.model.provenance import Label, Provenance
from store.model.rows import Row
from store.model.scope import Scope
from store.search.conversations import conversation_stamps
from store.search.index_file import Document

_LONGEST_TEXT = 100_000
_LONGEST_NOISE = 4000
_LONGEST_PASSAGE = 1000
_LACKING = "?"


@dataclass
class Indexed:
    """One row or conversation, ready for the index. Without a stamp it is gone, or out of scope."""

    stamp: str | None = None
    documents: list[Document] = field(default_factory=list)
    words: set[str] = field(default_factory=set)

    def terms(self, text: str) -> str:
        words = words_of(text[:_LONGEST_TEXT])
        self.words.update(words)
        return " ".join(map(term_of, words))


class Source:
    # A search waits for so many to be read, and goes on without them if there are more.
    quickly_read = 0
    # Names the state that `stale` last compared, where another process can go on from it.
    seen: str | None = None
    # The last `stale` had to compare everything.
    has_compared_all = False

    def __init__(self, workspace: Workspace, lens: Lens) -> None:
        self.workspace, self.lens = workspace, lens

    def resume(self, seen: str | None) -> None:
        """Go on from what `seen` was when the index last held everything. With None, `stale` compares it all."""
        raise NotImplementedError

    def stale(self, stamps: Mapping[str, str], progress: Progress) -> list[str]:
        """What differs from `stamps`, leaving out what an earlier call returned."""
        raise NotImplementedError

    def read(self, source: str, progress: Progress) -> Indexed:
        raise NotImplementedError

    def _day(self, moment: datetime | None) -> date | None:
        return moment.astimezone(self.workspace.context.zone).date() if moment else None


class RowSource(Source):
    quickly_read = 250
    _has_resumed = False

    def resume(self, seen: str | None) -> None:
        self.seen, self._has_resumed = seen, True

    def stale(self, stamps: Mapping[str, str], progress: Progress) -> list[str]:
        store = self.workspace.store
        logs = digest([str(self.workspace.context.logs.folder), imported.revision(store)])
        old_logs, _, mark = (self.seen or "").partition(" ")
        ids, mark = store.changed_since(mark) if old_logs == logs else (None, store.mark())
        self.has_compared_all = ids is None
        if ids is None:
            ids = {*store.memory.ids(), *map(int, stamps)}
        elif self._has_resumed:
            ids = ids.union(int(source) for source, stamp in stamps.items() if self._log_turned_up(stamp))
        tracked = progress.track(sorted(ids), "Comparing rows")
        stale = [str(each) for each in tracked if not self._is_current(each, stamps.get(str(each)))]
        self.seen, self._has_resumed = f"{logs} {mark}", False
        return stale

    def read(self, source: str, progress: Progress) -> Indexed:
        return self.indexed(self.workspace.store.memory.rows.get(int(source)))

    def indexed(self, row: Row | None) -> Indexed:
        if row is None or not self._sees(row):
            return Indexed()
        logs, show = self.workspace.context.logs, self.lens.text
        pointers = list(row_pointers(row))
        cited = [turn for pointer in pointers if (turn := next(logs.cited_turns(pointer), None))]
        lacking = [pointer.conversation for pointer in pointers if not logs.has(pointer.conversation)]
        indexed = Indexed(_stamp(row) + (_LACKING + json.dumps(lacking) if lacking else ""))
        day = self._day(self._time(row, cited))
        text, quotes = row_text(row, self.lens), [show(quote) for quote in row.quotes]
        tags = tuple(sorted({show(tag) for tag in row.tags}))
        labels = {row.provenance(column).label for column in (row.table.title_column, *row.human_fields)}
        actors = {turn.actor for turn in cited if self.lens.sees(turn.scope)}
        facets = Facets((row.table.value,), tags, tuple(sorted(labels)), tuple(sorted(actors)))
        head = indexed.terms(text)
        # A key mostly repeats the title.
        key = [term for term in indexed.terms(show(row.key)).split() if f" {term} " not in f" {head} "]
        rest = indexed.terms(" ".join([*quotes, *tags, _date_words(day)]))
        passage = imported.storable(" ".join([text, *quotes])[:_LONGEST_PASSAGE].strip())
        ordinal = day.toordinal() if day else 0
        indexed.documents.append(
            Document(str(row.id), row.id, ordinal, facets.encoded(), head, " ".join([rest, *key]), passage)
        )
        return indexed

    def _time(self, row: Row, cited: list[Turn]) -> datetime | None:
        """When it starts, else when it was said."""
        context, columns = self.workspace.context, row.table.time_columns
        if columns and (start := parse_time(row.values.get(columns[0]), context.zone_of(row))):
            return start
        if len(cited) < len(row.evidence):
            return said_at(row, context)
        return max((turn.time for turn in cited if turn.time), default=None)

    def _sees(self, row: Row) -> bool:
        return not self.lens.restricted or self.lens.sees(row.scope)

    def _is_current(self, row_id: int, stamp: str | None) -> bool:
        row = self.workspace.store.memory.rows.get(row_id)
        if row is None or not self._sees(row):
            return stamp is None
        return stamp is not None and stamp.partition(_LACKING)[0] == _stamp(row) and not self._log_turned_up(stamp)

    def _log_turned_up(self, stamp: str) -> bool:
        """It gives the row its date and actor."""
        lacking = stamp.partition(_LACKING)[2]
        return bool(lacking) and any(map(self.workspace.context.logs.has, json.loads(lacking)))


class TurnSource(Source):
    def __init__(self, workspace: Workspace, lens: Lens) -> None:
        super().__init__(workspace, lens)
        self._listing: LogFolder | None = None
        self._compared: object = None
        self._stamps: dict[str, str] = {}
        self._purged = Tombstones()

    def resume(self, seen: str | None) -> None:
        self._compared = self._listing = None

    def stale(self, stamps: Mapping[str, str], progress: Progress) -> list[str]:
        store, logs = self.workspace.store, self.workspace.context.logs
        if self._listing is None or time.monotonic() > self._listing.fresh_until:
            self._listing = LogFolder(logs.folder, self._listing) if logs.folder else None
        state = (self._listing and self._listing.signature, imported.revision(store))
        if state == self._compared:
            return []
        # The logs keep a listing of their own, which must not be older than ours.
        logs.signature()
        every = conversation_stamps(store, self._listing)
        self._stamps = {name: stamp for name, stamp in every.items() if imported.storable(name) == name}
        self._purged, self._compared = Tombstones.of(store), state
        return sorted(name for name in {*stamps, *self._stamps} if stamps.get(name) != self._stamps.get(name))

    def read(self, source: str, progress: Progress) -> Indexed:
        indexed = Indexed(self._stamps.get(source))
        if indexed.stamp:
            for turn, provenance in self._turns(source, progress):
                progress.step("Indexing conversations")
                if self.lens.sees(turn.scope):
                    self._add(indexed, source, turn, provenance)
        return indexed

    def _turns(self, name: str, progress: Progress) -> Iterator[tuple[Turn, Provenance]]:
        """A backup or an imported copy adds only the turns that the live log has lost."""
        earlier: set[tuple[str, object]] = set()
        for copy in self.workspace.context.logs.copies(name, progress):
            known = [((turn.actor, (turn.id, turn.time) if turn.id else turn.text), turn) for turn in copy.turns]
            yield from ((turn, copy.provenance) for identity, turn in known if identity not in earlier)
            earlier.update(identity for identity, _ in known)

    def _add(self, indexed: Indexed, source: str, turn: Turn, provenance: Provenance) -> None:
        # Logs are not ours to purge, but what was purged must not come back into the cache from them.
        whole = turn.words or turn.text[: 2 * _LONGEST_NOISE]
        text = self.lens.text(self._purged.scrub(whole) if self._purged else whole)
        if not turn.words:
            # What the first cut left of a secret is not recognised as one, so the end must go.
            was_cut = len(whole) < len(turn.text)
            text = text[: -_LONGEST_NOISE // 2 if was_cut else None][:_LONGEST_NOISE]
        text = imported.storable(text)
        if not (head := indexed.terms(text)):
            return
        day = self._day(turn.time)
        facets = Facets(provenance=(Label.RAW.value,), actor=(turn.actor,)).encoded()
        about = [turn.time and turn.time.isoformat(), turn.channel, turn.id, turn.tool, asdict(turn.scope)]
        kept = json.dumps([turn.actor, text, bool(turn.words), *about, provenance.source, provenance.timestamp])
        passage = text[:_LONGEST_PASSAGE] if turn.words else ""
        rest = indexed.terms(_date_words(day))
        indexed.documents.append(
            Document(source, turn.line, day.toordinal() if day else 0, facets, head, rest, passage, kept)
        )


def row_text(row: Row, lens: Lens) -> str:
    """Title and summary, each masked as it is wherever it is shown."""
    if lens.unmask:
        return row.prose
    shown = {column: lens.cell(row.values, column) for column in (row.table.title_column, "summary")}
    return Row(row.id, row.table, shown).prose


def turn_of(document: Document) -> tuple[Turn, Provenance]:
    actor, text, is_spoken, stamp, channel, name, tool, scope, source, imported_at = json.loads(document.turn or "")
    moment = datetime.fromisoformat(stamp) if stamp else None
    words = text if is_spoken else ""
    turn = Turn(document.source, document.position, actor, text, words, moment, channel, name, tool, Scope(**scope))
    return turn, Provenance(Label.RAW, source, imported_at)


def _stamp(row: Row) -> str:
    return f"{row.digest}{row.table[0]}{row.origin.label[0]}{digest(row.human_fields) if row.labels else ''}"


def _date_words(day: date | None) -> str:
    return f"{MONTH_NAMES[day.month - 1]} {day.year}" if day else ""
