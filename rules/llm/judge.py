"""A second opinion from the maintainer's language model, on the judgement rules and on doubtful duplicates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TypeVar

from pydantic import BaseModel

from rules.base.finding import Finding
from rules.base.http import Waiting
from rules.base.rule import Rule, Stage
from rules.duplicates.group import Group
from rules.evidence.grounds import grounds
from rules.evidence.verdicts import check_row
from rules.inbox.suggestions import suggestions
from rules.llm import judging_prompts as prompts
from rules.llm.client import Answer, Client, Question, UnansweredError, tokens
from rules.llm.opinions import Judgement, Opinion, Unjudged, propose_opinions
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.progress import Progress
from store.ledger.changes import Change, Edit
from store.model.rows import Row
from store.secrets import restore_masked

__all__ = ["Judgement", "Opinion", "judge_audit", "judge_group", "judge_row", "propose_opinions"]

_MOST_RELATED = 3
Reply = TypeVar("Reply", bound=BaseModel)

_ASKING = "Asking the model"


def judge_row(workspace: Workspace, row: Row, progress: Progress | None = None) -> Judgement:
    """The model's verdict on one row, by each judgement rule that applies to it."""
    progress = progress or Progress()
    with _judging(workspace, Judgement()) as judge:
        _require_in_scope(workspace, [row])
        judge.row(row, workspace.audit.check_row(row, progress), partial(progress.step, _ASKING))
    return judge.result


def judge_group(workspace: Workspace, group: Group, progress: Progress | None = None) -> Judgement:
    """Whether the rows of a suggested merge state one fact."""
    with _judging(workspace, Judgement()) as judge:
        _require_in_scope(workspace, group.rows)
        judge.group(group, partial((progress or Progress()).step, _ASKING))
    return judge.result


def judge_audit(workspace: Workspace, progress: Progress | None = None, *, into: Judgement | None = None) -> Judgement:
    """The doubtful groups, then the rows with judgement findings, then every other row in scope."""
    progress = progress or Progress()
    with _judging(workspace, into or Judgement()) as judge:
        audit = workspace.audit
        audit.run(progress, only=[rule.id for rule in judge.rules])
        findings: dict[int, list[Finding]] = defaultdict(list)
        for rule, dismissed in product(judge.rules, (False, True)):
            for finding in audit.findings.of_rule(rule.id, dismissed=dismissed):
                if finding.row:
                    findings[finding.row.id].append(finding)
        disabled = workspace.settings.rules.disabled
        groups = [
            group
            for group in suggestions(workspace, progress).groups
            if group.is_doubtful and _rule_of(group) not in disabled
        ]
        rows = sorted(workspace.rows(), key=lambda row: row.id not in findings)
        total = len(groups) + len(rows)
        for done, group in enumerate(groups):
            judge.group(group, partial(progress.step, _ASKING, done, total))
        for done, row in enumerate(rows, len(groups)):
            judge.row(row, findings.get(row.id, []), partial(progress.step, _ASKING, done, total))
    return judge.result


