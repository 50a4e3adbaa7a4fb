import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.base.settings import Settings
from rules.engine.registry import configured_rules
from rules.inbox.extracted import not_checked
from rules.inbox.review import review
from store.base.errors import UdmError
from store.model.extracted import FACTOID_KEYS, FIELD_KEYS
from tests.inbox.sentences import FAILS, PASSES
from tests.inbox.support import LISTS, factoid, faults, take, update
from tests.support import FITTING

SCHEMA = {
    "$defs": {"size": {"type": "integer", "minimum": 1}},
    "properties": {
        "gender": {"enum": ["Female", "Male", None]},
        "diet": {"enum": ["vegan", "omnivore"]},
        "bloodType": {"type": "string"},
        "householdSize": {"$ref": "#/$defs/size"},
        "birthDate": {"type": "string", "format": "date"},
        "languages": {"type": "array", "items": {"type": "string", "pattern": "^[a-z]{2}$"}},
    },
}


def without(record, key):
    return {name: value for name, value in record.items() if name != key}


RECORD_FAILS = {
    "F6": {
        "null": factoid(date=None),
        "no such day": factoid(date="2027-02-30"),
        "month only": factoid(date="2027-02"),
        "with a time": factoid(date="2027-04-01T10:00:00Z"),
        "unpadded": factoid(date="2027-4-1"),
        "number": factoid(date=20270401),
    },
    "F7": {"category": factoid(category="pets"), "domain": factoid(domain="finance"), "case": factoid(category="Work")},
    "F8": {"secret value": update("wifiPassword", None, "hives4ever!", text="Noor changed her network.")},
    "F9": {
        "no change": update("city", "Braga", "Braga"),
        "no change, as a float": update("householdSize", 4, 4.0),
        "only case": update("city", "Braga", "braga"),
        "only order": update("languages", ["pt", "en"], ["en", "pt"]),
        "text for a number": update("householdSize", 3, "4"),
        "text for a truth": update("isParent", None, "yes"),
        "number for a truth": update("isParent", True, 1),
        "date in words": update("birthDate", None, "3 May 1990"),
        "name for a code": update("country", "GB", "Portugal"),
    },
    "F10": {
        **{f"factoid without {key}": without(factoid(), key) for key in FACTOID_KEYS},
        **{f"update without {key}": without(update("city", None, "Braga"), key) for key in FIELD_KEYS},
        "blank": factoid(ownerId=" "),
        "not text": factoid(text=["Noor keeps bees."]),
        "wrong category": update("city", None, "Braga", category="work"),
        "bare sentence": "Noor keeps bees.",
        "number": 7,
    },
}
RECORD_PASSES = {
    "F6": {"leap day": factoid(date="2028-02-29")},
    "F7": {"coaching": factoid("Noor prefers blunt feedback.", category="coaching")},
    "F8": {"a field meant for it": update("email", None, "noor@example.org")},
    "F9": {"null to false": update("isStudent", None, False), "cleared": update("city", "Braga", None)},
    "F10": {"null messageId": factoid(messageId=None), "zero": update("children", 1, 0)},
}


def cases(sentences, records):
    made = [(rule, name, factoid(text)) for rule, named in sentences.items() for name, text in named.items()]
    made += [(rule, name, record) for rule, named in records.items() for name, record in named.items()]
    return [pytest.param(rule, record, id=f"{rule} {name}") for rule, name, record in made]


@pytest.fixture
def schema(tmp_path):
    path = tmp_path / "profile.json"
    path.write_text(json.dumps(SCHEMA))
    return path


@pytest.mark.parametrize(("rule", "record"), cases(FAILS, RECORD_FAILS))
def test_it_is_flagged_and_its_fix_clears_the_finding(rule, record):
    for item in faults(record)[rule].instead:
        assert rule not in faults(item.values)


@pytest.mark.parametrize(("rule", "record"), cases(PASSES, RECORD_PASSES))
def test_it_is_clean(rule, record):
    assert faults(record) == {}


def test_every_rule_is_described_and_has_cases():
    ids = [f"F{n}" for n in range(1, 12)]
    assert list(rules := configured_rules(Settings(), for_inbox=True)) == ids
    assert all(each.source == "factoid" and each.bad and each.good for each in rules.values())
    assert {*FAILS, *RECORD_FAILS} == {*PASSES, *RECORD_PASSES} == set(ids)


@pytest.mark.parametrize(
    ("rule", "text", "mended"),
    [
        ("F1", "Noor keeps bees, and her son has asthma.", ["Noor keeps bees.", "Noor's son has asthma."]),
        ("F1", "Noor's aunt farms hops and has a dog.", ["Noor's aunt farms hops.", "Noor's aunt has a dog."]),
        ("F1", "Noor, who has asthma, sings.", ["Noor sings.", "Noor has asthma."]),
        ("F2", "On Sundays, Noor bakes.", ["Noor bakes on Sundays."]),
        ("F3", "Noor usually slept late.", ["Noor usually sleeps late."]),
        ("F3", "Noor would save a bonus.", []),
        ("F5", "Noor avoids crowds (option B).", ["Noor avoids crowds."]),
    ],
)
def test_the_wording_of_fixes(rule, text, mended):
    assert [item.text for item in faults(factoid(text))[rule].instead] == mended


