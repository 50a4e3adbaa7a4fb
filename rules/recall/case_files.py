"""Evaluation cases of the three-layer standard, and the facts that each requires."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from store.base.errors import UdmError
from store.base.text_files import read_data
from store.base.wording import counted, listed
from store.conversations.cases import HISTORIES, case_conversations
from store.conversations.turns import Conversation

FACTS_FILE = "required_facts.json"
_SUFFIXES = (".yaml", ".yml")
_LEAST_ROUNDS = 50
_CONVERSATIONS = {1: (1, 1), 2: (2, 3), 3: (3, 4)}
_LAYER = re.compile(r"(?:layer[ _-]?)?([123])(?![0-9])", re.IGNORECASE)
_STATED_VALUE = re.compile(
    r"[$€£]\d+(?:,\d{3})*(?:\.\d+)?|\b\d+(?:\.\d+)?%|\b[A-Z]{1,12}-?[A-Z]{0,12}\d[A-Z0-9-]{2,}\b|\b\d{6,}\b"
)


@dataclass(frozen=True)
class Case:
    id: str
    layer: int
    path: Path
    question: str
    conversations: list[Conversation]
    # Only scoring and the judge read these two.
    criteria: str
    expected: str

    def shortfalls(self) -> list[str]:
        """Where it lacks the structure that the standard asks for. What only a reader can judge is not checked."""
        notes, count = [], len(self.conversations)
        least, most = _CONVERSATIONS[self.layer]
        if not least <= count <= most:
            wanted = least if least == most else f"{least} to {most}"
            notes.append(f"has {counted(count, 'conversation')}; layer {self.layer} asks for {wanted}")
        rounds = {each.id: _rounds(each) for each in self.conversations}
        if short := [f"{name} ({size})" for name, size in rounds.items() if size < _LEAST_ROUNDS]:
            notes.append(f"has fewer than {_LEAST_ROUNDS} rounds in {listed(short)}")
        days = {each.started.date() for each in self.conversations if each.started}
        if self.layer == 3 and count > 1 and len(days) < 2:
            notes.append("has no conversations from different days; layer 3 asks for different periods")
        if not self.criteria.strip():
            notes.append("has no evaluation criteria")
        return notes

    def stated_facts(self) -> list[str]:
        """Without a facts file: the amounts and codes of its criteria that its conversations also state."""
        said = {
            value for each in self.conversations for turn in each.turns for value in _STATED_VALUE.findall(turn.text)
        }
        return [value for value in dict.fromkeys(_STATED_VALUE.findall(self.criteria)) if value in said]


def case_paths(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(each for each in path.rglob("*") if each.suffix.lower() in _SUFFIXES and each.is_file())
    if not found:
        raise UdmError(f"{path} holds no case. A case is a .yaml file.")
    return found


def read_case(path: Path) -> Case:
    data = read_data(path)
    if not isinstance(data, dict) or HISTORIES not in data:
        raise UdmError(f"{path} is not an evaluation case: it has no {HISTORIES}.")
    name, question = _text(data.get("test_id")).strip() or path.stem, data.get("user_question")
    if not isinstance(question, str) or not question.strip():
        raise UdmError(f"{path}: malformed case at /user_question: must be text.")
    layer = _LAYER.match(_text(data.get("category"))) or (name.lower().startswith("layer") and _LAYER.match(name))
    if not layer:
        raise UdmError(f"{path}: malformed case at /category: must be layer1, layer2 or layer3.")
    conversations = case_conversations(data, str(path), path.name)
    criteria, expected = _text(data.get("evaluation_criteria")), _text(data.get("expected_behavior"))
    return Case(name, int(layer[1]), path, question.strip(), conversations, criteria, expected)


def facts_beside(path: Path) -> Path | None:
    """The facts file in a folder of cases, or up to two folders above it."""
    folder = path.resolve() if path.is_dir() else path.resolve().parent
    return next((each / FACTS_FILE for each in (folder, *folder.parents[:2]) if (each / FACTS_FILE).is_file()), None)


def read_facts(path: Path) -> dict[str, list[str]]:
    data = read_data(path)
    if not isinstance(data, dict):
        raise UdmError(f"{path} must map each case's id to its required_facts.")
    facts = {}
    for name, entry in data.items():
        wanted = entry.get("required_facts") if isinstance(entry, dict) else entry
        if not isinstance(wanted, list) or not all(type(fact) in (str, int, float) for fact in wanted):
            raise UdmError(f"{path}: the required_facts of {str(name)[:80]} must be a list of texts.")
        facts[name] = [str(fact) for fact in wanted]
    return facts


def _rounds(conversation: Conversation) -> int:
    actors = [turn.actor for turn in conversation.turns]
    return min(actors.count("user"), actors.count("assistant"))


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(each for each in value if isinstance(each, str))
    if isinstance(value, dict):
        return "\n".join(f"{name}: {_text(each)}" for name, each in value.items() if not isinstance(each, dict))
    return "" if value is None else str(value)
