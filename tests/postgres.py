"""Real Postgres and PgBouncer servers, started by the tests on loopback.

Import the fixtures that a test module needs: `from tests.postgres import database, postgres  # noqa: F401`.
Without the programs the tests skip, unless UDM_TEST_REQUIRE names "postgres" or "pgbouncer": then they fail.
"""

import atexit
import functools
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest
from psycopg import sql
from psycopg.types.json import Jsonb

from store.model.tables import Table

USER = "curator"
PASSWORD = "plum-Kettle-4711"
SCHEMA = """
CREATE TABLE user_model_profile_as_items (
    key text PRIMARY KEY, title text NOT NULL, summary text, tags text[] NOT NULL DEFAULT '{}',
    evidence jsonb NOT NULL DEFAULT '[]' CHECK (jsonb_typeof(evidence) = 'array'));
CREATE TABLE user_model_scheduling_constraints_and_preferences (
    key text PRIMARY KEY, title text NOT NULL, summary text, starts_at timestamptz, ends_at timestamptz,
    timezone text, tags text[] NOT NULL DEFAULT '{}',
    evidence jsonb NOT NULL DEFAULT '[]' CHECK (jsonb_typeof(evidence) = 'array'));
CREATE TABLE user_data_history (
    key text PRIMARY KEY, start_ts timestamptz NOT NULL, end_ts timestamptz NOT NULL, description text NOT NULL,
    evidence jsonb NOT NULL DEFAULT '[]' CHECK (jsonb_typeof(evidence) = 'array'), CHECK (end_ts > start_ts));
"""
_numbers = itertools.count(1)


def unavailable(what, reason):
    if what in os.environ.get("UDM_TEST_REQUIRE", ""):
        pytest.fail(f"{reason}, and UDM_TEST_REQUIRE asks for {what}", pytrace=False)
    pytest.skip(reason)


def find_binaries():
    """The folder that holds initdb and postgres, or None."""
    folders = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    if pg_config := shutil.which("pg_config"):
        asked = subprocess.run([pg_config, "--bindir"], capture_output=True, text=True, check=False)
        folders += [Path(asked.stdout.strip())] if asked.stdout.strip() else []
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((each for each in folders if (each / "initdb").exists() and (each / "postgres").exists()), None)


def _account():
    """Both servers refuse to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _scratch(files):
    """Not under pytest's own folder, which another account cannot enter."""
    folder = Path(tempfile.mkdtemp(prefix="udm-test-server-"))
    for name, text in files.items():
        (folder / name).write_text(text)
    if account := _account():
        for path in (folder, *folder.iterdir()):
            os.chown(path, account["user"], account["group"])
    return folder


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _start(command, folder, ready):
    """Waits for the server's own word, so that nothing connects to a port that another program took meanwhile."""
    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, stdout=output, stderr=output, env=os.environ | {"LC_ALL": "C"}, **_account()
        )
    deadline = time.monotonic() + 120
    while ready not in log.read_text():
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            pytest.fail(f"{command[0]} did not start:\n{log.read_text()}", pytrace=False)
        time.sleep(0.02)
    return process


def _stop(process, folder, how=signal.SIGQUIT):
    process.send_signal(how)
    process.wait()
    shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Database:
    """One database of the test server. `bin` holds psql and pg_dump."""

    bin: Path
    port: int
    name: str

    @property
    def dsn(self):
        return self.dsn_at(self.port)

    def dsn_at(self, port):
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{port}/{self.name}"

    @functools.cached_property
    def connection(self):
        return psycopg.connect(self.dsn, autocommit=True, options="-c TimeZone=UTC")

    def execute(self, statement, *parameters):
        """{profile}, {schedule} and {history} stand for the tables' full names."""
        for table in Table:
            statement = statement.replace(f"{{{table}}}", table.full_name)
        cursor = self.connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None

    def insert(self, *rows):
        """Takes (table, values) pairs, as `tests.support.profile` makes them."""
        for table, values in rows:
            statement = sql.SQL("INSERT INTO {0} ({1}) SELECT {1} FROM jsonb_populate_record(NULL::{0}, %s)").format(
                sql.Identifier(table.full_name), sql.SQL(", ").join(map(sql.Identifier, values))
            )
            self.connection.execute(statement, [Jsonb(values)])

    def rows(self, table):
        """The table's rows by key."""
        return {row["key"]: row for (row,) in self.execute(f"SELECT row_to_json(t) FROM {{{table}}} t")}

    def everything(self):
        return {table: self.rows(table) for table in Table}


@functools.cache
def server(binaries):
    """One for the whole run, however many modules import the fixtures."""
    folder, port = _scratch({"password": PASSWORD}), _free_port()
    options = ["-U", USER, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"]
    made = subprocess.run(
        [binaries / "initdb", "-D", "data", *options], cwd=folder, capture_output=True, text=True, **_account()
    )
    if made.returncode:
        pytest.fail(f"initdb failed:\n{made.stderr}", pytrace=False)
    settings = ["listen_addresses=127.0.0.1", f"port={port}", "unix_socket_directories=", "fsync=off"]
    command = [binaries / "postgres", "-D", "data", *(word for each in settings for word in ("-c", each))]
    atexit.register(_stop, _start(command, folder, "ready to accept connections"), folder)
    return Database(binaries, port, "postgres")


@pytest.fixture
def postgres():
    """The server's maintenance database."""
    if (binaries := find_binaries()) is None:
        unavailable("postgres", "Postgres is not installed (no initdb on PATH, by pg_config or in /usr/lib/postgresql)")
    return server(binaries)


@pytest.fixture
def database(postgres):
    """A new database with the three tables, empty."""
    made = Database(postgres.bin, postgres.port, f"memory_{next(_numbers)}")
    postgres.execute(f"CREATE DATABASE {made.name}")
    made.execute(SCHEMA)
    yield made
    made.connection.close()
    postgres.execute(f"DROP DATABASE {made.name} WITH (FORCE)")


@contextmanager
def transaction_pooler(database):
    """Yields the DSN of a PgBouncer that shares one server connection among all clients."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin:/usr/local/sbin")
    if program is None:
        unavailable("pgbouncer", "PgBouncer is not installed")
    port = _free_port()
    settings = (
        f"[databases]\n{database.name} = host=127.0.0.1 port={database.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = scram-sha-256\nauth_file = users.txt\npool_mode = transaction\ndefault_pool_size = 1\n"
    )
    folder = _scratch({"pgbouncer.ini": settings, "users.txt": f'"{USER}" "{PASSWORD}"\n'})
    process = _start([program, "pgbouncer.ini"], folder, "process up")
    try:
        yield database.dsn_at(port)
    finally:
        # PgBouncer never sees SIGQUIT in a shell's background job.
        _stop(process, folder, signal.SIGKILL)
