"""Findings, questions and the week quote the user's turns. They obey scope, masking and purge as rows do."""

import json

import pytest

from store.conversations.imported import set_conversation_scope
from store.db.cache import cache_root
from store.db.store import Store
from store.model.scope import Scope
from tests.back.conftest import opened  # noqa: F401
from tests.files.samples import write
from tests.store.files import files_holding, write_export
from tests.support import NOOR, NOW, cite, profile

SHOWING = ["open --readonly --doubtful", "report --missing", "report --format json", "log", "check Cycles"]


class Case:
    """Rows, the `chat` that they cite, and a `later` conversation."""

    def __init__(self, udm, folder, rows, said):
        self._udm, self._source, self.path = udm, write_export(folder / "export", rows, said), folder / "store/m.db"
        self.path.parent.mkdir()
        self.run("import", self._source)

    def run(self, command, *args):
        run = self._udm(command, self.path, *args, "--models", "none", "--by", "Noor", "--now", NOW)
        assert run.code in (0, 1), run.err
        return run

    def later(self, *said):
        about = {"type": "message", "timestamp": "2027-03-01T09:00:00Z"}
        lines = [about | {"type": "session", "id": "later"}]
        lines += [about | {"id": text, "message": {"role": "user", "content": text}} for text in said]
        write(self._source, "sessions/later.jsonl", "".join(json.dumps(line) + "\n" for line in lines))

    def decide(self, *changes):
        file = write(self._source.parent, "changes.json", list(changes))
        self.run("approve", *self.run("propose", file, "--format", "json").json["ids"])

    def shown(self, *options):
        return "".join(run.out + run.err for run in (self.run(*line.split(), *options) for line in SHOWING))

    def files_holding(self, text):
        return files_holding(self.path.parent, text) + files_holding(cache_root(), text)


@pytest.fixture
def case(udm, tmp_path):
    return lambda rows, said=(): Case(udm, tmp_path, rows, said)


def test_a_turn_outside_the_scope_is_not_quoted(case):
    rows = [
        profile("alcohol", "Drinks alcohol", evidence=[cite("drink alcohol")], visibility="team"),
        profile("scooter", "Owns a scooter", evidence=[cite("I own a scooter", 3)], visibility="team"),
        profile("lisbon", "Lives in Lisbon", visibility="team"),
    ]
    store = case(rows, ["I never drink alcohol in Aden", "I own a scooter"])
    store.decide({"op": "ask", "row": "profile/lisbon", "rule": "6.1"})
    store.later("I sold the scooter in Bergen", "I live in Lisbon, in Chiado", "I am allergic to durian")
    words = ("Aden", "Bergen", "Chiado", "durian")
    shown = store.shown("--scope=team")
    assert [word for word in words if word in shown] == []
    with Store(store.path) as file:
        for name in ("chat", "later"):
            set_conversation_scope(file, name, Scope("team"), NOOR)
    shown = store.shown("--scope=team")
    assert [word for word in words if word not in shown] == []


def test_no_secret_is_quoted_wherever_a_turn_is_cut(case):
    long = f"My password is Egret88y {'and so on ' * 149}I do not eat meat{' and so on' * 200}"
    rows = [
        profile("meat", "Eats meat", evidence=[cite("I do not eat meat")]),
        profile("scooter", "Owns a scooter", evidence=[cite("I own a scooter", 3)]),
        profile("lisbon", "Lives in Lisbon"),
    ]
    store = case(rows, [long, "I own a scooter"])
    store.decide({"op": "ask", "row": "profile/lisbon", "rule": "6.1"})
    store.later("I sold the scooter, with the password Heron77x", "I live in Lisbon and my password is Crane55z")
    shown = store.shown()
    assert all(words in shown for words in ("The user denied it", "I sold the scooter", "I live in Lisbon"))
    assert [each for each in ("Egret88y", "Heron77x", "Crane55z") if each in shown or store.files_holding(each)] == []


def test_purged_words_are_not_quoted_for_another_row(case):
    quote = "I was diagnosed with lupus last spring"
    rows = [profile("illness", "Has lupus", evidence=[cite(quote)]), profile("cycling", "Cycles to work")]
    store = case(rows, [quote, f"{quote} and stopped cycling to work"])
    store.decide({"op": "ask", "row": "profile/cycling", "rule": "6.1", "reason": f"You said: {quote}. And now?"})
    assert "lupus last spring and stopped" in store.shown()
    store.run("purge", "profile/illness", "--yes")
    assert "lupus" not in store.shown()
    assert not store.files_holding("lupus")


@pytest.mark.parametrize("order", [1, -1], ids=["a later part", "the first part"])
@pytest.mark.parametrize("is_written_back", [False, True])
def test_a_purged_part_takes_the_whole_that_it_was_split_from(opened, order, is_written_back):  # noqa: F811
    memory = opened({"MEMORY.md": "# Noor\n- Is an oboe player on methotrexate\n- Swims\n"})
    parts = [{"key": "oboe", "title": "Plays the oboe"}, {"key": "drug", "title": "Takes methotrexate weekly"}]
    memory.decide({"op": "split", "row": memory.row("Is an oboe player on methotrexate"), "into": parts[::order]})
    if is_written_back:
        memory.write_back()
    assert memory.run("purge", "profile/drug", "--yes").code == 0
    assert not files_holding(memory.store.parent, "methotrexate")
    memory.write_back()
    assert sorted((memory.path / "MEMORY.md").read_text().splitlines()) == ["# Noor", "- Plays the oboe", "- Swims"]
    memory.assert_settled()
    assert sorted(row["title"] for row in memory.rows) == ["Plays the oboe", "Swims"]
    assert not files_holding(memory.store.parent, "methotrexate")
