"""The work of each pattern and reader grows in step with its input. Steps are counted, so no clock is involved."""

import importlib
import inspect
import json
import pkgutil
import random
import re
import sys
from contextlib import suppress
from re import _compiler, _parser

import pytest

import store.conversations
import store.formats
from store.base import pgarray
from store.base.errors import UdmError
from store.conversations.wrapping import own_words
from store.formats.source import Source
from store.formats.tables.csv_cells import CsvSplitter
from tests.files.samples import PROFILE, bring, read, write

# Four times the input may take this many times the steps. Quadratic work takes sixteen.
GROWTH = 6
PIECES = [*" \t\n\r_*-a1,.\"'\\[]<>(){}|#$:", "a ", "- ", "1.", "\n\n", "---\n", "a:\n", "''"]


class Steps:
    """Matches a parsed pattern by backtracking, as `re` does, and counts each attempt."""

    def __init__(self, pattern):
        self.pattern, self.nodes, self.leaves = pattern, _parser.parse(pattern.pattern, pattern.flags), {}

    def of(self, text, *, anywhere):
        self.text, self.count, start = text, 0, 0
        while start <= (len(text) if anywhere else 0):
            start = max(start + 1, next(self.ends(self.nodes.data, 0, start), 0))
        return self.count

    def ends(self, nodes, index, at):
        if index == len(nodes):
            yield at
            return
        for end in self.node(nodes[index], at):
            yield from self.ends(nodes, index + 1, end)

    def node(self, node, at):
        self.count += 1
        kind, about = node[0].name, node[1]
        if kind in ("SUBPATTERN", "BRANCH"):
            for choice in about[1] if kind == "BRANCH" else about[-1:]:
                yield from self.ends(choice.data, 0, at)
        elif kind.endswith("REPEAT"):
            yield from self.repeat(kind, *about, at)
        elif kind.startswith("ASSERT") and about[0] > 0:
            if (next(self.ends(about[1].data, 0, at), None) is not None) == (kind == "ASSERT"):
                yield at
        elif kind == "GROUPREF":
            yield from [at + 1][: at < len(self.text)]
        else:
            if id(node) not in self.leaves:
                self.leaves[id(node)] = _compiler.compile(_parser.SubPattern(self.nodes.state, [node]))
            yield from [match.end()] if (match := self.leaves[id(node)].match(self.text, at)) else []

    def repeat(self, kind, least, most, body, at, done=0):
        # Any bound makes a repeat constant work. A small one shows that on a short text.
        most = most if most == _parser.MAXREPEAT else min(most, max(least, 4))
        if kind == "POSSESSIVE_REPEAT":
            yield from [
                end for end in [next(self.repeat("MAX_REPEAT", least, most, body, at), None)] if end is not None
            ]
            return
        if kind == "MIN_REPEAT" and done >= least:
            yield at
        for end in self.ends(body.data, 0, at) if done < most else ():
            if end > at:
                yield from self.repeat(kind, least, most, body, end, done + 1)
        if kind == "MAX_REPEAT" and done >= least:
            yield at


def worst_growth(pattern, *, anywhere):
    """Over runs of one piece, after a start. Both come from the pattern's own words and marks, or from PIECES."""
    written = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode()
    own = re.findall(r"[\w<!=-]{2,}:?|\[\w+=", re.sub(r"\\[a-zA-Z]|\?P<\w+>|\{[\d,]+\}", " ", written))
    chance, steps = random.Random(written), Steps(pattern)
    runs = [("", piece) for piece in {*PIECES, *own[:10]}]
    runs += [(chance.choice([*own, *PIECES]), chance.choice([*own, *PIECES])) for _ in range(30)]

    def count(start, piece, times):
        text = f"{start}{piece * times}\0"
        return steps.of(text if isinstance(pattern.pattern, str) else text.encode(), anywhere=anywhere)

    return max((count(*run, 48) / count(*run, 12), run) for run in runs)


