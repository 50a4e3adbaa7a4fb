"""Machine output that was stored as if the user had said it."""

import re
from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Certainty, Flag, Severity
from rules.base.row_kinds import is_a_record
from rules.base.rule import Stage, row_rule
from rules.checks.planted import planted_instruction
from rules.checks.shared.junk import HEADS, MOST_WORDS, guess, guess_row, is_in_a_file, without_code
from rules.checks.shared.reading import prose_of, quotes_of, title_of
from rules.text.lists import word_table
from rules.text.people import names
from rules.text.phrases import Phrases
from rules.text.vagueness import is_vague_account
from rules.text.words import Passage, read
from store.base.wording import excerpt
from store.ledger.changes import Delete
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS, Table

_MACHINE_MARKS = frozenset("_{[<⟦=(")
_MARKS = {
    "transport metadata": re.compile(
        r"⟦openclaw:\w{1,40}⟧|\"(?:message|chat|sender|channel|update|thread|session)_?id\"\s*:"
        r"|\(untrusted[^)\n]{0,60}\):"
        r"|\[message_id: ?\S{1,200}\]"
        r"|</?(?:relevant[-_]memories|system[-_]reminder|tool_(?:call|result|use)|function_calls)>|<\|im_start\|>"
        r"|<<<\w{0,40}UNTRUSTED|\[\[reply_to\w*|\[(?:Telegram|WhatsApp|Discord|Slack|Signal) [^\]]{0,80}\bid:"
        r"|\[media attached"
        r"|\b(?:message|chat|sender)_id ?[=:] ?-?\d",
        re.IGNORECASE,
    ),
    "heartbeat or cron output": re.compile(
        r"\bHEARTBEAT_OK\b|\bNO_REPLY\b|\bANNOUNCE_SKIP\b|\[cron:|\[(?:INFO|DEBUG|WARN|WARNING|ERROR)\]|\bexit_code\b"
    ),
    "a configuration dump": re.compile(
        r"(?:\"[\w.-]{1,40}\" ?: ?(?:\"[^\"]{0,200}\"|[\w.-]{1,40}|[\[{])[,\s]{0,20}){3}"
        r"|(?:\b[A-Za-z][\w.]{1,40} ?= ?[^\s,;]{1,200}[,;\s]{1,20}){2}[A-Za-z][\w.]{1,40} ?="
        r"|(?:\b[a-z]{1,20}_[a-z_]{1,30}: \S{1,80}[,;\s]{1,20}){2}[a-z_]{1,40}: "
    ),
    "a pipeline's residue": re.compile(
        r"</?(?:think|thinking|scratchpad|[\w-]{0,30}memor(?:y|ies)[\w-]{0,30})>|<\|\w{1,30}\|>|\[/?INST\]"
        r"|\[object Object\]|^(?:[^{\n]{1,60}[.:] )?[\[{]{1,2}\s{0,9}[\"'][\w -]{1,40}[\"'] ?:"
    ),
}
_WORDINGS = {kind: Phrases(phrases) for kind, phrases in word_table("noise.wordings").items()}


KINDS = {
    "status": "heartbeat or cron output",
    "prompt": "a restated system prompt",
    "task": "passing task state",
    "dialogue": "raw dialogue",
    "residue": "a pipeline's residue",
}
_FIRST_PERSON = frozenset(["i", "my", "we", "our"])
_SPOKEN_TO = frozenset(["you", "your", "assistant", "language", "prompt"])
_SPEAKERS = frozenset(["user", "human", "assistant", "ai", "bot", "agent"])
_SPEAKER = re.compile(rf"(?i)(?<![\w-])[\[<*]{{0,2}}({'|'.join(sorted(_SPEAKERS))})(?:[\]>]|\*{{0,2}}:)")


def noise_in(passage: Passage) -> tuple[str, str, Certainty] | None:
    """The kind of noise, the text that shows it, and how sure that is. Code that is marked as code is none."""
    text = without_code(passage.text) if "`" in passage.text else passage.text
    if not _MACHINE_MARKS.isdisjoint(text):
        for kind, pattern in _MARKS.items():
            if match := pattern.search(text):
                return kind, text[match.start() :], "certain"
    speakers = [] if _SPEAKERS.isdisjoint(passage.vocabulary) else list(_SPEAKER.finditer(text))
    if len({match[1].lower() in ("user", "human") for match in speakers}) > 1:
        return KINDS["dialogue"], text[speakers[0].start() :], "likely"
    for kind, phrases in _WORDINGS.items():
        if words := phrases.find(read(text)):
            return kind, words, "certain" if kind == "transport metadata" else "likely"
    return None


