"""Files of recall checks, in YAML or JSON."""

from pathlib import Path
from typing import Any

from rules.recall.facts import comparable
from store.base.errors import InvalidValueError, UdmError
from store.base.text_files import read_data
from store.conversations.cases import HISTORIES
from store.search.checks import DEFAULT_TOP, Check

_FIELDS = ("question", "facts", "layer", "in", "top")
_LONGEST_TEXT = 2000
_MOST_FACTS = 200
_HIGHEST_TOP = 1000


def read_check_file(path: Path) -> list[Check]:
    data = read_data(path)
    if isinstance(data, dict) and HISTORIES in data:
        raise UdmError(f"{path} is an evaluation case. To run it: udm-tui recall --cases {path}")
    entries = data.get("checks") if isinstance(data, dict) else data
    if not isinstance(entries, list) or not entries:
        raise UdmError(f"{path} holds no recall checks. It must be a list, each with a question and facts.")
    checks = []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise UdmError(f"{path}, check {number}: must be a mapping with a question and facts.")
        try:
            checks.append(validated(entry, path.name))
        except InvalidValueError as error:
            raise UdmError(f"{path}, check {number}: {error}.") from error
    return checks


def validated(entry: dict[Any, Any], source: str | None = None) -> Check:
    problems = {str(name)[:40]: f"is not one of {', '.join(_FIELDS)}" for name in entry if name not in _FIELDS}
    question, facts = entry.get("question"), entry.get("facts")
    facts = facts if isinstance(facts, list) else [facts]
    layer = _number(str(entry.get("layer", 1)).removeprefix("layer"), 3)
    top, within = _number(str(entry.get("top", DEFAULT_TOP)), _HIGHEST_TOP), entry.get("in", "rows")
    if not _has_words(question):
        problems["question"] = f"must be words, at most {_LONGEST_TEXT:,} characters"
    if not (0 < len(facts) <= _MOST_FACTS and all(map(_has_words, facts))):
        problems["facts"] = f"must list 1 to {_MOST_FACTS} facts, each words of at most {_LONGEST_TEXT:,} characters"
    if not layer:
        problems["layer"] = "must be 1, 2 or 3"
    if not top:
        problems["top"] = f"must be a number from 1 to {_HIGHEST_TOP:,}"
    if within not in ("rows", "turns"):
        problems["in"] = "must be rows or turns"
    if problems:
        raise InvalidValueError(problems)
    return Check(str(question), tuple(dict.fromkeys(str(fact).strip() for fact in facts)), layer, within, top, source)


def _has_words(value: Any) -> bool:
    return type(value) in (str, int, float) and len(str(value)) <= _LONGEST_TEXT and bool(comparable(str(value)))


def _number(text: str, highest: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 and int(text) <= highest else 0
