"""The commits, tickets and paths that a text mentions."""

import posixpath
import re
from typing import NamedTuple

_ADDRESS = re.compile(r"\bhttps?://[^\s<>\"')\]]{1,2000}")
_FORGE = re.compile(
    r"https?://[^/]+/(?P<repository>[\w.-]+/[\w.-]+)/(?:-/)?(?P<kind>commit|issues|pull|merge_requests)/(?P<id>\w+)"
)
_COMMIT = re.compile(r"(?<![\w/#.=:-])(?=[0-9a-f]{0,39}[a-f])(?=[0-9a-f]{0,39}\d)[0-9a-f]{7,40}(?![\w/-]|\.\w)")
_CUED_COMMIT = re.compile(r"\b(?:commits?|sha|revision):? ([0-9a-f]{7,40})\b", re.IGNORECASE)
_NUMBERED = re.compile(r"(?<![\w&/])(?:[\w.-]{1,100}/[\w.-]{1,100})?#[1-9]\d{0,6}(?![\w-])")
_CUED_NUMBER = re.compile(r"\b(?:PR|pull request|issue|ticket|bug) ([1-9]\d{0,6})\b(?![:./-]\d)", re.IGNORECASE)
_TRACKED = re.compile(r"(?<![\w-])(?P<project>[A-Z][A-Z0-9]{1,9})-[1-9]\d{0,5}(?![\w-])")
# Names of standards and diseases, which look like tickets.
_NO_PROJECTS = frozenset("COVID SARS UTF ISO SHA AES RSA GPT RFC IEEE HIV HSV HPV PHQ GAD SPF WD".split())  # noqa: SIM905
_COUNTS_SOMETHING = re.compile(
    r"\b(?:my|her|his|their|our|apt\.?|apartment|flat|room|suite|unit|seat|locker|number|is) $", re.IGNORECASE
)
_PATH = re.compile(
    r"(?<![\w/:.~\\@-])(?:(?:~|\.{1,2})?(?:/[\w.@+-]{1,100}){2,30}|(?:~|\.{1,2})/[\w.@+-]{1,100}"
    r"|(?:[\w.-]{1,100}/){1,30}[\w-]{1,100}(?:\.[\w-]{1,30}){0,3}\.[A-Za-z][A-Za-z0-9]{0,7}\b|[A-Z]:(?:\\[\w.+-]{1,100}){1,30})"
)
_CUES = ("commit", "sha ", "sha:", "revision", "pr ", "pull request", "issue ", "ticket ", "bug ")
_HEX_AS_X = bytes.maketrans(b"0123456789abcdefx", b"x" * 16 + b" ")
_DASHED_NUMBER = re.compile(r"-[1-9]")


class Artefact(NamedTuple):
    """`kind` is "commit", "ticket" or "path"."""

    kind: str
    name: str

    @property
    def identity(self) -> tuple[str, str]:
        """A commit is the same whether its hash is written long or short."""
        return self.kind, self.name[:7] if self.kind == "commit" else self.name


def artefacts(text: str) -> list[Artefact]:
    """Normalised, and each once."""
    found = []
    if "://" in text:
        for forge in filter(None, map(_FORGE.match, _ADDRESS.findall(text))):
            commit = forge["kind"] == "commit"
            found.append(("commit", forge["id"]) if commit else ("ticket", f"{forge['repository']}#{forge['id']}"))
        text = _ADDRESS.sub(" ", text)
    # Most texts mention nothing, and these tests cost far less than the patterns.
    lower = text.lower()
    if any(cue in lower for cue in _CUES):
        found += [("commit", name) for name in _CUED_COMMIT.findall(text)]
        found += [("ticket", f"#{number}") for number in _CUED_NUMBER.findall(text)]
    if b"xxxxxxx" in lower.encode(errors="replace").translate(_HEX_AS_X):
        found += [("commit", name) for name in _COMMIT.findall(text)]
    for each in _NUMBERED.finditer(text) if "#" in text else ():
        if not _COUNTS_SOMETHING.search(text[max(0, each.start() - 12) : each.start()]):
            found.append(("ticket", each[0]))
    if _DASHED_NUMBER.search(text):
        found += [("ticket", each[0]) for each in _TRACKED.finditer(text) if each["project"] not in _NO_PROJECTS]
    if "/" in text or "\\" in text:
        found += [("path", path) for path in _PATH.findall(text) if any(map(str.isalpha, path))]
    return distinct([normalised(*each) for each in found])


def normalised(kind: str, name: str) -> Artefact:
    if kind == "path":
        return Artefact(kind, posixpath.normpath(name.rstrip(".") or name))
    return Artefact(kind, name.lower() if kind == "commit" else f"#{name}" if name.isdecimal() else name)


def distinct(found: list[Artefact]) -> list[Artefact]:
    first: dict[tuple[str, str], Artefact] = {}
    for artefact in found:
        first.setdefault(artefact.identity, artefact)
    return list(first.values())
