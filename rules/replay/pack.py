"""An evidence pack: rows with their provenance, each quote with its verdict and context, and their history."""

from collections.abc import Iterator, Sequence
from typing import Any

from rules.replay.links import links_of
from rules.replay.viewing import evidence_of
from rules.support.judgement import Support
from rules.text.inert import inert, quoted
from rules.workspace import Workspace
from store.base.jsontext import as_text
from store.base.progress import Progress
from store.base.times import timestamp
from store.base.wording import counted, listed
from store.ledger.log import reading
from store.ledger.log.scoped import changes_in_scope
from store.model.provenance import Label, Provenance
from store.model.rows import Row

Json = dict[str, Any]


def build_pack(workspace: Workspace, rows: Sequence[Row], progress: Progress | None = None) -> Json:
    """The pack's JSON form, in scope and masked. `pack_markdown` renders it."""
    progress = progress or Progress()
    wanted = {row.id: row for row in rows if workspace.sees(row)}
    workspace.context.models.load(progress)
    pack = {
        "schema": 1,
        "store": workspace.store.path.name,
        "created_at": timestamp(),
        "log_head": reading.head(workspace.store),
        "scope": str(workspace.lens.scope) or None,
        "masked": not workspace.lens.unmask,
        "rows": [_packed(workspace, row, progress) for row in progress.track(wanted.values(), "Packing evidence")],
    }
    masked: Json = workspace.lens.value(pack)
    return masked


def _packed(workspace: Workspace, row: Row, progress: Progress) -> Json:
    values = workspace.lens.value(row.values)
    return row.reference() | {
        "name": workspace.store.memory.address(row),
        "title": row.title,
        "fields": {
            name: {"value": value, "provenance": row.provenance(name).to_json()} for name, value in values.items()
        },
        "origin": {"source": row.origin.source, "timestamp": row.origin.timestamp},
        "evidence": [view.to_json() for view in evidence_of(workspace, row, progress=progress)],
        "links": links_of(workspace, row, progress).to_json(),
        "history": list(_history(workspace, row)),
    }


def _history(workspace: Workspace, row: Row) -> Iterator[Json]:
    for entry in reading.entries(workspace.store, row.id):
        changes, withheld = changes_in_scope(workspace.store, workspace.lens, entry.id, row_id=row.id)
        about = {name: getattr(entry, name) for name in ("id", "timestamp", "by", "channel", "action", "undoes")}
        steps = []
        for change in changes.rows:
            before, after = (
                {name: workspace.lens.cell(side.values, name) for name in change.fields} if side else None
                for side in (change.before, change.after)
            )
            steps.append({"before": before, "after": after, "reason": change.reason})
        decisions = [
            {"kind": each.decision.kind, "rule": each.decision.rule, "reason": each.decision.reason}
            for each in changes.decisions
        ]
        yield about | {"changes": steps, "decisions": decisions, "purged": bool(changes.purged), "withheld": withheld}


def pack_markdown(pack: Json) -> str:
    facts = [
        f"{counted(len(pack['rows']), 'row')} of {pack['store']}, packed {pack['created_at']}.",
        "Secrets are masked." if pack["masked"] else "Secrets are shown.",
        f"Only the scope ({pack['scope']}) is shown." if pack["scope"] else "",
    ]
    blocks = ["# Evidence pack", f"{inert(' '.join(facts))} Audit log head: {inert(pack['log_head'])}"]
    for row in pack["rows"]:
        blocks += [f"## {inert(row['name'])}", _fields(row), "### Evidence", *_evidence(row)]
        if links := list(_links(row["links"])):
            blocks += ["### Links", "\n".join(links)]
        blocks += ["### History", "\n".join(_history_lines(row)) or "No change is logged."]
    return "\n\n".join(blocks)


def _label(data: Json) -> str:
    known: Json = {"derived_from" if name == "from" else name: value for name, value in data.items()}
    return inert(str(Provenance(Label(known.pop("label")), **known)))


def _fields(row: Json) -> str:
    lines = ["| Field | Value | Provenance |", "|---|---|---|"]
    for name, field in row["fields"].items():
        value = field["value"]
        if name == "evidence" and isinstance(value, list):
            value = counted(len(value), "entry", "entries")
        elif isinstance(value, list):
            value = ", ".join(map(as_text, value))
        shown = "*missing*" if value is None else inert(as_text(value))
        lines.append(f"| {inert(name)} | {shown} | {_label(field['provenance'])} |")
    return "\n".join(lines)


def _evidence(row: Json) -> Iterator[str]:
    if not row["evidence"]:
        yield "The row cites no evidence."
    for number, entry in enumerate(row["evidence"], 1):
        yield f"#### Quote {number}: {entry['verdict']}"
        yield quoted(entry["content"]) if entry["content"] else "*The quote is missing.*"
        facts = [f"Verdict: {inert(entry['reason'])} {_label(entry['provenance'])}"]
        support = entry["support"]
        facts.append(f"{Support(support['result']).caption.capitalize()}: {inert(support['reason'])}")
        facts[-1] += f" {_label(support['provenance'])}"
        facts.append(f"Source: {inert(entry['source'])}" if entry["source"] else "Source: *missing*")
        facts += [f"Turn hash: `{inert(entry['turn_hash']).replace('`', '')}`"] if entry["turn_hash"] else []
        facts += ["The conversation is outside the scope, and is withheld."] if entry["withheld"] else []
        yield "\n".join(f"- {fact}" for fact in facts)
        if entry["turns"]:
            lines = ["| Line | Speaker | Time | Text (RAW) |", "|---|---|---|---|"]
            for turn in entry["turns"]:
                line = f"**L{turn['line']}** (cited)" if turn["cited"] else f"L{turn['line']}"
                lines.append(f"| {line} | {turn['actor']} | {turn['timestamp'] or ''} | {inert(turn['text'])} |")
            yield "\n".join(lines)


def _links(links: Json) -> Iterator[str]:
    captions = {"refers_to": "Refers to", "referred_by": "Referred to by", "shares_evidence": "Shares evidence with"}
    for name, caption in captions.items():
        if links[name]:
            rows = (f"{each['table']}/{as_text(each['key']) or '@' + str(each['id'])}" for each in links[name])
            yield f"- {caption} {inert(listed(rows, 20))}"
    if links["missing"]:
        yield f"- Refers to keys that no row here has: {inert(listed(links['missing'], 20))}"
    yield from (f"- Mentions the {each['kind']} {inert(each['name'])}" for each in links["mentions"])


def _history_lines(row: Json) -> Iterator[str]:
    if origin := ", ".join(filter(None, (row["origin"]["source"], row["origin"]["timestamp"]))):
        yield f"- Came from {inert(origin)}"
    for entry in row["history"]:
        action = f"undo of entry {entry['undoes']}" if entry["undoes"] else entry["action"]
        yield f"- Entry {entry['id']}, " + inert(
            f"{entry['timestamp']}: {action} by {entry['by']} ({entry['channel']})"
        )
        for change in entry["changes"]:
            for name in change["after"] or change["before"] or ():
                sides = (side[name] if side else None for side in (change["before"], change["after"]))
                old, new = ("*nothing*" if value is None else inert(as_text(value)) for value in sides)
                yield f"  - Field {inert(name)}: {old} → {new}"
            yield from [f"  - Reason: {inert(change['reason'])}"] if change["reason"] else ()
        for decision in entry["decisions"]:
            yield "  - Decision: " + inert(", ".join(filter(None, decision.values())))
        yield from ["  - Its values were purged."] if entry["purged"] else ()
        yield from ["  - It was made outside the scope, and is withheld."] if entry["withheld"] else ()
