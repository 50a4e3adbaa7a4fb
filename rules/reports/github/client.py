"""GitHub's REST interface, within its rules on paging and rate limits."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from time import time
from typing import Any

import httpx

from rules.base import http
from store.base.errors import UdmError
from store.base.progress import Progress

Json = dict[str, Any]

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
        self._api = http.web_address(api.rstrip("/") + "/", "GitHub's API")
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        self._http = http.Http(30, headers | http.bearer(token, "The GitHub token"))
        self.repo = repo
        self._waiting = partial(progress.step, "Talking to GitHub")
        self._has_written = False

    def close(self) -> None:
        self._http.close()

    def read(self, path: str) -> Json:
        return _object(self._request("GET", self._url(path)))

    def read_all(self, path: str, **query: str) -> Iterator[Json]:
        url: httpx.URL | None = self._url(path).copy_merge_params(query | {"per_page": "100"})
        seen = set()
        while url is not None and url not in seen:
            seen.add(url)
            reply = self._request("GET", url)
            response, items = reply.head, reply.json
            if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
                raise GitHubError("The server's answer is not GitHub's.")
            yield from items
            following = response.links.get("next", {}).get("url")
            url = response.url.join(following) if following else None
            if url and (url.scheme, url.netloc) != (response.url.scheme, response.url.netloc):
                raise GitHubError(f"The next page lies on another server ({url.host}), which is not given the token.")

    def write(self, method: str, path: str, body: Json) -> Json:
        if self._has_written:
            http.pause(_SECONDS_BETWEEN_WRITES, self._waiting)
        self._has_written = True
        return _object(self._request(method, self._url(path), body))

    def _url(self, path: str) -> httpx.URL:
        return self._api.join(path.lstrip("/"))

    def _request(self, method: str, url: httpx.URL, body: Json | None = None) -> http.Reply:
        replies: list[http.Reply] = []

        def attempt() -> None:
            try:
                replies.append(reply := self._http.request(method, url, self._waiting, body))
            except http.TryAgainError as error:
                raise GitHubError(f"{error}.") from error
            wait = _rate_limit_wait(reply, len(replies))
            # A POST that met a server error may have been carried out, so only the next run may repeat it.
            if wait is not None or (reply.may_pass and method != "POST"):
                raise http.TryAgainError(_message(reply), wait or 0)

        with suppress(http.TryAgainError):
            http.retried(attempt, self._waiting, longest_wait=_LONGEST_WAIT_SECONDS)
        if (reply := replies[-1]).head.is_success:
            return reply
        why = _REFUSALS.get(reply.status) or _message(reply) or reply.head.reason_phrase
        raise GitHubError(f"GitHub answered {reply.status} for {self.repo}: {why}.", reply.status)


def _rate_limit_wait(reply: http.Reply, attempts: int) -> float | None:
    headers = reply.head.headers
    if reply.status not in (403, 429):
        return None
    if "retry-after" in headers:
        return reply.retry_after
    with suppress(KeyError, ValueError):
        if headers["x-ratelimit-remaining"] == "0":
            return max(int(headers["x-ratelimit-reset"]) - time(), 0) + 1
    is_limit = reply.status == 429 or "rate limit" in _message(reply).lower()
    return _FIRST_BACKOFF_SECONDS * 2 ** (attempts - 1) if is_limit else None


def _object(reply: http.Reply) -> Json:
    if not isinstance(answer := reply.json, dict):
        raise GitHubError("The server's answer is not GitHub's.")
    return answer


def _message(reply: http.Reply) -> str:
    return str(answer.get("message", ""))[:300].rstrip(".") if isinstance(answer := reply.json, dict) else ""
