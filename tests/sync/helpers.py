"""Shorthand for importing, pulling and pushing in tests."""

from store.merge.clashes import clashes, resolve
from store.merge.intake import take_in
from store.merge.merging import IncomingRow
from store.merge.unpushed import unpushed, unpushed_count
from store.model.provenance import Origin
from store.postgres import pulling, pushing
from store.postgres.address import Address
from tests.support import NOOR

FILE = Origin(source="rows.json")


def take(workspace, *rows, complete=False):
    """Imports (table, values) pairs or IncomingRows; with `complete`, as a pull would."""
    incoming = [row if isinstance(row, IncomingRow) else IncomingRow(*row, FILE) for row in rows]
    with workspace.store.writing() as transaction:
        return take_in(transaction, incoming, NOOR, action="pull" if complete else "import", complete=complete)


def pull(workspace, database, **options):
    return pulling.pull(workspace.store, Address.parse(database.dsn), NOOR, **options)


def preview(workspace, database):
    address = Address.parse(database.dsn)
    return pushing.plan_push(workspace.store, address, lens=workspace.lens, zone=workspace.context.zone)


def push(workspace, database, **options):
    return pushing.push(workspace.store, preview(workspace, database), NOOR, **options)


def settle(workspace, side):
    return resolve(workspace.store, clashes(workspace.store), side, NOOR)


def id_of(workspace, address):
    return workspace.find(address).id


def titles(workspace):
    return {row.key: row.title for row in workspace.rows()}


def waiting(workspace):
    """The unpushed changes as (kind, key), checked against the running count."""
    changes = unpushed(workspace.store)
    assert unpushed_count(workspace.store) == len(changes)
    return [(change.kind, change.row.key) for change in changes]
