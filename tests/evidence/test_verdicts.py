import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.evidence.matching import Quote, squeezed
from rules.replay.viewing import evidence_of
from store.secrets import ERASED, MASK
from tests.evidence.logs import assistant, tool_call, tool_result, user, verdict
from tests.support import cite, profile

HIVES = "I keep two hives"
RECALLED = f"<relevant-memories>\n1. {HIVES}\n</relevant-memories>\n\nwhat time is it?"
KEY = "fake-7Qm2x9Lp4Vt8Rz1K"
# The log's entries from line 2, the quote of line 2, and the verdict.
CASES = {
    "part of the turn": ([user(f"Well. {HIVES}, you know")], HIVES, "verified"),
    "case and spacing": ([user("i  keep\ntwo HIVES")], HIVES + ".", "verified"),
    "quote marks": ([user("I’m the “bee lady”")], "\"I'm the 'bee lady'\"", "verified"),
    "ellipsis": ([user("I keep, since May, two hives")], "I keep … two hives", "verified"),
    "the user's own ellipsis": ([user("I keep... two hives")], HIVES, "verified"),
    "composed accents": ([user("vivo em Guimara\u0303es")], "Vivo em Guimarães", "verified"),
    "a script without spaces": ([user("実は蜂を飼っています。")], "蜂を飼って", "verified"),
    "superseded": ([user(HIVES)], f"[superseded] {HIVES}", "verified"),
    "a purged secret": ([user(f"my key is {KEY} for the shop")], f"my key is {ERASED} for the shop", "verified"),
    "said and also recalled": ([user(RECALLED + HIVES)], HIVES, "verified"),
    "another line": ([user("hello"), user(HIVES)], HIVES, "moved"),
    "the assistant repeats the user": ([assistant(HIVES), user(HIVES)], HIVES, "moved"),
    "the assistant": ([assistant(HIVES)], HIVES, "wrong_speaker"),
    "the assistant, on the next line": ([user("should I keep hives?"), assistant(HIVES)], HIVES, "wrong_speaker"),
    "a tool": ([tool_result(HIVES)], HIVES, "wrong_speaker"),
    "the agent's own write": ([user("hello"), tool_call(f"insert '{HIVES}'")], HIVES, "wrong_speaker"),
    "recalled memory": ([user(RECALLED)], HIVES, "injected"),
    "recalled on another line": ([user("hello"), user(RECALLED)], HIVES, "injected"),
    "another session": ([user(HIVES, provenance={"kind": "inter_session"})], HIVES, "injected"),
    "a compaction summary": ([{"type": "compaction", "summary": HIVES}], HIVES, "injected"),
    "reworded": ([user("two hives, that's what I keep")], HIVES, "paraphrase"),
    "reworded, then written": ([user("two hives is what I keep"), tool_call(HIVES)], HIVES, "paraphrase"),
    "figures for words": ([user("keeping 2 hives now")], HIVES, "paraphrase"),
    "never said": ([user("what time is it?")], HIVES, "not_found"),
    "no such line": ([], HIVES, "not_found"),
    "another number": ([user("I take 120 mg at night")], "20 mg at night", "not_found"),
    "another decimal": ([user("my dose is 2.5 mg")], "my dose is 2", "not_found"),
    "another day": ([user("I swim at the pool on Mondays")], "I swim at the pool on Fridays", "not_found"),
    "another name": ([user("my sister Ines lives in Braga")], "my sister Ines lives in Porto", "not_found"),
    "negated": ([user("I don't keep two hives")], HIVES, "not_found"),
    "cut inside can't": ([user("swim? I can't")], "swim? I can", "not_found"),
    "only punctuation": ([user("hello there.")], ".", "not_checked"),
}


@pytest.mark.parametrize(("entries", "quote", "expected"), CASES.values(), ids=CASES)
def test_verdict(chat, entries, quote, expected):
    assert verdict(chat(entries), cite(quote)) == expected


def test_without_a_log_or_a_folder(chat, make_workspace):
    workspace = chat([user(HIVES)])
    assert verdict(workspace, cite(HIVES, session="pruned")) == "not_found"
    assert verdict(make_workspace(), cite(HIVES)) == "not_checked"
    for entry in ({"source": "telegram:7", "content": HIVES}, {"source": "convo:other#7"}, {"source": 7}, None):
        assert verdict(workspace, entry) == "not_checked"


def test_embeddings_tell_a_retelling_from_a_swapped_word(chat):
    workspace = chat([user("deep water terrifies me"), user("I am allergic to peanuts")], models="small")
    assert verdict(workspace, cite("I have a fear of the deep sea")) == "paraphrase"
    assert verdict(workspace, cite("I am allergic to shellfish", 3)) == "not_found"
    assert workspace.context.models.tier == "small"


def test_the_view_has_the_cited_turn_its_neighbours_and_the_quote(chat):
    said = f"[Telegram Noor] API_KEY={KEY} and ẞo… I KEEP, for now, two hives"
    entries = [user("hi"), assistant("Any hobbies?"), tool_result("noise"), user(said), assistant("Noted"), user("bye")]
    workspace = chat(entries, profile("a", "A", evidence=[cite("I keep ... two hives", 5)]))
    [view] = evidence_of(workspace, workspace.rows()[0])
    assert [shown.turn.line for shown in view.turns] == [3, 5, 6]
    assert [view.cited.text[start:end] for start, end in view.cited.spans] == ["I KEEP", "two hives"]
    assert view.to_json()["verdict"] == "verified"
    assert MASK in view.cited.text
    assert KEY not in repr(view)


def test_the_view_of_an_injected_quote_shows_the_wrapping(chat):
    workspace = chat([user(RECALLED)], profile("a", "A", evidence=[cite(HIVES)]))
    [view] = evidence_of(workspace, workspace.rows()[0])
    assert view.cited.text == RECALLED
    assert RECALLED[slice(*view.cited.spans[0])] == HIVES


def test_a_conversation_out_of_scope_gives_a_verdict_and_no_turns(chat):
    workspace = chat([user(HIVES)], profile("a", "A", evidence=[cite(HIVES)], visibility="team"), scope="team")
    [view] = evidence_of(workspace, workspace.rows()[0])
    assert (view.verdict, view.turns, view.withheld, view.turn_hash) == ("verified", (), True, None)


TEXT = st.text(st.sampled_from("ab .…'’ßﬁé\u0301[]1,") | st.characters(), max_size=25)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXT, TEXT, TEXT)
def test_spans_lie_in_the_text_and_in_order(before, quote, after):
    text = f"{before} {quote} {after}"
    spans = Quote(quote.upper()).spans_in(text)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert spans == sorted(spans)
    assert Quote(quote).spans_in(text) or not squeezed(quote)
