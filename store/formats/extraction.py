"""The factoid-extraction standard's JSON: its items as proposals, the approved ones written out, and its message lists.

A malformed item is kept, so that the inbox can say what it lacks.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from store.base.errors import UdmError
from store.base.jsontext import digest, dump
from store.base.limits import MAX_FIELD_CHARACTERS, LimitError
from store.base.text_files import read_data
from store.base.times import parse_time
from store.conversations.turns import Conversation, Speaker, Turn
from store.conversations.wrapping import own_words
from store.db.store import Store
from store.formats.batch import Batch, FileRead, Format
from store.formats.source import Source
from store.ledger.changes import Add
from store.ledger.proposals import Draft
from store.ledger.tombstones import Tombstones
from store.model.extracted import (
    DEFAULT_DOMAINS,
    FIELD_CATEGORY,
    Item,
    item_of,
    key_for,
    plain_words,
    row_values,
    tags_for,
)
from store.model.lens import Lens
from store.model.provenance import EXTRACTION_FORMAT, Label, Origin
from store.model.rows import Row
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
        is_buried = isinstance(draft.change, Add) and purged.admit(draft.change.set) is None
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


def approved_extraction(store: Store, lens: Lens) -> dict[str, list[dict[str, Any]]]:
    """Only the lens's scope applies: an export is never masked. What was missing is null."""
    result: dict[str, list[dict[str, Any]]] = {"profileFields": [], "factoids": []}
    for row in store.memory.stream():
        if (item := item_of(row)) is None or not lens.sees(row.scope):
            continue
        now = {"category": FIELD_CATEGORY} if item.is_field else _filing(row, item)
        values = item.values | now | {"text": row.title}
        result["profileFields" if item.is_field else "factoids"].append({key: values.get(key) for key in item.keys})
    return result


def _filing(row: Row, item: Item) -> dict[str, Any]:
    """Category and domain from the row's tags: one that a person took off gives way to one that they put on."""
    if "tags" not in row.values:
        return {}
    added = [tag for tag in row.tags if tag not in tags_for(item)]
    lost = [name for name in ("domain", "category") if item.word(name) not in row.tags]
    filing = {}
    for name in lost:
        fitting = [tag for tag in added if (tag in DEFAULT_DOMAINS) == (name == "domain")]
        if not fitting and (name == lost[-1] or len(added) > 1):
            fitting = added
        filing[name] = fitting[-1 if name == "domain" else 0] if fitting else None
        added = [tag for tag in added if tag != filing[name]]
    return filing


MESSAGE_LIST_FORMAT = "messages"
_SPEAKERS: dict[str, Speaker] = {"user": "user", "assistant": "assistant", "system": "system"}


def read_message_list(path: Path) -> Conversation | None:
    """None if the file is no list of messages."""
    return conversation_of(read_data(path), path.name) if path.suffix.lower() == ".json" else None


def conversation_of(data: Any, source: str) -> Conversation | None:
    head = Item(data if isinstance(data, dict) else {"messages": data})
    listed = head.values.get("messages")
    messages = [Item.of(each) for each in listed] if isinstance(listed, list) else []
    if not any(message.word("role") in _SPEAKERS for message in messages):
        return None
    name = head.word("convoId") or head.word("id") or Path(source).stem
    scope = Scope.from_record(head.values, head.word("ownerId") or None)
    turns = []
    for position, message in enumerate(messages, 1):
        actor, text = _SPEAKERS.get(message.word("role"), "tool"), message.word("content") or message.text
        words = own_words(text)[0] if actor == "user" else text if actor == "assistant" else ""
        time = parse_time(message.word("timestamp") or message.word("createdAt"))
        if position == len(messages):
            time = parse_time(head.word("closedAt")) or time
        message_id = message.word("messageId") or message.word("id") or None
        turns.append(Turn(name, position, actor, text, words, time, id=message_id, scope=scope))
    return Conversation(name, tuple(turns), bool(head.word("closedAt")), source, MESSAGE_LIST_FORMAT)


FORMAT = Format("extraction JSON", lambda source: not source.first.keys().isdisjoint(_LISTS), _read)
