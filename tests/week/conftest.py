import json

import pytest

from tests.store.files import write_export
from tests.support import NOW, ZONE


class Weeks:
    """A store, and the export that it is fed from each week."""

    def __init__(self, folder, udm):
        self.store, self.export, self._udm = folder / "memory.db", folder / "export", udm

    def run(self, command, *args):
        return self._udm(
            command, self.store, "--models", "none", "--now", NOW, "--timezone", ZONE, "--by", "Noor", *args
        )

    def bring(self, *rows, said=()):
        return self.run("import", write_export(self.export, rows, said))

    def say(self, *turns):
        """A later conversation, of (role, text) pairs."""
        lines = [
            {"type": "message", "timestamp": "2027-04-20T09:00:00Z", "message": {"role": role, "content": text}}
            for role, text in turns
        ]
        (self.export / "sessions" / "later.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))

    def propose(self, *changes):
        (file := self.store.with_name("changes.json")).write_text(json.dumps(changes))
        return self.run("propose", file)

    def decide(self, *changes):
        assert self.run("approve", *self.propose(*changes).json["ids"]).code == 0

    def report(self, *args):
        return self.run("report", "--format", "json", *args).json

    def titles(self, kind, *args):
        return [each["title"] for each in self.report(*args)[kind]]


@pytest.fixture
def weeks(tmp_path, udm):
    return Weeks(tmp_path, udm)
