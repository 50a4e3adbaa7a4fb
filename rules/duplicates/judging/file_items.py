"""Judging items of other tools' files. In a list, a table or a log, lines look alike because they share a form."""

from collections.abc import Callable, Set

from rules.base.row_kinds import RowKind
from rules.duplicates.judging.pair import Pair
from rules.duplicates.judging.verdict import Verdict
from rules.duplicates.reading.place import (
    are_notes_on_work,
    code_in,
    is_a_claim,
    is_a_field_of_the_form,
    is_listed_to_do,
    label_of,
    own_subjects,
)
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from rules.text.vagueness import specifics
from rules.text.verbs import is_past
from rules.text.words import read, stem
from store.model.rows import Row

# A text with this many specific words means the same under any heading, unless the headings name two subjects.
_WORDS_TO_STAND_ALONE = 4
_WORDS_IN_A_NAME = 3
_MOSTLY, _NEARLY_ALL = 0.6, 0.85
_LEAST_DOUBTFUL_SCORE = 0.8
_STILL_TO_DO = Phrases(word_list("comparing.still_to_do"))
_FINISHED = Phrases(word_list("comparing.finished"))


def judge_in_place(one: Row, other: Row, pair: Pair, names: frozenset[str], judge: Callable[[], Verdict]) -> Verdict:
    """`judge`'s verdict on their words, overruled where headings or form tell them apart. `names` are the user's."""
    if not any(map(RowKind.IN_A_FILE.includes, (one, other))):
        return judge()
    shared = min(pair.covered(x.stems, y.stems) for x, y in pair.both_ways)
    subjects = own_subjects(one, other, names)
    if reason := _different_in_form(one, other, pair, shared):
        return Verdict("different", 0, (reason,))
    if any(subjects) and not (shared >= _MOSTLY and _stand_alone(one, other, subjects, shared)):
        return Verdict("different", 0, ("they stand under different headings",))
    verdict = judge()
    if verdict.kind == "conflict":
        is_one_matter = not any(subjects) and shared >= _MOSTLY / 2 and len(pair.b.stems) <= 2 * len(pair.a.stems) + 2
        # Accounts of work, and long entries, are at odds only where one sentence has one place filled differently.
        if are_notes_on_work(one, other, names) or not (is_a_claim(one) and is_a_claim(other)):
            is_one_matter = is_one_matter and sum(map(len, pair.title_left_overs)) <= 2
        return verdict if is_one_matter else verdict._replace(kind="different")
    if one.origin.source != other.origin.source and any(map(is_a_field_of_the_form, (one, other))):
        return Verdict("different", 0, ("one is a field that USER.md always has",))
    # Two accounts of one piece of work are alike without being the same, so there a mere doubt says nothing.
    is_titled_alike = pair.title_overlap >= _MOSTLY / 3
    is_plain = all(is_titled_alike if row.summary else is_a_claim(row) for row in (one, other)) and not any(subjects)
    if labels := label_of(one) | label_of(other):
        # What counts in a field is its value.
        values = (specifics(read(row.title)) - set(map(stem, labels)) for row in (one, other))
        is_plain = is_plain and _overlap(*values) >= _MOSTLY
    if (
        verdict.kind == "duplicate"
        and verdict.is_doubtful
        and not (is_plain and verdict.score >= _LEAST_DOUBTFUL_SCORE)
    ):
        return verdict._replace(kind="different")
    # To the model, two sentences on one piece of work are close whatever they say of it.
    is_reworded = max(pair.covered(x.stems, y.stems) for x, y in pair.both_ways) < _NEARLY_ALL
    if is_reworded and len(pair.b.stems) > _WORDS_TO_STAND_ALONE and are_notes_on_work(one, other, names):
        verdict = verdict._replace(is_borne_out=False)
    if any(subjects):
        return verdict._replace(reasons=(*verdict.reasons, "but under different headings"), is_borne_out=False)
    return verdict


