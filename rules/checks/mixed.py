"""Rows that hold several facts with nothing between them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.factoids.atomicity import split_facts
from rules.checks.noise import machine_noise
from rules.checks.placeholders import placeholder
from rules.checks.planted import planted_instruction
from rules.checks.shared.junk import MOST_WORDS
from rules.checks.shared.likeness import Opinion
from rules.checks.shared.reading import prose_of
from rules.text import verbs
from rules.text.english import is_english
from rules.text.lists import word_list, word_set
from rules.text.people import RELATIONS
from rules.text.phrases import Phrases
from rules.text.topics import topic_names
from rules.text.vagueness import specifics
from rules.text.words import Passage, read
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table

RELATED = threshold("related_facts", 0.25, "X11: two facts in one row belong together from this likeness")

_FAR_APART = 0.18

# The splitter reads sentences, so a title that leaves out its subject is lent one.
_SUBJECT = "Someone"
_REFERS_BACK = word_set("it its them this that these those there both which one ones then instead too either")
# How someone feels about a thing, or goes about it, belongs with that thing.
_REACTS = Phrases(word_list("lasting.reacts"))
_LINKS = re.compile(r"\b(?:but|yet|so|though|although|because|while|whereas|however)\b", re.IGNORECASE)


def _facts(text: str) -> list[str]:
    first = verbs.opening(passage := read(text))
    is_verb = first.present or verbs.narrates(first.verb) or first.verb in verbs.PRESENT_VERBS | verbs.AUXILIARIES
    if not (is_verb and passage.words[0] in (first.verb, first.adverb)):
        return [fact.removesuffix(".") for fact in split_facts(text, None)]
    facts = split_facts(f"{_SUBJECT} {text[0].lower()}{text[1:]}", _SUBJECT)
    bare = (fact.removeprefix(f"{_SUBJECT} ").replace(f"{_SUBJECT}'s ", "").removesuffix(".") for fact in facts)
    return [fact[:1].upper() + fact[1:] for fact in bare]


def suggested_parts(row: Row, context: Context) -> list[str]:
    """The texts into which a row could be split, related facts kept together. Without models, each fact is a part."""
    facts = _row_facts(row)
    if len(facts) < 2 or context.models.tier == "none":
        return facts
    return [". ".join(group) for group in _groups(facts, context)[0]]


def _row_facts(row: Row) -> list[str]:
    facts = [fact for text in (row.title, row.summary) if read(text).words for fact in _facts(text.strip())]
    return [fact for fact in dict.fromkeys(facts) if read(fact).words]


def _predicate(fact: str) -> Passage:
    """Without the user's name, which would make any two facts alike."""
    subject = verbs.opening(read(fact)).subject
    is_user = subject and subject not in RELATIONS and fact.lower().startswith(subject)
    return read(re.sub(r"(?i)^(?:(?:the )?user|i)\b ", "", fact[len(subject) :].strip() if is_user else fact))


def _is_a_statement(fact: str) -> bool:
    """It says by itself what someone is or does. A fragment or a back reference is a detail of what went before."""
    passage = read(fact)
    first = verbs.opening(passage)
    has_a_verb = first.present or first.verb in verbs.PRESENT_VERBS or verbs.narrates(first.verb)
    has_a_verb = has_a_verb and not _REACTS.search(passage)
    is_personal = not first.subject or first.subject in RELATIONS or passage.words[0] not in ("the", "a", "an")
    return bool(has_a_verb and is_personal and specifics(passage)) and _REFERS_BACK.isdisjoint(passage.vocabulary)


def _groups(facts: list[str], context: Context) -> tuple[list[list[str]], float]:
    """The facts by subject, and the greatest likeness between two groups."""
    passages = list(map(_predicate, facts))
    vectors = context.models.embed([each.text for each in passages])
    likeness, least = vectors @ vectors.T, context.settings.threshold(RELATED)
    group_of = list(range(len(facts)))
    for later, passage in enumerate(passages):
        for earlier, other in enumerate(passages[:later]):
            is_detail = earlier == later - 1 and not _is_a_statement(facts[later])
            shares = specifics(passage) & specifics(other) or topic_names(passage) & topic_names(other)
            if is_detail or shares or likeness[later, earlier] >= least:
                old, new = group_of[later], group_of[earlier]
                group_of = [new if each == old else each for each in group_of]
    apart = (likeness[a, b] for a in range(len(facts)) for b in range(a) if group_of[a] != group_of[b])
    groups = [[fact for fact, own in zip(facts, group_of, strict=True) if own == each] for each in sorted({*group_of})]
    return groups, float(max(apart, default=1))


def _unavailable(context: Context) -> str | None:
    models = context.models
    return "only a model can tell whether facts are related" if models.is_loaded and models.tier == "none" else None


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
    fix="Split it into one row for each subject.",
)
def unrelated_facts(row: Row, context: Context) -> Iterator[Flag]:
    """Facts that have nothing to do with each other get a row each, so that each can be found, corrected and retired
    alone. A dated note, and a file that is one memory by design, may hold several.

    Bad: "Keeps bees and is allergic to penicillin".
    Good: "Keeps bees and sells the honey".
    """
    prose = prose_of(row)
    is_exempt = row.is_note or row.origin.format == "claude-code" or len(prose.words) > 2 * MOST_WORDS
    if is_exempt or context.models.tier == "none" or not is_english(prose):
        return
    facts = _row_facts(row)
    if sum(map(_is_a_statement, facts)) < 2:
        return
    groups, likeness = _groups(facts, context)
    groups = [group for group in groups if any(map(_is_a_statement, group))]
    if len(groups) < 2:
        return
    # A summary goes on from its title, and "but" or "so" says that two facts bear on each other.
    in_title = sum(group[0] in _facts(row.title) for group in groups)
    is_added = re.search(r"\b(?:[Aa]lso|[Ss]eparately|[Uu]nrelated)\b", row.summary)
    is_list = sum(bool(verbs.opening(read(group[0])).present) for group in groups) > 2 and likeness < _FAR_APART
    # Two things that happened, told in one sentence, are one story.
    is_story = all(verbs.narrates(verbs.opening(read(group[0])).verb) for group in groups[1:])
    is_joined = in_title > 1 and not _LINKS.search(row.title) and (likeness < _FAR_APART or not is_story)
    is_sure = in_title > 2 or is_joined or is_added or is_list
    parts = "; ".join(excerpt(group[0], 50) for group in groups[:4])
    message = f"It holds {len(groups)} unrelated facts: {parts}."
    flag = Opinion(context.models.embedding_name, 1 - max(likeness, 0)).supporting(
        Flag(message, "title" if in_title > 1 else "summary")
    )
    yield flag if is_sure else replace(flag, certainty="doubtful")
