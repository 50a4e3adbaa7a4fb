"""What goes on by itself: the audit, the watch for other writers, and the counts on the tabs."""

import gc
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from rules.review.tally import tab_counts
from store.base.errors import UdmError
from store.base.progress import Progress
from store.ledger.proposals import pending_count
from tui.place import Place
from tui.widgets.keys import key_of

if TYPE_CHECKING:
    from rules.engine.audit import Audit
    from tui.app import UdmApp

_TICK_SECONDS = 0.25
_WATCH_SECONDS = 1.0


class Background:
    def __init__(self, app: "UdmApp") -> None:
        self._app = app
        self._workspace = app.workspace
        self._audited: Audit | None = None
        self._last_trouble = ""
        self.is_paused = False
        # By tab. None is a count that is still being worked out.
        self.counts: dict[str, int | None] = dict.fromkeys(("duplicates", "inbox", "sync"))
        self.place = Place.load(self._workspace.context.cache)
        if not self._workspace.store.memory.rows and pending_count(self._workspace.store):
            self.place.tab = "inbox"

    def start(self) -> None:
        app = self._app
        self._workspace.context.notify = lambda message: app.deliver(lambda: app.warn(message))
        self._workspace.store.listeners.append(lambda row_ids: app.deliver(lambda: self._announce_change(row_ids)))
        app.set_interval(_TICK_SECONDS, self._tick)
        app.set_interval(_WATCH_SECONDS, self.look_for_other_writers)
        self._tick()
        self.count()

    @property
    def is_auditing(self) -> bool:
        return self._app.jobs.named("audit") is not None

    def toggle_pause(self) -> None:
        self.is_paused = self.is_auditing
        if self.is_paused:
            self._app.jobs.cancel("audit")
            self._audited = None
            self._app.say(f"The audit is stopped. {key_of('pause')} starts it again.")
        self._tick()

    def hold(self) -> None:
        """Stop all work until `release`."""
        self.is_paused, self._audited = True, None
        self._app.jobs.cancel_all()

    def release(self) -> None:
        self.is_paused = False

    def forget_text(self) -> None:
        """After a purge: what was typed to find the text must not be saved either."""
        self.place.query = replace(self.place.query, text="", tag=None)
        self._app.tab.reload()

    def remember_place(self) -> None:
        self.place.tab = self._app.current_mode
        self.place.save(self._workspace.context.cache)

    def _tick(self) -> None:
        if not self._app.screen_stack:
            return
        audit = self._workspace.audit
        if not self.is_paused and (audit is not self._audited or not (audit.is_complete or self.is_auditing)):
            self._audited = audit
            self._app.jobs.start(
                lambda job: self._audit(audit, job), self._audit_ended, failed=self._stop, name="audit"
            )
        self._app.tab.tick()

    def _audit(self, audit: "Audit", progress: Progress) -> None:
        from rules.evidence.links import prepare_links
        from rules.evidence.remembering import remember_verified
        from rules.recall.checks import stored_checks
        from rules.search.searching import WORTH_WAITING_FOR, prepare_search

        audit.run(progress)
        audit.get_ready(progress)
        prepare_links(self._workspace, progress)
        if stored_checks(self._workspace):
            prepare_search(self._workspace, progress, within=["rows"], embed=WORTH_WAITING_FOR)
        # The first call reads every row, which the first rename would otherwise wait for.
        self._workspace.store.memory.mentioning("")
        # What is in memory now stays there, and walking it again would make the collector stall keys.
        gc.freeze()
        remember_verified(self._workspace, progress)

    def _audit_ended(self, _: None) -> None:
        self.count()
        self._app.tab.reload()

    def _stop(self, error: UdmError) -> None:
        self.is_paused = True
        self._app.complain(error)

    def count(self) -> None:
        def show(counts: dict[str, int | None]) -> None:
            self.counts = counts
            self._app.tab.update_bars()

        self._app.jobs.start(lambda job: tab_counts(self._workspace, job), show, failed=lambda _: None, name="counts")

    def look_for_other_writers(self) -> None:
        def trouble(error: UdmError) -> None:
            if str(error) != self._last_trouble:
                self._last_trouble = str(error)
                self._app.warn(str(error))

        def seen(changed: bool) -> None:
            self._last_trouble = ""
            if changed:
                self._app.say("Another program wrote to the store; refreshed.")

        if self._app.jobs.named("watch") is None:
            self._app.jobs.start(self._workspace.store.refresh, seen, failed=trouble, name="watch")

    def _announce_change(self, row_ids: set[int]) -> None:
        with suppress(IndexError):
            self._app.tab.store_changed(row_ids)
        self.count()
