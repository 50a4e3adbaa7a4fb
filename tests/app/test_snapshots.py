"""Each screen still looks as its picture in `screenshots/` does. After a wanted change, run `make screenshots`."""

from pathlib import Path

import pytest

from tests.app.scenes import SCENES, play

SCREENSHOTS = Path(__file__).parents[2] / "screenshots"


@pytest.mark.parametrize("name", SCENES)
async def test_the_screen_matches_its_snapshot(name, tmp_path):
    screen, svg = await play(SCENES[name])
    assert SCENES[name].shows in screen
    (now := tmp_path / f"{name}.svg").write_text(svg)
    is_same = svg == (SCREENSHOTS / f"{name}.svg").read_text()
    assert is_same, f"It now looks like {now}:\n{screen}"
