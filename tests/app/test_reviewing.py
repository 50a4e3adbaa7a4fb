"""Finding violations and deciding on them."""

import re
import sqlite3
from contextlib import closing

from rules.base.finding import Flag
from rules.engine.audit import Audit
from rules.engine.registry import all_rules
from store.base.progress import Progress
from store.db.store import Store
from store.formats.importing import import_paths
from store.formats.source import ImportOptions
from store.ledger.log import reading
from store.ledger.log.entries import Actor
from tests.app.driving import running
from tests.app.rows import AFRAID, BEES, FLAT, REVERSED_CLASS, SCARED, SECRET, SHELVES, SHOP, fact, write_log
from tests.support import cite, fill
from tui.widgets.faults import FAULTS
from tui.widgets.keys import ACTIONS

UNCITED = fact("owns_kayak", "Owns a red kayak", evidence=[])
HALVES = slice(1, 32), slice(35, 78)


async def test_the_worst_comes_first_and_two_keys_fix_it_and_move_on(store_of):
    async with running(store_of(BEES, UNCITED, REVERSED_CLASS), size=(80, 24)) as user:
        assert user.listed == ["pottery_class", "owns_kayak"]
        assert "2 to decide" in user.screen
        assert re.search("Owns a red kayak +▲ Nothing is cited +6.1", user.screen)
        await user.press("f", "enter")
        assert user.row("schedule/pottery_class").values["starts_at"].startswith("2027-05-11T18")
        assert user.app.page.rows.row.key == "owns_kayak"
        assert (user.listed, "1 to decide" in user.screen) == (["owns_kayak"], True)
        await user.press("d", "enter")
        assert "Nothing is left to decide" in user.screen
        assert "B write back 2 changes" in user.screen
        await user.press("B", "enter")
        assert "Push to Postgres" in user.screen
        await user.press("escape", "1", "right")
        assert sorted(user.listed) == ["keeps_bees", "pottery_class"]


async def test_a_false_memory_stands_beside_the_words_that_were_said_on_a_small_screen(store_of, tmp_path):
    said = f"{'We talked the wedding menu over for ages. ' * 9}I never eat pork, so that is out. {'What else? ' * 30}"
    write_log(tmp_path / "sessions", ("03-01", "assistant", "Here is a menu. " * 40), ("03-01", "user", said))
    path = store_of(fact("eats_pork", "Eats pork", evidence=[cite("eat pork", 2)]), *SHELVES)
    async with running(path, size=(80, 24), sessions=tmp_path / "sessions") as user:
        await user.go_to("eats_pork")
        left, right = (" ".join(" ".join(line[part] for line in user.lines[12:21]).split()) for part in HALVES)
        assert "Eats pork" in left
        assert "I never eat pork, so that is out" in right
        assert sum("Keeps box" in line for line in user.lines) == 7


async def test_the_passing_rules_are_one_line_that_unfolds(store_of):
    async with running(store_of(REVERSED_CLASS)) as user:
        assert "Required fields" not in user.screen
        await user.click("rules pass")
        await user.press("enter")
        assert "Required fields" in user.screen


def test_every_rule_has_its_fault_in_words():
    assert {rule for rule in all_rules() if not rule.startswith("F")} <= FAULTS.keys()


async def test_long_term_memory_comes_before_daily_notes_and_shows_its_context(tmp_path):
    (folder := tmp_path / "workspace" / "memory").mkdir(parents=True)
    (folder / "2027-04-02.md").write_text("- Fixed the gate with Rui\n")
    (folder.parent / "MEMORY.md").write_text("## Ana\n- Allergic to peanuts\n")
    with Store.create(tmp_path / "store.db") as store:
        for path in (folder / "2027-04-02.md", folder.parent):
            import_paths(store, [path], Actor("Noor", "app"), ImportOptions(), Progress())
    async with running(store.path) as user:
        await user.go_to(next(key for key in user.keys if "peanuts" in key))
        assert [line.row.is_note for line in user.app.page.rows.items] == [False, True]
        assert re.search("under +Ana", user.screen)


