"""What the last import or pull read, so that it can be done again. It never holds a password."""

from typing import Any

from pydantic import BaseModel, ValidationError

from store.base.jsontext import dump
from store.db.store import Store
from store.db.transaction import Transaction

_META_NAME = "last_source"


class LastSource(BaseModel):
    """Paths with the import's options, or a Postgres address."""

    paths: list[str] = []
    options: dict[str, Any] = {}
    address: str | None = None

    def save(self, transaction: Transaction) -> None:
        transaction.set_meta(_META_NAME, dump(self.model_dump()))


def last_source(store: Store) -> LastSource | None:
    try:
        return LastSource.model_validate_json(store.memory.meta.get(_META_NAME, ""))
    except ValidationError:
        return None
