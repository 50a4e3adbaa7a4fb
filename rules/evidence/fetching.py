"""Fetching allow-listed web addresses when the user asks, and keeping the results for the set time."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from rules.base.settings import AddressSettings
from rules.evidence.addresses import Address, Fetched, judge
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.jsontext import digest
from store.base.progress import Progress
from store.base.times import timestamp

if TYPE_CHECKING:
    import httpx

_CACHE_KIND = "address"
_TIMEOUT_SECONDS = 10
_MOST_BYTES = 20 * 2**20
_MOST_REDIRECTS = 5
_ATTEMPTS = 3
_FIRST_WAIT_SECONDS = 0.5
# After this many addresses in a row have failed, a host is left alone for the rest of the run.
_FAILURES_PER_HOST = 3


class _PassingError(Exception):
    """A failure that another try may mend. It is never cached."""


def recall_fetched(workspace: Workspace, addresses: Sequence[Address]) -> None:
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
    recall_fetched(workspace, addresses)
    if not (due := [address for address in _fetchable(addresses) if address.fetched is None]):
        return
    failures: Counter[str] = Counter()
    with _client() as client:
        for done, address in enumerate(due):
            progress.step("Fetching addresses", done, len(due))
            host = urlsplit(address.judged.address).netloc
            if failures[host] >= _FAILURES_PER_HOST:
                address.fetched = Fetched(False, f"not tried, since {host} keeps failing", timestamp())
                continue
            try:
                address.fetched = _with_retries(client, address.judged.address, allowed, progress)
            except _PassingError as error:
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


def _client() -> "httpx.Client":
    import httpx

    try:
        return httpx.Client(timeout=_TIMEOUT_SECONDS, headers={"User-Agent": "udm-tui", "Accept-Encoding": "identity"})
    except (ValueError, ImportError, OSError) as error:
        raise UdmError(
            f"Cannot fetch: the proxy or certificate settings in the environment are unusable ({error})."
        ) from error


def _with_retries(client: "httpx.Client", address: str, allowed: AddressSettings, progress: Progress) -> Fetched:
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

    retrying = Retrying(
        retry=retry_if_exception_type(_PassingError),
        stop=stop_after_attempt(_ATTEMPTS),
        wait=wait_random_exponential(_FIRST_WAIT_SECONDS),
        reraise=True,
    )
    return retrying(_follow, client, address, allowed, progress)


def _follow(client: "httpx.Client", address: str, allowed: AddressSettings, progress: Progress) -> Fetched:
    import httpx

    for _ in range(_MOST_REDIRECTS + 1):
        progress.step("Fetching addresses")
        try:
            with client.stream("GET", address) as response:
                if not response.has_redirect_location:
                    return _result(response, address, progress)
                target = judge(urljoin(address, response.headers["location"]), allowed)
        except httpx.TimeoutException as error:
            raise _PassingError(f"no answer within {_TIMEOUT_SECONDS} seconds") from error
        except httpx.HTTPError as error:
            raise _PassingError(f"the request failed ({error})") from error
        except (httpx.InvalidURL, ValueError):
            return Fetched(False, "it, or its redirect, is malformed", timestamp())
        if target.refusal or not target.is_web:
            why = target.refusal or "it is no web address"
            return Fetched(False, f"its redirect was not followed: {why}", timestamp(), response.status_code)
        address = target.address
    return Fetched(False, f"it redirects more than {_MOST_REDIRECTS} times", timestamp())


def _result(response: "httpx.Response", address: str, progress: Progress) -> Fetched:
    status, reason = response.status_code, f"HTTP {response.status_code}"
    if status == 429 or status >= 500:
        raise _PassingError(reason)
    if not response.is_success:
        return Fetched(False, reason, timestamp(), status, None, address)
    body, size, deadline = hashlib.sha256(), 0, time.monotonic() + 3 * _TIMEOUT_SECONDS
    # The raw bytes, so that a compressed body is never unpacked.
    for chunk in response.iter_raw():
        progress.step("Fetching addresses")
        body.update(chunk)
        size += len(chunk)
        if size > _MOST_BYTES or time.monotonic() > deadline:
            return Fetched(True, f"{reason}; too large or slow to hash", timestamp(), status, None, address)
    return Fetched(True, reason, timestamp(), status, f"sha256:{body.hexdigest()}", address)
