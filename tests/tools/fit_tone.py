"""Fit rule 3.3's weights: python -m tests.tools.fit_tone [--check]

It writes rules/checks/tone.json, from tests/data/fitting/tone and the rows of the two tuned rule sets that pass 3.3.
With --check it writes nothing, and scores each fifth of the quotes with weights fitted on the rest.
"""

import sys
import zlib

import numpy as np

from rules.checks import tone
from rules.text.words import read
from store.model.provenance import OWN_FORMAT, Origin
from store.model.rows import Row
from tests.rules.casebook import labelled_set
from tests.support import FITTING
from tests.tools.fitting import chances, loaded_models, logistic

SHRINKAGE = 0.02
FOLDS = 5


def examples():
    """What was said, what was written, and its fault or "none"."""
    earlier = []
    for line in (FITTING / "tone" / "summaries.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            fault = line.strip("[]")
        elif line and not line.startswith("#"):
            said, faithful, other = map(read, line.split(" | "))
            yield from ((said, faithful, "none"), (said, other, fault))
            # A summary of something else is wrong, but not in its tone.
            if len(earlier) % 2:
                yield said, earlier[-1], "none"
            earlier.append(faithful)
    for name in ("rules/first", "rules/second"):
        rows, labels, _ = labelled_set(name)
        faulty = {each["key"] for each in labels["violations"] if each["rule"] in ("3.3", "6.3", "6.4", "6.6", "9.3")}
        for table, values in rows:
            if values["key"] not in faulty and (
                pair := tone.compared(Row(1, table, values, Origin(format=OWN_FORMAT)))
            ):
                yield *pair, "none"


def fit(table, faults):
    return np.array([logistic(table, faults == fault, SHRINKAGE) for fault in tone.FAULTS])


if __name__ == "__main__":
    models, everything = loaded_models("small"), list(examples())
    weighed = [each for each in everything if tone.is_reworded(*each[:2])]
    answers = [tone.entailment_of(said, written, models) for said, written, _ in weighed]
    table = np.array([tone.features(*each[:2], answer, models) for each, answer in zip(weighed, answers, strict=True)])
    faults = np.array([fault for *_, fault in weighed])
    if "--check" in sys.argv:
        folds = np.array([zlib.crc32(said.text.encode()) % FOLDS for said, *_ in weighed])
        found = np.zeros((len(table), len(tone.FAULTS)))
        for fold in range(FOLDS):
            found[folds == fold] = chances(table[folds == fold], fit(table[folds != fold], faults[folds != fold]).T)
        flagged = (found.max(axis=1) >= tone.LEAST_CHANCE.default) & (np.array(answers)[:, 1] < 0.5)
        named = flagged & (np.array(list(tone.FAULTS))[found.argmax(axis=1)] == faults)
        sound = sum(fault == "none" for *_, fault in everything)
        print(f"found {flagged[faults != 'none'].sum()} of {len(everything) - sound}, {named.sum()} as the right fault")
        print(f"flagged {flagged[faults == 'none'].sum()} of {sound} sound summaries")
    else:
        tone.HEADS.save("tests/tools/fit_tone.py", dict(zip(tone.FAULTS, fit(table, faults), strict=True)))