class _Judge:
    def __init__(self, workspace: Workspace, client: Client, result: Judgement) -> None:
        self._workspace = workspace
        self._client = client
        self.result = result
        self.rules = [
            rule
            for rule in workspace.audit.rules.values()
            if rule.check_row and rule.id not in workspace.settings.rules.disabled
            if rule.stage is Stage.JUDGEMENT or rule.id == "6.3"
            # These read the audit log or the whole schedule, which no prompt holds.
            if not (rule.id == "X3" or (rule.source == "extension" and rule.needs))
        ]

    def row(self, row: Row, findings: Sequence[Finding], waiting: Waiting) -> None:
        waiting()
        ids = {rule.id for rule in self.rules}
        findings = [finding for finding in findings if finding.rule in ids]
        dismissed = {finding.rule for finding in findings if finding.dismissal}
        flagged = {finding.rule for finding in findings}
        # A rule that compares rows is asked only where the audit has found something to compare.
        rules = [rule for rule in self.rules if rule.applies_to(row) and (not rule.needs or rule.id in flagged)]
        rules = [rule for rule in rules if rule.id not in dismissed]
        related = {other.id: other for each in findings for other in each.related if self._workspace.sees(other)}
        related.pop(row.id, None)
        # A clipped quote can hide a "don't", so the model gets the whole turn.
        context = self._workspace.context
        said = [each.words for each in grounds(row, context, check_row(row, context)).values() if not each.other_sender]
        material = prompts.row_material(row, said, list(related.values())[:_MOST_RELATED])
        room = self._client.question_tokens - tokens(material)
        for batch in prompts.rule_batches(rules, room, self._client.reply_tokens):
            question = prompts.row_question(row, material, batch)
            if answer := self._ask(question, prompts.RowReply, waiting, row, [rule.id for rule in batch]):
                self._take(row, batch, answer)

    def group(self, group: Group, waiting: Waiting) -> None:
        rule, keep = _rule_of(group), group.survivor
        answer = self._ask(prompts.group_question(group.rows), prompts.GroupReply, waiting, keep, [rule])
        if answer is None:
            return
        reply = answer.reply
        change: Change | None = None
        if reply.verdict == "same":
            title = _rewritten(keep, keep.table.title_column, reply.rewrite)
            change = replace(group.merge, set=title, reason=reply.reason)
        elif reply.verdict == "different":
            change = replace(group.not_the_same, reason=reply.reason)
        change = self._applicable(change)
        self.result.opinions.append(
            Opinion(rule, keep, reply.verdict, reply.reason, answer.model, change, group.rows[1:])
        )

    def _ask(
        self, question: Question, shape: type[Reply], waiting: Waiting, row: Row, rules: Iterable[str]
    ) -> Answer[Reply] | None:
        try:
            # A rewrite of half a row would drop the other half, so a row is never cut to fit.
            if tokens(question.instructions) + tokens(question.material) > self._client.question_tokens + 1:
                raise UnansweredError("too long for llm_context_tokens")
            return self._client.ask(question, shape, waiting)
        except UnansweredError as error:
            self.result.not_checked.append(Unjudged(row, tuple(rules), str(error)))
            return None

    def _take(self, row: Row, rules: Sequence[Rule], answer: Answer[prompts.RowReply]) -> None:
        verdicts = {each.rule: each for each in reversed(answer.reply.verdicts)}
        for rule in rules:
            if said := verdicts.get(rule.id):
                values = _rewritten(row, said.field, said.rewrite) if said.verdict == "fail" else {}
                change = self._applicable(Edit(row.id, values, f"{rule.id}: {said.reason}") if values else None)
                self.result.opinions.append(Opinion(rule.id, row, said.verdict, said.reason, answer.model, change))
        if skipped := tuple(rule.id for rule in rules if rule.id not in verdicts):
            self.result.not_checked.append(Unjudged(row, skipped, "it gave no verdict on some rules"))

    def _applicable(self, change: Change | None) -> Change | None:
        return None if change is None or self._workspace.plan([change], skip_problems=True).is_empty else change


@contextmanager
def _judging(workspace: Workspace, result: Judgement) -> Iterator[_Judge]:
    with Client(workspace.settings, workspace.context.cache) as client:
        yield _Judge(workspace, client, result)
        result.gave_up = client.gave_up


def _require_in_scope(workspace: Workspace, rows: Iterable[Row]) -> None:
    if not all(map(workspace.sees, rows)):
        raise UdmError("A row outside the scope is not sent to the model.")


def _rule_of(group: Group) -> str:
    return "9.2" if group.spans_tables else "2.2"


def _rewritten(row: Row, field: str | None, text: str | None) -> dict[str, str]:
    """The model saw masks, so a secret that it left standing is put back."""
    if field is None or field not in prompts.rewritable(row) or not (text and text.strip()):
        return {}
    try:
        restored = restore_masked(text.strip(), row.text(field))
    except UdmError:
        return {}
    return {} if restored == row.text(field) else {field: restored}
