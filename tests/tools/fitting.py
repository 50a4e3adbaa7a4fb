"""What the fitting scripts share."""

from functools import cache

import numpy as np

from rules.base.settings import Settings
from rules.models.models import Models
from store.db.cache import Cache, cache_root


@cache
def loaded_models(tier):
    models = Models(Settings(models=tier), Cache(cache_root() / "stores" / "fitting"), print)
    models.load()
    assert models.tier == tier
    return models


def chances(table, weights):
    return 1 / (1 + np.exp(-table @ weights))


def logistic(table, truth, shrinkage, counts=1.0):
    """Logistic regression by Newton's method. The first column is the constant, which is hardly shrunk."""
    pull = shrinkage * np.diag([0.001, *np.ones(table.shape[1] - 1)])
    weights = np.zeros(table.shape[1])
    for _ in range(30):
        found = chances(table, weights)
        curvature = (table.T * (counts * found * (1 - found))) @ table + pull
        weights -= (step := np.linalg.solve(curvature, table.T @ (counts * (found - truth)) + pull @ weights))
        if np.abs(step).max() < 1e-4:
            break
    return weights
