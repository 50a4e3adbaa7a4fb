"""Every action, named once with its key. The key bar, help, the palette, `[keys]` and the docs all read this."""

from collections.abc import Mapping
from typing import NamedTuple

from textual._context import active_app
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.keys import key_to_character

from store.base.errors import UdmError
from tui.common.settings_file import suggestion
from tui.widgets.text import KEY, MUTED

WRITES = True


class Action(NamedTuple):
    keys: str
    caption: str
    meaning: str
    # Under --readonly its key says that nothing can be changed, and the key bar leaves it out.
    writes: bool = False


GROUPS: dict[str, dict[str, Action]] = {
    "Everywhere": {
        "review": Action("1", "Review", "Go to what is left to decide"),
        "duplicates": Action("2", "Duplicates", "Go to suggested merges and conflicts"),
        "inbox": Action("3", "Inbox", "Go to the proposals that await a decision"),
        "log": Action("4", "Log", "Go to the audit log"),
        "overview": Action("5", "Week", "Go to what came in and what was decided, with the totals"),
        "search": Action("6", "Search", "Go to ranked search of rows and turns"),
        "recall": Action("7", "Recall", "Go to the recall checks"),
        "sync": Action("8", "Sync", "Go to unpushed changes and clashes"),
        "demo": Action("D", "demo", "Without a store, try the app on invented data"),
        "open": Action("o", "open", "Without a store, open one, or a memory folder or file"),
        "undo": Action("u", "undo", "Undo the latest decision; in the log, the selected one", WRITES),
        "import": Action("i", "import", "Import files or folders", WRITES),
        "again": Action("I", "import again", "Repeat the last import or pull", WRITES),
        "export": Action("O", "export", "Export the store to a folder"),
        "write_back": Action("B", "write back", "Preview, then make the changes where the rows came from", WRITES),
        "health": Action("H", "health", "Check the store's integrity and state"),
        "addresses": Action("W", "addresses", "Hold evidence addresses against the allow-list, and fetch on request"),
        "secrets": Action("S", "secrets", "Show or mask secrets"),
        "theme": Action("T", "theme", "Switch between light and dark"),
        "zoom": Action("z", "zoom", "Fill the screen with the focused pane, or go back"),
        "pause": Action("ctrl+x", "stop", "Cancel the background work, or start it again"),
        "palette": Action("ctrl+p,colon", "commands", "Open the command palette"),
        "help": Action("question_mark", "help", "List the keys that work here"),
        "quit": Action("q", "quit", "Quit"),
    },
    "Lists and panes": {
        "down": Action("down,j", "down", "Move down"),
        "up": Action("up,k", "up", "Move up"),
        "page_down": Action("pagedown", "page down", "Move down a page"),
        "page_up": Action("pageup", "page up", "Move up a page"),
        "top": Action("home,g", "top", "Go to the top"),
        "bottom": Action("end,G", "bottom", "Go to the bottom"),
        "next_pane": Action("tab", "pane", "Focus the next pane"),
        "previous_pane": Action("shift+tab", "pane", "Focus the previous pane"),
    },
    "Review": {
        "fix": Action("f", "fix", "Preview the fix, or open the form where one needs a fact", WRITES),
        "fix_all": Action("F", "fix all", "Preview all ready fixes in view as one approval", WRITES),
        "edit": Action("e", "edit", "Edit in a form; with marks, one field of all the marked rows", WRITES),
        "editor": Action("E", "$EDITOR", "Edit in $EDITOR", WRITES),
        "dismiss_finding": Action("x", "dismiss", "Dismiss the finding, with a reason", WRITES),
        "ask_user": Action("A", "ask user", "Park the finding as a question for the user", WRITES),
        "confirm": Action("c", "confirm", "Confirm the row as correct", WRITES),
        "delete": Action("d", "delete", "Delete the row", WRITES),
        "add": Action("a", "add", "Add a row", WRITES),
        "rename": Action("R", "rename", "Rename the key; references follow", WRITES),
        "move": Action("m", "move", "Move to another table", WRITES),
        "split": Action("K", "split", "Split the row into parts that keep its evidence", WRITES),
        "retag": Action("number_sign", "tags", "Add, remove or replace tags", WRITES),
        "mark": Action("space", "mark", "Mark the row; a key that decides then takes all marked rows"),
        "mark_all": Action("asterisk", "mark all", "Mark every row in view, or none"),
        "merge_marked": Action("M", "merge", "Merge the marked rows", WRITES),
        "next_finding": Action("n", "next finding", "Select the row's next finding"),
        "other_row": Action("o", "other row", "Go to the other row that the finding names"),
        "next_rule": Action("right,right_square_bracket", "next rule", "Show the next rule's rows"),
        "previous_rule": Action("left,left_square_bracket", "previous rule", "Show the previous rule's rows"),
        "find": Action("slash", "find", "Find text"),
        "filter": Action("t", "filter", "Filter by table, severity, rule, tag and provenance"),
        "weekly": Action("w", "new", "Show new or changed rows, then never reviewed ones, then all"),
        "sort": Action("s", "sort", "Change the order"),
        "clear": Action("escape", "clear", "Clear the marks, the text and the filters, then go back to the queue"),
        "raw": Action("r", "raw", "Show the stored record"),
        "replay": Action("v", "conversation", "Open the cited conversation"),
        "links": Action("l", "links", "Walk to linked rows, commits, tickets and paths"),
        "history": Action("h", "history", "Show the row's history"),
        "pack": Action("p", "pack", "Save an evidence pack"),
        "scope": Action("V", "scope", "Set the row's or the conversation's visibility, tenant and user", WRITES),
        "judge": Action("J", "ask model", "Ask the language model for a second opinion"),
        "purge": Action("P", "purge", "Erase the row, or just its secrets, for good", WRITES),
    },
    "Duplicates": {
        "merge": Action("enter,m", "merge", "Choose the survivor and each field", WRITES),
        "quick_merge": Action("f", "quick merge", "Preview the suggested merge", WRITES),
        "retire": Action("d", "retire older", "Delete the older side of a conflict", WRITES),
        "distinct": Action("x", "not the same", "Keep all, and stop suggesting them until they change", WRITES),
        "clear_copies": Action("F", "clear copies", "Merge every group of identical copies in one approval", WRITES),
        "survivor": Action("s", "survivor", "In a merge, let the selected row survive"),
    },
    "Inbox": {
        "approve": Action("a", "approve", "Approve the proposal as shown", WRITES),
        "reject": Action("x", "reject", "Reject the proposal", WRITES),
        "skip": Action("s", "skip", "Leave it for later"),
        "approve_clean": Action("A", "approve clean", "Preview all clean proposals as one approval", WRITES),
    },
    "Week": {
        "keep": Action("a", "add as a row", "Make a row of what the user said, or of what a pull deleted", WRITES),
        "wave_away": Action("x", "wave away", "Never show this statement again", WRITES),
        "missing": Action("m", "what is missing", "In a large store, look for what the user said that no row holds"),
        "report": Action("r", "report", "Save the week as a report for a colleague"),
        "totals": Action("t", "totals", "On a narrow screen, show the totals and coverage"),
        "next_kind": Action("right,right_square_bracket", "next kind", "Go to the next kind of line"),
        "previous_kind": Action("left,left_square_bracket", "previous kind", "Go to the previous kind of line"),
    },
    "Log, Search, Recall and Sync": {
        "verify": Action("v", "verify", "Check the log's chain"),
        "search_in": Action("ctrl+t", "rows/turns", "Search rows or turns"),
        "narrow": Action("ctrl+f", "filter", "Filter the results by table, tag, provenance, actor or date"),
        "pin": Action("ctrl+r", "pin", "Pin the question and the selected hit as a recall check", WRITES),
        "load_checks": Action("a", "load", "Load recall checks from a file", WRITES),
        "unpin": Action("d", "remove", "Remove the recall check", WRITES),
        "pull": Action("p", "pull", "Pull from Postgres", WRITES),
        "push": Action("U", "push", "Preview, then push to Postgres", WRITES),
        "ours": Action("o", "keep ours", "Settle the clash with our value", WRITES),
        "theirs": Action("t", "take theirs", "Settle the clash with their value", WRITES),
    },
    "Dialogs": {
        "accept": Action("enter", "ok", "Approve, choose or go on"),
        "back": Action("escape", "back", "Go back without writing"),
        "tick": Action("space", "tick", "Tick or untick the item"),
        "tick_all": Action("asterisk", "all/none", "Tick all items, or none"),
        "reveal": Action("ctrl+o", "secrets", "In a form, show or mask secrets"),
        "cite": Action("ctrl+t", "cite", "In a form, pick evidence from the conversations"),
        "next_cited": Action("n", "next cited", "In a conversation, go to the next turn that a memory cites"),
        "open_citing": Action("o", "open row", "In a conversation or among links, open the row in Review"),
        "unfold": Action("t", "tool noise", "In a conversation, unfold or fold the machine's turns"),
        "extract": Action(
            "J", "extract", "In a conversation, have the language model propose memories from it", WRITES
        ),
        "clear_field": Action("ctrl+u", "clear", "In a form, empty the field"),
        "new_line": Action("ctrl+j", "new line", "In a form, break the line"),
    },
}
ACTIONS = {name: action for group in GROUPS.values() for name, action in group.items()}
_KEY_NAMES = {
    "escape": "esc",
    "slash": "/",
    "pagedown": "pgdn",
    "pageup": "pgup",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}


