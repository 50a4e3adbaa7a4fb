"""That a row has evidence, and that each entry is well formed. `quotes` checks what the entries say."""

from collections.abc import Iterator
from typing import Any

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.checks.placeholders import placeholder_sign
from rules.checks.shared.entries import FIELDS, LOG_POINTER, as_pointer, mended_entry
from rules.checks.shared.fixes import edit
from rules.checks.shared.reading import title_of
from rules.checks.sources import with_source
from rules.checks.structure import kind_of
from rules.evidence.user_turns import UserTurns
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from store.base.jsontext import as_text
from store.base.wording import excerpt, listed
from store.ledger.changes import Change
from store.model.provenance import ADDED_HERE, ASSISTANT, EXTRACTION_FORMAT
from store.model.rows import Row
from store.model.tables import Table

_FOUNDATIONAL = Phrases(word_list("evidence.foundational"))
_SEED_TAGS = frozenset({"seed", "seeded", "seed_data", "foundational"})
_FOUNDATIONAL_KEYS = frozenset({"name", "user_name", "full_name", "preferred_name", "timezone", "home_timezone"})
_NO_LINE = "No log at hand has the quote: cite another message, or dismiss the finding if the conversation is gone."


def has_evidence(row: Row) -> bool:
    value = row.values.get("evidence")
    return any(value) if isinstance(value, list) else bool(value)


@row_rule(
    "6.1",
    "Has evidence",
    Severity.HIGH,
    Stage.MECHANICAL,
    reads=("evidence", "title", "description"),
    reads_logs=True,
    not_for=[RowKind.OTHER_TOOL],
    fix="Cite the message in which the user said it, or delete the row if they never did.",
)
def evidence_present(row: Row, context: Context) -> Iterator[Flag]:
    """A claim needs at least one evidence entry. The user's name, pronouns and home zone, and rows tagged seed, do not.
    Nor does a row that a person added here, and so vouches for.

    Bad: "Allergic to kiwi" with no evidence.
    Good: the same row, citing the line where she says so.
    """
    if row.values.get("evidence") or placeholder_sign(row):
        return
    if row.origin.source == ADDED_HERE and row.is_human_labeled(row.table.title_column):
        return
    if _FOUNDATIONAL.search(title_of(row)) or row.key in _FOUNDATIONAL_KEYS or not _SEED_TAGS.isdisjoint(row.tags):
        return
    # A history row may come from a calendar or a tracker, and not from a conversation.
    flag = Flag("Nothing is cited for it.", "evidence", certainty="likely" if row.table is Table.HISTORY else "certain")
    # Where the evidence is not even a list, rule 1.4 offers the source.
    yield with_source(flag, row, context) if row.values.get("evidence") == [] else flag


@row_rule(
    "6.2",
    "Source format",
    Severity.HIGH,
    Stage.MECHANICAL,
    reads=("evidence",),
    reads_logs=True,
    not_for=[RowKind.OTHER_TOOL],
    fix="Point source at the log line, as file:…/sessions/ID.jsonl#L12, and keep any other id in legacy_source.",
)
def source_format(row: Row, context: Context) -> Iterator[Flag]:
    """A source points at one line of a session log. The setting evidence_sources accepts other prefixes too. A
    quote that an assistant gave to `remember` needs no line until a log holds it.

    Bad: "source": "telegram:msg_5521".
    Good: "source": "file:…/sessions/7f3a.jsonl#L12", "legacy_source": "telegram:msg_5521".
    """
    for place, entry in enumerate(row.evidence):
        source = _source(entry)
        if not source or _is_accepted(source, row, context):
            continue
        if ".jsonl" not in source:
            problem = "is not a pointer into a session log"
        else:
            problem = "has no #L and line number" if "#" not in source else "is not written file:…/sessions/ID.jsonl#L…"
        mended = _mended(entry, row, context)
        if row.origin.source == ASSISTANT and row.quotes and not _source(mended):
            continue
        changes = _replacing(row, place, mended) if not _source(mended) or _source(mended) != source else ()
        fix = None if _source(mended) else f"Move the id to legacy_source. Rule 6.5 will then want a source. {_NO_LINE}"
        yield Flag(
            f"The source {excerpt(source)} {problem}.", "evidence", str(place), fix=fix, changes=changes, entry=place
        )