def test_a_date_that_could_be_two_days_is_not_guessed():
    assert faults(factoid(date="03/04/2026"))["F6"].instead == ()
    assert faults(factoid(date="13/04/2026"))["F6"].instead[0].values["date"] == "2026-04-13"


@pytest.mark.parametrize("nickname", ["Mary Ann", "J.J.", "Zoë", "D'Arcy", "Big Al", "Chris"])
def test_any_nickname(nickname):
    assert faults(factoid(f"{nickname} keeps bees."), nickname=nickname) == {}
    assert faults(factoid(f"{nickname}'s son keeps bees."), nickname=nickname) == {}
    split = faults(factoid(f"{nickname} keeps bees and hates jam."), nickname=nickname)["F1"].instead
    assert split[1].text == f"{nickname} hates jam."
    assert "F2" in faults(factoid("Mary keeps bees."), nickname=nickname)


@pytest.mark.parametrize(
    ("nickname", "text"),
    [("小明", "小明养了两箱蜜蜂。"), ("Иван", "Иван держит пчёл."), ("Inês", "Inês gosta de nadar no mar.")],
)
def test_another_language_is_not_flagged_for_its_grammar(nickname, text):
    assert faults(factoid(text), nickname=nickname) == {}


def test_rules_that_lack_a_setting_are_not_checked(make_workspace):
    workspace = make_workspace(rules={"disabled": ["F3"], "severity": {"F1": "low"}})
    assert list(not_checked(workspace)) == ["F2", "F3", "F7"]
    take(workspace, factoid("She would swim and has a cat.", category="nonsense"))
    assert [(each.rule, each.severity) for each in review(workspace)[0].findings] == [("F1", "low")]


def test_the_domain_list_is_a_setting():
    assert faults(factoid(domain="bees"), domains="bees") == {}
    assert "F7" in faults(factoid(domain="play"), domains="bees")


@pytest.mark.parametrize(
    ("field", "value", "meant"),
    [
        ("gender", "female", "Female"),
        ("householdSize", "4", 4),
        ("householdSize", 0, None),
        ("birthDate", "1990-13-01", None),
        ("languages", "pt", ["pt"]),
        ("languages", ["Portuguese"], None),
        ("shoeSize", 38, None),
    ],
)
def test_the_schema_types_an_update(schema, field, value, meant):
    fault = faults(update(field, None, value), profile_schema=schema)["F9"]
    assert [item.values["newValue"] for item in fault.instead] == ([] if meant is None else [meant])
    assert faults(update("householdSize", None, 4), profile_schema=schema) == {}


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [("Noor is vegan.", "diet", "vegan"), ("Noor's blood type is AB.", "bloodType", "AB")],
)
def test_the_schema_says_what_should_be_a_field(schema, text, field, value):
    (item,) = faults(factoid(text), profile_schema=schema)["F11"].instead
    assert (item.field, item.values["newValue"]) == (field, value)
    assert faults(factoid("Noor is 36 years old."), profile_schema=schema) == {}


@pytest.mark.parametrize(
    "text",
    ["{", "[]", '{"properties": {"a": {"type": 3}}}', '{"properties": {"a": {"$ref": "other.json"}}}',
     '{"properties": {"a": {"$ref": "#/properties/a"}}}'],
)  # fmt: skip
def test_a_bad_schema_is_one_message(schema, text):
    schema.write_text(text)
    with pytest.raises(UdmError, match=r"profile\.json"):
        faults(update("a", None, 1), profile_schema=schema)


_WORDS = "Noor Noor's and but , ; . who is was would her the runs keeps bees used to ' ( ) while she \n 3 May é İ ſep"


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(_WORDS.split(" ")), max_size=14).map(" ".join) | st.text(max_size=30))
def test_no_sentence_breaks_a_rule(text):
    for opening in ("", "Noor "):
        assert all(fault.message for fault in faults(factoid(opening + text, date=text)).values())


@pytest.mark.parametrize("name", ["factoids/first", "factoids/second"])
def test_the_labelled_sets(udm, tmp_path, name):
    labels, store = json.loads((FITTING / name / "labels.json").read_text()), tmp_path / "memory.db"
    assert udm("import", store, FITTING / name / "extraction.json").code == 0
    lists = {**LISTS, "nickname": labels["nickname"], "categories": ",".join(labels["categories"])}
    listed = udm("inbox", store, "--format", "json", *(f"--{key}={value}" for key, value in lists.items())).json
    flagged = {(f["rule"], p["original"]["messageId"]) for p in listed["proposals"] for f in p["findings"]}
    wanted = {(each["rule"], each["messageId"]) for each in labels["violations"]}
    assert len(wanted & flagged) >= 0.95 * len(wanted)
    assert len({item for _, item in flagged} & set(labels["clean"])) <= 0.05 * len(labels["clean"])
