import pytest

from rules.base import http
from tests.inbox.stub import Stub


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setattr(http, "FIRST_WAIT_SECONDS", 0.001)
    with Stub() as server:
        yield server
