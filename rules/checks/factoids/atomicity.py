"""F1: finding the separate facts in a sentence, and writing each as a sentence of its own."""

import re
from collections.abc import Iterator

from rules.base.finding import Flag, Severity
from rules.checks.factoids.sentence import (
    DETERMINERS,
    LONGEST,
    PREPOSITIONS,
    SUBORDINATORS,
    Sentence,
    as_sentence,
    read,
)
from rules.checks.factoids.standard import Standard, factoid_rule
from rules.text import verbs
from rules.text.lists import word_list
from rules.text.words import word_set
from store.base.wording import excerpt
from store.model.extracted import Item

_MOST_FACTS = 12
_JOINERS = word_set(word_list("factoids.joiners"))
_PRONOUNS = word_set("she he they")
_POSSESSIVES = word_set("her his their")
_TIMES = word_set(word_list("factoids.times"))
_TAKE_LISTS = word_set(word_list("factoids.take_lists"))
_RARELY_LISTED = word_set(word_list("factoids.rarely_listed"))
_STOP = re.compile(r"(?<=[.!?])\s++(?=[^\W\d])|(?<!\s)(?:\s*+;\s+|[^\S\n]*+\n\s*)")
_ABBREVIATION = re.compile(r"(?:\b(?:Dr|Mrs?|Ms|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|No|vs|etc|approx|[A-Z])|\.[A-Za-z])\.$")
_ASIDE = re.compile(r"(?P<head>[^,]+), (?P<aside>(?:who|whose|which|an?) [^,]+?)(?:, (?P<rest>.+)|[.!]?$)", re.DOTALL)
_ADDITION = re.compile(
    r"(?i)\b(?:as well as|in addition to|besides|on top of) (?:being|\w+ing (?:an?|the|his|her|as))\b"
    r"|\b(?:who|and is|and) also\b|, (?:which|where) (?:s?he|they)\b|^[^,]+? is \w+ing (?:\w+ ){1,5}and \w+ing \w"
    r"|^[^,]+? is \w+ (?:to|of|about|with) (?:\w+ ){1,3}and (?:\w+ed|afraid|fond|proud|keen|allergic) (?:to|of|about"
    r"|on)\b"
)


@factoid_rule("F1", "One fact", Severity.MEDIUM, fix="Split it into one factoid for each fact.")
def atomic(item: Item, standard: Standard) -> Iterator[Flag]:
    """A factoid holds one fact. A second sentence, a second predicate or an aside about someone is another fact;
    a list of things under one verb is not.

    Bad: Noor keeps bees and works night shifts.
    Good: Noor sells honey and candles.
    """
    facts = split_facts(item.text, standard.nickname)
    if len(facts) > 1:
        if len(item.text) > LONGEST or len(facts) > _MOST_FACTS:
            yield Flag("It holds many facts.", certainty="likely")
            return
        fix = f"Split it: {' '.join(excerpt(fact, 100) for fact in facts)}"
        yield Flag(f"It holds {len(facts)} facts.", certainty="likely", fix=fix, instead=_each(item, facts))
    elif _ADDITION.search(item.text[:LONGEST]):
        yield Flag("It adds a second fact to the first.", certainty="likely")


def _each(item: Item, facts: list[str]) -> tuple[Item, ...]:
    return tuple(item.with_values(text=fact) for fact in facts)


def split_facts(text: str, nickname: str | None) -> list[str]:
    facts: list[str] = []
    first = read(text, nickname)
    for part in _sentences(first.text):
        sentence = Sentence(_named(part, first) if facts else part, nickname)
        for clause in _clauses(sentence):
            facts += _asides(clause, nickname)
    return [as_sentence(fact) for fact in facts]


def _sentences(text: str) -> list[str]:
    parts, start = [], 0
    for stop in _STOP.finditer(text):
        before = text[start : stop.start()]
        after_full_stop = before.endswith((".", "!", "?"))
        if after_full_stop and (_ABBREVIATION.search(before[-10:]) or text[stop.end() : stop.end() + 1].islower()):
            continue
        if len(before.split()) > 1 and len(text[stop.end() :].split()) > 1:
            parts.append(before)
            start = stop.end()
    return [*parts, text[start:]]


def _name(sentence: Sentence) -> str:
    return re.sub(r"['’]s$", "", sentence.between(0, sentence.after_name))


def _named(clause: str, first: Sentence) -> str:
    """A later clause, with the name in place of a pronoun that can only mean the person named."""
    clause = re.sub(r"(?i)^(?:also|however|and|but),? ", "", clause)
    opening, _, rest = clause.partition(" ")
    rest = rest.removeprefix("also ")
    if opening.lower() in _POSSESSIVES and not first.is_possessive:
        return f"{_name(first)}'s {rest}"
    if opening.lower() in ("she", "he") and not first.is_possessive:
        return f"{_name(first)} {rest}"
    if opening in verbs.AUXILIARIES | verbs.PRESENT_VERBS | verbs.PRESENT_VERBS_OR_NOUNS:
        return f"{first.subject} {clause}"
    return clause


