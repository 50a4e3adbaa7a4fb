"""Invented equivalents of what real memory folders hold."""

import pytest

from rules.inbox.suggestions import suggestions
from tests.files.samples import bring, write
from tests.files.test_assistants import lines
from tests.models.test_models import MULTILINGUAL

LONG = "Takes the ferry to Cacilhas with a folding bicycle"
REMARK = "This is a high-priority preference and should be respected in all content, copy and recommendations"


def suggested(make_workspace, folder, files, **settings):
    for name, text in files.items():
        write(folder / "source", name, text)
    workspace = make_workspace(**settings)
    bring(workspace, folder / "source")
    found = suggestions(workspace)
    return ["doubtful" if group.is_doubtful else "sure" for group in found.groups] + ["conflict"] * len(found.conflicts)


def relation(to):
    return {"type": "relation", "from": "Release plan", "relationType": "requires", "to": to}


def agent_file(*names):
    agents = [{"name": name, "block_ids": [name]} for name in names]
    return lines({"agents": agents, "blocks": [{"id": name, "label": "human", "value": LONG} for name in names]})


CASES = {
    "two people": ("## Ana\n- Allergic to peanuts\n## Rui\n- Allergic to peanuts", []),
    "two people, at length": (f"## Ana\n- {LONG}\n## Rui\n- {LONG}", []),
    "two people's doses": ("## Ana\n- Takes 20 mg at night\n## Rui\n- Takes 40 mg at night", []),
    "someone else and the user": ("## Ana\n- Allergic to peanuts\n## Health\n- Allergic to peanuts", []),
    "parent items": ("- Photos\n  - 63 MB\n- Invoices\n  - 63 MB", []),
    "numbered headings": ("## Project 1\n- Status: waiting for parts\n## Project 2\n- Status: waiting for parts", []),
    "a file each": ({"memory/ana.md": "- Allergic to peanuts", "memory/rui.md": "- Allergic to peanuts"}, []),
    "kinds of memory": ("## Preferences\n- Allergic to peanuts\n## Health\n- Allergic to peanuts", ["sure"]),
    "the user by name": (
        {"USER.md": "- **Name:** Noor\n- Allergic to peanuts", "MEMORY.md": "## About Noor\n- Allergic to peanuts"},
        ["sure"],
    ),
    "a whole sentence elsewhere": (f"## Notes\n- {LONG}\n## Commuting in Lisbon\n- {LONG}", ["doubtful"]),
    "sections of a document": ({"memory/plan.md": "# Plan\n## Notes\n- Encrypted backup\n- Encrypted backup"}, []),
    "a log": ({"memory/checks.md": "- time: 09:00\n- state: calm\n- time: 10:00\n- state: calm"}, []),
    "facts in a document": ({"memory/misc.md": f"# Misc\n## Notes\n- {LONG}\n- {LONG}"}, ["sure"]),
    "a plain list": ({"memory/ana.md": "# Ana\n- Allergic to peanuts\n- Allergic to peanuts"}, ["sure"]),
    "a file on a part of life": ({"memory/health.md": "- **Dose:** 20 mg\n- **Dose:** 40 mg"}, ["conflict"]),
    "a folder of people": ({"memory/people/ana.md": "- **Dose:** 20 mg\n- **Dose:** 40 mg"}, ["conflict"]),
    "boilerplate": (f"- User enjoys Cubism. {REMARK}, like Fauvism.\n- User enjoys Fauvism. {REMARK}.", []),
    "boilerplate and a denial": (f"- User does not like lamb. {REMARK}.\n- User loves spaghetti. {REMARK}.", []),
    "one fact with boilerplate": (f"- User enjoys Cubism. {REMARK}.\n- User likes Cubism. {REMARK}.", ["sure"]),
    "two conditions": ("- If a note on the hive exists, update it\n- If no note on the hive exists, write one", []),
    "the assistant's name": ("## Identity\n- **Name:** Magpie\n## My Human\n- **Name:** Noor Haddad", []),
    "one setting twice": ("- The hive server keeps 30 backups\n- The hive server keeps 60 backups", ["conflict"]),
    "two test runs": ("- All checks now pass (24 passed)\n- All checks pass (28 passed) after the big cleanup", []),
    "one person's doses": ("## Ana\n- Takes 20 mg at night\n- Takes 40 mg at night", ["conflict"]),
    "one field twice": ("- **Budget:** 200 euros\n- **Budget:** 350 euros", ["conflict"]),
    "a lack and its plan": (
        "## State\n- Git: no remote yet\n## Next steps\n- Private git remote for the hive site",
        [],
    ),
    "a fault and its task": ("## Issues\n- Hive scale port conflict\n## To do\n- Fix the hive scale port conflict", []),
    "one task twice": ("- Needs to repair the shed roof\n## To do\n- Needs to repair the roof of the shed", ["sure"]),
    "a blank field": ('- **Name:** Unknown (not yet shared)\n- Named me "Magpie"', []),
    "each section's field": (
        "## Swarms in late spring near town\n- **Review:** High priority, monitor quarterly\n"
        "## Honey prices at local farm shops\n- **Review:** High priority, monitor quarterly",
        [],
    ),
    "the form's fields elsewhere": (dict.fromkeys(["USER.md", "MEMORY.md"], "- **Name:** Noor\n- Timezone: UTC+1"), []),
    "a form's field at odds": ({"USER.md": "- Timezone: UTC+1", "MEMORY.md": "- Timezone: UTC+8"}, ["conflict"]),
    "two years": ("## 1997\n- Continued studying botany in Porto\n## 1998\n- Continued studying botany in Porto", []),
    "two scripts": ("- make check:hive runs the hive tests\n- make check:all runs the hive tests too", []),
    "ticked and open": ("- [ ] Order the paint\n- [x] Order the paint", []),
    "ordered and done": (
        "- Verify the hive scales\n- ✅ Hive scales verified\n- Paint the gate\n- Painted the gate",
        [],
    ),
    "planned and done": ("- The photos should move to the attic disk\n- Moved the photos to the attic disk", []),
    "under way and done": ("- The roof and gutter repairs are being tracked\n- Roof and gutter repairs completed", []),
    "done twice": ("- The roof repairs are finished\n- Finished the roof repairs", ["sure"]),
    "planned twice": ("- Needs to repair the shed roof\n- Needs to repair the roof of the shed", ["sure"]),
    "a field without a value": ("- Home > Tone: prefers detail\n- Home > Tone: ---", []),
    "two fields": ("- Daily spend: $0\n- Monthly spend: $0\n- **Name:** Noor\n- **What to call them:** Noor", []),
    "other code": ("- The nightly export is in `jobs/photos.py`\n- The nightly export is in `jobs/mail.py`", []),
    "a longer path": ("- The SDK is in `code/hive-sdk`\n- The SDK is in `code/hive-sdk-docs`", []),
    "blanks": ("## Notes\n(none yet)\n## Decisions\n(none yet)", []),
    "two tables": (f"| Trip |\n|---|\n| {LONG} |\n\n| Trip | Fare |\n|---|---|\n| {LONG} | |", []),
    "daily notes": (
        {
            "MEMORY.md": "- Takes 20 mg at night",
            "memory/2027-01-04.md": "- Takes 20 mg at night\n- 9 days to go\n- No mail from 09:00 to 10:00",
            "memory/2027-01-05.md": "- Takes 40 mg at night\n- 8 days to go\n- No mail from 09:00 to 10:00",
        },
        [],
    ),
    "relations": ({"memory.jsonl": lines(relation("Testing"), relation("Linting"))}, []),
    "one relation twice": ({"memory.jsonl": lines(relation("Testing"), relation("Testing"))}, ["sure"]),
    "two agents": ({"team.af": agent_file("tutor", "tutor-sleeptime")}, []),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_an_item_is_compared_with_what_stands_round_it(make_workspace, tmp_path, files, expected):
    assert suggested(make_workspace, tmp_path, {"MEMORY.md": files} if isinstance(files, str) else files) == expected


def test_notes_on_work_neither_conflict_nor_overturn(udm, tmp_path):
    memory = """\
- Daily episodic memory: `memory/YYYY-MM-DD.md`
- `MEMORY.md` is only for durable truths, not passing project status
- **64 plots** on an 80x60 allotment map
- Owns a scooter
- **Current weight:** 82 lbs
## Commands
- hive serve - start all channels
- hive chat - interactive shell (no channels)
## About Me
- **Name:** Magpie
## About Noor
- Full name: Noor Haddad
"""
    write(tmp_path / "source", "MEMORY.md", memory)
    write(tmp_path / "source", "USER.md", "- **What to call them:** Noor")
    write(tmp_path / "source", "memory/profile.md", "## Strengths\n- Confidence\n- Time: 15 minutes")
    later = '- Honest about doubt instead of always sounding confident\n- "leg day 90 minutes" was logged'
    write(tmp_path / "source", "memory/2027-01-05.md", later)
    note = "- **Wrong plot IDs**: used `plot_north` instead of `plot_26`\n- Noor onboarded.\n- Noor sold the scooter"
    note += "\n- Lbs lost so far"
    write(tmp_path / "source", "memory/2027-01-04.md", note)
    udm("import", store := tmp_path / "s.db", tmp_path / "source")
    rules = udm("--readonly", store, "--format", "json").json["rules"]
    assert [(rule["id"], each["key"]) for rule in rules for each in rule["findings"]] == [("X7", "owns_a_scooter")]
    assert udm("duplicates", store, "--format", "json").json["conflicts"] == []


def test_a_projects_rules_do_not_conflict_and_a_persons_facts_still_do(udm, tmp_path):
    work = [
        "Project follows the DRY (Don't Repeat Yourself) principle",
        "Project follows the KISS (Keep It Simple) principle",
        "Do not change any hive without permission",
        "Make small changes when possible instead of rebuilding entire hives",
        "#282 - Swarm alert documentation - MERGED",
        "#248 Fix swarm alerts - MERGED",
        "Assistant name: Magpie",
    ]
    rivals = ["Is an only child", "Has two older brothers"]
    write(tmp_path / "source", "MEMORY.md", "## Notes\n" + "".join(f"- {each}\n" for each in work + rivals))
    write(tmp_path / "source", "USER.md", "# About the user\n- **Name:** Noor")
    udm("import", store := tmp_path / "s.db", tmp_path / "source")
    (conflict,) = udm("duplicates", store, "--format", "json").json["conflicts"]
    assert [row["title"] for row in conflict["rows"]] == rivals


def test_a_multilingual_model_finds_rewordings_and_translations(make_workspace, tmp_path):
    same = ["Arbeitet als Anwältin", "Ist von Beruf Rechtsanwältin", "Works as a nurse", "Trabaja como enfermera"]
    unlike = ["Trinkt gern Kaffee", "Trinkt gern Tee", "Vive en Madrid", "Vive en Barcelona", "喜欢猫", "喜欢狗"]
    files = {"memories.txt": "\n".join(f"- {text}" for text in same + unlike)}
    assert suggested(make_workspace, tmp_path, files, models="small") == []
    assert suggested(make_workspace, tmp_path, files, models="small", embedding_model=MULTILINGUAL) == ["doubtful"] * 2


def test_duplicates_says_what_it_could_not_compare_and_search_crosses_languages(udm, tmp_path):
    write(tmp_path / "source", "MEMORY.md", "- Sie hält Bienen auf dem Dach\n- Sie fährt mit dem Zug zur Arbeit")
    write(tmp_path / "source", "memory/2027-01-04.md", "- Paid the rent")
    udm("import", store := tmp_path / "s.db", tmp_path / "source")
    notices = udm("duplicates", store).err
    assert "1 row of daily notes" in notices
    assert "cannot read the language of 2 rows" in notices
    write(tmp_path, "udm-tui.toml", f'embedding_model = "{MULTILINGUAL}"')
    hits = udm("search", store, "commutes by train", "--format", "json").json["hits"]
    assert "Zug" in hits[0]["text"]
