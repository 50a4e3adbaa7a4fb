"""Telling the user's own words from what an assistant's program wraps round them in a user-role line."""

import json
import re
from itertools import pairwise

_CONTEXT_MARKER = "⟦openclaw:ctx⟧"
_CLOSERS = {
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>": "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
    "[Chat messages since your last reply - for context]": "[Current message - respond to this]",
    "[Replying to ": "[/Replying]",
    "[Quoting ": "[/Quoting]",
}
# These two may be the user's own brackets, so they count only when closed.
_NEED_CLOSING = ("[Replying to ", "[Quoting ")
# Every memory plugin has a tag of its own, and Claude Code has several. None of them is a tag of HTML.
_TAG = (
    r"(?i:<(?=(?:[\w:-]{0,40}?(?:memor|recall|retriev|remember|system-reminder|command-|task-notification|ide_|bash-)"
    r"|[\w:-]{1,40}?[_-](?:context|facts|knowledge)\b|user[_-]))([a-z][\w:-]{2,60}+)[^<>\n]{0,200}+>)"
)
# A block of any other name is the program's when it opens the turn, holds a list, and the user's words follow it.
_LEADING_LIST = re.compile(
    r"\A\s{0,9}<([a-zA-Z]\w{1,30}[_-][\w-]{1,30}|context|facts|profile)>(?:[^<\n]{0,300}\n){1,4}?"
    r"[ \t]{0,8}(?:[-*•]|\d{1,3}[.)]) [^<]{0,50000}+</\1>(?=\s{0,9}\S)"
)
# Others put a heading over the list. "My favourite memories:" is the user's own.
_RECALL_HEADING = re.compile(
    r"(?!.{0,80}\b(?:my|our|i)\b)(?:[#*=\[-][#*=\[ -]{0,9}|(?=.{0,90}:$))"
    r"(?:(?:[\w-]{1,20} ){0,4}(?:relevant|recalled|retrieved|related|stored|saved|long.term|persistent|user|known)"
    r" (?:[\w-]{1,20} ){0,2}memor(?:y|ies)|(?:recalled|retrieved|stored|known|user) (?:context|facts|profile)"
    r"|memor(?:y|ies)(?= context| recall| from (?:previous|past|earlier) |[*=\]: -]{0,9}$)"
    r"|(?:[\w-]{1,20} ){1,5}about (?:the|this) user)\b.{0,60}",
    re.IGNORECASE,
)
_ITEM = re.compile(r"\s|[-*•\[]|\d{1,3}[.)]")
_OPENER = re.compile("|".join([_TAG, *map(re.escape, _CLOSERS)]))
_APPENDED = re.compile(r"^[ \t]*Untrusted context \(metadata[^\n]{0,80}\):", re.MULTILINE)
# The same label may instead introduce one enclosed block, ahead of the user's words.
_INTRODUCING = re.compile(_APPENDED.pattern + r"\s{0,4}(?=<active_memory_plugin>|<relevant-memories>)", re.MULTILINE)
_LABEL = re.compile(r"[^\n:]{1,120}\(untrusted[^)\n]{0,60}\):")
_EVENT = re.compile(r"System(?: \(untrusted\))?: \[")
_CHANNELS = (
    "Telegram|WhatsApp|Signal|Discord|Slack|iMessage|BlueBubbles|WebChat|Matrix|Teams|Microsoft Teams|Google Chat|"
    "Mattermost|Zalo|LINE|IRC|Feishu|Nostr|SMS"
)
_STAMP = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d"
_HEADER = re.compile(
    rf"\[(?:(?P<channel>{_CHANNELS})\b[^\]\n]{{0,200}}"
    rf"|(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?{_STAMP}[^\]\n]{{0,40}}"
    rf"|(?P<other>[A-Z][\w-]{{1,30}}) [^\]\n]{{0,200}}?{_STAMP}[^\]\n]{{0,40}})\][ \t]*"
)
_NOTE = re.compile(
    r"\[(?:message_id:[^\]\n]{0,200}|media attached[^\]\n]{0,2000}|Queued messages while agent was busy"
    r"|Current message - respond to this)\]|<media:\w{1,20}>"
)
_QUEUE_DIVIDER = re.compile(r"---|Queued #\d+.{0,80}")
_MEDIA = re.compile(r"\[(?:Audio|Image|Video)(?: \d+/\d+)?\]")
_SECTION = re.compile(r"(Transcript|Description|User text):[ \t]*")
_MACHINE_TURN = re.compile(
    r"\[cron:|Read HEARTBEAT\.md if it exists|Pre-compaction memory flush|A new session was started via /new or /reset"
    r"|\[Request interrupted by user"
)
_SIGNS = re.compile(r"[\[<⟦]|ntrusted")
_RECALL_SIGNS = re.compile(r"memor|recalled|retrieved|stored|known|user", re.IGNORECASE)


