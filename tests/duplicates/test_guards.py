import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rules.duplicates.compare import compare
from rules.duplicates.reading.quantities import quantities
from rules.inbox.suggestions import suggestions
from store.model.rows import Row
from store.model.tables import Table
from tests.support import history, profile, schedule

TIERS = pytest.mark.parametrize("tier", ["none", "small"])

SAME = [
    ("Rows on the river. Never in fog.", "Never in fog. Rows on the river."),
    ("Scared of deep water", "Afraid of deep water"),
    ("Allergic to walnuts", "Alergic to wallnuts"),
    ("Speaks Dutch and Polish", "Speaks Polish and Dutch"),
    ("Takes 20 mg at night", "Takes 20mg at night"),
    ("Saves €1,200 a year", "Saves 1200 euros a year"),
    ("Has two goldfish", "Has 2 goldfish"),
    ("Leaves work at 5 pm", "Leaves work at 17:00"),
    ("Doesn't eat pork", "Does not eat pork"),
    ("Mum lives in Faro", "Her mother lives in Faro"),
    ("The user plays the banjo", "Plays the banjo"),
    ("Любит зелёный чай по утрам", "По утрам любит зеленый чай"),
    ("她喜欢喝绿茶", "她很喜欢喝绿茶"),
    ("Gosta de caminhar na praia", "Gosta muito de caminhar na praia"),
]
DIFFERENT = [
    ("Ines is a nurse in Braga", "Tiago is a teacher in Braga"),
    ("Went sailing last week", "Went sailing three weekends ago"),
    ("Has a dog named Rex", "Has a dog named Max"),
    ("Noor was generally in bed by ten on work nights.", "Noor does a sudoku in bed most nights."),
    ("Sister Ines lives in Braga", "Brother Tiago lives in Braga"),
    ("Her mother drinks coffee", "Drinks coffee"),
    ("Tiago is allergic to walnuts", "Allergic to walnuts"),
    ("Tiago plays the banjo", "Plays the banjo"),
    ("Maria is a nurse", "Mario is a nurse"),
    ("Her mother keeps bees", "Her mother-in-law keeps bees"),
    ("Paid invoice 10417", "Paid invoice 10418"),
    ("Invoice 10417 is overdue", "Invoice 10418 is overdue"),
    ("Booking reference QX41B", "Booking reference QX41C"),
    ("Moved house in 2011", "Moved house in 2019"),
    ("Plays viola", "Plays violin"),
    ("Likes cats", "Likes dogs"),
    ("Takes vitamin A", "Takes vitamin D"),
    ("Programs in C++", "Programs in C#"),
    ("Left knee hurts", "Right knee hurts"),
    ("Swims on Mondays", "Swims on Fridays"),
    ("Ana owes Rui money", "Rui owes Ana money"),
    ("Wants to visit Peru", "Visited Peru"),
    ("Speaks Spanish", "Is learning Spanish"),
    ("Owns a boat", "Is building a boat"),
    ("Taught piano", "Teaches piano"),
    ("Lived in Porto", "Lives in Porto"),
    ("Drinks coffee", "Avoids coffee after dinner"),
    ("Любит зелёный чай", "Работает врачом в больнице"),
    ("Любит зелёный чай", "Любит чёрный чай"),
    ("她喜欢喝绿茶", "她在医院工作"),
    ("她喜欢喝绿茶", "她喜欢喝红茶"),
    ("她妈妈喜欢喝绿茶", "她喜欢喝绿茶"),
    ("Gosta de caminhar na praia", "Tem medo de andar de avião"),
    ("वह रोज़ चाय पीती है", "वह रोज़ दूध पीती है"),
    ("Loves 🐈", "Loves 🐕"),
]
CONFLICTING = [
    ("Takes 20 mg at night", "Takes 40 mg at night"),
    ("Takes 20 mg at night", "Takes 20 mcg at night"),
    ("Has two children", "Has three children"),
    ("Wakes at 6 am", "Wakes at 7 am"),
    ("Drinks coffee every morning", "No longer drinks coffee"),
    ("Likes opera", "Dislikes opera"),
    ("Smokes", "Quit smoking"),
    ("Owns a van", "Sold the van"),
    ("Is comfortable with heights", "Is uncomfortable with heights"),
    ("Favourite colour is blue", "Favourite colour is green"),
    ("Name is Noor", "Name is Nadia"),
    ("Lives in Braga", "Lives in Porto"),
    ("Blood type is A+", "Blood type is A-"),
    ("Is left-handed", "Is right-handed"),
    ("Prefers tea to coffee", "Prefers coffee to tea"),
    ("Prefers texts to emails for urgent matters", "Prefers email for anything urgent"),
    ("Пьёт кофе", "Не пьёт кофе"),
    ("她喜欢喝绿茶", "她不喜欢喝绿茶"),
]


