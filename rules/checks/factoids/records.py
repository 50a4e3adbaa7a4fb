"""Rules on an item's keys and values, rather than on its sentence: F6, F9 and F10."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from rules.base.finding import Flag, Severity
from rules.checks.factoids.profile_schema import spellings
from rules.checks.factoids.standard import Standard, factoid_rule
from rules.text.dates import whole_date
from store.base.jsontext import as_text, dump
from store.base.wording import excerpt, listed
from store.model.extracted import FIELD_CATEGORY, Item, same_value

_MAY_BE_NULL = ("messageId", "currentValue", "newValue")
_ANY_TYPE = ("currentValue", "newValue")
_TYPE_NAMES = {
    bool: "true or false",
    int: "a number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
}
_YES_OR_NO_FIELD = re.compile(r"(?:is|has)(?:[A-Z]|_)")
_DATE_FIELD = re.compile(r"(?:^|_)date(?:$|_|[A-Z])|[a-z]Date(?:$|[A-Z])|^(?:dob|birthdate)$")


def is_date(value: Any) -> bool:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value):
        with suppress(ValueError):
            return bool(date.fromisoformat(value))
    return False


@factoid_rule("F6", "Date", Severity.MEDIUM, fix="Give the event's date, or else the conversation's, as YYYY-MM-DD.")
def dated(item: Item, standard: Standard) -> Iterator[Flag]:
    """A factoid has a real date, written YYYY-MM-DD: that of its event, or else the day on which it was said.

    Bad: "date": "3 May 2026"
    Good: "date": "2026-05-03"
    """
    value = item.values.get("date")
    if is_date(value):
        return
    written = as_text(value).strip()
    message = f"The date {excerpt(written)} is not a day written as YYYY-MM-DD." if written else "It has no date."
    day = whole_date(written) or whole_date(item.text)
    if day is None:
        yield Flag(message, field="date")
    else:
        yield Flag(message, field="date", fix=f"Set the date to {day}.", instead=(item.with_values(date=day),))


@factoid_rule(
    "F9",
    "Profile update",
    Severity.HIGH,
    kind="fields",
    fix="Give the value in the field's type, or reject the update.",
)
def real_update(item: Item, standard: Standard) -> Iterator[Flag]:
    """An update changes its field, to a value of the type that `profile_schema` gives the field. Without a schema
    the type is judged by the current value and by names such as isParent and birthDate.

    Bad: householdSize from 3 to "four"
    Good: householdSize from 3 to 4
    """
    if "newValue" not in item.values:
        return
    name, old, new = item.field or "The field", item.values.get("currentValue"), item.values["newValue"]
    if same_value(old, new):
        yield Flag(f"It changes nothing: {name} is already {excerpt(as_text(new) or 'null')}.", fix="Reject it.")
    elif standard.schema is None:
        yield from _by_appearance(item, name, old, new)
    elif item.field and (problem := standard.schema.problem(name, new)):
        key = "newValue" if name in standard.schema.fields else "profileField"
        found = f"; it is {excerpt(dump(new))}" if key == "newValue" else ""
        yield _retyped(item, Flag(f"{name} {problem}{found}.", field=key), standard.schema.retyped(name, new))


def _by_appearance(item: Item, name: str, old: Any, new: Any) -> Iterator[Flag]:
    if new is None:
        return
    wanted = _TYPE_NAMES.get(type(old)) or (_TYPE_NAMES[bool] if _YES_OR_NO_FIELD.match(name) else None)
    meant = next((each for each in spellings(new) if _TYPE_NAMES.get(type(each)) == wanted), None)
    if wanted and _TYPE_NAMES.get(type(new)) != wanted:
        message = f"{name} takes {wanted}; the new value is {_TYPE_NAMES.get(type(new))}, {excerpt(as_text(new))}."
        yield _retyped(item, Flag(message, certainty="likely", field="newValue"), meant)
    elif (is_date(old) or (old is None and _DATE_FIELD.search(name))) and not is_date(new):
        message = f"{name} takes a date as YYYY-MM-DD; the new value is {excerpt(as_text(new))}."
        yield _retyped(item, Flag(message, certainty="likely", field="newValue"), whole_date(as_text(new)))
    elif isinstance(old, str) and isinstance(new, str):
        if old.strip().casefold() == new.strip().casefold():
            yield Flag(
                f"It changes only the case or spacing of {name}.",
                certainty="likely",
                field="newValue",
                fix="Reject it.",
            )
        elif re.fullmatch(r"[A-Z]{2,3}", old) and len(new) > 3 and re.search(r"(?i)country|currency|code", name):
            yield Flag(
                f"{name} takes a code such as {old}; the new value is {excerpt(new)}.",
                certainty="likely",
                field="newValue",
            )
    elif isinstance(old, list) and sorted(map(dump, old)) == sorted(map(dump, new)):
        yield Flag(f"It changes only the order of {name}.", certainty="likely", field="newValue", fix="Reject it.")


def _retyped(item: Item, flag: Flag, meant: Any) -> Flag:
    if meant is None or same_value(meant, item.values.get("currentValue")):
        return flag
    fix = f"Set the value to {excerpt(dump(meant))}."
    return replace(flag, fix=fix, instead=(item.with_values(newValue=meant),))


@factoid_rule("F10", "Required fields", Severity.HIGH, kind="both", fix="Fill in what is missing, or reject the item.")
def complete(item: Item, standard: Standard) -> Iterator[Flag]:
    """An item has every key of the standard's schema, as text. Only messageId and the two values may be null.

    Bad: a factoid without "ownerId"
    Good: a factoid with "messageId": null
    """
    values = item.values
    missing = [
        key for key in item.keys if key not in values or (key not in _MAY_BE_NULL and not as_text(values[key]).strip())
    ]
    if missing:
        known = {"category": FIELD_CATEGORY, "messageId": None} if item.is_field else {"messageId": None}
        filled = {key: known[key] for key in missing if key in known}
        instead = (item.with_values(**filled),) if len(filled) == len(missing) else ()
        yield Flag(f"It lacks {listed(missing, 8)}.", field=missing[0], instead=instead)
    typed = [key for key in item.keys if key not in missing and key not in _ANY_TYPE]
    if mistyped := [key for key in typed if not isinstance(values[key], str | None)]:
        yield Flag(f"{listed(mistyped, 8)} must be text.", field=mistyped[0], fix="Write it as text.")
    if item.is_field and item.word("category") not in ("", FIELD_CATEGORY):
        fix = f"Set the category to {FIELD_CATEGORY}."
        mended = (item.with_values(category=FIELD_CATEGORY),)
        yield Flag(f"A profile update's category must be {FIELD_CATEGORY}.", field="category", fix=fix, instead=mended)
