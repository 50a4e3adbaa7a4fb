"""Finding the secrets in a text or a JSON value, hiding them, and putting them back."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

from store.base.errors import UdmError
from store.secrets.base import ERASED, MASK, Secret
from store.secrets.credentials import credentials
from store.secrets.names import is_placeholder, kind_named, kind_titled, named
from store.secrets.numbers import numbers

# Nothing shorter can hold both a secret and the sign that it is one.
_SHORTEST = 6
_MOST_ROUNDS = 5
# Half of all stored characters are such pointers, and their digits would pass every prefilter.
_LOG_POINTER = re.compile(r"file:[a-z./~]*+[0-9a-f]{0,8}+(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.jsonl#L[0-9]{1,8}")
_JSON_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]|\\.)*+")(?P<is_key>\s*+:)?|(?P<number>[0-9][0-9.eE+-]*+)|[,}]')
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_VALUE_KEYS = frozenset({"value", "old", "new", "before", "after", "currentValue", "newValue"})


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order and without overlap."""
    if len(text) < _SHORTEST or _LOG_POINTER.fullmatch(text):
        return []
    if _as_json(text) is not None:
        return list(_in_json(text))
    found: list[Secret] = []
    # Hiding one secret can bare another that was glued to it, so look until nothing more shows.
    for _ in range(_MOST_ROUNDS):
        hidden = _replaced(text, found) if found else text
        if not (more := [*credentials(hidden), *named(hidden, hidden.lower()), *numbers(hidden)]):
            break
        found = _joined([*found, *_placed_in_original(_joined(more), found)])
    return found


def _in_json(text: str) -> Iterator[Secret]:
    """Each string is read as what it spells, so that a quotation mark or a backslash in it is plain text."""
    name = None
    for token in _JSON_TOKEN.finditer(text):
        spelled, start = (token["string"][1:-1], token.start() + 1) if token["string"] else (token[0], token.start())
        value = json.loads(token["string"]) if token["string"] else token["number"] or ""
        kind = None if token["is_key"] else _kind_of_whole(value, name)
        if secrets := [Secret(kind, 0, len(value))] if kind else find_secrets(value):
            places = list(accumulate(map(len, _JSON_CHARACTER.findall(spelled)), initial=start))
            yield from (Secret(each.kind, places[each.start], places[each.end]) for each in secrets)
        name = value if token["is_key"] else None


def _joined(secrets: list[Secret]) -> list[Secret]:
    joined: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if joined and secret.start < joined[-1].end:
            joined[-1] = Secret(joined[-1].kind, joined[-1].start, max(joined[-1].end, secret.end))
        else:
            joined.append(secret)
    return joined


def _placed_in_original(secrets: list[Secret], hidden: list[Secret]) -> Iterator[Secret]:
    shift = passed = 0
    for secret in secrets:
        while passed < len(hidden) and hidden[passed].start - shift < secret.start:
            shift += hidden[passed].end - hidden[passed].start - len(MASK)
            passed += 1
        yield Secret(secret.kind, secret.start + shift, secret.end + shift)


def _replaced(text: str, secrets: list[Secret]) -> str:
    starts, ends = [*(secret.start for secret in secrets), len(text)], [0, *(secret.end for secret in secrets)]
    return MASK.join(text[end:start] for end, start in zip(ends, starts, strict=True))


def mask(text: str) -> str:
    """`text` with its secrets hidden. JSON text stays JSON."""
    secrets = find_secrets(text)
    if not secrets:
        return text
    hidden = _replaced(text, secrets)
    if (value := _as_json(text)) is not None and _as_json(hidden) is None:
        # The secret was a bare number, and a mask needs quotation marks.
        return json.dumps(_masked(value, None, {}, numbers_too=True), ensure_ascii=False)
    return hidden


