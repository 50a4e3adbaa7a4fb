"""A scratch store for each evaluation case. Nothing of a case stays behind, in the cache folder or elsewhere."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rules.base.settings import Settings
from rules.models.models import Models
from rules.recall.gathering import gather
from rules.search.answering import Question, make_hit
from rules.search.filters import Filters
from rules.search.index import index_of
from rules.search.results import Hit
from rules.search.searching import prepare_search
from rules.workspace import Workspace
from store.base.private_files import scratch_folder
from store.base.progress import Progress
from store.conversations.imported import add_conversations
from store.conversations.turns import Conversation
from store.db.cache import Cache
from store.db.store import Store


@contextmanager
def shared_models(settings: Settings, notify: Callable[[str], None]) -> Iterator[Models]:
    """Loaded once for all cases, which often share conversations too."""
    with scratch_folder() as folder:
        cache = Cache(Path(folder, "cache", "stores", "models"))
        try:
            yield Models(settings, cache, notify)
        finally:
            cache.close()


@contextmanager
def scratch_workspace(settings: Settings, models: Models, conversations: Sequence[Conversation]) -> Iterator[Workspace]:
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


def recalled_turns(
    workspace: Workspace, question: str, conversations: Sequence[Conversation], limit: int, progress: Progress
) -> list[Hit]:
    """All that retrieval is given: the question, and the conversations."""
    prepare_search(workspace, progress, within=["turns"])
    index, lens = index_of(workspace, "turns"), workspace.lens
    # The space says that the last word is whole.
    asked = Question.of(question + " ", Filters(), index, progress)
    ranked = index.using(lambda corpus: gather(corpus, asked, limit), progress)
    hits = filter(None, (make_hit(each, (), {}, lens, workspace.context.models.embedding_name) for each in ranked))
    # An import masks secrets for good, so a hit's text is taken from the case, where --unmask can still show them.
    texts = {(turn.conversation, turn.line): turn.text for each in conversations for turn in each.turns}
    return [
        replace(hit, text=lens.text(texts.get((hit.turn.conversation, hit.turn.line), hit.text)))
        for hit in hits
        if hit.turn
    ]
