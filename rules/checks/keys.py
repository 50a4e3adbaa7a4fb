"""Keys: present, unique, readable, lasting and of a sensible length."""

from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.shared.fixes import edit
from rules.checks.shared.key_faults import (
    format_fault,
    is_given_by_a_standard,
    length_fault,
    passing_part,
    shares_a_word,
)
from rules.checks.shared.key_index import first_holder, is_faulty, keys, new_key, wanted_keys
from rules.checks.shared.likeness import likeness
from rules.checks.structure import kind_of
from rules.text.words import read
from store.base.wording import counted, excerpt
from store.ledger.changes import Change
from store.model.rows import Row

UNRELATED = threshold("key_likeness", 0.12, "2.1: a key that shares no word with its row needs this likeness to it")
_READS = ("key", "title", "description")


def _renaming(row: Row, context: Context) -> tuple[Change, ...]:
    key = new_key(row, context)
    return edit(row, key=key) if key else ()


def _is_suspect(row: Row, context: Context) -> bool:
    """A blank key is left to rule 1.1."""
    return is_faulty(row, context) and bool(row.key.strip()) and not is_given_by_a_standard(row)


@row_rule(
    "1.1",
    "Key present, unique",
    Severity.CRITICAL,
    Stage.MECHANICAL,
    reads=("key",),
    needs=(keys, wanted_keys),
    fix="Give the row a key of its own, made from its title.",
)
def key_integrity(row: Row, context: Context) -> Iterator[Flag]:
    """Every row has a key, and no two rows of one table share one. Of rows that do, the first keeps it.

    Bad: an empty key, or two profile rows both keyed keeps_bees.
    Good: keeps_bees, once.
    """
    value = row.values.get("key")
    if not isinstance(value, str):
        yield Flag(f"The key is {kind_of(value)}.", "key", changes=_renaming(row, context))
    elif not value.strip():
        yield Flag(f"The key is {'only spaces' if value else 'empty'}.", "key", changes=_renaming(row, context))
    elif (first := first_holder(row, context)) != row.id:
        message = f"An earlier {row.table} row has the key {excerpt(value)} too."
        yield Flag(message, "key", related=(first,), changes=_renaming(row, context))


def _unrelated_key(row: Row, context: Context) -> tuple[str, ...]:
    """The texts to compare, if the key is well formed and yet has no word of its row."""
    if not (row.prose and row.key.strip()) or shares_a_word(row.key, row) or format_fault(row.key, row):
        return ()
    return " ".join(read(row.key).words), row.prose


@row_rule(
    "2.1",
    "Readable key",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    reads=_READS,
    needs=(keys, wanted_keys),
    not_for=[RowKind.OTHER_TOOL],
    fix="Rename the row to a few words of its title, in snake_case. References follow.",
)
def key_format(row: Row, context: Context) -> Iterator[Flag]:
    """A key is a few lower-case words, joined by _ or -, that hint at what the row says.

    Bad: entry_14, a UUID, or "Keeps Bees".
    Good: keeps_bees, or 2026-06-04-driving-test.
    """
    if _is_suspect(row, context) and (fault := format_fault(row.key, row)):
        yield Flag(f"The key {excerpt(row.key)} {fault}.", "key", changes=_renaming(row, context))
    elif context.models.tier != "none" and (texts := _unrelated_key(row, context)):
        like = likeness(context, *texts)
        if like and like.score < context.settings.threshold(UNRELATED) and not is_given_by_a_standard(row):
            yield like.supporting(Flag(f"The key {excerpt(row.key)} has nothing to do with what the row says.", "key"))


@row_rule(
    "2.3",
    "Lasting key",
    Severity.LOW,
    Stage.JUDGEMENT,
    reads=(*_READS, "summary"),
    needs=(keys, wanted_keys),
    not_for=[RowKind.OTHER_TOOL],
    fix="Rename the row without the part that will go out of date.",
)
def key_stability(row: Row, context: Context) -> Iterator[Flag]:
    """A key stays true for as long as its row does: no "current", no running number, no date on what recurs.

    Bad: hive_check_2026_04_11 for a weekly check.
    Good: weekly_hive_check.
    """
    if _is_suspect(row, context) and (passing := passing_part(row.key, row)) and not format_fault(row.key, row):
        message = f"{excerpt(passing[0])} in the key {passing[1]}."
        yield Flag(message, "key", certainty="likely", changes=_renaming(row, context))


@row_rule(
    "2.4",
    "Key length",
    Severity.LOW,
    Stage.MECHANICAL,
    source="1.1",
    reads=("key",),
    needs=(keys, wanted_keys),
    not_for=[RowKind.OTHER_TOOL],
    fix="Rename the row to a few words of its title.",
)
def key_length(row: Row, context: Context) -> Iterator[Flag]:
    """A key has 3 to 80 characters.

    Bad: gp.
    Good: family_doctor.
    """
    if _is_suspect(row, context) and (fault := length_fault(row.key, context)):
        message = f"The key has {counted(len(row.key), 'character')}; {fault}."
        yield Flag(message, "key", changes=_renaming(row, context))
