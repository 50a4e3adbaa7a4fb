import pytest

from tests.evidence.logs import write_log


@pytest.fixture
def sessions(tmp_path):
    folder = tmp_path / "agents" / "main" / "sessions"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def chat(make_workspace, sessions):
    """chat([entries of the log "chat"], rows…, settings…): a workspace that reads that log."""

    def make(entries, *rows, **settings):
        write_log(sessions / "chat.jsonl", *entries)
        return make_workspace(*rows, sessions=sessions, **settings)

    return make
