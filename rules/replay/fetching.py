"""Fetching allow-listed web addresses when the user asks, and keeping the results for the set time."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from urllib.parse import urljoin, urlsplit

import httpx

from rules.base import http
from rules.base.settings import AddressSettings
from rules.replay.addresses import Address, Fetched, addresses_of, judge
from rules.workspace import Workspace
from store.base.jsontext import digest
from store.base.progress import Progress
from store.base.times import timestamp

_CACHE_KIND = "address"
_TIMEOUT_SECONDS = 30
_MOST_REDIRECTS = 5
# After this many addresses in a row have failed, a host is left alone for the rest of the run.
_FAILURES_PER_HOST = 3


def checked_addresses(workspace: Workspace, fetching: bool, progress: Progress) -> list[Address]:
    """Every evidence address in scope, with what is known of it. Only `fetching` makes a request."""
    found = addresses_of(workspace, progress)
    if fetching:
        fetch(workspace, found, progress)
    else:
        _recall_fetched(workspace, found)
    return found


def _recall_fetched(workspace: Workspace, addresses: Sequence[Address]) -> None:
    """Fill in `fetched` from results that are still fresh. It makes no request."""
    allowed = workspace.settings.addresses
    wanted = {_key(address, allowed): address for address in _fetchable(addresses)}
    for key, saved in workspace.context.cache.get_many(_CACHE_KIND, wanted).items():
        with suppress(ValueError, TypeError):
            result = Fetched(**json.loads(saved))
            age = datetime.now(UTC) - datetime.fromisoformat(result.fetched_at)
            if 0 <= age.total_seconds() < allowed.cache_hours * 3600:
                wanted[key].fetched = replace(result, cached=True)


def fetch(workspace: Workspace, addresses: Sequence[Address], progress: Progress | None = None) -> None:
    """Fill in `fetched` for each allow-listed web address. Only a status and a hash of the body are kept."""
    progress, allowed = progress or Progress(), workspace.settings.addresses
    _recall_fetched(workspace, addresses)
    if not (due := [address for address in _fetchable(addresses) if address.fetched is None]):
        return
    failures: Counter[str] = Counter()
    with closing(http.Http(_TIMEOUT_SECONDS)) as client:
        for done, address in enumerate(due):
            waiting = partial(progress.step, "Fetching addresses", done, len(due))
            host = urlsplit(address.judged.address).netloc
            if failures[host] >= _FAILURES_PER_HOST:
                address.fetched = Fetched(False, f"not tried, since {host} keeps failing", timestamp())
                continue
            try:
                address.fetched = http.retried(
                    partial(_follow, client, address.judged.address, allowed, waiting), waiting
                )
            except http.TryAgainError as error:
                failures[host] += 1
                address.fetched = Fetched(False, str(error), timestamp())
            else:
                failures[host] = 0
                saved = json.dumps(asdict(address.fetched)).encode()
                workspace.context.cache.put(_CACHE_KIND, _key(address, allowed), saved)


def _fetchable(addresses: Sequence[Address]) -> list[Address]:
    return [address for address in addresses if address.judged.is_web and not address.judged.refusal]


def _key(address: Address, allowed: AddressSettings) -> str:
    """Where a redirect may lead depends on the allow-list, so a result holds only under the list that it had."""
    return digest([address.hash, allowed.schemes, allowed.domains, allowed.parameters])


def _follow(client: http.Http, address: str, allowed: AddressSettings, waiting: http.Waiting) -> Fetched:
    for _ in range(_MOST_REDIRECTS + 1):
        try:
            reply = client.request("GET", httpx.URL(address), waiting)
            if not reply.head.has_redirect_location:
                return _result(reply, address)
            target = judge(urljoin(address, reply.head.headers["location"]), allowed)
        except (httpx.InvalidURL, ValueError):
            return Fetched(False, "it, or its redirect, is malformed", timestamp())
        if target.refusal or not target.is_web:
            why = target.refusal or "it is no web address"
            return Fetched(False, f"its redirect was not followed: {why}", timestamp(), reply.status)
        address = target.address
    return Fetched(False, f"it redirects more than {_MOST_REDIRECTS} times", timestamp())


def _result(reply: http.Reply, address: str) -> Fetched:
    status, reason = reply.status, f"HTTP {reply.status}"
    if reply.may_pass:
        raise http.TryAgainError(reason, reply.retry_after)
    if not reply.head.is_success:
        return Fetched(False, reason, timestamp(), status, None, address)
    if reply.body is None:
        return Fetched(True, f"{reason}; too large to hash", timestamp(), status, None, address)
    return Fetched(True, reason, timestamp(), status, f"sha256:{hashlib.sha256(reply.body).hexdigest()}", address)
