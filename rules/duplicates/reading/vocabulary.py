"""Closed classes of words. They are about language in general, and never about one person's rows."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> dict[str, str]:
    """Each word of a comma-separated group, mapped to the group's first."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


ENGLISH_GRAMMAR = _words("""
    a an the and or but so as at by for from in into of on onto to with about than that this these those there it its
    is are was were be been being am has have had having do does did will would can could should shall must might
    he she they him her them his hers their theirs i me my we our us you your who whom which what when where while
    herself himself themselves also very really quite just each every some any s t d ll ve re m user currently
    because if then since both such
""")
FOREIGN_GRAMMAR = _words("""
    de da das dos del la las los el en um uma una un que para por com con não nao é está tem tiene gosta gusta su sua
    seu ao aos na nas y le les des du et est une dans avec pour pas il elle au aux der und ist nicht ein eine mit im
    zu sie von für auf hat den dem di che non della è het een van niet och är att inte się nie jest ve bir yang dan
""")
GRAMMAR = ENGLISH_GRAMMAR | _words("""
    и в во на с со к по о об у из за от для что это он она они ее его их очень
    的 了 很 是 她 他 我 在 和 也 都 非 常 の は を が に で と
""")

NEGATORS = _words("""
    not no never cannot without nor neither none nobody nothing non
    не нет ни без никогда 不 没 沒 未 无 無 nao nunca sem nicht kein keine nie ohne pas jamais niet geen inte
""")
# Each turns round what follows it, as a negator does.
REFUSALS = _words("""
    dislike dislikes disliked hate hates hated detests loathes avoid avoids refuses refused
    stop stops stopped quit quits former formerly ex ceased dropped discontinued sold lost
    бросил бросила перестал перестала ненавидит 戒
""")
# These turn round only a plain statement of having: "Lost her job" does not deny "Was sacked from her job".
LOSSES = _words("lost sold dropped")
HAVING = _words("own keep drive use like")
# A row with one of these is no assertion against a refusal: "Gluten intolerant" agrees with "Avoids gluten".
AVERSIONS = _words("""
    allergic allergy intolerant intolerance sensitive afraid scared fear phobia anxious free out away against off
""")
REFUSING_PHRASES = frozenset(
    [("gave", "up"), ("given", "up"), ("used", "to"), ("turned", "down"), ("called", "off"), ("came", "off")]
)
# These turn round their whole clause, wherever they stand.
ENDINGS = _words("cancelled canceled postponed ended expired rejected declined withdrawn resolved отменен отменена")
# They come with a negator and add nothing to it.
NEGATION_FILLERS = _words("longer more anymore now still again больше 再")
INTENTIONS = _words("""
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
OPPOSITES = [tuple(map(_words, pair.split("/"))) for pair in _OPPOSITES.split(",")]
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
COMMON_VERBS = _words("is was has had lives works likes loves plays studies teaches wants takes")
# They name someone other than the user without saying which relative.
OTHER_PEOPLE = _words("partner spouse parents children kids child baby toddler sibling siblings grandchildren")
SYNONYMS = _groups("""
    afraid scared frightened terrified fear fears fearful phobia, like likes liked love loves loved enjoy enjoys
    enjoyed adores fond prefers, allergic allergy allergies, buy buys bought purchase purchases purchased,
    live lives living lived resides residing, child children kid kids, start starts started begin begins began,
    favourite favorite, colour color, film films movie movies, holiday vacation, flat apartment, doctor dr physician,
    big large, short brief concise, answer answers reply replies response responses, phone phones phoned rang,
    go goes going went, take takes taking took, run runs running ran, eat eats eating ate, drive drives driving drove,
    swim swims swimming swam, make makes making made, bike bicycle,
    fly flying flight flights plane planes, worried worries worry anxious
""")

# Within one class, two rows that name different members are about different things.
CLASSES = {
    "weekday": _groups("""
        monday mondays mon, tuesday tuesdays tue tues, wednesday wednesdays wed, thursday thursdays thu thur thurs,
        friday fridays fri, saturday saturdays, sunday sundays
    """),
    "month": _groups("""
        january jan, february feb, march, april apr, may, june jun, july jul, august aug, september sep sept,
        october oct, november nov, december dec
    """),
    "time of day": _groups("morning mornings, afternoon afternoons, evening evenings night nights nightly bedtime"),
    "part of the week": _groups("weekday weekdays, weekend weekends"),
    "season": _groups("spring, summer summers, autumn, winter winters"),
    "side": _groups("left, right"),
    "colour": _groups("red, blue, green, yellow, black, white, purple, pink, orange, brown, grey gray"),
    "frequency": _groups("daily, weekly, fortnightly, monthly, quarterly, yearly annually annual"),
    "ordinal": _groups("first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth"),
}
RECURRENCE = _words("""
    every each daily weekly fortnightly monthly nightly weekdays weekends alternate mornings evenings nights
    mondays tuesdays wednesdays thursdays fridays saturdays sundays
""")

_UP_TO_TWENTY = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty
"""
_TENS = "thirty forty fifty sixty seventy eighty ninety"
NUMBERS = dict(zip([*_UP_TO_TWENTY.split(), *_TENS.split()], [*range(21), *range(30, 100, 10)], strict=True))
MULTIPLIERS = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 1_000_000}
UNITS = _groups("""
    mg milligram milligrams мг, mcg microgram micrograms μg, g gram grams, kg kilo kilos kilograms кг, ml, iu units,
    lb lbs pound pounds £ gbp, € euro euros eur, $ dollar dollars usd, km kilometre kilometres kilometers, mile miles,
    cm, mm, minute minutes min mins, hour hours h hr hrs, days day, weeks week, months month, years year, % percent,
    time times
""")
# What a person has only one of, so that a second value contradicts the first.
SINGLE_VALUED = _words("""
    favourite favorite name named called nickname lives resides based born birthday married employer employed
    address type size pronouns timezone surname живет зовут 住 叫
""")
