"""Rows that hold no fact: tests, stubs and unfilled templates."""

import re
from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Certainty, Flag, Severity
from rules.base.row_kinds import RECORDS
from rules.base.rule import Stage, row_rule
from rules.checks.noise import machine_noise
from rules.checks.shared.junk import HEADS, Guess, guess_row, is_in_a_file, unmarked
from rules.checks.shared.reading import prose_of, summary_of, title_of
from rules.duplicates.reading.place import NOTHING_KNOWN, label_of
from rules.text.gibberish import is_gibberish
from rules.text.lists import alternatives, word_list
from rules.text.phrases import Phrases
from rules.text.vagueness import specifics
from rules.text.words import Passage, Stems, read
from store.base.wording import excerpt
from store.ledger.changes import Delete
from store.model.rows import Row

_TEST_WORDS = Stems(word_list("placeholders.test_words"))
_ABOUT_THE_STORE = Stems(word_list("placeholders.about_the_store"))
_FILLER_TEXT = Phrases(word_list("placeholders.filler_text"))
_ABOUT_NOT_KNOWING = Stems(word_list("placeholders.about_not_knowing"))
_WORDS_IN_A_BLANK = 10
_TEMPLATE_SLOT = re.compile(
    r"<[a-z][\w /-]{2,60}>|\{\{?[\w .|-]{2,60}\}\}?|\$\{?[A-Z_]{4,}\}?|%\(?\w*\)?s\b"
    rf"|\[(?:{alternatives('placeholders.in_a_slot')})\b"
    r"[^\]]{0,60}\]",
    re.I,
)
# A label with a blank after it, or with a hint where the value would be.
_UNFILLED = re.compile(
    r"(?:[^:\n]{1,60}:\*{0,2} )?(?:[_*]\([^()\d]{1,200}\)[_*]|_{3,200}|(?<= )-{3}|\?{2,9}|\{\{[\w .|-]{1,60}\}\}"
    r"|<[a-z]{1,20}[ _][a-z _]{1,60}>"
    r"|\[(?:[A-Z]{3,20}[ _][A-Z _]{1,40}|(?i:insert|enter|add|your) [^\]]{1,60})\])\.?"
)
# Its brackets are no blank.
_LINK = re.compile(r"\[\[[^\][]*+\]\]|\[[^\][]*+\]\([^()]*+\)")
_IN_ITALICS = re.compile(r"_[^_]++_|\*[^*]++\*")
# A row that gives no fact denies, asks, puts off or leaves a blank. The model alone takes "Gender: male" for one.
_SHOWS_A_GAP = re.compile(
    r"(?i)\b(?:no|not|none|nothing|never|un\w+|declin\w+|refus\w+|yet|here|later|tb[acd]|n/a|fill\w*|your|missing)\b"
    r"|n['’]t\b|[?\[(<]|\.\.\.|___"
)


def placeholder_sign(row: Row) -> tuple[str, bool] | None:
    """What shows the row to be a placeholder, and whether the row holds nothing else."""
    title, summary = title_of(row), summary_of(row)
    is_quoted = bool(row.quotes)
    # A task is about what is not yet done or known.
    if row.context.ticked is not None or (is_in_a_file(row) and row.prose and _has_more_to_say(row)):
        return None
    if _is_empty(title) and _is_empty(summary):
        if not (title.words or summary.words):
            return None if is_quoted else ("It has no text and no quote", True)
        return f"It says only {excerpt(row.prose)}", not is_quoted
    if _UNFILLED.fullmatch((summary.text or title.text).strip()):
        return f"It is a template that nobody filled in: {excerpt(row.prose)}", not is_quoted
    if (filler := _FILLER_TEXT.find(title, summary)) and (not is_quoted or "ipsum" in filler):
        return f"It holds the filler {excerpt(filler)}", not is_quoted
    plain = unmarked(title)
    if not is_quoted and says_nothing_is_known(summary if summary.words else plain, plain):
        return f"It says only that nothing is known: {excerpt(summary.text or title.text)}", True
    if not is_quoted and len(title.words) < 5 and _is_about_testing(prose_of(row)):
        return f"It reads as test data: {excerpt(row.prose)}", True
    return None


