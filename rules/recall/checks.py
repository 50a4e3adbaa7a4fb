"""Pinning, loading, removing and running recall checks. Each function may take a while: call it from a worker."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rules.recall.check_files import read_check_file, validated
from rules.recall.facts import missing_facts
from rules.workspace import Workspace
from store.base.errors import InvalidValueError, UdmError
from store.base.progress import Progress
from store.ledger.log.entries import Actor
from store.search.checks import DEFAULT_TOP, Check, delete_checks, read_checks, save_checks
from store.secrets import ERASED, MASK, mask, secrets_in

if TYPE_CHECKING:
    from rules.search.results import Hit

LAYERS = {1: "One fact", 2: "All candidates for an ambiguous question", 3: "Facts joined across conversations"}
_NO_SECRETS = "a stored check cannot hold a secret or its mask; use the words around it"


@dataclass(frozen=True, slots=True)
class CheckResult:
    check: Check
    missing: list[str]
    hits: "list[Hit]"
    # Hits may still change, since the store is not embedded yet.
    is_partial: bool = False

    @property
    def passed(self) -> bool:
        return not self.missing

    def holders(self, fact: str) -> "list[Hit]":
        return [hit for hit in self.hits if not missing_facts([fact], texts_of([hit]))]

    def to_json(self) -> dict[str, Any]:
        check = self.check
        about = {"id": check.id, "question": check.question, "layer": check.layer, "in": check.within, "top": check.top}
        outcome = {"passed": self.passed, "missing": self.missing, "partial": self.is_partial}
        hits = [hit.to_json() for hit in self.hits]
        return about | {"source": check.source, "facts": list(check.facts)} | outcome | {"hits": hits}


def stored_checks(workspace: Workspace) -> list[Check]:
    """Those in scope. Show their text through the lens."""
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
    check = validated({"question": question, "facts": list(facts), "layer": layer, "in": within, "top": top})
    if workspace.lens.unmask:
        _refuse_secrets_of_hits(workspace, check)
    return add_checks(workspace, [check], actor)[0]


def _refuse_secrets_of_hits(workspace: Workspace, check: Check) -> None:
    """A password without the words around it could not be masked when the check is shown."""
    from rules.search.searching import search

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


def suggested_fact(hit: "Hit") -> str:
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
    from rules.search.searching import WORTH_WAITING_FOR, prepare_search, search

    prepare_search(workspace, progress, within=sorted({check.within for check in checks}), embed=WORTH_WAITING_FOR)
    for done, check in enumerate(checks):
        progress.step("Running recall checks", done, len(checks))
        found = search(workspace, check.question, within=check.within, limit=check.top, progress=progress)
        missing = missing_facts(check.facts, texts_of(found.hits))
        results[check.layer].append(CheckResult(check, missing, found.hits, found.is_partial))
    return results


def texts_of(hits: "Iterable[Hit]") -> list[str]:
    """What the memory answers with. A quote is left out: it keeps the old words after the row was changed."""
    return [hit.text for hit in hits]
