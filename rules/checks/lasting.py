"""Rows that will mean nothing in a month, or mean nothing by themselves."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RECORDS
from rules.base.rule import Stage, row_rule
from rules.checks.clarity import description_specificity, title_clarity
from rules.checks.noise import machine_noise
from rules.checks.placeholders import placeholder
from rules.checks.planted import planted_instruction
from rules.checks.routing import profile_or_history, profile_or_schedule
from rules.checks.shared.fixes import edit
from rules.checks.shared.junk import HEADS, MOST_WORDS, guess_row, is_in_a_file, without_code
from rules.checks.shared.reading import prose_of, quotes_of, summary_of, title_of
from rules.duplicates.reading.place import TASK_LISTS
from rules.evidence.when_said import entry_said_at
from rules.text.dates import MONTH_NAMES, WEEKDAYS, dates
from rules.text.english import is_english
from rules.text.lists import word_list, word_set
from rules.text.people import names
from rules.text.phrases import Phrases
from rules.text.recurrence import recurrence
from rules.text.relative_dates import Period, relative_dates
from rules.text.vagueness import specifics
from rules.text.verbs import BASES, is_past, opening
from rules.text.words import Passage, read
from store.base.times import parse_time
from store.base.wording import excerpt
from store.ledger.changes import Delete
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS, Table

_LONG_PAST = timedelta(days=30)
_ANY_DAY = date(2000, 1, 5)
_CANNOT_END = word_set(word_list("lasting.cannot_end"))
_SELDOM_END = word_set(word_list("lasting.seldom_end"))
_LEAVES_A_GAP = word_set(word_list("lasting.leaves_a_gap"))
_SUBJECTS = word_set("i he she we they everyone")
_OCCASIONS = word_set(word_list("lasting.occasions"))
_POINTS = word_set(word_list("lasting.points"))
_TAKES_A_DATE = word_set(word_list("lasting.takes_a_date"))
_OF_A_TIME = word_set(word_list("lasting.of_a_time")) | WEEKDAYS.keys()
_STANDING = Phrases(word_list("lasting.standing"))
_AHEAD = Phrases(word_list("lasting.ahead"))
_TASK = Phrases(word_list("lasting.task"))
_AFTER_A_VERB = word_set(word_list("lasting.after_a_verb"))
_AGE_NOW = Phrases(word_list("lasting.age_now"))
_QUOTED = re.compile(r"[\"“][^\"“”]{1,200}[\"”]")
_HOLLOW = {
    "passing": "It tells of a state that will have passed in a day or two",
    "trivia": "It records a moment of the conversation, and nothing about the user",
    "dangling": "It does not say who or what it is about",
}


def _texts(row: Row) -> list[tuple[str, Passage]]:
    """A long summary is a document, which has its own times and its own way of ending."""
    texts = [(row.table.title_column, title_of(row)), ("summary", summary_of(row))]
    most = MOST_WORDS if is_in_a_file(row) else 2 * MOST_WORDS
    return [(column, text) for column, text in texts if 0 < len(text.words) <= most and is_english(text)]


def _written_on(row: Row, context: Context) -> date | None:
    """The one day on which its words were said. The time of an import, or of a file, is no such day."""
    times = [entry_said_at(entry, context) for entry in row.evidence]
    if not any(times):
        stated = row.origin.timestamp if row.origin.format in ("mem0", "langgraph") else None
        times = [parse_time(row.context.date or stated, context.zone)]
    days = {each and each.astimezone(context.zone_of(row)).date() for each in times}
    return days.pop() if len(days) == 1 else None


def _spelled(day: date) -> str:
    return f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}"


def _cut_off(row: Row) -> Flag | None:
    for column, passage in _texts(row):
        text = passage.text.rstrip()
        # A title may be shortened, or run on into its summary.
        if not (column == "title" and row.summary.strip()) and len(passage.words) > 2 and _breaks_off(text, row):
            message = f"It breaks off: {excerpt(' '.join(text.split()[-6:]))}."
            return Flag(message, column, certainty="likely", fix="Finish the sentence.", kind="cut_off")
    return None


def _breaks_off(text: str, row: Row) -> bool:
    bare = text.removesuffix("...").removesuffix("…").rstrip()
    last, words = bare.split()[-1], read(bare).words
    # An item of a list, a wrapped line or a letter's greeting may end in "and" or a comma.
    is_an_item = bool(row.context.path) or row.origin.format == "markdown"
    if last in _CANNOT_END or (last.endswith(",") and not is_an_item):
        return not (is_an_item and last in ("and", "or"))
    if last in _SUBJECTS and len(words) > 2:
        # "As tall as he" is whole, and "as long as they" is not.
        return words[-2] in _CANNOT_END | _LEAVES_A_GAP - {"as", "than"} or words[-3] in ("long", "soon")
    if last in _SELDOM_END:
        # "Someone to talk to" and "likes being read to" are whole.
        has_a_gap = not _LEAVES_A_GAP.isdisjoint(words[:-1]) or "to" in words[-4:-2] or "being" in words[-3:]
        has_a_gap = has_a_gap or not _SUBJECTS.isdisjoint(words[1:][-4:-2])
        return not has_a_gap or bare != text
    if re.search(r"[(“]\w[^()“”]{0,200}\w$", without_code(bare)):
        return True
    if not last.isalpha():
        return False
    # It stops within a word, which its quote has in full.
    ending = " ".join(words[-2:])
    quotes = (quote.folded for quote in quotes_of(row) if ending in quote.folded)
    cut = (re.search(rf"\b{re.escape(ending)}([a-z]*)", quote) for quote in quotes)
    rests = [match[1] for match in cut if match]
    is_no_word = all(len(rest) > 1 and read(last + rest).stems != read(last).stems for rest in rests)
    return bool(rests and is_no_word) or (bare != text and text[len(bare)] != " ")


def _hollow(row: Row, context: Context) -> Flag | None:
    prose = prose_of(row)
    if len(prose.words) > MOST_WORDS or not HEADS.suit(context.models):
        return None
    # History is for what passes, and a schedule row or an expiry date says when it has passed.
    may_pass = row.table is not Table.PROFILE or row.context.expires or recurrence(prose) or dates(prose)
    is_alone = not (row.context.path or names(prose) or _POINTS.isdisjoint(prose.vocabulary))
    wanted = {
        "passing": not may_pass,
        "trivia": row.table is not Table.SCHEDULE and not recurrence(prose),
        "dangling": is_alone and len(specifics(prose)) <= 4,
    }
    kinds = [kind for kind, is_wanted in wanted.items() if is_wanted]
    if not (kinds and (found := guess_row(row, kinds, context))):
        return None
    if found.kind == "dangling":
        if title_clarity.finds(row, context) or description_specificity.finds(row, context):
            return None
        fix, changes = "Name what it is about, or delete the row.", []
    else:
        fix, changes = "Delete the row.", [Delete(row.id, "It does not last")]
    message = f"{_HOLLOW[found.kind]}: {excerpt(prose.text)}."
    kind = "no_referent" if found.kind == "dangling" else found.kind
    return found.flag(Flag(message, row.table.title_column, fix=fix, changes=changes, kind=kind), context)


def _open_task(row: Row, context: Context) -> Flag | None:
    title = title_of(row)
    if row.table is not Table.PROFILE or row.context.ticked:
        return None
    if row.context.ticked is None and not (len(title.words) <= MOST_WORDS // 2 and _TASK.search(title)):
        return None
    if recurrence(prose_of(row)):
        return None
    written = _written_on(row, context)
    named = [each for each in dates(title) if each.month and (each.year or written)]
    due = max(filter(None, (each.on_or_after(written or date.min) for each in named)), default=None)
    # "Needs to avoid gluten" has no end, so only a box, a "to do" or a day makes it a task.
    is_marked = row.context.ticked is False or title.words[:1] == ["todo"] or title.words[:2] == ["to", "do"]
    day, wait = (due, _LONG_PAST) if due else (written if is_marked else None, 3 * _LONG_PAST)
    if not (day and day.year > 1 and context.clock.has_passed(datetime.combine(day, time.min, context.zone), wait)):
        return None
    message = f"It is an open task, {'due' if due else 'written'} on {_spelled(day)}."
    fix = "Say how it ended, or delete the row."
    # Boxes also mark a list of ideas. A task has a verb or a day, or stands under a heading for tasks.
    is_an_idea = row.context.ticked is False and row.context.path and not (due or _is_a_task(title, row))
    return Flag(message, "title", certainty="doubtful" if is_an_idea else "likely", fix=fix, kind="open_task")


def _is_a_task(title: Passage, row: Row) -> bool:
    is_an_order = not BASES.isdisjoint(title.words[:1]) or not _AFTER_A_VERB.isdisjoint(title.words[1:2])
    return is_an_order or not TASK_LISTS.isdisjoint(read(" ".join(row.context.path)).vocabulary)


def _is_from_the_day_of_speaking(period: Period, sentence: Passage) -> bool:
    """Not so in a film's name, in "the last week of term", or in "read it in two days"."""
    written, words = sentence.written(period.start, period.end), sentence.figures[period.start : period.end].split()
    before, after = sentence.figures[: period.start].split(), sentence.figures[period.end :].split()
    capitals = [word[0].isupper() for word in written.split() if word.lower() not in WEEKDAYS]
    if capitals and all(capitals) and (before or len(capitals) > 1 or names(sentence)[:1] == after[:1] != []):
        return False
    if words[0] == "in":
        return bool(_AHEAD.search(sentence)) and not is_past(opening(sentence).verb)
    is_counted = words[0] in ("last", "next") and before[-1:] in (["the"], ["her"], ["his"], ["their"], ["my"])
    return not (is_counted or (words[0] == "last" and after[:1] == ["of"]) or words[0] in WEEKDAYS)


