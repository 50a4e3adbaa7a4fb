"""The walk-through in docs/first-clean-up.md works as written."""

import pytest

from tests.app.driving import running

STEPS = {
    "shop_api_key": ("f", "enter", "P", "escape"),
    "scared_of_deep_water": ("f", "enter", "enter"),
    "studio_job": ("f", "ctrl+u", "Finds the work awful, and is afraid of being laid off by summer.", "enter", "enter"),
    "left_handed": ("f", "ctrl+t", "enter", "enter", "enter"),
    "morning_swim": ("d", "enter"),
    "likes_oolong_1": ("d", "enter"),
    "passport_expiry": ("x", "Renewal is booked", "enter", "enter"),
}


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_the_demo_is_taken_to_no_critical_or_high_finding(size):
    async with running(demo=True, size=size, models="small") as user:
        await user.press("right_square_bracket", "F", "enter")
        for key, steps in STEPS.items():
            assert user.app.page.rows.row.key == key, user.screen
            for step in steps:
                await (user.paste if " " in step else user.press)(step)
        assert "No finding: high or worse" in user.screen
