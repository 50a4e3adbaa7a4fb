"""The approved items in the standard's schema, as they stand after any later edits."""

from typing import Any

from store.db.store import Store
from store.formats.extraction.items import DEFAULT_DOMAINS, FIELD_CATEGORY, Item
from store.formats.extraction.rows import item_of, tags_for
from store.model.lens import Lens
from store.model.rows import Row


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
