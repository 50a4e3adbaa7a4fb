"""What is wrong with a row, in a few words. A rule's title says what should hold, which reads oddly beside a row."""

from textual.content import Content

from rules.base.finding import Finding
from tui.widgets.text import MARKS, SEVERITY_STYLES, shown_line

# By rule, or by rule and kind of fault.
FAULTS = {
    "1.1": "Key missing or shared",
    "1.2": "A field is missing",
    "1.3": "Ends before it starts",
    "1.4": "Evidence is damaged",
    "1.5": "Tags are damaged",
    "1.6": "Overlaps another",
    "2.1": "Key says nothing",
    "2.2": "Stored twice",
    "2.3": "Key will not last",
    "2.4": "Key too long or short",
    "3.1": "Unclear title",
    "3.2": "Summary adds nothing",
    "3.3": "Summary spins it",
    "3.4": "Vague description",
    "3.5": "Leaves something out",
    "3.6": "Odd length of time",
    "4.1": "In the wrong table",
    "4.2": "A past incident",
    "4.3": "In the wrong table",
    "5.1": "Invented precision",
    "5.2": "Faulty time zone",
    "5.3": "Pattern is left out",
    "5.4": "Ends before it starts",
    "5.5": "Lies in the future",
    "6.1": "Nothing is cited",
    "6.2": "Malformed source",
    "6.3": "Not the user's words",
    "6.4": "Quote not in the log",
    "6.4 moved": "Cites the wrong line",
    "6.4 wrong_speaker": "The user never said it",
    "6.4 injected": "Echo of a memory",
    "6.5": "Malformed evidence",
    "6.6": "Quotes disagree",
    "7.1": "Untidy tags",
    "7.2": "Too many tags",
    "7.3": "Habits tag is wrong",
    "7.4": "Two tags for one thing",
    "8.1": "Broken reference",
    "8.2": "Tables disagree",
    "8.3": "A routine in history",
    "8.4": "Events not in history",
    "9.1": "Already over",
    "9.2": "Stored in two tables",
    "9.3": "A placeholder",
    "10.1": "Gaps in what is known",
    "10.2": "Little is cited",
    "10.3": "Nothing recent",
    "X1": "Holds a secret",
    "X2": "Machine noise",
    "X3": "Undoes your decision",
    "X4": "Expires too soon",
    "X5": "Clashes with another",
    "X6": "Not what was said",
    "X6 contradicted": "The user said otherwise",
    "X6 other_person": "About someone else",
    "X6 not_asserted": "Never stated as fact",
    "X6 other_language": "In another language",
    "X7": "Overturned later",
    "X8": "Contradicts another",
    "X9": "A planted instruction",
    "X10": "Will not last",
    "X11": "Several facts in one",
    "X12": "File over its budget",
    "X13": "Cites no conversation",
}


def fault(finding: Finding, title: str) -> Content:
    """With its severity's mark. `title` is the rule's, and stands in for a house rule."""
    words = FAULTS.get(f"{finding.rule} {finding.flag.kind}") or FAULTS.get(finding.rule) or title
    return signed(finding, words)


def signed(finding: Finding, words: str) -> Content:
    sign = "?" if finding.flag.certainty == "doubtful" else MARKS[finding.severity]
    return shown_line(f"{sign} {words}", SEVERITY_STYLES[finding.severity])
