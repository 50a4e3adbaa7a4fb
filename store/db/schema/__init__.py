"""Every table of the store, as SQLModel definitions. Importing this package registers them all."""

from store.db.schema import conversations, core, purge, recall, sync, upstream

__all__ = ["conversations", "core", "purge", "recall", "sync", "upstream"]
