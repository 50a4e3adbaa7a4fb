"""Asking for a JSON reply: masked, cached by content, validated, and retried for a while."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from rules.base.settings import Settings
from rules.llm.transport import KEY_VARIABLE, NoReplyError, Place, Response, Transport
from store.base.errors import UdmError
from store.base.jsontext import digest
from store.base.wording import excerpt
from store.db.cache import Cache
from store.secrets import mask

ATTEMPTS = 4
# Questions in a row that went unanswered, after which the run stops asking.
PATIENCE = 3
FIRST_WAIT_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 60.0
_CACHE_KIND = "llm"
# A server that refuses one of these by name is asked again without it.
_OPTIONAL = ("response_format", "max_tokens", "temperature")
_AGAIN = "\n\nYour last reply could not be used. Reply with one short JSON object of the shape given, and nothing else."

Reply = TypeVar("Reply", bound=BaseModel)


class UnansweredError(Exception):
    """A question got no valid answer. The caller reports its subject as not checked, and goes on."""


class _MalformedError(NoReplyError):
    pass


class _Message(BaseModel):
    content: str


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
        self._transport = Transport(settings.llm, settings.llm_timeout_seconds)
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
        self._transport.close()

    def ask(self, question: Question, shape: type[Reply], place: Place) -> Answer[Reply]:
        """Secrets are masked here, whatever --unmask says. Raises UnansweredError, or CancelledError."""
        place.step()
        question = Question(mask(question.instructions), mask(question.material), question.schema)
        key = digest([str(self._transport.url), self._model, question.instructions, question.material, question.schema])
        with suppress(ValueError, TypeError):
            model, reply = json.loads(self._cache.get(_CACHE_KIND, key) or b"")
            return Answer(shape.model_validate(reply), model)
        if self.gave_up:
            raise UnansweredError(f"not asked, after {self.gave_up}")
        try:
            answer = self._with_retries(question, shape, place)
        except (NoReplyError, UnansweredError) as error:
            self._unanswered += 1
            if self._unanswered >= PATIENCE:
                self.gave_up = self.gave_up or f"{PATIENCE} questions in a row failed: {error}"
            raise UnansweredError(str(error)) from None
        self._unanswered = 0
        self._cache.put(_CACHE_KIND, key, json.dumps([answer.model, answer.reply.model_dump(by_alias=True)]).encode())
        return answer

    def _with_retries(self, question: Question, shape: type[Reply], place: Place) -> Answer[Reply]:
        malformed = False

        def attempt() -> Answer[Reply]:
            nonlocal malformed
            response = self._post(question, place, again=malformed)
            try:
                return self._validated(response.text, shape)
            except _MalformedError:
                malformed = True
                raise

        retry = retry_if_exception_type(NoReplyError)
        stop = stop_after_attempt(ATTEMPTS)
        return Retrying(sleep=place.sleep, stop=stop, wait=_wait, retry=retry, reraise=True)(attempt)

    def _post(self, question: Question, place: Place, *, again: bool) -> Response:
        body = {
            "model": self._model or "local",
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.material + (_AGAIN if again else "")},
            ],
            # The same question at temperature 0 would only get the same malformed reply.
            "temperature": 0.4 if again else 0,
            "max_tokens": self.reply_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": question.schema},
            },
        }
        response = self._transport.post({name: body[name] for name in body if name not in self._refused}, place)
        status = response.status
        if 200 <= status < 300:
            return response
        reason = f"{self._transport.server} answered {status}{_complaint(response.text)}"
        if status in (408, 429) or status >= 500:
            raise NoReplyError(reason, response.retry_after)
        if status not in (400, 413, 422):
            advice = f"check {KEY_VARIABLE}" if status in (401, 403) else "check --llm and --llm-model"
            self.gave_up = f"{reason}; {advice}"
            raise UnansweredError(self.gave_up)
        if named := {name for name in _OPTIONAL if name in response.text} - self._refused:
            self._refused |= named
            return self._post(question, place, again=again)
        raise UnansweredError(reason + ("; lower llm_context_tokens" if "context" in response.text else ""))

    def _validated(self, text: str, shape: type[Reply]) -> Answer[Reply]:
        try:
            completion = _Completion.model_validate_json(text)
        except ValidationError:
            raise _MalformedError("the server's reply was not a chat completion") from None
        choice = completion.choices[0]
        # A server that ignores the schema lets the model think aloud, or fence its JSON.
        content = choice.message.content.rpartition("</think>")[2]
        try:
            reply = shape.model_validate_json(content[content.find("{") : content.rfind("}") + 1])
        except ValidationError as error:
            detail = error.errors()[0]
            problem = ": ".join(filter(None, (".".join(map(str, detail["loc"])), detail["msg"])))
            cut = choice.finish_reason == "length"
            raise _MalformedError(f"the model's reply was {'cut off' if cut else f'malformed ({problem})'}") from None
        # llama.cpp names a model by its file's whole path.
        served = re.sub(r"^(?:/|[A-Za-z]:\\).*[/\\]", "", (completion.model or "")[:500])
        return Answer(reply, self._model or served or None)


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.wait if isinstance(error, NoReplyError) else 0
    backoff = wait_random_exponential(FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS, min=FIRST_WAIT_SECONDS / 4)
    return min(asked, _LONGEST_WAIT_SECONDS) + backoff(state)


def _complaint(text: str) -> str:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        error = json.loads(text)["error"]
        return " " + excerpt(str(error["message"] if isinstance(error, dict) else error), 160)
    return ""
