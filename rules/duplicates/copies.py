"""Whose a row is, and its wording: what identical copies share."""

import re

from rules.base.row_kinds import is_a_record
from rules.duplicates.reading.place import is_a_field_of_the_form, place_of
from store.model.rows import Row

Owner = tuple[str | None, str | None, str | None]
NOBODY: Owner = (None, None, None)
_OWNER_COLUMNS = frozenset(("tenant_id", "tenant", "user_id", "user"))
_SAYS_SOMETHING = re.compile(r"[\w\u2600-\U0001faff]")
# What stands in for the content of a section, such as "(none yet)".
_BLANK = re.compile(r"[_*]*+[(\[][^()\[\]]*+[)\]][_*]*+")


def owner_of(row: Row) -> Owner:
    if not (row.assigned_scope or row.origin.owner) and _OWNER_COLUMNS.isdisjoint(row.values):
        return NOBODY
    scope = row.scope
    return scope.tenant, scope.user or row.origin.owner, row.origin.owner or scope.user


def wording_of(row: Row) -> str | None:
    """Equal for identical copies: case, spacing and a final full stop aside. None for a row that says nothing,
    and for daily notes and documents: those repeat and disagree by nature."""
    title, summary = row.title, row.summary
    if is_a_record(row) or not (_SAYS_SOMETHING.search(title) or _SAYS_SOMETHING.search(summary)):
        return None
    if row.context.path and _BLANK.fullmatch(title):
        return None
    texts = [" ".join(text.casefold().split()).rstrip(".。") for text in (title, summary)]
    times = [row.text(column) for column in row.table.time_columns or ()]
    subject = sorted(place_of(row).subject) if row.context.path or row.origin.format == "markdown" else ()
    if is_a_field_of_the_form(row):
        texts.append("USER.md")
    return "\n".join([row.table, *texts, *subject, *times, row.text("timezone") if any(times) else ""])
