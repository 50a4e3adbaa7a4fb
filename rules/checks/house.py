"""House rules: a maintainer's own, by a pattern or by examples."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from rules.base.context import Context
from rules.base.finding import Flag
from rules.base.house_rule import HouseRule, compiled
from rules.base.rule import Rule, Stage
from rules.base.thresholds import threshold
from rules.text.lists import word_list
from store.base.jsontext import as_text
from store.base.wording import excerpt, listed
from store.model.lens import Lens
from store.model.rows import Row

LIKENESS = threshold(
    "house_likeness",
    0.42,
    "How like a house rule's examples a text must be, from 0 (an everyday memory) to 1 (an example)",
)
_DOUBTFUL_SHARE = 0.75
_RIDGE = 0.5
# An everyday memory this close to an example is itself what the rule is about.
_ON_THE_SUBJECT = 0.6
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_MOST_SENTENCES = 40


def house_rule(stated: HouseRule) -> Rule:
    where = f"A house rule from udm-tui.toml. It finds {listed(stated.fields).replace(' and ', ' or ')} text"
    common = partial(
        Rule,
        id=stated.id,
        title=stated.title,
        severity=stated.severity,
        source="house",
        fix=stated.fix,
        reads=stated.fields,
        tables=stated.tables,
    )
    if stated.pattern:
        return common(
            stage=Stage.MECHANICAL,
            explanation=f"{where} that matches a pattern.",
            bad=f"A match for {excerpt(stated.pattern, 300)}.",
            good="Anything else.",
            check_row=partial(_by_pattern, stated),
        )
    examples = _Examples(stated)
    return common(
        stage=Stage.JUDGEMENT,
        explanation=f"{where} that is like its examples.",
        bad=", ".join(excerpt(each, 300) for each in stated.like[:5]),
        good=", ".join(excerpt(each, 300) for each in stated.unlike[:5]) or "Anything else.",
        check_row=examples.check,
        prepare=examples.prepare,
        unavailable=_without_a_model,
    )


def _texts(stated: HouseRule, row: Row) -> Iterator[tuple[str, str]]:
    for column in stated.fields:
        texts = {"tags": row.tags, "evidence": row.quotes}.get(column, [row.text(column)])
        yield from ((column, text) for text in texts if text.strip())


def _quoted(part: str, column: str, row: Row) -> str:
    """A piece of a secret is not recognised as one, so it is quoted only if masking leaves it."""
    is_shown = (masked := Lens().cell(row.values, column)) == row.values.get(column) or part in as_text(masked)
    return excerpt(part) if is_shown else "masked text"


def _by_pattern(stated: HouseRule, row: Row, context: Context) -> Iterator[Flag]:
    for column, text in _texts(stated, row):
        if match := compiled(stated.pattern).search(text.encode(errors="replace").decode()):
            yield Flag(f"{stated.title}: the {column} has {_quoted(match[0], column, row)}.", column)
            return


def _without_a_model(context: Context) -> str | None:
    models = context.models
    return "only a model can compare a row with examples" if models.is_loaded and models.tier == "none" else None


class _Examples:
    def __init__(self, stated: HouseRule) -> None:
        self._stated = stated

    def _sentences(self, row: Row) -> list[tuple[str, str]]:
        parts = ((column, part) for column, text in _texts(self._stated, row) for part in _SENTENCE_END.split(text))
        return [each for each in parts if each[1].strip()][:_MOST_SENTENCES]

    def _fitted(self, context: Context) -> Callable[[list[str]], Any]:
        """A ridge regression on embeddings, scaled so that an example scores about 1."""
        stated, embed = self._stated, partial(context.models.embed, any_language=True)
        like, unlike = np.split(embed([*stated.like, stated.title, *stated.unlike]), [len(stated.like) + 1])
        everyday = embed([each.strip() for each in word_list("house.everyday").split("/")])
        centre = everyday.mean(axis=0)
        known = np.vstack([like, unlike, everyday[(everyday @ like.T).max(axis=1) < _ON_THE_SUBJECT]]) - centre
        wanted = np.arange(len(known)) < len(like)
        weights = known.T @ np.linalg.solve(known @ known.T + _RIDGE * np.eye(len(known)), wanted)
        weights /= (known[: len(stated.like)] @ weights).mean()

        def scores(texts: list[str]) -> Any:
            vectors = embed(texts)
            is_nearer_unlike = (vectors @ unlike.T).max(axis=1, initial=0) > (vectors @ like.T).max(axis=1)
            return (vectors - centre) @ weights * np.where(is_nearer_unlike, 0.5, 1)

        return scores

    def prepare(self, rows: Sequence[Row], context: Context) -> None:
        if texts := [text for row in rows for _, text in self._sentences(row)]:
            context.models.embed(texts, any_language=True)

    def check(self, row: Row, context: Context) -> Iterator[Flag]:
        if not (sentences := self._sentences(row)):
            return
        scores = context.kept(self._fitted)([text for _, text in sentences])
        (column, text), score = sentences[scores.argmax()], float(scores.max())
        if score >= (least := context.settings.threshold(LIKENESS)) * _DOUBTFUL_SHARE:
            yield Flag(
                f"{self._stated.title}: {_quoted(text, column, row)} is like the rule's examples.",
                column,
                certainty="likely" if score >= least else "doubtful",
                model=context.models.multilingual_name or context.models.embedding_name,
                score=round(min(score, 1), 2),
            )