def _has_more_to_say(row: Row) -> bool:
    """Notes on work speak of tests, defaults and what is pending. There only a bare label and a blank is unfilled."""
    note = prose_of(row)
    if _UNFILLED.fullmatch(note.text.strip()) or _is_a_slot(note) or "ipsum" in note.words[:9]:
        return False
    # "Pending" and "none" answer their heading. "Not set up" and a word in code are a status too.
    if "`" in note.text or "set up" in note.folded or (row.context.path and note.words in (["pending"], ["none"])):
        return True
    if not (blank := _FILLER_TEXT.find(note) or NOTHING_KNOWN.find(unmarked(note))):
        return not (note.words and note.stems <= _TEST_WORDS()) or any(word.isdigit() for word in note.words[2:])
    left = note.stems - read(blank).stems - _ABOUT_NOT_KNOWING()
    return len(left) > (0 if blank in ("none", "pending", "todo") else 2)


def _may_be_meant(row: Row) -> bool:
    """A line in italics says what its section is for, and "Launch date: TBD" in a project's section is its status."""
    if row.origin.format != "markdown" or not row.context.path:
        return False
    is_a_status = (
        label_of(row) and not (row.origin.source or "").endswith("USER.md") and not _UNFILLED.fullmatch(row.title)
    )
    return bool(is_a_status or _IN_ITALICS.fullmatch(row.title))


def _is_a_slot(passage: Passage) -> bool:
    return passage.text.lstrip()[:1] in "<{[$%" and not re.search(r"\w", _TEMPLATE_SLOT.sub("", passage.text))


def _is_empty(passage: Passage) -> bool:
    """No word but those of tests and templates."""
    if not passage.words or _is_a_slot(passage):
        return True
    if len(passage.words) > 8:
        return False
    left = specifics(passage)
    if left <= _TEST_WORDS():
        return not passage.stems.isdisjoint(_TEST_WORDS())
    return passage.text.islower() and all(map(is_gibberish, passage.words))


def _is_about_testing(prose: Passage) -> bool:
    return not prose.stems.isdisjoint(_TEST_WORDS()) and specifics(prose) <= _TEST_WORDS() | _ABOUT_THE_STORE()


def says_nothing_is_known(passage: Passage, title: Passage) -> bool:
    """True for "No details given yet", and not for "Venue not yet known; bring a salad"."""
    if _TEMPLATE_SLOT.fullmatch(passage.text.strip(" .")):
        return True
    if not NOTHING_KNOWN.search(passage) or any(word.isdigit() for word in (*passage.words, *title.words)):
        return False
    left = specifics(passage) - _TEST_WORDS() - _ABOUT_NOT_KNOWING()
    return len(left) <= 2 if passage is title else len(left - title.stems) <= (len(passage.words) > 7)


def _non_answer(row: Row, context: Context) -> Guess | None:
    may_be = HEADS.suit(context.models) and _SHOWS_A_GAP.search(_LINK.sub("", row.prose))
    found = guess_row(row, ["unknown"], context) if may_be else None
    # In a file, a longer line is a remark or a list of examples.
    is_long = is_in_a_file(row) and len(prose_of(row).words) > _WORDS_IN_A_BLANK
    return found._replace(is_sure=False) if found and is_long else found


@row_rule(
    "9.3",
    "Placeholder",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("title", "summary", "description", "evidence"),
    reads_logs=True,
    without_models="only the plainest wordings were looked for, as the rest need the models",
    about_truth=True,
    not_for=RECORDS,
    fix="Delete the row, or put a real fact in it.",
)
def placeholder(row: Row, context: Context) -> Iterator[Flag]:
    """Every row holds a real fact. Test data, filler, unfilled templates, non-answers and notes that nothing is
    known do not.

    Bad: "Favourite season", with the summary "To be added".
    Good: "Driving test on 4 June".
    """
    if sign := placeholder_sign(row):
        message, is_hollow = sign
        changes = (Delete(row.id, "A placeholder"),) if is_hollow else ()
        certainty: Certainty = "certain" if is_hollow and not specifics(title_of(row)) - _TEST_WORDS() else "likely"
        if _may_be_meant(row):
            certainty, changes = "doubtful", ()
        yield Flag(f"{message}.", row.table.title_column, certainty=certainty, changes=changes)
    elif (found := _non_answer(row, context)) and not machine_noise.finds(row, context):
        message = f"It is a non-answer or a prompt, and gives no fact: {excerpt(row.prose)}."
        yield found.flag(Flag(message, row.table.title_column, changes=(Delete(row.id, "A placeholder"),)), context)
