"""Closed classes of words. They are about language in general, and never about one person's rows."""

from rules.text import negation
from rules.text.dates import MONTH_NAMES, MONTHS, SHORT_WEEKDAYS, WEEKDAYS
from rules.text.numbers import ORDINALS
from rules.text.words import word_set


def _groups(text: str) -> dict[str, str]:
    """Each word of a comma-separated group, mapped to the group's first."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


# Narrower than the rules' function words: "before", "only" and "without" tell two facts apart.
GRAMMAR = word_set("""
    a an the and or but so as at by for from in into of on onto to with about than that this these those there it its
    is are was were be been being am has have had having do does did will would can could should shall must might
    he she they him her them his hers their theirs i me my we our us you your who whom which what when where while
    herself himself themselves also very really quite just each every some any s t d ll ve re m user currently
    because if then since both such
    и в во на с со к по о об у из за от для что это он она они ее его их очень
    的 了 很 是 她 他 我 在 和 也 都 非 常 の は を が に で と
""")

# These turn round their whole clause, wherever they stand.
ENDINGS = word_set("cancelled canceled postponed ended expired rejected declined withdrawn resolved отменен отменена")
NEGATORS = (negation.NEGATORS - ENDINGS) | word_set("""
    cannot non
    не нет ни без никогда 不 没 沒 未 无 無 nao nunca sem nicht kein keine nie ohne pas jamais niet geen inte
""")
# Each turns round what follows it, as a negator does.
REFUSALS = word_set("""
    dislike dislikes disliked hate hates hated detests loathes avoid avoids refuses refused
    stop stops quits former formerly ex ceased dropped discontinued sold lost
    бросил бросила перестал перестала ненавидит 戒
""")
# These turn round only a plain statement of having: "Lost her job" does not deny "Was sacked from her job".
LOSSES = word_set("lost sold dropped")
HAVING = word_set("own keep drive use like")
# A row with one of these is no assertion against a refusal: "Gluten intolerant" agrees with "Avoids gluten".
AVERSIONS = word_set("""
    allergic allergy intolerant intolerance sensitive afraid scared fear phobia anxious free out away against off
""")
REFUSING_PHRASES = frozenset(
    [("gave", "up"), ("given", "up"), ("used", "to"), ("turned", "down"), ("called", "off"), ("came", "off")]
)
# They come with a negator and add nothing to it.
NEGATION_FILLERS = word_set("longer more anymore now still again больше 再")
INTENTIONS = word_set("""
    want wants wanted plan plans planning hope hopes hoping intends wish wishes considering thinking dreams aims
""")
_OPPOSITES = """
    good great strong / bad poor weak, high / low, early / late, before / after, hot warm / cold cool, open / closed,
    broken / working fixed repaired, passed / failed, accepted / rejected declined, married / divorced single,
    long detailed / short brief concise, large big / small, more / less fewer, loud noisy / quiet, cheap / expensive,
    introvert introverted / extrovert extroverted, positive / negative, busy / free, easy / hard difficult,
    increased raised / decreased lowered reduced, owns / rents, dark / light, indoor indoors / outdoor outdoors,
    lent / borrowed, bought / sold, won / lost, formal / casual, started / finished, arrives / leaves departs,
    true / false, enabled / disabled, min minimum / max maximum, older elder oldest eldest / younger youngest
"""
OPPOSITES = [tuple(map(word_set, pair.split("/"))) for pair in _OPPOSITES.split(",")]
NEGATING_PREFIXES = ("un", "dis", "in", "im", "ir", "non")

RELATIVES = _groups("""
    mother mum mom mam mama mummy мама мать 妈 母, father dad papa daddy папа отец 爸 父, sister сестра 姐 妹,
    brother брат 哥 弟, daughter дочь, son сын, wife жена 妻, husband муж, girlfriend, boyfriend, aunt auntie, uncle,
    grandmother grandma granny gran nan бабушка, grandfather grandpa grandad дедушка, niece, nephew, cousin,
    grandson, granddaughter, motherinlaw, fatherinlaw, sisterinlaw, brotherinlaw, soninlaw, daughterinlaw, stepson,
    stepdaughter, stepmother, stepfather, boss manager supervisor, colleague coworker, neighbour neighbor, landlord
    landlady, roommate flatmate housemate, friend, dog puppy, cat kitten
""")
# After one of these, the first word of a title is its subject.
COMMON_VERBS = word_set("is was has had lives works likes loves plays studies teaches wants takes")
# They name someone other than the user without saying which relative.
OTHER_PEOPLE = word_set("partner spouse parents children kids child baby toddler sibling siblings grandchildren")
SYNONYMS = _groups("""
    afraid scared frightened terrified fear fears fearful phobia, like likes liked love loves loved enjoy enjoys
    enjoyed adores fond prefers, allergic allergy allergies, buy buys bought purchase purchases purchased,
    live lives living lived resides residing, child children kid kids, start starts started begin begins began,
    favourite favorite, colour color, film films movie movies, holiday vacation, flat apartment, doctor dr physician,
    big large, short brief concise, answer answers reply replies response responses, phone phones phoned rang,
    go goes going, bike bicycle, fly flying flight flights plane planes, worried worries worry anxious
""")

# Within one class, two rows that name different members are about different things.
CLASSES = {
    "weekday": {
        word: list(WEEKDAYS)[day]
        for word, day in (WEEKDAYS | SHORT_WEEKDAYS | {f"{name}s": day for name, day in WEEKDAYS.items()}).items()
        if word not in ("sat", "sun")
    },
    "month": {word: MONTH_NAMES[month - 1] for word, month in MONTHS.items()},
    "time of day": _groups("morning mornings, afternoon afternoons, evening evenings night nights nightly bedtime"),
    "part of the week": _groups("weekday weekdays, weekend weekends"),
    "season": _groups("spring, summer summers, autumn, winter winters"),
    "side": _groups("left, right"),
    "colour": _groups("red, blue, green, yellow, black, white, purple, pink, orange, brown, grey gray"),
    "frequency": _groups("daily, weekly, fortnightly, monthly, quarterly, yearly annually annual"),
    "ordinal": {word: word for word in ORDINALS},
}
RECURRENCE = word_set("""
    every each daily weekly fortnightly monthly nightly weekdays weekends alternate mornings evenings nights
    mondays tuesdays wednesdays thursdays fridays saturdays sundays
""")

MULTIPLIERS = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 1_000_000}
UNITS = _groups("""
    mg milligram milligrams мг, mcg microgram micrograms μg, g gram grams, kg kilo kilos kilograms кг, ml, iu units,
    lb lbs pound pounds £ gbp, € euro euros eur, $ dollar dollars usd, km kilometre kilometres kilometers, mile miles,
    cm, mm, minute minutes min mins, hour hours h hr hrs, days day, weeks week, months month, years year, % percent,
    time times
""")
# What a person has only one of, so that a second value contradicts the first.
SINGLE_VALUED = word_set("""
    favourite favorite name named called nickname lives resides based born birthday married employer employed
    address type size pronouns timezone surname живет зовут 住 叫
""")
