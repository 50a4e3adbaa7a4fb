import csv
import json
import stat
import tempfile
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from store.base.errors import UdmError
from store.base.jsontext import digest
from store.db.store import Store
from store.formats.exporting import ExportFormat, export
from store.formats.importing import import_paths
from store.ledger.changes import Edit, SetScope
from store.model.provenance import HumanLabel, Label, Origin
from store.model.rows import Row, RowChange
from store.model.scope import Scope
from store.model.tables import Table
from tests.files.samples import PROFILE, ROWS, SEEDED, bring, memory, read, send, values_in, write
from tests.support import FITTING, NOOR, decide, profile

AWKWARD = ["", " ", "=1+1", "'", "''", "'=x", "-1", "007", "TRUE", "null", "[]", "{}", '["a"]', "{a,b}", "\r\n", "\0"]
AWKWARD += [
    "03/04/2026",
    "2026-03-05 08:00:00+00",
    "2026-03-05T08:00:00Z",
    "[object Object]",
    "\ud83d",
    "\ufeff",
    "key",
]
TEXT = st.sampled_from(AWKWARD) | st.text(max_size=8) | st.text("'\",;=1 \r\n", max_size=5)
VALUE = st.recursive(
    TEXT | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
EXTRA = st.sampled_from(["idx", "Title", " key", "", "=sum", "start_ts", "id", "memory", "a,b", "a\nb"])
ORIGIN = st.builds(
    Origin, st.sampled_from([Label.RAW, Label.ML_INFERRED]), TEXT, model=st.none() | TEXT, record=VALUE
) | st.builds(Origin, format=st.just("mem0"), original_id=TEXT, owner=TEXT, confidence=st.floats(0, 1))


@st.composite
def stored_rows(draw):
    rows = []
    for row_id in range(1, draw(st.integers(1, 6))):
        table = draw(st.sampled_from(Table))
        values = draw(st.fixed_dictionaries({}, optional=dict.fromkeys(table.columns, TEXT | VALUE)))
        values |= draw(st.dictionaries(EXTRA, VALUE, max_size=2))
        labelled = [name for name in values if draw(st.booleans())]
        labels = {name: HumanLabel(digest(values[name]), "Noor", "2027-05-01") for name in labelled}
        rows.append(Row(row_id, table, values, draw(ORIGIN), labels, draw(st.none() | st.just(Scope("team", "acme")))))
    return sorted(rows, key=lambda row: list(Table).index(row.table))


def everything(rows):
    """As JSON, where 1, 1.0 and true differ."""
    listed = [row.to_json() | {"id": None} for table in Table for row in rows if row.table is table]
    return json.dumps(listed, sort_keys=True, indent=1)


@pytest.mark.parametrize("format", ["json", "csv"])
@settings(SEEDED, max_examples=50)
@given(rows=stored_rows())
def test_export_then_import_loses_nothing(format, rows):
    with (
        tempfile.TemporaryDirectory() as name,
        Store.create(Path(name, "a")) as one,
        Store.create(Path(name, "b")) as two,
    ):
        with one.writing() as transaction:
            transaction.record("import", NOOR, rows=[RowChange(None, row) for row in rows])
        export(one, Path(name, "out"), format)
        import_paths(two, [Path(name, "out")], NOOR)
        assert everything(two.memory.all_rows()) == everything(rows)
        assert import_paths(two, [Path(name, "out")], NOOR).entry is None


def test_csv_cells_stay_text_even_without_provenance(make_workspace, tmp_path):
    risky = ["=HYPERLINK(1)", "+1", "-2", "@x", "\t=1", " =1", "＝1", "007", "1e5", "3/4", "5 March", "TRUE", "'quoted"]
    rows = [profile(f"k{number}", title, "") for number, title in enumerate([*risky, "Plain; text", "3 hives"])]
    send(make_workspace(*rows), tmp_path / "out", "csv")
    (tmp_path / "out/provenance.json").unlink()
    with (path := tmp_path / f"out/{PROFILE}.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [line["title"] for line in csv.DictReader(file)] == [f"'{each}" for each in risky] + [
            "Plain; text",
            "3 hives",
        ]
    assert values_in(read(path)) == [values for _, values in rows]


def test_a_csv_edited_in_a_spreadsheet_comes_back_with_only_that_change(make_workspace, tmp_path):
    workspace = make_workspace(profile("a", "=1", tags=["x"]), profile("b", "007"))
    send(workspace, tmp_path / "out", "csv")
    with (path := tmp_path / f"out/{PROFILE}.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.reader(file))
    lines[2][2] = "Typed in"
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows(lines)
    assert [(change.row.key, change.fields) for change in bring(workspace, path).rows.changed] == [("b", ["summary"])]


@pytest.fixture
def exported(make_workspace, tmp_path):
    workspace = make_workspace(*ROWS)
    decide(workspace, Edit(workspace.find("profile/hives").id, {"title": "Three hives", "summary": "Mine"}))
    send(workspace, tmp_path / "out", "json")
    return tmp_path / "out"


def test_a_value_changed_after_the_export_loses_its_label(make_workspace, exported):
    path = exported / f"{PROFILE}.json"
    path.write_text(path.read_text().replace("Three hives", "Forged"))
    summary = bring(workspace := make_workspace(), path)
    row = workspace.find("profile/hives")
    assert (row.title, row.human_fields, row.overwritten_fields) == ("Forged", ["summary"], [])
    assert "1 value changed since the export" in summary.warnings[0]


def test_an_origin_cannot_claim_to_be_human(exported):
    path = exported / "provenance.json"
    path.write_text(path.read_text().replace('"ml_inferred"', '"human_labeled"'))
    with pytest.raises(UdmError, match=r"provenance\.json is damaged at row 1 .*origin\.label"):
        read(exported)


def test_another_programs_provenance_file_is_no_concern(exported):
    write(exported, "provenance.json", "not even JSON")
    assert len(read(exported).rows) == len(ROWS)


@pytest.mark.parametrize("format", ["json", "csv"])
def test_importing_an_export_into_its_own_store_changes_nothing(make_workspace, tmp_path, format):
    bring(
        workspace := make_workspace(),
        write(tmp_path, "a.json", [memory("m-1", "Swims")]),
        FITTING / "duplicates/summaries-1",
    )
    decide(
        workspace, *(Edit(row.id, {"key": f"new_{row.id}"}) for row in workspace.rows()[:: len(workspace.rows()) - 1])
    )
    send(workspace, tmp_path / "out", format)
    assert bring(workspace, tmp_path / "out").entry is None


@pytest.mark.parametrize("format", get_args(ExportFormat))
def test_exports_are_private_in_scope_and_unmasked(make_workspace, udm, tmp_path, format):
    secret = "SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K"
    workspace = make_workspace(profile("shared", "A"), profile("kept_back", "B"))
    decide(workspace, SetScope(1, Scope("team")))
    decide(workspace, Edit(1, {"title": secret}), Edit(2, {"title": "For nobody"}))
    before, out = workspace.store.path.read_bytes(), tmp_path / "out"
    run = udm("export", workspace.store.path, "--to", out, "--format", format, "--scope", "team", "--readonly")
    assert (run.code, workspace.store.path.read_bytes()) == (0, before)
    assert "1 row outside the scope" in run.err
    assert all(str(path) in run.out for path in out.iterdir())
    assert {stat.S_IMODE(path.stat().st_mode) for path in (out, *out.iterdir())} == {0o700, 0o600}
    text = "".join(path.read_text() for path in out.iterdir())
    assert ("kept_back" in text, "For nobody" in text, secret in text) == (False, False, format != "extraction")


def test_approved_extraction_goes_out_and_can_be_read_again(udm, tmp_path):
    store, out = tmp_path / "m.db", tmp_path / "out"
    udm("import", store, FITTING / "factoids/first")
    udm("approve", store, "1", "--by", "Noor", "--models", "none")
    summary = udm("export", store, "--to", out, "--format", "extraction", "--summary", "json").json
    assert summary["profileFields"] + summary["factoids"] == len(read(out).drafts) == 1


def test_a_target_that_cannot_be_written_gives_a_message(make_workspace, udm, tmp_path):
    store = make_workspace(*ROWS).store.path
    (tmp_path / "out/provenance.json").mkdir(parents=True)
    for target in (store, tmp_path / "out"):
        run = udm("export", store, "--to", target)
        assert (run.code, run.err.count("\n")) == (2, 1)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["provenance.json"]


def test_a_script_that_asks_for_json_gets_a_json_summary(make_workspace, udm, tmp_path):
    exporting = ("export", make_workspace(*ROWS).store.path, "--to", tmp_path / "out")
    assert udm(*exporting, "--format", "json").json == udm(*exporting, "--summary", "json").json
    assert udm(*exporting).out.startswith("Wrote")
