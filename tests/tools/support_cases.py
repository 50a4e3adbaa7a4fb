"""The invented, model-labelled cases in tests/data/fitting/support, from which rule X6 is fitted.

In a text file, `@` names the user, `<` is the assistant's turn and `>` the user's. Each line below that is a memory:
`+` supported, `c` contradicted, `p` another person's, `n` not asserted or `u` unsupported. A summary follows ` | `.
"""

import json
import re
import tomllib
import zlib
from pathlib import Path
from typing import NamedTuple

from rules.support.judgement import Kind, Said
from rules.text.verbs import third_person

FITTING = Path(__file__).parent.parent / "data" / "fitting"
KINDS = {"+": None, "c": Kind.CONTRADICTED, "p": Kind.OTHER_PERSON, "n": Kind.NOT_ASSERTED, "u": Kind.UNSUPPORTED}


class Case(NamedTuple):
    memory: str
    said: Said
    user: str | None
    kind: Kind | None

    @property
    def is_set_aside(self):
        """The model does not learn from it, so it can show how far to trust the model."""
        return zlib.crc32(self.said.words.encode()) % 9 == 0


def cases_in(path):
    user, before, said = None, "", None
    for line in path.read_text().splitlines():
        mark, text = line[:1], line[2:]
        if mark == "@":
            user = text
        elif mark == "<":
            before = text
        elif mark == ">":
            said, before = Said(text, before), ""
        elif mark in KINDS:
            yield Case(text.replace(" | ", "\n"), said, user, KINDS[mark])


def written_cases():
    """The written cases, and the clean rows of the second rule set."""
    for path in sorted((FITTING / "support").glob("*.txt")):
        yield from cases_in(path)
    clean = {each["key"] for each in json.loads((FITTING / "rules/second/labels.json").read_text())["clean"]}
    rows = [row for path in sorted(FITTING.glob("rules/second/user_*.json")) for row in json.loads(path.read_text())]
    rows = [row for row in rows if row["key"] in clean and row["evidence"]]
    texts = ["\n".join(filter(None, map(row.get, ("title", "summary", "description")))) for row in rows]
    for number, row in enumerate(rows):
        said = Said("\n".join(entry["content"] for entry in row["evidence"]))
        yield Case(texts[number], said, None, None)
        if number % 2:
            yield Case(f"{texts[number]}\n{texts[number - 7].splitlines()[-1]}", said, None, Kind.UNSUPPORTED)


def framed_cases(count, random):
    """Facts put into frames at random."""
    data = tomllib.loads((FITTING / "support/frames.toml").read_text())
    people = re.split(r",\s", data["people"].strip())
    for _ in range(count):
        sort = random.choice(["state", "state", "event"])
        fact, _, rival = random.choice(data[f"{sort}s"].strip().splitlines()).partition(" # ")
        phrase, *memories = fact.split(" | ")
        mark = random.choice("++++ppnnnc")
        frame = random.choice(data[sort][mark].strip().splitlines())
        before, _, words = frame.format(who=random.choice(people), **_forms(phrase)).rpartition(" > ")
        if random.random() < 0.6:
            words = words.replace("I am ", "I'm ")
        if mark == "+" and rival and random.random() < 0.2:
            mark, memories = "c", [rival]
        yield Case(random.choice(memories), Said(words, before), None, KINDS[mark])


def _forms(phrase):
    verb, _, rest = phrase.partition(" ")
    base, _, past = verb.partition("/")
    if verb == "am":
        forms = {"i": "am", "you": "are", "he": "is", "to": "be", "not": "am not"}
    else:
        he = past or ("has" if base == "have" else third_person(base))
        forms = {"i": past or base, "you": base, "he": he, "to": base, "not": f"don't {base}"}
    return {name: f"{form} {rest}".strip() for name, form in forms.items()}
