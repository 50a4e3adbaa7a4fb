import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rules.evidence.artefacts import artefacts
from rules.replay.links import links_of, orphans
from rules.replay.timeline import Fold, replay, replay_entry
from rules.text.inert import fenced, inert, quoted
from store.base.errors import UdmError
from store.base.visible import one_line
from store.ledger.changes import Delete, Edit, Merge
from store.secrets import MASK
from tests.evidence.logs import assistant, event, log_lines, tool_call, tool_result, user, write_json, write_lines
from tests.support import cite, decide, profile

HIVES = "I keep two hives behind the shed"
KEY = "fake-7Qm2x9Lp4Vt8Rz1K"
NASTY = "@noor see #12 | [x](https://example.org) <b>**hi**</b>\n# ``` :smile:"
TALK = [
    user("Hi!"),
    assistant("Hello."),
    user(f"[Telegram Noor] {HIVES}. Thanks."),
    tool_call("ls"),
    tool_result(f"API_KEY={KEY}"),
    assistant("NO_REPLY"),
    assistant("You could sell the honey."),
    user(NASTY),
]
ROWS = [
    profile(
        "keeps_bees", "Keeps bees", "See also: sells_honey, lost_row. Fixed in 0f3a1c2.", evidence=[cite(HIVES, 4)]
    ),
    profile("sells_honey", "Sells honey", evidence=[cite("sell the honey", 8), cite("two hives", 4)]),
    profile("odd", NASTY, f"API_KEY={KEY} commit 0f3a1c2d", evidence=[cite(NASTY, 9), cite("gone", 2, "other")]),
]
MARKDOWN = MarkdownIt("gfm-like", {"linkify": False})


def inline_tokens(markdown):
    return [child for token in MARKDOWN.parse(markdown) for child in token.children or ()]


def assert_inert(markdown):
    tokens = inline_tokens(markdown)
    assert not {"link_open", "html_inline", "image"} & {token.type for token in tokens}
    prose = " ".join(token.content for token in tokens if token.type == "text")
    assert not any(live in prose for live in ("@noor", "#12", "://", ":smile:"))


def test_the_timeline_folds_noise_and_marks_cited_turns(chat):
    shown = replay(chat(TALK, *ROWS), "chat")
    items = list(shown.timeline())
    assert [item.caption for item in items if isinstance(item, Fold)] == ["L5–L7: 3 machine turns folded (exec)"]
    marks = {step.turn.line: [(each.row.key, each.verdict) for each in step.citations] for step in shown.steps}
    assert marks[4] == [("keeps_bees", "verified"), ("sells_honey", "verified")]
    assert (marks[8], marks[2]) == ([("sells_honey", "wrong_speaker")], [])
    assert items[2].text[slice(*items[2].citations[1].spans[0])] == "two hives"
    assert f"{HIVES}." in [each.text for each in shown.summary]
    assert not {"Hi!", "Thanks."} & {each.text for each in shown.summary}
    assert KEY not in repr([step.turn for step in shown.steps])


def test_an_entry_opens_the_copy_that_holds_its_quote(chat, sessions):
    workspace = chat(TALK, *ROWS)
    write_lines(sessions / "chat.jsonl", log_lines(*TALK)[6:])
    write_lines(sessions / "chat.jsonl.bak.1", log_lines(*TALK))
    shown = replay_entry(workspace, workspace.rows()[0], 0)
    assert (shown.conversation.source, shown.focus) == ("chat.jsonl.bak.1", 4)
    with pytest.raises(UdmError, match="no such log"):
        replay_entry(workspace, workspace.rows()[2], 1)


def test_the_replay_command(udm, chat, sessions):
    replaying = ("replay", chat(TALK, *ROWS).store.path, "--sessions", sessions, "--models", "none", "--readonly")
    assert "8 turns  open    chat" in udm(*replaying).out
    assert "cited by profile/keeps_bees (verified)" in udm(*replaying, cite("")["source"]).out
    data = udm(*replaying, "chat", "--format", "json").json
    assert data["summary"]["provenance"]["label"] == "derived"
    assert [turn["line"] for turn in data["turns"] if turn["folded"]] == [5, 6, 7]
    markdown = udm(*replaying, "chat", "--format", "markdown", "--unfold").out
    assert_inert(markdown)
    assert f"API_KEY={MASK}" in markdown
    assert KEY in udm(*replaying, "chat", "--unfold", "--unmask").out
    missing = udm(*replaying, "chatt")
    assert (missing.code, "Did you mean chat?" in missing.err) == (2, True)


def test_scope_withholds_turns_and_the_maintainer_can_set_it(udm, tmp_path):
    store = tmp_path / "new.db"
    events = [event("for the team", 1, visibility="team"), event("for the org", 2, visibility="org"), event("mine", 3)]
    udm("import", store, write_json(tmp_path / "events.json", events))
    team = udm("replay", store, "desk", "--scope", "team")
    assert "for the team" in team.out and "2 turns outside the scope withheld" in team.out
    assert "org" not in team.out and "mine" not in team.out
    assert udm("replay", store, "desk", "--set-scope", "org,acme", "--by", "Noor").code == 0
    hidden = udm("replay", store, "desk", "--scope", "team")
    assert (hidden.code, hidden.out, "withheld" in hidden.err) == (2, "", True)
    assert udm("replay", store, "--scope", "team", "--format", "json").json == {"conversations": [], "withheld": 1}
    assert "mine" in udm("replay", store, "desk", "--tenant", "acme").out
    assert udm("replay", store, "desk", "--set-scope", "source", "--by", "Noor").code == 0
    assert udm("replay", store, "desk", "--scope", "team").out == team.out
    assert udm("replay", store, "desk", "--set-scope", "world", "--by", "Noor").code == 2


