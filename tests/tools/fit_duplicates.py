"""Fit the duplicate score's weights: python -m tests.tools.fit_duplicates [--check]

It writes rules/duplicates/judging/weights.json. With --check it writes nothing, and
scores each set with weights fitted on the others.
"""

import json
import sys
import tempfile
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from rules.base.settings import Settings
from rules.duplicates.candidates.survey import survey
from rules.duplicates.judging import judge
from rules.duplicates.judging.closeness import NO_NEIGHBOURS
from rules.duplicates.judging.guards import objection
from rules.duplicates.judging.judge import Judge
from rules.duplicates.links import Wording, own_wording
from rules.inbox.suggestions import suggestions
from rules.workspace import Workspace
from store.base.progress import Progress
from store.db.store import Store
from tests.duplicates.labelled import labelled_pairs, labelled_rows, pairs_of, scores, sure_groups
from tests.support import FITTING, fill
from tests.tools.fitting import loaded_models, logistic

SETS = [
    "duplicates/summaries-1",
    "duplicates/summaries-2",
    "duplicates/summaries-3",
    "duplicates/named-sentences",
    "duplicates/close-look-alikes",
    "duplicates/titles",
    "duplicates/long-sentences",
]
# The sets above are half duplicates, and real stores are not. These have none.
ORDINARY = [
    "rules/first",
    "rules/second",
    "no-duplicates/full-rows",
    "no-duplicates/summaries",
    "no-duplicates/titles",
    "no-duplicates/named-sentences",
    "no-duplicates/long-sentences",
]
TIERS = ("none", "small", "full")
# How hard weights are pulled towards zero, and how much more a true pair counts than a false one.
SHRINKAGE = {"none": 0.3, "quick": 1.2, "small": 1.2, "full": 0.08}
ALONE_SHARE = 0.15
TRUE_PAIR_WEIGHT = {"none": 1.0, "small": 1.8, "full": 1.3}
# How much more a pair from an ordinary store counts.
ORDINARY_WEIGHT = {"none": 1.0, "small": 2.0, "full": 2.0}
# More of these can only speak against a merge, and more of any other only for it, whatever a small sample suggests.
AGAINST = {
    *("other_numbers", "other_names", "swap", "one_negative", "one_intended", "one_dated", "event_and_trait"),
    *("across_tables", "one_word", "no_summaries", "long_sentences", "long_rows", "other_subject", "swap_distance"),
    *("dense_topic", "most_contradicted", "contradicted"),
}


@contextmanager
def opened(name, tier):
    with tempfile.TemporaryDirectory() as folder:
        store = Store.create(Path(folder) / "labelled.db")
        fill(store, labelled_rows(FITTING / name))
        with Workspace(store, Settings(models=tier, timezone="UTC"), print) as workspace:
            context = workspace.context
            context.models = loaded_models(tier)
            yield workspace
            context.cache.erase()


def candidates(workspace):
    context = workspace.context
    firsts = [Wording(row, wording, context) for row in workspace.rows() if (wording := own_wording(row, context))]
    return [((own.row.key, other.row.key), *own.paired_with(other)) for own in firsts for other in own.candidates()]


@cache
def measured(name):
    """For each candidate pair that no guard objects to: its features by tier, its truth, and how much it counts."""
    true = labelled_pairs(FITTING / name, "duplicates") if name in SETS else set()
    found = {stage: [] for stage in SHRINKAGE}
    for tier in TIERS:
        with opened(name, tier) as workspace:
            judge = Judge(workspace.context)
            for keys, pair, usual_pair in workspace.audit.reading(partial(candidates, workspace), survey):
                if objection(pair) or (tier != "none" and not judge.reads_meaning(pair)):
                    continue
                is_true = tuple(sorted(keys)) in true
                worth = TRUE_PAIR_WEIGHT[tier] if is_true else ORDINARY_WEIGHT[tier] if name in ORDINARY else 1
                # Each pair is also seen as in a store of its own, so that the score holds in a store of a few rows.
                for company, count in ((usual_pair, 1 - ALONE_SHARE), ((NO_NEIGHBOURS, NO_NEIGHBOURS), ALONE_SHARE)):
                    features = {}
                    for stage, more in judge.stages(pair, company, Progress()):
                        features = features | more()
                        if stage == tier or (stage, tier) == ("quick", "small"):
                            found[stage].append((features, is_true, count * worth))
    return found


def regress(found, shrinkage):
    """A feature whose weight takes the wrong sign is dropped."""
    names = list(found[0][0])
    truth, counts = np.array([each[1:] for each in found], dtype=float).T
    while True:
        table = np.array([[1, *(features[name] for name in names)] for features, *_ in found], dtype=float)
        weights = logistic(table, truth, shrinkage, counts)
        signed = {name: -weight if name in AGAINST else weight for name, weight in zip(names, weights[1:], strict=True)}
        if min(signed.values()) >= 0:
            return dict(zip(["bias", *names], weights.round(3).tolist(), strict=True))
        names.remove(min(signed, key=signed.get))


def fit(names):
    return {
        stage: regress([each for name in names for each in measured(name)[stage]], shrinkage)
        for stage, shrinkage in SHRINKAGE.items()
    }


def check():
    for name in SETS + ORDINARY:
        weights = fit([other for other in SETS + ORDINARY if other != name])
        for tier in TIERS:
            with opened(name, tier) as workspace, patch.object(judge, "fitted_weights", return_value=weights):
                groups = suggestions(workspace).groups
            true = labelled_pairs(FITTING / name, "duplicates") if name in SETS else set()
            reported = pairs_of([row.key for row in group.rows] for group in sure_groups(groups))
            figures = scores(groups, FITTING / name) if name in SETS else {}
            print(
                f"{name:30} {tier:6}",
                *(f"{label} {value:.2f}" for label, value in figures.items()),
                f"groups {len(groups)}, sure pairs {len(reported)}, of them wrong {len(reported - true)}",
                flush=True,
            )


if __name__ == "__main__":
    if "--check" in sys.argv:
        check()
    else:
        fitted = {
            "written_by": "tests/tools/fit_duplicates.py",
            "fitted_on": SETS + ORDINARY,
            "weights": fit(SETS + ORDINARY),
        }
        judge.WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")
