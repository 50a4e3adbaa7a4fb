"""The audit as SARIF 2.1.0. A row is a logical location; the physical one is the store's file."""

import re
from collections import Counter
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from rules.base.finding import Finding, Severity
from rules.base.rule import Rule
from rules.reports.report import Report
from store.base.visible import one_line
from store.model.rows import Row

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.CRITICAL: "error", Severity.HIGH: "error", Severity.MEDIUM: "warning", Severity.LOW: "note"}
# GitHub refuses a run with more results, and shows no more places of one result.
_MOST_RESULTS = 25_000
_MOST_RELATED = 100


def to_sarif(report: Report) -> dict[str, Any]:
    """Dismissed findings are left out, since GitHub ignores SARIF's suppressions."""
    found = [(finding, index) for index, result in enumerate(report.results) for finding in result.findings]
    found.sort(key=lambda each: (each[0].severity.rank, report.is_known(each[0])))
    seen: Counter[str] = Counter()
    results = [_result(finding, index, report, seen) for finding, index in found[:_MOST_RESULTS]]
    notes = [
        {
            "level": "note",
            "associatedRule": {"id": each.rule.id},
            "message": _message(f"Not checked: {each.reason}", report),
        }
        for each in report.results
        if each.reason
    ]
    if left_out := len(found) - len(results):
        text = f"The {left_out:,} least severe findings are left out, to keep within GitHub's limit. JSON has them all."
        notes.append({"level": "warning", "message": {"text": text}})
    driver = {"name": "udm-tui", "version": version("udm-tui"), "rules": [_rule(each.rule) for each in report.results]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
        "properties": {"benchmark": report.benchmark, "models": report.models, "rows": report.rows},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _message(text: str, report: Report) -> dict[str, str]:
    """Even SARIF's plain text has links, as [text](target), and placeholders, as {0}."""
    plain = re.sub(r"[\\\[\]]", r"\\\g<0>", one_line(report.lens.text(text)))
    return {"text": plain.replace("{", "{{").replace("}", "}}")}


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "name": "".join(word.capitalize() for word in re.findall(r"\w+", rule.title)),
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.fix},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"severity": rule.severity.value, "extension": not rule.is_benchmark},
    }


def _location(row: Row | None, report: Report) -> dict[str, Any]:
    file = {"artifactLocation": {"uri": quote(report.store_path)}, "region": {"startLine": 1}}
    named = [{"name": one_line(row.key), "fullyQualifiedName": one_line(row.name), "kind": "object"}] if row else []
    return {"physicalLocation": file, "logicalLocations": named}


def _result(finding: Finding, rule_index: int, report: Report, seen: Counter[str]) -> dict[str, Any]:
    seen[fingerprint := finding.fingerprint] += 1
    where = f"{finding.row.name}: " if finding.row else ""
    result = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(f"{where}{finding.message} Fix: {finding.fix}", report),
        "locations": [_location(finding.row, report)],
        "relatedLocations": [
            {"id": at, **_location(row, report)} for at, row in enumerate(finding.related[:_MOST_RELATED])
        ],
        # A store has no lines, so GitHub can tell results apart only by this hash. Rows that share a key are numbered.
        "partialFingerprints": {
            "primaryLocationLineHash": f"{fingerprint}:{seen[fingerprint]}",
            "udmFinding/v1": fingerprint,
        },
        "properties": {"certainty": finding.flag.certainty, "provenance": finding.provenance.to_json()},
    }
    if report.baseline is not None:
        result["baselineState"] = "unchanged" if report.is_known(finding) else "new"
    return result
