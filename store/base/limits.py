"""Bounds on input, far above real use. Past them comes a quick refusal instead of a hang."""

import json
import re
from typing import Any

from store.base.errors import UdmError

MAX_FIELD_CHARACTERS = 1_000_000
MAX_JSON_DEPTH = 100
MAX_LINE_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 1 * 2**30
# We make many objects and few cycles. At Python's usual 700, collecting garbage takes a tenth of an audit's time.
OBJECTS_PER_COLLECTION = 50_000


class LimitError(UdmError):
    """Input is beyond one of the stated limits."""


def check_depth(value: Any, where: str) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)]
        if not containers:
            return
        level = [item for container in containers for item in container]
    raise too_deep(where)


def too_deep(where: str) -> LimitError:
    return LimitError(f"{where}: JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels.")


def parse_json(text: str, where: str, first_line: int = 1) -> Any:
    """Parse outside JSON within the limits; an error names `where` and the line."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        problem = re.sub(r" (starting )?at$", "", error.msg)
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise UdmError(f"{where}, {place}: not valid JSON ({problem}).") from error
    except RecursionError as error:
        raise too_deep(where) from error
    except ValueError as error:
        raise UdmError(f"{where}: not valid JSON (a number is too long).") from error
    check_depth(value, where)
    return value
