"""How a text feels about its subject, and how sure it is."""

from rules.text.negation import affirmed
from rules.text.phrases import Phrases
from rules.text.words import Passage, Stems, word_set

_DISTRESS = Stems("""
    hate loathe despise detest dread terrified terrify terrifying petrified panic miserable misery awful terrible
    horrible horrendous horrific dreadful disaster disastrous catastrophe nightmare hell hellish unbearable agony
    excruciating brutal toxic abusive bully humiliate ashamed shame furious livid rage seething disgusted disgust
    hopeless worthless useless pointless desperate despair devastated heartbroken gutted crushed drowning suffocating
    trapped exhausted shattered wrecked knackered burnout cry sob tears scream shout yell ruin destroy failure fail
    flunk bombed botched tanked incompetent idiot moron liar cheat betrayed shit shitty crap rubbish garbage sucks
    fucking fucked screwed bankrupt doomed dying killing torture lonely depressed grim vile shambles wreck dreadfully
    resent worst pathetic insufferable intolerable crippling scared frightened sacked fired broke skint brittle
    tenuous precarious collapsing sinking bleeding haemorrhaging hemorrhaging hostile mortified appalling atrocious
""")
_FIGURATIVE = word_set("""
    nightmare hell killing dying rubbish crap shit sucks fucking broke worst terrible awful horrible useless shattered
    knackered wrecked ruin ruins ruined scream shout yell bleeding sinking cheat fired cry tears
""")
_TROUBLE = Stems("""
    afraid fear scare scary anxious anxiety worry nervous stress stressful upset angry anger annoyed irritated sad
    unhappy frustrated frustrating dislike bad badly worse poor poorly pain painful hurt ache sore sick ill tired
    drained overwhelmed struggle suffer problem trouble guilty guilt regret embarrassed bored boring fight argue
    argument quarrel conflict tense tension strained estranged debt overdue lose loss rejected refuse
    mess mistake wrong unfair rude nasty bitter jealous isolated insecure unstable disappointed disappointing
    phobia grief grieve relapse arrears unaffordable dangerous threat warning complaint distress blame
""")
_DISTRESS_PHRASES = Phrases("""
    can not stand/bear/cope/take/face/afford/sleep/stop/breathe, burnt/burned/burning/worn out, out of control
    falling/fell/fall apart, sick of/to, fed up, breaking point, end of my rope/tether, wits end, at my limit
    going under/nowhere/broke/bust, waste of, not speaking/talking/coping, barely speak/talk/sleep/cope/afford/coping
    last straw, losing my mind, want to quit/scream/cry/leave, thin ice, by a thread, the sack, laid off, let go
    eating me, no idea how, never forgive/again/speak, had enough, driving/drives me mad/crazy/nuts/insane
    lie/lying awake
    payments/months behind, repo/repossess/repossessed/evicted/eviction/foreclosure/bailiffs, can hardly/barely
    behind on, no way out, soul destroying/crushing, throw/threw/throwing up, feel like a fraud, can not do this
""")
_SPIN = Stems("""
    embrace navigate journey opportunity growth dynamic exciting excited vibrant thrive flourish evolve transition
    chapter adventure resilience resilient empowering enriching rewarding fulfilling stimulating invigorating
    explore optimistic positive positively constructive valuable healthy proactive mindful intentional balance
    enjoy appreciate relish savour savor welcome cherish grateful gracefully confident comfortable manageable
    lively spirited passionate robust candid energetic colourful unique interesting promising encouraging steady
    steadily progress momentum potential possibility fresh refreshing adapt adjust reflect reassess recalibrate
    rethink reimagine streamline optimise optimize creative flexible flexibility independence solitude freedom
    wonderful great happy happily pleased content satisfied smooth smoothly stride upbeat supportive
""")
_SPIN_PHRASES = Phrases("""
    fast paced, learning experience/curve/moment, room for/to, well managed, under control, in hand, silver lining
    work in progress, areas? for/of improvement/development/growth, finding * feet/footing/rhythm, high standards
    different/differing * styles/views/perspectives/approaches/opinions/priorities, ups and downs, between jobs/roles
    taking * space/break/step/time, getting used, hands on, character building, coping/managing/doing well/fine
    mixed feelings, not * favourite/favorite/ideal/keen, less than ideal, keeping an eye, on track, good spirits
    reviewing/weighing/considering/evaluating * options, settling into/in, working through, peace and quiet
""")
_UNDERSTATING = Phrases("""
    slight/slightly/somewhat/mild/mildly/minor/modest/modestly/occasional/occasionally/gentle/temporary/temporarily
    a little/bit/touch/tad, now and then/again, at times, from time to time, sometimes
    hiccup/hiccups/quirks/niggle/niggles/friction/reservations/differences/challenges/challenging/discomfort/setback
    some * concerns/concern/pressure/tension/difficulty/room/adjustment/questions/uncertainty/strain
""")
_EMPHATIC = Phrases("""
    every single/day/night/week/month/time, constant/constantly/always/nonstop/severe/severely/massive/huge/totally
    completely/utterly/absolutely/extremely, all the time, all day/night, so much/bad/badly, way too
""")
_JUDGING = Phrases("""
    frankly/admirably/admirable/commendable/commendably/laudable/praiseworthy/impressive/impressively/remarkable
    remarkably/inspiring/inspirational/heroic/heroically/bravely/courageous/wisely/unwisely/unwise/sensibly/prudently
    foolish/foolishly/reckless/recklessly/irresponsible/irresponsibly/careless/naive/naively/misguided/questionable
    unfortunately/sadly/regrettably/thankfully/worryingly/alarmingly/arguably/tellingly/predictably/understandably
    excessive/extravagant/wasteful/frivolous/indulgent/lazy/selfish/selfless/unhealthy/irrational/unreasonable/childish
    exemplary/stellar/amazing/incredible/fantastic/brilliant/wonderfully/beautifully/truly/heartwarming/devoted
    accomplished/gifted/talented/masterful/outstanding/exceptional, better spent/used, wastes/wasting/squanders
    testament to, speaks to/volumes, sign of * character/weakness/strength/maturity/immaturity, to her/his/their credit
    which/this/that * suggests/shows/reveals/reflects/demonstrates/indicates/betrays/implies/hints/signals
    suggesting/showing/revealing/reflecting/demonstrating/indicating/showcasing a/an/her/his/their/that/she/he/real/
    great
    should/ought really/probably, really should/ought, would do well/better, would benefit, would be wise/better/wiser
    too lax/strict/soft/lenient/generous
    poor/bad/smart/wise/sensible/excellent choice/decision/judgement/judgment/move/habit
    lack of discipline/willpower/ambition/commitment/self, clearly needs/has/lacks/is/cares, far too, hardly surprising
    generous/dutiful/diligent/hardworking/disciplined/undisciplined/stubborn/stingy/thoughtless/obsessive/paranoid
    secretly/subconsciously/unconsciously/evidently/presumably, deep down, underlying, a sign/symptom of
    coping mechanism
    likely/probably/possibly/perhaps a? because/due/reflects/stems/masks/masking/sign/result/avoiding/compensating
    bad/nasty/worrying habit, hardly ideal/wise/healthy/sensible
""")
_ADVISING = Phrases("she/he/they needs/need/ought to get/learn/stop/cut/address/rein/grow/face, she/he/they should")
_OBLIGING = Phrases("""
    need/needs/should/ought/must/gotta/supposed/meant/says/told, have/has/got to
""")
_UNSURE = Phrases("""
    maybe/perhaps/might/possibly/wonder/wondering/wondered/doubt/daydream/daydreaming/toying/tempted/unsure/undecided
    idly/idle/vaguely/someday/fantasise/fantasize/unlikely/tentative/tentatively/considering/considers/wonders/doubts
    not sure/decided/certain/serious, thinking about/of, thought about/of, half thinking/tempted, who knows, one day
    crossed/crosses my mind, just a thought/idea, pipe dream, probably not/never, probably will not, may $
    nothing decided
""")
_RESOLVED = Phrases("""
    decided/resolved/determined/committed/definitely/firmly/certainly/adamant/confirmed/intends/finalised/finalized
    made up * mind, is going to, set on, firm/concrete/definite plan/plans/decision/intention, plans/planning to
    will, actively, is leaving/moving/quitting/selling/retiring/buying/relocating/starting/switching, has chosen
""")


_LUKEWARM = Phrases("""
    fine/ok/okay/alright i guess/suppose, is/s/was just? fine/ok/okay/alright/tolerable/bearable/meh $, not bad/fussed
    do not mind, so so, take it or leave it, pays the bills, nothing special, put up with, kind/sort of like
""")
_KEEN = Phrases("""
    passionate/passion/loves/adores/thrilled/delighted/enthusiastic/enthusiast/avid/devoted/thrives/obsessed/ecstatic
    huge/big fan, deeply/greatly/thoroughly enjoys/values/fulfilled/committed
""")
_FERVENT = Stems("love adore passion best obsessed amazing brilliant favourite favorite")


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
