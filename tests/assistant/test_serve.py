"""The server as a process, through the SDK's own client."""

import json
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from rules.assistant import MOST_WAITING
from rules.inbox.review import review
from store.ledger.changes import Add, Confirm, Edit, SetScope
from store.ledger.proposals import Draft, proposals, propose
from store.model.provenance import ASSISTANT, Label, Origin
from store.model.scope import Scope
from store.model.tables import Table
from tests.app.driving import running
from tests.assistant.support import curated, environment
from tests.search.support import KEY, row_id
from tests.support import decide, profile


@asynccontextmanager
async def served(store, *options):
    """Yields `call(tool, **arguments)`, which gives the result, or an error's text."""
    args = ["serve", str(store.path), "--models", "none", *options]
    async with Client(StdioServerParameters(command="udm-tui", args=args, env=environment())) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        assert [each.name for each in (await client.list_tools()).tools] == ["recall", "remember", "explain"]
        yield call


def keys(recalled):
    return [hit["key"] for hit in recalled["hits"]]


async def test_an_assistant_recalls_proposes_and_asks_why(make_workspace):
    workspace = curated(make_workspace, profile("tea", "Drinks green tea"), profile("oolong", "Drinks oolong tea"))
    async with served(workspace.store, "--unmask") as call:
        (hit,) = (await call("recall", query="beehives"))["hits"]
        assert (hit["row"], hit["quote"]) == ("profile/bees", "I keep two beehives")
        assert hit["provenance"]["label"] == "ml_inferred"

        honey = await call("recall", query="honey")
        assert (keys(honey), honey["withheld"], honey["withheld_for"][0]["rule"]) == (["shop"], 1, "9.3")
        assert KEY not in json.dumps([honey, await call("explain", row="profile/shop", unmask=True)])

        assert keys(await call("recall", query="tea")) == ["tea", "oolong"]
        decide(workspace, Confirm(row_id(workspace, "oolong")))
        assert keys(await call("recall", query="tea", limit=1)) == ["oolong"]

        decide(workspace, Edit(row_id(workspace, "bees"), {"title": "Keeps three beehives"}))
        explained = await call("explain", row="profile/bees")
        assert (explained["history"][-1]["by"], explained["history"][-1]["before"]) == ("Noor", {"title": hit["text"]})
        assert explained["evidence"][0]["source"].endswith("chat.jsonl#L2")
        assert "profile/nothing" in await call("explain", row="profile/nothing")

        texts = ("Plays the viola", "Plays the viola", "Rents an allotment in Cabra")
        answers = [await call("remember", text=text, quote=f"I {text.lower().replace('s ', ' ', 1)}") for text in texts]
        assert [each["verdict"] for each in answers] == ["ok", "duplicate", "refused"]
        assert [(each.id, each.origin.label) for each in proposals(workspace.store)] == [(1, Label.ML_INFERRED)]
        assert keys(await call("recall", query="viola")) == []


async def test_it_keeps_its_scope_and_a_flood_meets_the_limit(make_workspace):
    workspace = make_workspace(profile("ana_tea", "Drinks green tea"), profile("ben_tea", "Drinks oolong tea"))
    decide(workspace, *(SetScope(row_id(workspace, f"{user}_tea"), Scope(user=user)) for user in ("ana", "ben")))
    origin, ana = Origin(Label.ML_INFERRED, ASSISTANT), Scope(user="ana")
    flood = (Add(Table.PROFILE, {"key": f"n{n}", "title": f"Fact {n}"}, scope=ana) for n in range(MOST_WAITING - 1))
    propose(workspace.store, [Draft(each, origin) for each in flood])
    async with served(workspace.store, "--user", "ana") as call:
        assert keys(await call("recall", query="tea", user="ben")) == ["ana_tea"]
        assert "oolong" not in await call("explain", row="profile/ben_tea")
        assert (await call("remember", text="Drinks oolong tea every night"))["proposal"]
        assert proposals(workspace.store)[-1].change.scope.user == "ana"
        assert f"the limit is {MOST_WAITING}" in await call("remember", text="Plays the viola")
    assert len(proposals(workspace.store)) == MOST_WAITING


async def test_what_is_remembered_is_clean_only_if_it_causes_no_finding(make_workspace):
    workspace = curated(make_workspace)
    async with served(workspace.store) as call:
        await call("remember", text="Plays the viola", quote="I play the viola")
        await call("remember", text="Speaks Basque")
    quoted, bare = review(workspace)
    assert quoted.is_clean and workspace.audit.effect(workspace.plan(quoted.changes).rows).caused == []
    assert not bare.is_clean and [each.rule for each in bare.causes] == ["6.1"]


async def test_readonly_recalls_and_stores_nothing(make_workspace):
    workspace = curated(make_workspace)
    async with served(workspace.store, "--readonly") as call:
        assert keys(await call("recall", query="beehives")) == ["bees"]
        assert "readonly" in await call("remember", text="Plays the viola")
    assert proposals(workspace.store) == []


async def test_an_open_app_shows_proposals_as_they_come(make_workspace):
    workspace = curated(make_workspace)
    async with running(workspace.store.path) as user, served(workspace.store) as call:
        await call("remember", text="Plays the viola")
        await user.until("1 new proposal")
        await user.press("3")
        assert "Plays the viola" in user.screen
        await call("remember", text="Speaks Basque")
        await user.until("Speaks Basque")