def patterns():
    """Each with whether it is tried at every place of a text, or at one."""
    names = (
        each.name
        for room in (store.formats, store.conversations)
        for each in pkgutil.walk_packages(room.__path__, f"{room.__name__}.")
    )
    for module in (pgarray, *map(importlib.import_module, names)):
        source = inspect.getsource(module)
        for name, value in vars(module).items():
            if isinstance(value, re.Pattern):
                anywhere = bool(re.search(rf"\b{name}\.(search|findall|finditer|sub|split)\(", source))
                yield pytest.param(value, anywhere, id=f"{module.__name__.rpartition('.')[2]}.{name}")
    yield pytest.param(CsvSplitter(Source("", ""), ",", padded=True)._cell, False, id="a CSV cell")


@pytest.mark.parametrize(("pattern", "anywhere"), list(patterns()))
def test_patterns(pattern, anywhere):
    growth, run = worst_growth(pattern, anywhere=anywhere)
    assert growth < GROWTH, run


@pytest.mark.parametrize("written", [r"\s*x", r"_+_+x", r"<!--.*?-->"])
def test_the_count_shows_a_quadratic_pattern(written):
    assert worst_growth(re.compile(written), anywhere=True)[0] > GROWTH


def calls(work, *arguments):
    count = 0

    def step(*_):
        nonlocal count
        count += 1

    sys.setprofile(step)
    try:
        with suppress(UdmError):
            work(*arguments)
    finally:
        sys.setprofile(None)
    return count


def each(template, count, between=""):
    return between.join(template.replace("@", str(number)) for number in range(count))


def chain(count):
    said = {"author": {"role": "user"}, "content": {"parts": ["Hi"]}}
    nodes = {str(number): {"parent": str(number - 1), "message": said} for number in range(count)}
    return json.dumps([{"id": "c", "current_node": str(count - 1), "mapping": nodes}])


FILES = {
    "profile.csv": lambda n: "key,title,tags\n" + each('k@,"a\n""b""",{x}\n', n),
    "wide.csv": lambda n: f"key,title,{each('c@', n, ',')}\na,b,{each('@', n, ',')}",
    "schedule.json": lambda n: "[" + each('{"key": "k@", "starts_at": "25/03/2026", "c@": 1}', n, ",") + "]",
    "dump.sql": lambda n: (
        f"{'/* ' * n}{'*/' * n} INSERT INTO {PROFILE} (key, tags) VALUES " + each("('@', ARRAY['a'])", n, ",")
    ),
    "mem0.json": lambda n: "[" + each('{"id": "@", "memory": "Same"}', n, ",") + "]",
    "mem0.md": lambda n: each("---\nid: @\n---\nSwims\n", n),
    "memory.jsonl": lambda n: '{"type": "entity", "name": "N", "observations": [' + each('"Same"', n, ",") + "]}",
    "MEMORY.md": lambda n: each("# H@\n<!-- c -->\n- a:\n  - b\n\n| a |\n|-|\n| b |\n\n", n),
    "USER.md": lambda n: "<!-- observed: YYYY-MM-DD -->\n" + each("- a@\n", n),
    "2027-01-01.md": lambda n: each("> a\nb\n", n) + each("[a@]: <!-- \n", n),
    "memories/USER.md": lambda n: each("Entry @", n, "\n§\n"),
    "memory/MEMORY.md": lambda n: each("- [a](a@.md)\n", n),
    "list.txt": lambda n: each("Keeps @ hives\n", n),
    "conversations.json": chain,
    "log.jsonl": lambda n: each('{"type": "message", "message": {"role": "user", "content": "[@]"}}\n', n),
}


@pytest.mark.parametrize("name", FILES)
def test_readers(tmp_path, name):
    assert read(write(tmp_path, name, FILES[name](2))).files
    small, large = (calls(read, write(tmp_path, name, FILES[name](count))) for count in (100, 400))
    assert large < GROWTH * small


@pytest.mark.parametrize(
    "piece", ["[Quoting ", "<memory-context>", "A (untrusted):\n", "A (untrusted):\n```\n", "[Audio]\n"]
)
def test_the_users_own_words(piece):
    assert calls(own_words, piece * 800) < GROWTH * calls(own_words, piece * 200)


def test_importing_a_changed_file_again(make_workspace, tmp_path):
    def again(count):
        bring(
            workspace := make_workspace(), write(tmp_path, "MEMORY.md", each("# H@\n- Same\n- Keeps @ hives\n", count))
        )
        return calls(bring, workspace, write(tmp_path, "MEMORY.md", each("# H@\n- Same\n- Keeps @ old hives\n", count)))

    assert again(80) < GROWTH * again(20)
