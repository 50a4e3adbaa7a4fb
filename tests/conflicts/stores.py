"""Small stores whose rows cite dated turns."""

import json

from tests.support import cite


def write_log(folder, name, day, *turns):
    """The user's turns stand on lines 2, 3 and so on, a minute apart. Returns an evidence list for each."""
    lines = [{"type": "session", "version": 3, "id": name, "timestamp": f"{day}T09:00:00Z"}]
    for minute, text in enumerate(turns):
        message = {"role": "user", "content": text}
        lines.append(
            {"type": "message", "timestamp": f"{day}T{9 + minute // 60:02}:{minute % 60:02}:00Z", "message": message}
        )
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return [[cite(text, line, name)] for line, text in enumerate(turns, 2)]
