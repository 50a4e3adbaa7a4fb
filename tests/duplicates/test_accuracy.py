"""The weights were fitted on these sets, so this guards against regressions and measures nothing."""

import pytest

from rules.duplicates.suggestions import suggestions
from tests.duplicates.labelled import labelled_rows, scores
from tests.support import DATA


@pytest.mark.parametrize(
    ("tier", "name", "least_f1", "most_look_alikes"),
    [
        ("none", "duplicates", 0.55, 0.05),
        ("small", "duplicates", 0.85, 0.05),
        ("small", "duplicates-second", 0.78, 0.1),
        ("full", "duplicates-sixth", 0.85, 0.08),
    ],
)
def test_labelled_sets(store_of, tier, name, least_f1, most_look_alikes):
    found = suggestions(store_of(*labelled_rows(DATA / name), models=tier))
    figures = scores(found.groups, DATA / name)
    assert found.models == tier
    assert figures["f1"] >= least_f1
    assert figures["look_alikes"] <= most_look_alikes