def bind(name: str, caption: str | None = None, *, show: bool = True) -> Binding:
    """Calls `action_<name>`. The key bar lists shown bindings in their order, as far as they fit.

    Priority makes the app itself handle the key, in the order typed; otherwise each widget would, at its own pace.
    """
    keys, usual_caption, meaning, _ = ACTIONS[name]
    return Binding(keys, name, caption or usual_caption, show=show, priority=True, tooltip=meaning, id=name)


def hidden(*names: str) -> list[BindingType]:
    return [bind(name, show=False) for name in names]


def key_name(key: str) -> str:
    character = key_to_character(key)
    if character and character.isprintable() and key != "space":
        return character
    return _KEY_NAMES.get(key, key)


def keys_of(name: str) -> list[str]:
    """The keys of an action as the user has them."""
    remapped: Mapping[str, str] = getattr(active_app.get(None), "remapped", {})
    return [key_name(key.strip()) for key in remapped.get(name, ACTIONS[name].keys).split(",")]


def key_of(name: str) -> str:
    return keys_of(name)[0]


def hint(name: str, text: str | None = None) -> Content:
    return Content.assemble((key_of(name), KEY), " ", (text or ACTIONS[name].caption, MUTED))


def check_remapping(keys: Mapping[str, str]) -> None:
    for name, written in keys.items():
        if name not in ACTIONS:
            raise UdmError(f"udm-tui.toml: keys.{name} is not an action.{suggestion(name, ACTIONS)}")
        if not all(key.strip() for key in written.split(",")):
            raise UdmError(f'udm-tui.toml: keys.{name} must name a key, such as "ctrl+f", or several with commas.')
