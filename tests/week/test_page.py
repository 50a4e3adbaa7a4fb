import json

from tests.app.driving import running
from tests.postgres import PASSWORD, database, postgres  # noqa: F401
from tests.store.files import write_export
from tests.week.rows import BEES, CHOIR, DENTIST, KIWI, SAID, VIOLA, changed

SMALL = (80, 24)


async def test_it_opens_on_the_week_once_and_one_key_imports_again(weeks, tmp_path):
    weeks.bring(BEES, KIWI, said=SAID)
    weeks.bring(changed(BEES, title="Keeps [bold]hives"), said=SAID)
    async with running(weeks.store, size=SMALL) as user:
        assert "− vanished   Allergic to kiwi" in user.screen
        assert "Keeps bees → Keeps [bold]hives" in user.screen
        await user.press("r")
        await user.retype(str(tmp_path / "week.md"))
        await user.press("enter")
        assert SAID[1] in (tmp_path / "week.md").read_text()
        await user.press("enter")
        assert (user.app.current_mode, user.app.page.rows.row.key) == ("review", "kiwi_allergy")
    write_export(weeks.export, [BEES, VIOLA], SAID)
    async with running(weeks.store, size=SMALL) as user:
        assert user.app.current_mode == "review"
        await user.press("I")
        assert "+ new        Plays the viola" in user.screen


async def test_one_key_pulls_again(weeks, database):  # noqa: F811
    database.insert(BEES, KIWI)
    weeks.run("pull", "--from", database.dsn)
    database.execute("DELETE FROM user_model_profile_as_items WHERE key = 'kiwi_allergy'")
    async with running(weeks.store, size=SMALL) as user:
        await user.press("I")
        assert "The password for postgresql:" in user.screen
        await user.type(PASSWORD)
        await user.press("enter")
        assert "− vanished   Allergic to kiwi" in user.screen
        await user.press("a", "enter")
        assert "kiwi_allergy" in user.keys
    assert PASSWORD.encode() not in weeks.store.read_bytes()


async def test_parking_a_question(weeks):
    weeks.bring(*(changed(each, tags=["health"]) for each in (DENTIST, CHOIR)))
    async with running(weeks.store, size=SMALL) as user:
        while user.app.page.violations.finding.rule != "X5":
            await user.press("n")
        await user.press("A", "enter")
        assert user.app.summary.rules["X5"].open == 0
        await user.press("5")
        assert "? to ask" in user.screen
        await user.press("u", "enter")
        assert "? to ask" not in user.screen


async def test_a_statement_becomes_a_row_or_is_waved_away(weeks):
    weeks.bring(BEES, said=[SAID[0], "I always take the night train", "I live in Ghent"])
    async with running(weeks.store, size=SMALL) as user:
        await user.press("5", "right", "a", "enter")
        row = user.app.workspace.rows()[-1]
        assert (row.title, row.quotes) == ("Always takes the night train", ["I always take the night train"])
        assert user.app.workspace.findings.of_row(row.id) == []
        await user.press("x", "enter")
        assert "» 0 in no row" in user.screen


async def test_an_assistants_turn_from_another_scope_is_not_shown(weeks, tmp_path):
    weeks.bring(changed(BEES, visibility="team"))
    turns = [
        ("assistant", "private", "Is the divorce settled?"),
        ("user", "team", "I live in Ghent"),
        ("assistant", "team", "How do you travel?"),
        ("user", "team", "I always take the night train"),
    ]
    events = [
        {"base_id": "desk", "timestamp": f"2027-04-20T09:0{at}:00Z", "actor": actor, "visibility": scope, "text": text}
        for at, (actor, scope, text) in enumerate(turns)
    ]
    (log := tmp_path / "events.jsonl").write_text("\n".join(json.dumps({"activity_event": each}) for each in events))
    assert weeks.run("import", log).code == 0
    for format in ("text", "markdown", "json"):
        printed = weeks.run("report", "--missing", "--scope", "team", "--format", format).out
        assert "I live in Ghent" in printed
        assert "divorce" not in printed
    async with running(weeks.store, scope="team") as user:
        await user.press("5", "right")
        assert "How do you travel?" in user.screen
        await user.press("down")
        assert "Lives in Ghent" in user.screen
        assert "divorce" not in user.screen