async def test_duplicates_show_the_file_and_heading_of_each_copy(tmp_path):
    (folder := tmp_path / "workspace").mkdir()
    (folder / "MEMORY.md").write_text("## Health\n- Allergic to peanuts\n")
    (folder / "USER.md").write_text("## Notes\n- Allergic to peanuts\n")
    with Store.create(tmp_path / "store.db") as store:
        import_paths(store, [folder], Actor("Noor", "app"), ImportOptions(), Progress())
    async with running(store.path) as user:
        await user.press("2")
        assert re.search("from +MEMORY.md › Health +USER.md › Notes", user.screen)


async def test_after_a_merge_the_cursor_is_on_the_worst_that_is_left(store_of):
    async with running(store_of(SCARED, AFRAID, UNCITED, fact("item_1", "Grows figs"))) as user:
        assert user.listed[:3] == ["scared_of_deep_water", "afraid_of_deep_water", "owns_kayak"]
        await user.press("f", "enter")
        assert user.app.page.rows.row.key == "owns_kayak"


async def test_the_latest_import_is_judged_before_older_rows(make_workspace, monkeypatch):
    workspace, judged = make_workspace(BEES, FLAT, SCARED), []
    fill(workspace.store, [UNCITED])
    workspace.close()
    monkeypatch.setattr(Audit, "check_first", lambda _, rows, __: judged.append(list(rows)))
    async with running(workspace.store.path):
        assert [4] in judged


async def test_a_key_pressed_during_a_write_is_about_the_next_row(store_of):
    async with running(store_of(BEES, UNCITED, REVERSED_CLASS)) as user:
        await user.type_at_once("f", "enter", "d", "enter")
        assert user.keys == ["keeps_bees", "pottery_class"]


async def test_keys_typed_ahead_reach_the_dialogs_that_they_open(store_of):
    async with running(store_of(BEES, REVERSED_CLASS)) as user:
        await user.type_at_once(*"/bees", "enter", *"e!", "enter")
        assert "+ Keeps two beehives!" in user.screen


async def test_a_cleared_rule_gives_way_to_the_next(store_of):
    async with running(store_of(UNCITED, REVERSED_CLASS)) as user:
        await user.press("right", "right", "right")
        assert user.listed == ["pottery_class"]
        await user.press("f", "enter")
        assert (user.app.page.view.rule, user.listed) == ("6.1", ["owns_kayak"])


async def test_a_fix_that_needs_a_fact_opens_the_form_at_that_field(store_of):
    async with running(store_of(UNCITED)) as user:
        await user.press("f")
        await user.type("file:/sessions/chat.jsonl#L4")
        await user.press("tab")
        await user.type("I own a red kayak")
        await user.press("enter", "enter")
        cited = {"source": "file:/sessions/chat.jsonl#L4", "content": "I own a red kayak"}
        assert user.row("profile/owns_kayak").evidence == [cited]


async def test_evidence_is_shown_in_its_conversation_and_can_be_picked_from_it():
    async with running(demo=True) as user:
        await user.go_to("morning_swim")
        assert "wrong speaker" in user.screen
        assert "›L9   asst You could swim" in user.screen
        assert "L10  user Hm, maybe." in user.screen
        await user.go_to("left_handed")
        await user.press("f", "ctrl+t", "enter", "enter", "enter")
        await user.go_to("left_handed")
        assert "✓ verified" in user.screen


async def test_a_citation_mends_a_damaged_entry_and_keeps_the_stores_own_log_path():
    async with running(demo=True) as user:
        row = user.row("profile/left_handed")
        with closing(sqlite3.connect(user.app.workspace.store.path)) as other, other:
            other.execute(f"UPDATE {row.table.full_name} SET evidence = '[\"scissors\"]' WHERE key = 'left_handed'")
        await user.until("refreshed")
        await user.go_to("left_handed")
        await user.press("e", "ctrl+t", "enter", "enter", "enter")
        assert user.row("profile/left_handed").evidence[-1]["source"].startswith("file:/home/noor/.openclaw/")


