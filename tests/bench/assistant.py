"""A warm `recall` and `remember`, through the MCP client. Alone: `python -m tests.bench --only assistant`."""

import asyncio
import os
import sys
import time
from statistics import median

from mcp import Client, StdioServerParameters

BASE_ROWS, MOST_RATIO, MOST_MILLISECONDS = 1000, 3, 800
WARMING, CALLS = 3, 15
SUBJECTS = """allergy, dentist appointment, family, flight, gym, knee, landlord, medication, morning coffee, mother,
    passport, piano lessons, savings, school, sleep, swimming, vegetarian food, work meeting"""
VERBS = ("Collects", "Repairs", "Paints")
THINGS = ("old clocks", "model boats", "harmonicas", "kites", "teapots", "typewriters")


async def _timed(arguments):
    """The median seconds of each tool. Every call asks or proposes something new."""
    texts = [f"{verb} {thing}" for verb in VERBS for thing in THINGS]
    calls = {
        "recall": [{"query": f"what about the user's {subject.strip()}?"} for subject in SUBJECTS.split(",")],
        "remember": [{"text": text, "quote": f"I {text.lower().replace('s ', ' ', 1)}"} for text in texts],
    }
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "tui", "serve", *arguments], env=dict(os.environ)
    )
    medians = {}
    async with Client(server) as client:
        for tool, each_call in calls.items():
            seconds = []
            for each in each_call[: WARMING + CALLS]:
                started = time.perf_counter()
                result = await client.call_tool(tool, each)
                seconds.append(time.perf_counter() - started)
                assert not result.is_error, result.content
            medians[tool] = median(seconds[WARMING:])
    return medians


def measure(bench, rows, options, run):
    """The audit and the search index are complete before the server starts."""
    times = {}
    # The large store comes first, since the cache may hold its audit already.
    for size in (rows, BASE_ROWS):
        arguments = [str(bench.store(size)), *options]
        run(sys.executable, "-m", "tui", *arguments, "--readonly")
        run(sys.executable, "-m", "tui", "search", *arguments, "family", "--wait")
        times[size] = asyncio.run(_timed(arguments))
        bench.empty_cache()
    for tool, seconds in times[rows].items():
        what = f"A warm `{tool}`, `{' '.join(options[-2:])}`"
        bench.ratio(what, rows, seconds, times[BASE_ROWS][tool], f"{BASE_ROWS:,} rows'", MOST_RATIO)
        bench.report(what, rows, f"median {seconds * 1000:,.0f} ms", seconds * 1000, MOST_MILLISECONDS, "ms")
