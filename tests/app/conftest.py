import pytest


@pytest.fixture
def store_of(make_workspace):
    """store_of(profile(…), …): the path of a closed store with these rows."""

    def make(*rows):
        workspace = make_workspace(*rows)
        workspace.close()
        return workspace.store.path

    return make


def pytest_assertrepr_compare(op, left, right):
    """A failed look at the screen shows the screen."""
    if op in ("in", "not in") and isinstance(right, str) and right.count("\n") > 20:
        return [f"{left!r} {op} the screen", *right.split("\n")]
    return None