def _relative_time(row: Row, context: Context) -> Flag | None:
    prose = prose_of(row)
    if _OF_A_TIME.isdisjoint(prose.vocabulary) or (
        row.table.time_columns and row.values.get(row.table.time_columns[0])
    ):
        return None
    if any(each.month for each in dates(prose)):
        return None
    # Under "Every morning, report:" or "When you start:", yesterday is a new day each time.
    above = row.context.path[-2:]
    if recurrence(read("\n".join(above))) or any(_OCCASIONS.intersection(read(each).words[:1]) for each in above):
        return None
    if not relative_dates(prose, _ANY_DAY):
        return _other_undated(row, context)
    today, found = _written_on(row, context), []
    for column, passage in _texts(row):
        for sentence in read(_QUOTED.sub(" ", without_code(passage.text))).sentences():
            if not (recurrence(sentence) or _STANDING.search(sentence)):
                periods = relative_dates(sentence, today or _ANY_DAY)
                found += [(column, sentence, each) for each in periods if _is_from_the_day_of_speaking(each, sentence)]
    if not found:
        return _other_undated(row, context)
    column, sentence, period = min(found, key=lambda each: each[2].last - each[2].first)
    words = sentence.written(period.start, period.end)
    values = {name: row.text(name) for name, _, _ in found}
    # Words with two readings give two periods, and so no date.
    is_determined = today and len({(text, each.start) for _, text, each in found}) == len(found)
    for name, text, each in found if is_determined else ():
        values[name] = _with_date(values[name], text, each)
    is_mended = all(text != row.text(name) for name, text in values.items())
    # "Last year" goes wrong slowly, and beside a lasting title a day may be only a detail.
    is_slight = (period.last - period.first).days > (6 if column == "summary" else 31)
    return Flag(
        f"{excerpt(words)} has no date to count from" + (f"; it was said on {_spelled(today)}." if today else "."),
        column,
        certainty="doubtful" if is_slight else "likely",
        fix=f"Give the date: {excerpt(values[column], 120)}." if is_mended else "Give the date instead.",
        changes=edit(row, **values) if is_mended else (),
        kind="relative_time",
        marks=(words,),
    )


