"""Fits rule X6's heads: python -m tests.tools.fit_support

It reads the model-labelled pairs in tests/data/support and the clean rows of tests/data/rules-second, writes
rules/support/weights.json, and prints each head's figures under cross-validation by turn.

In a data file, `@` names the user, `<` is the assistant's turn and `>` the user's. Each line below that is a memory:
`+` supported, `c` contradicted, `p` another person's, `n` not asserted or `u` unsupported.
"""

import json
import zlib
from pathlib import Path

import numpy as np

from rules.support.claims import claims
from rules.support.judgement import Kind, Said
from rules.support.meaning import WEIGHTS_FILE, Comparison
from rules.support.personhood import is_a_name
from rules.text.words import read
from tests.tools.fitting import loaded_models

DATA = Path(__file__).parent.parent / "data"
KINDS = {"+": None, "c": Kind.CONTRADICTED, "p": Kind.OTHER_PERSON, "n": Kind.NOT_ASSERTED, "u": Kind.UNSUPPORTED}
SHRINKAGE = 0.08
FOLDS = 5


def pairs(path):
    """(memory, said, the user's name, the kind of fault or None)"""
    user, before, said = None, "", None
    for line in path.read_text().splitlines():
        mark, text = line[:1], line[2:]
        if mark == "@":
            user = text
        elif mark == "<":
            before = text
        elif mark == ">":
            said, before = Said(text, before), ""
        elif mark in KINDS:
            yield text, said, user, KINDS[mark]


def examples():
    """(claim, said, kind)"""
    for path in sorted((DATA / "support").glob("*.txt")):
        if path.stem != "held_out":
            for memory, said, user, kind in pairs(path):
                yield claims(memory, user, read(said.words), lambda _: False)[0], said, kind
    # A memory of the speaker's next turn is a hard negative: the same life, and another matter.
    told = [each for each in pairs(DATA / "support/long_turns.txt") if each[3] is None]
    for (_, said, user, _), (memory, source, name, _) in zip(told, told[3:], strict=False):
        if name == user and source != said:
            yield claims(memory, user, read(said.words), lambda _: False)[0], said, Kind.UNSUPPORTED
    clean = {each["key"] for each in json.loads((DATA / "rules-second/labels.json").read_text())["clean"]}
    rows = [row for path in sorted(DATA.glob("rules-second/user_*.json")) for row in json.loads(path.read_text())]
    rows = [row for row in rows if row["key"] in clean and row["evidence"]]
    for number, row in enumerate(rows):
        said = Said("\n".join(entry["content"] for entry in row["evidence"]))
        # Another row's words are no more supported for standing in a summary.
        for source, kind in ((row, None), (rows[number - 7], Kind.UNSUPPORTED))[: 1 + (number % 2)]:
            text = "\n".join(source.get(name) or "" for name in ("title", "summary", "description"))
            for claim in claims(text, None, read(said.words), lambda word: is_a_name(word, loaded_models("small"))):
                yield claim, said, kind


def fit(table, labels):
    """Multinomial logistic regression by Newton's method, with "supported" held at 0."""
    kinds, width = len(KINDS) - 1, table.shape[1]
    weights, wanted = np.zeros((kinds, width)), np.eye(kinds + 1)[labels][:, 1:]
    for _ in range(40):
        chance = predict(weights, table)
        slope = (chance - wanted).T @ table + SHRINKAGE * weights
        spread = chance[:, :, None] * (np.eye(kinds) - chance[:, None, :])
        curve = np.einsum("nab,ni,nj->aibj", spread, table, table, optimize=True).reshape(kinds * width, -1)
        weights -= 0.5 * np.linalg.solve(curve + SHRINKAGE * np.eye(len(curve)), slope.ravel()).reshape(kinds, width)
    return weights


def predict(weights, table):
    odds = np.exp(table @ weights.T)
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def main():
    cases, tables, heads = list(examples()), {}, {}
    labels = np.array([list(KINDS.values()).index(kind) for *_, kind in cases])
    folds = np.array([zlib.crc32(said.words.encode()) % FOLDS for _, said, *_ in cases])
    for tier in ("none", "small", "full"):
        models = loaded_models(tier)
        for number, (claim, said, _) in enumerate(cases):
            found = {}
            for stage, more in Comparison(claim, said, models).stages():
                found = tables.setdefault(stage, {})[number] = found | more
    for stage, found in tables.items():
        table = np.array([list(each.values()) for each in found.values()], dtype=float)
        chance = np.zeros(len(table))
        for fold in range(FOLDS):
            chance[folds == fold] = predict(fit(table[folds != fold], labels[folds != fold]), table[folds == fold]).sum(
                1
            )
        for least in (0.5, 0.7, 0.8, 0.9):
            flagged = chance >= least
            print(
                f"{stage} from {least}: {flagged[labels > 0].mean():.0%} found, {flagged[labels == 0].mean():.1%} false"
            )
        weights = zip(list(KINDS.values())[1:], fit(table, labels).round(3).tolist(), strict=True)
        heads[stage] = {kind: dict(zip(found[0], each, strict=True)) for kind, each in weights}
    about = f"Written by tests/tools/fit_support.py from {len(cases)} model-labelled claims."
    WEIGHTS_FILE.write_text(json.dumps({"about": about, "weights": heads}, indent=1) + "\n")


if __name__ == "__main__":
    main()
