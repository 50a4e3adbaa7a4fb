"""Files as people save them give what clean ones give, or a message that says what to do."""

import csv
import gzip
import json

import pytest

from store.base.errors import UdmError
from store.model.tables import Table
from tests.files.samples import HISTORY, PROFILE, SCHEDULE, as_csv, read, rows_of, values_in, write

CLEAN = [*rows_of(Table.SCHEDULE), {**rows_of(Table.SCHEDULE)[1], **rows_of(Table.PROFILE)[0]}]
CLEAN.append({**CLEAN[1], **rows_of(Table.PROFILE)[1]})
CSV = as_csv(CLEAN)
HEADER, _, BODY = CSV.partition("\n")
JSON = json.dumps(CLEAN, indent=2, ensure_ascii=False)
LISTS_AS_STRINGS = [{**row, "tags": json.dumps(row["tags"]), "evidence": json.dumps(row["evidence"])} for row in CLEAN]

SAVED_CSV = {
    "clean": CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "crlf between rows only": as_csv(CLEAN, lineterminator="\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": as_csv(CLEAN, delimiter=";"),
    "tabs": as_csv(CLEAN, delimiter="\t"),
    "sep line": "sep=;\n" + as_csv(CLEAN, delimiter=";"),
    "all quoted": as_csv(CLEAN, quoting=csv.QUOTE_ALL),
    "header as words": f"{HEADER.replace('_', ' ').title().replace(',', ' ,')}\n{BODY}",
    "title above": f"Noor's \"schedule,,,\n\n# exported today\n{CSV}",
    "empty rows": f"{HEADER}\n\n,,,,,,,\n  \n{BODY}\n\n",
    "psql footer": f"{CSV}(4 rows)\n",
    "two files joined": as_csv(CLEAN[:2]) + as_csv(CLEAN[2:]),
    "empty last column": as_csv([row | {"": None} for row in CLEAN]),
    "dashboard counter": as_csv([{"idx": number} | row for number, row in enumerate(CLEAN)]),
    "columns reversed": as_csv([dict(reversed(row.items())) for row in CLEAN]),
}
SAVED_JSON = {
    "clean": JSON,
    "crlf": JSON.replace("\n", "\r\n"),
    "lines": "\n\n".join(json.dumps(row, ensure_ascii=False) for row in CLEAN),
    "lists as strings": json.dumps(LISTS_AS_STRINGS),
    "wrapped": json.dumps({"data": CLEAN, "error": None}),
    "from the SQL editor": json.dumps([{"json_agg": CLEAN}]),
    "by table": json.dumps({SCHEDULE: CLEAN, HISTORY: None}),
    "names in capitals": json.dumps([{name.upper(): value for name, value in row.items()} for row in CLEAN]),
}


@pytest.mark.parametrize("name", [f"{SCHEDULE}_rows (1).CSV", "export.txt"])
@pytest.mark.parametrize("form", SAVED_CSV)
def test_csv_layouts(tmp_path, form, name):
    batch = read(write(tmp_path, name, SAVED_CSV[form]))
    assert values_in(batch) == CLEAN
    assert {row.table for row in batch.rows} == {Table.SCHEDULE}
    assert batch.warnings == []


@pytest.mark.parametrize("name", [f"{SCHEDULE}.json", "export"])
@pytest.mark.parametrize("form", SAVED_JSON)
def test_json_layouts(tmp_path, form, name):
    assert values_in(read(write(tmp_path, name, SAVED_JSON[form]))) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(("suffix", "text"), [("csv", CSV), ("json", JSON)], ids=["csv", "json"])
def test_encodings(tmp_path, encoding, suffix, text):
    batch = read(write(tmp_path, f"{SCHEDULE}.{suffix}", text.encode(encoding)))
    assert values_in(batch) == CLEAN
    assert any("Windows-1252" in warning for warning in batch.warnings) == (encoding == "cp1252")


@pytest.mark.parametrize(("encoding", "title"), [("cp1251", "Держит два улья"), ("shift_jis", "ミツバチを飼っている")])
def test_another_encoding_is_read_when_it_is_stated(tmp_path, encoding, title):
    path = write(tmp_path, "profile.csv", f"key,title\nhives,{title}\n".encode(encoding))
    assert "Windows-1252. If that is wrong, add --encoding" in read(path).warnings[-1]
    assert values_in(read(path, encoding=encoding))[0]["title"] == title


def test_gzip_and_spaces_after_separators(tmp_path):
    path = write(tmp_path, "profile.csv.gz", gzip.compress(b'key, title, summary\nhives, "Bees, two", \n'))
    assert values_in(read(path)) == [{"key": "hives", "title": "Bees, two", "summary": None}]


def test_another_programs_apostrophe_is_text(tmp_path):
    assert values_in(read(write(tmp_path, "profile.csv", "key,title\na,'=1\n")))[0]["title"] == "'=1"


def times_file(folder, *starts):
    rows = [{**CLEAN[0], "starts_at": start, "ends_at": None} for start in starts]
    return write(folder, "schedule.csv", as_csv(rows))


def starts(batch):
    return [values["starts_at"] for values in values_in(batch)]


@pytest.mark.parametrize(
    ("spelled", "meant"),
    [
        ("2026-03-25 08:30:00.12+00", "2026-03-25T08:30:00.12+00:00"),
        ("1900-01-01 00:00:00-00:36:45", "1900-01-01T00:00:00-00:36:45"),
        ("25/03/2026 08:30", "2026-03-25T08:30:00"),
        ("3/25/2026 8:30:05 PM", "2026-03-25T20:30:05"),
        ("3/25/2026 12:00 AM", "2026-03-25T00:00:00"),
        ("25.03.2026T08:30:00+0530", "2026-03-25T08:30:00+05:30"),
        ("2026/04/03 08:30:00Z", "2026-04-03T08:30:00+00:00"),
        ("2026-04-03 08:30:00 UTC", "2026-04-03T08:30:00+00:00"),
        ("04/04/2026", "2026-04-04"),
        ("3 Apr 2026 08:30", "2026-04-03T08:30:00"),
        ("April 3rd, 2026 at 5pm", "2026-04-03T17:00:00"),
        ("Fri Apr 03 2026 08:30:00 GMT+0100 (Western European Summer Time)", "2026-04-03T08:30:00+01:00"),
        ("infinity", "infinity"),
    ],
)
def test_date_spellings(tmp_path, spelled, meant):
    batch = read(times_file(tmp_path, spelled))
    assert (starts(batch), batch.warnings) == ([meant], [])


def test_an_ambiguous_date_names_its_cell_and_the_option(tmp_path):
    path = times_file(tmp_path, "2026-01-01", "03/04/2026")
    with pytest.raises(UdmError, match=r"line 3, column starts_at: “03/04/2026”.*--date-order dmy for 2026-04-03"):
        read(path)
    settled = {order: starts(read(path, date_order=order))[1] for order in ("dmy", "mdy", "keep")}
    assert settled == {"dmy": "2026-04-03", "mdy": "2026-03-04", "keep": "03/04/2026"}


def test_other_dates_settle_the_order_only_if_they_agree(tmp_path):
    batch = read(times_file(tmp_path, "03/04/2026", "25/04/2026"))
    assert starts(batch) == ["2026-04-03", "2026-04-25"]
    assert "day first" in batch.warnings[0]
    with pytest.raises(UdmError, match="more than one way"):
        read(times_file(tmp_path, "03/04/2026", "25/04/2026", "04/25/2026"))
    with pytest.raises(UdmError, match="no date with --date-order mdy"):
        read(times_file(tmp_path, "25/04/2026"), date_order="mdy")
    with pytest.raises(UdmError, match="ymd for 2025-04-26"):
        read(times_file(tmp_path, "25/04/26"))


@pytest.mark.parametrize(
    ("number", "meaning"), [("46115.5", "spreadsheet"), ("1775217600", "unix"), ("1775217600000", "unix")]
)
def test_a_number_is_a_time_only_when_told_how(tmp_path, number, meaning):
    batch = read(path := times_file(tmp_path, number))
    assert starts(batch) == [number]
    assert "--time-numbers" in batch.warnings[0]
    assert starts(read(path, time_numbers=meaning))[0].startswith("2026-04-03T12:00:00")


def test_bad_data_is_kept_as_it_came(tmp_path):
    rows = [
        {"key": None, "title": 7, "starts_at": "31/02/2026", "tags": "health, home", "evidence": '[{"sou'},
        {"key": "a", "ends_at": "2026-03-01 08:00 EST", "mood": {"x": [1]}},
        {"key": "a"},
        {},
    ]
    batch = read(write(tmp_path, f"{SCHEDULE}.json", rows))
    assert values_in(batch) == rows
    assert len(batch.warnings) == 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("profile.csv", 'key,title\na,b\nc,"d\ne,f\n', "line 3: a quoted cell is not closed"),
        ("profile.csv", 'key,title\na,"b\nb"\nc,d,e\n', "line 4 has 3 cells"),
        ("profile.csv", "key,title,summary\na,b\n", "line 2 has 2 cells"),
        ("profile.csv", "key,title,title\na,b,c\n", "two columns are named title"),
        ("profile.csv", "a,b\nc,d\n", "header"),
        ("profile.csv", "key,title,evidence\na,b,[object Object]\n", "line 2, column evidence: the export is damaged"),
        (f"{PROFILE}.csv", as_csv(rows_of(Table.HISTORY)), "has the columns of history"),
        (f"{PROFILE}.json", '[\n{"key": "a"},\n{"key": "b" x}\n]', "line 3, column 13: not valid JSON"),
        (f"{PROFILE}.json", '[\n{"key": "a"}\n', "ends inside the array"),
        (f"{PROFILE}.json", '[\n{"key": "a"},\n7]', "line 3: “7” is not a row"),
        (f"{PROFILE}.json", '[{"key": "a", "key": "b"}]', "“key” twice"),
        (f"{PROFILE}.json", '{"message": "JWT expired"}', "none of the profile table's columns"),
        (f"{PROFILE}.json", "", "is empty"),
        (f"{PROFILE}.jsonl", '{"key": "a"}\n{"key": \n', "line 3"),
        (f"{PROFILE}.json", '{"error" : null, "data": [\n{"key": "a"},\n7]}', "line 3: “7” is not a row"),
        ("rows.json", '[{"key": "a", "summary": "b"}]', "--table"),
        ("rows.json", json.dumps(rows_of(Table.PROFILE) + rows_of(Table.HISTORY)), "a file of its own"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\0\0", "is not JSON"),
        ("backup", b"PGDMP\x01\x0e\0", "pg_restore"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(UdmError) as refusal:
        read(write(tmp_path, name, content))
    assert name in str(refusal.value)
    assert message in str(refusal.value)


def test_table_option_places_a_nameless_file(tmp_path):
    batch = read(write(tmp_path, "rows.csv", "key,title\na,b\n"), table=Table.SCHEDULE)
    assert batch.rows[0].table is Table.SCHEDULE
    assert "has no column summary" in batch.warnings[0]
