"""The tabs besides Review."""

import json

from store.db.store import Store
from store.ledger.changes import Add
from store.ledger.log import reading
from store.ledger.proposals import Draft, propose
from store.model.provenance import Origin
from tests.app.driving import running
from tests.app.rows import AFRAID, BEES, FLAT, REVERSED_CLASS, SCARED, SECRET, SHOP, fact
from tests.inbox.stub import Stub
from tests.postgres import PASSWORD, database, postgres  # noqa: F401
from tests.support import cite, profile


async def test_a_merge_takes_chosen_fields_and_is_undone_after_a_restart(store_of):
    path = store_of(SCARED, AFRAID, fact("swim_note", "Wants to learn to swim", "See also: scared_of_deep_water"))
    with Store(path) as store:
        before = dict(store.memory.rows)
    async with running(path) as user:
        await user.press("2")
        assert any("Scared of deep water" in line and "Afraid of deep water" in line for line in user.lines[8:])
        await user.press("enter")
        await user.click("profile/afraid_of_deep_water  Afraid")
        await user.press("s")
        await user.click("( ) Scared of deep water")
        await user.press("space")
        assert "Text that would be lost" in user.screen
        await user.press("enter", "enter")
        merged = user.row("profile/afraid_of_deep_water")
        assert (merged.title, merged.tags, len(merged.evidence)) == ("Scared of deep water", ["fears", "health"], 2)
        assert user.row("profile/swim_note").summary == "See also: afraid_of_deep_water"
    async with running(path) as user:
        await user.press("4")
        assert "merge by Noor" in user.screen
        await user.press("u", "enter")
        assert "undone by 3" in user.screen
        assert user.app.workspace.store.memory.rows == before


async def test_a_member_can_be_left_out_and_a_value_typed(store_of):
    copies = [fact(f"oolong_{name}", "Prefers oolong tea") for name in "abc"]
    async with running(store_of(*copies)) as user:
        await user.press("2", "enter", "down", "down", "space", "e")
        await user.type(", always")
        await user.press("enter", "enter")
        assert sorted(row.title for row in user.app.workspace.rows()) == [
            "Prefers oolong tea",
            "Prefers oolong tea, always",
        ]


async def test_a_merge_loses_no_text_unless_one_summary_is_chosen():
    async with running(demo=True) as user:
        await user.press("2", "down", "enter")
        assert "No text is lost" in user.screen
        await user.press("end", "up", "up", "space")
        assert "Text that would be lost" in user.screen
        await user.press("end", "space", "enter", "enter")
        summary = user.row("profile/scared_of_deep_water").summary
        assert summary == "Stays where she can stand. Afraid of deep water. Nearly drowned at nine."


async def test_copies_are_cleared_together_and_not_the_same_is_remembered(store_of):
    copies = [
        fact(f"{kind}_{number}", title)
        for kind, title in (("tea", "Prefers oolong"), ("cat", "Has a cat"))
        for number in range(3)
    ]
    path = store_of(*copies, SCARED, AFRAID)
    async with running(path) as user:
        await user.press("2", "F", "enter")
        assert len(user.keys) == 4
        await user.press("x", "enter")
    async with running(path) as user:
        assert "No two rows seem to state one fact" in user.screen


async def test_a_conflict_shows_when_each_was_said_and_retires_the_older():
    async with running(demo=True) as user:
        await user.press("2")
        assert "2:Duplicates(4)" in user.screen
        assert any("Drinks coffee" in line and "≠ No longer drinks coffee" in line for line in user.lines)
        await user.click("Takes 25 mg")
        assert "2027-01-12 08:27 older" in user.screen
        await user.press("d", "enter")
        assert "sertraline_dose" not in user.keys
        assert "sertraline_evening" in user.keys


async def test_undo_refuses_with_a_reason_and_a_row_has_its_history(store_of):
    async with running(store_of(BEES)) as user:
        for typed in ("!", "?"):
            await user.press("e")
            await user.type(typed)
            await user.press("enter", "enter")
        await user.press("h")
        assert "Entry 3: edit by Noor" in user.screen
        assert "- Keeps two beehives " in user.screen
        await user.press("escape", "4", "down", "u")
        assert "by entry 3; undo that first" in user.screen + user.toasts
        await user.press("v")
        assert "The log verifies" in user.screen


