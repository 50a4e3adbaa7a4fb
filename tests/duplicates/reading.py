"""Suggestions in a form that is easy to assert on."""

from rules.inbox.suggestions import suggestions
from tests.duplicates.labelled import sure_groups


def grouped(workspace):
    return sorted(sorted(row.key for row in group.rows) for group in suggestions(workspace).groups)


def sure(workspace):
    return sorted(sorted(row.key for row in part.rows) for part in sure_groups(suggestions(workspace).groups))


def conflicting(workspace):
    return sorted(sorted(row.key for row in conflict.rows) for conflict in suggestions(workspace).conflicts)


def found(workspace, rule):
    workspace.audit.run(only=[rule])
    return workspace.audit.findings.of_rule(rule, dismissed=False)


def row_id(workspace, key):
    return workspace.store.memory.with_key(key)[0].id
