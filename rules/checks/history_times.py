"""The time boxes of history rows: in the past, apart from each other, and of a useful size."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Key, index
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.shared.fixes import own_words
from rules.checks.shared.reading import HOUR, duration, named, quotes_of, seconds_between, shown, times_of, title_of
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from rules.text.vagueness import FILLER, activity_specifics
from rules.text.verbs import narrates
from rules.text.words import Passage
from store.base.wording import listed
from store.ledger.changes import Move
from store.model.rows import Row
from store.model.tables import Table

AHEAD = threshold("history_future_hours", 1, "5.5: how far into the future a history row may reach")
SHORTEST = threshold("history_shortest_minutes", 5, "3.6: a shorter history row has to matter")
LONGEST = threshold("history_longest_hours", 24, "3.6: a longer history row has to be one activity")

_TIMES = ("start_ts", "end_ts")
_MOST_NAMED = 3
_MOST_TRIED = 30
_LIST_BREAK = re.compile(r"[,;]|\b(?:and|then|plus)\b")
_CONCURRENT = Phrases(word_list("history.concurrent"))
_A_WHILE = Phrases(word_list("history.a_while"))
_MATTERS = Phrases(word_list("history.matters"))
_ONE_STRETCH = Phrases(word_list("history.one_stretch"))


@index()
def spans(row: Row, context: Context) -> Iterator[Key]:
    if row.table is Table.HISTORY:
        start, end = times_of(row, context)
        if start and end and seconds_between(start, end) > 0:
            yield Key("span", at=start.timestamp(), end=end.timestamp())


def _is_concurrent(description: Passage) -> bool:
    if "while" in description.vocabulary and not _A_WHILE.search(description):
        return True
    return bool(_CONCURRENT.search(description)) or any(word in description.text for word in ("同时", "同時", "ながら"))


@row_rule(
    "1.6",
    "History overlap",
    Severity.HIGH,
    Stage.MECHANICAL,
    source="1.1",
    reads=(*_TIMES, "description"),
    tables=(Table.HISTORY,),
    needs=(spans,),
    mutual=True,
    fix="Correct the times, or say in one description that the two happened at the same time.",
)
def overlap(row: Row, context: Context) -> Iterator[Flag]:
    """Two history rows share no time, unless one of them says that they were concurrent.

    Bad: "Swam at the lido", 09:00 to 10:00, and "Bought paint", 09:30 to 10:15.
    Good: "Cooked dinner" and "Rang Tiago while cooking" at the same hour.
    """
    if not (own := spans.of(row, context)):
        return
    span = own[0]
    earlier = takewhile(span.__ne__, spans.overlapping("span", context, span.at, span.end, _MOST_TRIED))
    apart = (each for each in earlier if not _is_concurrent(title_of(context.rows[each.row])))
    if (others := list(islice(apart, _MOST_NAMED))) and not _is_concurrent(title_of(row)):
        names = listed(
            f"{named(context.rows[other.row], context)} by {duration(min(span.end, other.end) - span.at)}"
            for other in others
        )
        yield Flag(
            f"It overlaps {names}, with no word of being concurrent.",
            "start_ts",
            certainty="certain" if is_english(title_of(row)) else "likely",
            related=tuple(other.row for other in others),
        )


@row_rule(
    "5.5",
    "History in the future",
    Severity.HIGH,
    Stage.MECHANICAL,
    source="1.1",
    reads=_TIMES,
    tables=(Table.HISTORY,),
    fix="Correct the date, or move the row to the schedule if it is a plan.",
)
def future_history(row: Row, context: Context) -> Iterator[Flag]:
    """History records what has happened, so a row reaches no more than an hour into the future.

    Bad: a history row for next Saturday's market.
    Good: the same in the schedule, until it has happened.
    """
    start, end = times_of(row, context)
    limit = context.settings.threshold(AHEAD) * HOUR
    if all(context.clock.has_passed(moment) for moment in (start, end) if moment):
        return
    now = context.now
    if start and (ahead := seconds_between(now, start)) > limit:
        # A dated schedule row needs a summary.
        said = next((own_words(quote.text) for quote in reversed(quotes_of(row))), None)
        summary = said or f"Planned for {shown(start)}{f' to {shown(end)}' if end else ''}."
        values = {"timezone": str(context.zone), "summary": summary}
        move = Move(row.id, Table.SCHEDULE, values, "It has not happened yet")
        yield Flag(f"It starts on {shown(start)}, {duration(ahead)} from now.", "start_ts", changes=(move,))
    elif end and (ahead := seconds_between(now, end)) > limit:
        yield Flag(f"It ends on {shown(end)}, {duration(ahead)} from now.", "end_ts")


@row_rule(
    "3.6",
    "Size of a time box",
    Severity.LOW,
    Stage.JUDGEMENT,
    source="1.1",
    reads=(*_TIMES, "description"),
    tables=(Table.HISTORY,),
    fix="Split a long row by activity. Delete a trivial one, or correct its times.",
)
def granularity(row: Row, context: Context) -> Iterator[Flag]:
    """A history row is one activity: not a trivial minute or two, not days of different things, not a vague day.

    Bad: "Shopped, cleaned, saw a film and visited Ines", over 60 hours.
    Good: "On the ferry to Madeira", over 26 hours.
    """
    start, end = times_of(row, context)
    if not (start and end) or (length := seconds_between(start, end)) <= 0:
        return
    is_short = length < context.settings.threshold(SHORTEST) * 60
    is_long = length > context.settings.threshold(LONGEST) * HOUR
    if not (is_short or is_long or length >= 12 * HOUR) or not is_english(description := title_of(row)):
        return
    parts = len([part for part in _LIST_BREAK.split(description.folded) if part.strip()])
    is_vague = len(activity_specifics(description)) <= (2 if description.stems & FILLER() else 1)
    is_one_thing = _ONE_STRETCH.search(description)
    if is_short:
        problem = None if _MATTERS.search(description) else "and nothing in it seems to matter"
    elif is_vague and not is_one_thing:
        problem = "as one vague block"
    elif is_long and not is_one_thing and sum(narrates(each) for each in _openings(description)) > 1:
        problem = "and tells of more than one activity"
    elif parts >= (5 if is_one_thing else 3 if is_long else 4) and (is_long or length >= 16 * HOUR):
        problem = f"and lists {parts} things"
    else:
        problem = "which is long for one activity" if length > 48 * HOUR and is_long and not is_one_thing else None
    if problem:
        yield Flag(f"It lasts {duration(length)}, {problem}.", "end_ts", certainty="likely")


def _openings(description: Passage) -> list[str]:
    """The first word of each thing that it lists."""
    return [word for part in _LIST_BREAK.split(description.folded) for word in part.split()[:1]]
