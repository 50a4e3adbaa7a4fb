"""Hard cases for the judgement rules, in voices unlike the labelled sets', under the default models.

The files have the form of `cases/`. Two more kinds, `missed` and `false alarm`, hold what the rules still get wrong.
"""

from functools import partial
from pathlib import Path

import pytest
import yaml

from tests.rules.casebook import Case

STILL_WRONG = pytest.mark.xfail(strict=True, raises=AssertionError, reason="a known limit")
PROBES = [
    pytest.param(
        Case(rule, kind, name, rows if isinstance(rows, list) else [rows]),
        marks=[STILL_WRONG] if kind in ("missed", "false alarm") else [],
    )
    for path in sorted((Path(__file__).parent / "probes").glob("*.yaml"))
    for rule, kinds in yaml.safe_load(path.read_text(encoding="utf-8")).items()
    for kind, named in kinds.items()
    for name, rows in named.items()
]


@pytest.mark.parametrize("case", PROBES, ids=str)
def test_probe(case, make_workspace, tmp_path):
    workspace, _ = case.open(partial(make_workspace, models="small"), tmp_path)
    workspace.audit.run(only=[case.rule])
    messages = [finding.message for finding in workspace.findings.of_rule(case.rule)]
    assert bool(messages) == (case.kind in ("fail", "missed")), messages
