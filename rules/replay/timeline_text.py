"""A replay as plain text and as Markdown."""

from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo

from rules.replay.timeline import Citation, Fold, Replay, ShownTurn
from rules.text.inert import fenced, inert, quoted
from store.base.visible import one_line
from store.base.wording import counted, listed
from store.conversations.turns import Turn
from store.model.lens import Lens

_MOST_NAMED = 20


def clock(time: datetime | None, zone: tzinfo) -> str:
    return f"{time.astimezone(zone):%Y-%m-%d %H:%M}" if time else ""


def speaker(turn: Turn) -> str:
    return f"{turn.actor} ({turn.tool})" if turn.tool and turn.actor == "tool" else turn.actor


def _about(replay: Replay, zone: tzinfo) -> list[str]:
    copy = replay.conversation
    period = " to ".join(dict.fromkeys(filter(None, (clock(copy.started, zone), clock(copy.ended, zone)))))
    facts = [counted(len(copy.turns), "turn"), copy.status, period and f"{period} ({zone})"]
    lines = [", ".join(filter(None, facts)) + f". RAW, {'imported ' * bool(copy.imported_at)}from {copy.source}."]
    lines += [f"Not all of it could be read: {problem}." for problem in copy.problems]
    if replay.withheld:
        lines.append(f"{counted(replay.withheld, 'turn')} outside the scope withheld.")
    if replay.unplaced:
        lines.append(f"Cited, but at no turn shown here, by {_names(replay.unplaced)}.")
    return lines


def _names(citations: Iterable[Citation]) -> str:
    return listed((f"{each.row.name} ({each.verdict.caption})" for each in citations), _MOST_NAMED)


def _body(step: ShownTurn, fold: bool) -> str:
    return step.text if fold else step.turn.text


def replay_lines(replay: Replay, zone: tzinfo, *, fold: bool = True) -> Iterator[str]:
    yield one_line(f"Conversation {replay.conversation.id}")
    yield from map(one_line, _about(replay, zone))
    if replay.summary:
        yield f"\nSummary, {replay.summary_provenance}"
        yield from (f"  L{each.line} {each.actor}: {each.text}" for each in replay.summary)
    yield ""
    for item in replay.timeline(fold=fold):
        if isinstance(item, Fold):
            yield one_line(f"  ⋯ {item.caption}")
            continue
        turn = item.turn
        yield one_line(
            f"{'›' if item.citations else ' '} L{turn.line} {speaker(turn)}  {clock(turn.time, zone)}"
        ).rstrip()
        yield from (f"      {line}".rstrip() for line in _body(item, fold).split("\n"))
        if item.citations:
            yield one_line(f"    ↳ cited by {_names(item.citations)}")


def replay_markdown(replay: Replay, zone: tzinfo, lens: Lens, *, fold: bool = True) -> str:
    """Wholly masked. The replay's turns already are, and the names around them are masked here."""

    def name(stored: str) -> str:
        return inert(lens.text(stored))

    blocks = [f"# Conversation {name(replay.conversation.id)}", *map(name, _about(replay, zone))]
    if replay.summary:
        extracts = (f"- L{each.line}, {each.actor}: {inert(each.text)}" for each in replay.summary)
        blocks += ["## Summary", str(replay.summary_provenance), "\n".join(extracts)]
    blocks.append("## Timeline")
    for item in replay.timeline(fold=fold):
        if isinstance(item, Fold):
            blocks.append(f"*{name(item.caption)}*")
            continue
        turn, body = item.turn, _body(item, fold)
        blocks.append(f"**L{turn.line} {turn.actor}** {clock(turn.time, zone)} {name(turn.tool or '')}".rstrip())
        blocks.append(quoted(body) if body == turn.words else fenced(body))
        if item.citations:
            blocks.append(f"Cited by {name(_names(item.citations))}.")
    return "\n\n".join(blocks)
