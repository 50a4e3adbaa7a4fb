import json

import pytest

from tests.support import NOW, ZONE


class Shell:
    """The command line, on one store."""

    def __init__(self, udm, path):
        self._udm, self.path = udm, path

    def __call__(self, command, *args):
        options = ("--models", "none", "--now", NOW, "--timezone", ZONE, "--by", "Noor")
        return self._udm(command, self.path, *args, *options)

    def json(self, command, *args):
        return self(command, *args, "--format", "json").json

    def propose(self, *changes, options=()):
        file = self.path.with_name("changes.json")
        file.write_text(json.dumps(changes))
        return self("propose", file, *options)

    def decide(self, *changes):
        proposed = self.propose(*changes)
        assert proposed.code == 0, proposed.err
        approved = self("approve", *proposed.json["ids"])
        assert approved.code == 0, approved.err
        return approved

    def values(self, row, *options):
        return {name: field["value"] for name, field in self.json("show", row, *options)["fields"].items()}

    def findings(self, rule, *options):
        return next(each for each in self.json("--readonly", *options)["rules"] if each["id"] == rule)["findings"]


@pytest.fixture
def shell_on(make_workspace, udm):
    """shell_on(profile(…), …): the command line on a new store with these rows."""

    def make(*rows):
        workspace = make_workspace(*rows)
        workspace.close()
        return Shell(udm, workspace.store.path)

    return make