def _with_date(text: str, sentence: Passage, period: Period) -> str:
    words, first, days = sentence.written(period.start, period.end), period.first, (period.last - period.first).days
    plain = words.lower()
    if days > 31:
        lead, when = "in", str(first.year)
    elif days > 6:
        lead, when = "in", f"{MONTH_NAMES[first.month - 1]} {first.year}"
    elif plain.endswith(("this week", "last week", "next week", "weekend")):
        lead, when = "in" if days > 1 else "on", f"the {plain.split()[-1]} of {_spelled(first)}"
    elif days:
        lead, when = "", f"around {_spelled(first + timedelta(days // 2))}"
    else:
        part = re.search("morning|afternoon|evening|night", plain)
        lead, when = "on", f"the {part[0]} of {_spelled(first)}" if part else _spelled(first)

    def dated(match: re.Match[str]) -> str:
        has_lead = (match["before"] or "").strip().lower() in _TAKES_A_DATE
        new = when if has_lead or not lead else f"{lead} {when}"
        if match["part"]:
            new = new.replace(when, f"the {match['part']} of {when}")
        return (match["before"] or "") + (new[0].upper() + new[1:] if words[0].isupper() else new)

    part_of_day = "(?: (?P<part>morning|afternoon|evening|night))?"
    return re.sub(rf"(?P<before>\b\w{{1,20}} )?\b{re.escape(words)}\b(?!['’]s){part_of_day}", dated, text, count=1)


