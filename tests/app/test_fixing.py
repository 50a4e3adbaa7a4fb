"""What the app offers unasked must be safe to approve."""

import json
import sqlite3
from contextlib import closing

import pytest

from store.ledger.changes import Confirm
from tests.app.driving import running
from tests.app.rows import write_log
from tests.support import cite, decide, profile
from tui.widgets.keys import key_of


@pytest.mark.parametrize(
    ("day", "role", "said", "title"),
    [
        ("04-01", "user", "We remortgaged, it is fixed at 3.9% now", "Mortgage fixed at 3.9%"),
        ("01-01", "user", "They offered us 3.9%", "Mortgage fixed at 4.1%"),
        ("04-01", "assistant", "So it is fixed at 3.9% now", "Mortgage fixed at 4.1%"),
        ("04-01", "user", "The mortgage is such a worry", None),
    ],
)
async def test_only_newer_words_of_the_user_outweigh_a_confirmed_value(
    make_workspace, tmp_path, day, role, said, title
):
    first = "Our mortgage is fixed at 4.1%"
    write_log(tmp_path / "sessions", ("03-01", "user", first), (day, role, said))
    workspace = make_workspace(profile("mortgage_rate", "Mortgage fixed at 4.1%", evidence=[cite(first, 1)]))
    decide(workspace, Confirm(1))
    workspace.close()
    with closing(sqlite3.connect(workspace.store.path)) as outside, outside:
        update = "UPDATE user_model_profile_as_items SET title = 'Mortgage fixed at 3.9%', evidence = ?"
        outside.execute(update, (json.dumps([cite(said, 2)]),))
    async with running(workspace.store.path, sessions=tmp_path / "sessions") as user:
        await user.press("F")
        assert title or "only likely" in user.screen
        await user.press("enter")
        row = user.row("profile/mortgage_rate")
        assert (row.title, row.is_human_labeled("title")) == (title or "Mortgage fixed at 3.9%", bool(title))


async def test_fixing_all_waits_for_the_audit():
    async with running(demo=True) as user:
        await user.press("F")
        complete = len(user.app.screen.items)
    async with running(demo=True, paused=True) as user:
        assert not user.app.summary.is_complete
        await user.press("F")
        assert len(user.app.screen.items) == complete


async def test_a_fix_that_trades_one_high_finding_for_another_starts_unticked(store_of):
    unsure = profile("eye_test", "Eye test on 4 June at 9:30 or 11:30", tags=["health"])
    sure = profile("smear_test", "Smear test on 12 January", tags=["health"])
    async with running(store_of(unsure, sure)) as user:
        await user.press("F")
        assert "causes 5.1" in user.screen
        await user.press("enter")
        assert user.row("profile/eye_test")
        assert user.row("schedule/smear_test").text("starts_at").startswith("2028-01-12")


async def test_a_move_by_hand_takes_the_day_along(store_of):
    async with running(store_of(profile("smear_test", "Smear test on 12 January"))) as user:
        await user.press(key_of("move"), "enter", "enter")
        assert user.row("schedule/smear_test").text("starts_at").startswith("2028-01-12")


async def test_the_add_form_adds_within_the_scope(store_of):
    async with running(store_of(profile("keeps_bees", "Keeps bees")), scope="team", user="ana") as user:
        await user.press(key_of("add"), "enter")
        await user.type("Plays viola")
        await user.press("enter")
        assert "is added in the scope team, user ana" in user.screen
        await user.press("enter")
        assert user.keys == ["plays_viola"]
