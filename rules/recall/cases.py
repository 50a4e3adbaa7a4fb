"""Running evaluation cases, each on a scratch store, and scoring them by layer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from rules.base.settings import Settings
from rules.models.models import Models
from rules.recall.case_files import Case, case_paths, facts_beside, read_case, read_facts
from rules.recall.facts import missing_facts
from rules.recall.gathering import gather
from rules.recall.judged import JudgedAnswer, judge_case
from rules.search.filters import Filters
from rules.search.index import index_of
from rules.search.query import Query
from rules.search.results import Hit, make_hit
from rules.search.searching import prepare_search
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.private_files import scratch_folder
from store.base.progress import Progress
from store.conversations.imported import add_conversations
from store.conversations.turns import Conversation
from store.db.cache import Cache
from store.db.store import Store


@dataclass(frozen=True)
class CaseResult:
    case: Case
    hits: list[Hit]
    facts: list[str]
    # The facts file, or "criteria".
    facts_from: str
    missing: list[str]
    judged: JudgedAnswer | None

    @property
    def recall(self) -> float | None:
        """None where no fact is required, which is not the same as all found."""
        return 1 - len(self.missing) / len(self.facts) if self.facts else None

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.case.id,
            "layer": self.case.layer,
            "recall": None if self.recall is None else round(self.recall, 3),
            "missing": self.missing,
            "required": len(self.facts),
            "facts_from": self.facts_from,
            "notes": self.case.shortfalls(),
            **(self.judged.to_json() if self.judged else {}),
            "hits": [hit.to_json() for hit in self.hits],
        }


@dataclass(frozen=True)
class CasesReport:
    results: list[CaseResult]
    models: str

    def layers(self) -> list[dict[str, Any]]:
        layers = sorted({result.case.layer for result in self.results})
        return [_summary(layer, [each for each in self.results if each.case.layer == layer]) for layer in layers]

    def to_json(self) -> dict[str, Any]:
        return {"models": self.models, "layers": self.layers(), "cases": [each.to_json() for each in self.results]}


def run_cases(
    path: Path,
    settings: Settings,
    *,
    facts_file: Path | None = None,
    limit: int = 20,
    progress: Progress | None = None,
    notify: Callable[[str], None] = lambda _: None,
) -> CasesReport:
    """Every file is read before any case runs, so that a malformed one is told at once."""
    progress = progress or Progress()
    cases = [read_case(each) for each in progress.track(case_paths(path), "Reading cases")]
    facts_file = facts_file or facts_beside(path)
    required = read_facts(facts_file) if facts_file else {}
    results: list[CaseResult] = []
    with _shared_models(settings, notify) as models:
        for case in cases:
            stopped = next((each.judged.gave_up for each in results if each.judged and each.judged.gave_up), None)
            judged = JudgedAnswer(reason=f"not asked, after {stopped}") if stopped else None
            hits: list[Hit] = []
            if not judged:
                with _scratch_workspace(settings, models, case.conversations) as workspace:
                    part = _OfCase(progress, len(results), len(cases))
                    if settings.llm:
                        judged = judge_case(workspace, case, limit, part)
                        hits = judged.hits
                    else:
                        hits = _recalled_turns(workspace, case.question, case.conversations, limit, part)
            if judged and judged.gave_up and not results and not judged.extracted:
                raise UdmError(f"The model at --llm gave nothing to work with: {judged.gave_up}")
            facts = required[case.id] if case.id in required else case.stated_facts()
            origin = facts_file.name if facts_file and case.id in required else "criteria"
            if judged and judged.answer is None and not hits:
                facts = []
            results.append(CaseResult(case, hits, facts, origin, _missing(facts, hits), judged))
        return CasesReport(results, models.tier)


def _missing(facts: list[str], hits: Sequence[Hit]) -> list[str]:
    """The public facts were cut from the criteria by pattern, so one may be part of a longer value."""
    texts = [hit.text for hit in hits]
    verbatim = "\n".join(texts).casefold()
    return [fact for fact in missing_facts(facts, texts) if fact.casefold() not in verbatim]


def _summary(layer: int, results: list[CaseResult]) -> dict[str, Any]:
    scored = [each.recall for each in results if each.recall is not None]
    summary = {"layer": layer, "cases": len(results), "scored": len(scored)}
    verdicts = [each.judged.status for each in results if each.judged]
    counts = {status: verdicts.count(status) for status in ("passed", "failed", "not_checked")} if verdicts else {}
    return {**summary, "recall": round(fmean(scored), 3) if scored else None, **counts}


class _OfCase(Progress):
    def __init__(self, whole: Progress, done: int, total: int) -> None:
        super().__init__()
        self._whole, self._done, self._total = whole, done, total

    def show(self, label: str, done: int, total: int | None) -> None:
        self._whole.step(f"Case {self._done + 1} of {self._total}: {label}", done, total)


@contextmanager
def _shared_models(settings: Settings, notify: Callable[[str], None]) -> Iterator[Models]:
    """Loaded once for all cases, which often share conversations too."""
    with scratch_folder() as folder:
        cache = Cache(Path(folder, "cache", "stores", "models"))
        try:
            yield Models(settings, cache, notify)
        finally:
            cache.close()


@contextmanager
def _scratch_workspace(
    settings: Settings, models: Models, conversations: Sequence[Conversation]
) -> Iterator[Workspace]:
    """Nothing of a case stays behind, in the cache folder or elsewhere."""
    # The user's logs and scope have nothing to do with a case.
    own = settings.model_copy(update=dict.fromkeys(("sessions", "scope", "tenant", "user")))
    with (
        scratch_folder() as folder,
        Workspace(Store.create(Path(folder, "case.db")), own) as workspace,
    ):
        workspace.context.cache = Cache(Path(folder, "cache", "stores", "case"))
        workspace.context.models = models
        with workspace.store.writing() as transaction:
            add_conversations(transaction, conversations)
        yield workspace


def _recalled_turns(
    workspace: Workspace, question: str, conversations: Sequence[Conversation], limit: int, progress: Progress
) -> list[Hit]:
    """All that retrieval is given: the question, and the conversations."""
    prepare_search(workspace, progress, within=["turns"])
    index, lens = index_of(workspace, "turns"), workspace.lens
    # The space says that the last word is whole.
    asked = Query.of(question + " ", Filters(), index, progress)
    ranked = index.using(lambda corpus: gather(corpus, asked, limit), progress)
    hits = filter(None, (make_hit(each, (), {}, lens, workspace.context.models.embedding_name) for each in ranked))
    # An import masks secrets for good, so a hit's text is taken from the case, where --unmask can still show them.
    texts = {(turn.conversation, turn.line): turn.text for each in conversations for turn in each.turns}
    return [
        replace(hit, text=lens.text(texts.get((hit.turn.conversation, hit.turn.line), hit.text)))
        for hit in hits
        if hit.turn
    ]
