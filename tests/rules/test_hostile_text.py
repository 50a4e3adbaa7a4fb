"""Every pattern in `rules`, and every reader of text, ends without a traceback and in time linear in its input.

They are found by walking the modules, so a new one is covered too. Of the inputs tried at a small size, the slowest is
run at a size where quadratic work takes minutes, under a generous ceiling on CPU time.
"""

import ast
import importlib
import inspect
import pkgutil
import random
import re
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from re import _parser

import pytest

import rules
from rules.text.phrases import Phrases
from rules.text.words import Passage
from tests.support import cite, history, profile, schedule

SHORT, LONG, CEILING = 1000, 120_000, 10
MODULES = [importlib.import_module(each.name) for each in pkgutil.walk_packages(rules.__path__, "rules.")]
SOURCES = {module: inspect.getsource(module) for module in MODULES}
READING = ("rules.text.", "rules.duplicates.reading.", "rules.search.terms", "rules.evidence.matching")
PIECES = [
    *"_ a1A.,-'\n(/:é中\u0301\u0315\u0316ﷺ½\ud800\0²٣",
    "1 ",
    "A ",
    "Aa ",
    "a. ",
    "n't",
    "one ",
    "not ",
    "1/",
    "1.1 ",
]
PIECES += ["3 May ", "8pm ", "mon, ", "every ", "a hundred ", "her ", "$5 ", "last week ", "the 31st ", "9999 ", "..."]


@contextmanager
def ceiling(what):
    def stop(*_):
        raise AssertionError(f"over {CEILING} s of CPU time on {what!r}")

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, CEILING)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def assert_linear(work, attacks, share=1):
    """An attack is a start and a piece to repeat."""

    def cost(attack, length):
        start, piece = attack
        text = start + piece * int(length / len(piece)) + "\0!"
        with ceiling(attack):
            began = time.process_time()
            work(text)
            return time.process_time() - began

    cost(attacks[0], 10)  # Whatever loads on first use.
    cost(max(attacks, key=lambda attack: cost(attack, SHORT * share)), LONG * share)


def held_in(value, depth=0):
    if isinstance(value, re.Pattern):
        yield value
    elif depth < 4 and not inspect.isclass(value):
        is_ours = type(value).__module__.startswith("rules.")
        inside = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
        for each in inside or (getattr(value, "__dict__", {}).values() if is_ours else ()):
            yield from held_in(each, depth + 1)


def patterns():
    """Each with its name, and whether it is only ever tried at one place. Those written into a call count too."""
    everything, found = "\n".join(SOURCES.values()), {}
    for module, source in SOURCES.items():
        for name in re.findall(r"(?m)^(\w+)(?::.*)? = ", source):
            for number, each in enumerate(held_in(getattr(module, name, None))):
                uses = set(re.findall(rf"{name}\.(\w+)\(", source if name[0] == "_" else everything))
                found[each] = f"{module.__name__}.{name}[{number}]", bool(uses) and uses <= {"match", "fullmatch"}
        for call in ast.walk(ast.parse(source)) if "re." in source else ():
            match call:
                case ast.Call(ast.Attribute(ast.Name("re"), use), [ast.Constant(str(written)), _, *_]) if (
                    use != "compile"
                ):
                    found.setdefault(re.compile(written), (f"{module.__name__}:{call.lineno}", "match" in use))
    return found


def sample(nodes, chance, attacks, before=""):
    """Text that a parsed pattern is likely to match. Each unbounded repeat adds its attacks on the way."""
    text = ""
    for node in nodes:
        kind, value = str(node[0]), node[1]
        if kind in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            matches = re._compiler.compile(_parser.SubPattern(_parser.State(), [node])).match
            text += chr(value) if kind == "LITERAL" else chance.choice([*filter(matches, "aA1 _.-,\n'#é中")] or ["a"])
        elif kind == "BRANCH":
            text += chance.choice([sample(each, chance, attacks, before + text) for each in value[1]])
        elif kind in ("SUBPATTERN", "ATOMIC_GROUP"):
            text += sample(value[-1] if kind == "SUBPATTERN" else value, chance, attacks, before + text)
        elif kind.startswith("ASSERT"):
            sample(value[1], chance, attacks, before + text)
        elif kind.endswith("REPEAT"):
            least, most, body = value
            piece = sample(body, chance, attacks, before + text)
            if most > SHORT and piece:
                attacks += [(before + text, piece), ("", before + text + piece), ("", f"{before}{text}{piece} ")]
            text += piece * max(least, chance.randrange(2))
    return text


