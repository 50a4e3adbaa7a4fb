#!/usr/bin/env python3
"""Write a user model of N rows for timing: make_rows.py N FOLDER.

Text is a seeded word chain over the labelled data, so lengths and vocabulary are plausible and the meaning
is not. Every quote stands in a log. One row in fifty rewords an earlier one. Keys start with "mem_".
"""

from __future__ import annotations

import json
import random
import re
import sys
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

DATA = Path(__file__).parents[1] / "data" / "fitting"
PROFILE = "user_model_profile_as_items"
SCHEDULE = "user_model_scheduling_constraints_and_preferences"
HISTORY = "user_data_history"
TAGS = ["health", "work", "family", "finance", "travel", "habits", "home", "food", "pets", "learning", "music", "sport"]
NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
QUOTES_PER_LOG = 200


def word_chain() -> dict[str, list[str]]:
    words: list[str] = []
    sets = ("duplicates/summaries-1", "rules/first")
    for path in sorted(path for name in sets for path in (DATA / name).glob("user_*.json")):
        for row in json.loads(path.read_text()):
            words += " ".join(row.get(f) or "" for f in ("title", "summary", "description")).split()
    chain = defaultdict(list)
    for word, following in pairwise([*words, words[0]]):
        chain[word].append(following)
    return chain


def main(count: int, out: Path) -> None:
    rng, chain = random.Random(1), word_chain()
    starts = list(chain)

    def text(shortest: int, longest: int) -> str:
        words = [rng.choice(starts)]
        for _ in range(rng.randint(shortest, longest) - 1):
            words.append(rng.choice(chain[words[-1]]))
        return " ".join(words)

    tables: dict[str, list[dict[str, Any]]] = {PROFILE: [], SCHEDULE: [], HISTORY: []}
    logs: dict[str, list[dict[str, Any]]] = {}
    keys: set[str] = set()
    for n in range(count):
        title, summary, quote = text(4, 8), text(12, 35), text(8, 20)
        if n % 50 == 49:
            earlier = rng.choice(tables[PROFILE])
            title, summary = earlier["title"], f"{earlier['summary']} {text(1, 2)}"
        key = "_".join(["mem", *re.findall("[a-z]+", title.lower())[:4]])
        while key in keys:
            key += "_" + (re.findall("[a-z]+", text(1, 1).lower()) or ["more"])[0]
        keys.add(key)
        log_id = f"00000000-0000-4000-8000-{n // QUOTES_PER_LOG:012x}"
        log = logs.setdefault(log_id, [{"type": "session", "version": 3, "id": log_id, "timestamp": NOW.isoformat()}])
        message = {"role": "user", "content": [{"type": "text", "text": quote}]}
        log.append({"type": "message", "id": f"{n:08x}", "timestamp": NOW.isoformat(), "message": message})
        source = f"file:/root/.openclaw/agents/main/sessions/{log_id}.jsonl#L{len(log)}"
        row: dict[str, Any] = {"key": key, "evidence": [{"source": source, "content": quote}]}
        described = {"title": title, "summary": summary, "tags": rng.sample(TAGS, 2)}
        if n % 10 == 1:
            start = NOW + timedelta(hours=3 * len(tables[SCHEDULE]))
            times = {"starts_at": start.isoformat(), "ends_at": (start + timedelta(hours=1)).isoformat()}
            tables[SCHEDULE].append(row | described | times | {"timezone": "Europe/Lisbon"})
        elif n % 10 in (2, 3, 4, 5):
            end = NOW - timedelta(hours=2 * len(tables[HISTORY]))
            times = {"start_ts": (end - timedelta(hours=1)).isoformat(), "end_ts": end.isoformat()}
            tables[HISTORY].append(row | times | {"description": summary})
        else:
            tables[PROFILE].append(row | described)
    (out / "sessions").mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        (out / f"{name}.json").write_text(json.dumps(rows))
    for log_id, lines in logs.items():
        (out / "sessions" / f"{log_id}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    main(int(sys.argv[1]), Path(sys.argv[2]))
