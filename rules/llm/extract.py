"""Turning conversations and quizzes into proposals, by the factoid-extraction standard's process."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rules.checks.factoids.standard import Standard
from rules.evidence.user_turns import cited_folder
from rules.evidence.verdicts import quote_of
from rules.inbox.extracted import current_profile
from rules.llm import extraction_prompt as prompt
from rules.llm.client import Answer, Client, Question, UnansweredError, tokens
from rules.llm.pieces import Piece, is_quiz, pieces
from rules.llm.quality import Dropped, controlled
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.jsontext import digest
from store.base.progress import Progress
from store.conversations.pointers import source_of
from store.conversations.turns import Conversation, Turn
from store.formats.extraction import drafts_of, without_purged
from store.ledger.proposals import Draft, propose
from store.ledger.tombstones import Tombstones
from store.model.extracted import CITATION, FIELD_CATEGORY, Item, item_of, plain_words
from store.secrets import mask, mask_value

_LEAST_ROOM = 80


@dataclass
class Extraction:
    """It fills as the run goes on, so that it is still of use after a cancellation."""

    drafts: list[Draft] = field(default_factory=list)
    # The ids of the drafts that were new to the inbox, where they were saved.
    proposed: list[int] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    # Each has a conversation, its first and last line, and a reason.
    not_checked: list[dict[str, Any]] = field(default_factory=list)
    pieces: int = 0
    # The user's turns that were out of scope, and so were not sent.
    withheld: int = 0
    gave_up: str | None = None

    @property
    def unverified(self) -> int:
        return sum(not draft.origin.record[CITATION]["verified"] for draft in self.drafts)

    def to_json(self) -> dict[str, Any]:
        return {
            "ids": self.proposed,
            "extracted": len(self.drafts),
            "unverified": self.unverified,
            "dropped": [each._asdict() for each in self.dropped],
            "pieces": self.pieces,
            "withheld": self.withheld,
            "not_checked": self.not_checked,
            "gave_up": self.gave_up,
        }


@dataclass(frozen=True, slots=True)
class _Job:
    conversation: Conversation
    owner: str
    profile: Mapping[str, Any]
    piece: Piece
    question: Question


def extraction_standard(workspace: Workspace) -> Standard:
    standard = Standard.of(workspace.settings)
    if not standard.categories:
        raise UdmError("Extraction needs the list of factoid categories. Give it with --categories a,b.")
    return standard


def extract(
    workspace: Workspace,
    conversations: Sequence[Conversation],
    progress: Progress | None = None,
    *,
    save: bool = True,
    standard: Standard | None = None,
    into: Extraction | None = None,
) -> Extraction:
    """With `save`, each piece's proposals go to the inbox as they come. Without it nothing is written.

    `standard` stands in for the settings' nickname and lists.
    """
    progress, result = progress or Progress(), into or Extraction()
    standard = standard or extraction_standard(workspace)
    tombstones = Tombstones.of(workspace.store)
    folder = cited_folder(workspace.store)
    seen: set[str] = set()
    with Client(workspace.settings, workspace.context.cache) as client:
        jobs = list(_jobs(workspace, conversations, standard, client, progress, result))
        result.pieces = len(jobs)
        for done, job in enumerate(jobs):
            try:
                answer = client.ask(
                    job.question, prompt.Extracted, partial(progress.step, "Extracting", done, len(jobs))
                )
            except UnansweredError as error:
                lines = [job.piece.turns[0].line, job.piece.turns[-1].line]
                result.not_checked.append({"conversation": job.conversation.id, "lines": lines, "reason": str(error)})
                continue
            outcomes = [controlled(item, standard, job.profile) for item in _items(workspace, job, answer, folder)]
            result.dropped += [each for each in outcomes if isinstance(each, Dropped)]
            items = _first_mentions([each for each in outcomes if isinstance(each, Item)], seen)
            source = f"extract from {job.conversation.source or job.conversation.id}"
            drafts = without_purged(drafts_of([item.values for item in items], source, answer.model), tombstones)
            result.drafts += drafts
            if save and drafts:
                result.proposed += propose(workspace.store, drafts)
        result.gave_up = client.gave_up
    return result


def _jobs(
    workspace: Workspace,
    conversations: Sequence[Conversation],
    standard: Standard,
    client: Client,
    progress: Progress,
    result: Extraction,
) -> Iterator[_Job]:
    tombstones = Tombstones.of(workspace.store)
    usual_owner = _usual_owner(workspace, standard)
    profiles: dict[str, dict[str, Any]] = {}
    for done, conversation in enumerate(conversations):
        seen = [turn for turn in conversation.turns if workspace.lens.sees(turn.scope)]
        result.withheld += sum(
            bool(turn.user_words) and not workspace.lens.sees(turn.scope) for turn in conversation.turns
        )
        # Two people in one conversation have two memories.
        for user in dict.fromkeys(turn.scope.user for turn in seen if turn.user_words):
            owner = user or usual_owner
            if owner not in profiles:
                profiles[owner] = current_profile(workspace, owner)
            turns = [turn for turn in seen if turn.actor != "user" or turn.scope.user == user]
            instructions = prompt.instructions(standard, mask_value(profiles[owner]), quiz=is_quiz(turns))
            # A reply takes about as many tokens as the words that it draws on.
            room = min(client.question_tokens - tokens(instructions), client.reply_tokens)
            if room < _LEAST_ROOM:
                raise UdmError("The instructions leave no room for a conversation. Raise llm_context_tokens.")
            for piece in pieces(turns, room, lambda text: mask(tombstones.scrub(text)), workspace.context.zone):
                progress.step("Preparing conversations", done, len(conversations))
                schema = prompt.reply_schema(standard, profiles[owner], piece)
                yield _Job(conversation, owner, profiles[owner], piece, Question(instructions, piece.text, schema))


def _usual_owner(workspace: Workspace, standard: Standard) -> str:
    """A log names no owner. It is --user, else the one person whom the factoids are about, else the nickname."""
    if workspace.lens.scope.user:
        return workspace.lens.scope.user
    owners = {row.origin.owner for row in workspace.rows() if item_of(row)}
    return (owners.pop() if len(owners) == 1 else None) or standard.nickname or "user"


def _items(workspace: Workspace, job: _Job, answer: Answer[prompt.Extracted], folder: str) -> Iterator[Item]:
    conversation = job.conversation
    closed = conversation.ended and conversation.ended.astimezone(workspace.context.zone).date().isoformat()
    replied: list[prompt.Factoid | prompt.Update] = [*answer.reply.factoids, *answer.reply.updates]
    for each in replied:
        turn, verified = _quoted(job.piece, each)
        values: dict[str, Any] = {
            "ownerId": job.owner,
            "convoId": conversation.id,
            "messageId": turn and (turn.id or f"L{turn.line}"),
            "text": each.text.strip(),
        }
        if isinstance(each, prompt.Update):
            values |= {"category": FIELD_CATEGORY, "profileField": each.field, "newValue": each.value}
        else:
            values |= {"category": each.category, "domain": each.domain, "date": each.date or closed}
        source = turn and source_of(turn, conversation.format, folder)
        yield Item(values | {CITATION: {"source": source, "quote": verified or each.quote, "verified": bool(verified)}})


def _quoted(piece: Piece, replied: prompt.Factoid | prompt.Update) -> tuple[Turn | None, str | None]:
    """The turn that holds the quote, with the quote in the user's own spelling; else the turn that the model named."""
    wanted = str(replied.message)
    named = [turn for turn in piece.turns if wanted.strip("[]L ") == str(turn.line) or wanted == turn.id]
    if quote := quote_of({"content": replied.quote}):
        for turn in (*named, *piece.turns):
            words = mask(turn.user_words)
            said = " … ".join(words[start:end] for start, end in quote.spans_in(words))
            # "I" stands in most messages and shows nothing. A short answer counts where it is all that was said.
            if said and (len(said) > 7 or 2 * len(said) >= len(words) or not said.isascii()):
                return turn, said
    return next(iter(named), None), None


def _first_mentions(items: Sequence[Item], seen: set[str]) -> Iterator[Item]:
    for item in sorted(items, key=lambda item: not item.values[CITATION]["verified"]):
        said = [item.field, item.values["newValue"]] if item.field else plain_words(item.text)
        if (mark := digest([item.word("ownerId"), item.word("convoId"), said])) not in seen:
            seen.add(mark)
            yield item