async def test_four_hundred_fixes_share_one_approval_and_a_changed_row_is_a_conflict(store_of):
    rows = [fact(f"shelf_{number}", f"Keeps box {number} on shelf {number}", tags=["Home"]) for number in range(400)]
    path = store_of(*rows, REVERSED_CLASS)
    async with running(path) as user:
        assert user.listed[0] == "pottery_class"
        await user.click("Meaningful tags")
        await user.press("F", "space")
        assert "399 of 400 ticked. Clears 399 violations" in user.screen
        assert user.screen.count("Clears") == 1
        with closing(sqlite3.connect(path)) as other, other:
            other.execute("""UPDATE user_model_profile_as_items SET tags = '["Home", "attic"]' WHERE key = 'shelf_7'""")
        await user.press("enter")
        assert "conflict" in user.screen
        assert "398 of 400 ticked" in user.screen
        await user.press("enter")
        left = {row.key: row.tags for row in user.app.workspace.rows() if "Home" in row.tags}
        assert left == {"shelf_0": ["Home"], "shelf_7": ["Home", "attic"]}
        assert [entry.action for entry in reading.entries(user.app.workspace.store)] == ["import", "bulk"]
        await user.press("u", "enter")
        assert sum("Home" in row.tags for row in user.app.workspace.rows()) == 400


async def test_fixing_all_leaves_a_likely_merge_unticked(store_of):
    async with running(store_of(SCARED, AFRAID, REVERSED_CLASS)) as user:
        await user.press("F")
        assert "1 only likely" in user.screen
        await user.press("enter")
        assert (len(user.keys), "✖ 0" in user.screen) == (3, True)
        await user.go_to("scared_of_deep_water")
        await user.press("f", "e")
        assert "survivor" in user.screen
        await user.press("escape")
        await user.press("o")
        assert user.app.page.rows.row.key == "afraid_of_deep_water"


async def test_a_fix_that_misses_its_aim_says_so(store_of):
    async with running(store_of(UNCITED)) as user:
        await user.press("f", "shift+tab")
        await user.type(", sport")
        await user.press("enter")
        assert "This does not clear 6.1" in user.screen


async def test_marked_rows_share_one_decision(store_of):
    async with running(store_of(BEES, FLAT, AFRAID)) as user:
        await user.go_to("keeps_bees")
        await user.press("g")
        marked = user.listed[:2]
        await user.press("space", "space")
        assert "2 marked" in user.screen
        await user.press("c", "enter")
        assert {row.key for row in user.app.workspace.rows() if row.human_fields} == set(marked)
        assert "marked" not in user.screen


async def test_a_dismissal_lasts_until_a_field_that_the_rule_read_changes(store_of):
    path = store_of(REVERSED_CLASS)
    async with running(path) as user:
        await user.press("x", "backspace", "enter")
        assert "Give a reason" in user.screen
        await user.type("As the flyer has it")
        await user.press("enter")
        assert "✖ 0" in user.screen
    async with running(path) as user:
        assert re.search("Dismissed by Noor.*: As the flyer has it", user.screen)
        await user.press("e")
        await user.type(" at Ar.Co")
        await user.press("enter", "enter")
        assert "✖ 0" in user.screen
        await user.press("e", "tab", "tab")
        await user.retype("2027-05-11 21:00")
        await user.press("tab")
        await user.retype("2027-05-11 22:00")
        await user.press("enter", "enter")
        with closing(sqlite3.connect(path)) as other, other:
            other.execute("UPDATE user_model_scheduling_constraints_and_preferences SET ends_at = '2027-05-11T17:00Z'")
        await user.until("✖ 1")


async def test_filters_find_and_sort(store_of):
    async with running(store_of(BEES, FLAT, AFRAID, UNCITED, REVERSED_CLASS)) as user:

        async def filtered(typed):
            await user.press("t")
            await user.type(typed)
            await user.press("enter")
            listed = user.listed
            await user.press("escape")
            return listed

        assert await filtered("table sched") == ["pottery_class"]
        assert await filtered("tag fears") == ["afraid_of_deep_water"]
        assert await filtered("severity high") == ["pottery_class", "owns_kayak"]
        assert await filtered("rule 6.1") == ["owns_kayak"]
        assert await filtered("provenance HUMAN") == []
        await user.press("slash")
        await user.type("GRAÇA lift")
        assert user.listed == ["rents_flat"]
        await user.press("escape", "right", "s", "j", "j", "k", "enter")
        assert user.listed == sorted(user.keys)