def _stand_alone(one: Row, other: Row, subjects: tuple[frozenset[str], ...], shared: float) -> bool:
    """Whether both mean the same without their headings."""
    if all(0 < len(each) <= _WORDS_IN_A_NAME for each in subjects):
        return False
    # Sections side by side have the same fields, each for its own subject.
    if all(subjects) and label_of(one) and _are_in_sibling_sections(one, other):
        return False
    # A new memory has no heading yet.
    lacks_a_heading = not (one.context.path and other.context.path)
    are_whole = all(len(specifics(read(row.prose))) >= _WORDS_TO_STAND_ALONE for row in (one, other))
    return lacks_a_heading or (are_whole and shared >= _NEARLY_ALL)


def _are_in_sibling_sections(one: Row, other: Row) -> bool:
    x, y = one.context.headings, other.context.headings
    return one.origin.source == other.origin.source and x != y and x[:-1] == y[:-1]


def _is_to_do(row: Row) -> bool:
    return is_listed_to_do(row) or bool(_STILL_TO_DO.search(read(row.title)))


def _is_done_and_not(done: Row, other: Row) -> bool:
    """One tells of finished work, and the other of the same work as planned, ordered or under way."""
    told, planned = read(done.title), read(other.title)
    pasts, has_a_past = [word for word in told.words if is_past(word)], any(map(is_past, planned.words))
    is_finished = done.context.ticked or "✅" in done.title or _FINISHED.search(told)
    if _STILL_TO_DO.search(told) or other.context.ticked or "✅" in other.title or _FINISHED.search(planned):
        return False
    if _STILL_TO_DO.search(planned):
        return bool(is_finished or (pasts and not has_a_past))
    verb = "".join(planned.words[:1])
    is_an_order = not (has_a_past or verb.endswith(("s", "ing"))) and stem(verb) in map(stem, pasts)
    return is_an_order or bool(is_finished and not has_a_past and _FINISHED.search(told))


def _share_only_boilerplate(one: Row, other: Row) -> bool:
    """An entry's first sentence is its fact. Some assistants follow every fact with the same remarks."""
    entries = [read(row.title).sentences() for row in (one, other)]
    if min(map(len, entries)) < 2:
        return False
    facts = [specifics(sentences[0]) for sentences in entries]
    remarks = [frozenset().union(*map(specifics, sentences[1:])) for sentences in entries]
    return _overlap(*facts) < _MOSTLY <= _overlap(*remarks)


def _overlap(one: Set[str], other: Set[str]) -> float:
    return len(one & other) / max(min(len(one), len(other)), 1)


def _different_in_form(one: Row, other: Row, pair: Pair, shared: float) -> str | None:
    rows = (one, other)
    if {row.context.ticked for row in rows} == {True, False}:
        return "only one is ticked"
    if _is_done_and_not(one, other) or _is_done_and_not(other, one):
        return "only one is finished"
    if any(map(is_listed_to_do, rows)) and not all(map(_is_to_do, rows)):
        return "one is only planned"
    if all(row.origin.format == "letta" for row in rows) and one.context.headings[:1] != other.context.headings[:1]:
        return "they belong to different agents"
    if any(row.origin.format == "mcp" and not row.context.path for row in rows) and shared < 1:
        return "one is a relation, and they name different things"
    if any(row.prose.rstrip("*_-— ").endswith((":", "：")) or not any(map(str.isalpha, row.prose)) for row in rows):
        return "one says nothing by itself"
    if _share_only_boilerplate(one, other):
        return "they open differently, and share only what follows"
    if one.context.table_header != other.context.table_header:
        return "they are not in one table"
    shorter, longer = len(pair.a.stems), len(pair.b.stems)
    if longer > shorter * (2 if shorter <= 2 else 3) and not (one.summary and other.summary and pair.title_overlap):
        return "one is only a fragment of the other"
    labels = label_of(one), label_of(other)
    if all(labels) and labels[0] == labels[1]:
        # Two values of one field may well conflict.
        return None
    are_neighbours = one.context.path == other.context.path and one.origin.source == other.origin.source
    is_own = all(label - read(row.prose).vocabulary for label, row in zip(labels, rows[::-1], strict=True))
    if all(labels) and (is_own or (are_neighbours and shared < 1)):
        return "they are different fields"
    return "they name different code" if code_in(one) - code_in(other) and code_in(other) - code_in(one) else None
