import pytest

from rules.llm import client
from tests.inbox.stub import Stub


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)
    with Stub() as server:
        yield server
