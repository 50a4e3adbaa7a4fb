"""F4 and F5: a factoid is about the person's life, and not about the app or the quiz that asked."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rules.base.finding import Flag, Severity
from rules.checks.factoids.sentence import LONGEST, as_sentence, read
from rules.checks.factoids.standard import Standard, factoid_rule
from rules.text.lists import alternatives
from store.base.wording import excerpt
from store.model.extracted import Item


class _Sign(NamedTuple):
    what: str
    pattern: re.Pattern[str]
    # The same words in their everyday sense.
    unless: re.Pattern[str] | None


def _sign(what: str, pattern: str, unless: str | None = None) -> _Sign:
    return _Sign(
        what, re.compile(rf"(?i)(?<!\w)(?:{pattern})(?!\w)"), re.compile(rf"(?i)\b(?:{unless})") if unless else None
    )


def _first(signs: Sequence[_Sign], text: str) -> tuple[str, str] | None:
    text = text[:LONGEST].replace("’", "'")
    for sign in signs:
        if (match := sign.pattern.search(text)) and not (sign.unless and sign.unless.search(text)):
            return sign.what, match[0]
    return None


_GAP = r" (?:\S+ ){0,5}?"
_QUIZ = r"(?:quiz(?:zes)?|questionnaire|self-assessment)"
_OTHER_QUIZZES = (
    rf"(?:{alternatives('factoids.other_quizzes')}) quiz"
    r"|quiz(?:zes)? (?:night|team|show|league|master|evening|host|bowl|game)|students|pupils"
    r"|(?:writes|designs|hosts|runs|sets|grades|marks|enjoys|loves|likes|hates|watches)"
    r" (?:\w+ ){0,3}(?:quiz|questionn)"
)
_OPERATED = rf"(?:{alternatives('factoids.operated')})"
_AT_WORK = r"new (?:\w+ )?(?:hires|staff|starters|joiners|employees|recruits)|at work|employer|company|job|colleague"
_ROUTINE = (
    r"keeps|always|usually|during|every|so that|to (?:focus|concentrate|sleep|avoid)|finds|distract|prefers|hates"
)

_APP_STATE = (
    _sign(
        "onboarding",
        r"onboarding|(?:set-?up|welcome|intro\w*|sign-?up) (?:flow|wizard|tour|screen|steps?|tutorial)|profile set-?up",
        rf"{_AT_WORK}|onboarding (?:of|for|new)|(?:runs|leads|manages|designs|handles|oversees|works|trains)\b",
    ),
    _sign(
        "the app",
        r"in-app|(?:in|on|into|to|from|of|within|through|opened|opens|updated|installed|reinstalled) (?:the|this) app"
        r"|(?:granted|gave|allowed) the app|on the platform|display (?:name|language)|the app's"
        r"|app (?:settings?|theme|language|account|profile|version|preferences|notifications?|reminders?)"
        r"|(?:dark|light) (?:mode|theme)|home screen|(?:his|her|their) dashboard"
        r"|(?:settings|profile) (?:page|screen|tab)|profile (?:photo|picture)"
        r"|(?:tapped|clicked|swiped) (?:on|the|through)|(?:free trial|premium (?:plan|tier|subscription))",
        r"(?:develops|builds|designs|is (?:building|developing)|works on|founded)\b",
    ),
    _sign(
        "a setting",
        r"(?:turned|switched|enabled|disabled|muted|set|changed|allowed|opted|snoozed"
        rf"|silenced){_GAP}(?:notifications?|reminders?|alerts?|settings?)"
        rf"|(?:notifications?|reminders?){_GAP}(?:enabled|disabled|turned o\w+|switched o\w+|set (?:to|for)|muted)"
        rf"|(?:synced|linked|connected){_GAP}(?:account|calendar|tracker|watch)",
        _ROUTINE,
    ),
    _sign(
        "a quiz's state",
        rf"(?:start|paus|resum|complet|finish|skipp?|abandon|restart|retak|submitt?|unlock)(?:ed|e|ing)?{_GAP}{_QUIZ}"
        rf"|(?:retook|took|began|left|through|questions? (?:\w+ ){{0,2}}(?:of|in)){_GAP}{_QUIZ}"
        rf"|{_QUIZ}{_GAP}(?:left to|in progress|paused|complete|completed|unfinished|pending)"
        r"|(?:paused|resumed|skipped|restarted|started|completed|finished) the (?-i:[A-Z])\w*"
        r" (?:\w+ )?(?:assessment|survey)",
        _OTHER_QUIZZES,
    ),
    _sign(
        "a program's state",
        r"(?:(?:un)?enrol\w+|signed up|joined|started|opted|subscribed|paused|left|dropped out) (?:\w+ ){0,2}the"
        r" (?:\S+ ){1,5}?(?:program(?:me)?|challenge|track|module|journey)"
        r"|(?:day|week|step|lesson|module|level) \w+ of (?:the|his|her|their)"
        r" (?:\S+ ){0,5}?(?:program(?:me)?|challenge|track)"
        r"|(?:unlocked|earned) (?:\S+ ){0,4}?(?:badge|achievement|module|lesson|level)s?|enrol\w+ status",
        rf"{alternatives('factoids.real_programs')}|(?:19|20)\d\d\b",
    ),
    _sign(
        "a habit, task or calendar entry",
        r"(?:habit|task|reminder|to-?do|goal|event|routine|metric)s?"
        r" (?:named|called|titled|labell?ed|with (?:the )?id|id)"
        rf"|{_OPERATED}{_GAP}(?:habits?|tasks?|to-?dos?|(?:calendar|journal) (?:entry|entries|event|item)s?)"
        rf"|{_OPERATED}{_GAP}(?:to|in|on|from) (?:his|her|their|the) (?:calendar|planner|(?:task|to-do|habit) list)"
        r"|(?:his|her|their|the|\w+'s) (?:\S+ ){0,2}time[- ]blocks?|(?-i:[A-Z])\w+ block(?! of)|(?:habit|task)_\w+"
        r"|sample habits?|(?:compliance|completion) (?:rate|state|status|score)"
        r"|(?:\w+-day|habit|login|check-in) streak|\d+ ?% (?:complian\w+|complet\w+)"
        r"|(?:active|overdue|open|pending|archived) (?:habits|tasks)"
        r"|(?:[\"”']|(?-i:[A-Z])\w+(?<!'s)) (?:habit|task) (?:is|was|has|starts|repeats|in|for|on)",
        r"habit of|(?:bad|old|smoking|drinking|spending|eating) habit|running streak",
    ),
    _sign(
        "a check-in",
        rf"(?:mark(?:ed|s)?|set|flagged|logged){_GAP}(?:as|to) [\"“']?(?:done|complete|completed|skipped|missed)"
        rf"|(?:{_OPERATED}|entered|recorded|submitted|filled in|rated){_GAP}(?:check-?ins?|metrics?"
        r"|(?:mood|sleep|energy|stress) (?:score|rating|entry|log))"
        r"|logged (?:\w+ )?(?:\d[\d,.]*|a|his|her|their) (?:\S+ ){0,4}?(?:today|yesterday|tracker|on \w+day)"
        r"|(?:logged|recorded|entered) (?:a|an|his|her|their) (?:mood|weight|energy|sleep|stress|water)"
        r"|logged (?:in|out)\b(?! to)|checked in (?:on|for|with a)",
        r"flight|hotel|airport|check-?ins? with",
    ),
    _sign(
        "a step of the conversation",
        r"(?:confirmed|said|indicated|agreed) (?:\w+ ){0,4}ready to (?:continue|proceed|begin|move on to the next)"
        r"|(?:asked|told|thanked|greeted) the (?:assistant|app|bot|chatbot|ai)|ended the (?:chat|session|conversation)"
        r"|(?:accepted|agreed to) the (?:terms|privacy)",
    ),
)

_QUIZ_TALK = (
    _sign(
        "the quiz",
        rf"{_QUIZ}"
        r"|(?:in|on|to) (?:the|a|his|her|their)"
        r" (?:\w+ )?(?:survey|assessment|(?:personality|values) test)(?= ?[.,)]|$| that)",
        _OTHER_QUIZZES,
    ),
    _sign(
        "a scenario",
        r"(?:the|a|an|this|that|one|each) (?:\S+ ){0,3}?scenario|hypothetical(?:ly)?"
        r"|(?:the|an) imagin(?:ed|ary)(?! friend)"
        r"|in (?:the|this|that) (?:situation|example) (?:described|given|presented)"
        r"|(?:said|says|chose|picked|named|cited|mentioned)(?: \S+){0,8}? when asked|^when asked",
        r"(?:worst|best)[- ]case|scenario plan",
    ),
    _sign(
        "an answer",
        r"(?:option|answer|choice|response) [\"“'(\[]?(?:(?-i:[A-F])|\d)|\[\w{1,30}\]|answer:(?= )|multiple[- ]choice"
        r"|free-?form"
        r"|(?:answer(?:s|ed)|respond(?:s|ed)|repl(?:ies|ied)|selected|chose|picked|ticked)"
        r" (?:with )?(?:[\"“'‘]\w+|yes|no(?= to|[.,])|maybe)"
        r"|(?:selected|chose|picked|ticked) (?:\S+ ){0,3}?(?:option|answer|response)"
        r"|(?:based on|according to|judging by|per|from|in) (?:his|her|their|the|\w+'s)"
        r" (?:\w+ )?(?:answers?|responses?)"
        r"|(?:\w+'s|his|her|their) (?:\w+ )?(?:answers?|responses?) (?:\w+ ){0,5}?(?:suggest|show|indicate|reveal)s?"
        r"|(?:in|to|for|on|answered) (?:the|a) (?:\S+ ){0,3}?question(?! of| at a time)|question \d+"
        r"|(?:strongly )?(?:dis)?agree[sd] with the statement",
    ),
    _sign(
        "a scale's number",
        r"(?:rat(?:es|ed)|scor(?:es|ed)|gives|gave|ranks|puts|reports)(?: \S+){0,8}? \w+"
        r" ?(?:out of |/ ?)(?:5|7|10|five|seven|ten)"
        r"|\d+ ?(?:out of |/)(?:5|10)(?=[.,]|$| (?:for|on|in)\b)|on (?:a|the) (?:\S+ ){0,2}?scale (?:of|from)"
        r"|\w+-point scale|\d ?(?:-|–|to) ?\d+ scale|(?:gave|gives|rates|rated) (?:him|her|them)sel\w+ (?:an? )?\d+"
        r"|\d+ on (?:a|the) (?:\w+ )?scale",
        r"exam|essay|driving|film|restaurant",
    ),
)
_ATTRIBUTION = re.compile(
    r"(?i),? (?:according to|based on|judging by|as shown (?:by|in)) [^,]+$| ?[(\[][^()\[\]]*[)\]]"
)


@factoid_rule("F4", "Life, not app state", Severity.HIGH, fix="Reject it, or keep only the real routine behind it.")
def real_life(item: Item, standard: Standard) -> Iterator[Flag]:
    """Onboarding, settings, the state of a quiz or program, habits and tasks as app objects, and check-ins are not
    facts about a person. A routine in the real world is.

    Bad: Noor created a task called "Feed the bees".
    Good: Noor feeds her bees every autumn.
    """
    if found := _first(_APP_STATE, item.text):
        yield Flag(f"It is about {found[0]} ({excerpt(found[1])}), not about the person's life.", certainty="likely")


@factoid_rule("F5", "No trace of the quiz", Severity.MEDIUM, fix="State the pattern that the answer reveals.")
def free_of_the_quiz(item: Item, standard: Standard) -> Iterator[Flag]:
    """A factoid gives the pattern that an answer reveals, without the quiz, its scenario, the option chosen or the
    number on a scale.

    Bad: Noor chose option C in the money quiz.
    Good: Noor saves before she spends.
    """
    if not (found := _first(_QUIZ_TALK, item.text)):
        return
    message = f"It mentions {found[0]} ({excerpt(found[1])})."
    bare = as_sentence(_ATTRIBUTION.sub("", item.text[:LONGEST].rstrip(".")))
    if len(item.text) > LONGEST or _first(_QUIZ_TALK, bare) or read(bare, standard.nickname).verb is None:
        yield Flag(message, certainty="likely")
    else:
        yield Flag(
            message, certainty="likely", fix=f"Write {excerpt(bare, 120)}", instead=(item.with_values(text=bare),)
        )
