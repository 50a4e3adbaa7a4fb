"""No command shows what is out of scope, and none shows a secret."""

import io
import json
import shutil
from pathlib import Path

import pytest

from store.db.store import Store
from store.ledger.changes import Delete, Dismiss, Distinct, Edit, Merge, SetScope
from store.ledger.proposals import Draft, propose
from store.model.provenance import Origin
from store.model.scope import Scope
from store.model.tables import Table
from tests.assistant.test_serve import served
from tests.files.samples import write
from tests.postgres import PASSWORD, database, postgres  # noqa: F401
from tests.store.files import PROFILE, apply, folder_bytes, id_of, sql, write_export
from tests.support import NOW, cite, profile, schedule
from tui.cli.main import COMMANDS

OURS = {"visibility": "team", "tenant_id": "acme", "user_id": "noor"}
THEIRS = {"visibility": "org", "tenant_id": "globex", "user_id": "tiago"}
# Every key and text that is out of scope has this word.
HIDDEN = "zanzibar"
SECRETS = ("7Qm2x9Lp4Vt8Rz1K", "4111 1111 1111 1111", "Otter!2024", "plainword", "Heron77x", "Egret88y")
PASTED = f"for the shop use SHOP_API_KEY=fake-{SECRETS[0]}"
SAID = [PASTED, f"I fly to {HIDDEN} on Mondays"]
MONDAY = {"starts_at": "2027-06-07T07:00:00Z", "ends_at": "2027-06-07T09:00:00Z"}
ROWS = [
    profile("shop", "Runs a shop", f"Pays with {SECRETS[1]}", evidence=[cite(PASTED), cite("flies weekly", 3)], **OURS),
    profile("shop_again", "Runs a shop", f"The password is {SECRETS[2]}", password=SECRETS[3], **OURS),
    profile("wifi", "Wi-Fi password", SECRETS[4], **OURS),
    profile("wifi_again", "Wi-Fi password", SECRETS[4], **OURS),
    profile("clashing", "Has a till", **OURS),
    profile("absorbing", "Likes spice", **OURS),
    schedule("flight", "Opens the shop", **MONDAY, **OURS),
    schedule(f"{HIDDEN}_flight", f"Flies to {HIDDEN}", **MONDAY, evidence=[cite(SAID[1], 3)], **THEIRS),
    profile(f"{HIDDEN}_shop", "Runs a shop", f"In {HIDDEN}. See also: shop", tags=[HIDDEN], **THEIRS),
    profile(f"{HIDDEN}_gone", "Runs a shop", f"Closed in {HIDDEN}", evidence=[cite(PASTED)], **THEIRS),
    profile(f"{HIDDEN}_clash", f"Has a {HIDDEN} till", **THEIRS),
    profile(f"{HIDDEN}_empty", None, f"Unlabelled, so private: {HIDDEN}"),
]
READING = [
    *(f"open --format {format}" for format in ("text", "json", "markdown", "sarif", "junit")),
    *(
        f"{command} --format {format}"
        for format in ("text", "json")
        for command in (
            "show profile/shop",
            "show profile/shop_again",
            "show profile/wifi",
            "search password",
            "duplicates",
            "inbox",
            "log",
            "log --verify",
            "resolve",
            "status",
            "report --since 2020-01-01 --missing",
            "search shop",
            "search fly --in turns",
            "replay",
            "replay chat --unfold",
            "addresses --all",
            "recall",
            "issues --repo noor/memory --dry-run",
            "pack profile/shop profile/shop_again profile/wifi",
        )
    ),
    "log --format events",
    "report --format markdown",
    "show profile/@9",
]
WRITING = [
    "undo",
    "undo 2",
    "undo 4",
    "approve --all",
    "approve 2",
    "reject --all",
    "resolve --all --theirs",
    "propose {folder}/changes.json",
    "import {folder}/later",
    "purge profile/shop",
    "purge profile/shop --yes",
    "purge profile/shop --secrets-only --yes --format json",
    *(f"export --to {{out}} --format {format}" for format in ("json", "csv", "sql", "changes", "extraction")),
]
SYNCING = ["pull --from {dsn}", "push --dry-run --format json --to {dsn}", "push --to {dsn}"]
# What an assistant might want to store. Each is like rows on both sides of the scope, or like one with a secret.
OFFERED = ["Runs a shop", "Wi-Fi password", "Has tills", "Flies on Mondays", f"The password is {SECRETS[2]}"]
# These have tests of their own below.
FOR_ASSISTANTS = {"check", "hook", "serve", "write-back", "sources"}
# The first needs a model server, and the others read no store.
LEFT_OUT = {"extract", "rules", "completion"}


