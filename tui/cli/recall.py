"""The `recall` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from rules.recall.cases import CaseResult, CasesReport, run_cases
from rules.recall.checks import (
    LAYERS,
    CheckResult,
    add_checks,
    read_check_file,
    remove_checks,
    run_checks,
    stored_checks,
)
from store.base.errors import UdmError
from store.base.wording import counted, excerpt, listed
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import PATH, command

_CASE_HITS = 20


@command("recall")
@click.argument("store", type=PATH, required=False)
@click.argument("files", type=PATH, nargs=-1, metavar="[FILE]...")
@click.option("--save", is_flag=True, help="Also keep the checks of FILEs in the store, for previews to run.")
@click.option("--remove", type=int, multiple=True, metavar="ID", help="Remove this stored check, and run none.")
@click.option("--cases", type=PATH, metavar="PATH", help="Run evaluation cases instead: a YAML file or a folder.")
@click.option("--facts", type=PATH, metavar="FILE", help="The facts that each case requires.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help=f"How many hits a case gets ({_CASE_HITS}).")
def recall(
    run: Invocation,
    files: tuple[Path, ...],
    save: bool,
    remove: tuple[int, ...],
    cases: Path | None,
    facts: Path | None,
    limit: int | None,
) -> int:
    """Check that the memory still answers questions, or run evaluation cases.

    It runs the checks kept in STORE and those in any FILEs, and exits 1 if one fails. Cases are a
    measurement, and exit 0 whatever they score.
    """
    if cases:
        if run.store_path or save or remove:
            raise UdmError("--cases runs each case on a scratch store, and takes no STORE, --save or --remove.")
        return _run_cases(run, cases, facts, limit or _CASE_HITS)
    if not run.store_path:
        raise UdmError("Name a STORE, or give --cases PATH. See: udm-tui recall --help")
    if facts or limit:
        raise UdmError("--facts and --limit belong to --cases. A check has its own facts, and its own `top`.")
    if remove and (files or save):
        raise UdmError("--remove takes no FILE and no --save.")
    if save and not files:
        raise UdmError("--save needs a FILE of checks.")
    return _remove(run, remove) if remove else _run_checks(run, files, save=save)


def _remove(run: Invocation, ids: tuple[int, ...]) -> int:
    remove_checks(run.open(writes=True), ids, run.actor(decision=False))
    run.report({"removed": sorted(set(ids))}, lambda: [f"Removed {counted(len(set(ids)), 'recall check')}."])
    return 0


def _run_checks(run: Invocation, files: tuple[Path, ...], *, save: bool) -> int:
    given = [check for path in files for check in read_check_file(path)]
    workspace = run.open(writes=save)
    if save:
        run.warn(f"Kept {counted(len(add_checks(workspace, given, run.actor(decision=False))), 'recall check')}.")
        given = []
    # A file's check stands in for the stored one that it would replace.
    asked = {(check.question, check.within) for check in given}
    checks = [*(check for check in stored_checks(workspace) if (check.question, check.within) not in asked), *given]
    by_layer = run_checks(workspace, run.progress, checks)
    results = [result for layer in by_layer.values() for result in layer]
    if any(result.is_partial for result in results):
        run.warn(f"The store is not fully embedded, so results may change. Run: udm-tui search {run.store_path} --wait")
    failed = sum(not result.passed for result in results)
    layers = [
        {"layer": layer, "checks": len(each), "passed": sum(result.passed for result in each)}
        for layer, each in by_layer.items()
    ]
    data = {"passed": len(results) - failed, "failed": failed, "layers": layers}
    run.report(data | {"checks": [result.to_json() for result in results]}, lambda: _check_lines(by_layer))
    return FOUND if failed else 0


def _check_lines(by_layer: dict[int, list[CheckResult]]) -> Iterator[str]:
    if not any(by_layer.values()):
        yield "There are no recall checks. Pin one from a search in the app, or name a FILE of them."
    for layer, results in by_layer.items():
        if results:
            yield f"Layer {layer}, {LAYERS[layer].lower()}: {sum(r.passed for r in results)} of {len(results)} pass"
        for result in results:
            check = result.check
            name = check.source if check.id is None else f"id {check.id}"
            yield f"  {'pass' if result.passed else 'FAIL'}  {excerpt(check.question, 100)} ({name})"
            if result.missing:
                yield f"        not in the top {check.top} {check.within}: {listed(map(excerpt, result.missing), 10)}"


def _run_cases(run: Invocation, path: Path, facts: Path | None, limit: int) -> int:
    report = run_cases(path, run.settings, facts_file=facts, limit=limit, progress=run.progress, notify=run.warn)
    run.report(report.to_json(), lambda: _case_lines(report, limit))
    return 0


def _case_lines(report: CasesReport, limit: int) -> Iterator[str]:
    for layer in report.layers():
        yield f"Layer {layer['layer']}: {counted(layer['cases'], 'case')}, {_outcome(layer)}"
        for result in report.results:
            if result.case.layer == layer["layer"]:
                yield from _one_case(result)
    yield f"Recall is the share of required facts within {counted(limit, 'hit')} (models: {report.models})."
    if any(result.facts and result.facts_from == "criteria" for result in report.results):
        yield "Where no facts file names a case, its facts are the amounts and codes in its criteria (DERIVED)."


def _outcome(layer: dict[str, Any]) -> str:
    outcome = "not scored" if layer["recall"] is None else f"recall {layer['recall']:.2f}"
    if 0 < layer["scored"] < layer["cases"]:
        outcome += f" over the {layer['scored']} that were scored"
    if "passed" in layer:
        outcome += f"; judged: {layer['passed']} passed, {layer['failed']} failed, {layer['not_checked']} not checked"
    return outcome


def _one_case(result: CaseResult) -> Iterator[str]:
    yield f"  {'   -' if result.recall is None else f'{result.recall:.2f}'}  {' '.join(result.case.id.split())}"
    if result.missing:
        yield f"        missing: {listed((' '.join(fact.split()) for fact in result.missing), 10)}"
    if judged := result.judged:
        label = "" if judged.passed is None else f" (ML-INFERRED{f', {judged.model}' if judged.model else ''})"
        yield f"        {judged.status.replace('_', ' ')}{label}: {' '.join(judged.reason.split())}"
    for note in result.case.shortfalls():
        yield f"        note: it {note}"
