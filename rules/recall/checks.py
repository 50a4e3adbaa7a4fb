"""Pinning, loading, removing and running recall checks. Each function may take a while: call it from a worker."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from rules.recall.facts import comparable, missing_facts
from rules.search.results import Hit
from rules.search.searching import WORTH_WAITING_FOR, prepare_search, search
from rules.workspace import Workspace
from store.base.errors import InvalidValueError, UdmError
from store.base.progress import Progress
from store.base.text_files import read_data
from store.conversations.cases import HISTORIES
from store.ledger.log.entries import Actor
from store.search.checks import DEFAULT_TOP, Check, delete_checks, read_checks, save_checks
from store.secrets import ERASED, MASK, mask, secrets_in

LAYERS = {1: "One fact", 2: "All candidates for an ambiguous question", 3: "Facts joined across conversations"}
_NO_SECRETS = "a stored check cannot hold a secret or its mask; use the words around it"
_FIELDS = ("question", "facts", "layer", "in", "top")
_LONGEST_TEXT = 2000
_MOST_FACTS = 200
_HIGHEST_TOP = 1000


@dataclass(frozen=True, slots=True)
class CheckResult:
    check: Check
    missing: list[str]
    hits: list[Hit]
    # Hits may still change, since the store is not embedded yet.
    is_partial: bool = False

    @property
    def passed(self) -> bool:
        return not self.missing

    def holders(self, fact: str) -> list[Hit]:
        return [hit for hit in self.hits if not missing_facts([fact], texts_of([hit]))]

    def to_json(self) -> dict[str, Any]:
        check = self.check
        about = {"id": check.id, "question": check.question, "layer": check.layer, "in": check.within, "top": check.top}
        outcome = {"passed": self.passed, "missing": self.missing, "partial": self.is_partial}
        hits = [hit.to_json() for hit in self.hits]
        return about | {"source": check.source, "facts": list(check.facts)} | outcome | {"hits": hits}


def stored_checks(workspace: Workspace) -> list[Check]:
    """The checks in scope. Their text is not masked yet."""
    return [check for check in read_checks(workspace.store) if workspace.lens.sees(check.scope)]


def pin_check(
    workspace: Workspace,
    question: str,
    facts: Sequence[str],
    actor: Actor,
    *,
    layer: int = 1,
    within: Literal["rows", "turns"] = "rows",
    top: int = DEFAULT_TOP,
) -> Check:
    """Replaces a check of the same question. Raises InvalidValueError, by "question", "facts", "layer" or "top"."""
    check = _validated({"question": question, "facts": list(facts), "layer": layer, "in": within, "top": top})
    if workspace.lens.unmask:
        _refuse_secrets_of_hits(workspace, check)
    return add_checks(workspace, [check], actor)[0]


def _refuse_secrets_of_hits(workspace: Workspace, check: Check) -> None:
    """A password without the words around it could not be masked when the check is shown."""
    hits = search(workspace, check.question, within=check.within, limit=check.top).hits
    secrets = [secret for text in texts_of(hits) for _, secret in secrets_in(text)]
    for name, texts in (("question", [check.question]), ("facts", check.facts)):
        if len(missing_facts(secrets, texts)) < len(secrets):
            raise InvalidValueError({name: _NO_SECRETS})


def load_checks(workspace: Workspace, paths: Iterable[Path], actor: Actor) -> list[Check]:
    """Stores the checks of all the files, or of none."""
    return add_checks(workspace, [check for path in paths for check in read_check_file(path)], actor)


def add_checks(workspace: Workspace, checks: Sequence[Check], actor: Actor) -> list[Check]:
    for check in checks:
        for name, texts in (("question", [check.question]), ("facts", check.facts)):
            if any(MASK in mask(text) for text in texts):
                raise InvalidValueError({name: _NO_SECRETS})
    return save_checks(workspace.store, [replace(check, scope=workspace.lens.scope) for check in checks], actor)


def remove_checks(workspace: Workspace, ids: Collection[int], actor: Actor) -> None:
    workspace.store.require_writable()
    if unknown := set(ids) - {check.id for check in stored_checks(workspace)}:
        raise UdmError(f"There is no recall check {min(unknown)}. Nothing was removed.")
    delete_checks(workspace.store, ids, actor)


def suggested_fact(hit: Hit) -> str:
    """What to offer as the required fact when a hit is pinned: its opening words, for a person to shorten."""
    text = (hit.row.title if hit.row and hit.text.startswith(hit.row.title.strip()) else "") or hit.text
    return " ".join(max(mask(text).replace(ERASED, MASK).split(MASK), key=len).split()[:12])


def run_checks(
    workspace: Workspace, progress: Progress | None = None, checks: Sequence[Check] | None = None
) -> dict[int, list[CheckResult]]:
    """The results by layer, 1 to 3, of the stored checks or of `checks`. It writes nothing to the store."""
    progress = progress or Progress()
    checks = stored_checks(workspace) if checks is None else checks
    results: dict[int, list[CheckResult]] = {layer: [] for layer in LAYERS}
    if not checks:
        return results
    prepare_search(workspace, progress, within=sorted({check.within for check in checks}), embed=WORTH_WAITING_FOR)
    for done, check in enumerate(checks):
        progress.step("Running recall checks", done, len(checks))
        found = search(workspace, check.question, within=check.within, limit=check.top, progress=progress)
        missing = missing_facts(check.facts, texts_of(found.hits))
        results[check.layer].append(CheckResult(check, missing, found.hits, found.is_partial))
    return results


def texts_of(hits: Iterable[Hit]) -> list[str]:
    """What the memory answers with. A quote is left out: it keeps the old words after the row was changed."""
    return [hit.text for hit in hits]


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
            checks.append(_validated(entry, path.name))
        except InvalidValueError as error:
            raise UdmError(f"{path}, check {number}: {error}.") from error
    return checks


def _validated(entry: dict[Any, Any], source: str | None = None) -> Check:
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
