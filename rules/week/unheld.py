"""What the user said about themselves that no row holds. It is looked for on demand, and is no part of the audit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from rules.base.context import Context
from rules.evidence.answers import user_turns
from rules.evidence.user_turns import cited_folder
from rules.search.searching import WORTH_WAITING_FOR, prepare_search, search
from rules.support.judgement import Said
from rules.support.speakers import Speakers
from rules.text.topics import topic_of_tag, topics
from rules.text.words import read
from rules.week.statements import LASTS_FROM, as_title, first_person, lasting
from rules.workspace import Workspace
from store.base.jsontext import digest
from store.base.progress import Progress
from store.base.wording import excerpt
from store.conversations.pointers import source_of
from store.conversations.turns import Turn
from store.ledger.changes import Add, Edit, WaveAway
from store.ledger.log.reading import removed_rows
from store.ledger.proposals import proposals
from store.ledger.tombstones import Tombstones, is_someone_else
from store.model.decisions import subject
from store.model.provenance import Label, Provenance
from store.model.rows import Row
from store.model.scope import Scope
from store.model.tables import Table
from store.secrets import ERASED, MASK, mask

_ROWS_COMPARED = 8
# A row holds a statement if it has this share of its words, or is this near in meaning; less will do for both together.
_WORDS, _MEANING, _BOTH = 0.67, 0.7, 0.95
_SAME_STATEMENT = 0.8


@dataclass(frozen=True)
class Statement:
    words: str
    turn: Turn
    # What the assistant said just before, and the pointer that cites the turn.
    before: str
    source: str
    provenance: Provenance

    @property
    def id(self) -> str:
        return _id(self.words)

    @property
    def day(self) -> str | None:
        return self.turn.time.date().isoformat() if self.turn.time else None

    def waved_away(self) -> WaveAway:
        return WaveAway(self.id, excerpt(self.words, 300))

    def to_json(self) -> dict[str, Any]:
        said = {"statement": self.id, "quote": self.words, "title": as_title(self.words), "source": self.source}
        return said | {
            "timestamp": self.turn.time and self.turn.time.isoformat(),
            "provenance": self.provenance.to_json(),
        }


def as_row(workspace: Workspace, said: Statement, progress: Progress) -> Add:
    """With its topic's tag, and those that the rules would at once ask for."""
    accepted, topic = workspace.settings.tags, [name for name, _ in topics(read(said.words)).most_common(1)]
    tags = [each for each in accepted if topic_of_tag(each) in topic][:1] if accepted else topic
    values = {"title": as_title(said.words), "tags": tags, "evidence": [{"source": said.source, "content": said.words}]}
    add = Add(Table.PROFILE, values, scope=said.turn.scope if said.turn.scope != Scope() else None)
    (planned,) = workspace.plan([add]).rows
    for fix in (fix for finding in workspace.audit.effect([planned]).caused for fix in finding.changes):
        if isinstance(fix, Edit) and fix.row == planned.row.id and fix.set.keys() == {"tags"}:
            values["tags"] = fix.set["tags"]
    return replace(add, set=values)


def _id(words: str) -> str:
    return digest(read(words).words)


def unheld(workspace: Workspace, progress: Progress) -> list[Statement]:
    """Newest first, and of those that say the same, one."""
    models = workspace.context.models
    if not (said := list(_said(workspace, progress))):
        return []
    models.load(progress, entailment=False)
    scores = lasting([each[0] for each in said], models, progress)
    found = [
        Statement(*each, _provenance(workspace.context))
        for each, score in zip(said, scores, strict=True)
        if score > LASTS_FROM
    ]
    found.sort(key=lambda each: -each.turn.time.timestamp() if each.turn.time else 0)
    if found:
        prepare_search(workspace, progress, within=("rows",), embed=WORTH_WAITING_FOR)
    decided, kept = _Decided(workspace), list[Statement]()
    for each in progress.track(found, "Looking for their rows"):
        hits = search(workspace, each.words.replace(":", " "), limit=_ROWS_COMPARED, progress=progress).hits
        rows = [*(hit.row for hit in hits if hit.row), *decided.like(each.words)]
        if not any(_holds(row, each, workspace.context) for row in rows):
            kept.append(each)
    waved = workspace.store.memory.decisions
    gone = [each for each in kept if subject("wave_away", (), each.id) in waved]
    return [each for each in _once([*gone, *kept], workspace.context) if each not in gone]


