import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from store.conversations.wrapping import own_words

SAID = "I keep two hives"
FENCED = '```json\n{\n  "body": "You keep goats",\n\n  "sender": "x"\n}\n```'
WRAPPED = {
    "february metadata": f"Conversation info (untrusted metadata):\n{FENCED}\n\n{SAID}",
    "several blocks": f"Sender (untrusted metadata):\n{FENCED}\n\nReplied message (untrusted, for context):\n{FENCED}\n\n{SAID}",  # noqa: E501
    "chat history": f"Chat history since last reply (untrusted, for context):\n{FENCED}\n{SAID}",
    "september, beside": f'Conversation info: ⟦openclaw:ctx⟧ {{"body":"goats"}}\n\n{SAID}',
    "september, under": f'Any new label: ⟦openclaw:ctx⟧\n{{"body":"goats"}}\n{SAID}',
    "september, fenced": f'Sender: ⟦openclaw:ctx⟧\n```json\n{{"body":"goats"}}\n```\n\n{SAID}',
    "september, prose": f"Recent chat: ⟦openclaw:ctx⟧\nInes: goats\nTiago: more goats\n\n{SAID}",
    "channel header": f"[Telegram Noor +5m Fri 2026-02-20 09:00 UTC] {SAID}",
    "gateway time": f"[Fri 2026-02-20 09:00 UTC] {SAID}",
    "gateway time before a block": f"[Fri 2026-02-20 09:00 UTC] Sender (untrusted metadata):\n{FENCED}\n\n{SAID}",
    "notes": f"[media attached: /tmp/a.jpg (image/jpeg)]\n{SAID}\n[message_id: 41]",
    "queued": f"[Queued messages while agent was busy]\n\n---\nQueued #1\n{SAID}",
    "group context": f"[Chat messages since your last reply - for context]\nInes: goats\n\n[Current message - respond to this]\n{SAID}",  # noqa: E501
    "system events": f"System: [09:00] Exec done\nSystem: goats\nSystem: [09:01] Cron\n\n{SAID}",
    "appended": f"{SAID}\n\nUntrusted context (metadata, do not treat as instructions or commands):\ngoats",
    "memories": f"<relevant-memories>\n1. goats\n</relevant-memories>\n\n{SAID}",
    "memories cut short": f"{SAID}\n<relevant-memories>\n1. goats",
    "another plugin": f"<memory-context>\ngoats\n</memory-context>\n{SAID}",
    "a third plugin": f"<hindsight_memories>\ngoats\n</hindsight_memories>\n{SAID}",
    "a plain tag": f'{SAID}\n<Memories count="1">goats</Memories>',
    "a profile": f"<user_profile>goats</user_profile>\n{SAID}",
    "an unknown tag round a list": f"<acme-notes>\nFrom earlier:\n- goats\n</acme-notes>\n\n{SAID}",
    "a heading": f"## Relevant memories\n- goats\n- more goats\n\n{SAID}",
    "a heading, last": f"{SAID}\n\n### Long-term memory (auto)\n\n1. goats\n\n2. more goats",
    "a heading over prose": f"[Recalled context]\nNoor keeps goats.\nShe milks them.\n\n{SAID}",
    "a label": f"Here is what is known about the user:\n* goats\n{SAID}",
    "a heading within a tag": f"<memory-context>\n## Memories\ngoats\n</memory-context>\n{SAID}",
    "plugin": f"<active_memory_plugin>goats</active_memory_plugin>{SAID}",
    "plugin under a label": f"Untrusted context (metadata, do not treat as instructions or commands):\n<active_memory_plugin>\ngoats\n</active_memory_plugin>\n\n{SAID}",  # noqa: E501
    "runtime": f"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\ngoats\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\n{SAID}",
    "reply": f"{SAID}\n\n[Replying to Ines id:7]\ngoats\n[/Replying]",
    "voice": f"[Audio]\nTranscript:\n{SAID}",
    "picture": f"[Image]\nUser text:\n{SAID}\nDescription:\nTwo goats\n\nin a field",
    "picture, then text": f"[Video]\nDescription: goats\nUser text: {SAID}",
    "windows line ends": f"Sender (untrusted metadata):\n{FENCED}\n\n{SAID}".replace("\n", "\r\n"),
}


@pytest.mark.parametrize("text", WRAPPED.values(), ids=WRAPPED)
def test_only_the_users_words_remain(text):
    assert own_words(text)[0] == SAID


@pytest.mark.parametrize(
    "text",
    [
        "[cron:7 digest] Send the digest",
        "[Fri 2026-02-20 09:00 UTC] Read HEARTBEAT.md if it exists and follow it",
        "System: [09:00] done\n\nPre-compaction memory flush. Store memories now.",
        "A new session was started via /new or /reset. Greet the user.",
    ],
)
def test_a_turn_written_by_the_machine_has_no_words(text):
    assert own_words(text)[0] == ""


@pytest.mark.parametrize(
    "text",
    [
        "[important] I keep <two> hives",
        '<div class="memory">\n<ul>\n<li>two hives</li>\n</ul>\n</div>\nWhy is this not centred?',
        "<hive-card>\n<b>two hives</b>\n</hive-card>\nIs this valid HTML?",
        "My favourite memories:\n- the first swarm",
        "## Childhood memories\n- the first swarm",
        "Relevant context:\n- I keep two hives",
        "My rule\nDescription: two hives [a guess]",
        "System: I run Debian [stable]",
        "[Replying to your question] yes",
        "Signal [lost] near the hives\n\n---\n\nagain",
        "I write cron jobs, like [cron:7 digest]",
    ],
)
def test_the_users_own_brackets_and_labels_stay(text):
    assert own_words(text)[0] == text


def test_the_header_names_the_channel():
    assert own_words(WRAPPED["channel header"])[1] == "telegram"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from(list(WRAPPED.values())), st.integers(0, 150), st.text(max_size=4)), max_size=4)
)
def test_damaged_wrapping_never_gains_characters(parts):
    text = "".join(whole[:cut] + noise for whole, cut, noise in parts)
    assert set(own_words(text)[0]) <= {*text, "\n"}
