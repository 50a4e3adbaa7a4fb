"""Common English verbs and their forms: enough to find where a short sentence's predicates begin."""

from functools import lru_cache


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


AUXILIARIES = words(
    "is are was were has have had does do did isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't "
    "can cannot can't will won't must should shouldn't may might could couldn't would wouldn't"
)
# With -s, these are nearly always verbs.
_VERBS = words("""
    accept achieve admire admit adopt adore advise agree allow apologise apologize appear apply appreciate argue
    arrive ask aspire assume attend avoid bake become begin behave believe belong borrow breathe bring build buy
    cancel carry celebrate choose clean collect come communicate compare compete complain complete compose consider
    contribute cope crave create decide deliver depend describe despise detest develop die disagree discover discuss
    dislike distrust donate dread earn eat employ encourage enjoy enrol enroll exceed expect explain explore fail feel
    find finish follow forget forgive gather get give go grieve grow hate hear hesitate hire identify ignore imagine
    improve insist intend invest invite join keep knit know learn lend listen live loathe lose love maintain make
    manage marry meditate meet miss motivate obsess organise organize overspend overthink owe own participate pay
    perform postpone pray prefer prepare pretend prioritise prioritize procrastinate provide pursue put quit read
    realise realize receive recharge recover refuse relax rely remain remember remind renovate rent replace resent
    resist respond restore retire ruminate save say see seek seem sell send serve sew sing sit skip sleep speak
    specialise specialize spend stay strive succeed suffer take teach tell tend think thrive tolerate try understand
    unwind wake want wear weigh write
""")
# With -s, these are as often plural nouns.
_ALSO_NOUNS = words("""
    act aim answer bike block book box break breed brew budget call camp care catch chair change chat check climb
    coach commute cook cost count cover cry cut cycle dance date deal design doubt draw dream dress drink drive drop
    end exercise experience face fall fast fear feed fight fish fix fly focus foster garden handle head help hike hold
    hope host hunt jog journal lack lead leave lift like limit log look meal-prep mentor mind move nap need offer
    order pack paint pass pick plan plant play practice practise present race raise rank rate reach regret repair
    report rest return review ride row run sail schedule set share shop show ski smoke snack split stand start stop
    stream stress stretch struggle study supply support surf swim switch talk text track train travel treat trust turn
    tutor use value visit volunteer vote wait walk watch win wish work worry
""")
_IRREGULAR = dict(
    pair.split(":")
    for pair in words("""
    ate:eat became:become began:begin bought:buy broke:break brought:bring built:build came:come caught:catch
    chose:choose dealt:deal drank:drink dreamt:dream drew:draw drove:drive fed:feed fell:fall felt:feel flew:fly
    forgave:forgive forgot:forget fought:fight found:find gave:give got:get grew:grow heard:hear held:hold hid:hide
    kept:keep knew:know learnt:learn led:lead left:leave lent:lend lost:lose made:make met:meet overcame:overcome
    overspent:overspend paid:pay ran:run rode:ride rose:rise said:say sang:sing sat:sit saw:see sent:send slept:sleep
    sold:sell sought:seek spent:spend spoke:speak stood:stand stuck:stick swam:swim taught:teach thought:think
    threw:throw told:tell took:take tore:tear understood:understand underwent:undergo went:go withdrew:withdraw
    woke:wake won:win wore:wear wrote:write
    """)
)
_SAME_IN_THE_PAST = words("beat cut hit hurt let put quit read set shut split")
_PAST_AUXILIARIES = {"was": "is", "were": "are", "had": "has", "did": "does"}
_PAST_AUXILIARIES |= {f"{past}n't": f"{present}n't" for past, present in _PAST_AUXILIARIES.items()}


def third_person(base: str) -> str:
    if base.endswith("y") and base[-2:-1] not in "aeiou":
        return base[:-1] + "ies"
    return base + ("es" if base.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


BASES = _VERBS | _ALSO_NOUNS
PRESENT_VERBS = frozenset(map(third_person, _VERBS))
PRESENT_VERBS_OR_NOUNS = frozenset(map(third_person, _ALSO_NOUNS))


def ends_like_present(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))


def is_past(word: str) -> bool:
    regular = len(word) > 3 and word.endswith("ed") and (not word.endswith("eed") or word[:-1] in BASES)
    return regular or word in _IRREGULAR or word in _PAST_AUXILIARIES


@lru_cache(maxsize=4096)
def base_of_past(word: str) -> str | None:
    """None for a verb that is not listed here."""
    if word in _IRREGULAR or not word.endswith("ed"):
        return _IRREGULAR.get(word)
    stems = (word[:-1], word[:-2], word[:-3] + "y", word[:-3] if word[-3:-2] == word[-4:-3] else "")
    return next((stem for stem in stems if stem in BASES), None)


def present_of(past: str) -> str | None:
    base = base_of_past(past)
    return third_person(base) if base else _PAST_AUXILIARIES.get(past)


def could_be_finite(word: str) -> bool:
    """For the word right after a singular subject, where little else can stand."""
    return word in AUXILIARIES or word in _SAME_IN_THE_PAST or ends_like_present(word) or is_past(word)
