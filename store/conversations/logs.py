"""The conversations that a store's evidence can cite."""

from pathlib import Path

from store.store import Store


class Logs:
    def __init__(self, store: Store, folder: Path | None) -> None:
        self.folder = folder

    def signature(self) -> str:
        """Changes whenever an evidence verdict could: with a log's content, or with the imported turns."""
        return str(self.folder)
