import time

import pytest

from store.ledger.changes import Edit
from store.ledger.undo import undo
from store.model.tables import Table
from tests.app.rows import REVERSED_CLASS, SECRET, SHOP, fact
from tests.commands.github_stub import REPO, GitHubStub
from tests.commands.test_core import JSON, QUICK
from tests.commands.test_reports import NASTY, assert_inert
from tests.support import NOOR, decide, fill, profile


@pytest.fixture
def github(monkeypatch):
    stub = GitHubStub()
    stub.waits = []
    monkeypatch.setenv("GITHUB_API_URL", stub.url)
    monkeypatch.setenv("GITHUB_TOKEN", "test-token")
    monkeypatch.setattr("rules.base.http.FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr("rules.base.http.pause", lambda seconds, _: stub.waits.append(seconds))
    with stub:
        yield stub


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(REVERSED_CLASS, SHOP, fact(NASTY, "Owns a red kayak", evidence=[]))


@pytest.fixture
def file(udm, workspace, github):
    return lambda *args: udm("issues", workspace.store.path, "--repo", REPO, *QUICK, *args)


def labels(issue):
    return [label["name"] for label in issue["labels"]]


def test_one_labelled_issue_per_violated_rule_with_keys_and_no_memory_text(file, github, udm, workspace):
    assert file().code == 0
    audit = udm("--readonly", workspace.store.path, *JSON, *QUICK).json
    assert len(github.issues) == sum(rule["status"] == "failed" for rule in audit["rules"])
    assert labels(github.about("5.4")) == ["priority: critical", Table.SCHEDULE.full_name]
    assert "pottery_class" in github.about("5.4")["body"]
    bodies = "\n".join(issue["body"].partition("\n")[2] for issue in github.issues)
    assert not any(text in bodies for text in ("11 May", "kayak", "Sells honey", SECRET))
    assert_inert(bodies)
    assert github.waits == [1.0] * (len(github.writes) - 1)


def test_text_is_included_when_asked_and_stays_masked_and_inert(file, github):
    file("--include-text")
    assert "11 May 2027" in github.about("5.4")["body"]
    assert SECRET not in str(github.issues)
    assert_inert("\n".join(issue["body"].partition("\n")[2] for issue in github.issues))


def test_it_updates_closes_and_reopens_its_own_issue(file, github, workspace):
    file()
    count, github.writes = len(github.issues), []
    assert "unchanged" in file().out
    assert github.writes == []

    github.about("6.1")["labels"].append({"name": "triaged"})
    times = {"starts_at": "2027-05-11T18:00:00+01:00", "ends_at": "2027-05-11T20:00:00+01:00"}
    fill(workspace.store, [profile("plays_viola", "Plays viola", tags=["music"])])
    decide(workspace, Edit(1, times))
    file()
    assert (github.about("5.4")["state"], "plays_viola" in github.about("6.1")["body"]) == ("closed", True)
    assert "triaged" in labels(github.about("6.1"))
    count = max(count, len(github.issues))

    undo(workspace.store, NOOR)
    file()
    assert (github.about("5.4")["state"], len(github.issues)) == ("open", count)


def test_pull_requests_strangers_and_unchecked_rules_are_left_alone(file, github):
    def marked(rule):
        return {"title": "Not ours", "body": f"<!-- udm-tui rule={rule} series=default -->"}

    github.add_issue(**marked("5.4"), pull_request={})
    github.add_issue(**marked("5.4"), author_association="NONE", user={"login": "stranger"})
    github.add_issue(**marked("6.4"))
    github.add_issue(title="No body", body=None)
    file()
    assert github.about("5.4")["number"] > 4
    assert all(method == "POST" for method, _ in github.writes)


def test_a_public_repository_needs_a_flag(file, github):
    github.private = False
    run = file()
    assert (run.code, "--allow-public" in run.err, github.writes) == (2, True, [])
    assert (file("--allow-public").code, bool(github.issues)) == (0, True)


def test_a_dry_run_posts_nothing_and_needs_no_token(file, github, monkeypatch):
    assert "Would be created: UDM 5.4" in file("--dry-run").out
    monkeypatch.delenv("GITHUB_TOKEN")
    assert file("--dry-run", *JSON).json["issues"][0]["labels"][0] == "priority: critical"
    assert (file().code, github.writes) == (2, [])


def test_a_long_list_is_cut_to_fit(udm, make_workspace, github):
    rows = [fact(f"🐝_{number}_{'long_' * 12}", f"Fact {number}", evidence=[]) for number in range(900)]
    assert udm("issues", make_workspace(*rows).store.path, "--repo", REPO, *QUICK).code == 0
    assert "900 findings" in github.about("6.1")["title"]
    assert "more, which" in github.about("6.1")["body"]


def test_rate_limits_are_obeyed(file, github):
    reset = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 1000}
    secondary = (403, {}, "You have exceeded a secondary rate limit")
    github.refusals = [secondary, secondary, (429, {"retry-after": 7}, "Slow down"), (403, reset, "Limit")]
    assert file().code == 0
    assert github.waits[:3] == [60, 120, 7]
    assert 500 < github.waits[3] <= 1001


def test_dropped_labels_are_reported(file, github):
    github.can_push = False
    run = file()
    assert (run.code, "push access" in run.err) == (0, True)


def test_failures_get_one_message_and_running_again_files_nothing_twice(file, github, monkeypatch):
    github.refusals = [(410, {}, "Gone")]
    assert "issues are disabled" in file().err
    github.refusals = [(502, {}, "Bad gateway")]
    assert file().code == 2
    file()
    assert len({issue["title"] for issue in github.issues}) == len(github.issues)
    github.next_page_host = github.url.replace("127.0.0.1", "localhost")
    assert "another server" in file().err
    monkeypatch.setenv("GITHUB_TOKEN", "wrong-token")
    run = file()
    assert (run.code, "not accepted" in run.err, "wrong-token" in run.err) == (2, True, False)
