"""Judging a text against what was said: values and speakers exactly, and meaning by a model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rules.base.context import Context
from rules.support.claims import Claim, claims
from rules.support.judgement import SUPPORTED, Judgement, Kind, Said, Support
from rules.support.meaning import judge_meaning, unrelated
from rules.support.personhood import is_a_name
from rules.support.values import OFFSET, Difference, differences
from rules.text.english import is_english
from rules.text.lists import word_list, word_set
from rules.text.words import FUNCTION_WORDS, TOKEN, Passage, fold, read, stem
from store.base.wording import excerpt
from store.secrets import mask

_NEGATORS = word_set(word_list("grammar.negators_abroad")) | {"no"}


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
    words, before = "\n".join(each.words for each in turns), "\n".join(each.before for each in turns).strip()
    joined = Said(words, before, goes_on=all(each.goes_on for each in turns))
    if apart := unrelated(memory, joined, context.models):
        return apart
    heard = read(joined.words)
    sentences = claims(memory.text, user, heard, lambda word: is_a_name(word, context.models))
    if not (sentences and heard.words):
        return Judgement(Support.NOT_CHECKED, "There are no words to compare.")
    answers = [_values(claim, memory, turns, context) for claim in sentences]
    worst = max(answers, key=lambda each: each.gravity)
    if worst.is_fault:
        return worst if memory.text == text else replace(worst, corrected=())
    if abroad := _other_language(read(memory.text.replace(user, "")) if user else memory, heard):
        return abroad
    meaning = judge_meaning(sentences, joined, context)
    return meaning if worst is SUPPORTED or meaning.is_fault else worst


def _values(claim: Claim, memory: Passage, turns: Sequence[Said], context: Context) -> Judgement:
    written = read(claim.written)
    found = [(each, said) for said in turns for each in differences(written, memory, said, context.zone)]
    if len(turns) > 1:
        # One turn may correct another.
        together = Said("\n".join(each.words for each in turns), time=turns[-1].time)
        remaining = {each.written for each in differences(written, memory, together, context.zone)}
        found = [(each, said) for each, said in found if each.written in remaining]
    if not found:
        return SUPPORTED
    difference, said = found[0]
    is_worked_out = ":" in difference.written and OFFSET.search(fold(said.words)) and not OFFSET.search(written.folded)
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
    # A word or two tells too little.
    if is_english(heard) and (is_english(memory) or shared >= 0.5 or len(memory.words) < 3):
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