def test_a_pack_has_quotes_verdicts_provenance_and_history(udm, chat, sessions):
    workspace = chat(TALK, *ROWS)
    decide(workspace, Edit(workspace.find("profile/odd").id, {"title": "Plain | title"}, "ask @noor"))
    packing = (
        "pack",
        workspace.store.path,
        "profile/odd",
        "profile/sells_honey",
        "--sessions",
        sessions,
        "--models",
        "none",
    )
    odd, honey = udm(*packing, "--format", "json").json["rows"]
    assert [each["verdict"] for each in honey["evidence"]] == ["wrong_speaker", "verified"]
    assert odd["fields"]["title"]["provenance"]["label"] == "human_labeled"
    assert odd["history"][0]["changes"] == [
        {"before": {"title": NASTY}, "after": {"title": "Plain | title"}, "reason": "ask @noor"}
    ]
    markdown = udm(*packing).out
    assert_inert(markdown)
    assert "Plain | title" in [token.content for token in inline_tokens(markdown)]
    assert all(part in markdown for part in ("HUMAN-LABELED (Noor", "Quote 1: wrong_speaker", "edit by Noor", MASK))
    assert KEY not in markdown
    assert udm(*packing, "--scope", "team").code == 2


def test_links_follow_edits(chat):
    workspace = chat(TALK, *ROWS)
    bees, honey, odd = workspace.rows()
    links = links_of(workspace, bees)
    assert (links.refers_to, links.shares_evidence, links.missing) == ((honey,), (honey,), ("lost_row",))
    assert [(each.artefact, each.rows) for each in links.mentions] == [(("commit", "0f3a1c2"), (odd,))]
    assert links_of(workspace, honey).referred_by == (bees,)
    decide(workspace, Edit(bees.id, {"summary": None, "evidence": []}))
    assert not links_of(workspace, honey)


def test_links_leave_out_rows_outside_the_scope(chat):
    workspace = chat(TALK, (ROWS[0][0], ROWS[0][1] | {"visibility": "team"}), *ROWS[1:], scope="team")
    links = links_of(workspace, workspace.rows()[0])
    assert (links.refers_to, links.shares_evidence, links.mentions[0].rows) == ((), (), ())


def test_a_preview_names_what_a_deletion_would_orphan(chat):
    workspace = chat(TALK, *ROWS)
    bees, honey, odd = workspace.rows()

    def orphaned(*changes):
        return [(each.kind, each.name, each.rows) for each in orphans(workspace, workspace.plan(changes).rows)]

    assert orphaned(Delete(honey.id)) == [("reference", "sells_honey", (bees,))]
    assert orphaned(Delete(odd.id)) == [("conversation", "other", ())]
    assert orphaned(Delete(honey.id), Delete(bees.id)) == []
    assert orphaned(Merge(odd.id, (honey.id,))) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fixed by 0f3a1c2 in services/./pay/limits.py.", [("commit", "0f3a1c2"), ("path", "services/pay/limits.py")]),
        ("See PR 12, #12 and SHOP-481", [("ticket", "#12"), ("ticket", "SHOP-481")]),
        ("https://example.org/noor/hives/pull/7", [("ticket", "noor/hives#7")]),
        ("Notes are in ~/bees/2027.md", [("path", "~/bees/2027.md")]),
        ("Had COVID-19 on 12/03/2021, her #1 fear, and/or defaced 1234567 at 5 km/h", []),
    ],
)
def test_mentions(text, expected):
    assert artefacts(text) == expected


PIECES = [*"\\`*_[]()<>#|~&$@:!-+=1. \n", "&amp;", "www.", "https://", "noor", "```", "    "]


@settings(derandomize=True, deadline=None, max_examples=250)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join))
def test_any_text_stays_text_in_markdown(text):
    for markdown, cells in ((inert(text), 0), (f"| a | b |\n|---|---|\n| {inert(text)} | c |", 2)):
        tokens = inline_tokens(markdown)[cells : -1 if cells else None]
        assert {token.type for token in tokens} <= {"text", "code_inline"}
        assert "".join(token.content for token in tokens) == one_line(text).strip()
        assert not any("@" in token.content for token in tokens if token.type == "text")
    assert {token.type for token in inline_tokens(quoted(text))} <= {"text", "code_inline", "hardbreak"}
    assert [token.type for token in MARKDOWN.parse(fenced(text))] == ["fence"]
    assert isinstance(artefacts(text), list)


@pytest.mark.parametrize("command", [("replay", "chat"), ("pack", "profile/odd")])
def test_markdown_is_masked_once_and_before_it_is_escaped(udm, chat, sessions, command):
    said = f"The pin: `none`, and API_KEY={KEY}"
    workspace = chat([user(said)], profile("odd", "Has a shop", evidence=[cite(said)]))
    options = ("--sessions", sessions, "--models", "none", "--format", "markdown")
    shown = udm(command[0], workspace.store.path, command[1], *options).out
    assert f"> {inert(said.replace(KEY, MASK))}" in shown and KEY not in shown


def test_a_secret_in_a_conversation_id_is_masked_in_markdown(udm, tmp_path):
    store, name = tmp_path / "new.db", f"API_KEY={KEY}"
    udm("import", store, write_json(tmp_path / "events.json", [event("hello", base_id=name)]))
    for wanted in ((), (name,)):
        shown = udm("replay", store, *wanted, "--format", "markdown").out
        assert f"API_KEY={MASK}" in shown and KEY not in shown
