"""The keys in docs/weekly-review.md clear the demo's queue on a small screen."""

import re
from pathlib import Path

from tests.app.driving import running

PAGE = (Path(__file__).parents[2] / "docs" / "weekly-review.md").read_text()
KEYS = {when: re.findall("`(.+?)`", keys) for when, keys in re.findall(r"^\| (.+) \| (`.+`) \|$", PAGE, re.MULTILINE)}
FIX, DELETE, DISMISS, ASK, SECRET = KEYS


def case_of(user):
    """Told from the key bar and the fault, as a person would."""
    bar, finding = user.lines[-1], user.app.page.violations.finding
    if "f purge" in bar:
        return SECRET
    if "f correct" not in bar and "f update" not in bar:
        return FIX
    return ASK if "A ask user" in bar else DELETE if finding.disputes_row else DISMISS


async def test_the_queue_is_cleared_as_the_page_says():
    async with running(demo=True, size=(80, 24)) as user:
        await user.press("F", "enter")
        cases = []
        while "Nothing is left to decide" not in user.screen:
            assert len(cases) < 40, user.screen
            cases.append(case_of(user))
            await user.press(*KEYS[cases[-1]])
            assert len(user.app.screen_stack) == 1, user.screen
        assert set(cases) == KEYS.keys()
        assert "B write back" in user.screen
