#!/usr/bin/env python3
"""Score an installed udm-tui on labelled data, through its command line alone.

    score.py rules|duplicates|factoids FOLDER [udm-tui options]
    score.py evidence|sources|search FOLDER      a folder of LoCoMo speakers
    score.py recall FOLDER                       holds cases/ and required_facts.json
    score.py support FOLDER                      holds labelled pairs of a memory and a message, as JSONL

Prints the misses, then one line of JSON. UDM_TUI names the program.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

MECHANICAL = frozenset(
    ["1.1", "1.2", "1.3", "1.4", "1.5", "1.6", "2.4", "5.2", "5.4", "5.5", "6.1", "6.2", "6.4", "6.5", "8.1", "9.1"]
)
Scores = dict[str, float]


def udm(*args: object) -> str:
    command = [os.environ.get("UDM_TUI", "udm-tui"), *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise SystemExit(f"udm-tui {args[0]} exited {done.returncode}: {done.stderr.strip()[-160:]}")
    return done.stdout


def udm_json(*args: object) -> Any:
    return json.loads(udm(*args, "--format", "json"))


def load(folder: Path, scratch: Path, pattern: str = "user_*.json") -> tuple[Path, Any]:
    """Import a folder's data into a new store; return the store and the folder's labels."""
    store = scratch / f"{folder.name}.db"
    udm("import", store, *sorted(folder.glob(pattern)))
    return store, json.loads((folder / "labels.json").read_text())


def share(outcomes: Iterable[float]) -> float:
    values = list(outcomes)
    return round(sum(values) / len(values), 3) if values else 0.0


def rules(folder: Path, scratch: Path, options: list[str]) -> Scores:
    store, labels = load(folder, scratch)
    clock = ["--now", labels["now"], "--timezone", labels["timezone"]]
    audit = udm_json("--readonly", store, "--sessions", folder / "sessions", *clock, *options)
    print("models used:", audit["models"])
    flagged = {(r["id"], f["key"]) for r in audit["rules"] for f in r["findings"]}
    wanted = [v for v in labels["violations"] if not v["why"].startswith("Consequence:")]
    labelled_rules = {v["rule"] for v in wanted}
    caught: dict[bool, list[bool]] = defaultdict(list)
    for v in wanted:
        hit = any((v["rule"], key) in flagged for key in (v["key"], v.get("other_key", v["key"])))
        caught[v["rule"] in MECHANICAL].append(hit)
        if not hit:
            print(f"missed {v['rule']} {v['key']!r}: {v['why']}")
    clean = {c["key"] for c in labels["clean"]} - {v.get("other_key") for v in labels["violations"]}
    alarms = {(rule, key) for rule, key in flagged if key in clean and rule in labelled_rules}
    for rule, key in sorted(pair for pair in flagged if pair[1] in clean and pair not in alarms):
        print(f"unlabelled rule, judge by eye: {rule} {key!r}")
    near = {(n["rule"], n["key"]) for n in labels["near_misses"]}
    for rule, key in sorted(alarms | (near & flagged)):
        print(f"false alarm {rule} {key!r}")
    return {
        "mechanical_recall": share(caught[True]),
        "judgement_recall": share(caught[False]),
        "clean_rows_flagged": round(len({key for _, key in alarms}) / len(clean), 3),
        "near_misses_flagged": share(n in flagged for n in near),
    }


def duplicates(folder: Path, scratch: Path, options: list[str]) -> Scores:
    def pairs(groups: Iterable[Iterable[str]]) -> set[tuple[str, str]]:
        return {pair for keys in groups for pair in combinations(sorted(keys), 2)}

    store, labels = load(folder, scratch)
    found = udm_json("duplicates", store, *options)
    print("models used:", found["models"])
    offered = pairs((row["key"] for row in g["rows"]) for g in found["groups"])
    true = pairs(g["keys"] for g in labels["duplicates"])
    for pair in sorted(true ^ offered):
        print("missed" if pair in true else "false alarm", *pair)
    return {
        "precision": share(pair in true for pair in offered),
        "recall": share(pair in offered for pair in true),
        "f1": round(2 * len(true & offered) / (len(true) + len(offered)), 3),
        "look_alikes_offered": share(pair in offered for pair in pairs(g["keys"] for g in labels["distinct"])),
    }


def factoids(folder: Path, scratch: Path, options: list[str]) -> Scores:
    store, labels = load(folder, scratch, "extraction.json")
    lists = ["--nickname", labels["nickname"], "--categories", ",".join(labels["categories"])]
    proposals = udm_json("inbox", store, *lists, *options)["proposals"]
    flagged = {(f["rule"], p["original"]["messageId"]) for p in proposals for f in p["findings"]}
    wanted = {(v["rule"], v["messageId"]) for v in labels["violations"]}
    labelled_rules = {rule for rule, _ in wanted}
    alarms = {(rule, item) for rule, item in flagged if item in labels["clean"] and rule in labelled_rules}
    for pair in sorted((wanted - flagged) | alarms):
        print("missed" if pair in wanted else "false alarm", *pair)
    return {
        "recall": share(pair in flagged for pair in wanted),
        "clean_flagged": round(len({item for _, item in alarms}) / len(labels["clean"]), 3),
    }


def evidence(folder: Path, scratch: Path, options: list[str]) -> Scores:
    """Rule 6.4 should flag exactly the rows that quote the other speaker."""
    scores: Scores = {"misattributed": 0, "missed": 0, "false_alarms": 0}
    for speaker in sorted(folder.iterdir()):
        store, labels = load(speaker, scratch)
        audit = udm_json("--readonly", store, "--sessions", speaker / "sessions", "--models", "none", *options)
        flagged = {f["key"] for r in audit["rules"] if r["id"] == "6.4" for f in r["findings"]}
        wanted = set(labels["quotes_the_other_speaker"])
        for key in sorted(flagged ^ wanted):
            print("missed" if key in wanted else "false alarm", speaker.name, key)
        scores["misattributed"] += len(wanted)
        scores["missed"] += len(wanted - flagged)
        scores["false_alarms"] += len(flagged - wanted)
    return scores


def sources(folder: Path, scratch: Path, options: list[str]) -> Scores:
    """Each store loses its evidence, and gains every second row of a speaker from another conversation, renamed."""
    file, speakers = "user_model_profile_as_items.json", sorted(folder.iterdir())
    names = {each: each.name.partition("-")[2].title() for each in speakers}
    counts: Scores = defaultdict(int)
    for speaker, stranger in zip(speakers, speakers[2:] + speakers[:2], strict=True):
        skipped = json.loads((speaker / "labels.json").read_text())["quotes_the_other_speaker"]
        rows = [row for row in json.loads((speaker / file).read_text()) if row["key"] not in skipped]
        cited = {row["key"]: [entry["source"] for entry in row["evidence"]] for row in rows}
        for row in json.loads((stranger / file).read_text())[::2]:
            title = row["title"].replace(names[stranger], names[speaker])
            rows.append(row | {"key": f"strange_{row['key']}", "title": title})
        (export := scratch / speaker.name).mkdir()
        (export / file).write_text(json.dumps([row | {"evidence": []} for row in rows]))
        udm("import", store := export / "s.db", export / file)
        audit = udm_json(
            "--readonly", store, "--sessions", speaker / "sessions", "--nickname", names[speaker], *options
        )
        found = {f["key"]: f for r in audit["rules"] if r["id"] == "6.1" for f in r["findings"]}
        for row in rows:
            key, outcome = row["key"], "none"
            if offer := re.search(r"line (\d+) of “(.+)”", found[key]["fix"]):
                is_cited = any(each.endswith(f"/{offer[2]}.jsonl#L{offer[1]}") for each in cited.get(key, ()))
                outcome = "labelled_turn" if is_cited else "another_turn"
            counts[f"{'own' if key in cited else 'strange'}_{outcome}"] += 1
            if outcome != ("labelled_turn" if key in cited else "none"):
                print(outcome, key, repr(row["title"]), found[key]["message"])
    return counts


def search(folder: Path, scratch: Path, options: list[str]) -> Scores:
    answered = []
    for speaker in sorted(folder.iterdir()):
        store, labels = load(speaker, scratch)
        queries = scratch / "queries.txt"
        queries.write_text("".join(" ".join(q["question"].split()) + "\n" for q in labels["questions"]))
        replies = udm("search", store, "--queries", queries, "--limit", 10, "--format", "json", *options)
        for question, reply in zip(labels["questions"], replies.strip().split("\n"), strict=True):
            top = {hit["key"] for hit in json.loads(reply)["hits"][:10]}
            answered.append(all(top.intersection(any_of) for any_of in question["needs"]))
    return {"questions": len(answered), "all_needed_in_top_10": share(answered)}


def recall(folder: Path, scratch: Path, options: list[str]) -> Scores:
    """Each case is mixed with three others' conversations and loses its criteria, so the question has to lead."""
    import yaml

    facts = json.loads((folder / "required_facts.json").read_text())
    cases = [yaml.safe_load(path.read_text()) for path in sorted((folder / "cases").rglob("*.yaml"))]
    turns = {}
    for n, case in enumerate(cases):
        mixed = [h for step in (0, 7, 14, 21) for h in cases[(n + step) % len(cases)]["conversation_histories"]]
        mixed.sort(key=lambda h: str(h["timestamp"]))
        histories = [h | {"conversation_id": f"conversation_{i}"} for i, h in enumerate(mixed)]
        blank = dict.fromkeys(("title", "description", "evaluation_criteria", "expected_behavior"), "withheld")
        (scratch / f"{n:02}.yaml").write_text(yaml.safe_dump(case | blank | {"conversation_histories": histories}))
        turns[case["test_id"]] = {str(m["content"]).strip() for h in mixed for m in h["messages"]}
    results = {c["id"]: c["hits"] for c in udm_json("recall", "--cases", scratch, "--unmask", *options)["cases"]}
    layers: dict[str, list[float]] = defaultdict(list)
    for name, gold in facts.items():
        hits = [hit["text"].strip() for hit in results.get(name, [])[:20]]
        text = " ".join(hit for hit in hits if hit in turns[name]).lower()
        layers[name.split("_")[0]].append(share(fact.lower() in text for fact in gold["required_facts"]))
    return {layer: share(values) for layer, values in layers.items()}


