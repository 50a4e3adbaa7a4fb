"""A text box that steers a list: up and down move its cursor while the box keeps the focus."""

import asyncio
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from store.base.visible import one_line
from tui.widgets.picker import Picker

_STEPS = {"down": 1, "up": -1, "pagedown": 10, "pageup": -10}


class ListBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"move({step})", show=False, priority=True) for key, step in _STEPS.items()
    ]

    def __init__(self, steered: Picker[Any], value: str = "", *, placeholder: str) -> None:
        super().__init__(one_line(value), placeholder=placeholder, compact=True)
        self._steered = steered

    def action_move(self, lines: int) -> None:
        self._steered.move(lines)


async def typed_keys(*boxes: Widget) -> None:
    """Wait until text boxes have taken in the keys typed before this one, which a priority binding overtakes."""
    for box in boxes:
        while box.message_queue_size:
            await asyncio.sleep(0)
    await asyncio.sleep(0)
