import random

import pytest

from store.base.errors import UdmError
from store.postgres.address import Address
from tests.postgres import PASSWORD
from tests.support import profile


@pytest.mark.parametrize("query", ["pgbouncer=true", "pgbouncer=true&connection_limit=1&sslmode=prefer&schema=public"])
def test_another_clients_pool_options_are_passed_over(udm, tmp_path, database, query):
    database.insert(profile("a", "A title"))
    assert udm("pull", tmp_path / "m.db", "--from", f"{database.dsn}?{query}", "--format", "json").json["added"] == 1


@pytest.mark.parametrize(
    ("query", "message"),
    [("sslmod=require", "option sslmod"), ("schema=app", "search_path"), ("sslmode=require", "does not support SSL")],
)
def test_an_option_that_cannot_be_met_is_named(udm, tmp_path, database, query, message):
    run = udm("pull", tmp_path / "m.db", "--from", f"{database.dsn}?{query}")
    assert run.code == 2 and message in run.err and "%40" not in run.err and PASSWORD not in run.err


def test_no_address_gives_a_traceback_or_shows_its_password():
    generator = random.Random(15)
    for _ in range(2000):
        marks = "".join(generator.choices("@/?&=%#: '\\[],é\0a1", k=generator.randint(0, 3)))
        password = f"Qz7k{marks}wxv8{generator.choice(['', '=1'])}"
        query = generator.choice(["", "?pgbouncer=true", "?other=1"])
        try:
            shown = str(Address.parse(f"postgresql://noor:{password}@127.0.0.1:5432/memory{query}"))
        except UdmError as error:
            shown = str(error)
        assert "Qz7k" not in shown and "wxv8" not in shown, password
