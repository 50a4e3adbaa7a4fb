import random
from dataclasses import replace

import pytest

from rules.duplicates.candidates import by_meaning
from rules.duplicates.compare import compare
from rules.duplicates.judging.judge import Judge
from rules.duplicates.judging.verdict import DOUBTFUL_BELOW
from rules.inbox.suggestions import resembling, suggestions
from store.base.errors import CancelledError
from store.base.progress import Progress
from store.ledger.changes import Add, Delete, Distinct, Edit, SetScope
from store.ledger.undo import undo
from store.model.provenance import Origin
from store.model.rows import Row
from store.model.scope import Scope
from store.model.tables import Table
from tests.duplicates.labelled import labelled_rows
from tests.duplicates.reading import conflicting, found, grouped, row_id, sure
from tests.support import FITTING, NOOR, decide, profile, schedule

TIERS = pytest.mark.parametrize("tier", ["none", "small"])
SCARED, AFRAID = profile("scared", "Scared of deep water"), profile("afraid", "Afraid of deep water")


def reported(workspace):
    return sorted(
        sorted(row.key for row in (finding.row, *finding.related))
        for rule in ("2.2", "9.2")
        for finding in found(workspace, rule)
    )


@pytest.fixture
def verdicts(monkeypatch):
    """The pairs that get judged."""
    judged, judge = [], Judge.verdict
    monkeypatch.setattr(Judge, "verdict", lambda self, pair, *a, **k: judged.append(pair) or judge(self, pair, *a, **k))
    return judged


@TIERS
def test_unlike_rows_are_not_chained_through_a_middle_one(store_of, tier):
    titles = {
        "low": "Takes melatonin tablets, 2 mg",
        "any": "Takes melatonin tablets",
        "high": "Takes melatonin tablets, 5 mg",
    }
    workspace = store_of(*(profile(*each) for each in titles.items()), models=tier)
    low, middle, high = workspace.rows()
    assert [compare(middle, end, workspace.context).kind for end in (low, high)] == ["duplicate"] * 2
    assert grouped(workspace) in ([["any", "low"]], [["any", "high"]])


def test_a_group_is_reported_once_under_the_rule_for_its_tables(store_of):
    times = {"starts_at": "2027-06-04T10:00:00+01:00", "ends_at": "2027-06-04T11:00:00+01:00"}
    visit = "Optician on 4 June at 10:00"
    workspace = store_of(SCARED, AFRAID, profile("noted", visit), schedule("booked", visit, **times))
    (within,), (across,) = found(workspace, "2.2"), found(workspace, "9.2")
    assert {within.row.key, within.related[0].key} == {"scared", "afraid"}
    assert across.row.key == "booked"
    decide(workspace, *within.changes, *across.changes)
    assert reported(workspace) == []


def test_a_doubtful_group_is_offered_but_is_no_finding(store_of):
    workspace = store_of(profile("a", "Speaks Spanish"), profile("b", "Is fluent in Spanish"), models="small")
    (group,) = suggestions(workspace).groups
    assert group.score > DOUBTFUL_BELOW
    assert group.is_doubtful
    assert reported(workspace) == []
    workspace.restart()
    assert suggestions(workspace).groups == [group]


def test_copies_within_a_doubtful_group_are_still_a_finding(store_of):
    rows = profile("a", "Speaks Spanish"), profile("b", "Is fluent in Spanish"), profile("c", "Speaks Spanish")
    workspace = store_of(*rows, models="small")
    assert (grouped(workspace), reported(workspace)) == ([["a", "b", "c"]], [["a", "c"]])
    decide(workspace, *found(workspace, "2.2")[0].changes)
    assert [row.key for row in workspace.rows()] == ["a", "b"]


@TIERS
def test_after_a_bulk_merge_the_findings_are_those_of_a_fresh_audit(store_of, tier):
    workspace = store_of(*labelled_rows(FITTING / "duplicates/titles"), models=tier)
    findings = found(workspace, "2.2")
    assert len(findings) > 5
    decide(workspace, *(change for finding in findings[::2] for change in finding.changes))
    followed = reported(workspace)
    workspace.restart()
    assert reported(workspace) == followed != []


