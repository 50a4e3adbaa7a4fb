"""Activity events in the envelope of the Universal Activity Model."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from store.base.errors import UdmError
from store.base.limits import MAX_FIELD_CHARACTERS
from store.base.times import parse_time
from store.conversations.turns import EVENT_FORMAT, Conversation, Speaker, Turn, hash_text
from store.model.scope import Scope, Visibility

ENVELOPE = "activity_event"
_FULL_HASH = re.compile(r"(?:sha256:)?([0-9a-f]{64})")


def _time(value: object) -> datetime:
    if moment := parse_time(value):
        return moment
    raise ValueError("must be a time such as 2026-03-05T08:00:00Z")


def _text(value: object) -> str:
    """Checked by hand because pydantic refuses half a surrogate pair, which a cut-off emoji leaves."""
    if not isinstance(value, str):
        raise ValueError("must be text")
    if len(value) > MAX_FIELD_CHARACTERS:
        raise ValueError(f"is longer than the limit of {MAX_FIELD_CHARACTERS:,} characters")
    return value


_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class _Evidence(BaseModel):
    model_config = ConfigDict(strict=True)

    kind: Literal["web", "metric", "log", "code", "ticket", "image", "k8s_event", "alert", "change"] | None = None
    uri: Annotated[str, StringConstraints(min_length=1, max_length=MAX_FIELD_CHARACTERS)]


class _Event(BaseModel):
    model_config = ConfigDict(strict=True)

    id: _Name | None = None
    base_id: _Name
    timestamp: Annotated[datetime, BeforeValidator(_time)] = Field(validation_alias=AliasChoices("timestamp", "ts"))
    actor: Speaker
    text: Annotated[Any, BeforeValidator(_text)]
    text_sha256: str | None = None
    status: Literal["active", "closed"] | None = None
    doc_type: Literal["message", "summary", "transcript"] | None = None
    channel: Literal["chat", "oc", "task", "shell", "endpoint"] | None = None
    tool_name: str | None = None
    visibility: Visibility | None = None
    tenant_id: str | None = None
    user_id: str | None = None
    tags_arr_csv: str | None = None
    links_repo_commits_csv: str | None = None
    links_repo_prs_csv: str | None = None
    links_repo_paths_csv: str | None = None
    evidence: list[_Evidence] | None = None


def read_events(records: Iterable[tuple[Any, str, str]], source: str) -> list[Conversation]:
    """Each record comes with where it stands and its JSON pointer there. One malformed event refuses them all."""
    grouped: dict[str, list[Turn]] = {}
    closed = set()
    for record, where, pointer in records:
        event = _checked(record, where, f"{pointer}/{ENVELOPE}")
        grouped.setdefault(event.base_id, []).append(_turn(event))
        if event.status == "closed":
            closed.add(event.base_id)
    conversations = []
    for name, turns in grouped.items():
        ordered = sorted(turns, key=lambda turn: turn.time.timestamp() if turn.time else 0)
        numbered = tuple(replace(turn, line=line) for line, turn in enumerate(ordered, 1))
        conversations.append(Conversation(name, numbered, name in closed, source, EVENT_FORMAT))
    return conversations


def _checked(record: Any, where: str, pointer: str) -> _Event:
    def refusal(field: str, problem: str) -> UdmError:
        return UdmError(f"{where}: malformed activity event at {pointer}{field}: {problem}. Nothing was imported.")

    if not isinstance(record, dict) or not isinstance(record.get(ENVELOPE), dict):
        raise refusal("", "must be an object")
    try:
        event = _Event.model_validate(record[ENVELOPE])
    except ValidationError as error:
        first = error.errors()[0]
        problem = {"missing": "is missing", "model_type": "must be an object"}.get(first["type"], first["msg"])
        problem = problem.removeprefix("Value error, ").replace("Input should", "must").replace("String should", "must")
        raise refusal("".join(f"/{part}" for part in first["loc"]), problem) from error
    stated = _FULL_HASH.fullmatch((event.text_sha256 or "").lower())
    if stated and f"sha256:{stated[1]}" != hash_text(event.text):
        raise refusal("/text_sha256", "is not the hash of the text")
    return event


def _turn(event: _Event) -> Turn:
    lists = {
        "commit": event.links_repo_commits_csv,
        "ticket": event.links_repo_prs_csv,
        "path": event.links_repo_paths_csv,
    }
    links = [(kind, item.strip()) for kind, items in lists.items() for item in (items or "").split(",") if item.strip()]
    links += [("address", each.uri) for each in event.evidence or ()]
    # A summary is a machine's account of what was said, whoever it is filed under.
    spoken = event.actor == "assistant" or (event.actor == "user" and event.doc_type != "summary")
    return Turn(
        event.base_id,
        0,
        event.actor,
        event.text,
        event.text.strip() if spoken else "",
        event.timestamp,
        event.channel,
        event.id,
        event.tool_name,
        Scope(event.visibility, event.tenant_id or None, event.user_id or None),
        tuple(dict.fromkeys(links)),
    )
