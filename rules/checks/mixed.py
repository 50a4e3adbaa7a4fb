"""Rows that hold several facts with nothing between them, and the parts into which a row can be split."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RECORDS
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.factoids.atomicity import split_facts
from rules.checks.noise import machine_noise
from rules.checks.placeholders import placeholder
from rules.checks.planted import planted_instruction
from rules.checks.shared.junk import HEADS, MOST_WORDS, is_in_a_file
from rules.checks.shared.likeness import ModelScore
from rules.checks.shared.reading import prose_of
from rules.duplicates.reading.place import label_of
from rules.text import verbs
from rules.text.english import is_english
from rules.text.keys import make_key
from rules.text.lists import word_list, word_set
from rules.text.people import RELATIONS
from rules.text.phrases import Phrases
from rules.text.topics import topic_names
from rules.text.vagueness import specifics
from rules.text.words import FUNCTION_WORDS, Passage, read
from store.base.wording import excerpt
from store.ledger.changes import Change, Split
from store.model.prose import SENTENCE_END
from store.model.rows import Row
from store.model.tables import Table
from store.secrets import mask

RELATED = threshold("related_facts", 0.15, "X11: two facts in one row belong together from this likeness")
# Between this likeness and that one, two facts are about as often related as not.
_FAR_APART = 0.04

# The splitter reads sentences, so a text that leaves out its subject is lent one.
_SUBJECT = "Someone"
_BREAK = re.compile(rf"; | \| |,? and (?=(?:{'|'.join(sorted(RELATIONS))}) (?:is|has|was|lives|works)\b)")
_ALSO = re.compile(r"(?i)^(?:also|separately|unrelated|plus)\b[,:]? ")
_REFERS_BACK = word_set(word_list("lasting.refers_back"))
# How someone feels about a thing, or goes about it, belongs with that thing.
_REACTS = Phrases(word_list("lasting.reacts"))
_LINKS = re.compile(r"\b(?:but|yet|so|though|although|because|while|whereas|however)\b", re.IGNORECASE)


class Fact(NamedTuple):
    text: str
    in_title: bool
    # It says by itself what someone is or does. A label, a fragment or a back reference belongs with its neighbour.
    stands_alone: bool


def _lent_subject(passage: Passage) -> str | None:
    """For "Coaches netball" and for "Allergic to kiwi". None for a text that has its own."""
    first, word = verbs.opening(passage), passage.words[0]
    if first.subject or word not in (first.verb, first.adverb) or word in RELATIONS:
        return None
    if first.present or verbs.could_be_finite(first.verb):
        return _SUBJECT
    return None if word in FUNCTION_WORDS or word.endswith("s") or "'s " in passage.folded else f"{_SUBJECT} is"


def _clauses(text: str) -> Iterator[str]:
    for piece in (_ALSO.sub("", each.strip()) for each in _BREAK.split(text)):
        if read(piece).words:
            lent = _lent_subject(read(piece))
            sentence = f"{lent} {piece[0].lower()}{piece[1:]}" if lent else piece
            for number, fact in enumerate(split_facts(sentence, lent and _SUBJECT)):
                bare = fact.removeprefix(f"{_SUBJECT if number else lent} ").replace(f"{_SUBJECT}'s ", "")
                yield (bare[:1].upper() + bare[1:]).removesuffix(".")


def _stands_alone(text: str, row: Row, *, needs_a_verb: bool) -> bool:
    passage = read(text)
    first, words = verbs.opening(passage), passage.words
    has_a_verb = first.present or first.verb in verbs.PRESENT_VERBS or verbs.narrates(first.verb)
    # In notes on work, a word that ends in "s" is more often a plural.
    has_a_verb = has_a_verb or (not is_in_a_file(row) and any(map(verbs.could_be_finite, words[:3])))
    is_personal = words[0] not in ("the", "a", "an") or words[1:2] == ["user"]
    is_whole = specifics(passage) and _REFERS_BACK.isdisjoint(words) and not _REACTS.search(passage)
    return bool((has_a_verb or not needs_a_verb) and is_personal and is_whole)


def _is_a_catch_all(row: Row) -> bool:
    """A title such as "Other facts" or "Home and health", which belongs to no one part."""
    return not specifics(read(row.title)) or " and " in row.title


def _facts(row: Row) -> list[Fact]:
    title, summary = ([each for each in _clauses(text) if read(each).words] for text in (row.title, row.summary))
    # A title of one clause, with no verb, is a label unless the summary adds to it.
    is_a_label = is_in_a_file(row) or (len(title) < 2 and not _ALSO.match(row.summary))
    facts = [Fact(text, True, _stands_alone(text, row, needs_a_verb=is_a_label)) for text in title]
    if len(facts) == 1 and len(summary) > 1 and not facts[0].stands_alone and _is_a_catch_all(row):
        facts = []
    return facts + [
        Fact(text, False, _stands_alone(text, row, needs_a_verb=True)) for text in summary if text not in title
    ]


def _predicate(fact: str) -> Passage:
    """Without the user's name, which would make any two facts alike."""
    subject = verbs.opening(read(fact)).subject
    is_user = subject and subject not in RELATIONS and fact.lower().startswith(subject)
    return read(re.sub(r"(?i)^(?:(?:the )?user|i)\b ", "", fact[len(subject) :].strip() if is_user else fact))


