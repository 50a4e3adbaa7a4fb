"""GitHub's REST interface, within its rules on paging and rate limits."""

import re
from collections.abc import Iterator
from contextlib import suppress
from time import sleep, time
from typing import Any

import httpx

from store.base.errors import UdmError
from store.base.progress import Progress

Json = dict[str, Any]

_TRIES = 5
_SECONDS_BETWEEN_WRITES = 1.0
_FIRST_BACKOFF_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3700
_REFUSALS = {
    301: "the repository has moved; give its new name",
    401: "the token was not accepted",
    404: "there is no such repository, or the token may not see it",
    410: "issues are disabled there",
}


class GitHubError(UdmError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class GitHub:
    def __init__(self, api: str, repo: str, token: str, progress: Progress) -> None:
        if not re.fullmatch(r"[!-~]+", token):
            raise UdmError("The GitHub token holds a space or a character that no token has.")
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json", "User-Agent": "udm-tui"}
        try:
            self._http = httpx.Client(
                base_url=api, headers=headers | {"X-GitHub-Api-Version": "2022-11-28"}, timeout=30
            )
        except httpx.InvalidURL as error:
            raise UdmError(f"{api} is no address: {error}.") from error
        self.repo = repo
        self._progress = progress
        self._has_written = False

    def close(self) -> None:
        self._http.close()

    def read(self, path: str) -> Json:
        return _object(self._request("GET", path))

    def read_all(self, path: str, **query: str) -> Iterator[Json]:
        url: httpx.URL | None = self._http.base_url.join(path.lstrip("/")).copy_merge_params(
            query | {"per_page": "100"}
        )
        seen = set()
        while url is not None and url not in seen:
            seen.add(url)
            response = self._request("GET", url)
            items = _json(response)
            if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
                raise GitHubError("The server's answer is not GitHub's.")
            yield from items
            following = response.links.get("next", {}).get("url")
            url = response.url.join(following) if following else None
            if url and (url.scheme, url.netloc) != (response.url.scheme, response.url.netloc):
                raise GitHubError(f"The next page lies on another server ({url.host}), which is not given the token.")

    def write(self, method: str, path: str, body: Json) -> Json:
        if self._has_written:
            sleep(_SECONDS_BETWEEN_WRITES)
        self._has_written = True
        return _object(self._request(method, path, body))

    def _request(self, method: str, url: str | httpx.URL, body: Json | None = None) -> httpx.Response:
        for attempt in range(_TRIES):
            self._progress.step("Talking to GitHub")
            try:
                response = self._http.request(method, url, json=body)
            except httpx.HTTPError as error:
                raise GitHubError(f"{self._http.base_url.host or 'GitHub'} cannot be reached: {error}.") from error
            if response.is_success:
                return response
            wait = _rate_limit_wait(response, attempt)
            # A POST that met a server error may have been carried out, so only the next run may repeat it.
            if wait is None and response.is_server_error and method != "POST":
                wait = 2**attempt
            if wait is None or wait > _LONGEST_WAIT_SECONDS or attempt == _TRIES - 1:
                break
            self._progress.step(f"GitHub asks to wait {wait:.0f} s")
            sleep(wait)
        why = _REFUSALS.get(response.status_code) or _message(response) or response.reason_phrase
        raise GitHubError(f"GitHub answered {response.status_code} for {self.repo}: {why}.", response.status_code)


def _rate_limit_wait(response: httpx.Response, attempt: int) -> float | None:
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    with suppress(KeyError, ValueError):
        return max(int(headers["retry-after"]), 0)
    with suppress(KeyError, ValueError):
        if headers["x-ratelimit-remaining"] == "0":
            return max(int(headers["x-ratelimit-reset"]) - time(), 0) + 1
    is_limit = response.status_code == 429 or "rate limit" in _message(response).lower()
    return _FIRST_BACKOFF_SECONDS * 2**attempt if is_limit else None


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        return None


def _object(response: httpx.Response) -> Json:
    if not isinstance(answer := _json(response), dict):
        raise GitHubError("The server's answer is not GitHub's.")
    return answer


def _message(response: httpx.Response) -> str:
    answer = _json(response)
    return str(answer.get("message", ""))[:300].rstrip(".") if isinstance(answer, dict) else ""