def _provenance(context: Context) -> Provenance:
    if context.models.tier == "none":
        return Provenance(Label.DERIVED, derived_from="its wording")
    return Provenance(Label.ML_INFERRED, model=context.models.embedding_name)


def _said(workspace: Workspace, progress: Progress) -> Iterator[tuple[str, Turn, str, str]]:
    context, folder, purged = workspace.context, cited_folder(workspace.store), Tombstones.of(workspace.store)
    for turn, before, conversation in user_turns(context, progress):
        if not workspace.lens.sees(turn.scope) or not (stretches := list(first_person(Said(turn.words, before)))):
            continue
        if context.kept(Speakers).other_sender(turn) or purged.scrub(turn.words) != turn.words:
            continue
        # A secret must not become a row.
        safe = mask(turn.words)
        for words in (each for each in stretches if each in safe and MASK not in each and ERASED not in each):
            yield words, turn, purged.scrub(before), source_of(turn, conversation.format, folder)


class _Decided:
    """The rows that a person deleted, and those that were rejected or still wait in the inbox."""

    def __init__(self, workspace: Workspace) -> None:
        store = workspace.store
        proposed = (each.change for status in ("pending", "rejected") for each in proposals(store, status))
        rows = [row for _, row in removed_rows(store)]
        rows += [Row(0, each.table, each.set, assigned_scope=each.scope) for each in proposed if isinstance(each, Add)]
        self._by_stem: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            for stem in read(" ".join([row.prose, *row.quotes])).stems:
                self._by_stem[stem].append(row)

    def like(self, words: str) -> Iterable[Row]:
        holders = sorted(filter(None, map(self._by_stem.get, sorted(read(words).stems))), key=len)
        return [row for rows in holders[:3] for row in rows[-_ROWS_COMPARED:]]


def _holds(row: Row, statement: Statement, context: Context) -> bool:
    """A quote of the whole turn proves nothing, since the row may have taken another fact from it."""
    said = read(statement.words).stems
    if is_someone_else(row.scope, statement.turn.scope):
        return False
    for quoted in (read(each).stems for each in row.quotes):
        if len(said & quoted) >= max(_WORDS * len(quoted), min(2, len(said)), 1):
            return True
    share = len(said & read(" ".join([*row.context.path, row.prose])).stems) / max(len(said), 1)
    if share >= _WORDS or context.models.tier == "none":
        return share >= 0.5
    vectors = context.models.embed([statement.words, as_title(statement.words), row.title, row.prose])
    nearness = float((vectors[:2] @ vectors[2:].T).max())
    return nearness >= _MEANING or (nearness + share >= _BOTH and row.table is not Table.HISTORY)


def _figures(statement: Statement) -> set[str]:
    return set(filter(str.isdigit, read(statement.words).words))


def _once(statements: list[Statement], context: Context) -> Iterator[Statement]:
    by_id: dict[str, Statement] = {}
    first = [each for each in statements if each.id not in by_id and by_id.setdefault(each.id, each)]
    vectors = context.models.embed([each.words for each in first]) if first and context.models.tier != "none" else None
    for at, each in enumerate(first):
        alike = [] if vectors is None else (vectors[:at] @ vectors[at] >= _SAME_STATEMENT).nonzero()[0]
        if all(_figures(first[other]) != _figures(each) for other in alike):
            yield each
