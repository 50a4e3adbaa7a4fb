"""X3: the assistant undoing what a person decided."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.checks.shared.rewordings import EarlierRows, could_be_one
from rules.evidence.verdicts import verified_turn
from rules.evidence.when_said import said_at
from rules.text.number_words import in_figures
from rules.text.words import fold, read, split_words
from store.base.jsontext import as_text, digest
from store.base.times import parse_time
from store.base.wording import excerpt
from store.conversations.turns import Turn
from store.ledger.changes import Confirm, Delete, Edit
from store.ledger.log import reading
from store.merge.merging import alike
from store.merge.removals import Removal, Removals, came_from_outside
from store.model.lens import Lens
from store.model.rows import Row, RowChange
from store.model.tables import LIST_COLUMNS, PROSE_COLUMNS, TIME_COLUMNS

# "Yes, please" is said about many things.
_LEAST_QUOTE_LETTERS = 12
_MOST_PER_MARK = 50


@dataclass(frozen=True)
class Return:
    removal: Removal
    how: str
    is_certain: bool = False
    model: str | None = None
    score: float | None = None

    def words(self, lens: Lens) -> str:
        entry, removed = self.removal
        name = f"{removed.name} ({excerpt(removed.title)})" if lens.sees(removed.scope) else "a row outside the scope"
        return f"{self.how} {name}, which {entry.by} removed on {entry.timestamp[:10]}"


def _letters(text: str) -> str:
    return "".join(split_words(fold(text)))


def _marks(row: Row) -> list[tuple[str, str]]:
    """What identifies a row outright, strongest first."""
    quotes = [("quote", quote) for quote in map(_letters, row.quotes) if len(quote) >= _LEAST_QUOTE_LETTERS]
    return [*([("key", _letters(row.key))] if _letters(row.key) else []), *quotes]


class RemovedRows:
    """The rows that people removed, as the log has them. Get it with `context.kept`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._lock = threading.Lock()
        self._log = Removals(context.store)
        self._removals: dict[int, Removal] = {}
        self._holders: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._texts = EarlierRows(context)
        self._earliest: Removal | None = None

    def _catch_up(self) -> None:
        with self._lock:
            void, removals = self._log.catch_up()
            if void:
                self._removals, self._holders, self._texts = {}, defaultdict(list), EarlierRows(self.context)
            for removal in removals:
                self._earliest = self._earliest or removal
                self._removals[removal.row.id] = removal
                self._texts.add(removal.row.id, removal.row)
                for mark in _marks(removal.row):
                    self._holders[mark].append(removal.row.id)

    def return_of(self, row: Row) -> Return | None:
        """The removal that a row from outside undoes."""
        found = self.repeated_by(row)
        return found if found and came_from_outside(self.context.store, row) else None

    def repeated_by(self, row: Row) -> Return | None:
        """The earlier removal of a row like this one, which need not be in the store."""
        self.context.answer(RemovedRows, self._catch_up)
        if self._earliest is None or not self._earliest.precedes(row):
            return None
        return self._by_mark(row) or self._by_wording(row)

    def _still_removed(self, row: Row, removed_id: int) -> bool:
        removal = self._removals[removed_id]
        return removal.precedes(row) and could_be_one(row, removal.row) and removed_id not in self.context.rows

    def _by_mark(self, row: Row) -> Return | None:
        for mark in _marks(row):
            for removed_id in self._holders.get(mark, [])[: -_MOST_PER_MARK - 1 : -1]:
                if self._still_removed(row, removed_id):
                    removal, same_key = self._removals[removed_id], mark[0] == "key"
                    says_the_same = row.content_digest == removal.row.content_digest
                    how = "has the same key as" if same_key else "quotes the same words as"
                    return Return(removal, how, says_the_same or (same_key and row.table is removal.row.table))
        return None

    def _by_wording(self, row: Row) -> Return | None:
        for removed_id, verdict in self._texts.said_again(row, lambda each: self._still_removed(row, each)):
            score = verdict.score if verdict.model else None
            return Return(self._removals[removed_id], "says the same as", verdict.score == 1, verdict.model, score)
        return None


@row_rule(
    "X3",
    "Human decision undone",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("key", *PROSE_COLUMNS, *TIME_COLUMNS, "timezone", *LIST_COLUMNS),
    fix="Delete the row again, or restore the person's value.",
    source="extension",
    about_truth=True,
    reads_logs=True,
)
def decision_undone(row: Row, context: Context) -> Iterator[Flag]:
    """An assistant that reads old conversations again brings back what a person removed or corrected. This finds
    a row that arrived after a person removed one with its key, its quote or its meaning, and a person's value
    that something else has overwritten. Where the new value rests on a newer turn of the user's, the fix accepts it.

    Bad: `owns_a_van` was deleted, and the next pull brings `has_van` with the same quote.
    Good: The row stays gone, and a corrected title stays corrected.
    """
    if found := context.kept(RemovedRows).return_of(row):
        yield _came_back(row, found, context)
    for column in row.overwritten_fields:
        if flag := _overwritten(row, column, context):
            # Another key or other tags do not make the row untrue.
            yield replace(flag, about_truth=column not in ("key", "tags"))


