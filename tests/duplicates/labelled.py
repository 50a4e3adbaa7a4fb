"""Reading the labelled sets in tests/data."""

import json
from itertools import combinations

from store.model.tables import Table


def labelled_rows(folder):
    files = ((table, folder / f"{table.full_name}.json") for table in Table)
    return [(table, values) for table, path in files if path.exists() for values in json.loads(path.read_text())]


def pairs_of(groups):
    return {pair for keys in groups for pair in combinations(sorted(keys), 2)}


def labelled_pairs(folder, kind):
    return pairs_of(group["keys"] for group in json.loads((folder / "labels.json").read_text())[kind])


def sure_groups(groups):
    """What the audit reports."""
    return [part for group in groups for part in (group.sure_parts if group.is_doubtful else [group])]


def scores(groups, folder):
    """Pairwise figures for groups of rows."""
    offered = pairs_of([row.key for row in group.rows] for group in groups)
    true, look_alikes = labelled_pairs(folder, "duplicates"), labelled_pairs(folder, "distinct")
    return {
        "precision": len(offered & true) / max(len(offered), 1),
        "recall": len(offered & true) / len(true),
        "f1": 2 * len(offered & true) / (len(offered) + len(true)),
        "look_alikes": len(offered & look_alikes) / len(look_alikes),
    }
