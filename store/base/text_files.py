"""Bytes as text, and the small files that a person writes: queries, checks, cases or a schema."""

from pathlib import Path
from typing import IO, Any

import chardet
import yaml

from store.base.errors import UdmError
from store.base.limits import MAX_JSON_DEPTH, MAX_LINE_BYTES, parse_json

_MOST_ALIASES = 100
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, and its encoding: the given one, or else the detected one."""
    encoding = encoding or chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False, no_match_encoding=None
    ).get("encoding")
    if encoding is None:
        raise UdmError(
            f"{name} is not text, or is full of control characters. If it is text, import it with --encoding."
        )
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError as error:
        raise UdmError(f"--encoding {encoding} is no text encoding. Try one such as cp1252 or shift_jis.") from error
    except UnicodeError as error:
        raise UdmError(f"{name} is not {encoding} text. Save it as UTF-8.") from error


def read_text(file: IO[Any], name: str) -> str:
    data = file.read(MAX_LINE_BYTES + 1)
    if len(data) > MAX_LINE_BYTES:
        raise UdmError(f"{name} is larger than the limit of {MAX_LINE_BYTES // 2**20} MiB.")
    return decode(data, name)[0]


def read_file(path: Path) -> str:
    try:
        if not path.is_file():
            raise UdmError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
        with path.open("rb") as file:
            return read_text(file, str(path))
    except OSError as error:
        raise UdmError(f"Cannot read {path}: {error.strerror}.") from error


def read_data(path: Path) -> Any:
    """JSON by the file's name, and otherwise YAML."""
    return parse_data(read_file(path), str(path), is_json=path.suffix.lower() == ".json")


def parse_data(text: str, name: str, *, is_json: bool) -> Any:
    return parse_json(text, name) if is_json else _parse_yaml(text, name)


def _parse_yaml(text: str, where: str) -> Any:
    """Plain data within the limits, with every scalar kept as the text that it is in the file."""
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        depth = aliases = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if depth > MAX_JSON_DEPTH or aliases > _MOST_ALIASES:
                raise UdmError(
                    f"{where}: YAML is past the limit of {MAX_JSON_DEPTH} levels or {_MOST_ALIASES} aliases."
                )
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UdmError(f"{where}{line}: not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, ValueError) as error:
        raise UdmError(f"{where}: not valid YAML (it holds a character that YAML does not allow).") from error


def with_newlines(text: str) -> str:
    """With every line ending as a newline."""
    return text.replace("\r\n", "\n").replace("\r", "\n")
