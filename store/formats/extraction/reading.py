"""Reading the standard's JSON into proposals. A malformed item is kept, so that the inbox can say what it lacks."""

from collections.abc import Iterable
from typing import Any

from store.base.errors import UdmError
from store.base.jsontext import digest, dump
from store.base.limits import MAX_FIELD_CHARACTERS, LimitError
from store.formats.batch import Batch, FileRead, Format
from store.formats.extraction.items import Item, plain_words
from store.formats.extraction.rows import key_for, row_values
from store.formats.source import Source
from store.ledger.changes import Add
from store.ledger.proposals import Draft
from store.ledger.tombstones import Tombstones
from store.model.provenance import EXTRACTION_FORMAT, Label, Origin
from store.model.scope import Scope
from store.model.tables import Table

_LISTS = ("profileFields", "factoids")


def read_extraction(data: Any, source: str) -> list[Draft] | None:
    """`data` is parsed JSON: one result of the standard's process, or a list of them. None when it is neither."""
    results = data if isinstance(data, list) else [data]
    if not results or not all(isinstance(each, dict) and not each.keys().isdisjoint(_LISTS) for each in results):
        return None
    records = []
    for result in results:
        for name in _LISTS:
            listed = result.get(name)
            if listed is not None and not isinstance(listed, list):
                raise UdmError(f"{source}: {name} must be a list of items.")
            records += listed or []
    for record in records:
        if len(dump(record)) > MAX_FIELD_CHARACTERS:
            raise LimitError(f"{source}: an item is longer than the limit of {MAX_FIELD_CHARACTERS:,} characters.")
    return drafts_of(records, source)


def drafts_of(records: Iterable[Any], source: str, model: str | None = None) -> list[Draft]:
    drafts = []
    first_with: dict[str, Any] = {}
    for record in records:
        fingerprint = _fingerprint(record)
        if first_with.setdefault(fingerprint, record) != record:
            # One file says the same thing twice with different details. Neither may be lost.
            fingerprint = digest([fingerprint, record])
        item = Item.of(record)
        origin = Origin(
            Label.ML_INFERRED,
            source,
            model=model,
            format=EXTRACTION_FORMAT,
            original_id=item.word("messageId") or None,
            owner=item.word("ownerId") or None,
            record=record,
        )
        drafts.append(Draft(Add(Table.PROFILE, row_values(item, key_for(item)), origin=origin), origin, fingerprint))
    return drafts


def without_purged(drafts: Iterable[Draft], tombstones: Tombstones) -> list[Draft]:
    """Leaves out the items that hold text which was purged for their owner."""

    def is_clean(draft: Draft, purged: Tombstones) -> bool:
        is_buried = isinstance(draft.change, Add) and purged.admit(Table.PROFILE, draft.change.set) is None
        return not is_buried and purged.scrub(draft.origin.record) == draft.origin.record

    return [draft for draft in drafts if is_clean(draft, tombstones.of_owner(Scope(user=draft.origin.owner)))]


def _fingerprint(record: Any) -> str:
    """What was said and where. A second run that only dates or files it differently brings nothing new."""
    item = Item.of(record)
    if not item.text:
        return digest([EXTRACTION_FORMAT, record])
    said = [item.field, item.values.get("newValue")] if item.field else plain_words(item.text)
    return digest([EXTRACTION_FORMAT, *map(item.word, ("ownerId", "convoId", "messageId")), said])


def _read(batch: Batch, source: Source) -> None:
    if (drafts := read_extraction([each.value for each in source.values], source.short_name)) is None:
        raise UdmError(f"{source.name}: each extraction result is an object with profileFields or factoids.")
    batch.drafts += drafts
    batch.files.append(FileRead(source.name, FORMAT.caption, len(drafts), "extracted item"))


FORMAT = Format("extraction JSON", lambda source: not source.first.keys().isdisjoint(_LISTS), _read)
