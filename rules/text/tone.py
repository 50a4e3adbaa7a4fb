"""How a text feels about its subject, and how sure it is."""

from rules.text.lists import word_list
from rules.text.negation import affirmed
from rules.text.phrases import Phrases
from rules.text.words import Passage, Stems, word_set

_DISTRESS = Stems(word_list("tone.distress"))
_FIGURATIVE = word_set(word_list("tone.figurative"))
_TROUBLE = Stems(word_list("tone.trouble"))
_DISTRESS_PHRASES = Phrases(word_list("tone.distress_phrases"))
_SPIN = Stems(word_list("tone.spin"))
_SPIN_PHRASES = Phrases(word_list("tone.spin_phrases"))
_UNDERSTATING = Phrases(word_list("tone.understating"))
_EMPHATIC = Phrases(word_list("tone.emphatic"))
_JUDGING = Phrases(word_list("tone.judging"))
_ADVISING = Phrases(word_list("tone.advising"))
_OBLIGING = Phrases(word_list("tone.obliging"))
_UNSURE = Phrases(word_list("tone.unsure"))
_RESOLVED = Phrases(word_list("tone.resolved"))


_LUKEWARM = Phrases(word_list("tone.lukewarm"))
_KEEN = Phrases(word_list("tone.keen"))
_FERVENT = Stems(word_list("tone.fervent"))


def distress(passage: Passage) -> list[str]:
    """The words of strong bad feeling. Denied ones do not count, and "cannot stand" does."""
    phrase = _DISTRESS_PHRASES.find(passage)
    words = affirmed(passage).words_for(_DISTRESS()) if passage.stems & _DISTRESS() else []
    return [phrase, *words] if phrase else words


def trouble(passage: Passage) -> list[str]:
    """The words of milder bad feeling, or of things going wrong."""
    return affirmed(passage).words_for(_TROUBLE()) if passage.stems & _TROUBLE() else []


def spin(passage: Passage, said: Passage) -> list[str]:
    """The upbeat words and euphemisms that `said` does not have."""
    added = (passage.stems & _SPIN()) - said.stems
    phrase = _added(_SPIN_PHRASES, passage, said)
    return [*([phrase] if phrase else []), *(affirmed(passage).words_for(added) if added else [])]


def is_meant(word: str) -> bool:
    """False for strong words that are as often a figure of speech, as in "parking is a nightmare"."""
    return word not in _FIGURATIVE


def exaggeration(passage: Passage, said: Passage) -> tuple[str, str] | None:
    """The mild words in `said`, and the strong one that `passage` makes of them."""
    keen = _added(_KEEN, passage, said)
    if keen and (lukewarm := _LUKEWARM.find(said)) and said.stems.isdisjoint(_FERVENT()):
        return lukewarm, keen
    if passage.stems.isdisjoint(_DISTRESS()) or not (mild := _UNDERSTATING.find(said)) or distress(said):
        return None
    strong = distress(passage)
    return (mild, strong[0]) if strong else None


def has_much_spin(passage: Passage) -> bool:
    return len(passage.stems & _SPIN()) > 1


def understatement(passage: Passage, said: Passage) -> str | None:
    found = _UNDERSTATING.find(passage)
    return None if found and _UNDERSTATING.search(said) else found


def emphasis(passage: Passage) -> str | None:
    return _EMPHATIC.find(passage)


def judgement(passage: Passage, said: Passage) -> str | None:
    """A verdict on the user that is the writer's own."""
    return _added(_JUDGING, passage, said) or (None if _OBLIGING.search(said) else _ADVISING.find(passage))


def hardened(passage: Passage, said: Passage) -> tuple[str, str] | None:
    """The doubt in `said`, and the certainty that `passage` makes of it."""
    doubt = _UNSURE.find(said)
    if not doubt or _UNSURE.search(passage) or passage.vocabulary & {"may", "would", "could", "if", "not", "no"}:
        return None
    certainty = _added(_RESOLVED, passage, said)
    return (doubt, certainty) if certainty else None


def _added(phrases: Phrases, passage: Passage, said: Passage) -> str | None:
    found = phrases.find(passage)
    return found if found and found[:-2] not in said.folded else None
