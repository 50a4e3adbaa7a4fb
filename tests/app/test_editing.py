"""Each way of changing a row by hand, from its key to the file."""

import sqlite3
import sys
from contextlib import closing

from store.db.store import Store
from store.ledger.log import reading
from tests.app.driving import running
from tests.app.rows import BEES, FLAT, REVERSED_CLASS, SECRET, SHOP, fact


def stored(path, address):
    with Store(path, readonly=True) as store:
        return store.memory.find(address)


def actions(path):
    with Store(path, readonly=True) as store:
        return [(entry.action, entry.by, entry.channel) for entry in reading.entries(store)][1:]


async def test_an_edit_is_previewed_then_labelled_and_logged(store_of):
    path = store_of(BEES)
    async with running(path) as user:
        await user.press("e")
        await user.retype("Keeps three beehives")
        await user.press("enter")
        assert "- Keeps two beehives" in user.screen
        assert "+ Keeps three beehives" in user.screen
        assert actions(path) == []
        await user.press("enter")
        assert "HUMAN-LABELED (Noor" in user.screen
    row = stored(path, "profile/keeps_bees")
    assert (row.title, row.human_fields) == ("Keeps three beehives", ["title"])
    assert actions(path) == [("edit", "Noor", "app")]


async def test_going_back_writes_nothing_and_asks_before_it_discards(store_of):
    path = store_of(BEES)
    before = path.read_bytes()
    async with running(path) as user:
        await user.press("e")
        await user.type(" now")
        await user.press("ctrl+c")
        assert "ctrl+c again to discard" in user.screen
        await user.press("enter", "escape", "escape")
        assert "again to discard" in user.screen
        await user.press("escape")
        assert "Edit profile" not in user.screen
    assert path.read_bytes() == before


async def test_the_form_names_what_is_wrong_and_reads_times_in_the_rows_zone(store_of):
    path = store_of(REVERSED_CLASS)
    async with running(path) as user:
        await user.press("e", "tab", "tab", "tab")
        await user.retype("soon")
        await user.press("enter")
        assert "✖ must be a time" in user.screen
        await user.retype("2027-05-11 19:00")
        await user.press("enter")
        assert "✖ must be after starts_at" in user.screen
        await user.retype("21:00")
        await user.press("enter")
        assert "Clears" in user.screen
        assert "5.4 pottery_class" in user.screen
        await user.press("enter")
    assert stored(path, "schedule/pottery_class").values["ends_at"] == "2027-05-11T21:00:00+01:00"


async def test_the_preview_names_the_violations_that_a_change_causes(store_of):
    async with running(store_of(BEES, FLAT)) as user:
        await user.go_to("keeps_bees")
        await user.press("d")
        assert "Causes 1 violation" in user.screen
        assert "8.1 rents_flat" in user.screen


async def test_add_rename_move_confirm_and_delete(store_of):
    path = store_of(BEES, FLAT)
    async with running(path) as user:
        await user.press("a", "enter")
        await user.type("Plays the viola")
        await user.press("enter")
        assert "6.1" not in user.screen
        await user.press("enter")
        assert not user.app.summary.rules["6.1"].open
        assert user.row("profile/plays_viola").human_fields == ["key", "title"]
        assert user.app.page.rows.row.key == "plays_viola"

        await user.go_to("keeps_bees")
        await user.press("R")
        await user.retype("keeps_hives")
        await user.press("enter", "enter")
        assert user.row("profile/rents_flat").summary.endswith("See also: keeps_hives")

        await user.go_to("plays_viola")
        await user.press("m", "enter", "enter")
        assert user.row("schedule/plays_viola").title == "Plays the viola"

        await user.go_to("rents_flat")
        await user.press("c", "enter")
        assert set(user.row("profile/rents_flat").human_fields) == FLAT[1].keys()

        await user.go_to("plays_viola")
        await user.press("d", "enter")
        assert user.keys == ["keeps_hives", "rents_flat"]
    assert [action for action, *_ in actions(path)] == ["add", "edit", "move", "confirm", "delete"]


async def test_retag_edit_and_move_take_all_marked_rows(store_of):
    path = store_of(BEES, FLAT, fact("owns_kayak", "Owns a red kayak"))
    async with running(path) as user:
        await user.go_to("keeps_bees")
        await user.type_at_once("space", "space", "#", *"lisbon", "tab", *"home", "enter", "enter")
        assert [row.tags for row in user.app.workspace.rows()] == [["lisbon"], ["lisbon"], ["home"]]
        await user.type_at_once("*", "e", *"summ", "enter", *"Since May.", "enter", "enter")
        assert {row.summary for row in user.app.workspace.rows()} == {"Since May."}
        await user.press("*", "m", "enter", "enter")
        assert {row.table for row in user.app.workspace.rows()} == {"schedule"}
    assert len(actions(path)) == 3


async def test_a_move_that_lacks_a_fact_opens_the_form_there(store_of):
    async with running(store_of(BEES)) as user:
        await user.press("m", "down", "enter")
        assert "✖ must not be empty" in user.screen
        await user.type("2027-04-01 09:00")
        await user.press("tab")
        await user.type("2027-04-01 10:00")
        await user.press("enter", "enter")
        assert user.row("history/keeps_bees").title == "Keeps two beehives. On an allotment in Marvila."