def test_provenance_says_whether_a_model_decided(store_of):
    rows = profile("a", "Works as an attorney"), profile("b", "Works as a lawyer"), SCARED, AFRAID
    labels = {each.survivor.key: each.provenance.label for each in suggestions(store_of(*rows, models="small")).groups}
    assert labels == {"a": "ml_inferred", "scared": "derived"}


def test_not_the_same_holds_until_the_content_changes(store_of):
    workspace = store_of(SCARED, AFRAID)
    assert reported(workspace) == [["afraid", "scared"]]
    decide(workspace, suggestions(workspace).groups[0].not_the_same)
    decide(workspace, Edit(row_id(workspace, "afraid"), {"tags": ["fears"], "key": "fearful"}))
    assert grouped(workspace) == reported(workspace) == []
    decide(workspace, Edit(row_id(workspace, "fearful"), {"title": "Very afraid of deep water"}))
    assert "Noor kept these apart" in found(workspace, "2.2")[0].message


def test_identical_copies_can_be_kept_apart(store_of):
    workspace = store_of(*(profile(key, "Keeps bees") for key in "abc"))
    decide(workspace, Distinct((row_id(workspace, "a"), row_id(workspace, "b"))))
    assert grouped(workspace) == [["a", "c"]]


def test_keep_both_settles_a_conflict_and_its_copies(store_of):
    workspace = store_of(profile("a", "Likes opera"), profile("b", "Likes opera"), profile("c", "Dislikes opera"))
    (conflict,) = suggestions(workspace).conflicts
    assert conflict.older is None
    decide(workspace, conflict.keep_both)
    assert conflicting(workspace) == []
    undo(workspace.store, NOOR)
    assert conflicting(workspace) == [["a", "c"]]


@TIERS
def test_different_owners_are_never_paired(store_of, tier):
    workspace = store_of(models=tier)
    for key, owner, title in [
        ("a", "ana", "Keeps bees"),
        ("b", "rui", "Keeps bees"),
        ("c", "eva", "Does not keep bees"),
    ]:
        decide(workspace, Add(Table.PROFILE, {"key": key, "title": title}, origin=Origin(owner=owner)))
    assert grouped(workspace) == conflicting(workspace) == []
    assert compare(*workspace.rows()[:2], workspace.context).kind == "different"


def test_moving_a_row_to_another_tenant_ends_its_group(store_of):
    workspace = store_of(*((table, values | {"tenant_id": "one"}) for table, values in (SCARED, AFRAID)))
    assert reported(workspace) == [["afraid", "scared"]]
    decide(workspace, SetScope(row_id(workspace, "afraid"), Scope(tenant="two")))
    assert reported(workspace) == []


def test_only_rows_in_scope_are_shown(store_of):
    rows = [
        profile(key, "Keeps bees", visibility=seen) for key, seen in (("a", "team"), ("b", "team"), ("c", "private"))
    ]
    rows.append(profile("d", "Does not keep bees"))
    assert suggestions(store_of(*rows)).groups[0].survivor.key == "c"
    workspace = store_of(*rows, scope="team")
    assert (grouped(workspace), conflicting(workspace)) == ([["a", "b"]], [])
    assert [match.row.key for match in resembling(workspace, Row(0, *profile("new", "Keeps bees")))] == ["a", "b"]


def test_the_users_own_name_is_no_other_person(store_of):
    rows = profile("named", "Noor plays the banjo"), profile("plain", "Plays the banjo")
    more = [profile(each, f"Noor likes {each} best") for each in ("tea", "jam", "rain", "owls", "maps", "clay", "figs")]
    assert grouped(store_of(*rows)) == []
    assert grouped(store_of(*rows, nickname="Noor")) == grouped(store_of(*rows, *more)) == [["named", "plain"]]


def test_rows_that_say_nothing_are_no_duplicates(store_of):
    assert grouped(store_of(profile("a", None), profile("b", " "), profile("c", "?"), profile("d", "?"))) == []


@TIERS
def test_a_row_outside_the_store_finds_what_it_repeats_and_contradicts(store_of, tier):
    workspace = store_of(
        SCARED, profile("bold", "Not scared of deep water"), profile("bees", "Keeps bees"), models=tier
    )
    matches = resembling(workspace, Row(0, *AFRAID))
    assert [(each.row.key, each.verdict.kind) for each in matches] == [("scared", "duplicate"), ("bold", "conflict")]
    assert grouped(workspace) == []