async def test_the_weekly_visit_shows_what_is_new_and_what_was_never_reviewed(make_workspace):
    workspace = make_workspace(BEES, FLAT)
    fill(workspace.store, [AFRAID])
    workspace.close()
    async with running(workspace.store.path) as user:
        await user.press("1", "w")
        assert user.listed == ["afraid_of_deep_water"]
        await user.press("c", "enter", "w")
        assert sorted(user.listed) == ["keeps_bees", "rents_flat"]


async def test_it_reopens_where_it_was_left(store_of):
    path = store_of(BEES, FLAT, AFRAID, REVERSED_CLASS)
    async with running(path) as user:
        await user.press("t")
        await user.type("table profile")
        await user.press("enter", "down", "down")
        left = user.listed, user.app.page.rows.row.key
        await user.press("4")
    async with running(path) as user:
        assert "Audit log" in user.screen
        await user.press("1")
        assert (user.listed, user.app.page.rows.row.key) == left


async def test_the_mouse_selects_rows_rules_tabs_and_keys(store_of):
    async with running(store_of(BEES, UNCITED, REVERSED_CLASS)) as user:
        await user.click("All rows")
        await user.click("Keeps two")
        assert "profile/keeps_bees" in user.screen
        await user.click("5.4  Sched")
        await user.click("fix  d")
        await user.click("approve")
        await user.click("4:Log")
        assert "Entry 2: edit by Noor" in user.screen


async def test_the_stored_record_is_highlighted(store_of):
    async with running(store_of(BEES)) as user:
        await user.press("r")
        assert '"title": "Keeps two beehives",' in user.screen
        (line,) = (
            block.columns[0] for block in user.app.screen.query_one("Pane").blocks if "title" in str(block.columns)
        )
        assert len({span.style for span in line.spans}) >= 3


async def test_help_and_the_palette_follow_the_live_bindings(store_of):
    async with running(store_of(REVERSED_CLASS), size=(140, 90), keys={"fix": "ctrl+f"}) as user:
        assert "ctrl+f fix" in user.lines[-1]
        await user.press("question_mark")
        assert "ctrl+f" in next(line for line in user.lines if ACTIONS["fix"].meaning in line)
        assert ACTIONS["approve"].meaning not in user.screen
        await user.press("escape", "f")
        assert len(user.app.screen_stack) == 1
        await user.press("ctrl+f")
        assert "Fix 5.4" in user.screen
        await user.press("escape", "ctrl+p")
        await user.type("delete the row")
        await user.press("enter")
        assert "Delete schedule/pottery_class" in user.screen


async def test_a_secret_is_purged_from_its_row_and_enter_does_not_do_it(store_of):
    path = store_of(SHOP, BEES, UNCITED, fact("item_1", "Grows figs"))
    async with running(path) as user:
        await user.press("f", "enter", "enter")
        assert SECRET.encode() in path.read_bytes()
        await user.press("P")
        assert "Purged" in user.screen
        await user.press("escape")
        assert ("honey_shop" in user.keys, user.app.page.rows.row.key) == (True, "owns_kayak")
        assert "✖ 0" in user.screen
    assert SECRET.encode() not in path.read_bytes()


async def test_a_scope_withholds_rows_from_every_tab(store_of):
    path = store_of(BEES, AFRAID)
    async with running(path) as user:
        await user.go_to("keeps_bees")
        await user.press("V")
        await user.type("team")
        await user.press("enter", "enter")
        await user.go_to("afraid_of_deep_water")
        await user.press("c", "enter")
    async with running(path, scope="team") as user:
        assert "withheld" in user.screen
        assert "Keeps two beehives" in user.screen
        for key in "2345781u":
            await user.press(key)
            assert "water" not in user.screen + user.toasts
        await user.press("6")
        await user.type("deep")
        assert "water" not in user.screen


async def test_a_doubtful_finding_can_be_browsed_and_counts_as_none(store_of, monkeypatch):
    def doubted(*args, **named):
        return Flag(*args, **named | {"certainty": "doubtful"})

    monkeypatch.setattr("rules.checks.citations.Flag", doubted)
    async with running(store_of(UNCITED, REVERSED_CLASS), size=(80, 24)) as user:
        assert (user.listed, "▲ 0 high" in user.screen) == (["pottery_class"], True)
        await user.press("right", "right", "right")
        assert "Doubtful · 1 to decide" in user.screen
        assert user.listed == ["owns_kayak"]
        assert "? Nothing is cited  6.1, doubtful" in user.screen
