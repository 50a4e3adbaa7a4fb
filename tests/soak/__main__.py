"""Kills every kind of write, and feeds every reader damaged input: `make soak`. Exits 1 if anything went wrong."""

import argparse
import gc
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context

from tests import postgres
from tests.soak import audits, compile_statements_once, damage, run, writes

# The shares of the kills. A worker takes seconds to start, where a write takes a fraction of one.
OF_AUDITS, OF_WORKERS = 0.05, 0.01


def shared_out(module, names, total, given):
    """A name that is given twice gets twice as many."""
    shares = Counter(islice(cycle(names), total))
    return [(module.__name__, name, times, given.seed) for name, times in shares.items() if given.only in name]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--kills", type=int, default=2000)
    parser.add_argument("--inputs", type=int, default=20_000)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--only", default="", help="the kinds whose name holds this")
    given = parser.parse_args()
    of_audits, of_workers, wrong = round(given.kills * OF_AUDITS), round(given.kills * OF_WORKERS), 0
    kills = [
        *shared_out(writes, writes.KINDS, given.kills - of_audits - of_workers, given),
        *shared_out(audits, [audits.ALONE], of_audits, given),
        *shared_out(audits, audits.WITH_A_WORKER, of_workers, given),
    ]
    if any(name in writes.WITH_POSTGRES for _, name, _, _ in kills):
        postgres.server(postgres.find_binaries() or sys.exit("Killing a pull or a push needs Postgres's initdb."))
    # The processes are forks of this one, so what is loaded here is loaded once.
    compile_statements_once()
    run((audits.__name__, audits.ALONE, 0, given.seed))
    gc.freeze()
    gc.set_threshold(100_000)
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        for title, jobs in {"Kills": kills, "Inputs": shared_out(damage, damage.SHARES, given.inputs, given)}.items():
            total = Counter()
            for name, counts, faults in pool.map(run, jobs):
                # One of each kind, which the end of its traceback tells.
                kinds = {each.rpartition("  File ")[2].partition("\n")[0]: each for each in faults}.values()
                print(f"  {name}: {dict(counts)}", *(f"    WRONG: {each}" for each in kinds), sep="\n", flush=True)
                total += counts
                wrong += len(faults)
            print(f"{title}: {total.total():,} {dict(total)}")
    print(f"{wrong} went wrong, in {sum(os.times()[:4]) / 60:.1f} CPU minutes.")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
