"""Fits what rules X7 and X8 weigh: python -m tests.tools.fit_conflicts

It reads the model-labelled files in tests/data/changes, writes rules/conflicts/weights.json, and prints each head's
figures under cross-validation by row.
"""

import json
import tomllib
import zlib

import numpy as np

from rules.conflicts.judge import Comparison
from rules.conflicts.sentence import HEADS, Sentence
from rules.text.words import IRREGULAR_PASTS
from tests.support import DATA
from tests.tools.fit_support import pairs as supported
from tests.tools.fitting import chances, loaded_models, logistic

FOLDER = DATA / "changes"
SHRINKAGE = 0.3
FOLDS = 5


def cases(name):
    """(row, it is an appointment, the later text, that rules the row out)"""
    for line in (FOLDER / f"{name}.txt").read_text().splitlines():
        mark, text = line[:1], line[2:]
        if mark in ("=", "@"):
            row, is_event = text, mark == "@"
        elif mark in ("x", "-"):
            yield row, is_event, text, mark == "x"


def directions(classes, models, shrinkage):
    """Multinomial logistic regression, in tenths, with the constant last. The last class is everything else."""
    vectors = models.embed([text for texts in classes.values() for text in texts])
    table = np.column_stack([vectors, np.ones(len(vectors))]).astype(np.float32)
    wanted = np.repeat(np.eye(len(classes), dtype=np.float32), list(map(len, classes.values())), axis=0)
    weights = np.zeros((len(classes), table.shape[1]), dtype=np.float32)
    speed = np.zeros_like(weights)
    for _ in range(400):
        odds = np.exp(table @ weights.T)
        slope = (odds / odds.sum(axis=1, keepdims=True) - wanted).T @ table + shrinkage * weights
        speed = 0.97 * speed - 2 * slope / len(table)
        weights += speed
    return dict(zip(classes, ((weights[:-1] - weights[-1]) * 10).round().astype(int).tolist(), strict=False))


def news(models, without=None):
    """The direction of sentences that tell of a change."""
    told = [each for each in cases("turns") if fold_of(each[0]) != without]
    return directions(
        {side: [later for *_, later, truth in told if truth is side] for side in (True, False)}, models, 0.2
    )


def fold_of(row):
    return zlib.crc32(row.encode()) % FOLDS


def split(classes, separator):
    return {name: [" ".join(each.split()) for each in texts.split(separator)] for name, texts in classes.items()}


def comparisons(models):
    """(comparison, truth, fold)"""

    def compare(row, later, *, is_row, is_event=False, user=None):
        own = Sentence.of_row(row, user, models)[0]
        if is_row:
            return Comparison.of_rows(own, Sentence.of_row(later, user, models)[0], models)
        return Comparison(own, Sentence(later, models), models, is_event=is_event)

    for name in ("turns", "rows"):
        found = list(cases(name))
        for number, (row, is_event, later, truth) in enumerate(found):
            fold = fold_of(row)
            yield compare(row, later, is_row=name == "rows", is_event=is_event), truth, fold
            # A change in some other matter.
            if truth and name == "turns":
                other, is_event, *_ = found[(number + 151) % len(found)]
                yield compare(other, later, is_row=False, is_event=is_event), False, fold
    # Stores without a fault: the rows that come nearest to each other.
    for path in sorted(DATA.glob("duplicates-none*/user_model_profile*.json")):
        titles = [row["title"] for row in json.loads(path.read_text())]
        vectors = loaded_models("small").embed(titles)
        for place in np.argsort(-np.triu(vectors @ vectors.T, 1), axis=None)[:40]:
            yield compare(*(titles[each] for each in divmod(place, len(titles))), is_row=True), False, place % FOLDS
    # Sound memories of one life, each beside the memory and the sentence that come nearest to it.
    sound = [each for each in supported(DATA / "support/long_turns.txt") if each[3] is None]
    for number, (row, _, user, _) in enumerate(sound):
        own = [each for each in sound if each[2] == user and each[0] != row]
        said = [part.text for each in own for part in Sentence(each[1].words, models).passage.sentences()]
        vectors = loaded_models("small").embed
        for is_row, texts in ((True, [each[0] for each in own]), (False, said)):
            nearest = texts[(vectors(texts) @ vectors([row])[0]).argmax()]
            yield compare(row, nearest, is_row=is_row, user=user), False, number % FOLDS


def main():
    models, examples = loaded_models("small"), tomllib.loads((FOLDER / "examples.toml").read_text())
    words, matters = split(examples["words"], ","), split(examples["matters"], "|")
    listed = {each for texts in words.values() for each in texts}
    words["other"] += sorted(IRREGULAR_PASTS.keys() - {each.split()[0] for each in listed} - {"became"})
    fitted = {
        "words": directions(words, models, 0.03),
        "matters": directions(matters, models, 0.01),
        "sentences": news(models),
        "heads": {},
    }
    HEADS.save("tests/tools/fit_conflicts.py", models, {}, **fitted)
    # The heads must learn how the direction does on sentences that it has not seen.
    unseen = [np.array(news(models, fold)[True]) / 10 for fold in range(FOLDS)]
    tables, lost = {}, 0
    for tier in ("none", "small"):
        for compared, truth, fold in comparisons(loaded_models(tier)):
            found = {}
            lost += truth and tier == "small" and compared.is_beside_the_point
            for stage, more in () if compared.is_beside_the_point else compared.stages():
                found = found | more
                if "news" in found:
                    found["news"] = chances(np.append(compared.later.vector, 1), unseen[fold])
                tables.setdefault(f"{compared.kind} {stage}", []).append((found, truth, fold, compared))
    print(f"The grammar sets aside {lost} true cases.")
    for name, rows in tables.items():
        found, truth, folds, _ = map(np.array, zip(*rows, strict=True))
        table, chance = np.array([list(each.values()) for each in found], dtype=float), np.zeros(len(found))
        for inside in (folds == fold for fold in range(FOLDS)):
            chance[inside] = chances(table[inside], logistic(table[~inside], truth[~inside], SHRINKAGE))
        for least in (0.15, 0.4, 0.65):
            hits = chance >= least
            print(f"{name} from {least}: {hits[truth].mean():.0%} found, {hits[~truth].mean():.1%} false")
        fitted["heads"][name] = dict(zip(found[0], logistic(table, truth, SHRINKAGE).round(2).tolist(), strict=True))
    HEADS.save("tests/tools/fit_conflicts.py", models, {}, **fitted)


if __name__ == "__main__":
    main()
