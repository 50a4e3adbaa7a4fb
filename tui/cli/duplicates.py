"""The `duplicates` command."""

from collections.abc import Iterator, Sequence

from rules.base.row_kinds import RECORDS, RowKind
from rules.duplicates.differences import Differences
from rules.inbox.suggestions import Suggestions, suggestions
from rules.workspace import Workspace
from store.base.wording import counted, excerpt, listed
from store.model.rows import Row
from tui.cli.invocation import Invocation
from tui.cli.options import command, store_argument

_ROWS_SHOWN = 6
_WORDS_KEPT = 50


@command("duplicates")
@store_argument
def duplicates(run: Invocation) -> None:
    """List suggested merges and conflicts, best first.

    It changes nothing. Decide in the app, or give `propose` a merge, a delete or a distinct.
    """
    workspace = run.open()
    found = suggestions(workspace, run.progress)
    for kind in RECORDS:
        if count := workspace.findings.rows_of_kind(kind):
            run.warn(f"Not compared: {counted(count, 'row')} {kind}.")
    unread = workspace.findings.rows_of_kind(RowKind.OTHER_LANGUAGE)
    if unread and found.models != "none" and not workspace.context.models.multilingual_name:
        run.warn(
            f"The models cannot read the language of {counted(unread, 'row')}, so only words were compared. For "
            "rewordings, set embedding_model to sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
        )
    data = found.to_json() if run.format == "json" else None
    if data:
        rows = [each.rows for each in found.groups] + [each.rows for each in found.conflicts]
        for item, members in zip(data["groups"] + data["conflicts"], rows, strict=True):
            for entry, words in zip(item["rows"], _differing(members, workspace), strict=True):
                entry["differing_words"] = words[:_WORDS_KEPT]
    run.report(data, lambda: _lines(found, workspace))


def _differing(rows: Sequence["Row"], workspace: Workspace) -> list[list[str]]:
    differences = Differences.of(rows, workspace.lens)
    return [differences.words(workspace.lens.text(row.prose)) for row in rows]


def _lines(found: Suggestions, workspace: Workspace) -> Iterator[str]:
    for group in found.groups:
        doubt = ", doubtful" if group.is_doubtful else ""
        yield f"Merge {len(group.rows):,} rows, score {group.score:.2f}{doubt}  {group.provenance.label.caption}"
        yield from _details(group.rows, ["keep", *["absorb"] * len(group.rows)], group.reasons, group.note, workspace)
    for conflict in found.conflicts:
        yield f"Possible conflict  {conflict.provenance.label.caption}"
        said = [f"said {side.said_at:%Y-%m-%d}" if side.said_at else "no date" for side in conflict.sides]
        if conflict.older:
            said[0] += ", older"
        yield from _details(conflict.rows, said, conflict.reasons, conflict.note, workspace)
    groups, conflicts = counted(len(found.groups), "group"), counted(len(found.conflicts), "conflict")
    yield f"{groups} and {conflicts} (models: {found.models})."


def _details(
    rows: Sequence["Row"], roles: list[str], reasons: Sequence[str], note: str | None, workspace: Workspace
) -> Iterator[str]:
    width = max(map(len, roles))
    shown = rows[:_ROWS_SHOWN]
    for row, role, words in zip(shown, roles, _differing(shown, workspace), strict=False):
        yield f"  {role:<{width}}  {workspace.store.memory.address(row)}  {excerpt(row.prose, 100)}"
        if words:
            yield f"  {'':<{width}}    differs in: {listed((word[:40] for word in words), 8)}"
    if len(rows) > len(shown):
        yield f"  and {len(rows) - len(shown):,} more"
    yield f"  Why: {'; '.join(reasons)}."
    if note:
        yield f"  Note: {note}."
    yield ""