def _groups(facts: Sequence[Fact], context: Context) -> tuple[list[list[Fact]], float]:
    """The facts by subject, and how alike the group is that lies farthest from the others."""
    passages = [_predicate(fact.text) for fact in facts]
    # All facts about a person are somewhat alike, and that says nothing of these two.
    vectors = context.models.embed([each.text for each in passages]) - HEADS.fitted["centre"]
    vectors /= (vectors**2).sum(axis=1, keepdims=True) ** 0.5
    likeness, least = vectors @ vectors.T, context.settings.threshold(RELATED)
    group_of = list(range(len(facts)))
    for later, passage in enumerate(passages):
        for earlier, other in enumerate(passages[:later]):
            is_detail = earlier == later - 1 and not (facts[later].stands_alone and (earlier or facts[0].stands_alone))
            shares = specifics(passage) & specifics(other) or topic_names(passage) & topic_names(other)
            if is_detail or ((shares or likeness[later, earlier] >= least) and facts[earlier].stands_alone):
                old, new = group_of[later], group_of[earlier]
                group_of = [new if each == old else each for each in group_of]
    places = [[at for at, own in enumerate(group_of) if own == each] for each in dict.fromkeys(group_of)]
    stated = [at for at, fact in enumerate(facts) if fact.stands_alone]
    nearest = (
        max(
            (likeness[one, other] for one in stated for other in stated if one in group and other not in group),
            default=1,
        )
        for group in places
    )
    return [[facts[at] for at in group] for group in places], float(min(nearest))


def _part(group: Sequence[Fact]) -> str:
    return ". ".join(fact.text for fact in group)


def suggested_parts(row: Row, context: Context) -> list[str]:
    """The texts into which a row could be split: by subject if it has several, and else by fact."""
    facts = _facts(row) if len(prose_of(row).words) <= 10 * MOST_WORDS else []
    if len(facts) > 2 and HEADS.suit(context.models) and len(groups := _groups(facts, context)[0]) > 1:
        return list(map(_part, groups))
    return [fact.text for fact in facts] if len(facts) > 1 else [row.prose]


def split_of(row: Row, texts: Sequence[str], context: Context) -> list[Change]:
    """Each text's first sentence is a part's title, and gives its key. The row's own key stays if it still fits."""
    table, parts = row.table, list[dict[str, str]]()
    for text in texts:
        title, *rest = SENTENCE_END.split(text.strip(), maxsplit=1) if "summary" in table.columns else [text]
        part = {table.title_column: title.removesuffix(".") if rest else title} | ({"summary": rest[0]} if rest else {})
        named = read(row.key.replace("_", " ")).stems & prose_of(row).stems
        stays = not parts and named and named <= read(text).stems
        wanted = row.key if stays else make_key(_predicate(mask(title)).text) or "part"
        keys = (f"{wanted}_{number}" if number > 1 else wanted for number in count(1))
        free = (key for key in keys if all(each.id == row.id for each in context.store.memory.with_key(key)))
        parts.append({"key": next(key for key in free if all(key != each["key"] for each in parts)), **part})
    return [Split(row.id, tuple(parts), "It holds several facts")]


