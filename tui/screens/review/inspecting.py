"""The flows of Review's keys that change nothing."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from textual.content import Content

from rules.base.finding import Severity
from rules.llm.judge import judge_row
from rules.replay.pack import build_pack, pack_markdown
from rules.review.listing import VISITS, Pages, Query
from rules.review.tally import tags_in_use
from store.base.errors import UdmError
from store.base.private_files import write_private
from store.base.progress import Progress
from store.ledger.log import reading
from store.model.provenance import Label
from store.model.tables import Table
from tui.dialogs.asking import Option, TextRequest, choose, prompt, typed_path
from tui.dialogs.conversation import open_evidence
from tui.dialogs.dialog import Viewer, work_on
from tui.dialogs.links import LinkWalk
from tui.dialogs.opinion import ask_model
from tui.screens.review.screen import ReviewScreen
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.plans import entry_blocks
from tui.widgets.rows import json_blocks
from tui.widgets.text import GOOD, fit, minute, muted, shown_line


async def action_filter(screen: ReviewScreen) -> None:
    """One list holds every filter, so that typing a few letters finds any. Choosing one that is on turns it off."""
    app, query, memory = screen.app, screen.view, screen.workspace.store.memory

    def option(field: str, value: Any, text: str, count: int | None = None) -> Option[Query]:
        is_on = getattr(query, field) == value
        note = Content.styled("✓ on  " if is_on else "", GOOD) + muted("" if count is None else f"{count:,}")
        start = (
            replace(query, rule=None, severity=None, dismissed=False, doubtful=False)
            if field in ("rule", "severity")
            else query
        )
        setting: dict[str, Any] = {field: None if is_on else value}
        chosen = replace(start, **setting)
        return Option(chosen, fit(muted("rows" if field == "visit" else field), 11) + shown_line(text), note)

    def options(tags: Sequence[tuple[str, int]]) -> list[Option[Query]]:
        plain, failing = Query(sort=query.sort), [each for each in app.summary.rules.values() if each.open]
        return [
            *([Option(plain, Content("Clear every filter"))] if query != plain else []),
            *(option("visit", each, each) for each in VISITS),
            *(option("table", each, each, None if app.lens.restricted else memory.count(each)) for each in Table),
            *(option("severity", each, f"{each} or worse" if each.rank else each) for each in Severity),
            *(option("provenance", each, each.caption) for each in Label if each is not Label.DERIVED),
            *(option("rule", each.rule.id, f"{each.rule.id} {each.rule.title}", each.open) for each in failing),
            *(option("tag", tag, tag, count) for tag, count in tags),
        ]

    async def with_tags() -> list[Option[Query]]:
        return options(await app.in_worker(tags_in_use))

    if chosen := await choose(app, "Filter", options(()), more=with_tags):
        await screen.look_at(chosen)


async def action_other_row(screen: ReviewScreen) -> None:
    finding, row, view = await screen.finding(), await screen.row(), screen.view
    involved = [each.id for each in (finding.row, *finding.related) if each]
    if len(involved) < 2 or row.id not in involved:
        raise UdmError("This finding names no other row.")
    other = involved[(involved.index(row.id) + 1) % len(involved)]
    position = await screen.app.in_thread(lambda _: Pages(screen.workspace, view).position(other))
    await screen.look_at(Query(sort=view.sort) if position is None else view, other)


async def action_raw(screen: ReviewScreen) -> None:
    row = await screen.row()
    record = dict(row.values) if row.origin.record is None else {"row": row.values, "original": row.origin.record}
    await screen.app.ask(Viewer(f"{row.name}, as stored: RAW", json_blocks(record)))


async def action_history(screen: ReviewScreen) -> None:
    workspace, row = screen.workspace, await screen.row()

    def read(_: Progress) -> list[Block]:
        blocks = []
        for entry in reversed(reading.entries(workspace.store, row.id)):
            blocks += [*entry_blocks(workspace, entry, row.id), BLANK]
        origin = row.origin
        came = [origin.source and f"from {origin.source}", origin.timestamp and f"on {minute(origin.timestamp)} UTC"]
        start = f"Came in {' '.join(filter(None, came))}." if any(came) else ""
        return [*blocks, paragraph(muted(f"{start}{'' if blocks else ' Nothing has changed it here since.'}".strip()))]

    await screen.app.ask(Viewer(f"History of {row.name}, newest first", await screen.app.in_thread(read)))


async def action_replay(screen: ReviewScreen) -> None:
    row = await screen.row()
    screen.inspect()
    finding = screen.violations.finding
    await open_evidence(screen.app, row, finding.flag.entry if finding else None)


async def action_links(screen: ReviewScreen) -> None:
    if row := await screen.app.ask(LinkWalk(await screen.row())):
        await screen.app.show_row(row.id)


async def action_pack(screen: ReviewScreen) -> None:
    app, rows = screen.app, await screen.chosen()

    async def save(typed: str) -> None:
        if (path := typed_path(typed)).exists():
            raise UdmError(f"{path} already exists. Choose another name.")
        pack = await work_on(app, "Evidence pack", app.question(build_pack, rows))
        text = json.dumps(pack, indent=2) + "\n" if path.suffix == ".json" else pack_markdown(pack)
        await app.in_thread(lambda _: write_private(path, text))
        app.say(f"✓ Saved {path}.")

    question = TextRequest("Save as Markdown, or as JSON if the name ends in .json", "evidence-pack.md", is_path=True)
    await prompt(app, "Evidence pack", [question], save)


async def action_judge(screen: ReviewScreen) -> None:
    row = await screen.row()
    await ask_model(screen.app, row.name, screen.app.question(judge_row, row))
