"""The three upstream tables. They have no constraints, since they must hold bad data as it came."""

import sqlalchemy
from sqlmodel import Column, SQLModel, Text

from store.model.tables import Table

UPSTREAM_TABLES = [
    sqlalchemy.Table(table.full_name, SQLModel.metadata, *(Column(name, Text) for name in table.columns))
    for table in Table
]
