import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rules.inbox.review import pending, review, review_alone, revise
from store.base.errors import InvalidValueError, UdmError
from store.base.progress import Progress
from store.formats.extraction import approved_extraction, read_extraction
from store.ledger.changes import Add, Confirm, Delete, Edit
from store.ledger.proposals import Draft, proposals, propose, reject
from store.ledger.undo import undo
from store.model.extracted import FACTOID_KEYS, FIELD_KEYS, extraction_details
from store.model.lens import Lens
from store.model.provenance import Label, Origin
from store.model.scope import Scope
from store.model.tables import Table
from store.secrets import MASK
from tests.inbox.support import LISTS, accept, accept_clean, factoid, take, update, write_log
from tests.support import NOOR, cite, decide, profile


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(**LISTS)


def exported(workspace):
    return approved_extraction(workspace.store, Lens())


def script(workspace, *changes):
    return propose(workspace.store, [Draft(change, Origin(Label.DERIVED, "script")) for change in changes])


def test_an_approved_factoid_is_a_human_labeled_row(workspace):
    take(workspace, factoid())
    (reviewed,) = review(workspace)
    assert reviewed.provenance.label is Label.ML_INFERRED
    assert reviewed.to_json()["original"] == factoid()
    accept(workspace, reviewed)
    row = workspace.find("profile/keeps_bees")
    assert (row.title, row.tags, row.evidence) == (
        "Noor keeps bees.",
        ["hobbies", "play"],
        [{"source": "convo:chat#m2"}],
    )
    assert row.provenance("title").label is Label.HUMAN_LABELED
    assert dict(extraction_details(row)) == {
        "date": "2027-04-01",
        "owner": "u1",
        "origin": "ML-INFERRED, extraction.json",
    }
    assert exported(workspace) == {"profileFields": [], "factoids": [factoid()]}


def test_evidence_points_to_the_log_line(make_workspace, tmp_path):
    write_log(tmp_path / "sessions", ("user", "[Fri 2027-04-01 09:00 UTC] I keep bees"), ("assistant", "You like jam"))
    workspace = make_workspace(sessions=tmp_path / "sessions", **LISTS)
    take(workspace, factoid(), factoid("Noor likes jam.", messageId="m3"))
    said, put_in_her_mouth = review(workspace)
    assert said.source.line == 2
    assert said.changes[0].set["evidence"] == [{"source": "file:/sessions/chat.jsonl#L2", "content": "I keep bees"}]
    assert [finding.rule for finding in put_in_her_mouth.findings] == ["6.4"]


def test_a_decided_item_does_not_return(workspace):
    kept, refused = factoid(), factoid("Noor likes jam.")
    ids = take(workspace, kept, refused)
    reject(workspace.store, ids[1:], NOOR)
    accept_clean(workspace)
    assert take(workspace, kept, refused) == []
    assert take(workspace, refused | {"text": "noor likes  jam", "date": "2027-04-02"}) == []


def test_two_items_of_one_file_that_differ_are_both_kept(workspace):
    assert len(take(workspace, factoid(), factoid(), factoid(date=None))) == 2


def test_the_same_words_from_another_message_wait_for_a_person(workspace):
    reject(workspace.store, take(workspace, factoid("Noor likes jam.")), NOOR)
    take(workspace, factoid("Noor likes jam.", convoId="later"), factoid(), factoid(convoId="later"))
    assert [each.why_left for each in review(workspace)] == [
        "proposal 1 said the same, and was rejected",
        None,
        "proposal 3 says the same",
    ]


def test_clean_proposals_get_keys_of_their_own(make_workspace):
    workspace = make_workspace(profile("wants_save_euros", "Retired"), **LISTS)
    take(workspace, *(factoid(f"Noor wants to save {n}00 euros.") for n in (1, 2)), factoid("Noor 养蜂"))
    script(workspace, Add(Table.PROFILE, {"key": "wants_save_euros_2", "title": "Grows kale"}))
    accept(workspace, *review(workspace))
    assert review(workspace) == []
    assert len({row.key for row in workspace.rows()}) == 5


def test_a_split_is_approved_in_place_of_the_proposal(workspace):
    original = factoid("Noor keeps bees and works night shifts.")
    take(workspace, original)
    (reviewed,) = review(workspace)
    assert not reviewed.is_clean
    reviewed.changes = list(reviewed.findings[0].changes)
    accept(workspace, reviewed)
    assert exported(workspace)["factoids"] == [factoid(), factoid("Noor works night shifts.")]
    assert dict(extraction_details(workspace.rows()[0]))["proposed as"] == original["text"]
    assert take(workspace, original) == []


def test_an_edited_version_is_checked_and_approved(workspace):
    take(workspace, factoid("Noor would keep bees.", date=None))
    (reviewed,) = review(workspace)
    assert [f.rule for f in revise(workspace, reviewed, {"date": "2027-04-01"}).findings] == ["F3"]
    for refused in ({"text": " "}, {"colour": "red"}, {"text": f"Noor has {MASK}."}):
        with pytest.raises(InvalidValueError):
            revise(workspace, reviewed, refused)
    accept(workspace, revise(workspace, reviewed, {"text": "Noor keeps bees.", "date": "2027-04-01"}))
    assert exported(workspace)["factoids"] == [factoid()]


