"""Checking what a person enters. Stored data is audited, never validated, so only entered fields are checked."""

from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from store.base.errors import InvalidValueError
from store.base.jsontext import as_text, is_encodable
from store.base.limits import MAX_FIELD_CHARACTERS
from store.base.times import parse_time, parse_zone
from store.model.rows import Values
from store.model.tables import Table
from store.secrets import MASK


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _key(text: str) -> str:
    if text != text.strip() or not text.isprintable():
        raise ValueError("must not start or end with a space, or hold a control character")
    return text


def _time(text: str) -> str:
    if parse_time(text) is None:
        raise ValueError("must be a time such as 2026-03-05 08:00")
    return text


def _zone(text: str) -> str:
    if parse_zone(text) is None:
        raise ValueError("must be a zone name such as Europe/Lisbon")
    return text


Filled = Annotated[str, AfterValidator(_filled)]
Time = Annotated[str, AfterValidator(_time)]


class _EvidenceEntry(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow")

    # An outside id may be all that is known; the audit then still asks for the log line.
    source: Filled = Field(validation_alias=AliasChoices("source", "legacy_source"))
    content: str | None = None


class _Entered(BaseModel):
    """Defaults are never used: they only let a field be left out."""

    model_config = ConfigDict(strict=True, extra="allow")

    key: Annotated[Filled, AfterValidator(_key)] = ""
    title: Filled = ""
    description: Filled = ""
    summary: str | None = None
    starts_at: Time | None = None
    ends_at: Time | None = None
    start_ts: Time = ""
    end_ts: Time = ""
    timezone: Annotated[str, AfterValidator(_zone)] | None = None
    tags: list[Filled] = []
    evidence: list[_EvidenceEntry] = []


_PLAIN_WORDS = {
    "string_type": "must be text",
    "list_type": "must be a list",
    "model_type": "must be an object with a source",
    "missing": "is missing",
}


def validate(table: Table, entered: Values, current: Values) -> None:
    """Raise InvalidValueError unless `entered` may replace those fields of `current`."""
    problems = {name: problem for name, value in entered.items() if (problem := _unfit(table, name, value, current))}
    try:
        _Entered.model_validate({name: value for name, value in entered.items() if name in table.columns})
    except ValidationError as error:
        for detail in error.errors():
            if not _was_already_stored(detail, entered, current):
                problems.setdefault(str(detail["loc"][0]), _describe(detail))
    if (columns := table.time_columns) and not entered.keys().isdisjoint(columns):
        start, end = (parse_time({**current, **entered}.get(column)) for column in columns)
        if start and end and end <= start:
            problems.setdefault(columns[1], f"must be after {columns[0]}")
    if problems:
        raise InvalidValueError(problems)


def _unfit(table: Table, name: str, value: Any, current: Values) -> str | None:
    text = as_text(value)
    if name not in table.columns and name not in current:
        return f"is not a column of {table}, which has {', '.join(table.columns)}"
    if text.count(MASK) > as_text(current.get(name)).count(MASK):
        return f"holds {MASK}, which stands for a hidden secret and is never saved"
    if len(text) > MAX_FIELD_CHARACTERS:
        return f"is longer than the limit of {MAX_FIELD_CHARACTERS:,} characters"
    return None if is_encodable(text) else "is not valid Unicode"


def _was_already_stored(detail: ErrorDetails, entered: Values, current: Values) -> bool:
    """One damaged list item must not stop a person from mending another."""
    name, *rest = detail["loc"]
    stored = current.get(str(name))
    return bool(rest) and isinstance(stored, list) and entered[str(name)][rest[0]] in stored


def _describe(detail: ErrorDetails) -> str:
    place = [f"item {part + 1}" if isinstance(part, int) else part for part in detail["loc"][1:]]
    if detail["input"] is None:
        return " ".join([*place, "must not be empty"])
    return " ".join([*place, _PLAIN_WORDS.get(detail["type"], detail["msg"].removeprefix("Value error, "))])
