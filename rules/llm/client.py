"""Asking for a JSON reply: masked, cached by content, validated, and retried for a while."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError

from rules.base import http
from rules.base.http import TryAgainError, Waiting
from rules.base.settings import Settings
from store.base.errors import UdmError
from store.base.jsontext import digest
from store.base.wording import excerpt
from store.db.cache import Cache
from store.secrets import mask

KEY_VARIABLE = "UDM_LLM_KEY"
# Questions in a row that went unanswered, after which the run stops asking.
PATIENCE = 3
_CACHE_KIND = "llm"
# A server that refuses one of these by name is asked again without it. Reasoning models refuse `max_tokens`, and
# older servers ignore its successor, so that one is sent only once the other has been refused.
_OPTIONAL = ("response_format", "max_tokens", "max_completion_tokens", "temperature")
_AGAIN = "\n\nYour last reply could not be used. Reply with one short JSON object of the shape given, and nothing else."

Reply = TypeVar("Reply", bound=BaseModel)


class UnansweredError(Exception):
    """A question got no valid answer. The caller reports its subject as not checked, and goes on."""


class _MalformedError(TryAgainError):
    pass


class _CutOffError(Exception):
    pass


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None


@dataclass(frozen=True, slots=True)
class Question:
    instructions: str
    material: str
    # Without references, which llama.cpp cannot follow. The instructions must describe the shape too.
    schema: dict[str, Any]


@dataclass(frozen=True)
class Answer(Generic[Reply]):
    reply: Reply
    # The name in the settings, else the one that the server gives.
    model: str | None


def tokens(text: str) -> int:
    """An estimate on the high side, since the model's tokenizer is not at hand."""
    plain = len(text.encode("ascii", "ignore"))
    digits = sum(map(text.count, "0123456789"))
    return (plain - digits) * 2 // 7 + digits + (len(text) - plain) * 2 + 1


def object_schema(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


class Client:
    """One run's questions. Once it has given up, it answers only from the cache."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        if not settings.llm:
            raise UdmError("This needs a language model. Name an OpenAI-compatible server with --llm URL.")
        url = http.web_address(settings.llm, "--llm")
        # The server's root, its API base and the endpoint itself all name the same thing.
        base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = url.copy_with(path=f"{base}/chat/completions")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._http = http.Http(settings.llm_timeout_seconds, http.bearer(self._key, KEY_VARIABLE))
        self._context_tokens = settings.llm_context_tokens
        self._model = settings.llm_model
        self._cache = cache
        self._refused: set[str] = set()
        self._unanswered = 0
        self.reply_tokens = min(settings.llm_context_tokens // 4, 4096)
        # What is left for a question, after the reply, the chat template and a retry's reminder.
        self.question_tokens = settings.llm_context_tokens - self.reply_tokens - 64
        self.gave_up: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._http.close()

    def ask(self, question: Question, shape: type[Reply], waiting: Waiting) -> Answer[Reply]:
        """Secrets are masked here, whatever --unmask says. Raises UnansweredError, or CancelledError."""
        waiting()
        question = Question(mask(question.instructions), mask(question.material), question.schema)
        key = digest([str(self._url), self._model, question.instructions, question.material, question.schema])
        with suppress(ValueError, TypeError):
            model, reply = json.loads(self._cache.get(_CACHE_KIND, key) or b"")
            return Answer(shape.model_validate(reply), model)
        if self.gave_up:
            raise UnansweredError(f"not asked, after {self.gave_up}")
        try:
            answer = self._with_retries(question, shape, waiting)
        except (TryAgainError, UnansweredError) as error:
            self._unanswered += 1
            if self._unanswered >= PATIENCE:
                self.gave_up = self.gave_up or f"{PATIENCE} questions in a row failed: {error}"
            raise UnansweredError(str(error)) from None
        self._unanswered = 0
        self._cache.put(_CACHE_KIND, key, json.dumps([answer.model, answer.reply.model_dump(by_alias=True)]).encode())
        return answer

    def _with_retries(self, question: Question, shape: type[Reply], waiting: Waiting) -> Answer[Reply]:
        malformed, budget = False, self.reply_tokens
        room = self._context_tokens - tokens(question.instructions + question.material + _AGAIN)

        def attempt() -> Answer[Reply]:
            nonlocal malformed, budget
            try:
                return self._validated(self._post(question, budget, waiting, again=malformed), shape)
            except _MalformedError:
                malformed = True
                raise
            except _CutOffError:
                reason = f"the model's reply was cut off at {budget} tokens"
                if budget >= room:
                    raise UnansweredError(f"{reason}; raise llm_context_tokens") from None
                budget = min(budget * 2, room)
                raise TryAgainError(reason) from None

        return http.retried(attempt, waiting)

    def _post(self, question: Question, budget: int, waiting: Waiting, *, again: bool) -> str:
        body = {
            "model": self._model or "local",
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.material + (_AGAIN if again else "")},
            ],
            # The same question at temperature 0 would only get the same malformed reply.
            "temperature": 0.4 if again else 0,
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": budget,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": question.schema},
            },
        }
        sent = {name: value for name, value in body.items() if name not in self._refused}
        reply = self._http.request("POST", self._url, waiting, sent)
        if reply.head.is_success:
            return reply.text
        reason = f"{http.server(self._url)} answered {reply.status}{self._explanation(reply)}"
        if reply.may_pass:
            raise TryAgainError(reason, reply.retry_after)
        if reply.status not in (400, 413, 422):
            advice = f"check {KEY_VARIABLE}" if reply.status in (401, 403) else "check --llm and --llm-model"
            self.gave_up = f"{reason}; {advice}"
            raise UnansweredError(self.gave_up)
        if named := {name for name in _OPTIONAL if name in sent and name in reply.text}:
            self._refused |= named
            return self._post(question, budget, waiting, again=again)
        raise UnansweredError(reason + ("; lower llm_context_tokens" if "context" in reply.text else ""))

    def _explanation(self, reply: http.Reply) -> str:
        with suppress(KeyError, TypeError):
            error = reply.json["error"]
            text = str(error["message"] if isinstance(error, dict) else error)
            # A refusal may quote the key.
            return " " + excerpt(text.replace(self._key, f"${KEY_VARIABLE}") if self._key else text, 160)
        return ""

    def _validated(self, text: str, shape: type[Reply]) -> Answer[Reply]:
        try:
            completion = _Completion.model_validate_json(text)
        except ValidationError:
            raise _MalformedError("the server's reply was not a chat completion") from None
        choice = completion.choices[0]
        # A server that ignores the schema lets the model think aloud, or fence its JSON.
        content = (choice.message.content or "").rpartition("</think>")[2]
        try:
            reply = shape.model_validate_json(content[content.find("{") : content.rfind("}") + 1])
        except ValidationError as error:
            if choice.finish_reason == "length":
                raise _CutOffError from None
            if declined := choice.message.refusal or (choice.finish_reason == "content_filter" and "content filter"):
                raise UnansweredError(f"the model declined to answer: {excerpt(declined, 160)}") from None
            if not content.strip():
                raise _MalformedError("the model's reply was empty") from None
            detail = error.errors()[0]
            problem = ": ".join(filter(None, (".".join(map(str, detail["loc"])), detail["msg"])))
            raise _MalformedError(f"the model's reply was malformed ({problem})") from None
        # llama.cpp names a model by its file's whole path.
        served = re.sub(r"^(?:/|[A-Za-z]:\\).*[/\\]", "", (completion.model or "")[:500])
        return Answer(reply, self._model or served or None)
