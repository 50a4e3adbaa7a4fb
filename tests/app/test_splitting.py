"""Splitting a row in Review."""

from tests.app.driving import running
from tests.support import cite, profile

SAID = [cite("I keep bees and I am allergic to penicillin")]
BOTH = profile("bees_and_penicillin", "Keeps bees and is allergic to penicillin", tags=["health"], evidence=SAID)


async def test_the_suggested_parts_are_previewed_with_one_key_and_can_be_edited(make_workspace):
    workspace = make_workspace(BOTH)
    workspace.close()
    async with running(workspace.store.path) as user:
        await user.press("K", "enter")
        assert "split profile/bees_and_penicillin into 2 rows" in user.screen
        await user.press("escape", "tab", "tab", *"Rows", "enter", "enter")
        parts = [user.row(f"profile/{key}") for key in ("keeps_bees", "allergic_penicillin", "rows")]
        assert [part.title for part in parts] == ["Keeps bees", "Is allergic to penicillin", "Rows"]
        assert all(part.evidence == SAID for part in parts)