async def test_rows_with_a_blank_or_repeated_key_can_be_repaired(store_of):
    rows = (fact(None, "Rows on the Tagus"), fact("twin", "Has a twin in Faro"), fact("twin", "Owns a red kayak"))
    async with running(store_of(*rows)) as user:
        assert "profile/@1" in user.screen
        while user.app.summary.rules["1.1"].open:
            await user.click("Key present")
            await user.press("f", "enter")
        assert len(set(filter(None, user.keys))) == 3


async def test_editing_beside_a_mask_keeps_the_secret_and_never_saves_the_mask(store_of):
    path = store_of(SHOP)
    async with running(path) as user:
        await user.press("e", "tab")
        await user.type(" Still in use.")
        assert SECRET not in user.screen
        await user.press("enter")
        assert SECRET not in user.screen
        await user.press("enter", "S")
        assert SECRET in user.screen
    assert stored(path, "profile/honey_shop").summary == f"{SHOP[1]['summary']} Still in use."


async def test_a_password_known_only_by_its_title_is_masked_everywhere(store_of):
    rows = [fact(key, "Wi-Fi password", "plum-Kettle-4711") for key in ("wifi", "wifi_too")]
    async with running(store_of(*rows)) as user:
        for keys in ("e", "d", "r", "l", "2", "m"):
            await user.press(keys)
            assert "Kettle" not in user.screen, keys
            if len(user.app.screen_stack) > 1:
                await user.press("escape")


async def test_control_characters_and_line_breaks_survive_the_form(store_of):
    path = store_of(fact("odd_title", "Red \x1b[31m\nand\ttabbed"))
    async with running(path) as user:
        await user.press("e")
        await user.type("!")
        await user.press("enter", "enter")
    assert stored(path, "profile/odd_title").title == "Red \x1b[31m\nand\ttabbed!"


def use_editor(monkeypatch, tmp_path, replacing):
    script = tmp_path / "editor.py"
    script.write_text(
        "import sys, pathlib\n"
        "file = pathlib.Path(sys.argv[1])\n"
        f"assert {SECRET!r} not in file.read_text() and file.stat().st_mode & 0o077 == 0\n"
        f"file.write_text(file.read_text().replace(*{replacing!r}))\n"
    )
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", f"{sys.executable} {script}")


async def test_the_editor_gets_a_private_masked_copy(store_of, monkeypatch, tmp_path):
    path = store_of(SHOP)
    use_editor(monkeypatch, tmp_path, ("in spring", "in May"))
    async with running(path) as user:
        await user.press("E", "enter")
    assert stored(path, "profile/honey_shop").summary == f"Set up with SHOP_API_KEY={SECRET} in May."


async def test_broken_json_from_the_editor_can_be_edited_again(store_of, monkeypatch, tmp_path):
    path = store_of(BEES)
    use_editor(monkeypatch, tmp_path, ('Marvila."', "Beato."))
    async with running(path) as user:
        await user.press("E")
        assert "not valid JSON" in user.screen
        use_editor(monkeypatch, tmp_path, ("Beato.", 'Beato."'))
        await user.press("enter", "enter")
    assert stored(path, "profile/keeps_bees").summary == "On an allotment in Beato."


async def test_typed_text_survives_a_failed_write(store_of):
    path = store_of(BEES)
    async with running(path) as user:
        await user.press("e")
        await user.type(" and a swarm")
        await user.press("enter")
        with closing(sqlite3.connect(path, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            await user.press("enter")
            assert "locked" in user.screen
        await user.press("escape")
        assert "Keeps two beehives and a swarm" in user.screen
        await user.press("enter", "enter")
    assert stored(path, "profile/keeps_bees").title == "Keeps two beehives and a swarm"


async def test_a_row_that_changed_since_its_preview_is_refused_with_the_new_diff(store_of):
    path = store_of(BEES)
    async with running(path) as user:
        await user.press("e")
        await user.type("!")
        await user.press("enter")
        with closing(sqlite3.connect(path)) as other, other:
            other.execute("UPDATE user_model_profile_as_items SET title = 'Keeps nine beehives'")
        await user.press("enter")
        assert "changed after the preview" in user.screen
        assert "- Keeps nine beehives" in user.screen
        assert stored(path, "profile/keeps_bees").title == "Keeps nine beehives"


async def test_another_writers_change_shows_by_itself(store_of):
    path = store_of(BEES)
    async with running(path) as user:
        with closing(sqlite3.connect(path)) as other, other:
            other.execute("INSERT INTO user_model_profile_as_items (key, title) VALUES ('owns_van', 'Owns a van')")
        await user.until("Owns a van")
        await user.settle()
        assert "1.4" in next(line for line in user.lines if "Owns a van" in line)


async def test_readonly_offers_no_write_and_leaves_the_bytes(store_of):
    path = store_of(BEES, REVERSED_CLASS)
    before = path.read_bytes()
    async with running(path, readonly=True) as user:
        assert "READ-ONLY" in user.screen
        assert "edit" not in user.lines[-1]
        for key in "efFdcxauPiRm":
            await user.press(key)
            assert len(user.app.screen_stack) == 1
        assert "nothing can be changed" in user.screen
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
