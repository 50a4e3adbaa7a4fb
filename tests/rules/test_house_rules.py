import json
from xml.etree.ElementTree import fromstring

import pytest

from tests.app.driving import running
from tests.search.support import KEY
from tests.support import profile, schedule
from tui.common.settings_file import user_file

TICKETS = "[[house_rules]]\nid = 'H2'\ntitle = 'No *ticket* numbers'\nseverity = 'high'\npattern = '\\bOPS-\\d+'\n"
SALARIES = """[[house_rules]]
id = "H1"
title = "No salaries of other people"
severity = "high"
like = ["Her manager earns 90,000", "A colleague got a raise of 5%"]
unlike = ["Earns 40,000 a year"]
"""
ROWS = (
    profile("outage", "Fixed the outage", "It was ops-4411."),
    schedule("review", "Review of OPS-12"),
    profile("boss_pay", "Her boss is paid 110,000 a year"),
    profile("own_pay", "Earns 55,000 as a nurse"),
    profile("boss_name", "Her manager is called Declan"),
    profile("shop", "Sells honey online", f"The shop's token is {KEY}"),
    profile("long", "a" * 50_000 + "!"),
)


@pytest.fixture
def store(make_workspace):
    return make_workspace(*ROWS).store.path


@pytest.fixture
def audit(udm, store):
    def run(settings, *options):
        store.with_name("udm-tui.toml").write_text(settings)
        return udm("--readonly", store, "--format", "json", "--models", "none", *options)

    return run


def result(run, rule):
    return next(each for each in run.json["rules"] if each["id"] == rule)


def keys(run, rule):
    return [each["key"] for each in result(run, rule)["findings"]]


def test_a_pattern_is_narrowed_and_a_change_to_it_is_checked_afresh(audit):
    assert keys(audit(TICKETS), "H2") == ["outage", "review"]
    assert keys(audit(TICKETS + "tables = ['profile']"), "H2") == ["outage"]
    assert keys(audit(TICKETS + "fields = 'title'"), "H2") == ["review"]
    assert result(audit(TICKETS.replace("OPS", "DEV")), "H2")["status"] == "passed"
    assert result(audit("rules.disabled = ['H2']\n" + TICKETS), "H2")["status"] == "not_checked"


def test_examples_are_matched_by_meaning(audit):
    (finding,) = result(audit(SALARIES, "--models", "small"), "H1")["findings"]
    assert (finding["key"], finding["provenance"]["label"]) == ("boss_pay", "ml_inferred")
    assert result(audit(SALARIES), "H1")["status"] == "not_checked"


def test_a_pattern_can_neither_hang_the_audit_nor_show_part_of_a_secret(audit):
    assert keys(audit(TICKETS.replace(r"\bOPS-\d+", "^(a+)+$")), "H2") == []
    run = audit(TICKETS.replace(r"\bOPS-\d+", "ghp_.{12}"))
    assert keys(run, "H2") == ["shop"] and KEY[4:12] not in run.out


def test_it_is_listed_everywhere_beside_the_users_own(udm, audit, store):
    user_file().parent.mkdir(parents=True)
    user_file().write_text(SALARIES)
    assert "H2 No *ticket* numbers (high, house rule): 2 findings" in audit(TICKETS, "--format", "text").out
    assert r"## H2 No \*ticket\* numbers (high, house rule)" in audit(TICKETS, "--format", "markdown").out
    assert "H2" in {each["ruleId"] for each in audit(TICKETS, "--format", "sarif").json["runs"][0]["results"]}
    assert fromstring(audit(TICKETS, "--format", "junit").out).findall(".//*[@name='H2 No *ticket* numbers']/failure")
    listed = udm("rules", store, "--format", "json").json["rules"]
    assert [each["id"] for each in listed if each["source"] == "house"] == ["H1", "H2"]
    assert "Her manager earns" in udm("rules", "h1").out and "OPS" in udm("rules", store, "H2").out


def test_it_is_dismissed_like_any_other_and_check_obeys_it(udm, audit, store, tmp_path):
    audit(TICKETS)
    change = {"op": "dismiss", "row": "profile/outage", "rule": "H2", "reason": "It is public"}
    (tmp_path / "changes.json").write_text(json.dumps([change]))
    udm("propose", store, tmp_path / "changes.json", "--models", "none")
    udm("approve", store, 1, "--by", "Noor", "--models", "none")
    run = audit(TICKETS)
    assert (keys(run, "H2"), len(result(run, "H2")["dismissed"])) == (["review"], 1)
    assert udm("check", store, "Closed OPS-77", "--models", "none").out.startswith("refused\n  No *ticket* numbers")


async def test_the_app_shows_it(make_workspace):
    store = make_workspace(ROWS[0]).store.path
    store.with_name("udm-tui.toml").write_text(TICKETS.replace("*ticket*", "[b]ticket"))
    async with running(store) as user:
        assert "No [b]ticket numbers  H2" in user.screen


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r"\bOPS-\d+", "(OPS", "house rule 1: pattern must be in RE2's syntax"),
        (r"\bOPS-\d+", "OPS(?=-)", "no lookaround"),
        (r"\bOPS-\d+", "x*", "must need at least one character"),
        (r"\bOPS-\d+", r"\pL{200}", "must be simpler"),
        ("'H2'", "'X1'", "house rule 1: id must be a short name"),
        ("id = 'H2'", "", "house rule 1: id is missing."),
        ("pattern", "patern", "house rule 1: patern is not a setting. Did you mean pattern?"),
        ("pattern =", "like = ['x']\npattern =", "house rule 1 must have either a pattern, or examples"),
        ("pattern =", "fields = ['titel']\npattern =", "fields must be one of key, title"),
        ("pattern =", "tables = ['history']\nfields = ['title']\npattern =", "a field that one of its tables has"),
        ("'high'", "'grave'", "severity must be 'critical'"),
        ("[[house_rules]]", "[house_rules]", "house_rules must be a list"),
        ("[[house_rules]]", TICKETS + "[[house_rules]]", "must each have an id of their own"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_rule_gets_one_message(audit, old, new, message):
    run = audit(TICKETS.replace(old, new))
    assert (run.code, run.err.count("\n")) == (2, 1) and message in run.err and "udm-tui.toml" in run.err
