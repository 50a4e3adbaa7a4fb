"""A little grammar: who a sentence is about, its main verb, and its tense."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rules.text.dates import MONTHS, WEEKDAYS
from rules.text.words import FUNCTION_WORDS, IRREGULAR_PASTS, Passage, word_set

RELATIONS = word_set("""
    mother mum mom mam father dad parents sister brother son daughter child children kid kids baby toddler wife
    husband spouse partner boyfriend girlfriend fiance fiancee grandmother grandfather grandma grandpa gran nan
    grandad grandson granddaughter grandchildren grandkids aunt uncle cousin niece nephew stepson stepdaughter twins
    friend neighbour neighbor neighbours neighbors colleague coworker boss manager landlord roommate flatmate
    housemate boy girl boys girls dog cat puppy ex
""")
STATE_VERBS = word_set("""
    is are am has have like love hate prefer dislike enjoy adore detest loathe believe think feel find consider value
    want wish hope dream fear dread worry own owe live speak know need support identify tend suffer struggle belong
    hold earn weigh wear favour favor trust distrust mistrust regret miss mind care remain come understand resent
    admire appreciate describe aim plan intend refuse avoid lack cost rent seem get
""")
ACTION_VERBS = word_set("""
    take drink eat walk run jog swim cycle bike ride row lift stretch exercise train practise practice play read write
    journal meditate pray listen watch check scroll browse call ring phone text visit cook bake brew make prepare prep
    pack skip snack smoke vape chew bite pick crack grind floss brush shower bathe nap sleep wake go do keep track log
    record review clean tidy water feed knit sketch draw paint sing dance study revise drive commute buy shop order
    start end begin finish spend sit stand put lay set leave turn switch lock count fast attend volunteer stay fall
    carry bring use apply tap hum pace doodle reread rewatch light open pour grab stop head hit work climb hike
    procrastinate snooze unwind wash iron sweep solve say talk meet look tell give send pay fly travel teach sell
""")
_ADVERBS = word_set("""
    always usually generally typically normally often never rarely seldom sometimes still also really just now only
    mostly habitually regularly routinely strongly much absolutely already recently finally then once daily
    frequently occasionally compulsively automatically religiously first
""")
_PRONOUNS = word_set("i we she he they user the her his their")
_OBJECTS = word_set("his her their a an the himself herself themselves")
_AUXILIARIES = word_set("is are am be being been get gets getting feel feels not")
# They describe how things stand, or a plan, more often than they tell what happened.
_NOT_NARRATING = word_set("""
    booked scheduled planned confirmed expected required needed reserved arranged rescheduled postponed invited agreed
    promised supposed allowed preferred based interested scared terrified tired worried fixed closed blocked limited
    included covered called named aged red bed hundred sacred wicked naked shed left bit lay ground fed set quoted
    estimated related dedicated detailed advanced mixed shared protected extended repeated unconfirmed unspecified
    provided stated specified mentioned said told asked given handed sighted minded iced
""")
_NAME = re.compile(r"(?<![\w'’])[^\W\d_a-z][^\W\d_]+")
_NOT_NAMES = FUNCTION_WORDS | MONTHS.keys() | WEEKDAYS.keys() | {f"{day}s" for day in WEEKDAYS}
_POSSESSOR = re.compile(r"\b([^\W\d_]+)(?:'s\b|(?<=s)'(?= ))")
_NOT_POSSESSORS = _NOT_NAMES | word_set("user today tomorrow year week month let doctor dentist vet driver valentine")


@lru_cache(maxsize=20_000)
def is_past_form(word: str) -> bool:
    if word in _NOT_NARRATING:
        return False
    if word in IRREGULAR_PASTS or word in ("was", "were", "had", "did", "quit"):
        return True
    return word.endswith("ed") and len(word) > 3 and not word.endswith("eed")


@lru_cache(maxsize=256)
def past_verb(passage: Passage) -> str | None:
    """The first verb that tells of something that happened. "Is being repaired" does not."""
    words = passage.words
    for place, word in enumerate(words):
        if is_past_form(word) or (word == "left" and place == 0 and words[1:2] != ["handed"]):
            before = words[max(0, place - 2) : place]
            if _AUXILIARIES.isdisjoint(before) and before[-1:] not in (["a"], ["an"], ["the"], ["s"]):
                return word
    return None


def base_form(word: str) -> str | None:
    """Of a known verb in the present tense."""
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), f"{word.removesuffix('ies')}y")
    return next((form for form in forms if form in STATE_VERBS or form in ACTION_VERBS), None)


@dataclass(frozen=True, slots=True)
class Opening:
    """How a statement such as "Noor usually walks to work" begins."""

    # Empty where it is left out or is a pronoun; else the word that may be a name.
    subject: str
    adverb: str
    # As written. It may turn out to be no verb.
    verb: str
    # A word such as "his" follows it, as one follows a verb and seldom a plural.
    has_object: bool = False

    @property
    def present(self) -> str | None:
        """The verb's base, if it is in the third person of the present."""
        if not self.verb.endswith("s"):
            return None
        is_a_verb = self.has_object and self.verb not in _NOT_NAMES and not self.verb.endswith(("ss", "us", "is"))
        return base_form(self.verb) or (self.verb[:-1] if is_a_verb and len(self.verb) > 3 else None)


@lru_cache(maxsize=256)
def opening(passage: Passage) -> Opening:
    words = [*passage.words[:6], "", "", "", ""]
    place, subject, adverb = 0, "", ""
    while words[place] in _PRONOUNS:
        place += 1
    if words[place] in ("double", "triple", "batch", "meal", "re"):
        place += 1
    first, second = words[place : place + 2]
    is_verb = first in _ADVERBS or is_past_form(first) or (first.endswith("s") and base_form(first))
    if not is_verb and (second in _ADVERBS or is_past_form(second) or (second.endswith("s") and base_form(second))):
        subject, place = first, place + 1
    while words[place] in _ADVERBS:
        adverb, place = adverb or words[place], place + 1
    return Opening(subject, adverb, words[place], words[place + 1] in _OBJECTS)


def names(passage: Passage) -> list[str]:
    """Capitalised words that do not start a sentence, in lower case."""
    found = []
    for match in _NAME.finditer(passage.text):
        before = passage.text[: match.start()].rstrip(" \"'“‘([")
        starts_a_sentence = not before or (before[-1] in ".!?\n" and not re.search(r"\b(?:Dra?|Mrs?|Ms|St)\.$", before))
        if match[0][0].isupper() and not starts_a_sentence and match[0].lower() not in _NOT_NAMES:
            found.append(match[0].lower())
    return found


def owner(passage: Passage) -> str | None:
    """Whose it is, where that is said, as in "Tiago's passport"."""
    if "'" not in passage.folded:
        return None
    return next((each[1] for each in _POSSESSOR.finditer(passage.folded) if each[1] not in _NOT_POSSESSORS), None)