def _is_only_mentioned(found: tuple[str, str, Certainty], row: Row) -> bool:
    """A note on an assistant's work may speak of tool calls and cron jobs, and a persona is its prompt by design."""
    kind, words, certainty = found
    # "Her chat_id: 42" is a setting that was noted on purpose.
    if not is_in_a_file(row) or (kind == "transport metadata" and not re.match(r"(?i)[a-z]++_id", words)):
        return False
    if certainty == "certain":
        # As in "answer HEARTBEAT_OK when all is well", or in a long note that quotes a setting.
        before = without_code(row.prose).removesuffix(words)
        is_quoted = re.search(r"\b[A-Za-z]++ [\"“'*(]*+$", before[-40:]) or len(prose_of(row).words) > MOST_WORDS
        # Settings under a label of their own, as in "Schema: {…}", were noted on purpose.
        is_labelled = kind == "a configuration dump" and re.match(r"\W{0,4}[A-Za-z ]{3,30}:\W{1,4}(?:[{\[]|$)", before)
        # "Blue = calm, red = urgent, …" is a key to colours, and settings within a sentence are part of it.
        are_pairs = kind == "a configuration dump" and re.match(r"[\w.]++ ?=", words)
        is_prose = are_pairs and (len(before.split()) > 1 or not re.search(r"[_\d]|\w\.\w|=(?:true|false)", words))
        return bool(is_prose or (before and (is_quoted or is_labelled)))
    if kind == KINDS["prompt"]:
        # A project's notes say what its own bot, agent or model must do.
        is_of_a_project = bool(row.context.path) and _SPOKEN_TO.isdisjoint(words.split())
        return row.origin.format == "letta" or is_of_a_project or not prose_of(row).folded.startswith(words)
    return 3 * len(words.split()) < len(prose_of(row).words)


def _is_a_persons(quote: Passage, context: Context) -> bool:
    return not (_FIRST_PERSON.isdisjoint(quote.words) and guess(quote, list(KINDS), context, "noise", wariness=1))


def _guessed(row: Row, context: Context) -> Iterator[Flag]:
    prose = prose_of(row)
    if is_in_a_file(row):
        # An assistant notes its own work there by design. A finding of "nothing" names nothing, nor does small talk.
        is_bare = "`" not in prose.text and len(prose.words) > 2 and len(names(prose)) < 2
        found = guess_row(row, ["status", "dialogue"], context) if is_bare else None
    else:
        # A schedule is written in the same clipped way as a status line, and two words show too little.
        is_unfit = row.table is Table.SCHEDULE or len(prose.words) < 3
        found = None if is_unfit else guess_row(row, list(KINDS), context, "noise")
    # A vague account of what the user told is rule 3.4's: it wants rewording, and not deleting.
    is_vague = found and row.table is Table.HISTORY and row.quotes and is_vague_account(title_of(row), quotes_of(row))
    if found and not is_vague:
        # What the user said is no machine's output, however the row words it.
        shared = (quote for quote in quotes_of(row) if len(quote.stems & prose.stems) > 1)
        is_borne_out = found.kind != "dialogue" and any(_is_a_persons(quote, context) for quote in shared)
        message, changes = f"It reads as {KINDS[found.kind]}: {excerpt(row.prose)}", (Delete(row.id, "Machine noise"),)
        certainty: Certainty = "doubtful" if is_borne_out else "likely"
        yield found.flag(Flag(message, row.table.title_column, certainty=certainty, changes=changes), context)


@row_rule(
    "X2",
    "Machine noise",
    Severity.HIGH,
    Stage.JUDGEMENT,
    source="extension",
    reads=(*PROSE_COLUMNS, "evidence"),
    about_truth=True,
    reads_logs=True,
    without_models="only the plainest wordings were looked for, as the rest need the models",
    yields_to=(planted_instruction,),
    fix="Delete the row, or cut the noise out if there is a real fact beside it.",
)
def machine_noise(row: Row, context: Context) -> Iterator[Flag]:
    """A row is about the user's life. Transport metadata, heartbeat and cron output, configuration dumps, the
    assistant's own instructions, the state of a passing task, raw dialogue and what an extraction pipeline leaves
    behind are not.

    Bad: "HEARTBEAT_OK".
    Good: "Resting heartbeat is about 58".
    """
    if not (found := noise_in(prose_of(row))) or _is_only_mentioned(found, row):
        yield from _guessed(row, context) if HEADS.suit(context.models) and not is_a_record(row) else ()
        return
    kind, words, certainty = found
    # A note or a log is where the day's jobs, checks and settings belong, but a message's ids and sender do not.
    if is_a_record(row) and not (kind == "transport metadata" and re.search(r"[{\d]", words)):
        certainty = "doubtful"
    in_title = noise_in(title_of(row)) is not None
    # A title that a real quote bears out is a fact, whatever has got into the summary.
    quotes = (quote for quote in map(read, row.quotes[:20]) if not noise_in(quote))
    has_a_fact = any(len(quote.stems & title_of(row).stems) > in_title for quote in quotes)
    yield Flag(
        f"It holds {kind}: {excerpt(words)}",
        row.table.title_column if in_title or not row.summary else "summary",
        certainty=certainty,
        changes=() if has_a_fact or certainty == "doubtful" else (Delete(row.id, "Machine noise"),),
    )
