"""Invented rows that break no rule, for a test to add its one fault to."""

import json

from tests.support import cite, profile, schedule

SECRET = "fake-7Qm2x9Lp4Vt8Rz1K"


def fact(key, title, summary=None, **values):
    return profile(key, title, summary, **{"tags": ["home"], "evidence": [cite(title)]} | values)


def write_log(folder, *said):
    folder.mkdir()
    lines = [
        {"type": "message", "timestamp": f"2027-{day}T10:00:00Z", "message": {"role": role, "content": text}}
        for day, role, text in said
    ]
    (folder / "chat.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def class_at(start, end):
    said = cite("Pottery on 11 May 2027, 18:00 to 20:00")
    times = {"starts_at": f"2027-05-11T{start}:00+01:00", "ends_at": f"2027-05-11T{end}:00+01:00"}
    return schedule("pottery_class", "Pottery class", "First of the term.", tags=["learning"], evidence=[said], **times)


SHELVES = [fact(f"shelf_{number:03}", f"Keeps box {number} on shelf {number}") for number in range(300)]
BEES = fact("keeps_bees", "Keeps two beehives", "On an allotment in Marvila.")
FLAT = fact("rents_flat", "Rents a flat in Graça", "Third floor, no lift. See also: keeps_bees")
REVERSED_CLASS = class_at("20:00", "18:00")
SHOP = fact("honey_shop", "Sells honey online", f"Set up with SHOP_API_KEY={SECRET} in spring.")
SCARED = fact("scared_of_deep_water", "Scared of deep water", "Stays where she can stand.", tags=["health"])
AFRAID = fact("afraid_of_deep_water", "Afraid of deep water", "Stays where she can stand.", tags=["fears"])
