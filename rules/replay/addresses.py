"""Evidence addresses: canonicalised, hashed, de-duplicated and held against the allow-list. Nothing here fetches."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from rules.base.settings import AddressSettings
from rules.workspace import Workspace
from store.base.progress import Progress
from store.base.wording import listed
from store.conversations.imported import imported_turns
from store.conversations.pointers import parse_pointer
from store.conversations.turns import hash_text
from store.model.rows import Row
from store.secrets import ERASED, MASK, find_secrets, mask

WEB_PORTS = {"http": 80, "https": 443}
_LONGEST = 8000
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,40}(?=:)")
_HOST = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*|\[[0-9a-f:.]+\]")
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|mc_cid|mc_eid|igshid", re.IGNORECASE)
_USER_PART = re.compile(r"(?<=//)[^/?#]*@")


@dataclass(frozen=True, slots=True)
class JudgedAddress:
    # Canonical where it can be parsed, and never with a user name or password.
    address: str
    # Why it is refused, or None if it is allow-listed.
    refusal: str | None = None

    @property
    def is_web(self) -> bool:
        return self.address.partition(":")[0] in WEB_PORTS


@dataclass(frozen=True, slots=True)
class Fetched:
    ok: bool
    reason: str
    fetched_at: str
    http_status: int | None = None
    content_hash: str | None = None
    final_address: str | None = None
    cached: bool = False


@dataclass(slots=True)
class Address:
    judged: JudgedAddress
    rows: list[Row] = field(default_factory=list)
    # The activity events that attach it, as (conversation, line).
    turns: list[tuple[str, int]] = field(default_factory=list)
    fetched: Fetched | None = None

    @property
    def hash(self) -> str:
        return hash_text(self.judged.address)

    @property
    def is_pointer(self) -> bool:
        return parse_pointer(self.judged.address) is not None

    @property
    def status(self) -> str:
        """ "refused", "allowed", or after a fetch "verified" or "failed"."""
        if self.judged.refusal:
            return "refused"
        return "allowed" if self.fetched is None else "verified" if self.fetched.ok else "failed"

    @property
    def reason(self) -> str | None:
        return self.judged.refusal or (self.fetched.reason if self.fetched else None)

    def to_json(self) -> dict[str, Any]:
        fetched = self.fetched and {name: getattr(self.fetched, name) for name in Fetched.__slots__}
        return {
            "address": self.judged.address,
            "hash": self.hash,
            "status": self.status,
            "reason": self.reason,
            "rows": [row.reference() for row in self.rows],
            "turns": [{"conversation": name, "line": line} for name, line in self.turns],
            "fetched": fetched,
        }


def addresses_of(workspace: Workspace, progress: Progress | None = None) -> list[Address]:
    """Every evidence source of the rows in scope, and every address of their imported events, each once."""
    progress = progress or Progress()
    found: dict[JudgedAddress, Address] = {}

    def place(written: str) -> Address:
        judged = judge(written, workspace.settings.addresses, unmask=workspace.lens.unmask)
        return found.setdefault(judged, Address(judged))

    for row in progress.track(workspace.rows(), "Reading addresses"):
        for source in _sources(row):
            if (rows := place(source).rows)[-1:] != [row]:
                rows.append(row)
    for number, turn in imported_turns(workspace.store):
        if number % 64 == 0:
            progress.step("Reading addresses")
        for kind, written in turn.links if workspace.lens.sees(turn.scope) else ():
            if kind == "address" and (turns := place(written).turns)[-1:] != [(turn.conversation, turn.line)]:
                turns.append((turn.conversation, turn.line))
    return list(found.values())


def _sources(row: Row) -> Iterator[str]:
    sources = (entry.get("source") for entry in row.evidence if isinstance(entry, dict))
    return (source for source in sources if isinstance(source, str) and source.strip())


def judge(written: str, allowed: AddressSettings, *, unmask: bool = False) -> JudgedAddress:
    written = written.strip()
    # Shown as it came, since re-encoding would hide a secret from the mask.
    plain = _USER_PART.sub("", written[: 2 * _LONGEST])
    as_written = (plain if unmask else mask(unquote(plain)))[:_LONGEST]
    if len(written) > _LONGEST:
        return JudgedAddress(as_written, f"it is longer than {_LONGEST:,} characters")
    if (named := _SCHEME.match(written)) is None:
        return JudgedAddress(as_written, "it is no address: it has no scheme")
    scheme = named[0].lower()
    if scheme in WEB_PORTS and (MASK in written or ERASED in written or find_secrets(unquote(plain))):
        return JudgedAddress(as_written, "it holds a secret")
    try:
        address, refusal = _web(written, scheme, allowed) if scheme in WEB_PORTS else _other(plain, scheme)
    except ValueError as error:
        return JudgedAddress(
            as_written, f"it is malformed: {error if isinstance(error, _MalformedError) else 'bad host or port'}"
        )
    if scheme not in (each.lower().rstrip(":/") for each in allowed.schemes):
        refusal = f"the scheme {scheme} is not in addresses.schemes"
    return JudgedAddress(address, refusal)


class _MalformedError(ValueError):
    pass


def _other(written: str, scheme: str) -> tuple[str, str | None]:
    rest = written.partition(":")[2]
    if scheme != "file":
        return f"{scheme}:{rest}", None
    parts = urlsplit(written)
    host = "" if parts.netloc.lower() in ("", "localhost") else f"//{parts.netloc.lower()}"
    address = f"file:{host}{_without_dots(unquote(parts.path))}{'#' * bool(parts.fragment)}{parts.fragment}"
    if host:
        return address, "it names a file on another machine"
    return address, None if parse_pointer(written) else "it names a file that is no conversation log"


def _web(written: str, scheme: str, allowed: AddressSettings) -> tuple[str, str | None]:
    if "\\" in written or not written.isprintable():
        # Programs disagree on which host such an address names.
        raise _MalformedError("it holds a backslash or a control character")
    parts = urlsplit(written)
    host = _host(parts.hostname or "")
    if not _HOST.fullmatch(host):
        raise _MalformedError("it has no valid host")
    place = host if parts.port in (None, WEB_PORTS[scheme]) else f"{host}:{parts.port}"
    pairs = [_encoded(pair) for pair in parts.query.split("&") if pair]
    pairs = sorted((pair for pair in pairs if not _TRACKING.fullmatch(_parameter(pair))), key=_parameter)
    address = f"{scheme}://{place}{_without_dots(_encoded(parts.path)) or '/'}{'?' * bool(pairs)}{'&'.join(pairs)}"
    if "@" in parts.netloc:
        return address, "it holds a user name or password"
    if not any(_covers(domain, place) for domain in allowed.domains):
        return address, f"the domain {place} is not in addresses.domains"
    # Some servers also split parameters at semicolons.
    names = dict.fromkeys(_parameter(part) for pair in pairs for part in pair.split(";"))
    if "*" not in allowed.parameters and (unknown := [name for name in names if name not in allowed.parameters]):
        subject = f"the parameter {unknown[0]} is" if len(unknown) == 1 else f"the parameters {listed(unknown)} are"
        return address, f"{subject} not in addresses.parameters"
    return address, None


def _host(name: str) -> str:
    name = name.lower().removesuffix(".")
    return f"[{name}]" if ":" in name else name if name.isascii() else name.encode("idna").decode()


def _covers(domain: str, place: str) -> bool:
    """“example.org” is that host alone, on the usual port; “*.example.org” is every host under it."""
    domain = domain.strip().lower()
    try:
        domain = domain if domain.isascii() else domain.encode("idna").decode()
    except UnicodeError:
        return False
    return place.endswith(domain[1:]) if domain.startswith("*.") else place == domain.removesuffix(".")


def _parameter(pair: str) -> str:
    return unquote(pair.partition("=")[0])


def _encoded(text: str) -> str:
    def tidied(match: re.Match[str]) -> str:
        character = chr(int(match[1], 16))
        return character if character in _UNRESERVED else match[0].upper()

    return _ESCAPE.sub(tidied, quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", text), safe="%/:@!$&'()*+,;=?"))


def _without_dots(path: str) -> str:
    kept: list[str] = []
    segments = path.split("/")
    for segment in segments:
        if segment == "..":
            del kept[max(len(kept) - 1, 1) :]
        elif segment != ".":
            kept.append(segment)
    return "/".join([*kept, ""] if segments[-1] in (".", "..") else kept)