async def test_the_inbox_decides_with_one_key():
    async with running(demo=True) as user:
        await user.press("3")
        assert "Please be blunt with me" in user.screen
        await user.press("a")
        row = user.row("profile/prefers_direct_feedback")
        assert (row.tags, row.is_human_labeled("title")) == (["coaching", "general"], True)
        assert "F1" in user.screen
        await user.press("f", "enter")
        assert sum("cargo bike" in row.title or "food bank" in row.title for row in user.app.workspace.rows()) == 2
        assert "repeats profile/left_handed" in user.screen
        await user.press("x")
        assert "Nothing awaits a decision" in user.screen
        await user.press("u", "enter", "e")
        await user.retype("Noor writes with a fountain pen.")
        await user.press("enter", "enter")
        assert any(row.title == "Noor writes with a fountain pen." for row in user.app.workspace.rows())
        await user.go_to("prefers_direct_feedback")
        assert "2027-04-22" in user.screen


async def test_clean_proposals_are_approved_together_and_the_rest_stay():
    async with running(demo=True) as user:
        await user.press("3", "s")
        assert "2 of 3" in user.screen
        await user.press("A", "enter")
        assert "cargo bike" in user.screen
        assert "prefers_direct_feedback" in user.keys


async def test_the_overview_counts_what_the_audit_found(store_of):
    async with running(store_of(BEES, fact("owns_kayak", "Owns a red kayak", evidence=[]))) as user:
        await user.go_to("keeps_bees")
        await user.press("c", "enter", "5")
        figures = {
            name: next(line for line in user.lines if name in line)
            for name in ("▲ high", "with evidence", "human-labeled")
        }
        assert " 1 " in figures["▲ high"]
        assert "50%" in figures["with evidence"]
        assert "50%" in figures["human-labeled"]


async def test_a_pinned_search_warns_the_preview_that_would_break_it():
    async with running(demo=True) as user:
        await user.press("6")
        await user.type("alergy / kiwi?")
        assert "profile/kiwi_allergy" in user.screen
        await user.press("ctrl+r", "enter", "escape", "7")
        assert "layer 1: 1 of 1" in user.screen
        await user.go_to("kiwi_allergy")
        await user.press("d")
        assert "would no longer find" in user.screen
        await user.press("enter", "7")
        assert "✖ missing" in user.screen
        await user.press("d", "enter")
        assert "A check is a question" in user.screen


async def test_search_reaches_turns_and_their_timeline_leads_back_to_rows():
    async with running(demo=True) as user:
        await user.press("6", "ctrl+t")
        await user.type("euros aside")
        await user.press("enter")
        assert "machine turns folded" in user.screen
        assert "cited by profile/emergency_fund" in user.screen
        await user.press("t")
        assert "no results" in user.screen
        await user.press("o")
        assert user.app.page.rows.row.key == "emergency_fund"


async def test_a_conversation_is_given_a_scope_and_read_by_the_model():
    with Stub() as stub:
        async with running(demo=True, llm=stub.url) as user:
            await user.go_to("emergency_fund")
            await user.press("v", "J")
            assert "0 new proposals" in user.screen
            assert "200 euros" in "".join(stub.prompts)
            await user.press("escape", "V")
            await user.type("team")
            await user.press("enter", "enter")
            assert {turn.scope.visibility for turn in user.app.workspace.context.logs.conversation("march").turns} == {
                "team"
            }


async def test_health_and_addresses(store_of):
    linked = fact("hive_notes", "Keeps hive notes", evidence=[{"source": "ftp://127.0.0.1/notes", "content": "notes"}])
    async with running(store_of(linked)) as user:
        await user.press("H")
        assert "Integrity" in user.screen
        await user.press("escape", "W")
        assert "refused   ftp://127.0.0.1/notes" in user.screen


async def test_links_walk_from_row_to_row_and_a_deletion_names_its_orphans(store_of):
    async with running(store_of(BEES, FLAT)) as user:
        await user.go_to("rents_flat")
        await user.press("l", "enter")
        assert "referred to by   profile/rents_flat" in user.screen
        await user.press("escape", "o", "d")
        assert any("! " in line and "rents_flat" in line for line in user.lines)


async def test_import_export_and_pack_from_the_app(store_of, tmp_path):
    (tmp_path / "rows.json").write_text(json.dumps([FLAT[1]]))
    async with running(store_of()) as user:
        assert "no rows yet" in user.screen
        await user.press("i")
        await user.paste(str(tmp_path / "rows.jso"))
        await user.press("enter")
        assert user.keys == []
        await user.paste("n --table profile")
        await user.press("enter", "escape", "O", "enter")
        await user.paste(str(tmp_path / "out"))
        await user.press("enter", "escape", "p")
        await user.paste(str(tmp_path / "pack.md"))
        await user.press("enter")
    assert json.loads((tmp_path / "out/user_model_profile_as_items.json").read_text()) == [FLAT[1]]
    assert "Rents a flat" in (tmp_path / "pack.md").read_text()


