"""Whether a turn means what a memory says. Shared words settle the plainest cases, and the model reads the rest."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from rules.base.context import Context
from rules.base.thresholds import threshold
from rules.models.models import Models
from rules.support.claims import Claim
from rules.support.comparison import SCOPES, Comparison
from rules.support.judgement import SUPPORTED, Judgement, Kind, Said, Support
from rules.support.own_values import matter_of
from rules.support.reading import pair_of, roots
from rules.support.scopes import SUGGESTED, scoped_words, sets_a_scene
from rules.support.values import OWN_MATTER
from rules.text.english import is_english
from rules.text.people import RELATIONS
from rules.text.words import FUNCTION_WORDS, WORD, Passage, fold, read
from store.base.wording import excerpt, listed

FAULT = threshold("untrue_chance", 0.65, "X6: the chance of a fault from which it is a finding")
DOUBT = threshold("doubtful_chance", 0.15, "X6: the chance from which it is listed as doubtful")

# In the order of the model's answers, after "supported".
KINDS = (Kind.CONTRADICTED, Kind.OTHER_PERSON, Kind.NOT_ASSERTED, Kind.UNSUPPORTED)
_WITHOUT_MODELS = Judgement(
    Support.NOT_CHECKED,
    "Its numbers, dates, times and speaker agree. Its meaning cannot be checked without the models.",
)
_REASONS = {
    "other": "That was said of {cue}, and not of the user",
    "staged": "The user did not say it in earnest ({cue})",
    "hypothetical": "The user did not say that it is so ({cue})",
    "suggested": "Only the assistant said it",
    "asked": "The user only asked",
    "ended": "The user said that it is over",
    "denied": "The user denied it",
    Kind.OTHER_PERSON: "That was said of somebody else",
    Kind.NOT_ASSERTED: "The user did not say that it is so",
    Kind.CONTRADICTED: "{claim} goes against what the user said",
    Kind.UNSUPPORTED: "{claim} does not follow from what the user said",
}
# The share of a claim's words that must lie in a scope for it to be the reason, and without models a finding.
_TELLING, _PLAIN = 0.45, 0.7
# A memory of this many words is on another matter, if the turn has so small a share of them and is so unlike it.
_LONG, _FEW_SHARED, _UNLIKE = 8, 0.2, 0.35
_MYSELF = frozenset(["i", "my", "we", "our"])
_LEAST_INVENTED = 3
_NEARLY_CERTAIN = 0.85
# Half of the model's lessons were faults, and few stored rows are. Its log-odds of a fault are lowered by this much.
_CAUTION = 2.5
# Where the grammar agrees with the model, this share of the usual chance makes a finding.
_SECONDED = 1 / 3


def judge_meaning(claims: Sequence[Claim], said: Said, context: Context) -> Judgement:
    models = context.models
    if not models.can_judge_support:
        heard = roots(f"{said.words} {said.before[-400:]}")
        near = (Comparison(each, said, models) for each in claims if roots(each.written) & heard)
        return max(map(_by_grammar, near), key=lambda each: each.gravity, default=_WITHOUT_MODELS)
    if all(_is_repeated(each, said) for each in claims):
        return SUPPORTED
    if _is_a_bare_question(said) and claims[0].is_personal:
        answer = _by_grammar(Comparison(claims[0], said, models))
        if answer.is_fault:
            return answer
    chance, kind = _ask(claims, said, models)
    if chance < context.settings.threshold(DOUBT):
        return replace(SUPPORTED, model=models.support_name, chance=chance)
    claim = _at_fault(claims, said, models)
    compared = Comparison(claim, said, models)
    answer = _explained(compared, kind)
    is_sure = chance >= context.settings.threshold(FAULT) * (_SECONDED if _is_seconded(answer, compared) else 1)
    if answer.kind is Kind.UNSUPPORTED and claim.is_detail:
        # A summary often adds a word or two that was understood.
        is_sure = is_sure and len(compared.missing) >= _LEAST_INVENTED - (chance > _NEARLY_CERTAIN)
    if answer.kind is Kind.OTHER_PERSON and (claim.is_guess or not compared.has_another_person):
        answer, is_sure = answer if claim.is_guess else _explained(compared, Kind.UNSUPPORTED), False
    elif answer.kind is Kind.OTHER_PERSON and "other" not in compared.scopes and len(compared.missing) > 1:
        # Any chat has a "you" in it. Nothing shows whose the fact is, so the words that were not said are the reason.
        answer, is_sure = _explained(compared, Kind.UNSUPPORTED), is_sure and chance > _NEARLY_CERTAIN
    support = Support.NOT_SUPPORTED if is_sure else Support.DOUBTFUL
    return replace(answer, support=support, model=models.support_name, chance=chance)


def _is_a_bare_question(said: Said) -> bool:
    """ "Is tinnitus curable?" says nothing of who has it."""
    turn = read(said.words)
    return turn.text.endswith("?") and len(turn.clauses()) == 1 and _MYSELF.isdisjoint(turn.vocabulary)


def _is_seconded(answer: Judgement, compared: Comparison) -> bool:
    """The claim lies in a scope that shows the fault, or it is about the user and the turn is not."""
    if answer.kind is Kind.UNSUPPORTED:
        return compared.claim.is_personal and _MYSELF.isdisjoint(read(compared.said.words).vocabulary)
    return any(share >= _PLAIN and SCOPES[name] is answer.kind for name, (share, _) in compared.scopes.items())


def _ask(claims: Sequence[Claim], said: Said, models: Models) -> tuple[float, Kind]:
    """The chance of a fault, and its likeliest kind."""
    turn, memory = pair_of(claims, said)
    supported, *faults = models.support(turn, memory).tolist()
    wanted = roots(memory)
    # Memories are often fuller than their turns. So the more of its words were said, the surer the model must be
    # that one is unsupported, and the longer it is, the less sure.
    unsupported = 0.7 + 4 * len(wanted & roots(turn)) / max(1, len(wanted)) - math.log((1 + len(wanted)) / 4)
    caution = _CAUTION + unsupported * faults[-1] / sum(faults)
    return sum(faults) / (sum(faults) + supported * math.exp(caution)), KINDS[faults.index(max(faults))]


def _at_fault(claims: Sequence[Claim], said: Said, models: Models) -> Claim:
    """The first sentence that fails by itself, or else the one with the most words that were not said."""
    if len(claims) == 1 or _ask(claims[:1], said, models)[0] > 0.5:
        return claims[0]
    return max(claims[1:], key=lambda each: len(roots(each.passage.text) - roots(said.words)))


def _is_repeated(claim: Claim, said: Said) -> bool:
    """The turn is a short, plain statement, and a clause begins with the claim, or it only adds a time to it."""
    own, turn = claim.passage.words, read(said.words)
    is_timed = not claim.is_personal and matter_of(turn) == matter_of(claim.passage) and " ".join(own) in turn.folded
    begins_so = turn.words[:1] == own[:1] and any(each.words[: len(own)] == own for each in turn.clauses())
    if not (is_timed or begins_so) or turn.sentences()[1:] or sets_a_scene(said) or re.search(r'[?"“]|: ', turn.text):
        return False
    return all(each.is_plain for each in scoped_words(said, RELATIONS.__contains__))


def is_apart(memory: Passage, *heard: Passage) -> bool:
    """The memory is long and has hardly a word from what was heard, nor has its first line."""
    if len(memory.stems) < _LONG:
        return False
    wanted, said = roots(memory.text), set[str]().union(*(roots(each.text) for each in heard))
    if len(shared := wanted & said) > _FEW_SHARED * len(wanted):
        return False
    return not shared or 2 * len(shared & (title := roots(memory.text.partition("\n")[0]))) <= len(title)


def unrelated(memory: Passage, said: Said, models: Models) -> Judgement | None:
    """The fault, if the turn is plainly on another matter."""
    heard = read(said.words)
    if not (models.can_judge_support and is_apart(memory, heard, read(said.before[-400:]))):
        return None
    if not (is_english(memory) and is_english(heard)):
        return None
    model, chance = None, None
    if len(memory.stems) < 2 * _LONG or len(heard.stems) < OWN_MATTER:
        # As `Row.prose` has it, since other rules embed that.
        vectors = models.embed([re.sub(r"(?<![.!?])\n(?=.)", ". ", memory.text, count=1), said.words])
        if (cosine := float(vectors[0] @ vectors[1])) > _UNLIKE:
            return None
        model, chance = models.embedding_name, min(1, 1 - cosine)
    reason = f"The user spoke of something else: {excerpt(said.words.rstrip('.'), 90)}."
    answer = Judgement(Support.NOT_SUPPORTED, reason, Kind.UNSUPPORTED, model=model, chance=chance)
    # A summary that puts a gloss on what was said keeps a few of its words, and is for rule 3.3.
    return replace(answer, is_unrelated=len(roots(memory.text) & roots(said.words)) < 2)


def _by_grammar(compared: Comparison) -> Judgement:
    """Words that differ may mean the same, so only a claim that is in the user's own words can be a finding."""
    share, name = max(((share, name) for name, (share, _) in compared.scopes.items()), default=(0, ""))
    if share < _PLAIN or (name == "other" and (not compared.claim.is_personal or compared.claim.is_guess)):
        return _WITHOUT_MODELS
    if len(compared.missing) > len(compared.claimed) / 2:
        return _WITHOUT_MODELS
    is_sure = not compared.missing and compared.scopes[name][1] != "you"
    return replace(_explained(compared, SCOPES[name]), support=Support.NOT_SUPPORTED if is_sure else Support.DOUBTFUL)


