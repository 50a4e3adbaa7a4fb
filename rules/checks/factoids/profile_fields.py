"""F11: a sentence that says no more than one profile field's value."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rules.base.finding import Flag, Severity
from rules.checks.factoids.profile_schema import ProfileSchema
from rules.checks.factoids.sentence import read
from rules.checks.factoids.standard import Standard, factoid_rule
from rules.text.dates import whole_date
from rules.text.number_words import in_figures
from rules.text.words import fold
from store.base.jsontext import as_text, dump
from store.base.wording import excerpt
from store.model.extracted import FIELD_CATEGORY, FIELD_KEYS, Item, snake_case

_NAME = r"(?-i:[A-ZÀ-Þ])[\w.'-]*(?:,? (?:de |do |da |upon )?(?-i:[A-ZÀ-Þ])[\w.'-]*){0,3}"
_IS = r"(?:is|identifies as) (?:currently |now )?"
_NOT = r"(?P<value>not |no longer )?(?:currently )?"


class _Usual(NamedTuple):
    """A field that most profiles have: its usual names, how a sentence states it, and how to read the value."""

    names: tuple[str, ...]
    predicate: str
    value: Callable[[str], Any] = lambda text: text or None


def _number(text: str) -> int | None:
    figures = in_figures(fold(text))
    return int(figures) if figures.isdecimal() and len(figures) < 5 else None


def _affirmed(negation: str) -> bool:
    return not negation


def _unknown(text: str) -> None:
    """The field needs a code or a unit that the sentence does not settle."""


_USUAL = (
    _Usual(
        ("gender", "sex"),
        rf"{_IS}(?:an? )?(?P<value>man|woman|male|female|non-?binary)",
        lambda text: {"man": "Male", "woman": "Female"}.get(text, text.capitalize()),
    ),
    _Usual(
        ("birthDate", "dateOfBirth", "birthday", "dob"),
        r"(?:was born on|'s (?:birthday|date of birth|birth ?date) is) (?P<value>[\w ,/-]{3,30})",
        whole_date,
    ),
    _Usual(("birthYear", "yearOfBirth"), r"was born in (?P<value>\d{4})", _number),
    _Usual(("age",), r"is (?:aged )?(?P<value>\d{1,3})(?: years old)?", _number),
    _Usual(
        ("city", "location", "country"), rf"(?:currently )?(?:lives|resides|is based) in (?:the )?{_NAME}", _unknown
    ),
    _Usual(("timezone",), r"(?:'s time ?zone is (?P<value>.{2,40})|(?:is|lives) in the .{2,30} time ?zone)"),
    _Usual(("height", "heightCm"), r"(?:is [\w .'\"]{2,25} tall|'s height is .{2,20})", _unknown),
    _Usual(("weight", "weightKg"), r"(?:currently )?(?:weighs|'s weight is) (?:about )?[\d.]+ ?\w+", _unknown),
    _Usual(
        ("languages", "language"),
        rf"(?:speaks|'s (?:native|first|preferred|primary) language is) {_NAME}(?:,? and {_NAME})?",
        _unknown,
    ),
    _Usual(
        ("maritalStatus", "relationshipStatus"), rf"{_IS}(?P<value>married|single|divorced|widowed|separated|engaged)"
    ),
    _Usual(("employmentStatus",), rf"{_IS}(?P<value>(?:self-|un)?employed(?: (?:full|part)[- ]time)?|retired)"),
    _Usual(("isParent", "hasChildren"), rf"{_IS}{_NOT}a (?:parent|mother|father)", _affirmed),
    _Usual(("isParent", "hasChildren"), r"has (?P<value>no )?(?:children|kids)", _affirmed),
    _Usual(("isStudent",), rf"{_IS}{_NOT}a (?:(?:full|part)-time )?student", _affirmed),
    _Usual(("pronouns",), r"(?:uses|'s pronouns are) (?P<value>\w+/\w+)(?: pronouns)?"),
    _Usual(("householdSize",), r"lives in a household of (?P<value>\w+)(?: people)?", _number),
    _Usual(("nationality", "citizenship"), rf"(?:'s nationality is (?P<value>{_NAME})|is an? {_NAME} citizen)"),
    _Usual(("lastName", "surname"), rf"'s (?:last name|surname|family name) is (?P<value>{_NAME})"),
)


@factoid_rule("F11", "A field, not a factoid", Severity.LOW, fix="Propose it as an update to that profile field.")
def not_a_field(item: Item, standard: Standard) -> Iterator[Flag]:
    """What a profile field can hold belongs there. The fields are those of `profile_schema`; without one, they are
    those that most profiles have, such as gender, birth date and time zone.

    Bad: the factoid "Noor is a student."
    Good: isStudent from null to true
    """
    sentence = read(item.text, standard.nickname)
    if len(sentence.words) > 20:
        return
    if sentence.is_possessive:
        predicate = "'s " + sentence.between(sentence.after_name).lstrip("'’ ")
    else:
        predicate = sentence.between(sentence.after_name)
    predicate = predicate.rstrip(".! ").replace("isn't", "is not")
    found = _usual_field(predicate, standard.schema) or (standard.schema and _schema_field(predicate, standard.schema))
    if not found:
        return
    name, value = found
    if standard.schema and value is not None and standard.schema.problem(name, value):
        value = standard.schema.retyped(name, value)
    message = f"It says only what the profile field {name} holds."
    if value is None:
        yield Flag(message, certainty="likely")
        return
    update = {"category": FIELD_CATEGORY, "profileField": name, "currentValue": None, "newValue": value}
    kept = {key: each for key, each in item.values.items() if key in FIELD_KEYS or key not in item.keys}
    yield Flag(
        message, certainty="likely", fix=f"Set {name} to {excerpt(dump(value))}.", instead=(Item(kept | update),)
    )


def _usual_field(predicate: str, schema: ProfileSchema | None) -> tuple[str, Any] | None:
    known = {_squashed(name): name for name in schema.fields} if schema else {}
    for usual in _USUAL:
        if match := re.fullmatch(usual.predicate, predicate, re.IGNORECASE):
            names = [known[_squashed(name)] for name in usual.names if _squashed(name) in known]
            if names or schema is None:
                return (names or usual.names)[0], usual.value(match.groupdict().get("value") or "")
    return None


def _schema_field(predicate: str, schema: ProfileSchema) -> tuple[str, Any] | None:
    """By the field's own name, as in "Noor's blood type is A", or by one of its choices, as in "Noor is vegan"."""
    named = re.fullmatch(r"'s (.+?) (?:is|are) (.+)", predicate)
    stated = re.fullmatch(rf"(?:{_IS}|has ){_NOT}(?:an? )?(?P<what>.+)", predicate)
    for name in schema.fields:
        if named and _squashed(named[1]) == _squashed(name):
            return name, named[2]
        if stated and not stated["value"]:
            for choice in schema.choices(name):
                if _squashed(as_text(choice)) == _squashed(stated["what"]) != "":
                    return name, choice
        if stated and _squashed(name) == _squashed(predicate.split()[0] + stated["what"]):
            return name, not stated["value"]
    return None


def _squashed(name: str) -> str:
    return snake_case(name).replace("_", "")
