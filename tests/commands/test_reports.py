"""The audit for CI: Markdown, SARIF, JUnit and baselines."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt

from store.ledger.changes import Dismiss
from tests.app.rows import AFRAID, REVERSED_CLASS, SCARED, SECRET, SHOP, fact
from tests.commands.test_core import JSON, QUICK
from tests.postgres import unavailable
from tests.support import decide, fill, profile

NASTY = "@noor #12 | [x](https://example.com) <b>&amp; `a` {0} ]]> \x1b\uffff\n# head"


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(REVERSED_CLASS, SHOP, SCARED, AFRAID, fact(NASTY, "Thing", evidence=[], tags=[NASTY]))


def assert_inert(markdown):
    blocks = MarkdownIt("gfm-like", {"linkify": False}).parse(markdown)
    tokens = [child for token in blocks for child in token.children or ()]
    assert not {"link_open", "html_inline", "image"} & {token.type for token in tokens}
    prose = " ".join(token.content for token in tokens if token.type == "text")
    assert not any(live in prose for live in ("@noor", "#12", "://example"))
    return blocks


def test_markdown_is_grouped_by_rule_and_stored_text_is_inert(udm, workspace):
    markdown = udm("--readonly", workspace.store.path, "--format", "markdown", *QUICK).out
    audit = udm("--readonly", workspace.store.path, *JSON, *QUICK).json
    types = [token.type for token in assert_inert(markdown)]
    failed = [rule for rule in audit["rules"] if rule["findings"]]
    assert (types.count("table_open"), types.count("td_open")) == (
        len(failed),
        5 * sum(len(rule["findings"]) for rule in failed),
    )
    assert markdown.index("## 5.4") < markdown.index("## 6.1")
    assert "@noor" in markdown
    assert SECRET not in markdown


def test_junit_has_a_case_per_rule(udm, workspace):
    root = ElementTree.fromstring(udm("--readonly", workspace.store.path, "--format", "junit", *QUICK).out)
    cases = {case.get("name").split()[0]: case for case in root.iter("testcase")}
    assert (len(cases), int(root.get("failures"))) == (57, len(root.findall(".//failure")))
    assert "<b>&amp;" in cases["6.1"].find("failure").text
    assert (cases["6.4"][0].tag, len(cases["1.3"])) == ("skipped", 0)


@pytest.fixture
def sarif(udm, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "before.json").write_text(udm("--readonly", workspace.store.path, *JSON, *QUICK).out)
    decide(workspace, Dismiss(1, "5.4", "as printed"))
    fill(workspace.store, [profile("owns_kayak", "Owns a kayak")])
    return udm("--readonly", workspace.store.path, "--format", "sarif", "--baseline", "before.json", *QUICK).json


def test_sarif_marks_what_is_new_and_leaves_out_what_was_dismissed(sarif):
    (run,) = sarif["runs"]
    assert all(run["tool"]["driver"]["rules"][each["ruleIndex"]]["id"] == each["ruleId"] for each in run["results"])
    by_row = {
        (each["ruleId"], place["name"]): each
        for each in run["results"]
        for place in each["locations"][0]["logicalLocations"]
    }
    assert (by_row["6.1", "owns_kayak"]["baselineState"], by_row["X1", "honey_shop"]["baselineState"]) == (
        "new",
        "unchanged",
    )
    assert ("5.4", "pottery_class") not in by_row
    messages = " ".join(each["message"]["text"] for each in run["results"])
    assert "\\[x\\](" in messages
    assert "{{0}}" in messages


def test_reports_keep_within_what_github_takes(udm, make_workspace, monkeypatch):
    monkeypatch.setattr("rules.reports.sarif._MOST_RESULTS", 50)
    monkeypatch.setattr("rules.reports.markdown._MOST_BYTES", 20_000)
    rows = [fact(f"hobby_{number // 2}", f"Hobby {number} 🐝", evidence=[]) for number in range(60)]
    store = make_workspace(*rows, REVERSED_CLASS).store.path
    (run,) = udm("--readonly", store, "--format", "sarif", *QUICK).json["runs"]
    assert len({each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]}) == 50
    assert {each["level"] for each in run["results"]} == {"error"}
    assert "left out" in run["invocations"][0]["toolExecutionNotifications"][-1]["message"]["text"]
    markdown = udm("--readonly", store, "--format", "markdown", *QUICK).out
    assert 15_000 < len(markdown.encode()) <= 20_001
    assert all(part in markdown for part in ("pottery", "more, which `--format json` lists", "## Passed"))


def test_sarif_validates_against_its_schema(sarif):
    if not (schema := os.environ.get("UDM_SARIF_SCHEMA")):
        unavailable("sarif", "UDM_SARIF_SCHEMA does not name the file of the SARIF 2.1.0 schema")
    rules = json.loads(Path(schema).read_text())
    jsonschema.validate(sarif, rules)
    del sarif["runs"][0]["results"][0]["message"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(sarif, rules)


def test_a_baseline_fails_only_on_new_findings_even_after_a_fresh_import(udm, make_workspace, tmp_path):
    def audit(*rows, args=("--baseline", tmp_path / "baseline.json")):
        return udm("--readonly", make_workspace(*rows).store.path, *JSON, *QUICK, *args)

    (tmp_path / "baseline.json").write_text(audit(SCARED, REVERSED_CLASS, args=()).out)
    assert audit(REVERSED_CLASS, AFRAID).code == 0
    run = audit(SHOP, REVERSED_CLASS)
    new = [
        finding["rule"]
        for rule in run.json["rules"]
        for finding in rule["findings"]
        if finding["new"] and finding["key"]
    ]
    assert (run.code, "X1" in new, "5.4" in new) == (1, True, False)