def own_words(text: str) -> tuple[str, str | None]:
    """What the user wrote or spoke, and the channel that a header names."""
    channel = None
    if "\n" in text and _RECALL_SIGNS.search(text):
        text = "\n".join(_without_recalled(text.split("\n")))
    if _SIGNS.search(text):
        text = _without_enclosed(_INTRODUCING.sub("", _LEADING_LIST.sub("", text)))
        if appended := _APPENDED.search(text):
            text = text[: appended.start()]
        lines, channel = _without_headers(_without_labelled(text.split("\n")), "[Queued messages" in text)
        text = "\n".join(_without_descriptions(lines))
    words = text.strip()
    return "" if _MACHINE_TURN.match(words) else words, channel


def _without_recalled(lines: list[str]) -> list[str]:
    """Drops a heading of recalled memories with its paragraph, and with the list that goes on from there."""
    kept: list[str] = []
    is_inside = has_begun = has_list = False
    for before, line in pairwise(["", *lines]):
        if _RECALL_HEADING.fullmatch(line.strip()):
            is_inside, has_begun, has_list = True, False, False
        elif line.lstrip().startswith("</"):
            is_inside = False
        elif is_inside and line.strip():
            is_item = bool(_ITEM.match(line))
            is_inside = is_item or not has_begun or (bool(before.strip()) and not has_list)
            has_begun, has_list = True, has_list or is_item
        if not is_inside:
            kept.append(line)
    return kept


def _without_enclosed(text: str) -> str:
    """A block that was cut short runs to the end: better to miss the user's words than to credit them with more."""
    kept, position, unclosed = [], 0, set()
    while opener := _OPENER.search(text, position):
        closer = f"</{opener[1]}>" if opener[1] else _CLOSERS[opener[0]]
        end = -1 if closer in unclosed else text.find(closer, opener.end())
        if end < 0 and opener[0] in _NEED_CLOSING:
            unclosed.add(closer)
            kept.append(text[position : opener.end()])
            position = opener.end()
            continue
        kept.append(text[position : opener.start()] + "\n")
        position = len(text) if end < 0 else end + len(closer)
    return "".join([*kept, text[position:]])


def _without_labelled(lines: list[str]) -> list[str]:
    """Drops each label with the JSON under it or beside it."""
    kept: list[str] = []
    position = 0
    while position < len(lines):
        line = lines[position]
        position += 1
        bare = line.strip()
        bare = bare[header.end() :] if (header := _HEADER.match(bare)) else bare
        if _CONTEXT_MARKER in bare:
            beside = bare.partition(_CONTEXT_MARKER)[2]
        elif label := _LABEL.match(bare):
            beside = bare[label.end() :]
        else:
            kept.append(line)
            continue
        lines[position - 1] = beside
        position = _after_block(lines, position - 1 if beside.strip() else position, kept)
    return kept


def _after_block(lines: list[str], start: int, kept: list[str]) -> int:
    first = lines[start].strip() if start < len(lines) else ""
    if not first and start + 1 < len(lines) and lines[start + 1].startswith("```json"):
        start, first = start + 1, "```json"
    if first.startswith("```"):
        ends = (number for number in range(start + 1, len(lines)) if lines[number].strip() == "```")
        return next(ends, len(lines)) + 1
    if first.startswith(("{", "[")):
        try:
            kept.append(first[json.JSONDecoder().raw_decode(first)[1] :])
        except (ValueError, RecursionError):
            pass
        else:
            return start + 1
    return next((number for number in range(start, len(lines)) if not lines[number].strip()), len(lines))


def _without_headers(lines: list[str], queued: bool) -> tuple[list[str], str | None]:
    kept: list[str] = []
    channel, in_events = None, False
    for line in lines:
        bare = line.strip()
        if header := _HEADER.match(bare):
            named = header["channel"] or header["other"]
            channel = channel or (named and named.lower())
            line = bare = bare[header.end() :]
        in_events = bool(_EVENT.match(bare)) or (in_events and bare.startswith("System"))
        if not (in_events or (queued and _QUEUE_DIVIDER.fullmatch(bare))):
            kept.append(_NOTE.sub("", line))
    return kept, channel


def _without_descriptions(lines: list[str]) -> list[str]:
    """A transcript is the user's speech; the description of a picture is a model's."""
    kept: list[str] = []
    in_media = describing = False
    for line in lines:
        if media := _MEDIA.match(line.strip()):
            in_media, describing, line = True, False, line.strip()[media.end() :].strip()
        if in_media and (section := _SECTION.match(line)):
            describing, line = section[1] == "Description", line[section.end() :]
            if header := _HEADER.match(line):
                line = line[header.end() :]
        if not describing and (line.strip() or (kept and kept[-1].strip())):
            kept.append(line)
    return kept
