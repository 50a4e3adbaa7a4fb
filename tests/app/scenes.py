"""The screens that have a snapshot and a screenshot, on the demo's data. `python -m tests.app.scenes` saves them."""

import asyncio
import os
import re
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from tests.app.driving import running
from tests.support import PLACES

WIDE, USUAL, SMALL = (132, 36), (100, 28), (80, 24)
FIX = ("@pottery_class", "f", "enter")


@dataclass
class Scene:
    """A step is a key, "@key" to go to a row, or '"text' to type. `shows` must be on the screen."""

    steps: tuple
    shows: str
    size: tuple = USUAL
    options: dict = field(default_factory=dict)
    no_colour: bool = False


SCENES = {
    "review": Scene(("@drinks_alcohol", "escape", "down", "down", "up", "up"), "don't", (92, 28)),
    "review-wide": Scene((*FIX, "@morning_swim", "escape"), "wrong speaker", WIDE),
    "review-80x24-light": Scene(("@moving_to_norway", "escape"), "Never stated as fact", SMALL, {"theme": "light"}),
    "review-no-colour": Scene(("@learning_japanese", "escape"), "Cites the wrong line", SMALL, no_colour=True),
    "preview": Scene(("@ines_visit", "escape", "f"), "Clears 1 violation"),
    "fix-all": Scene(("F", "down"), "ticked"),
    "form": Scene(("@drinks_alcohol", "escape", "f"), "enter preview", SMALL),
    "duplicates": Scene(("2", "down"), "One fact in 2 rows?"),
    "merge": Scene(("2", "down", "enter"), "No text is lost"),
    "inbox": Scene(("3", "down"), "F1"),
    "log": Scene((*FIX, "2", "down", "f", "enter", "4"), "merge by Noor"),
    "overview": Scene((*FIX, "5"), "Findings by severity", WIDE),
    "search": Scene(("6", '"honey or bees'), "keeps_bees"),
    "recall": Scene(("6", '"What is she allergic to?', "ctrl+r", "enter", "escape", "7"), "✓ found"),
    "sync": Scene((*FIX, "8"), "1 unpushed change"),
    "replay": Scene(("@emergency_fund", "v"), "machine turns folded"),
    "help": Scene(("question_mark",), "Edit in a form"),
    "welcome": Scene((), "None was found", SMALL, {"demo": False}),
}


async def play(scene):
    """The scene's screen as text and as SVG, with the clock stopped and nothing that blinks."""
    with (
        patch("store.base.times.timestamp", return_value="2027-05-01T11:00:00+00:00"),
        patch.dict(os.environ, {"NO_COLOR": "1"} if scene.no_colour else {}),
    ):
        async with running(size=scene.size, **{"demo": True} | scene.options) as user:
            for step in scene.steps:
                await {"@": user.go_to, '"': user.type}.get(step[0], user.press)(step.lstrip('@"'))
            if user.app.message:
                user.app.say("")
            for box in user.app.screen.query("Input, TextArea"):
                box.cursor_blink = False
            await user.settle()
            return user.screen, _self_contained(user.app.export_screenshot(title="udm-tui --demo", simplify=True))


def _self_contained(svg):
    """Without web fonts or the random ids, and with its spaces kept by any viewer."""
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = re.sub(r"terminal-\d+", "terminal", svg).replace("font-size: 20px", "font-size: 19.825px")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    return "".join(f"{line.rstrip()}\n" for line in svg.splitlines())


def main(folder):
    with tempfile.TemporaryDirectory() as home:
        # The welcome lists the memories in the home folder, and nobody's own belong in a screenshot.
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), home)
        for name in ("NO_COLOR", *PLACES):
            os.environ.pop(name, None)
        for name, scene in SCENES.items():
            (folder / f"{name}.svg").write_text(asyncio.run(play(scene))[1])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
