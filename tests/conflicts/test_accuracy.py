"""The held-out cases of rules X7 and X8, each set as one store. Run it with -s for the figures."""

from tests.conflicts.stores import write_log
from tests.support import HELD_OUT, profile, schedule
from tests.tools.fit_conflicts import cases


def flagged(workspace):
    workspace.audit.run(only=["X7", "X8"])
    return [each for rule in ("X7", "X8") for each in workspace.findings.of_rule(rule)]


def test_later_turns(make_workspace, tmp_path):
    """All the rows stand in one store, once with the turns that overturn them and once with the look-alikes."""
    every, shares = list(cases(HELD_OUT / "later-turns.txt")), {}
    for truth in (True, False):
        chosen, logs = [each for each in every if each[3] is truth], tmp_path / str(truth)
        write_log(logs, "april", "2027-04-22", *(later for _, _, later, _ in chosen))
        entries = [{"source": "calendar:1", "extracted_at": "2027-03-01T12:00:00Z"}]
        rows = [(schedule if is_event else profile)(row, row, evidence=entries) for row, is_event, *_ in chosen]
        found = [each for each in flagged(make_workspace(*rows, models="small", sessions=logs)) if each.rule == "X7"]
        own = {row: later[:40] for row, _, later, _ in chosen}
        hits = {each.row.key for each in found if not truth or own[each.row.key] in each.message}
        print(f"X7, {'overturned' if truth else 'sound'} rows: {len(hits)} of {len(rows)} flagged")
        shares[truth] = len(hits) / len(rows)
    assert shares[True] >= 0.7
    assert shares[False] <= 0.15


def test_pairs_of_rows(make_workspace):
    """Each pair has an owner of its own, so that it meets no other."""
    every = list(cases(HELD_OUT / "conflicting-rows.txt"))
    rows = [profile(f"{n} {text}", text, user_id=str(n)) for n, each in enumerate(every) for text in each[0:3:2]]
    hits = {int(each.row.values["user_id"]) for each in flagged(make_workspace(*rows, models="small"))}
    true = {n for n, each in enumerate(every) if each[3]}
    print(f"X8: {len(hits & true)} of {len(true)} found, {len(hits - true)} of {len(every) - len(true)} false")
    assert len(hits & true) >= 0.6 * len(true)
    assert len(hits - true) <= 0.15 * (len(every) - len(true))