PATTERNS = patterns()


def test_the_walk_finds_patterns_and_the_attacks_find_quadratic_work(monkeypatch):
    assert len(PATTERNS) > 100
    monkeypatch.setitem(globals(), "CEILING", 0.05)
    monkeypatch.setitem(globals(), "LONG", 12_000)
    with pytest.raises(AssertionError, match="CPU time"):
        test_pattern(re.compile(r"\w+n't"), ("planted", False))


@pytest.mark.parametrize(("pattern", "use"), [pytest.param(*each, id=each[1][0]) for each in PATTERNS.items()])
def test_pattern(pattern, use):
    chance, attacks = random.Random(0), []
    for _ in range(6):
        attacks.append(("", sample(_parser.parse(pattern.pattern, pattern.flags), chance, attacks)[:-1] or " "))
    work = pattern.fullmatch if use[1] else pattern.findall
    assert_linear(work, sorted(set(attacks)))


def test_phrases():
    """All lists are compiled alike, so one with every feature stands for them."""
    phrases = Phrases("^ a? b * # c/d $, e * f")
    assert_linear(
        lambda text: phrases.search(Passage(f"b e {text}", len(text) + 4)),
        [("", each) for each in (*PIECES, "b ", "e ")],
    )


@cache
def whole(text):
    """Shared, so that a reader is not charged again for the readers that it calls."""
    return Passage(text, len(text))


def readers():
    """The public functions and classes that need nothing but text, or a day as well."""
    kinds = {str: str, Passage: whole, date: lambda _: date(2027, 4, 20)}
    for module in MODULES:
        if module.__name__.startswith(READING):
            for name, reader in vars(module).items():
                if (
                    name[0] != "_"
                    and getattr(reader, "__module__", None) == module.__name__
                    and name not in NOT_READERS
                ):
                    needed = [each for each in _parameters(reader) if each.default is each.empty]
                    if needed and all(each.annotation in kinds for each in needed):
                        yield pytest.param(
                            reader, [kinds[each.annotation] for each in needed], id=f"{module.__name__}.{name}"
                        )


def _parameters(reader):
    is_function = inspect.isfunction(inspect.unwrap(reader)) or inspect.isclass(reader)
    return inspect.signature(reader).parameters.values() if is_function else ()


# These take our own lists or a pattern's match, and never a person's text.
NOT_READERS = {"Phrases", "Stems", "figure", "word_list", "word_table", "word_groups", "alternatives"}


@pytest.mark.parametrize(("reader", "makers"), list(readers()))
def test_reader(reader, makers):
    def work(text):
        found = reader(*(make(text) for make in makers))
        return list(found) if isinstance(found, Iterator) else found

    chance = random.Random(1)
    for _ in range(60):
        work("".join(chance.choices(PIECES, k=chance.randrange(12))))
    assert_linear(work, [("", each) for each in PIECES], 0.5)


def test_a_date_time_or_amount_leads_back_to_its_own_words():
    chance = random.Random(2)
    for _ in range(500):
        before = "".join(chance.choices(PIECES, k=chance.randrange(12)))
        passage = Passage(f"{before}; Twenty-One ducks")
        start = passage.figures.rindex("21")
        assert passage.written(start, start + 2) == "Twenty-One", before


def test_every_rule_judges_hostile_rows(make_workspace):
    chance, rows = random.Random(3), []
    texts = [each * (20_000 // len(each)) for each in ("_", " ", "1", "a", "A ", "1 ", "\u0315\u0316")]
    texts += ["".join(chance.choices(PIECES, k=chance.randrange(1, 12))).replace("\0", "") for _ in range(60)]
    for number, text in enumerate(texts):
        cited = {"evidence": [cite(text), cite(text[::-1])]}
        rows += [profile(text, text, summary=text, **cited), schedule(f"row_{number}", text, **cited)]
        rows.append(history(f"event_{number}", text, "2027-04-20T09:00Z", "2027-04-20T10:00Z", **cited))
    workspace = make_workspace(*rows)
    workspace.audit.run()
    assert [each.reason for each in workspace.audit.results() if "could not judge" in (each.reason or "")] == []
