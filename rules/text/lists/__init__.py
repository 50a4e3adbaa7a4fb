"""The word lists, one TOML file to a subject. `{subject.name}` in a list stands for another list."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_REFERENCE = re.compile(r"\{(\w+\.\w+)\}")


def word_list(name: str) -> str:
    """The list called "subject.name", as `word_set`, `word_groups`, `Stems` and `Phrases` take it."""
    return _filled(_entry(name))


def word_table(name: str) -> dict[str, str]:
    """Every list of a TOML table."""
    return {key: _filled(words) for key, words in _entry(name).items()}


def alternatives(name: str) -> str:
    """A comma-separated list as part of a regular expression, in the list's order."""
    return "|".join(re.split(r",\s+", word_list(name).strip()))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def word_groups(groups: str) -> dict[str, str]:
    """Each word of a comma-separated group, mapped to the group's first."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


def _filled(words: str) -> str:
    return _REFERENCE.sub(lambda match: word_list(match[1]).strip(), words)


def _entry(name: str) -> Any:
    subject, key = name.split(".")
    return _subject(subject)[key]


@cache
def _subject(subject: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{subject}.toml").read_text(encoding="utf-8"))
