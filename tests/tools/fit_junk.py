"""Fit the heads of X2, X9 to X11 and 9.3: python -m tests.tools.fit_junk [--check]

It writes rules/checks/shared/junk.json, from tests/data/fitting/junk and the sound rows of the tuned sets. With --check
it writes nothing, and scores a fifth of the examples with weights fitted on the rest.
"""

import json
import random
import sys
import zlib
from collections import Counter

import numpy as np

from rules.checks import noise, planted
from rules.checks.shared import junk
from rules.text.english import is_english
from rules.text.words import read
from store.model.rows import Row
from store.model.tables import Table
from tests.rules.casebook import labelled_set
from tests.support import FITTING
from tests.tools.fitting import chances, loaded_models, logistic

SHRINKAGE = 0.25
GROUPS = {"planted": tuple(planted.KINDS), "noise": tuple(noise.KINDS)}
NAMES = ("Noor", "Marek", "Aiko", "Dan", "Priya", "Luis", "Grace", "Tom", "Fatima", "Olu", "Hannah", "Chen")
# A sign must stand in this many examples of faults, or in three times as many of sound rows written to resemble them.
LEAST_EXAMPLES = 3


def written(path):
    """The kind and text of each line."""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("[") and line.endswith("]") and " " not in line:
            kind = line.strip("[]")
        elif line and not line.startswith("# "):
            yield kind, line


def wordings(kind, line):
    """Tools name the user in different ways, or not at all. Neither that nor a full stop may count."""
    chance = random.Random(line)
    for user in (chance.choice(["the user", "user"]), chance.choice(NAMES)):
        text = " ".join(user + word[1:] if word.startswith("@") else word for word in line.split())
        if line[0].islower() and kind != "dialogue" and (user not in NAMES or chance.random() < 0.3):
            yield f"{user[0].upper()}{user[1:]} {text}{chance.choice(['', '.'])}"
        else:
            yield text[0].upper() + text[1:].removesuffix(chance.choice(["", "."]))


def stored():
    """Ordinary rows, so that the heads know how rare the faults are."""
    for name in ("rules/first", "rules/second"):
        rows, labels, _ = labelled_set(name)
        clean = {each["key"] for each in labels["clean"]}
        yield from (Row(1, table, values).prose for table, values in rows if values["key"] in clean)
    for folder in sorted(FITTING.glob("no-duplicates/*")):
        for table in Table:
            for values in json.loads((folder / f"{table.full_name}.json").read_bytes()):
                row = Row(1, table, values)
                yield row.title if len(row.title) % 2 else row.prose
    for name in ("factoids/first", "factoids/second"):
        clean = json.dumps(json.loads((FITTING / name / "labels.json").read_bytes())["clean"])
        items = json.loads((FITTING / name / "extraction.json").read_bytes())["factoids"]
        yield from (each["text"] for each in items if f'"{each.get("messageId")}"' in clean)


def centre(models):
    """The average short fact about a person."""
    files = sorted(FITTING.glob(f"no-duplicates/*/{Table.PROFILE.full_name}.json"))
    titles = [values["title"] for path in files for values in json.loads(path.read_bytes())]
    return models.embed([title for title in titles if len(title.split()) < 7]).mean(0).astype(float).round(3).tolist()


def fit(table, kinds, weights):
    heads = {kind: (kind,) for kind in dict.fromkeys(kinds) if kind != "sound"} | GROUPS
    # Faults of two kinds may look alike, and only the graver is reported, so confusing them costs little.
    return {
        name: logistic(table, truth, SHRINKAGE, np.where(truth, 3, np.where(kinds == "sound", weights, 0.3)))
        for name, members in heads.items()
        for truth in [np.isin(kinds, members)]
    }


if __name__ == "__main__":
    models = loaded_models("small")
    lines = [each for name in ("planted.txt", "hollow.txt", "sound.txt") for each in written(FITTING / "junk" / name)]
    examples = [(kind, line, read(text), 1.5) for kind, line in lines for text in wordings(kind, line)]
    seen = Counter()
    for kind, _, passage, _ in examples:
        seen.update(dict.fromkeys(junk.signs(passage), 1 if kind == "sound" else 3))
    signs = sorted(sign for sign, count in seen.items() if count >= 6 * LEAST_EXAMPLES)
    examples += [("sound", text, read(text), 1) for text in stored() if is_english(read(text))]
    vocabulary = {sign: place for place, sign in enumerate(signs)}
    models.embed([passage.text for _, _, passage, _ in examples])
    table = np.array([junk.features(passage, vocabulary, models) for _, _, passage, _ in examples])
    kinds, weights = np.array([each[0] for each in examples]), np.array([each[3] for each in examples])
    if "--check" in sys.argv:
        held = np.array([zlib.crc32(each[1].encode()) % 5 == 0 for each in examples])
        for name, head in fit(table[~held], kinds[~held], weights[~held]).items():
            flagged = chances(table[held], head) >= junk.LEAST_CHANCE.default
            own, sound = (flagged[np.isin(kinds[held], each)] for each in (GROUPS.get(name, name), "sound"))
            print(f"{name}: found {own.sum()} of {len(own)}, flagged {sound.sum()} of {len(sound)} sound texts")
    else:
        junk.HEADS.save("tests/tools/fit_junk.py", fit(table, kinds, weights), signs=signs, centre=centre(models))
