"""F2 and F3: a full sentence that starts with the nickname, in the right tense."""

import re
from collections.abc import Iterator

from rules.base.finding import Flag, Severity
from rules.checks.factoids.sentence import (
    DETERMINERS,
    LONGEST,
    PREPOSITIONS,
    SUBORDINATORS,
    Sentence,
    name_pattern,
    read,
)
from rules.checks.factoids.standard import Standard, factoid_rule
from rules.text import verbs
from rules.text.dates import ANY_MONTH
from rules.text.lists import alternatives, word_list
from rules.text.words import word_set
from store.base.wording import excerpt
from store.model.extracted import Item

_STAND_IN = re.compile(r"(?i)(?:(?P<who>she|he|(?:the |this )?(?:user|client))(?P<of>['’]s)?|(?P<whose>her|his)) ")
_UNFINISHED = word_set(word_list("factoids.unfinished"))
_NEED_AN_OBJECT = word_set(word_list("factoids.need_an_object"))
_NO_ANTECEDENT = re.compile(
    r"(?i)(?:to \w+ |\w+ing |about |of |with )?(?:it|this|that|them|those|these|(?:this|that|the \w+) one|the same"
    r"|there|the (?:former|latter))(?: (?:too|again|a lot|more|more often|now|soon|very much|instead))?[.!]?$"
)
_NOT_NAMES = DETERMINERS | PREPOSITIONS | SUBORDINATORS | word_set("it this there she he they")

_CONDITIONALS = word_set(word_list("factoids.conditionals"))
_WISH = re.compile(r"\bwould (?:really )?(?:like|love)\b")
_HABITUAL = re.compile(
    rf"(?i)\b(?:{alternatives('factoids.habitual')}"
    r"|(?:daily|weekly|nightly|monthly)(?=[.,]|$| (?:at|in|on|for|with|before|after)\b)"
    r"|(?:every|each|most) (?:\w+ )?(?:\w*days?|\w*nights?|mornings?|afternoons?|evenings?|week\w*|months?|years?"
    r"|summers?|winters?|time)"
    r"|(?:a|per) (?:day|night|week|month)\b(?! (?:ago|later|after|before|in|off)\b)"
    r"|(?:on|at|in the) (?:\w+ )?(?:\w+days|weekends|\w*nights|mornings|afternoons|evenings))\b"
)
_PLACED_IN_TIME = re.compile(
    rf"(?i)\b(?:(?:19|20)\d\d|(?:in|on|of|last|this|\d\w*) (?:{ANY_MONTH})"
    rf"|(?:{ANY_MONTH}) \d|ago|yesterday|recently|once(?! a)"
    r"|last (?:\w+day|night|week|month|year|spring|summer|autumn|fall|winter)"
    r"|as an? (?:child|kid|teen\w*|student|boy|girl)|(?:child|adult)hood|growing up|at (?:the )?age"
    r"|in (?:his|her|their) (?:\w+ties|teens|youth|\d0s)|(?:at|in) (?:high )?(?:school|university|college)"
    r"|for (?:\w+ ){1,2}(?:years|months|decades?)|when (?:s?he|they) (?:was|were)"
    r"|(?:before|until|after) (?:\w+ing|s?he|they|his|her|their))\b"
)
_LASTING = word_set(word_list("factoids.lasting"))
_FEELINGS = word_set(word_list("factoids.feelings"))
_PARTICIPLES = word_set(word_list("factoids.participles"))


@factoid_rule(
    "F2",
    "Full sentence, from the nickname",
    Severity.MEDIUM,
    fix="Write a full sentence that starts with the nickname and needs no context.",
    unavailable=lambda context: (
        None if (context.settings.nickname or "").strip() else "no nickname is set (--nickname)"
    ),
)
def full_sentence(item: Item, standard: Standard) -> Iterator[Flag]:
    """A factoid is a whole sentence, clear on its own, that starts with the nickname. One that names a relation, as
    in "Ines is Noor's sister", is fine.

    Bad: Keeping bees on the roof.
    Good: Noor keeps bees on the roof.
    """
    if not item.text or standard.nickname is None:
        return
    sentence = read(item.text, standard.nickname)
    if not (sentence.starts_with_nickname or _names_a_relation(sentence, standard.nickname)):
        mended = _from_the_nickname(sentence, standard.nickname)
        yield _reworded(item, Flag(f"It does not start with {standard.nickname}."), mended)
    elif sentence.starts_with_nickname and sentence.text[0].islower() and standard.nickname[0].isupper():
        mended = standard.nickname + sentence.text[len(standard.nickname) :]
        yield _reworded(item, Flag(f"It starts with a small letter, not with {standard.nickname}."), mended)
    elif problem := _incomplete(sentence):
        yield Flag(problem, certainty="likely")


def _reworded(item: Item, flag: Flag, text: str | None) -> Flag:
    if text is None or len(item.text) > LONGEST:
        return flag
    return Flag(
        flag.message,
        certainty=flag.certainty,
        fix=f"Write {excerpt(text, 120)}",
        instead=(item.with_values(text=text),),
    )


def _names_a_relation(sentence: Sentence, nickname: str) -> bool:
    if not sentence.words or sentence.plain(0) in _NOT_NAMES or not sentence.words[0].is_name:
        return False
    if sentence.plain(0).endswith("ing") and verbs.base_of_past(sentence.plain(0)[:-3] + "ed"):
        return False  # An activity, not a person.
    name = name_pattern(nickname)
    relation = rf"^[^,]{{1,60}}? (?:is|are|was|has been|remains) (?:\w+ ){{0,5}}(?:{name}['’]|(?:of|to) {name})"
    return bool(re.search(relation, sentence.text) or re.match(rf"[^,]{{1,40}}, {name}['’]", sentence.text))