@row_rule(
    "6.5",
    "Entry shape",
    Severity.HIGH,
    Stage.MECHANICAL,
    source="1.1",
    reads=("evidence",),
    reads_logs=True,
    not_for=[RowKind.OTHER_TOOL],
    fix="Make the entry an object with a source and, at most, content, legacy_source and extracted_at.",
)
def entry_shape(row: Row, context: Context) -> Iterator[Flag]:
    """Each evidence entry is an object with a source. It may also have content, legacy_source and extracted_at.

    Bad: "I keep bees", or {"source": …, "confidence": 0.9}.
    Good: {"source": …, "content": "I keep bees"}.
    """
    for place, entry in enumerate(row.evidence):
        if not isinstance(entry, dict):
            problem = f"is {kind_of(entry)}, not an object"
        elif not _source(entry):
            problem = "has no source"
        elif extra := [excerpt(str(name), 24) for name in entry if name not in FIELDS]:
            problem = f"has {listed(extra)}, which an entry may not have"
        else:
            continue
        mended = _mended(entry, row, context) if entry else None
        changes = _replacing(row, place, mended) if not entry or _source(mended) else ()
        fix = _NO_LINE if entry and isinstance(mended, dict) and not _source(mended) else None
        yield Flag(f"Entry {place + 1} {problem}.", "evidence", str(place), fix=fix, changes=changes, entry=place)


def _source(entry: Any) -> str:
    source = entry.get("source") if isinstance(entry, dict) else None
    return text if (text := as_text(source)).strip() else ""


def _is_accepted(source: str, row: Row, context: Context) -> bool:
    if LOG_POINTER.fullmatch(source) or source.startswith(context.settings.evidence_sources):
        return True
    return row.origin.format == EXTRACTION_FORMAT and source.startswith("convo:") and len(source) > len("convo:")


def _mended(entry: Any, row: Row, context: Context) -> Any:
    """One answer for both rules, so that their fixes to one entry agree."""
    mended = mended_entry(entry)
    source = _source(mended)
    if not isinstance(mended, dict) or (source and _is_accepted(source, row, context)):
        return mended
    if pointer := as_pointer(source):
        return mended | {"source": pointer}
    if ".jsonl" in source:
        return mended | ({"source": pointer} if (pointer := _pointer_from_logs(mended, row, context)) else {})
    legacy = mended.get("legacy_source")
    if pointer := as_pointer(legacy):
        del mended["legacy_source"]
    elif source and legacy and legacy != source:
        return mended
    mended.pop("source", None)
    pointer = pointer or _pointer_of_twin(mended, row) or _pointer_from_logs(mended, row, context)
    return ({"source": pointer} if pointer else {}) | mended | ({"legacy_source": source} if source else {})


def _pointer_from_logs(entry: dict[str, Any], row: Row, context: Context) -> str | None:
    content = entry.get("content")
    return context.kept(UserTurns).pointer_for(content, row) if isinstance(content, str) else None


def _pointer_of_twin(entry: dict[str, Any], row: Row) -> str | None:
    """Another entry of the row may cite the log for the same words."""
    twins = (
        each for each in row.evidence[:50] if isinstance(each, dict) and each.get("content") == entry.get("content")
    )
    return (
        next(filter(None, (as_pointer(each.get("source")) for each in twins)), None) if entry.get("content") else None
    )


def _replacing(row: Row, place: int, entry: Any) -> tuple[Change, ...]:
    """No `entry` removes the one at `place`, but only where that shifts no entry that another fix names."""
    entries = row.evidence
    if len(entries) > 50 or (entry is None and len(entries) > 1):
        return ()
    return edit(row, evidence=[*entries[:place], *([] if entry is None else [entry]), *entries[place + 1 :]])