def verdict(workspace, one, other):
    rows = [Row(n, *(profile("key", each) if isinstance(each, str) else each)) for n, each in enumerate((one, other))]
    forward = compare(*rows, workspace.context)
    assert forward == compare(*rows[::-1], workspace.context)
    return forward


@TIERS
@pytest.mark.parametrize(("kind", "pairs"), [("duplicate", SAME), ("different", DIFFERENT), ("conflict", CONFLICTING)])
def test_pairs(store_of, tier, kind, pairs):
    workspace = store_of(models=tier)
    verdicts = {pair: verdict(workspace, *pair) for pair in pairs}
    assert {pair: each for pair, each in verdicts.items() if each.kind != kind} == {}


@pytest.mark.parametrize("pair", [("Avoids gluten", "Gluten intolerant"), ("Lost her job", "Was sacked from her job")])
def test_two_ways_of_refusing_do_not_conflict(store_of, pair):
    assert verdict(store_of(), *pair).kind != "conflict"


def test_a_negation_in_the_summary_counts(store_of):
    rows = (profile("a", "Tea", summary) for summary in ("Takes sugar in it.", "Does not take sugar in it."))
    assert verdict(store_of(), *rows).kind == "conflict"


@TIERS
def test_a_habit_is_not_its_schedule_row(store_of, tier):
    workspace = store_of(models=tier)
    slot = schedule("slot", "Swims at the lido", "Every Tuesday at 19:00.")
    assert verdict(workspace, "Swims at the lido", slot).kind == "different"
    assert verdict(workspace, "Swims at the lido every Tuesday at 19:00", slot).kind == "duplicate"


def test_an_appointment_is_not_its_history_row(store_of):
    start, end = "2027-04-01T16:00:00Z", "2027-04-01T18:00:00Z"
    plan = schedule("plan", "Piano delivery", starts_at=start, ends_at=end)
    outcome = history("outcome", "Let in the piano delivery men, who scratched the stairs", start, end)
    workspace = store_of(models="small")
    assert verdict(workspace, plan, outcome).reasons == ("one is a plan, and the other what happened",)
    assert verdict(workspace, plan, history("copy", "Piano delivery", start, end)).kind == "duplicate"


def test_one_moment_in_two_zones_is_one_occasion(store_of):
    one = history("a", "Pottery class", "2027-04-01T18:00:00+01:00", "2027-04-01T19:00:00+01:00")
    other = history("b", "Pottery class", "2027-04-01T17:00:00Z", "2027-04-01T18:00:00Z")
    assert verdict(store_of(), one, other).kind == "duplicate"


def test_concurrent_activities_are_two_events(store_of):
    times = "2027-04-01T18:00:00Z", "2027-04-01T19:00:00Z"
    rows = (
        history("a", "Phoned the bank while cooking", *times),
        history("b", "Cooked a lentil stew with barley", *times),
    )
    assert verdict(store_of(models="small"), *rows).reasons == ("one went on during the other",)


def test_a_reason_never_quotes_part_of_a_secret(store_of):
    keys = [f"Shop key is SHOP_API_KEY=fake-{tail}" for tail in ("7Qm2x9Lp4Vt8Rz1K", "5Bn3y8Mq6Wu7Sa2J")]
    result = verdict(store_of(), *keys)
    assert result.kind != "duplicate"
    assert "7qm2" not in str(result.reasons).lower()


@pytest.mark.parametrize(
    ("one", "other"),
    [("15:40", "twenty to four"), ("8 am", "08:00"), ("five thousand euros", "€5,000"), ("2,5 kg", "2.5 kilos")],
)
def test_quantities_agree_however_they_are_spelled(one, other):
    assert quantities(one)[0].agrees(quantities(other)[0])


PIECES = [
    "no ",
    "not",
    "'s ",
    "1",
    "9" * 30,
    ":",
    ".",
    "-",
    " half ",
    "ten",
    " to ",
    "€",
    "Ana ",
    "她",
    "\ud800",
    "İ",
    "²",
    "٣",
]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=10).map("".join)
VALUE = TEXT | st.none() | st.integers() | st.lists(TEXT, max_size=2) | st.datetimes().map(str)
COLUMNS = sorted({column for table in Table for column in table.columns})
ROW = st.tuples(st.sampled_from(Table), st.dictionaries(st.sampled_from(COLUMNS), VALUE))


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(ROW, ROW, TEXT, TEXT)
def test_damaged_rows_get_a_verdict(shared_workspace, one, other, text, more):
    rows = [
        (table, {"title": text + end, "description": text + end} | values)
        for (table, values), end in ((one, ""), (other, more))
    ]
    assert 0 <= verdict(shared_workspace, *rows).score <= 1


@pytest.fixture
def shared_workspace(store_of):
    return store_of(models="small")


def test_an_amount_that_looks_like_a_year_still_tells_rows_apart(make_workspace):
    limits = [profile(f"limit_{each}", "Budget", f"A limit of {each} for the laptop") for each in (900, 2000)]
    assert suggestions(make_workspace(*limits)).groups == []
