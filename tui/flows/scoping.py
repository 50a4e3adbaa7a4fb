"""Setting who may be shown a row or a conversation."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.conversations.imported import set_conversation_scope
from store.conversations.turns import Conversation
from store.ledger.changes import SetScope
from store.model.rows import Row
from store.model.scope import VISIBILITIES, Scope
from tui.dialogs.approval import Confirmation
from tui.dialogs.dialog import OnDone
from tui.dialogs.preview import preview
from tui.dialogs.prompt import Finished, Prompt, Question
from tui.views.diff import field_diff

if TYPE_CHECKING:
    from tui.app import UdmApp


async def scope_rows(app: "UdmApp", rows: Sequence[Row]) -> None:
    title = f"Set the scope of {rows[0].name if len(rows) == 1 else counted(len(rows), 'row')}"

    async def go(scope: Scope, finished: Finished) -> None:
        await preview(app, title, [SetScope(row.id, scope) for row in rows], finished)

    await _ask(app, title, rows[0].scope, go)


async def scope_conversation(app: "UdmApp", conversation: Conversation, on_done: OnDone) -> None:
    title, now = f"Set the scope of {conversation.id}", conversation.turns[0].scope if conversation.turns else Scope()

    async def go(scope: Scope, finished: Finished) -> None:
        def write(_: Progress) -> str:
            set_conversation_scope(app.workspace.store, conversation.id, scope if str(scope) else None, app.actor)
            app.workspace.restart()
            return "✓ The conversation's scope is set."

        blocks = field_diff("scope", 5, str(now) or None, str(scope) or "as its source gives it")
        await app.push_screen(Confirmation(title, blocks, write, finished))

    await _ask(app, title, now, go, on_done)


async def _ask(
    app: "UdmApp", title: str, now: Scope, then: Callable[[Scope, Finished], Awaitable[None]], on_done: OnDone = None
) -> None:
    async def go(answers: list[str], finished: Finished) -> None:
        visibility = next((each for each in VISIBILITIES if each == answers[0].lower()), None)
        if answers[0] and visibility is None:
            raise UdmError("The visibility must be private, team or org.")
        await then(Scope(visibility, answers[1] or None, answers[2] or None), finished)

    questions = [
        Question("Visibility: private, team or org. Without one, it counts as private.", now.visibility or ""),
        Question("Tenant", now.tenant or ""),
        Question("User", now.user or ""),
    ]
    await app.push_screen(Prompt(title, questions, go, on_done))