@pytest.fixture
def prepared(udm, tmp_path):
    """A store with a history, an inbox, clashes and outside writes, on both sides of the scope."""
    path = tmp_path / "prepared.db"
    export = write_export(tmp_path / "export", ROWS, SAID)
    assert udm("import", path, export, export / "sessions").code == 0
    with Store(path) as store:
        shop, hidden = id_of(store, "shop"), id_of(store, f"{HIDDEN}_shop")
        apply(store, Edit(shop, {"tags": ["work"]}), Edit(hidden, {"tags": [HIDDEN, "work"]}, f"about {HIDDEN}"))
        apply(store, *(Edit(id_of(store, key), {"title": "Has tills"}) for key in ("clashing", f"{HIDDEN}_clash")))
        apply(store, Dismiss(hidden, "3.1", f"fine in {HIDDEN}"), Distinct((shop, hidden), f"not {HIDDEN}"))
        apply(store, Delete(id_of(store, f"{HIDDEN}_gone"), f"left {HIDDEN}"))
        apply(store, Edit(id_of(store, "wifi"), {"summary": SECRETS[5]}))
        waiting = [
            Edit(shop, {"title": f"Logs in with password {SECRETS[2]}"}),
            Edit(hidden, {"title": f"Trades in {HIDDEN}"}),
            Edit(id_of(store, "wifi"), {"summary": SECRETS[4]}),
            Merge(id_of(store, "absorbing"), (id_of(store, f"{HIDDEN}_empty"),)),
        ]
        propose(store, [Draft(change, Origin()) for change in waiting])
    upstream = {"clashing": f"Till password: {SECRETS[2]}", f"{HIDDEN}_clash": f"Sold the {HIDDEN} till"}
    rows = [(table, values | {"title": upstream.get(values["key"], values["title"])}) for table, values in ROWS]
    udm("import", path, write_export(tmp_path / "export", rows, SAID))
    write_export(tmp_path / "later", [*rows, profile(f"{HIDDEN}_new", f"New in {HIDDEN}", **THEIRS)], SAID)
    (tmp_path / "changes.json").write_text(json.dumps([{"op": "edit", "row": "profile/shop", "set": {"key": "store"}}]))
    sql(path, f"UPDATE {PROFILE} SET tags = '[]' WHERE key = '{HIDDEN}_empty'")
    return path


def outputs(udm, prepared, lines, *options):
    """By command line, all that it printed or exported."""
    folder, shown = prepared.parent, {}
    for line in lines:
        path, out = shutil.copy(prepared, folder / "memory.db"), folder / "out"
        command, *rest = (word.format(folder=folder, out=out) for word in line.split())
        if command == "pack" and rest[-1] == "text":
            rest[-1] = "markdown"
        run = udm(command, path, *rest, *options, "--models", "none", "--by", "Noor", "--now", NOW)
        assert "--help" not in run.err, run.err
        shown[line] = "".join([run.out, run.err, *(file.read_text() for file in out.rglob("*") if file.is_file())])
        shutil.rmtree(out, ignore_errors=True)
    return shown


def leaks(shown, *words):
    lines = ((line, text) for line, output in shown.items() for text in output.splitlines())
    return {line: text.strip()[:200] for line, text in lines if any(word.lower() in text.lower() for word in words)}


def test_every_command_is_covered():
    assert {line.split()[0] for line in READING + WRITING + SYNCING} | FOR_ASSISTANTS | LEFT_OUT == set(COMMANDS)


@pytest.mark.parametrize(
    ("option", "lines"),
    [("--scope=team", READING + WRITING), ("--tenant=acme", READING[1::4]), ("--user=noor", READING[::4])],
    ids=["scope", "tenant", "user"],
)
def test_nothing_out_of_scope_is_shown_or_exported(udm, prepared, option, lines):
    shown = outputs(udm, prepared, lines, option)
    assert not leaks(shown, HIDDEN)
    assert all("withheld" in output for output in shown.values())


def test_no_secret_is_shown(udm, prepared):
    shown = outputs(udm, prepared, [line for line in READING + WRITING if not line.startswith("export")])
    assert not leaks(shown, *SECRETS)
    # Without a scope the hidden rows do show, so the test above is able to fail.
    assert len(leaks(shown, HIDDEN)) > 20


def test_unmask_shows_them(udm, prepared):
    shown = outputs(udm, prepared, ["show profile/shop", "show profile/shop_again", "log"], "--unmask")
    assert all(leaks(shown, secret) for secret in SECRETS)