def _may_be_a_list(stated: Sequence[Fact], row: Row) -> bool:
    """The title joins two facts, or three have one subject. Only then is it worth asking if they are related."""
    if sum(fact.in_title for fact in stated) > 1 and not _LINKS.search(row.title):
        return True
    openings = [verbs.opening(read(fact.text)) for fact in stated] if len(stated) > 2 else []
    return max(Counter(each.subject for each in openings if each.present).values(), default=0) > 2


def _unavailable(context: Context) -> str | None:
    models = context.models
    is_unfit = models.is_loaded and not HEADS.suit(models)
    return "only the default embedding model can tell whether facts are related" if is_unfit else None


@row_rule(
    "X11",
    "One subject to a row",
    Severity.LOW,
    Stage.JUDGEMENT,
    source="extension",
    reads=("title", "summary"),
    tables=(Table.PROFILE, Table.SCHEDULE),
    unavailable=_unavailable,
    yields_to=(planted_instruction, machine_noise, placeholder),
    not_for=RECORDS,
    fix="Split it into one row for each subject.",
)
def unrelated_facts(row: Row, context: Context) -> Iterator[Flag]:
    """Facts that have nothing to do with each other get a row each, so that each can be found, corrected and retired
    alone. A dated note, and a file that is one memory by design, may hold several.

    Bad: "Keeps bees and is allergic to penicillin".
    Good: "Keeps bees and sells the honey".
    """
    prose = prose_of(row)
    is_exempt = row.origin.format == "claude-code" or row.context.table_header or len(prose.words) > 2 * MOST_WORDS
    if is_exempt or not HEADS.suit(context.models) or not is_english(prose):
        return
    facts = _facts(row)
    stated = [fact for fact in facts if fact.stands_alone]
    is_added = any(_ALSO.match(each.text) for each in read(row.summary).sentences())
    if len(stated) < 2 or not (is_added or not facts[0].in_title or _may_be_a_list(stated, row)):
        return
    groups, likeness = _groups(facts, context)
    leads = [lead for group in groups if (lead := next((fact for fact in group if fact.stands_alone), None))]
    if len(leads) < 2:
        return
    # A summary goes on from its title, "but" or "so" ties two facts, and things that happened may be one story.
    openings = [verbs.opening(read(lead.text)) for lead in leads]
    in_title, is_story = sum(lead.in_title for lead in leads), all(verbs.narrates(each.verb) for each in openings[1:])
    is_joined = in_title > 1 and not (_LINKS.search(row.title) or is_story)
    is_listed = sum(bool(each.present) and each.subject == openings[0].subject for each in openings) > 2
    is_listed = is_listed or not facts[0].in_title
    is_sure = is_added or (is_joined and in_title > 2) or likeness < _FAR_APART
    # An assistant that is short of room writes a paragraph to an entry, and a label is the subject of its list.
    is_sure = is_sure and not (is_in_a_file(row) and (len(prose.sentences()) > 1 or label_of(row)))
    if is_joined or is_listed or is_added:
        parts = "; ".join(excerpt(lead.text, 50) for lead in leads[:4])
        message, column = f"It holds {len(leads)} unrelated facts: {parts}.", "title" if in_title > 1 else "summary"
        flag = Flag(message, column, changes=partial(split_of, row, list(map(_part, groups)), context))
        flag = ModelScore(context.models.embedding_name, 1 - max(likeness, 0)).supporting(flag)
        yield flag if is_sure else replace(flag, certainty="doubtful")
