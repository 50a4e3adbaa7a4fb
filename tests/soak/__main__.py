"""Kills every kind of write, and feeds every reader damaged input: `make soak`. Exits 1 if anything went wrong."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tests.soak import audits, damage, run, writes

# An audit takes seconds where a write takes a fraction of one.
SHARE_OF_AUDITS = 0.05


def shared_out(module, total, given):
    times = -(-total // len(module.KINDS))
    return [(module.__name__, name, times, given.seed) for name in module.KINDS if times and given.only in name]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--kills", type=int, default=2000)
    parser.add_argument("--inputs", type=int, default=20_000)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--only", default="", help="the kinds whose name holds this")
    given = parser.parse_args()
    of_audits, wrong = round(given.kills * SHARE_OF_AUDITS), 0
    parts = {
        "Kills": shared_out(audits, of_audits, given) + shared_out(writes, given.kills - of_audits, given),
        "Damaged inputs": shared_out(damage, given.inputs, given),
    }
    with ProcessPoolExecutor(mp_context=get_context("spawn"), max_tasks_per_child=1) as pool:
        for title, jobs in parts.items():
            total = Counter()
            for name, counts, faults in pool.map(run, jobs):
                print(f"  {name}: {dict(counts)}", *(f"    WRONG: {each}" for each in faults[:3]), sep="\n", flush=True)
                total += counts
                wrong += len(faults)
            print(f"{title}: {total.total():,} {dict(total)}")
    print(f"{wrong} went wrong.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
