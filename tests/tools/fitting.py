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
    pull = shrinkage * np.array([0.001, *np.ones(table.shape[1] - 1)])
    weights = np.zeros(table.shape[1])
    for _ in range(30):
        found = chances(table, weights)
        slope = table.T @ (counts * (found - truth)) + pull * weights
        weights -= (step := _newton_step(table, counts * found * (1 - found), pull, slope))
        if np.abs(step).max() < 1e-4:
            break
    return weights


def _newton_step(table, spread, pull, slope):
    """By conjugate gradients, since the curvature of a wide table takes minutes to write out."""
    step, left, direction = np.zeros(len(slope)), slope, slope
    while left @ left > 1e-4 * (slope @ slope) and left @ left > 1e-16:
        curved = table.T @ (spread * (table @ direction)) + pull * direction
        length = left @ left / (direction @ curved)
        step, before, left = step + length * direction, left, left - length * curved
        direction = left + left @ left / (before @ before) * direction
    return step
