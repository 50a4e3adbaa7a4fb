"""Keys that one row's text names, and that no row has."""

import re
from collections.abc import Iterator
from itertools import islice

from rapidfuzz.fuzz import token_set_ratio, token_sort_ratio

from rules.base.context import Context
from rules.base.finding import Certainty, Flag, Severity
from rules.base.index import Key, index
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.shared.fixes import edit
from rules.checks.shared.key_index import is_taken, keys
from rules.text.lists import word_list
from rules.text.words import read, split_words, stem, word_set
from store.base.jsontext import digest
from store.base.wording import excerpt
from store.model.references import Mention, mentions
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS

SAME_KEY = threshold("reference_likeness", 0.8, "8.1: how alike a key must be for a broken reference to be repointed")

_ROW_NOUN = r"(?:item|row|entry|key|constraint|record|profile|schedule|history)s?"
_NAMED_AS_A_ROW = re.compile(
    rf"(?:\b{_ROW_NOUN}(?: (?:called|named|keyed))?"
    r"|\b(?:under|(?:tracked|stored|covered|described|recorded) in|logged as|per|see))"
    r"[:/]? ?[`'\"(\[]{0,2}$",
    re.IGNORECASE,
)
_KEBAB = re.compile(
    rf"\b(?:{_ROW_NOUN}|see(?: also)?):? [`'\"]?(?P<key>[a-z0-9]+(?:-[a-z0-9]+){{2,}})(?![\w@/-])"
    rf"|`(?P<quoted>[a-z0-9]+(?:-[a-z0-9]+){{2,}})`"
)
_TWO_HYPHENS = re.compile(r"-[a-z0-9]+-")
_TECHNICAL = word_set(word_list("references.technical"))
# A word that this many keys have does not help to find the one that was meant.
_TOO_COMMON = 200


def _references(row: Row) -> Iterator[tuple[str, Mention, Certainty]]:
    for column in PROSE_COLUMNS:
        text = row.values.get(column)
        if not isinstance(text, str):
            continue
        found = {mention.start: mention for mention in mentions(text)}
        if text.count("-") > 1 and _TWO_HYPHENS.search(text):
            for match in _KEBAB.finditer(text):
                group = "key" if match["key"] else "quoted"
                found.setdefault(match.start(group), Mention(match[group], *match.span(group), cued=False))
        for mention in found.values():
            if certainty := _is_a_reference(mention, text):
                yield column, mention, certainty


def _is_a_reference(mention: Mention, text: str) -> Certainty | None:
    if mention.cued:
        return "certain"
    if not mention.key.islower():
        return None
    before = text[max(0, mention.start - 80) : mention.start]
    if _NAMED_AS_A_ROW.search(before):
        return "certain"
    is_set_off = before.endswith(("`", "(", "[[", "→ ", "-> ")) or mention.key.count("_") > 1
    nearby = read(f"{before} {text[mention.end : mention.end + 40]}").vocabulary
    return "likely" if is_set_off and nearby.isdisjoint(_TECHNICAL) else None


def _parts(key: str) -> frozenset[str]:
    return frozenset(map(stem, split_words(key[:200].lower())))


@index()
def key_parts(row: Row, context: Context) -> Iterator[Key]:
    yield from (Key(part, row.key) for part in sorted(_parts(row.key)))


def _meant(missing: str, own_key: str, context: Context) -> str | None:
    """The one key that is much like `missing`."""
    groups = (key_parts.find(part, context, first=_TOO_COMMON) for part in _parts(missing))
    similar = {each.data for group in groups if len(group) < _TOO_COMMON for each in group} - {own_key}
    words = " ".join(_parts(missing))
    scored = []
    for key in similar:
        other = " ".join(_parts(key))
        scored.append(((token_set_ratio(words, other) + token_sort_ratio(words, other)) / 200, key))
    scored.sort(reverse=True)
    if not scored or scored[0][0] < context.settings.threshold(SAME_KEY):
        return None
    return str(scored[0][1]) if len(scored) == 1 or scored[0][0] - scored[1][0] > 0.05 else None


@row_rule(
    "8.1",
    "Broken reference",
    Severity.MEDIUM,
    Stage.MECHANICAL,
    reads=PROSE_COLUMNS,
    needs=(keys, key_parts),
    not_for=[RowKind.OTHER_TOOL],
    fix="Point the reference at a row that exists, or take it out.",
)
def orphaned_reference(row: Row, context: Context) -> Iterator[Flag]:
    """A key that a row's text refers to exists in one of the tables. File names and handles are not references.

    Bad: "See also: hive_checks", when the row is keyed weekly_hive_check.
    Good: "See also: weekly_hive_check".
    """
    broken = list(islice((each for each in _references(row) if not is_taken(each[1].key, context)), 20))
    meant = {mention.key: _meant(mention.key, row.key, context) for _, mention, _ in broken}
    # One text for all of a column's fixes, so that they agree.
    texts = {column: row.text(column) for column, _, _ in broken}
    for column, mention, _ in sorted(broken, key=lambda each: -each[1].start):
        if key := meant[mention.key]:
            texts[column] = texts[column][: mention.start] + key + texts[column][mention.end :]
    for (column, missing), certainty in {(each[0], each[1].key): each[2] for each in broken}.items():
        key = meant[missing]
        yield Flag(
            f"No row has the key {excerpt(missing)}.",
            column,
            digest(missing),
            certainty,
            fix=f"Point it at {excerpt(key)}." if key else None,
            changes=edit(row, **{column: texts[column]}) if key else (),
        )
