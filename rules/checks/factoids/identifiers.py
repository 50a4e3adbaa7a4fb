"""F8: identifiers and secrets that no coach needs."""

import re
from collections.abc import Iterator

from rules.base.finding import Flag, Severity
from rules.checks.factoids.sentence import LONGEST
from rules.checks.factoids.standard import Standard, factoid_rule
from rules.text.lists import alternatives
from store.base.jsontext import as_text
from store.base.wording import listed
from store.model.extracted import Item
from store.secrets import MASK, secrets_in

_CODE = r"(?=(?:[A-Z-]{0,6} ?\d[ .-]?){4})[A-Z\d][A-Z\d .-]{3,}"
_LINK = r"(?: \S+){0,5}?:? [\"“'#]?"
_STREET = (
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Close|Court|Way|Place|Terrace|Crescent|Gardens)"
)
_NOT_AN_AMOUNT = r"(?!(?:19|20)\d\d\b(?![ -]?\d)|[\d,.]+ ?(?:euros?|dollars?|pounds?|steps|words|points))"
_IDENTIFIERS = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "an email address": r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w",
        "a phone number": r"\+\d(?:[ ().-]{0,2}\d){7,14}|(?<![\d-])\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}\b|\b0\d(?:[ "
        "-]?\\d){7,10}\b"
        r"|(?i:\b(?:phone|mobile|cell|whatsapp|reach\w*|calls?|number))(?: \S+){0,5}?"
        r" (?!\d{4}-\d\d-)\d(?:[ .-]?\d){6,}",
        "a street address": rf"\b(?!(?:19|20)\d\d )\d{{1,5}}[A-Za-z]?,? (?:[A-Z][\w']+ ){{1,3}}{_STREET}\b"
        r"|\b(?:Rua|Avenida|Calle|Via|Rue|Travessa|Praça) (?:[\w'.]+ ){0,4}[\w']+,? (?:n\.?º ?)?\d{1,3}\b"
        r"|\b\d{1,3},? [Rr]ue \w|\b\w+(?:straße|strasse|straat|gatan|vägen|gade|veien|weg|laan) \d{1,4}\b"
        r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|(?<![\d.])-?\d{1,2}\.\d{4,}, ?-?\d{1,3}\.\d{4,}",
        "an identifying number": r"(?:(?i:\b(?:passport|licen[cs]e|(?:number|registration) plate|plate|iban|ssn|id"
        r"|social security|sort code"
        rf"|(?:{alternatives('factoids.numbered')})"
        r" (?:number|no\.?|code))(?!\w))"
        rf"|\b[A-Z]{{2,5}} number){_LINK}{_NOT_AN_AMOUNT}{_CODE}|\b[A-Z]{{2}}\d\d(?: ?[A-Z\d]{{4}}){{3,}}"
        r"|\b\d{3}-\d\d-\d{4}\b|(?<![\d$€£.,])\d{9,}\b|\b(?:\d{4}[ -]){3}\d{3,4}\b|\baccount #?\d{6,}"
        r"|\b(?:\d{1,3}\.){3}\d{1,3}\b|(?i:\bplate)(?: \S+){0,2}? (?=[A-Z -]{0,5}\d)[A-Z\d]{1,4}[ -]?[A-Z\d]{2,4}",
        "a password or code": r"(?i:\b(?:pass(?:word|code|phrase)|(?:api|access|secret|recovery) (?:key|token)))"
        r"(?:(?: \S+){0,5}? (?:is|was|to|as)|:)? (?:[\"“'‘]\S|(?=\S*[^\W\d])\S*[\d!#$%&*@_]\S*[\w!]|\d{4,})"
        r"|(?:\bPIN\b"
        r"|(?i:\b(?:pin|door|alarm|gate|safe|entry|security|access|lock|garage|unlock) (?:code|number"
        r"|combination)))(?: \S+){0,6}?"
        r" \d{3,8}\b"
        r"|\b\d{4,8} as (?:\w+ ){1,3}(?:PIN|code)\b|(?i:\bmaiden name is) \w",
    }.items()
}


@factoid_rule(
    "F8",
    "No needless identifiers",
    Severity.CRITICAL,
    kind="both",
    fix="Reject it, or reword it without the identifier.",
)
def discreet(item: Item, standard: Standard) -> Iterator[Flag]:
    """A factoid holds no password, card or document number, phone number, email or street address. A profile field
    may be meant for contact details, so there only secrets count.

    Bad: Noor's landlord is on +351 900 000 000.
    Good: Noor rents her flat.
    """
    value = item.values.get("newValue")
    texts = [item.text, as_text(value)]
    secrets = [kind for kind, _ in (*secrets_in(item.text), *secrets_in(value, item.field))]
    if secrets:
        yield Flag(f"It holds a secret ({listed(dict.fromkeys(secrets))}).")
    elif any(MASK in text for text in texts):
        yield Flag("It holds the mask of a secret, which is never saved.")
    else:
        kinds = ["a password or code"] if item.is_field else _IDENTIFIERS
        if found := next((kind for kind in kinds if _IDENTIFIERS[kind].search(item.text[:LONGEST])), None):
            yield Flag(f"It holds {found}.", certainty="likely")