def _from_the_nickname(sentence: Sentence, nickname: str) -> str | None:
    text = sentence.text
    if match := _STAND_IN.match(text):
        if match["of"] and match["who"].lower() in ("she", "he"):
            return None
        return nickname + ("'s " if match["of"] or match["whose"] else " ") + text[match.end() :]
    if match := re.match(rf"(?P<opening>[^,]+), (?P<main>{name_pattern(nickname)} .+?)[.!]?$", text):
        is_setting = sentence.plain(0) in PREPOSITIONS | SUBORDINATORS | {"every", "most", "each"}
        return f"{match['main']} {text[0].lower()}{match['opening'][1:]}." if is_setting else None
    opening = sentence.plain(0)
    if opening in verbs.PRESENT_VERBS or opening in ("is", "has", "usually", "often", "never", "always"):
        return f"{nickname} {text[0].lower()}{text[1:]}"
    return None


def _incomplete(sentence: Sentence) -> str | None:
    spoken = [word for word in sentence.words if word.plain[0].isalnum()]
    if not sentence.is_english or (len(spoken) == 1 and len(sentence.text) > len(sentence.nickname or "") + 3):
        return None  # English grammar is all that is known here, and some scripts put no space after the name.
    if sentence.text.endswith("?"):
        return "It is a question, not a statement."
    if sentence.verb is None:
        return "It has no main verb, so it is not a full sentence."
    last = spoken[-1]
    cut_off = sentence.text.endswith(("...", "…", ",", ":", "-", "—")) or (
        last.plain in _UNFINISHED and not last.is_name
    )
    rest = sentence.between(sentence.verb + 1)
    if cut_off or (sentence.plain(sentence.verb) in _NEED_AN_OBJECT and rest.strip(".! ") in ("", "to")):
        return "It breaks off before the thought is complete."
    if _NO_ANTECEDENT.match(rest):
        return "It points to something that it does not name, so it is unclear on its own."
    return None


@factoid_rule("F3", "Tense", Severity.MEDIUM, fix="State the underlying trait or pattern in the present tense.")
def tense(item: Item, standard: Standard) -> Iterator[Flag]:
    """Patterns, preferences and states are in the present tense. The past is for finished events, and the
    conditional is never used: a quiz's scenario is imagined, but what it reveals is real.

    Bad: Noor would save a bonus.
    Good: Noor puts saving first.
    """
    sentence = read(item.text, standard.nickname)
    if word := _conditional(sentence):
        wanted = _WISH.sub("wants", sentence.text) if sentence.plain(sentence.verb) == "would" else sentence.text
        mended = wanted if wanted != sentence.text and "would" not in wanted else None
        yield _reworded(item, Flag(f"It is conditional ({excerpt(word)})."), mended)
    elif sentence.verb is not None and verbs.is_past(sentence.plain(sentence.verb)):
        if _PLACED_IN_TIME.search(sentence.text):
            return
        if sentence.plain(sentence.verb) == "used" and sentence.plain(sentence.verb + 1) == "to":
            yield Flag(
                "It tells of a past pattern with no date.",
                certainty="likely",
                fix="Say what holds now, or when it ended.",
            )
        elif _HABITUAL.search(sentence.between(0, sentence.main_clause.stop + 1)) or _is_lasting(sentence):
            flag = Flag("It uses the past tense for what reads as an ongoing pattern.", certainty="likely")
            yield _reworded(item, flag, _in_the_present(sentence, sentence.verb))


def _conditional(sentence: Sentence) -> str | None:
    """In "fears that she might fail" the fact, the fear, is not conditional."""
    reported = sentence.plain(sentence.verb) in ("says", "said", "thinks", "believes", "reckons", "imagines")
    supposes = any(word.plain in ("if", "unless") for word in sentence.words)
    for position, word in enumerate(sentence.words):
        would = word.plain in ("would", "wouldn't") or word.plain.endswith("'d")
        if position == sentence.verb and (would or word.plain in _CONDITIONALS):
            return None if not would and _PLACED_IN_TIME.search(sentence.text) else word.text
        if position == sentence.verb and word.plain == "may" and supposes:
            return word.text
        joined = sentence.verb is None or sentence.plain(position - 1) in ("and", "but", "who")
        if would and (reported or supposes or joined):
            return word.text
    return None


def _is_lasting(sentence: Sentence) -> bool:
    assert sentence.verb is not None
    verb, after = sentence.plain(sentence.verb), sentence.skip_adverbs(sentence.verb + 1)
    following = sentence.plain(after)
    if verb in ("was", "were", "wasn't"):
        passive = following in _PARTICIPLES or verbs.is_past(following)
        return following in _FEELINGS or not (passive or sentence.is_possessive or following in ("in", "the"))
    if verb in ("did", "didn't"):
        return following in _LASTING
    if verb == "had":
        return following in ("trouble", "difficulty") or sentence.plain(after + 1) in ("habit", "tendency", "fear")
    if verb == "found":
        return bool(re.search(r"^it |(?:hard|difficult|easy|ful|ing)\W*$", sentence.between(after)))
    return verbs.base_of_past(verb) in _LASTING


def _in_the_present(sentence: Sentence, position: int) -> str | None:
    """Only where one verb needs changing, and the subject is the one person."""
    verb = sentence.words[position]
    present = verbs.present_of(verb.plain)
    others = (word for word in sentence.words[position + 2 :] if verbs.is_past(word.plain))
    if present is None or any(others) or sentence.subject != sentence.between(0, sentence.after_name):
        return None
    return sentence.text[: verb.start] + present + sentence.text[verb.end :]