def _clauses(sentence: Sentence) -> list[str]:
    if sentence.verb is None:
        return [sentence.text]
    clauses: list[str] = []
    start, verb, lead, subordinate = 0, sentence.verb, "", False
    position = verb + 1
    while position < len(sentence.words):
        word = sentence.plain(position)
        after = position + 1 + (word == "," and sentence.plain(position + 1) in _JOINERS)
        # Within "worries that her son is lonely and has no friends", a second verb belongs to the worry.
        may_split = word in _JOINERS and (not subordinate or after == position + 2)
        own_verb = _verb_after_subject(sentence, after) if may_split and not _is_setting(sentence, position) else None
        shared_verb = _predicate(sentence, position, after) if may_split else None
        if position == verb + 1 and sentence.plain(after + 1) not in PREPOSITIONS:
            shared_verb = None  # "buys and restores radios" is one thing that she does.
        if found := own_verb or shared_verb:
            clauses.append(lead + sentence.between(start, position))
            lead = "" if own_verb else f"{sentence.subject} "
            start, verb, position, subordinate = after + (sentence.plain(after) == "also"), found, found, False
        elif word in SUBORDINATORS or word in _PRONOUNS:
            subordinate = True
        position += 1
    clauses.append(lead + sentence.between(start))
    return [clauses[0], *(_named(clause, sentence) for clause in clauses[1:])]


def _is_setting(sentence: Sentence, position: int) -> bool:
    """ "while she cooks" says when and "so she can rest" says why; "while her wife runs the shop" is a fact."""
    word = sentence.plain(position)
    return word == "so" or (word == "while" and sentence.plain(position + 1) in _PRONOUNS)


def _verb_after_subject(sentence: Sentence, position: int) -> int | None:
    """The verb of a clause that starts here with a subject of its own."""
    word = sentence.plain(position)
    if not word:
        return None
    if word in _PRONOUNS:
        return sentence.skip_adverbs(position + 1)
    if word in _POSSESSIVES or word == "the" or word.endswith("'s"):
        return sentence.verb_after_phrase(position + 2, position + 6, surely=True)
    if sentence.words[position].is_name:
        verb = sentence.verb_after_phrase(position + 1, position + 4, surely=True)
        is_a_name = verb and all(each.is_name or each.is_adverb for each in sentence.words[position:verb])
        # "Tuesday and Thursday runs with a club" has no second subject.
        if is_a_name and not (word.endswith("day") or sentence.plain(verb) in verbs.PRESENT_VERBS_OR_NOUNS):
            return verb
    return None


def _predicate(sentence: Sentence, joiner: int, position: int) -> int | None:
    """The verb of a second predicate that starts here and shares the subject."""
    position = sentence.skip_adverbs(position)
    word, following = sentence.plain(position), sentence.plain(position + 1)
    if not word or sentence.words[position].is_name:
        return None
    if word in verbs.AUXILIARIES:
        infinitive = word in ("have", "do") or (word in ("can", "will", "may") and not following[:1].isalpha())
        return None if infinitive else position
    if word in verbs.PRESENT_VERBS:
        return position
    if not following[:1].isalnum() or following in ("of", "and", "or"):
        return None
    has_object = (following in DETERMINERS and sentence.plain(position + 2) not in _TIMES) or following[0].isdigit()
    if verbs.is_past(word):
        main = sentence.plain(sentence.verb)
        after_past = verbs.is_past(main) and main not in verbs.AUXILIARIES and verbs.base_of_past(word)
        perfect = main in ("has", "is") and verbs.is_past(sentence.plain((sentence.verb or 0) + 1))
        is_adjective = word.endswith("ed") and (main in ("is", "feels", "gets") or following not in PREPOSITIONS)
        return position if not perfect and (has_object or after_past or not is_adjective) else None
    if word in verbs.PRESENT_VERBS_OR_NOUNS:
        ends_a_list = verbs.ends_like_present(sentence.plain(joiner - 1)) and not sentence.words[joiner - 1].is_name
        lists_things = ends_a_list or sentence.plain(joiner - 1).endswith("ing")
        then_a_setting = following in PREPOSITIONS - {"to"} or following in ("every", "each", "most", "more")
        # Verbs of liking take lists: "enjoys hikes and walks in the hills".
        is_noun = lists_things and then_a_setting and sentence.plain(sentence.verb) in _TAKE_LISTS
        return None if is_noun and sentence.plain(joiner) == "and" and word not in _RARELY_LISTED else position
    return position if verbs.ends_like_present(word) and has_object else None


def _asides(clause: str, nickname: str | None) -> list[str]:
    """ "Noor, who grew up in Braga, keeps bees" is two facts."""
    match = _ASIDE.match(clause)
    if match is None:
        return [clause]
    head, (opening, _, aside), rest = match["head"], match["aside"].partition(" "), match["rest"]
    sentence = Sentence(head, nickname)
    is_subject = sentence.verb is None
    if opening in ("a", "an"):
        return [f"{head} {rest}", f"{head} is {opening} {aside}"] if is_subject and rest else [clause]
    names = re.search(r"\b(?:[A-Z]\w*+(?: |$)){1,8}$", head[-80:])
    if not (rest if is_subject else names):
        return [clause]
    about = head if is_subject or not names else names[0]
    second = {"whose": f"{about}'s {aside}", "who": f"{about} {aside}"}.get(opening)
    return [f"{head} {rest or ''}", second] if second else [clause]
