"""Hard cases for the judgement rules, in voices unlike the labelled sets', under the default models.

The files have the form of `cases/`. Two more kinds, `missed` and `false alarm`, hold what the rules still get wrong.
"""

from pathlib import Path

import pytest
import yaml

from rules.base.settings import Settings
from rules.engine.registry import all_rules
from rules.workspace import Workspace
from store.base.progress import Progress
from store.db.store import Store
from store.model.provenance import OWN_FORMAT, Origin
from store.model.rows import Row
from tests.rules.casebook import CASES, NEED_MODELS, Case, rows_of
from tests.support import NOW, ZONE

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


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    """One for all, since loading the model takes longer than any case."""
    folder = tmp_path_factory.mktemp("probes")
    settings = Settings(models="small", now=NOW, timezone=ZONE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        with Workspace(Store.create(folder / "empty.db"), settings) as workspace:
            workspace.context.models.load()
            if workspace.context.models.tier != "small":
                pytest.skip("--models small cannot be had")
            yield workspace.context


@pytest.mark.parametrize("case", [*PROBES, *(case for case in CASES if case.rule in NEED_MODELS)], ids=str)
def test_probe(case, context):
    rule = all_rules()[case.rule]
    written = (each for row in case.rows for each in rows_of(row))
    rows = [Row(place, table, values, Origin(format=OWN_FORMAT)) for place, (table, values) in enumerate(written, 1)]
    context.rows = {row.id: row for row in rows}
    context.indexes = {kind: kind(context) for kind in rule.needs}
    for index in context.indexes.values():
        index.build(rows, Progress())
    messages = [flag.message for row in rows if rule.applies_to(row) for flag in rule.check_row(row, context)]
    assert bool(messages) == (case.kind in ("fail", "missed")), messages