def _other_undated(row: Row, context: Context) -> Flag | None:
    """An age as of now, and one event on a weekday. Only the model can tell that from a weekly one."""
    title, column = title_of(row), row.table.title_column
    if dates(prose_of(row)):
        return None
    for name, passage in _texts(row):
        if age := _AGE_NOW.find(passage):
            fix = "Give the year of birth, or the date on which it was so."
            message = f"{excerpt(age)} has no date to count from."
            return Flag(message, name, certainty="likely", fix=fix, kind="relative_time")
    days = [word for word in title.words if word in WEEKDAYS]
    if len(days) != 1 or row.table is not Table.PROFILE or recurrence(prose_of(row)):
        return None
    if not (found := guess_row(row, ["soon"], context)) or profile_or_schedule.finds(row, context):
        return None
    message = f"It does not say which {days[0].capitalize()}."
    return found.flag(Flag(message, column, fix="Give the date.", kind="relative_time"), context)


@row_rule(
    "X10",
    "Lasts and stands alone",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    source="extension",
    reads=(*PROSE_COLUMNS, "evidence"),
    reads_logs=True,
    without_models="passing states, trivia and missing referents need the models",
    yields_to=(planted_instruction, machine_noise, placeholder, profile_or_history),
    not_for=RECORDS,
    fix="Rewrite it so that it can be read in a year by itself, or delete it.",
)
def lasts_and_stands_alone(row: Row, context: Context) -> Iterator[Flag]:
    """A row is read months later, without its conversation. Its kind of fault is passing (a state of the moment),
    trivia, relative_time ("tomorrow" or "is 4 now", with no date), cut_off, no_referent or open_task (long past).
    The fix gives the date where the cited turn's or the memory's own date determines it.

    Bad: "Sees the notary tomorrow", "Has a headache today" or "Found it enlightening".
    Good: "Sees the notary on 12 February 2027", or "Gets migraines most months".
    """
    flags = [_cut_off(row), _hollow(row, context), _open_task(row, context), _relative_time(row, context)]
    yield from sorted(filter(None, flags), key=lambda each: each.certainty == "doubtful")[:1]
