"""The weights were fitted on these sets, so this guards against regressions and measures nothing."""

import pytest

from rules.inbox.suggestions import suggestions
from tests.duplicates.labelled import labelled_pairs, labelled_rows, pairs_of, scores, sure_groups
from tests.duplicates.test_guards import verdict
from tests.support import FITTING, profile


@pytest.mark.parametrize(
    ("tier", "name", "least_f1", "most_look_alikes"),
    [
        ("none", "duplicates/summaries-1", 0.55, 0.05),
        ("small", "duplicates/summaries-1", 0.85, 0.05),
        ("small", "duplicates/summaries-2", 0.78, 0.1),
        ("full", "duplicates/titles", 0.85, 0.08),
    ],
)
def test_labelled_sets(store_of, tier, name, least_f1, most_look_alikes):
    found = suggestions(store_of(*labelled_rows(FITTING / name), models=tier))
    figures = scores(found.groups, FITTING / name)
    assert found.models == tier
    assert figures["f1"] >= least_f1
    assert figures["look_alikes"] <= most_look_alikes
    sure = pairs_of([row.key for row in group.rows] for group in sure_groups(found.groups))
    assert set() < sure <= labelled_pairs(FITTING / name, "duplicates")


@pytest.mark.parametrize(
    "name", ["rules/first", "rules/second", "no-duplicates/summaries", "no-duplicates/long-sentences"]
)
def test_a_store_without_duplicates_is_left_alone(store_of, name):
    assert suggestions(store_of(*labelled_rows(FITTING / name), models="small")).groups == []


def test_only_a_plausible_pair_is_read_closely(store_of, monkeypatch):
    workspace, asked = store_of(models="small"), set()
    embed = workspace.context.models.embed
    monkeypatch.setattr(workspace.context.models, "embed", lambda texts, *rest: asked.update(texts) or embed(texts))
    bees = profile("bees", "Keeps bees", "Has hives on the allotment.")
    rent = profile("rent", "Rents a flat", "It lies above a bakery.")
    again = profile("hives", "Is a beekeeper", "Keeps hives on the allotment.")
    assert verdict(workspace, bees, rent).kind == "different"
    assert len(asked) == 2
    assert verdict(workspace, bees, again).kind == "duplicate"
    assert "Is a beekeeper" in asked