@TIERS
def test_findings_follow_changes_and_previews_leave_no_trace(store_of, tier):
    workspace = store_of(*labelled_rows(FITTING / "duplicates/titles"), models=tier)
    titles, chance = [row.title for row in workspace.rows()], random.Random(1)
    for step in range(30):
        before, offered = reported(workspace), grouped(workspace)
        one, other = chance.sample([row.id for row in workspace.rows()], 2)
        group = chance.choice(suggestions(workspace).groups)
        change = [
            Edit(one, {"title": chance.choice(titles) + " indeed"}),
            Add(Table.PROFILE, {"key": f"copy_{step}", "title": group.survivor.title}),
            Delete(chance.choice([other, *group.ids])),
            group.merge,
            group.not_the_same,
        ][step % 5]
        plan = workspace.plan([change])
        effect = workspace.audit.effect(plan.rows, plan.decisions)
        assert reported(workspace) == sure(workspace) == before
        assert grouped(workspace) == offered
        decide(workspace, change)
        assert reported(workspace) == sure(workspace)
        more, fewer = (sum(each.rule in ("2.2", "9.2") for each in side) for side in (effect.caused, effect.cleared))
        assert len(sure(workspace)) - len(before) == more - fewer


def test_a_conflict_is_found_under_unrelated_summaries(store_of):
    workspace = store_of(
        profile("a", "Drinks coffee every morning", "Two espressos at the station kiosk before the early train."),
        profile(
            "b", "No longer drinks coffee", "Her cardiologist advised against caffeine following some palpitations."
        ),
    )
    assert conflicting(workspace) == [["a", "b"]]


def test_a_thousand_rows_from_one_template_are_not_all_compared(store_of, verdicts):
    rows = [profile(f"invoice_{n}", f"Paid the plumber's invoice {n + 5000}") for n in range(1000)]
    workspace = store_of(*rows, SCARED, AFRAID)
    assert (grouped(workspace), conflicting(workspace)) == ([["afraid", "scared"]], [])
    assert len(verdicts) < 10_000
    verdicts.clear()
    decide(workspace, Edit(row_id(workspace, "invoice_7"), {"title": "Paid the plumber's invoice 99"}))
    assert grouped(workspace) == [["afraid", "scared"]]
    assert 0 < len(verdicts) < 60


def test_cells_find_nearly_all_that_one_cell_does(store_of, monkeypatch):
    rows = labelled_rows(FITTING / "duplicates/summaries-1")
    exact = grouped(store_of(*rows, models="small"))
    monkeypatch.setattr(by_meaning, "_ONE_CELL_UP_TO", 0)
    monkeypatch.setattr(by_meaning, "_ROWS_PER_CENTRE", 20)
    workspace = store_of(*rows, models="small")
    assert sum(group in grouped(workspace) for group in exact) >= 0.9 * len(exact)


@TIERS
def test_reopening_judges_nothing_again(store_of, verdicts, tier):
    workspace = store_of(SCARED, AFRAID, profile("a", "Likes opera"), profile("b", "Dislikes opera"), models=tier)
    first = suggestions(workspace)
    verdicts.clear()
    workspace.restart()
    assert (suggestions(workspace), verdicts) == (first, [])
    (survey,) = workspace.context.cache.folder.glob("*.survey")
    survey.unlink()
    survey.write_bytes(b"\xff{")
    workspace.restart()
    assert resembling(workspace, Row(0, *SCARED))
    assert suggestions(workspace) == first


def test_a_cancelled_build_can_be_run_again(store_of):
    class CancelsMidway(Progress):
        def show(self, label, done, total):
            self.cancelled = label == "Finding similar wording"

    workspace = store_of(SCARED, AFRAID)
    with pytest.raises(CancelledError):
        suggestions(workspace, CancelsMidway())
    assert grouped(workspace) == [["afraid", "scared"]]


def test_the_least_score_is_a_setting(store_of):
    rows = profile("a", "Plays viola"), profile("b", "Plays viola weekly")
    (group,) = suggestions(store_of(*rows)).groups
    assert replace(group, score=0.6).is_doubtful
    assert grouped(store_of(*rows, thresholds={"duplicate_score": 1})) == []
