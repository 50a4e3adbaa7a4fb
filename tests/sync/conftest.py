import pytest

from tests.postgres import database, postgres  # noqa: F401
from tests.sync.helpers import pull


@pytest.fixture
def synced(make_workspace, database):  # noqa: F811
    """synced(profile("a", "A title"), …): puts the rows upstream and pulls them into a new store."""

    def make(*rows, **settings):
        database.insert(*rows)
        workspace = make_workspace(**settings)
        pull(workspace, database)
        return workspace

    return make
