"""The user's own name, which stands in many rows and says nothing about any of them."""

import re
from collections import Counter
from collections.abc import Sequence

from rules.base.settings import Settings
from rules.duplicates.reading.vocabulary import SINGLE_VALUED
from rules.duplicates.reading.words import stem
from rules.text.words import TOKEN, fold
from store.model.provenance import EXTRACTION_FORMAT
from store.model.rows import Row

_ROWS_TO_SAMPLE = 500
_NAME_AND_VERB = re.compile(r"(\w+)(?:['’]s| (?:is|was|had|did|will|can|never|often|usually|\w+s|\w+ed)) ")
_NAME_FIELD = re.compile(r"\W{0,4}(?:Name|What to call them)\W{1,6}(\w+(?: \w+)?)")


def given_names(settings: Settings) -> frozenset[str]:
    return frozenset(map(fold, TOKEN.findall(settings.nickname or "")))


def recurring_names(rows: Sequence[Row]) -> frozenset[str]:
    """A name in most titles, as where every row starts "Noor …". Factoids start so in any store, and USER.md has a
    field for it."""
    factoids = [row for row in rows if row.origin.format == EXTRACTION_FORMAT]
    fields = (_NAME_FIELD.match(row.title) for row in rows if (row.origin.source or "").endswith("USER.md"))
    stated = {fold(word) for match in fields if match for word in TOKEN.findall(match[1]) if word.istitle()}
    return _in_most_titles(rows, 8) | _in_most_titles(factoids, 3) | stated


def shared_subject(one: Row, other: Row) -> frozenset[str]:
    """Whom both titles start by naming. Between just these two rows, that name tells nothing."""
    first, second = (_NAME_AND_VERB.match(row.title) for row in (one, other))
    if first and second and first[1] == second[1] and first[1].istitle() and stem(first[1]):
        return frozenset([fold(first[1])]) - SINGLE_VALUED
    return frozenset()


def _in_most_titles(rows: Sequence[Row], at_least: int) -> frozenset[str]:
    titles = [row.title[:200] for row in rows[:: len(rows) // _ROWS_TO_SAMPLE + 1]]
    counts = Counter(word for title in titles for word in set(TOKEN.findall(title)) if word.istitle() and stem(word))
    common = [word for word, count in counts.items() if count >= max(at_least, 0.4 * len(titles))]
    # A verb that starts many titles is no name: a name is followed by a verb.
    subjects = Counter(match[1] for match in map(_NAME_AND_VERB.match, titles) if match)
    return frozenset(fold(word) for word in common if 2 * subjects[word] >= counts[word])