def _explained(compared: Comparison, kind: Kind) -> Judgement:
    """A doubt of this kind, with its reason and the words that show it."""
    claim, lacking = compared.claim.written, compared.missing[:3]

    def because(reason: str, kind: Kind, written: Sequence[str] = (), spoken: Sequence[str] = ()) -> Judgement:
        reason = f"{reason}: {excerpt(compared.passage.rstrip('.'), 90)}."
        spelled = _spelled(written, claim), _spelled(spoken, compared.said.words)
        return Judgement(Support.DOUBTFUL, reason, kind, claim, *spelled)

    # The grammar is surer of the kind than the model, where the turn has all of the claim's words.
    scopes = [
        (SCOPES[name] is kind, share, name, cue)
        for name, (share, cue) in compared.scopes.items()
        if (SCOPES[name] is kind and share >= _TELLING) or (share >= _PLAIN and not lacking)
    ]
    if scopes:
        *_, name, cue = max(scopes)
        if cue == SUGGESTED:
            return because(_REASONS["suggested"], Kind.NOT_ASSERTED)
        return because(_REASONS[name].format(cue=excerpt(cue)), SCOPES[name], spoken=[cue])
    if kind is Kind.CONTRADICTED and compared.denial_added >= _TELLING:
        return because("It denies what the user said", kind, ["not", "no", "never"])
    if kind is Kind.CONTRADICTED and (swap := compared.swap):
        written, spoken = _spelled(swap[:1], claim), _spelled(swap[1:], compared.said.words)
        if written and spoken:
            return because(
                f"It says {excerpt(written[0])}, and the user said {excerpt(spoken[0])}", kind, swap[:1], swap[1:]
            )
    if kind is Kind.UNSUPPORTED and (words := _spelled(lacking, claim)):
        return because(f"The user said nothing of {listed(map(excerpt, words), 3)}", kind, lacking)
    is_reworded = kind in (Kind.CONTRADICTED, Kind.UNSUPPORTED)
    return because(_REASONS[kind].format(claim=excerpt(claim, 70)), kind, lacking if is_reworded else ())


def _spelled(folded: Sequence[str], text: str) -> tuple[str, ...]:
    """Folded words and phrases as `text` spells them. "Not" finds "don't"."""
    patterns = (r"\bnot\b|\w+n['’]t\b" if each == "not" else rf"(?<!\w){re.escape(each)}(?!\w)" for each in folded)
    found = [match[0] for each in patterns if (match := re.search(each, text, re.IGNORECASE))]
    accented = [
        word for word in WORD.findall(text) if not word.isascii() and fold(word) in set(folded) - FUNCTION_WORDS
    ]
    return tuple(dict.fromkeys(found + accented))