def _came_back(row: Row, found: Return, context: Context) -> Flag:
    entry, removed = found.removal
    newer = _newer_turn(row, removed, context)
    return Flag(
        f"A removed row has come back: this {found.words(context.settings.lens)}."
        + (f" It cites a newer turn of the user's, of {newer.time:%Y-%m-%d}." if newer else ""),
        subject="came back",
        certainty="certain" if found.is_certain and not newer else "likely",
        fix="Delete it again, or dismiss this if it is true after all.",
        changes=[Delete(row.id, f"came back after log entry {entry.id} removed it")],
        model=found.model,
        score=found.score,
    )


def _overwritten(row: Row, column: str, context: Context) -> Flag | None:
    label, now = row.labels[column], row.values.get(column)
    whose = f"The {column} that {label.by} approved on {label.timestamp[:10]}"
    change = _approval(row, column, context)
    if change is None or not context.settings.lens.sees(change.row.scope):
        return Flag(f"{whose} was overwritten from outside.", column, fix=f"Check the {column} and enter it again.")
    replaced, approved = change.before and change.before.values.get(column), change.row.values.get(column)
    wanted = approved
    if column in LIST_COLUMNS and isinstance(approved, list) and isinstance(now, list):
        wanted = _reapplied(replaced if isinstance(replaced, list) else [], approved, now)
        if wanted == now:
            return None
        message = f"{whose} lost an item, or got back one that was removed, in a write from outside."
    elif _means_the_same(row, column, approved, context):
        return None
    else:
        message = (
            f"{whose} was overwritten from outside: {_shown(row, column, approved)} became {_shown(row, column, now)}."
        )
    newer = _newer_turn(row, change.row, context) if column not in ("key", "tags") else None
    if newer:
        message += f" The row cites a newer turn of the user's, of {newer.time:%Y-%m-%d}."
        if _bears_out(newer, row, change.row):
            accept = Confirm(row.id, "accepted: the user has said so since", (column,))
            return Flag(message, column, certainty="likely", fix=f"Accept the new {column}.", changes=[accept])
    restore = Edit(row.id, {column: wanted}, "restored after a write from outside")
    fix = f"Restore the {column} that {label.by} approved."
    return Flag(message, column, certainty="likely" if newer else "certain", fix=fix, changes=[restore])


def _approval(row: Row, column: str, context: Context) -> RowChange | None:
    """The logged change that put a person's label on this field."""
    label = row.labels[column]
    for _, change in reading.row_changes(context.store, row.id)[::-1]:
        is_new = change.row.labels.get(column) == label != (change.before and change.before.labels.get(column))
        if is_new and change.row.is_human_labeled(column):
            return change
    return None


def _newer_turn(row: Row, decided: Row, context: Context) -> Turn | None:
    """The latest turn of the user's that `row` quotes, if it is later than all that the person decided on."""
    turns = (verified_turn(entry, context) for entry in row.evidence if entry not in decided.evidence)
    known = said_at(decided, context)
    newer = [(turn.time, turn) for turn in turns if turn and turn.time and (known is None or turn.time > known)]
    return max(newer, key=lambda each: each[0])[1] if newer else None


def _bears_out(turn: Turn, row: Row, approved: Row) -> bool:
    """The turn has every new number of the row's text, or where there is none, some of its new words."""
    said, now, then = (read(text) for text in (turn.user_words, row.prose, approved.prose))
    if numbers := _numbers(now.text) - _numbers(then.text):
        return numbers <= _numbers(said.text)
    return not (words := now.stems - then.stems) or not words.isdisjoint(said.stems)


def _numbers(text: str) -> set[str]:
    return {word for word in split_words(in_figures(fold(text))) if word[0].isdigit()}


def _reapplied(replaced: list[Any], approved: list[Any], now: list[Any]) -> list[Any]:
    """The list as it is, with all that the person kept and nothing that they removed. Additions are no overwriting."""
    removed = set(map(digest, replaced)) - set(map(digest, approved))
    present = set(map(digest, now))
    return [item for item in now if digest(item) not in removed] + [i for i in approved if digest(i) not in present]


def _means_the_same(row: Row, column: str, approved: Any, context: Context) -> bool:
    now = row.values.get(column)
    if column in TIME_COLUMNS and (moment := parse_time(approved, context.zone_of(row))):
        return moment == parse_time(now, context.zone_of(row))
    return alike(column, approved, now)


def _shown(row: Row, column: str, value: Any) -> str:
    return "null" if value is None else excerpt(as_text(Lens().cell({**row.values, column: value}, column)))