def test_a_field_is_updated_in_place_and_undone(workspace):
    take(workspace, update("householdSize", None, 3), update("householdSize", 3, 4, messageId="m9"))
    assert [each.held for each in review(workspace)] == [None, "proposal 1 also sets householdSize, and comes first"]
    accept_clean(workspace)
    (second,) = review(workspace)
    assert (second.op, second.update.old, second.update.new, second.is_clean) == ("edit", 3, 4, True)
    accept(workspace, second)
    assert dict(extraction_details(workspace.find("profile/householdSize")))["value"] == "4"
    assert exported(workspace)["profileFields"] == [update("householdSize", 3, 4, messageId="m9")]
    undo(workspace.store, NOOR)
    assert exported(workspace)["profileFields"] == [update("householdSize", None, 3)]


def test_an_update_is_held_back_when_its_current_value_is_no_longer_true(workspace):
    take(workspace, update("city", None, "Braga"))
    accept_clean(workspace)
    take(workspace, update("city", "Porto", "Faro"))
    (reviewed,) = review(workspace)
    assert reviewed.stale == "it assumes that city is “Porto”, but profile/city now has “Braga”"
    accept(workspace, revise(workspace, reviewed, {}))
    assert exported(workspace)["profileFields"] == [update("city", "Braga", "Faro")]


def test_an_update_to_a_row_without_a_typed_value(make_workspace):
    workspace = make_workspace(profile("home_city", "Lives in Braga"), **LISTS)
    take(workspace, update("homeCity", None, "Faro"), update("homeCity", "Braga", "Porto"))
    assert [(each.op, bool(each.stale)) for each in review(workspace)] == [("edit", True), ("edit", False)]


def test_one_persons_update_never_changes_anothers_field(workspace):
    take(workspace, update("city", None, "Braga"), update("city", None, "Oslo", ownerId="u2"))
    accept_clean(workspace)
    accept_clean(workspace)
    take(workspace, update("city", "Oslo", "Bergen", ownerId="u2"))
    accept_clean(workspace)
    assert {row.key: row.origin.record["newValue"] for row in workspace.rows()} == {
        "city": "Braga",
        "city_u2": "Bergen",
    }
    assert len(approved_extraction(workspace.store, Lens(Scope(user="u2")))["profileFields"]) == 1


@pytest.mark.parametrize(
    ("tags", "category", "domain"),
    [
        (["play", "hobbies", "bees"], "hobbies", "play"),
        (["pets", "play"], "pets", "play"),
        (["hobbies", "home"], "hobbies", "home"),
        (["home", "pets"], "pets", "home"),
        (["play"], None, "play"),
    ],
)
def test_the_export_follows_later_edits(workspace, tags, category, domain):
    take(workspace, factoid(), factoid("Noor likes jam."))
    accept_clean(workspace)
    bees, jam = workspace.rows()
    decide(workspace, Edit(bees.id, {"title": "Noor keeps two hives.", "tags": tags}), Delete(jam.id))
    assert exported(workspace)["factoids"] == [factoid("Noor keeps two hives.", category=category, domain=domain)]


def test_stored_rows_that_it_repeats_or_contradicts(workspace):
    take(workspace, factoid(), factoid("Noor takes 20 mg of citalopram at night."))
    accept_clean(workspace)
    take(workspace, factoid(convoId="b"), factoid("Noor takes 40 mg of citalopram at night."), factoid("Noor rows."))
    assert [[each.kind for each in one.resembling] for one in review(workspace)] == [["repeats"], ["contradicts"], []]
    assert [each.is_clean for each in review(workspace)] == [False, False, True]


def test_a_scripts_proposals(make_workspace):
    workspace = make_workspace(profile("a", "Keeps bees"), profile("b", "Grows kale"))
    a, b = workspace.rows()
    secret = {"summary": "export SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K"}
    script(
        workspace,
        Edit(a.id, {"title": "Keeps two hives"}),
        Edit(a.id, {"title": "Keeps three hives"}),
        Confirm(b.id),
        Edit(a.id, secret),
    )
    decide(workspace, Edit(b.id, {"title": "Grows beans"}))
    first, clashing, stale, leaking = review(workspace)
    assert first.is_clean and "original" not in first.to_json()
    assert "also sets title" in clashing.held
    assert "changed after it was proposed" in stale.stale
    assert [f.rule for f in leaking.findings] == ["F8"] and "X1" in [f.rule for f in leaking.causes]
    with pytest.raises(UdmError, match="nothing to edit"):
        revise(workspace, stale, {})
    accept(workspace, revise(workspace, first, {"title": "Two hives"}))
    assert workspace.find("profile/a").title == "Two hives"


def test_scope(make_workspace):
    workspace = make_workspace(profile("a", "Keeps bees"), user="u2")
    take(workspace, factoid(), factoid("Ines sails.", ownerId="u2"))
    script(workspace, Delete(1))
    assert [each.headline for each in review(workspace)] == ["Ines sails."]


