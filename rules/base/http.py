"""HTTP for the language model, GitHub and evidence addresses: bounded in time and size, cancellable, retried."""

import asyncio
import ipaddress
import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_random_exponential

from store.base.errors import UdmError

T = TypeVar("T")
# Called often while we wait. It shows progress, and raises when the work is cancelled.
Waiting = Callable[[], None]

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 60
_MOST_BYTES = 20 * 2**20
_POLL_SECONDS = 0.02


class TryAgainError(Exception):
    """A failure that may pass. `wait` is how many seconds the server asked for."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


@dataclass(frozen=True, slots=True)
class Reply:
    # Its status, headers and address. The body is below, and is None when it was too long.
    head: httpx.Response
    body: bytes | None

    @property
    def status(self) -> int:
        return self.head.status_code

    @property
    def may_pass(self) -> bool:
        return self.status in (408, 429) or self.head.is_server_error

    @property
    def retry_after(self) -> float:
        seconds = self.head.headers.get("Retry-After", "")
        return float(seconds) if seconds.isascii() and seconds.replace(".", "", 1).isdecimal() else 0

    @property
    def text(self) -> str:
        return (self.body or b"").decode(errors="replace")

    @property
    def json(self) -> Any:
        with suppress(ValueError, RecursionError):
            return json.loads(self.text)
        return None


class Http:
    """It follows no redirect, so a request and its key reach only the address that was named."""

    def __init__(self, timeout: float, headers: Mapping[str, str] | None = None) -> None:
        self._timeout = timeout
        # An uncompressed body cannot unpack to more than we read.
        self._headers = {"User-Agent": "udm-tui", "Accept-Encoding": "identity", **(headers or {})}
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._clients: dict[bool, httpx.AsyncClient] = {}

    def close(self) -> None:
        for client in self._clients.values():
            self._runner.run(client.aclose())
        self._clients.clear()
        self._runner.close()

    def request(self, method: str, url: httpx.URL, waiting: Waiting, body: object = None) -> Reply:
        """One attempt. Raises TryAgainError when no reply comes."""
        waiting()
        try:
            return self._runner.run(self._watch(method, url, waiting, body))
        except (TimeoutError, httpx.TimeoutException):
            raise TryAgainError(f"{server(url)} did not answer within {self._timeout:g} seconds") from None
        except (httpx.HTTPError, UnicodeError) as error:
            raise TryAgainError(f"{server(url)} cannot be reached ({error or type(error).__name__})") from None

    async def _watch(self, method: str, url: httpx.URL, waiting: Waiting, body: object) -> Reply:
        sending = asyncio.create_task(asyncio.wait_for(self._send(method, url, body), self._timeout))
        try:
            while not (await asyncio.wait([sending], timeout=_POLL_SECONDS))[0]:
                waiting()
            return sending.result()
        finally:
            sending.cancel()

    async def _send(self, method: str, url: httpx.URL, body: object) -> Reply:
        content, headers = (None, {}) if body is None else (json.dumps(body), {"Content-Type": "application/json"})
        async with self._client(url).stream(method, url, content=content, headers=headers) as head:
            received = bytearray()
            async for chunk in head.aiter_raw():
                received += chunk
                if len(received) > _MOST_BYTES:
                    return Reply(head, None)
        return Reply(head, bytes(received))

    def _client(self, url: httpx.URL) -> httpx.AsyncClient:
        # A proxy from the environment must not carry off what was meant for this machine.
        is_local = _is_loopback(url.host)
        if is_local not in self._clients:
            try:
                self._clients[is_local] = httpx.AsyncClient(headers=self._headers, timeout=None, trust_env=not is_local)
            except (ValueError, ImportError, OSError) as error:
                raise UdmError(
                    f"The proxy or certificate settings in the environment are unusable: {error}."
                ) from error
        return self._clients[is_local]


def web_address(address: str, name: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(address.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    raise UdmError(f"{name} must be an http or https address.")


def bearer(token: str, name: str) -> dict[str, str]:
    if not (token.isascii() and token.isprintable()):
        raise UdmError(f"{name} holds a character that no key has.")
    return {"Authorization": f"Bearer {token}"} if token else {}


def server(url: httpx.URL) -> str:
    """The address without its login, path or query, any of which may be secret."""
    return f"{url.scheme}://{url.netloc.decode()}"


def retried(attempt: Callable[[], T], waiting: Waiting, *, longest_wait: float = 60) -> T:
    """Try again after TryAgainError: as late as the server asks, up to `longest_wait`, with backoff and jitter."""

    def wait(state: RetryCallState) -> float:
        backoff = wait_random_exponential(FIRST_WAIT_SECONDS, _LONGEST_BACKOFF_SECONDS)(state)
        return float(getattr(state.outcome and state.outcome.exception(), "wait", 0) + backoff)

    return Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, TryAgainError) and error.wait <= longest_wait),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait,
        sleep=lambda seconds: pause(seconds, waiting),
        reraise=True,
    )(attempt)


def pause(seconds: float, waiting: Waiting) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        waiting()
        time.sleep(min(left, _POLL_SECONDS))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