async def test_without_a_store_the_screen_leads_to_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "user_model_profile_as_items.json").write_text(json.dumps([BEES[1]]))
    async with running() as user:
        assert "Try it on invented data" in user.screen
        await user.press("i")
        await user.type("missing.json")
        await user.press("enter")
        assert "missing.json" in user.screen
        assert not (tmp_path / "memory.db").exists()
        await user.retype(".")
        await user.press("enter", "escape")
        assert "Keeps two beehives" in user.screen
    async with running() as user:
        await user.press("o", "enter")
        assert "Keeps two beehives" in user.screen
    async with running() as user:
        await user.press("D")
        assert "DEMO: invented data" in user.screen


async def test_the_models_opinion_is_labelled_and_changes_no_row(store_of):
    path = store_of(fact("thing", "Thing", "Keeps two beehives in Marvila."))
    async with running(path) as user:
        await user.press("J")
        assert "--llm" in user.screen + user.toasts
    with Stub() as stub:
        verdict = {"rule": "3.1", "reason": "It says nothing.", "verdict": "fail", "field": "title"}
        stub.usual = {"verdicts": [verdict | {"rewrite": "Keeps two beehives"}]}
        async with running(path, llm=stub.url) as user:
            await user.press("J")
            assert "ML-INFERRED (stub-1)" in user.screen
            await user.press("enter")
            assert user.row("profile/thing").title == "Thing"
            assert "3:Inbox(" in user.screen


async def test_pull_push_and_a_clash(store_of, database):  # noqa: F811
    database.insert(BEES, FLAT)

    async def sync(key):
        await user.press("8", key)
        await user.paste(database.dsn.replace(f":{PASSWORD}", ""))
        await user.press("tab")
        await user.paste(PASSWORD)
        assert PASSWORD not in user.screen
        await user.press("enter")

    path = store_of()
    async with running(path) as user:
        await sync("p")
        assert "2 added" in user.screen
        await user.press("escape")
        for key in ("keeps_bees", "rents_flat"):
            await user.go_to(key)
            await user.press("e")
            await user.type("!")
            await user.press("enter", "enter")
        assert "8:Sync(2)" in user.screen
        database.execute("UPDATE user_model_profile_as_items SET title = 'Owns a flat' WHERE key = 'rents_flat'")
        await sync("U")
        await user.press("enter")
        assert any("Rents a flat in Graça!" in line and "Owns a flat" in line for line in user.lines)
        await user.press("t", "enter")
        assert "Nothing waits to be pushed" in user.screen
        assert user.row("profile/rents_flat").title == "Owns a flat"
        assert [entry.action for entry in reading.entries(user.app.workspace.store)][-2:] == ["push", "resolve"]
    assert ("Keeps two beehives!",) in database.execute("SELECT title FROM user_model_profile_as_items")
    assert PASSWORD.encode() not in path.read_bytes()


async def test_the_log_is_searched_by_what_its_entries_hold_and_never_by_a_secret(store_of):
    async with running(store_of(BEES, FLAT, SHOP, REVERSED_CLASS)) as user:
        await user.go_to("pottery_class")
        await user.press("x", "enter")
        await user.go_to("honey_shop")
        await user.press("c", "enter")
        await user.go_to("rents_flat")
        await user.press("d", "enter", "4")

        async def found(typed):
            await user.type_at_once("escape", "/", *typed, "enter")
            return [entry.action for entry in user.app.page.list.items]

        assert await found("GRAÇA") == ["delete"]
        assert await found("noor dismiss pottery") == ["dismiss"]
        assert await found(SECRET[5:12]) == []
        assert await found("SHOP_API_KEY") == ["confirm"]


async def test_the_key_of_search_returns_to_its_box(store_of):
    async with running(store_of(BEES)) as user:
        await user.press("6", "escape", "6")
        await user.type("bees")
        assert "keeps_bees" in user.screen


async def test_a_large_inbox_is_compared_where_the_cursor_is(store_of):
    path = store_of(BEES)
    titles = [f"Owns {count} {thing}" for count, thing in enumerate(("kites", "maps", "drums", "lamps") * 8, 2)]
    titles[0] = titles[-1] = "Plays the viola"
    with Store(path) as store:
        keys = [title.lower().replace(" ", "_") for title in titles[:-1]] + ["viola_player"]
        rows = (
            profile(key, title, tags=["hobbies"], evidence=[cite(title)])
            for key, title in zip(keys, titles, strict=True)
        )
        propose(store, [Draft(Add(*each), Origin()) for each in rows])
    async with running(path) as user:
        await user.press("3")
        assert [each.is_compared for each in user.app.page.list.items].count(True) == 8
        await user.press("a", "end")
        assert "repeats profile/plays_the_viola" in user.screen
        await user.press("A", "enter")
        assert len(user.keys) > 2 and "viola_player" not in user.keys
