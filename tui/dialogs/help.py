"""Help and the command palette, both made from the bindings that are live on a screen."""

from textual.content import Content

from rules.base.finding import Severity
from tui.dialogs.asking import Option, choose
from tui.dialogs.dialog import Viewer
from tui.widgets.bars import live_bindings, run_bound
from tui.widgets.keys import ACTIONS, GROUPS, keys_of
from tui.widgets.pane import BLANK, Block, heading, paragraph
from tui.widgets.shell import Page
from tui.widgets.text import KEY, fit, mark

_GENERAL = ("Everywhere", "Lists and panes")
_LABELS = {
    "RAW": "A record, as it was stored or said",
    "ML-INFERRED": "Written or judged by a model (ML in lists)",
    "HUMAN-LABELED": "Changed or confirmed by a person (HUMAN in lists; ML+H where only some fields are)",
    "DERIVED": "Worked out from the rest: counts, findings, scores and proposed fixes",
}


def _live_actions(tab: Page) -> dict[str, list[str]]:
    live = [each.binding.action for each in live_bindings(tab)]
    own = [name for name in ACTIONS if name in live and not any(name in GROUPS[group] for group in _GENERAL)]
    general = {group: [name for name in GROUPS[group] if name in live] for group in _GENERAL}
    return {ACTIONS[tab.app.current_mode].caption: own, **general}


async def show_help(tab: Page) -> None:
    blocks = []
    for group, names in _live_actions(tab).items():
        if names:
            blocks.append(heading(group))
            blocks += [Block((Content(ACTIONS[name].meaning),), fit(_keys(name), 15)) for name in names]
            blocks.append(BLANK)
    blocks += [heading("Marks and labels"), paragraph(Content("   ").join(mark(each, each) for each in Severity))]
    blocks += [Block((Content(meaning),), fit(Content(name), 15)) for name, meaning in _LABELS.items()]
    await tab.app.ask(Viewer("Keys", blocks))


async def show_palette(tab: Page) -> None:
    groups = _live_actions(tab)
    names = [name for group in groups if group != "Lists and panes" for name in groups[group] if name != "palette"]
    options = [Option(name, Content(ACTIONS[name].meaning), _keys(name)) for name in names]
    if chosen := await choose(tab.app, "Commands", options):
        await run_bound(tab, chosen)


def _keys(name: str) -> Content:
    return Content.styled(" ".join(keys_of(name)), KEY)
