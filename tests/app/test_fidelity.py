"""The data-fidelity standard's three tests, and field case 10, against the real screens."""

import json
import re
from datetime import datetime

import pytest
from textual.content import Content

from store.base.visible import one_line
from store.model.tables import TIME_COLUMNS
from tests.app.driving import running
from tests.app.rows import BEES, FLAT, fact
from tests.support import history, profile
from tui.demo.scratch import DATA

SOURCE_ROWS = {row["key"]: row for path in DATA.glob("user_*.json") for row in json.loads(path.read_text())}
HOSTILE = [
    "[superseded] ran daily",
    "see [/notes]",
    "[message_id: 7]",
    ":smile: 10:30:00",
    "size [b or so",
    "[@click=app.quit]go[/]",
    "[/bold] $error {0} \\[x]",
    "养蜜蜂 Пчёлы نحل",
    "bell\a \x1b[2J\x9b31m \u202eevil",
]


def words(text):
    return set(re.findall(r"\w+", text))


def shown_fields(user):
    """The row pane as drawn: each field's name, the text of its value, and its label, which may be the frame's."""
    pane, row, fields, name = user.app.page.fields, user.app.page.rows.row, {}, ""
    captions = dict(zip(("starts", "ends"), row.table.time_columns or (), strict=False))
    captions |= {"zone": "timezone", "cites": "evidence"}
    for block in pane.blocks:
        name = block.lead.plain.strip() or name if block.lead else "summary" if name else row.table.title_column
        text, _ = fields.get(name := captions.get(name, name), ("", None))
        fields[name] = (
            f"{text} {block.columns[0].plain}".strip(),
            (block.note or Content.from_markup(pane.border_subtitle)).plain,
        )
    return fields


async def each_row(user):
    await user.go_to(user.keys[0])
    await user.press("home")
    for _ in user.listed:
        yield user.app.page.rows.row
        await user.press("down")


async def test_every_shown_value_traces_to_its_source():
    async with running(demo=True, unmask=True, size=(240, 60)) as user:
        seen = []
        async for row in each_row(user):
            source = SOURCE_ROWS[row.key]
            fields = shown_fields(user)
            assert fields.pop("from")[0] == f"{row.table.full_name}.json"
            assert fields.keys() == source.keys()
            for name, (text, _) in fields.items():
                if name == "evidence" and source[name]:
                    assert text == " ".join(
                        f"“{each['content']}” …/{each['source'].rpartition('/')[2]}" for each in source[name]
                    )
                elif name in TIME_COLUMNS and source[name]:
                    assert datetime.fromisoformat(text) == datetime.fromisoformat(source[name])
                else:
                    assert text in (source[name], ", ".join(source[name] or ()), json.dumps(source[name]))
                assert words(text) <= words(user.screen)
            seen.append(row.key)
        assert sorted(seen) == sorted(SOURCE_ROWS)


async def test_nothing_is_invented_where_data_is_missing(store_of):
    bare = [
        profile("bare", None, tags=None, evidence=None),
        history("undated", "", None, None),
        profile("bare_too", None),
    ]
    async with running(store_of(*bare)) as user:
        async for row in each_row(user):
            assert {text for name, (text, _) in shown_fields(user).items() if name not in ("key", "from")} <= {
                "null",
                '""',
                "[]",
            }
            assert row.key in user.screen
        for key in "123458":
            await user.press(key)
            assert not re.search(r"(?i)unknown|\bn/a\b|untitled|\bNone\b", user.screen)


async def test_everything_is_labelled():
    async with running(demo=True, size=(240, 60)) as user:
        await user.press("f", "enter")
        async for row in each_row(user):
            for name, (_, label) in shown_fields(user).items():
                assert row.values.get(name) is None or label == str(row.provenance(name))
            line = next(line for line in user.lines if "┃›" in line)
            unusual = re.findall(r" (RAW|ML\+H) ", line)
            assert unusual == (["ML+H"] if row.human_fields else ["RAW"] if row.table == "history" else [])
            assert re.search(r" of \d+ · ML-INFERRED ━", user.screen)
            assert not user.app.page.violations.findings or user.screen.count("DERIVED") == 2
            assert "from: rule" not in user.screen
        for key, expected in {
            "2": "DERIVED",
            "3": "ML-INFERRED",
            "4": "HUMAN-LABELED (Noor",
            "5": "DERIVED",
            "8": "HUMAN",
        }.items():
            await user.press(key)
            assert expected in user.screen


async def test_a_count_that_is_being_worked_out_never_reads_as_zero(store_of):
    async with running(store_of(BEES, FLAT), paused=True) as user:
        assert "✖ … critical" in user.screen
        assert "… to decide" in user.screen
        assert not re.search(r" 0\b(?!%)", user.screen)
        await user.press("ctrl+x")
        await user.until("✖ 0 critical")


@pytest.mark.parametrize("text", HOSTILE)
async def test_stored_text_is_shown_as_text_everywhere(store_of, text):
    rows = [fact(text, text, text, tags=[text]), fact("twin", text, text, tags=[text])]
    expected = one_line(text)
    async with running(store_of(*rows), size=(200, 50)) as user:
        await user.go_to(text)
        for keys in ("", "e", "d", "h", "l", "t", "R", "x", "2", "2m", "1"):
            await user.press(*keys)
            assert expected in user.screen, keys
            assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", user.screen)
            if len(user.app.screen_stack) > 1:
                await user.press("escape")
        await user.press("c", "enter", "4")
        assert expected in user.screen
        user.app.warn(f"Note {text}")
        await user.until(f"Note {expected}")


async def test_damaged_rows_are_findings_and_every_dialog_opens_on_them(store_of):
    damaged = [
        profile(7, ["a", "list"], {"an": "object"}, tags="not, a list", evidence={"source": 1}),
        profile(
            "", "x" * 50_000, tags=[None, 3], evidence=[None, "text", {"source": None, "content": 5}, []], extra=1.5
        ),
        history("bad_times", None, "yesterday", 12),
    ]
    async with running(store_of(*damaged), size=(80, 24)) as user:
        async for _ in each_row(user):
            assert user.app.page.violations.findings
            for key in "erdchlv":
                await user.press(key)
                while len(user.app.screen_stack) > 1:
                    await user.press("escape")
