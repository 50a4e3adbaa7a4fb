import json

import pytest


class Opened:
    """An assistant's memory, opened as a person would, in a store of its own."""

    def __init__(self, udm, path, scratch):
        self._udm, self.path, self._scratch = udm, path, scratch
        self.store = scratch / "store" / "memory.db"
        self.store.parent.mkdir(exist_ok=True)
        self.take_in()

    def run(self, command, *args):
        return self._udm(command, self.store, *args, "--by", "Noor", "--models", "none")

    def take_in(self):
        run = self.run("import", self.path, "--format", "json")
        assert run.code in (0, 1), run.err
        return run.json

    @property
    def rows(self):
        self.run("export", "--to", self._scratch / "rows")
        return json.loads((self._scratch / "rows/user_model_profile_as_items.json").read_text())

    def row(self, title, at=0):
        return "profile/" + [each["key"] for each in self.rows if each["title"] == title][at]

    def decide(self, *changes):
        (file := self._scratch / "changes.json").write_text(json.dumps(changes))
        proposed = self.run("propose", file, "--format", "json")
        assert proposed.code == 0, proposed.err
        approved = self.run("approve", *proposed.json["ids"])
        assert approved.code == 0, approved.err

    def edit(self, title, new=None, **values):
        self.decide({"op": "edit", "row": self.row(title), "set": ({"title": new} if new else {}) | values})

    def delete(self, title, at=0):
        self.decide({"op": "delete", "row": self.row(title, at)})

    def add(self, title, key="added", user=None, table="profile", **values):
        self.decide({"op": "add", "table": table, "set": {"key": key, "title": title} | values})
        if user:
            self.decide({"op": "scope", "row": f"{table}/{key}", "user": user})

    def write_back(self, *args, code=0):
        run = self.run("write-back", "--yes", "--format", "json", *args)
        assert run.code == code, run.out + run.err
        return run.json

    def files(self):
        return {path: path.read_bytes() for path in (self.path, *self.path.rglob("*")) if path.is_file()}

    def assert_settled(self):
        """Nothing is left to write, and the next import finds nothing new."""
        for _ in range(2):
            again = self.write_back()
            assert (again["files"], again["changes"], again["entry"]) == ([], [], None)
            taken = self.take_in()
            assert [taken[name] for name in ("added", "changed", "removed", "vanished", "clashes")] == [0, 0, 0, 0, []]
        assert self.run("log", "--verify").code == 0


@pytest.fixture
def opened(udm, tmp_path):
    """opened({"MEMORY.md": "- Swims"}): a folder with these files, imported. A path is imported as it is."""

    def open_memory(files, inside=""):
        if not isinstance(files, dict):
            return Opened(udm, files, tmp_path)
        for name, content in files.items():
            (path := tmp_path / "memory-of" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Opened(udm, tmp_path / "memory-of" / inside, tmp_path)

    return open_memory
