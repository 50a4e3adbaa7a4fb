"""Invented items, logs and inboxes."""

import json

from rules.base.settings import Settings
from rules.checks.factoids.standard import Standard
from rules.engine.registry import configured_rules
from rules.inbox.review import review
from store.formats.extraction import read_extraction
from store.ledger.approval import approve
from store.ledger.proposals import propose
from store.model.extracted import Item
from tests.support import NOOR

LISTS = {"nickname": "Noor", "categories": "hobbies,preferences,coaching,work"}
IDS = {"ownerId": "u1", "convoId": "chat", "messageId": "m2"}


def factoid(text="Noor keeps bees.", **values):
    return IDS | {"category": "hobbies", "domain": "play", "text": text, "date": "2027-04-01"} | values


def update(field, current, new, **values):
    named = {"category": "profileField", "text": f"Noor's {field} is {new}.", "profileField": field}
    return IDS | named | {"currentValue": current, "newValue": new} | values


def faults(record, **settings):
    """By rule id."""
    settings = Settings(**LISTS | settings)
    standard, rules = Standard.of(settings), configured_rules(settings, for_inbox=True).values()
    return {rule.id: flag for rule in rules for flag in rule.check_item(Item.of(record), standard)}


def take(workspace, *records):
    """Imports the items, and returns the ids of those that were new."""
    return propose(workspace.store, read_extraction({"factoids": list(records)}, "extraction.json"))


def accept(workspace, *reviewed):
    changes = [change for each in reviewed for change in each.changes]
    return approve(workspace.store, workspace.plan(changes), NOOR, [each.id for each in reviewed])


def accept_clean(workspace):
    return accept(workspace, *(each for each in review(workspace) if each.is_clean))


def write_log(folder, *messages, name="chat"):
    """An OpenClaw log of (role, text) pairs. The first is m2, on line 2."""
    folder.mkdir(exist_ok=True)
    lines = [{"type": "session", "id": name}] + [
        {"type": "message", "id": f"m{n}", "timestamp": "2027-04-01T23:30:00Z", "message": {"role": r, "content": text}}
        for n, (r, text) in enumerate(messages, 2)
    ]
    path = folder / f"{name}.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path
