"""Fits what rules X7 and X8 weigh: python -m tests.tools.fit_conflicts

It reads the model-labelled files in tests/data/fitting/changes, writes rules/conflicts/weights.json, and prints each
head's figures under cross-validation by row.
"""

import json
import tomllib
import zlib

import numpy as np

from rules.conflicts.judge import Comparison
from rules.conflicts.sentence import HEADS, Sentence, topics_of
from rules.support.scopes import sentences
from rules.text.words import IRREGULAR_PASTS
from tests.support import FITTING
from tests.tools.fitting import chances, loaded_models, logistic
from tests.tools.support_cases import cases_in

FOLDER = FITTING / "changes"
SHRINKAGE = 0.3
FOLDS = 5
# The tuned model does not learn from this fold, so it shows how far to trust that model.
SET_ASIDE = 0


def cases(path):
    """(row, it is an appointment, the later text, that rules the row out)"""
    for line in path.read_text().splitlines():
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
    told = [each for each in cases(FOLDER / "turns.txt") if fold_of(each[0]) != without]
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
        found = list(cases(FOLDER / f"{name}.txt"))
        for number, (row, is_event, later, truth) in enumerate(found):
            fold = fold_of(row)
            yield compare(row, later, is_row=name == "rows", is_event=is_event), truth, fold
            # A change in some other matter.
            if truth and name == "turns":
                other, is_event, *_ = found[(number + 151) % len(found)]
                yield compare(other, later, is_row=False, is_event=is_event), False, fold
    # Sound rows of whole stores, each beside the rows and the sentences that come nearest to it.
    for user, rows, said in sound_stores():
        small, titles = loaded_models("small"), list(rows)
        read = [Sentence(text, small) for text in said]
        changing = np.array([bool(each.changed) for each in read])
        vectors = small.embed(titles)
        topics = [topics_of(each) for each in vectors]
        closeness = np.triu(vectors @ vectors.T + [[0.3 * bool(x & y) for x in topics] for y in topics], 1)
        for place in np.argsort(-closeness, axis=None)[: len(titles) // 2]:
            yield (
                compare(*(titles[n] for n in divmod(place, len(titles))), is_row=True, user=user),
                False,
                place % FOLDS,
            )
        for title, near in zip(titles, vectors @ small.embed(said).T, strict=True) if said else ():
            for place in {*np.argsort(-near)[:2], *np.argsort(-near * changing)[:2]}:
                yield compare(title, said[place], is_row=False, is_event=rows[title], user=user), False, fold_of(title)


def sound_stores():
    """(the user's name, for each title whether it is an appointment, the user's sentences)"""
    for folder in (*sorted(FITTING.glob("no-duplicates/*")), FITTING / "rules/first", FITTING / "rules/second"):
        clean = {each["key"] for each in json.loads((folder / "labels.json").read_text()).get("clean", ())}
        rows = [row for path in sorted(folder.glob("user_model*.json")) for row in json.loads(path.read_text())]
        rows = [row for row in rows if row["key"] in clean or not clean]
        said = [
            text for row in rows for entry in row["evidence"] or () for text in sentences(entry.get("content") or "")
        ]
        yield None, {row["title"]: "starts_at" in row for row in rows if clean or "starts_at" not in row}, said
    chats = (cases_in(FITTING / f"support/{name}.txt") for name in ("long_turns", "friends"))
    sound = [each for cases in chats for each in cases if each.kind is None and each.user]
    for user in sorted({each.user for each in sound}):
        own = [each for each in sound if each.user == user]
        said = sorted({text for each in own for text in sentences(each.said.words)})
        yield user, dict.fromkeys((each.memory for each in own), False), said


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
    HEADS.save("tests/tools/fit_conflicts.py", {}, **fitted)
    # The heads must learn how the direction does on sentences that it has not seen.
    unseen = [np.array(news(models, fold)[True]) / 10 for fold in range(FOLDS)]
    tables, lost = {}, 0
    for tier in ("none", "small"):
        for compared, truth, fold in comparisons(loaded_models(tier)):
            lost += truth and tier == "small" and compared.is_beside_the_point
            for stage, found in () if compared.is_beside_the_point else compared.stages():
                if "news" in found:
                    found["news"] = chances(np.append(compared.later.vector, 1), unseen[fold])
                tables.setdefault(f"{compared.kind} {stage}", []).append((found, truth, fold, compared))
    print(f"The grammar sets aside {lost} true cases.")
    for name, rows in tables.items():
        fitted["heads"][name], so_far = fit_head(name, rows)
        if name.endswith("topic"):
            aside = [(row, chance) for row, chance in zip(rows, so_far, strict=True) if row[2] == SET_ASIDE]
            rows = [(row[3].of_tuned_model(chance), row[1], n % FOLDS) for n, (row, chance) in enumerate(aside)]
            name = name.replace("topic", "tuned")
            fitted["heads"][name], _ = fit_head(name, rows)
    HEADS.save("tests/tools/fit_conflicts.py", {}, **fitted)


def fit_head(name, rows):
    """Its weights, and each row's chance under cross-validation."""
    found, truth, folds, *_ = map(np.array, zip(*rows, strict=True))
    table, chance = np.array([list(each.values()) for each in found], dtype=float), np.zeros(len(found))
    for inside in (folds == fold for fold in range(FOLDS)):
        chance[inside] = chances(table[inside], logistic(table[~inside], truth[~inside], SHRINKAGE))
    for least in (0.05, 0.15, 0.4, 0.6):
        hits = chance >= least
        print(f"{name} from {least}: {hits[truth].mean():.0%} found, {hits[~truth].mean():.1%} false")
    return dict(zip(found[0], logistic(table, truth, SHRINKAGE).round(2).tolist(), strict=True)), chance


if __name__ == "__main__":
    main()
