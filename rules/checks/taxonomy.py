"""The set of tags as a whole: small, and the same in both tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from heapq import nsmallest

from rules.base.context import Context, Index
from rules.base.finding import Flag, Severity
from rules.base.rule import store_rule
from rules.base.thresholds import threshold
from rules.checks.shared.fixes import edit
from rules.text.topics import tag_meaning, tag_spelling
from store.base.wording import excerpt, listed
from store.ledger.changes import Change
from store.model.rows import Row
from store.model.tables import Table

MOST_TAGS = threshold("most_tags", 30, "7.2: the most distinct tags in a store")
_MOST_UNIONS = 50


class TagUse(Index):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.rows: dict[str, dict[Table, set[int]]] = {}
        self._by_meaning: defaultdict[str, set[str]] = defaultdict(set)
        self._shared_meanings: set[str] = set()
        self.used_once: set[str] = set()

    def add(self, row: Row) -> None:
        for tag in _tags(row):
            self.rows.setdefault(tag, {}).setdefault(row.table, set()).add(row.id)
            self._recount(tag)

    def remove(self, row: Row) -> None:
        for tag in _tags(row):
            self.rows[tag][row.table].remove(row.id)
            if not self.rows[tag][row.table]:
                del self.rows[tag][row.table]
            self._recount(tag)

    def _recount(self, tag: str) -> None:
        if (count := self.count(tag)) > 2:
            return
        meaning = tag_meaning(tag)
        (self.used_once.add if count == 1 else self.used_once.discard)(tag)
        (self._by_meaning[meaning].add if count else self._by_meaning[meaning].discard)(tag)
        (self._shared_meanings.add if len(self._by_meaning[meaning]) > 1 else self._shared_meanings.discard)(meaning)
        if not count:
            del self.rows[tag]

    def count(self, tag: str) -> int:
        return sum(map(len, self.rows[tag].values()))

    def synonyms(self) -> list[list[str]]:
        """The groups of tags that mean one thing, each led by the one to keep."""
        accepted = self.context.settings.tags

        def merit(tag: str) -> tuple[bool, bool, bool, int, str]:
            return tag not in accepted, tag != "habits", not tag.islower() or " " in tag, -self.count(tag), tag

        return [sorted(self._by_meaning[meaning], key=merit) for meaning in sorted(self._shared_meanings)]

    def renaming(self, new_names: Mapping[str, str]) -> list[Change]:
        groups = [ids.copy() for tag in new_names for ids in list(self.rows.get(tag, {}).values())]
        rows = filter(None, map(self.context.rows.get, sorted(set().union(*groups))))
        return [change for row in rows for change in edit(row, tags=renamed(row.tags, new_names))]


def _tags(row: Row) -> set[str]:
    return set() if row.table is Table.HISTORY else set(row.tags)


def renamed(tags: list[str], new_names: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys(new_names.get(tag, tag) for tag in tags))


def _union(index: TagUse, kept: str, others: list[str], message: str) -> Flag:
    return Flag(
        message,
        "tags",
        tag_meaning(kept),
        "certain" if all(tag_spelling(tag) == tag_spelling(kept) for tag in others) else "likely",
        fix=f"Rename {_names(others)} to {excerpt(kept, 30)} on every row.",
        changes=partial(index.renaming, dict.fromkeys(others, kept)),
    )


def _names(tags: list[str]) -> str:
    return listed(excerpt(tag, 30) for tag in tags)


@store_rule(
    "7.2",
    "Too many tags",
    Severity.LOW,
    needs=(TagUse,),
    fix="Unite tags that mean the same, and replace those used once with broader ones.",
)
def proliferation(context: Context) -> Iterator[Flag]:
    """A store has about 30 distinct tags at most. Past that, tags that mean one thing are offered as a union.

    Bad: 55 tags, among them pet, pets and that_vet_visit.
    Good: a dozen tags, each on many rows.
    """
    index, most = context.index(TagUse), context.settings.threshold(MOST_TAGS)
    if len(index.rows) <= most:
        return
    groups = index.synonyms()
    new_names = {tag: kept for kept, *others in groups for tag in others}
    message = f"There are {len(index.rows):,} distinct tags, against a limit of {most:g}."
    if once := index.used_once:
        message += f" {len(once):,} of them stand on one row only, such as {_names(nsmallest(3, once))}."
    is_enough = len(index.rows) - len(new_names) <= most
    yield Flag(message, "tags", changes=partial(index.renaming, new_names) if is_enough else ())
    for kept, *others in groups[:_MOST_UNIONS]:
        yield _union(index, kept, others, f"{_names([kept, *others])} mean the same.")


@store_rule(
    "7.4",
    "Tags across tables",
    Severity.LOW,
    source="1.1",
    needs=(TagUse,),
    fix="Rename one of the tags, so that both tables use the same.",
)
def consistent_across_tables(context: Context) -> Iterator[Flag]:
    """The profile and the schedule use the same tag for the same thing.

    Bad: finance on profile rows, and money on schedule rows.
    Good: finance on both.
    """
    index = context.index(TagUse)
    for group in index.synonyms()[:_MOST_UNIONS]:
        profile, schedule = (
            [tag for tag in group if table in index.rows[tag]] for table in (Table.PROFILE, Table.SCHEDULE)
        )
        # Synonyms side by side, such as work and career, are a choice; one for each table is a slip.
        each_has_its_own = set(profile) - set(schedule) and set(schedule) - set(profile)
        is_respelled = set(profile) != set(schedule) and len(set(map(tag_spelling, group))) == 1
        if profile and schedule and (each_has_its_own or is_respelled):
            message = f"The profile uses {_names(profile)} where the schedule uses {_names(schedule)}."
            yield _union(index, group[0], group[1:], message)