def _as_json(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def mask_value(value: Any, name: str | None = None) -> Any:
    """A JSON value with every string masked, and every value whose key, or `name`, says that it is a secret."""
    return _masked(value, name, {}, numbers_too=False)


def _masked(value: Any, name: Any, seen: dict[tuple[str, str | None], str], *, numbers_too: bool) -> Any:
    """`seen` holds the texts that are done, since a report repeats most of them."""
    if isinstance(value, str):
        if (place := (value, name if isinstance(name, str) else None)) not in seen:
            seen[place] = MASK if _kind_of_whole(value, name) else mask(value)
        return seen[place]
    if isinstance(value, list | tuple):
        return [_masked(item, name, seen, numbers_too=numbers_too) for item in value]
    if isinstance(value, Mapping):
        return {
            mask(key) if isinstance(key, str) and not key.isalpha() else key: (
                _masked(item, name_of(key, value, name), seen, numbers_too=numbers_too)
            )
            for key, item in value.items()
        }
    if _kind_of_whole(value, name) or (numbers_too and isinstance(value, int | float) and find_secrets(str(value))):
        return MASK
    return value


def name_of(key: Any, siblings: Mapping[Any, Any], outer: Any = None) -> Any:
    """What says whether `siblings[key]` is a secret.

    A value may be named beside it, {"field": "password", "new": …}, or above it, {"password": {"value": …}}.
    A row's summary is named by its title.
    """
    if key == "summary" and isinstance(title := siblings.get("title"), str) and isinstance(siblings.get(key), str):
        kind = kind_titled(title, siblings[key])
        return "token" if kind == "key" else kind or key
    if key not in _VALUE_KEYS:
        return key
    return siblings.get("profileField") or siblings.get("field") or siblings.get("name") or outer


def _kind_of_whole(value: Any, name: Any) -> str | None:
    if type(value) is int and value > 10**12 and (found := find_secrets(str(value))):
        return found[0].kind
    if not isinstance(name, str) or type(value) not in (str, int) or not (kind := kind_named(name)):
        return None
    text = str(value)
    if len(text) < (8 if kind == "key" else 3) or text in (MASK, ERASED) or is_placeholder(text):
        return None
    return kind


def secrets_in(value: Any, name: str | None = None) -> Iterator[tuple[str, str]]:
    """The kind and the text of each secret that `mask_value` would hide."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            if isinstance(key, str) and not key.isalpha():
                yield from secrets_in(key)
            yield from secrets_in(item, name_of(key, value, name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from secrets_in(item, name)
    elif kind := _kind_of_whole(value, name):
        yield kind, str(value)
    elif isinstance(value, str):
        for secret in find_secrets(value):
            yield secret.kind, value[secret.start : secret.end]


def restore_masked(edited: str, original: str) -> str:
    """Put the secrets of `original` back where a person left their masks standing."""
    pieces = edited.split(MASK)
    if len(pieces) == 1:
        return edited
    if edited == mask(original):
        return original
    secrets = find_secrets(original)
    # A quote from an imported turn may hold a mask of its own, which stands for itself.
    position = -1
    while (position := original.find(MASK, position + 1)) >= 0:
        secrets.append(Secret("mask", position, position + len(MASK)))
    secrets.sort(key=lambda secret: secret.start)
    texts = [original[secret.start : secret.end] for secret in secrets]
    were_after = [_lead_in(piece) for piece in _replaced(original, secrets).split(MASK)[:-1]]
    are_after = [_lead_in(piece) for piece in pieces[:-1]]
    if len(set(were_after)) == len(were_after) and set(are_after) <= set(were_after):
        # The words before each mask say which it is, also if one was moved or removed.
        texts = [texts[were_after.index(words)] for words in are_after]
    elif len(texts) != len(are_after):
        raise UdmError("cannot tell which secret each mask stands for; show the secrets and edit again")
    return "".join(piece + text for piece, text in zip(pieces, [*texts, ""], strict=True))


def _lead_in(piece: str) -> str:
    return " ".join(piece[-200:].lower().split()[-3:])
