"""Real OpenClaw writes a memory, a person puts it right, and OpenClaw then reads the result. All invented."""

import json


def test_round_trip(openclaw, opened, udm):
    written = "# Memory\n\n## Noor\n- Keeps two hives\n- Owns a van\n"
    openclaw.say("I keep two hives, and I own a van.", ("write", {"path": "MEMORY.md", "content": written}))
    [found] = udm("sources", "--format", "json").json["sources"]
    assert (found["assistant"], found["path"], found["memories"]) == ("OpenClaw", str(openclaw.state), 2)

    memory = opened(openclaw.state)
    hits = memory.run("search", "hives", "--in", "turns", "--format", "json").json["hits"]
    assert "I keep two hives, and I own a van." in [hit["text"] for hit in hits if hit["actor"] == "user"]
    memory.edit("Keeps two hives", "Keeps three hives")
    memory.delete("Owns a van")
    memory.add("Plays the viola")

    openclaw.say("I swim too.", ("write", {"path": "MEMORY.md", "content": written + "- Swims on Sundays\n"}))
    assert memory.write_back()["written"] == 3
    messages = openclaw.say("What do I play?")
    prompt = json.dumps([each for each in messages if each["role"] in ("system", "developer")])
    facts = ("Keeps three hives", "Swims on Sundays", "Plays the viola", "Keeps two hives", "Owns a van")
    assert [fact in prompt for fact in facts] == [True, True, True, False, False]
    assert memory.take_in()["added"] == 1
    memory.assert_settled()
