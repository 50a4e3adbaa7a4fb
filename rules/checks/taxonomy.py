"""The set of tags as a whole: small, and the same in both tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from heapq import nsmallest

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Key, index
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


@index(counted=True)
def tag_use(row: Row, context: Context) -> Iterator[Key]:
    if row.table is not Table.HISTORY:
        yield from (Key((tag, row.table.value)) for tag in dict.fromkeys(row.tags))


def _counts(context: Context) -> Counter[str]:
    counts = Counter[str]()
    for (tag, _), count in tag_use.totals(context).items():
        counts[tag] += count
    return counts


def _synonyms(counts: Counter[str], context: Context) -> list[list[str]]:
    """The groups of tags that mean one thing, each led by the one to keep."""
    accepted, by_meaning = context.settings.tags, defaultdict(list)
    for tag in counts:
        by_meaning[tag_meaning(tag)].append(tag)

    def merit(tag: str) -> tuple[bool, bool, bool, int, str]:
        return tag not in accepted, tag != "habits", not tag.islower() or " " in tag, -counts[tag], tag

    return [sorted(tags, key=merit) for _, tags in sorted(by_meaning.items()) if len(tags) > 1]


def _renaming(new_names: Mapping[str, str], context: Context) -> list[Change]:
    ids = {each.row for tag in new_names for table in Table for each in tag_use.find((tag, table.value), context)}
    rows = context.rows.many(sorted(ids)).values()
    return [change for row in rows for change in edit(row, tags=renamed(row.tags, new_names))]


def renamed(tags: list[str], new_names: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys(new_names.get(tag, tag) for tag in tags))


def _union(context: Context, kept: str, others: list[str], message: str) -> Flag:
    return Flag(
        message,
        "tags",
        tag_meaning(kept),
        "certain" if all(tag_spelling(tag) == tag_spelling(kept) for tag in others) else "likely",
        fix=f"Rename {_names(others)} to {excerpt(kept, 30)} on every row.",
        changes=partial(_renaming, dict.fromkeys(others, kept), context),
    )


def _names(tags: list[str]) -> str:
    return listed(excerpt(tag, 30) for tag in tags)


@store_rule(
    "7.2",
    "Too many tags",
    Severity.LOW,
    needs=(tag_use,),
    fix="Unite tags that mean the same, and replace those used once with broader ones.",
)
def proliferation(context: Context) -> Iterator[Flag]:
    """A store has about 30 distinct tags at most. Past that, tags that mean one thing are offered as a union.

    Bad: 55 tags, among them pet, pets and that_vet_visit.
    Good: a dozen tags, each on many rows.
    """
    counts, most = _counts(context), context.settings.threshold(MOST_TAGS)
    if len(counts) <= most:
        return
    groups = _synonyms(counts, context)
    new_names = {tag: kept for kept, *others in groups for tag in others}
    message = f"There are {len(counts):,} distinct tags, against a limit of {most:g}."
    if once := [tag for tag, count in counts.items() if count == 1]:
        message += f" {len(once):,} of them stand on one row only, such as {_names(nsmallest(3, once))}."
    is_enough = len(counts) - len(new_names) <= most
    yield Flag(message, "tags", changes=partial(_renaming, new_names, context) if is_enough else ())
    for kept, *others in groups[:_MOST_UNIONS]:
        yield _union(context, kept, others, f"{_names([kept, *others])} mean the same.")


@store_rule(
    "7.4",
    "Tags across tables",
    Severity.LOW,
    source="1.1",
    needs=(tag_use,),
    across_tables=True,
    fix="Rename one of the tags, so that both tables use the same.",
)
def consistent_across_tables(context: Context) -> Iterator[Flag]:
    """The profile and the schedule use the same tag for the same thing.

    Bad: finance on profile rows, and money on schedule rows.
    Good: finance on both.
    """
    used = tag_use.totals(context)
    for group in _synonyms(_counts(context), context)[:_MOST_UNIONS]:
        profile, schedule = (
            [tag for tag in group if (tag, table.value) in used] for table in (Table.PROFILE, Table.SCHEDULE)
        )
        # Synonyms side by side, such as work and career, are a choice; one for each table is a slip.
        each_has_its_own = set(profile) - set(schedule) and set(schedule) - set(profile)
        is_respelled = set(profile) != set(schedule) and len(set(map(tag_spelling, group))) == 1
        if profile and schedule and (each_has_its_own or is_respelled):
            message = f"The profile uses {_names(profile)} where the schedule uses {_names(schedule)}."
            yield _union(context, group[0], group[1:], message)