def support(folder: Path, scratch: Path, options: list[str]) -> Scores:
    """Each memory cites a message that the user really wrote. Rule X6 or 3.3 should flag the unsupported ones."""
    speakers = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl")):
        for item in map(json.loads, path.read_text().splitlines()):
            speakers[item.get("name")].append(item)
    flagged: dict[str, list[bool]] = defaultdict(list)
    for number, (name, items) in enumerate(speakers.items()):
        source, rows = scratch / str(number), []
        (source / "sessions").mkdir(parents=True)
        for n, item in enumerate(items):
            stamp = {"id": f"s{n}", "timestamp": "2026-01-12T20:05:00Z"}
            turn = {"type": "message", "message": {"role": "user", "content": item["message"]}}
            lines = ({"type": "session", "version": 3} | stamp, turn | stamp)
            (source / f"sessions/s{n}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
            cited = {"source": f"file:/root/.openclaw/agents/main/sessions/s{n}.jsonl#L2", "content": item["message"]}
            rows.append(
                {"key": f"memory_{n}", "title": item["memory"], "summary": None, "tags": [], "evidence": [cited]}
            )
        (source / "user_model_profile_as_items.json").write_text(json.dumps(rows))
        udm("import", source / "s.db", source)
        audit = udm_json("--readonly", source / "s.db", *(["--nickname", name] if name else []), *options)
        keys = {f["key"] for r in audit["rules"] if r["id"] in ("X6", "3.3") for f in r["findings"]}
        for n, item in enumerate(items):
            flagged[item["label"]].append(hit := f"memory_{n}" in keys)
            if hit != (item["label"] == "unsupported"):
                print(
                    "false alarm" if hit else "missed", item["kind"], repr(item["memory"]), repr(item["message"][:90])
                )
    return {"unsupported_flagged": share(flagged["unsupported"]), "supported_flagged": share(flagged["supported"])}


SCORERS: dict[str, Callable[[Path, Path, list[str]], Scores]] = {
    scorer.__name__: scorer for scorer in (rules, duplicates, factoids, evidence, sources, search, recall, support)
}


def score(kind: str, folder: Path, *options: str) -> Scores:
    with tempfile.TemporaryDirectory() as scratch:
        return SCORERS[kind](folder.resolve(), Path(scratch), list(options))


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in SCORERS:
        raise SystemExit(__doc__)
    print(json.dumps(score(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:])))
