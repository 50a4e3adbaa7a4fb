"""The pages of the docs that are written from the code. `make docs` runs this."""

from pathlib import Path

from rules.reports import manual
from tui.widgets.keys import GROUPS, keys_of

DOCS = Path(__file__).parents[2] / "docs"
_KEYS = """# Keys

`make docs` writes this page from the app's bindings. In the app, `?` lists the keys that work on the current screen,
and `:` finds any action by name. The mouse selects rows, rules, findings, tabs and the keys in the bottom line.

To change a key, name its action in your own [`udm-tui.toml`](settings.md). Keys have
[Textual's names](https://textual.textualize.io/guide/input/#key), and commas separate alternatives:

```toml
[keys]
fix = "ctrl+f"
down = "down,ctrl+n"
```
"""


def keys_page():
    lines = [_KEYS]
    for group, actions in GROUPS.items():
        lines += [f"## {group}", "", "| Key | Action | Does |", "|---|---|---|"]
        for name, action in actions.items():
            lines.append(f"| {' '.join(f'`{key}`' for key in keys_of(name))} | `{name}` | {action.meaning} |")
        lines.append("")
    return "\n".join(lines)


PAGES = {"rules.md": manual.page, "keys.md": keys_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page())
