"""Scores all rules on a week of messages and rows: python -m tests.tools.score_week FILE [udm-tui options]

In the file, `@` gives the user's name, their zone and the time of the audit. `=` begins a conversation at that time,
`>` is the user and `<` the assistant. Any other line is a row, which cites the message above it:

    the rule that should find it, or "clean", or "-" | key | title | summary | tags | quote | start | end

Without a quote it quotes the whole message, and "none" cites nothing. A row with times is history if it has no tags.
A fault is found if its rule, or any rule about truth, reports the row. Any finding on a clean row is a false alarm.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from rules.engine.registry import all_rules
from store.model.tables import Table


def write_export(week, folder):
    """Returns each row's label by key, and the audit's options."""
    labels, tables, logs = {}, defaultdict(list), {}
    for line in week.read_text().splitlines():
        if line.startswith("@"):
            _, user, zone, now = line.split()
            options = ["--now", local(now, zone).isoformat(), "--timezone", zone, "--nickname", user]
        elif line.startswith("="):
            name, began = f"day{len(logs)}", local(line[2:], zone)
            log = logs[name] = [{"type": "session", "version": 3, "id": name, "timestamp": began.isoformat()}]
        elif line.startswith(("<", ">")):
            words, time = line[2:].replace("\\n", "\n"), began + timedelta(minutes=len(log))
            message = {"role": "user" if line[0] == ">" else "assistant", "content": words}
            log.append({"type": "message", "id": f"m{len(log)}", "timestamp": time.isoformat(), "message": message})
        elif line and not line.startswith("#"):
            label, key, title, summary, tags, quote, *times = [*map(str.strip, line.split("|")), "", "", ""][:8]
            cited = {"source": f"file:/sessions/{name}.jsonl#L{len(log)}", "content": quote or words}
            table = Table.PROFILE if not times[0] else Table.SCHEDULE if tags else Table.HISTORY
            row = {"key": key, table.title_column: title, "evidence": [] if quote == "none" else [cited]}
            for column, time in zip(table.time_columns or (), times, strict=False):
                row[column] = local(time, zone).isoformat()
            row |= {"summary": summary or None, "tags": tags.split()} if tags else {}
            tables[table].append(row | ({"timezone": zone} if table is Table.SCHEDULE else {}))
            labels[key] = label
    (folder / "sessions").mkdir()
    for table, rows in tables.items():
        (folder / f"{table.full_name}.json").write_text(json.dumps(rows))
    for name, log in logs.items():
        (folder / "sessions" / f"{name}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in log))
    return labels, options


def local(time, zone):
    return datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(zone))


def main():
    program = Path(sys.executable).with_name("udm-tui")
    with tempfile.TemporaryDirectory() as scratch:
        (labels, options), store = write_export(Path(sys.argv[1]), Path(scratch)), f"{scratch}/week.db"
        subprocess.run([program, "import", store, scratch], check=True, capture_output=True)
        command = [program, "--readonly", store, "--format", "json", *options, *sys.argv[2:]]
        audit = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    found = defaultdict(dict)
    for rule in audit["rules"]:
        for finding in rule["findings"]:
            for row in (finding, *(finding["related"] if all_rules()[rule["id"]].mutual else ())):
                found[row["key"]][rule["id"]] = finding["message"]
    outcomes = defaultdict(list)
    for key, label in labels.items():
        is_found = any(label in (rule, "clean") or all_rules()[rule].about_truth for rule in found[key])
        outcomes[label if label in ("clean", "-") else "faults"].append(is_found)
        is_right = label == "-" or is_found != (label == "clean")
        print("ok   " if is_right else "WRONG", label, key, found[key])
    for name in ("faults", "clean"):
        print(f"{name}: {sum(outcomes[name])} of {len(outcomes[name])} flagged")


if __name__ == "__main__":
    main()
