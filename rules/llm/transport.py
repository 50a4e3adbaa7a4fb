"""One request to the server, which can be cancelled and never outlasts its time limit."""

import ipaddress
import json
import os
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx

from store.base.errors import UdmError
from store.base.progress import Progress

KEY_VARIABLE = "UDM_LLM_KEY"
_MOST_REPLY_BYTES = 4 * 2**20
_POLL_SECONDS = 0.02


class NoReplyError(Exception):
    """The request got no usable answer, for a reason that may pass."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        # How long the server asked us to wait, in seconds.
        self.wait = wait


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    text: str
    retry_after: float


@dataclass(frozen=True, slots=True)
class Place:
    """What the progress line says while we wait."""

    progress: Progress
    label: str = "Asking the model"
    done: int = 0
    total: int | None = None

    def step(self) -> None:
        self.progress.step(self.label, self.done, self.total)

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.step()
            time.sleep(min(left, _POLL_SECONDS))


class Transport:
    def __init__(self, address: str, timeout: float) -> None:
        self.url = _endpoint(address)
        # The address without a login, path or query, any of which may be secret.
        self.server = f"{self.url.scheme}://{self.url.netloc.decode()}"
        self._timeout = timeout
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UdmError(f"{KEY_VARIABLE} holds a character that no key has.")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # A proxy from the environment must not carry off what was meant for this machine.
        local = _is_loopback(self.url.host)
        self._http = httpx.Client(headers=headers, timeout=timeout, trust_env=not local)

    def close(self) -> None:
        self._http.close()

    def post(self, body: dict[str, Any], place: Place) -> Response:
        reply: Future[Response] = Future()
        abandoned = threading.Event()

        def send() -> None:
            try:
                reply.set_result(self._send(body, abandoned))
            except Exception as error:
                reply.set_exception(error)

        place.step()
        threading.Thread(target=send, daemon=True).start()
        deadline = time.monotonic() + self._timeout
        try:
            while time.monotonic() < deadline:
                with suppress(TimeoutError):
                    return reply.result(_POLL_SECONDS)
                place.step()
        except httpx.TimeoutException:
            pass
        except (httpx.HTTPError, UnicodeError) as error:
            raise NoReplyError(f"{self.server} cannot be reached ({self._without_key(str(error))})") from None
        finally:
            abandoned.set()
        raise NoReplyError(f"{self.server} did not answer within {self._timeout:g} seconds")

    def _send(self, body: dict[str, Any], abandoned: threading.Event) -> Response:
        headers = {"Content-Type": "application/json"}
        with self._http.stream("POST", self.url, content=json.dumps(body), headers=headers) as response:
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > _MOST_REPLY_BYTES or abandoned.is_set():
                    raise NoReplyError(f"the reply was longer than {_MOST_REPLY_BYTES // 2**20} MiB")
        wait = response.headers.get("Retry-After", "")
        text = content.decode(errors="replace")
        seconds = float(wait) if wait.isascii() and wait.replace(".", "", 1).isdecimal() else 0
        # A refusal may quote the key. An answer is left alone, since a short key could be one of its words.
        return Response(response.status_code, text if response.is_success else self._without_key(text), seconds)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, f"${KEY_VARIABLE}") if self._key else text


def _endpoint(address: str) -> httpx.URL:
    """The server's root, its API base and the endpoint itself all name the same thing."""
    try:
        url = httpx.URL(address.strip())
        usable = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise UdmError("--llm must be an http or https address, such as http://localhost:8080/v1.")
    base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return url.copy_with(path=f"{base}/chat/completions")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
