import hashlib

import platformdirs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.base.settings import AddressSettings
from rules.replay import fetching
from rules.replay.addresses import addresses_of, judge
from store.base.private_files import private_folder
from tests.evidence.logs import event, write_json
from tests.loopback import LoopbackServer, QuietHandler
from tests.support import cite, profile

ALLOWED = AddressSettings(domains=["example.org", "*.example.net", "bücher.example"], parameters=["a", "b"])


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("HTTPS://Example.ORG.:443", "https://example.org/"),
        ("https://example.org/a/./x/../%7eb%2f?b=2&utm_source=x&a=1#top", "https://example.org/a/~b%2F?a=1&b=2"),
        ("https://docs.example.net/é x", "https://docs.example.net/%C3%A9%20x"),
        ("https://Bücher.example/../..", "https://xn--bcher-kva.example/"),
        ("file:///logs/./sessions/chat.jsonl#L2", "file:/logs/sessions/chat.jsonl#L2"),
    ],
)
def test_an_allowed_address_is_canonical(written, canonical):
    judged = judge(written, ALLOWED)
    assert (judged.address, judged.refusal) == (canonical, None)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("http://example.org/", "the scheme http"),
        ("telegram:msg_7", "the scheme telegram"),
        ("https://example.org.invalid/", "the domain example.org.invalid"),
        ("https://notexample.net/", "the domain notexample.net"),
        ("https://example.org:8443/", "the domain example.org:8443"),
        ("https://example.org/?a=1;c=2", "the parameter c"),
        ("https://noor:hunter2@example.org/", "user name or password"),
        ("https://example.org/?a=api_key%3Dfake-7Qm2x9Lp4Vt8Rz1K", "a secret"),
        ("https://other.invalid\\.example.net/", "malformed"),
        ("https://example.org:port/", "malformed"),
        ("https:///nowhere", "no valid host"),
        ("file:/notes.txt", "no conversation log"),
        ("a chat last week", "no scheme"),
    ],
)
def test_each_refusal_has_its_reason(written, reason):
    judged = judge(written, ALLOWED)
    assert reason in judged.refusal
    assert "hunter2" not in judged.address and "7Qm2" not in judged.address


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*"/.:@?&=%#[]\\; ", "example.org", "..", "%2e", "a"]) | st.text(max_size=2), max_size=10)
)
def test_whatever_is_allowed_is_on_the_list_and_stays_canonical(parts):
    for start in ("https://", "https://example.org"):
        judged = judge(start + "".join(parts), ALLOWED)
        if judged.refusal is None:
            assert judged.address.startswith("https://example.org/")
            assert judge(judged.address, ALLOWED) == judged


class Stub(QuietHandler):
    def respond(self):
        self.server.asked.append(self.path)
        other_name = f"http://localhost:{self.server.server_port}/page"
        target = {"/moved": "/page", "/away": other_name, "/loop": "/loop"}.get(self.path)
        flaky = self.path == "/flaky" and self.server.asked.count("/flaky") == 1
        self.send_response(
            302 if target else 503 if flaky or "down" in self.path else 404 if self.path == "/gone" else 200
        )
        self.send_header("Location", target or "")
        self.end_headers()
        self.wfile.write(b"honey")


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("rules.base.http.FIRST_WAIT_SECONDS", 0)
    with LoopbackServer(Stub) as server:
        server.asked = []
        yield server


def fetched(make_workspace, stub, *paths, **allowed):
    row = profile("a", "A", evidence=[{"source": f"http://{stub.host}{path}"} for path in paths])
    workspace = make_workspace(row, addresses={"schemes": ["http"], "domains": [stub.host]} | allowed)
    found = addresses_of(workspace)
    fetching.fetch(workspace, found)
    return workspace, found


def test_only_what_is_asked_for_and_allowed_is_fetched_and_then_cached(udm, make_workspace, stub, tmp_path):
    page = f"http://{stub.host}/page"
    evidence = [{"source": page}, {"source": f"{page}?who=noor"}, cite("hello")]
    store = make_workspace(profile("a", "A", evidence=evidence)).store.path
    udm("import", store, write_json(tmp_path / "events.json", event("look", evidence=[{"uri": f"{page}#top"}])))
    config = private_folder(platformdirs.user_config_path("udm-tui")) / "udm-tui.toml"
    config.write_text(f'[addresses]\nschemes = ["http", "file"]\ndomains = ["{stub.host}"]\n')
    listing = udm("addresses", store)
    assert (listing.code, stub.asked) == (1, [])
    assert "3 addresses: 2 allowed, 1 refused." in listing.out
    for cached in (False, True):
        first = udm("addresses", store, "--fetch", "--readonly", "--format", "json").json["addresses"][0]
        assert (first["status"], first["fetched"]["cached"], stub.asked) == ("verified", cached, ["/page"])
    assert first["fetched"]["content_hash"] == f"sha256:{hashlib.sha256(b'honey').hexdigest()}"
    assert (first["rows"][0]["key"], first["turns"]) == ("a", [{"conversation": "desk", "line": 1}])


def test_an_expired_result_is_fetched_again(make_workspace, stub):
    workspace, _ = fetched(make_workspace, stub, "/page", cache_hours=0)
    fetching.fetch(workspace, addresses_of(workspace))
    assert stub.asked == ["/page", "/page"]


def test_redirects_are_held_against_the_list(make_workspace, stub):
    _, (away, loop, gone) = fetched(make_workspace, stub, "/away", "/loop", "/gone")
    assert "the domain localhost" in away.reason and "/page" not in stub.asked
    assert (loop.reason, gone.reason, gone.status) == ("it redirects more than 5 times", "HTTP 404", "failed")
    assert fetched(make_workspace, stub, "/moved")[1][0].fetched.final_address.endswith("/page")


def test_a_failure_is_retried_and_a_failing_host_is_left_alone(make_workspace, stub):
    _, found = fetched(make_workspace, stub, "/flaky", *(f"/down{number}" for number in range(4)))
    assert [each.status for each in found] == ["verified", *["failed"] * 4]
    assert "keeps failing" in found[-1].reason and "/down3" not in stub.asked
