"""Score X2, X9 to X11 and 9.3 on tests/data/held-out/junk.txt: python -m tests.tools.score_junk [none|small]"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from rules.base.settings import Settings
from rules.engine.registry import all_rules
from rules.workspace import Workspace
from store.db.store import Store
from store.model.provenance import Origin
from store.model.rows import Row
from tests.support import HELD_OUT, NOW, ZONE, profile
from tests.tools.fit_junk import written
from tests.tools.fitting import loaded_models

if __name__ == "__main__":
    tier, cases = (sys.argv[1:] or ["small"])[0], list(written(HELD_OUT / "junk.txt"))
    totals = Counter(label for label, _ in cases)
    rules = [all_rules()[label] for label in totals if label != "sound"]
    with tempfile.TemporaryDirectory() as folder:
        store = Store.create(Path(folder) / "empty.db")
        with Workspace(store, Settings(models=tier, now=NOW, timezone=ZONE), print) as workspace:
            context = workspace.context
            context.models = loaded_models(tier)
            for format in ("mem0", "markdown"):
                own, flagged = Counter(), Counter()
                for number, (label, text) in enumerate(cases):
                    row = Row(number, *profile("row", text), Origin(format=format))
                    found = {rule.id for rule in rules if rule.finds(row, context)}
                    own[label] += label in found
                    flagged[label] += bool(found)
                for label, total in totals.items():
                    print(f"{format} {label}: of {total}, {own[label]} by that rule and {flagged[label]} by any")
            context.cache.erase()
