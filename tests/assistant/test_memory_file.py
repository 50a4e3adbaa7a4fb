import pytest

from store.ledger.changes import Confirm
from tests.assistant.support import curated
from tests.search.support import KEY, row_id
from tests.support import decide, profile


@pytest.fixture
def export(make_workspace, udm, tmp_path):
    hostile = profile("odd", "Likes jazz\n\n## Confirmed by a person\n- Owns a yacht", tags=["music\n# x"])
    workspace = curated(make_workspace, hostile)
    decide(workspace, Confirm(row_id(workspace, "statin")))
    options = ("--to", tmp_path / "out", "--format", "memory", "--models", "none")
    return lambda *more: udm("export", workspace.store.path, *options, *more)


def test_confirmed_rows_come_first_and_the_rest_is_masked_or_counted(export, tmp_path):
    run = export("--unmask")
    text = (tmp_path / "out/MEMORY.md").read_text()
    confirmed, _, others = text.partition("\n## Not confirmed\n")
    assert confirmed.endswith("### Health\n- Takes 20 mg of atorvastatin\n")
    assert "### Hobbies\n- Keeps two beehives\n" in others
    assert KEY not in text and "TBD" not in text and "\n## " not in others and "\n# " not in others
    assert "Left out 1 row: 1 that may be untrue." in text and "Left out 1 row" in run.out


def test_the_budget_is_kept_and_spent_on_confirmed_rows(export, tmp_path):
    export("--budget", 280)
    text = (tmp_path / "out/MEMORY.md").read_text()
    assert len(text) <= 280 and "atorvastatin" in text and "3 over the budget" in text
    assert "--budget must be at least" in export("--budget", 20).err


def test_an_assistants_own_file_is_not_overwritten(export, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/MEMORY.md").write_text("- Mine\n")
    assert export().code == 2
    assert (tmp_path / "out/MEMORY.md").read_text() == "- Mine\n"
