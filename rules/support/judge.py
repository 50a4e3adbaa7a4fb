"""Judging a text against what was said: values and speakers exactly, and meaning by a fitted head."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rules.base.context import Context
from rules.base.thresholds import threshold
from rules.support.claims import Claim, claims
from rules.support.judgement import Judgement, Kind, Said, Support
from rules.support.meaning import Comparison
from rules.support.personhood import is_a_name
from rules.support.values import OFFSET, Difference, differences
from rules.text.english import is_english
from rules.text.lists import word_list, word_set
from rules.text.words import FUNCTION_WORDS, TOKEN, WORD, Passage, fold, read, stem
from store.base.wording import excerpt, listed
from store.secrets import mask

FAULT = threshold("untrue_chance", 0.75, "X6: the chance of a fault from which words that disagree are a finding")
UNSUPPORTED = threshold("unsupported_chance", 0.91, "X6: the same, where the turn merely does not bear the row out")
DOUBT = threshold("doubtful_chance", 0.5, "X6: the chance from which it is listed as doubtful")

SUPPORTED = Judgement(Support.SUPPORTED, "The user's words bear it out.")
_WITHOUT_MODELS = "Its numbers, dates, times and speaker agree. Its meaning cannot be checked without the models."
# The share of a claim's words that must lie in a scope for the scope to be given as the reason.
_TELLING = 0.45
_NEGATORS = word_set(word_list("grammar.negators_abroad")) | {"no"}
_LEAST_INVENTED = 3


def judge(text: str, said: Said | Sequence[Said], context: Context, user: str | None = None) -> Judgement:
    """Does what was said support `text`? Several turns support it together. Load `context.models` first.

    `user` is the name by which the text may call the user; the nickname by default. The answer is that for the
    text's worst sentence, and its `corrected` holds the whole corrected text under "text".
    """
    turns = [replace(each, words=mask(each.words)) for each in ([said] if isinstance(said, Said) else said)]
    memory, user = read(mask(text)), user or context.settings.nickname
    if own := [each for each in turns if not each.other_sender]:
        turns = own
    elif sender := turns[0].other_sender:
        if not read(sender).vocabulary & memory.vocabulary:
            reason = f"{excerpt(sender)} said it in a group chat, and not the user."
            return Judgement(Support.NOT_SUPPORTED, reason, Kind.OTHER_PERSON)
        user = sender.split()[0]
    joined = Said("\n".join(each.words for each in turns), "\n".join(each.before for each in turns).strip())
    heard = read(joined.words)
    sentences = claims(memory.text, user, heard, lambda word: is_a_name(word, context.models))
    if not (sentences and heard.words):
        return Judgement(Support.NOT_CHECKED, "There are no words to compare.")
    answers = [_values(claim, memory, turns, context) for claim in sentences]
    worst = max(answers, key=lambda each: each.gravity)
    if worst.is_fault:
        return worst if memory.text == text else replace(worst, corrected=())
    if abroad := _other_language(memory, heard):
        return abroad
    for claim in sentences:
        answers.append(_meaning(Comparison(claim, joined, context.models), context))
        if answers[-1].is_fault:
            break
    return max((each for each in answers if each is not SUPPORTED), key=lambda each: each.gravity)


def _values(claim: Claim, memory: Passage, turns: Sequence[Said], context: Context) -> Judgement:
    written = read(claim.written)
    found = [(each, said) for said in turns for each in differences(written, memory, said, context.zone)]
    if len(turns) > 1:
        # One turn may correct another.
        together = Said("\n".join(each.words for each in turns), time=turns[-1].time)
        standing = {each.written for each in differences(written, memory, together, context.zone)}
        found = [(each, said) for each, said in found if each.written in standing]
    if not found:
        return SUPPORTED
    difference, said = found[0]
    is_worked_out = ":" in difference.written and OFFSET.search(read(said.words)) and not OFFSET.search(written)
    return Judgement(
        Support.DOUBTFUL if is_worked_out else Support.NOT_SUPPORTED,
        f"It says {excerpt(difference.written)}, and the user said {excerpt(difference.spoken)}.",
        Kind.CONTRADICTED,
        claim.written,
        (difference.written,),
        (difference.spoken,),
        corrected=() if is_worked_out else _corrected(memory.text, difference),
    )


def _corrected(text: str, difference: Difference) -> tuple[tuple[str, str], ...]:
    pattern = rf"(?<![\w.,:]){re.escape(difference.written)}(?=s?\b|\W|$)(?![.,:]\d)"
    mended, count = re.subn(pattern, lambda _: difference.corrected or "", text)
    return (("text", mended),) if difference.corrected and count else ()


def _other_language(memory: Passage, heard: Passage) -> Judgement | None:
    terms, others = ({stem(word) for word in TOKEN.findall(each.folded)} - FUNCTION_WORDS for each in (memory, heard))
    shared = len(terms & others) / max(1, len(terms))
    if is_english(heard) and (is_english(memory) or shared >= 0.5):
        return None
    if is_english(heard):
        reason = "It is written in another language than the user's words, which are English."
        return Judgement(Support.NOT_SUPPORTED, reason, Kind.OTHER_LANGUAGE)
    if not is_english(memory):
        mine, theirs = (_NEGATORS.intersection(TOKEN.findall(each.folded)) for each in (memory, heard))
        if shared >= 0.5 and bool(mine) != bool(theirs):
            reason = f"Only {'the row has' if mine else 'the user said'} {excerpt(min(mine | theirs))}."
            support = Support.NOT_SUPPORTED if len(heard.clauses()) == 1 else Support.DOUBTFUL
            return Judgement(support, reason, Kind.CONTRADICTED, written=tuple(mine), spoken=tuple(theirs))
        reason = "Its numbers agree. Its meaning cannot be checked, since the models read only English."
        return Judgement(Support.NOT_CHECKED, reason)
    reason = "It is in English and the user's words are not, so the translation cannot be checked."
    return None if shared >= 0.5 else Judgement(Support.DOUBTFUL, reason, Kind.OTHER_LANGUAGE)


def _meaning(compared: Comparison, context: Context) -> Judgement:
    stage, chances = compared.weigh()
    models, chance = context.models, sum(chances.values())
    model = {"none": None, "words": models.embedding_name, "topic": models.embedding_name}.get(
        stage, models.entailment_name
    )
    if chance < context.settings.threshold(DOUBT):
        if not models.can_entail:
            return Judgement(Support.NOT_CHECKED, _WITHOUT_MODELS)
        return replace(SUPPORTED, model=model, chance=chance)
    kind, reason, written, spoken = _explained(compared, max(chances, key=lambda each: chances[each]))
    is_sure = chance >= context.settings.threshold(UNSUPPORTED if kind is Kind.UNSUPPORTED else FAULT)
    if kind is Kind.UNSUPPORTED and compared.claim.is_detail:
        # A summary often adds a word or two that was understood.
        is_sure = is_sure and len(compared.missing) >= _LEAST_INVENTED
    if not models.can_entail:
        # Words that differ may mean the same, so only what the grammar shows can be a finding.
        if not spoken or kind is Kind.UNSUPPORTED:
            return Judgement(Support.NOT_CHECKED, _WITHOUT_MODELS)
        is_sure = is_sure and not compared.missing
    if kind is Kind.OTHER_PERSON and compared.claim.is_guess:
        is_sure = False
    return Judgement(
        Support.NOT_SUPPORTED if is_sure else Support.DOUBTFUL,
        reason,
        kind,
        compared.claim.written,
        _spelled(written, compared.claim.written),
        _spelled(spoken, compared.said.words),
        model=model,
        chance=chance if model else None,
    )


def _explained(compared: Comparison, likeliest: Kind) -> tuple[Kind, str, list[str], list[str]]:
    """The kind, the reason, and the words of the claim and of the turn that show it."""
    said, claimed = excerpt(compared.passage, 90), excerpt(compared.claim.written, 70)
    lacking = sorted(compared.missing, key=lambda word: compared.nearness[word])[:3]
    if likeliest is not Kind.UNSUPPORTED or not lacking:
        shares = {name: compared.scope(name) for name in ("other", "staged", "supposed", "asked", "ended", "denied")}
        shares["denied"] = (compared.denial[0], shares["denied"][1])
        fitting = {Kind.OTHER_PERSON: ["other"], Kind.NOT_ASSERTED: ["staged", "supposed", "asked"]}
        scope = max(shares, key=lambda name: shares[name][0] * (2 if name in fitting.get(likeliest, ["denied"]) else 1))
        share, cue = shares[scope]
        if share >= _TELLING:
            kind, how = {
                "other": (Kind.OTHER_PERSON, f"That was said of {excerpt(cue)}, and not of the user"),
                "staged": (Kind.NOT_ASSERTED, f"The user did not say it in earnest ({excerpt(cue)})"),
                "supposed": (Kind.NOT_ASSERTED, f"The user did not say that it is so ({excerpt(cue)})"),
                "asked": (Kind.NOT_ASSERTED, "The user only asked"),
                "ended": (Kind.CONTRADICTED, "The user said that it is over"),
                "denied": (Kind.CONTRADICTED, "The user denied it"),
            }[scope]
            return kind, f"{how}: {said}.", [], [cue]
    if compared.denial[1] >= _TELLING and not lacking:
        return Kind.CONTRADICTED, f"It denies what the user said: {said}.", ["not", "no", "never"], []
    if likeliest is Kind.CONTRADICTED and (swap := compared.swap):
        written, spoken = _spelled([swap[0]], compared.claim.written), _spelled([swap[1]], compared.said.words)
        if written and spoken:
            reason = f"It says {excerpt(written[0])}, and the user said {excerpt(spoken[0])}: {said}."
            return likeliest, reason, [swap[0]], [swap[1]]
    if likeliest is Kind.CONTRADICTED and compared.models.can_entail:
        return likeliest, f"{claimed} goes against what the user said: {said}.", lacking, []
    if words := _spelled(lacking, compared.claim.written):
        return Kind.UNSUPPORTED, f"The user said nothing of {listed(map(excerpt, words), 3)}: {said}.", lacking, []
    return Kind.UNSUPPORTED, f"{claimed} does not follow from {said}.", [], []


def _spelled(folded: Sequence[str], text: str) -> tuple[str, ...]:
    """Folded words and phrases as `text` spells them. "Not" finds "don't"."""
    patterns = (r"\bnot\b|\w+n['’]t\b" if each == "not" else rf"(?<!\w){re.escape(each)}(?!\w)" for each in folded)
    found = [match[0] for each in patterns if (match := re.search(each, text, re.IGNORECASE))]
    accented = [
        word for word in WORD.findall(text) if not word.isascii() and fold(word) in set(folded) - FUNCTION_WORDS
    ]
    return tuple(dict.fromkeys(found + accented))