def told_an_assistant(udm, monkeypatch, prepared, *options):
    """By command, all that it printed. They are asked to unmask, and must not."""
    options, before = (*options, "--unmask", "--models", "none", "--now", NOW), prepared.read_bytes()
    runs = {f"check {text}": udm("check", prepared, text, "--format", "json", *options) for text in OFFERED}
    call = {"tool_input": {"file_path": str(prepared.with_name("MEMORY.md")), "content": "\n\n".join(OFFERED)}}
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(call).encode())))
    runs["hook"] = udm("hook", prepared, *options)
    runs["export"] = udm("export", prepared, "--to", prepared.parent / "out", "--format", "memory", *options)
    assert all(run.out and run.code != 2 for run in runs.values()) and prepared.read_bytes() == before
    shown = {name: run.out + run.err for name, run in runs.items()}
    return shown | {"MEMORY.md": (prepared.parent / "out/MEMORY.md").read_text()}


def test_an_assistant_is_told_neither(udm, monkeypatch, prepared):
    assert not leaks(told_an_assistant(udm, monkeypatch, prepared, "--scope=team", "--readonly"), HIDDEN, *SECRETS)
    unscoped = told_an_assistant(udm, monkeypatch, prepared)
    assert not leaks(unscoped, *SECRETS)
    assert "MEMORY.md" in leaks(unscoped, HIDDEN) and len(leaks(unscoped, HIDDEN)) > 1


async def test_the_server_tells_neither(prepared):
    keys = ("shop", "shop_again", "wifi", "clashing", "@9")
    with Store(prepared) as store:
        async with served(store, "--scope=team", "--unmask") as call:
            answers = {f"recall {text}": await call("recall", query=text) for text in OFFERED}
            answers |= {f"explain {key}": await call("explain", row=f"profile/{key}") for key in keys}
            answers |= {f"remember {text}": await call("remember", text=text) for text in OFFERED}
    assert answers["recall Runs a shop"]["hits"] and answers["explain wifi"]["history"]
    assert not leaks({name: json.dumps(answer, indent=1) for name, answer in answers.items()}, HIDDEN, *SECRETS)


def test_an_assistants_own_files_show_neither(udm, tmp_path):
    lines = [f"The password is {SECRETS[2]}", f"Flies to {HIDDEN}", f"Pays with {SECRETS[1]}", f"Trades in {HIDDEN}"]
    folder = write(Path.home(), ".openclaw/workspace/MEMORY.md", "".join(f"- {each}\n" for each in lines)).parent
    path = tmp_path / "memory.db"
    assert udm("import", path, folder).code == 0
    with Store(path) as store:
        apply(store, SetScope(1, Scope("team")), SetScope(3, Scope("team")))
        apply(store, Delete(1), Edit(3, {"title": f"Shops with {SECRETS[1]}"}), Edit(4, {"title": f"Left {HIDDEN}"}))
    before = folder_bytes(folder), path.read_bytes()
    assert udm("write-back", path, "--yes", "--readonly").code == 2
    runs = {"sources": udm("sources"), "preview": udm("write-back", path, "--dry-run", "--readonly", "--scope=team")}
    assert (folder_bytes(folder), path.read_bytes()) == before
    runs["write-back"] = udm("write-back", path, "--yes", "--scope=team", "--format", "json")
    assert "4 memories" in runs["sources"].out and "Shops with" in runs["preview"].out
    assert not leaks({name: run.out + run.err for name, run in runs.items()}, HIDDEN, *SECRETS)
    assert (folder / "MEMORY.md").read_text() == f"- {lines[1]}\n- Shops with {SECRETS[1]}\n- {lines[3]}\n"
    backups = Path(runs["write-back"].json["backup"])
    assert [each.stat().st_mode & 0o077 for each in (backups, backups / "MEMORY.md")] == [0, 0]


def test_syncing_shows_neither(udm, prepared, database):  # noqa: F811
    for table in Table:
        database.execute(
            f"ALTER TABLE {{{table}}} ADD visibility text, ADD tenant_id text, ADD user_id text, ADD password text"
        )
    news = [profile(f"{HIDDEN}_new", f"New in {HIDDEN}", **THEIRS), profile("card", f"Has {SECRETS[1]}", **OURS)]
    database.insert(*ROWS[:-1], *news)
    shown = outputs(udm, prepared, [line.format(dsn=database.dsn) for line in SYNCING], "--scope=team")
    assert all("profile" in output for output in shown.values())
    assert not leaks(shown, HIDDEN, PASSWORD, *SECRETS)
