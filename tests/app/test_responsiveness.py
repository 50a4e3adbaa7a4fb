"""The app goes on answering keys, whatever the size of the store and whatever else is going on."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest

from store.formats.importing import import_paths
from tests.app.driving import running
from tests.app.rows import BEES, FLAT, REVERSED_CLASS, SHELVES


async def test_only_the_rows_near_the_view_are_held_and_any_can_be_reached(store_of):
    async with running(store_of(*SHELVES), size=(80, 24), paused=True) as user:
        assert "1 of 300" in user.screen
        await user.type_at_once("G", "up", "r")
        assert "profile/shelf_298, as stored" in user.screen
        assert len(user.listed) < 100
        await user.press("escape", "g")
        assert "profile/shelf_000" in user.screen


async def test_rows_can_be_decided_on_while_the_audit_is_stopped_and_it_resumes(store_of):
    async with running(store_of(BEES, REVERSED_CLASS), paused=True) as user:
        await user.go_to("keeps_bees")
        await user.type_at_once(*"e!", "enter", "enter")
        assert user.row("profile/keeps_bees").title == "Keeps two beehives!"
        await user.press("ctrl+x")
        assert "✖ 1 critical" in user.screen


async def test_the_cursor_moves_while_another_program_locks_the_store(store_of):
    path = store_of(BEES, FLAT)
    async with running(path) as user:
        with closing(sqlite3.connect(path, isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            user.send("down")
            await user.until("Third floor, no lift")


@pytest.mark.parametrize("is_cancelled", [False, True])
async def test_an_import_shows_progress_while_the_person_reads(store_of, tmp_path, monkeypatch, is_cancelled):
    (file := tmp_path / "user_model_profile_as_items.json").write_text(json.dumps([FLAT[1]]))
    may_go_on = threading.Event()

    def held_back(*args):
        while not may_go_on.wait(0.01):
            args[-1].step("Reading rows", 1, 4)
        return import_paths(*args)

    monkeypatch.setattr("tui.screens.everywhere.import_paths", held_back)
    async with running(store_of(BEES)) as user:
        await user.press("i")
        await user.paste(str(file))
        user.send("enter")
        await user.until("Reading rows 25%")
        user.send("d")
        await user.until("Wait for the work under way")
        user.send("4")
        await user.until("Entry 1: import")
        user.send("ctrl+x") if is_cancelled else may_go_on.set()
        await user.until("Cancelled." if is_cancelled else "Import: done")
        assert ("rents_flat" in user.keys) != is_cancelled
