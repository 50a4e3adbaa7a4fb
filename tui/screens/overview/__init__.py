"""Week: what came in, what waits, what was decided, and how the memory is faring."""

from tui.screens.overview.screen import OverviewScreen

__all__ = ["OverviewScreen"]
