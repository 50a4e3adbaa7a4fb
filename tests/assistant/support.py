"""An invented memory, and the examples of the docs page made to point at it."""

import os
import re
import sys
from pathlib import Path

from store.ledger.changes import Delete
from tests.search.support import KEY, row_id
from tests.support import cite, decide, profile

PROGRAMS = Path(sys.executable).parent
PAGE = Path(__file__).parents[2] / "docs/automation.md"
ROWS = (
    profile("bees", "Keeps two beehives", tags=["hobbies"], evidence=[cite("I keep two beehives")]),
    profile("statin", "Takes 20 mg of atorvastatin", tags=["health"]),
    profile("allotment", "Rents an allotment in Cabra", tags=["hobbies"]),
    profile("honey_price", "Honey price: TBD", "TODO"),
    profile("shop", "Sells honey online", f"The shop's token is {KEY}"),
)


def curated(make_workspace, *more, **settings):
    """A person has deleted the allotment."""
    workspace = make_workspace(*ROWS, *more, **settings)
    decide(workspace, Delete(row_id(workspace, "allotment")))
    return workspace


def examples(heading, folder):
    """The code blocks under a heading, for a memory.db in `folder`."""
    section = PAGE.read_text().partition(f"### {heading}\n")[2].partition("\n#")[0]
    return [each.replace("/path/to", str(folder)) for each in re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)]


def environment():
    return os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
