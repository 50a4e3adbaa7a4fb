"""A maintainer's own rule, as udm-tui.toml states it. `rules.checks.house` makes a rule of it."""

import re
from functools import cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from rules.base.finding import Severity
from store.model.tables import PROSE_COLUMNS, Table

_COLUMNS = tuple(dict.fromkeys(column for table in Table for column in table.columns))
# Matching takes at most this many steps for each byte of a text.
_LARGEST_PROGRAM = 10_000


@cache
def compiled(pattern: str) -> Any:
    """By RE2, whose time grows only with the text's length: the settings may come from someone else."""
    import re2

    options = re2.Options()
    options.case_sensitive, options.log_errors, options.never_capture = False, False, True
    try:
        program = re2.compile(pattern, options)
    except re2.error as error:
        problem = error.args[0].decode(errors="replace")
        raise ValueError(f"must be in RE2's syntax, which has no lookaround or backreference ({problem})") from error
    if program.programsize > _LARGEST_PROGRAM:
        raise ValueError("must be simpler, with fewer or shorter repetitions")
    if program.search(""):
        raise ValueError("must need at least one character to match")
    return program


def _pattern(pattern: str) -> str:
    compiled(pattern)
    return pattern


def _id(text: str) -> str:
    if not re.fullmatch(r"(?![FX]\d+$)[A-Z][A-Z0-9_.-]{0,19}", text.upper()):
        raise ValueError("must be a short name such as H1 that starts with a letter and is no built-in rule's")
    return text


def _line(text: str) -> str:
    if not (text.strip() and text.isprintable()):
        raise ValueError("must be one line of text")
    return text.strip()


def _column(name: str) -> str:
    if name not in _COLUMNS:
        raise ValueError(f"must be one of {', '.join(_COLUMNS)}")
    return name


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


_Many = BeforeValidator(_as_list)
_Line = Annotated[str, Field(max_length=300), AfterValidator(_line)]
_Examples = Annotated[tuple[_Line, ...], Field(max_length=200), _Many]
_Table = Annotated[Table, BeforeValidator(lambda name: Table.named(str(name)) or name)]


class HouseRule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: Annotated[str, AfterValidator(_id)]
    title: _Line
    severity: Severity = Severity.MEDIUM
    fix: _Line = "Change the row, or delete it."
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    like: _Examples = ()
    unlike: _Examples = ()
    tables: Annotated[tuple[_Table, ...], Field(min_length=1), _Many] = tuple(Table)
    fields: Annotated[tuple[Annotated[str, AfterValidator(_column)], ...], Field(min_length=1), _Many] = PROSE_COLUMNS

    @model_validator(mode="after")
    def _can_find_something(self) -> Self:
        if bool(self.pattern) == bool(self.like) or (self.pattern and self.unlike):
            raise ValueError("must have either a pattern, or examples in like and perhaps unlike")
        if set(self.like) & set(self.unlike):
            raise ValueError("must not have one example in both like and unlike")
        if not any(column in table.columns for table in self.tables for column in self.fields):
            raise ValueError("must name a field that one of its tables has")
        return self
