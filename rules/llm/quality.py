"""The standard's quality-control pass, in code. What it cannot settle is left for the inbox to flag."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rules.base.rule import Rule
from rules.checks.factoids import filing, phrasing, profile_fields, records, subjects
from rules.checks.factoids.standard import Standard
from rules.llm.extraction_prompt import EXAMPLE_QUOTE
from store.model.extracted import CITATION, Item, same_value


class Dropped(NamedTuple):
    text: str
    reason: str


def controlled(item: Item, standard: Standard, profile: Mapping[str, Any]) -> Item | Dropped:
    if not item.text:
        return Dropped("", "it has no text")
    if not (citation := item.values[CITATION])["verified"] and EXAMPLE_QUOTE in (citation["quote"] or ""):
        return Dropped(item.text, "the model copied it from the example in its instructions")
    if not item.is_field:
        if flag := next(iter(subjects.real_life.check_item(item, standard)), None):
            return Dropped(item.text, "i" + flag.message[1:].rstrip("."))
        # F7 twice: once for the category, once for the domain.
        for rule in (phrasing.full_sentence, records.dated, filing.filed, filing.filed):
            item = _mended(item, rule, standard)
        converted = _mended(item, profile_fields.not_a_field, standard)
        # Without a schema the field's name is a guess, unless the profile already has it.
        if not (converted.is_field and (standard.schema or converted.field in profile)):
            return item
        item = converted
    item = _mended(item.with_values(currentValue=None), records.real_update, standard)
    item = item.with_values(currentValue=profile.get(item.field))
    if same_value(item.values["currentValue"], item.values["newValue"]):
        return Dropped(item.text, f"{item.field} already has that value")
    return item


def _mended(item: Item, rule: Rule, standard: Standard) -> Item:
    return next((flag.instead[0] for flag in rule.check_item(item, standard) if flag.instead), item)
