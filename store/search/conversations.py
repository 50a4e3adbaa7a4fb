"""Telling which conversations have changed, without reading them."""

from store.base.jsontext import digest
from store.conversations import imported
from store.conversations.log_folder import LogFolder
from store.db.store import Store


def conversation_stamps(store: Store, listing: LogFolder | None) -> dict[str, str]:
    """By conversation id, a stamp that differs whenever its turns or their scope may."""
    parts: dict[str, list[object]] = {}
    for name, copies in listing.copies.items() if listing else ():
        parts[name] = [(str(copy.path), copy.stamp) for copy in copies]
    if imported.revision(store):
        with store.exclusive() as sqlite:
            lasts = sqlite.execute("SELECT conversation, max(number) FROM udm_turns GROUP BY conversation").fetchall()
        for name, last in lasts:
            parts.setdefault(name, []).append(last)
    return {name: digest([part, imported.rewrites(store)]) for name, part in parts.items()}