def test_the_command(udm, workspace):
    assert udm("inbox", workspace.store.path).out == "Nothing awaits a decision.\n"
    take(
        workspace, factoid("Noor's key is SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K \x1b[2J"), update("city", "Faro", "Braga")
    )
    for format in ("json", "text"):
        out = udm("inbox", workspace.store.path, "--readonly", "--format", format).out
        assert "F8" in out and "7qm2x9" not in out.lower() and "\x1b" not in out
    assert 'city: "Faro" → "Braga"' in out
    assert "F7 not checked: no category list" in out


def test_what_is_no_extraction():
    assert [read_extraction(data, "x") for data in ([], {}, [{"key": "a"}], "factoids", None)] == [None] * 5
    with pytest.raises(UdmError, match="factoids must be a list"):
        read_extraction({"factoids": {}}, "x")


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("\ud800\0"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["quote", "source", "a"]), inner),
    max_leaves=4,
)
_DAMAGE = st.dictionaries(st.sampled_from([*FACTOID_KEYS, *FIELD_KEYS, "citation", "asProposed"]), _JSON, max_size=3)


@settings(derandomize=True, max_examples=100, deadline=None, suppress_health_check=list(HealthCheck))
@given(_JSON | _DAMAGE | _DAMAGE.map(lambda d: factoid() | d) | _DAMAGE.map(lambda d: update("city", None, "Faro") | d))
def test_a_damaged_item_is_kept_and_reviewed(workspace, record):
    assert len(read_extraction({"factoids": [record]}, "x")) == 1
    ids = take(workspace, record)
    reviewed = review_alone(workspace, pending(workspace, ids), Progress())
    assert [each.to_json()["id"] for each in reviewed] == ids
    for each in reviewed:
        if each.is_clean and not workspace.plan(each.changes, skip_problems=True).steps[0].problem:
            accept(workspace, each)
            assert extraction_details(workspace.rows()[-1]) and any(exported(workspace).values())


def test_purged_text_does_not_come_back(udm, make_workspace, tmp_path):
    words = "I keep bees behind the old chapel on the hill"
    write_log(tmp_path / "sessions", ("user", words))
    workspace = make_workspace(sessions=tmp_path / "sessions", **LISTS)
    take(workspace, factoid("Noor keeps bees behind the chapel."))
    accept_clean(workspace)
    assert udm("purge", workspace.store.path, "profile/@1", "--yes", "--by", "Noor").code == 0
    workspace.store.refresh()
    again = tmp_path / "again.json"
    again.write_text(
        json.dumps(
            {"factoids": [factoid("Noor keeps bees behind the chapel.", convoId="b"), factoid("Noor has hives.")]}
        )
    )
    udm("import", workspace.store.path, again)
    accept(workspace, *(each for each in review(workspace) if not (each.held or each.findings)))
    assert [row.title for row in workspace.rows()] == ["Noor has hives."]
    assert b"chapel" not in workspace.store.path.read_bytes()


def test_only_the_proposals_asked_for_are_read(make_workspace):
    workspace = make_workspace(**LISTS)
    first, second, third = take(workspace, *(factoid(f"Noor keeps {each}.") for each in ("bees", "hens", "goats")))
    with workspace.store.writing() as transaction:
        transaction.sqlite.execute("UPDATE udm_proposals SET change = 'unreadable' WHERE id = ?", (second,))
    assert [each.id for each in pending(workspace, [third, first])] == [first, third]
    assert [each.id for each in proposals(workspace.store, only=range(third, 50_000))] == [third]
    assert pending(workspace, []) == []
    with pytest.raises(UdmError, match=f"Proposal {second} in the table udm_proposals is damaged"):
        review(workspace)


def test_approving_all_does_not_redo_what_was_undone(udm, make_workspace):
    workspace = make_workspace(profile("van", "Owns a van"), profile("bees", "Keeps bees"))
    approved, rejected = script(workspace, *(Delete(row.id) for row in workspace.rows()))
    options = (workspace.store.path, "--by", "Noor", "--models", "none", "--format", "json")
    for deciding in (("approve", *options, approved), ("reject", *options, rejected)):
        assert udm(*deciding).code == udm("undo", *options).code == 0
    done = udm("approve", *options, "--all").json
    assert (done["approved"], [each["id"] for each in done["left"]]) == ([rejected], [approved])
    assert "undone by entry 3" in done["left"][0]["reason"]
    assert udm("approve", *options, approved).json["approved"] == [approved]


def test_a_log_is_cited_in_the_folder_that_stored_rows_cite(make_workspace, tmp_path):
    log = write_log(tmp_path / "sessions", ("user", "I keep bees"))
    workspace = make_workspace(profile("van", "Owns a van", evidence=[cite("a van", 9)]), sessions=log.parent, **LISTS)
    take(workspace, factoid())
    assert review(workspace)[0].changes[0].set["evidence"] == [cite("I keep bees")]
