"""An empty Textual app: the floor for start-up and key timings. Down rewrites its label."""

from textual.app import App, ComposeResult
from textual.widgets import Label


class Floor(App[None]):
    BINDINGS = (("down", "count"),)
    count = 0

    def compose(self) -> ComposeResult:
        yield Label("READY 0")

    def action_count(self) -> None:
        self.count += 1
        self.query_one(Label).update(f"READY {self.count}")


if __name__ == "__main__":
    Floor().run()
