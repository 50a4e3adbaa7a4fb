"""Profile rows that the schedule or history goes against."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Key, index
from rules.base.rule import Stage, row_rule
from rules.checks.shared.reading import is_recurring, named, prose_of, summary_of, times_of, title_of
from rules.text.dates import dates
from rules.text.lists import word_list
from rules.text.negation import affirmed
from rules.text.people import RELATIONS, owner, role_holders
from rules.text.phrases import Phrases
from rules.text.ruled_out import Denial, denial
from rules.text.verbs import opening
from rules.text.words import Passage, Stems, read
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table

_MOST_NAMED = 3
_MOST_TRIED = 20
# Only this many of the latest rows with a word are looked at.
_LATEST = 100
_NOT_TAKING_PART = Phrases(word_list("denials.not_taking_part"))
_ESCORTING = re.compile(
    r"\b(?:[Tt]ook|[Tt]ak(?:es?|ing)|[Dd]rove|[Bb]rought) (?:[A-Z]\w+|the (?:kids|children)) (?:to|for)\b"
)
_HAVING = Stems(word_list("denials.having"))


@dataclass(frozen=True, slots=True)
class Claim:
    denial: Denial | None
    roles: dict[str, frozenset[str]]

    @property
    def watches(self) -> set[str]:
        return {
            *(min(thing) for thing in (self.denial.ruled_out if self.denial else ())),
            *(f"@{role}" for role in self.roles),
        }


def _claim(row: Row) -> Claim | None:
    title = title_of(row)
    claim = Claim(denial(title, summary_of(row)), role_holders(title))
    return claim if claim.denial or claim.roles else None


@index()
def words(row: Row, context: Context) -> Iterator[Key]:
    """An index of the schedule's and the history's words. An entry's data says whether it is history."""
    if row.table is not Table.PROFILE:
        roles = (f"@{role}" for role in role_holders(prose_of(row)))
        yield from (Key(word, row.table is Table.HISTORY or None) for word in sorted(title_of(row).stems.union(roles)))


@row_rule(
    "8.2",
    "Tables contradict",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("title", "summary"),
    tables=(Table.PROFILE,),
    needs=(words,),
    about_truth=True,
    uses_models=False,
    mutual=True,
    across_tables=True,
    fix="Find out which is true now, and correct or delete the row that is not.",
)
def no_contradiction(row: Row, context: Context) -> Iterator[Flag]:
    """The schedule and history do not go against the profile: they hold nothing that it says the user never does or
    has given up, and name no other person as the user's one doctor, dentist or boss.

    Bad: "Left the choir" in the profile, and a weekly rehearsal in the schedule.
    Good: "Left the choir", and a ticket to hear it sing.
    """
    if (claim := _claim(row)) is None:
        return
    sharing = {
        (bool(each.data), -each.row) for word in claim.watches for each in words.find(word, context, last=_LATEST)
    }
    others = context.rows.many(-each for _, each in sorted(sharing)[:_MOST_TRIED]).values()
    found = [(other, why) for other in others if (why := _conflict(row, claim, other, context))]
    if found:
        other, why = found[0]
        message = f"{excerpt(row.title, 50)}, but {named(other, context)} has {why}."
        fix = f"If {row.name} is no longer true, correct it. If it is, correct or delete {other.name}."
        related = tuple(each.id for each, _ in found[:_MOST_NAMED])
        yield Flag(message, "title", certainty="likely", related=related, fix=fix)


def _conflict(row: Row, claim: Claim, other: Row, context: Context) -> str | None:
    title = title_of(other)
    for role, holders in role_holders(prose_of(other)).items():
        is_another = role in claim.roles and holders.isdisjoint(prose_of(row).vocabulary)
        if (
            is_another
            and claim.roles[role].isdisjoint(prose_of(other).vocabulary)
            and not _is_anothers(title)
            and _is_current(row, other, context)
        ):
            return f"another {role}"
    if claim.denial is None:
        return None
    stated = affirmed(title)
    thing = min((each for each in claim.denial.ruled_out if each <= stated.stems), key=sorted, default=None)
    if thing is None or (claim.denial.has_ended and not _is_current(row, other, context)):
        return None
    if thing <= _HAVING():
        # To have a brother or a dog, it only has to be the user's own.
        is_own = not re.search(rf"'s (?:\w+ )?{min(thing)}", title.folded) and "sitting" not in title.vocabulary
    else:
        is_own = not (_is_anothers(title) or _NOT_TAKING_PART.search(title) or _ESCORTING.search(title.text))
    return excerpt(" ".join(stated.words_for(thing)), 30) if is_own else None


def _is_anothers(title: Passage) -> bool:
    start = opening(title)
    is_named = start.subject and start.present
    return bool(
        owner(read(" ".join(title.text.split()[:3]))) or is_named or (title.words[:1] and title.words[0] in RELATIONS)
    )


def _is_current(row: Row, other: Row, context: Context) -> bool:
    """True if `other` is still to come, or came after the date that the profile row gives."""
    start, end = times_of(other, context)
    last = end or start
    if other.table is Table.SCHEDULE and (last is None or is_recurring(other) or not context.clock.has_passed(last)):
        return True
    changed = [date(each.year, each.month or 12, 28) for each in dates(prose_of(row)) if each.year]
    return bool(last and changed and (last.date() - max(changed)).days > 3)
