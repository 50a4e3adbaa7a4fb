"""Secrets that a name gives away: `API_KEY=…`, `"password": "…"`, "the door code is …"."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from store.secrets.base import Secret, any_of

_CUE = re.compile(any_of("names", "cues"))
_ANY_NAME = "|".join(f"(?P<{kind}>{any_of('names', kind)})" for kind in ("password", "PIN", "key"))
_ID_NAMES = any_of("names", "id_columns")

# A password may hold any mark, so a quotation mark closes it only where the word ends, or a JSON member does.
_CLOSED = r"(?=[^\w\s]{0,2}(?:[\s\u3000-\u9fff\uff00-\uffef]|\Z)|\\n|[}\]]*+,\\?[{\[]?[\"']\w+\\?[\"']:|[}\]]{2})"
_QUOTED = (
    rf"\\?[\"“](?P<double>[^\n‹›]{{1,200}}?)\\?[\"”]{_CLOSED}"
    # A mark with a space after it closes something else.
    rf"|(?:['‘`]|\*\*)(?![,.;]? )(?P<single>[^\n‹›]{{1,200}}?)(?:['’`]|\*\*){_CLOSED}"
)
_BARE = r"“?(?P<bare>[^\s“”‹›\u3000-\u9fff\uff00-\uffef]++)"
# The sentence's own marks after a secret. They may be the secret's, so no more than three are left showing.
_CLOSING_MARKS = re.compile(r"""[.,;:?)\]}'"`*]{1,3}\Z""")
_NEXT_SETTING = re.compile(r"[&;,](?=[\w-]{1,40}=)|[\"']/?>")
_NEXT_WORDY_SETTING = re.compile(r"[&;](?=[A-Za-z][a-z_]{3,40}=)")
_VERB = r"(?:is|was|are|to|as|be|é|es|est|ist|lautet)(?: (?:now|still|just|always|set to|currently))?"
# What may stand between a name and its verb: "for the guest network", "has been changed".
_ASIDE = (
    r"(?: (?:for|to|of|on|at|in|from|i|has|had|will|was|got|changed|reset|d[aoeu]|für)\b"
    r"(?: (?!(?<=to )\S{1,64}?:\S)[\w'’.@-]{1,64}+){0,6}?)?"
)
_LINKS = (
    (
        "assigned",
        r"(?:[_-]?(?:\d{1,2}|prod|dev|test|live|value|base|id))?\\*+[\"'*]{0,2}+ {0,8}+(?:=>|:=|[=:：])(?:\*\*(?= ))?",
    ),
    ("said", rf"{_ASIDE}(?: {_VERB}\b[:,]?|['’]s|:(?!//)| [-–—] |\.(?= \S{1, 200}+\Z))|[是为為は][:：]?"),
    # In "the key exists (…)", only a long run of mixed letters and digits can be the key itself.
    ("beside", r"(?: [a-z]{1,12}+(?= \((?-i:(?=\w*?[A-Z])(?=\w*?[a-z])[A-Za-z0-9]{20})))? \(?"),
)
_DIGITS = re.compile(
    r"[#*]?[0-9]{3,12}(?:[ -][0-9]{2,4}){0,3}[#*]?(?![\w%]|[.,:/-][0-9])|[0-9]{1,2}(?:[ -][0-9]{1,2}){2,7}\b"
)
_SEED_PHRASE = re.compile(
    r"(?i:seed|recovery|mnemonic|backup) phrase(?: is:?|:) [\"']?(?P<value>[a-z]{3,8}(?: [a-z]{3,8}){11,23})\b"
)
_NAMED_AFTERWARDS = re.compile(
    r"(?<!\S)[\"'“]?(?P<value>[^\s“”‹›]{6,64}?)['\"”]? (?:as|is) (?:my|his|her|their|our|the|a)"
    r"(?: [\w-]++){0,2} password\b(?! (?:manager|hint|vault))"
)
_LOGIN = re.compile(
    r"(?i:login|credentials)(?: (?:for|to|on)(?: [\w.-]{1,64}+){1,3}?)?(?: is| are|:) [\w.@+-]{1,64}+ ?[/:] ?"
    r"(?!/[/a-z]|[a-z]++/)(?P<value>[^\s‹›]{6,64}+)"
)
_MOST_READINGS = 10
_LONGEST_TITLE = 200
# A short plain word under "Forgot her password" is more often a remark: "Twice".
_ONE_VALUE = re.compile(r"(?![^\W\d_]{1,11}\Z)\S{3,200}|[0-9 -]{4,30}")
_CLAUSE_ENDS = re.compile(r"[.,;!]?[ \t]*+(?:\Z|\n|\\n|\\*+\")|[.,;] | (?:and|but) ")
_NAME = r"(?-i:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|[ _.:|-])++"
_PLACEHOLDER = re.compile(
    rf"(?P<mark>[\W_x])(?P=mark)*+|\W{{0,3}}|[<\[{{]{{1,2}}(?:{_NAME}[>\]}}]{{1,2}}|(?-i:[a-z_]*+))|%{_NAME}%"
    rf"|\$(?-i:[A-Z_]++|[a-z_:]++)|\$[{{(]{{1,2}}{_NAME}[)}}]{{0,2}}"
    rf"|\$\{{\{{|(?:your|my)[_-][a-z_-]+|(?:os|process)\.env.*"
    r"|(?-i:[a-z_.]{3,}+[(\[](?:[\"']?[\w.-]*+[\"']?[)\]]|[\"']\w*+)?|(?:~|\.\.?)?/[a-z._-]{2,}+/.*)"
    r"|(?-i:[a-z]\w*+\.[\w.]++)\(\)\..*|https?://.*|null|none|nil|true|false|undefined|redacted|n/a",
    re.IGNORECASE | re.DOTALL,
)
_WORD = r"(?:[A-Z]{2,}+|[^\W\d_][^\W\dA-Z_]++)"
# Words with their usual marks, a date, a measure such as "12-character", or an email address.
_PROSE = re.compile(
    rf"(?:[(\[\"'‘`]|\*\*?)?{_WORD}(?:(?:[-/.,—–…]|\.\.\.){_WORD}|['’][a-z]{{1,2}}){{0,5}}[.,;:?!…)\]\"'’`*]{{0,3}}"
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}.*|[0-9]++[-+]?[a-z]++(?:-[a-z]++)*+|[a-z0-9_.+-]++@[a-z0-9-]++(?:\.[a-z]{2,}+)++"
)
_MANAGER = re.compile(f"(?:{any_of('not_secrets', 'managers')}(?:'s|/)?)+", re.IGNORECASE)
# A key cut down to a few characters, as in "sk-…4f2a", only says which key is meant.
_SHORTENED = re.compile(r"(?!.*[A-Za-z0-9]{16})\W{0,3}[\w-]{0,30}(?:\.\.\.|…)\w{0,8}\W{0,3}")
_DESCRIPTION = re.compile(any_of("not_secrets", "descriptions"), re.IGNORECASE)


@cache
def _patterns() -> tuple[re.Pattern[str], list[tuple[str, re.Pattern[str]]]]:
    start = r"(?:(?<![a-z0-9])|(?<=\\[nrt])|(?<=pg)|(?-i:(?<=[a-z])(?=[A-Z]))|(?![a-z]))"
    name = re.compile(rf"{start}(?:{_ANY_NAME}|(?P<variable>(?-i:(?<=[A-Z0-9]_)KEY)))(?![a-z])", re.IGNORECASE)
    links = [
        (link, re.compile(rf"(?i:{words}) {{0,8}}+(?:{value})")) for link, words in _LINKS for value in (_QUOTED, _BARE)
    ]
    return name, links


def named(text: str, lowered: str) -> Iterator[Secret]:
    if not _CUE.search(lowered):
        return
    names, links = _patterns()
    reached = read_in_vain = 0
    for name in names.finditer(text):
        if name.start() < reached:
            continue
        kind = "key" if name.lastgroup == "variable" else str(name.lastgroup)
        for link, pattern in links:
            if (match := pattern.match(text, name.end())) is None:
                continue
            if span := _value(kind, link, match):
                reached = span[1]
                yield Secret(kind, *span)
                break
            if match.lastgroup != "bare" and len(quoted := match[str(match.lastgroup)]) > 3 and is_placeholder(quoted):
                break
            # A line of names without a space must not be read again for each of them.
            if (read_in_vain := read_in_vain + match.end() - name.end()) > _MOST_READINGS * len(text):
                reached = match.end()
    yield from _in_other_wordings(text, lowered)


def kind_titled(title: str, summary: str) -> str | None:
    """The kind of secret that a summary is, where it is nothing else and the title names it: "Wi-Fi password"."""
    value = summary.strip().rstrip(".")
    if len(title) > _LONGEST_TITLE or not _ONE_VALUE.fullmatch(value):
        return None
    lead = f"{title.strip().rstrip('.:')}: "
    found = named(lead + value, (lead + value).lower())
    return next((each.kind for each in found if each.start == len(lead) and each.end >= len(lead + value) - 1), None)


def _in_other_wordings(text: str, lowered: str) -> Iterator[Secret]:
    if "phrase" in lowered:
        yield from (Secret("key", *match.span("value")) for match in _SEED_PHRASE.finditer(text))
    for cue, pattern in ((" password", _NAMED_AFTERWARDS), ("login", _LOGIN), ("credentials", _LOGIN)):
        for match in pattern.finditer(text) if cue in lowered else ():
            value = without_closing_marks(match["value"])
            if _is_surely_random(match["value"]) and not _MANAGER.fullmatch(value):
                yield Secret("password", match.start("value"), match.start("value") + len(value))


def _value(kind: str, link: str, match: re.Match[str]) -> tuple[int, int] | None:
    """Where the secret stands, if what follows the name is one."""
    group = str(match.lastgroup)
    start, value, text = match.start(group), match[group], match.string
    is_variable = link == "assigned" and "=" in text[match.start() : start]
    if kind == "PIN":
        digits = _DIGITS.match(text, start)
        if digits and (link != "beside" or len(digits[0]) > 3 or text[match.start() - 3 :][:2].lower() == "cv"):
            return digits.span()
    whole = value
    if group == "bare":
        if is_variable:
            # In a query string or a list of settings, the next one follows without a space.
            is_listed = re.search(r"[?&;,][\w.-]*+\Z", text[max(0, match.start() - 40) : match.start()])
            whole = (_NEXT_SETTING if is_listed else _NEXT_WORDY_SETTING).split(value, maxsplit=1)[0]
        value = without_closing_marks(whole)
    if len(value) < 4 or is_placeholder(value) or is_placeholder(whole) or _MANAGER.fullmatch(value):
        return None
    if kind == "password" and link == "beside":
        found = _is_surely_random(value)
    elif kind == "password":
        found = is_variable or group != "bare" or _is_random(value) or _stands_alone(match, value)
    elif kind == "PIN":
        found = link != "beside" and _is_mixed(value, 4) and _is_random(value)
    else:
        found = _is_key(value, link, is_variable) and not _SHORTENED.fullmatch(whole)
    return (start, start + len(value)) if found else None


def _is_key(value: str, link: str, is_variable: bool) -> bool:
    if " " in value or len(value) < 8:
        return False
    if link == "beside":
        return _is_mixed(value, 16) and _is_random(value)
    return is_variable or (_is_random(value) and (_is_mixed(value, 8) or len(value) >= 20))


def _stands_alone(match: re.Match[str], word: str) -> bool:
    """True for "the password is swordfish.", and false for "… is stored in a vault" or "… is weak."."""
    link = match.string[match.start() : match.start("bare")]
    if not re.search(r"(?:\bis|\bis now|[:：])\W*\Z", link) or _DESCRIPTION.fullmatch(word.strip("\"'`*(!")):
        return False
    if any(map(str.isdigit, word)) or "@" in word:
        return False
    return bool(_CLAUSE_ENDS.match(match.string, match.start("bare") + len(word)))


def _is_mixed(value: str, length: int) -> bool:
    return len(value) >= length and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_random(value: str) -> bool:
    """Unlike a word of prose: it has a digit, a symbol or a capital inside it, or is many words joined."""
    return not _PROSE.fullmatch(value) or (value.count("-") > 2 and len(value) > 19)


def _is_surely_random(value: str) -> bool:
    """For where little else says that it is a password."""
    has_symbols = len(value) >= 8 and re.search(r"[^\w\s.,/'’-].", value) and not value.islower()
    return _is_random(value) and (_is_mixed(value, 6) or bool(has_symbols and " " not in value))


def without_closing_marks(value: str) -> str:
    return value[:-3] + _CLOSING_MARKS.sub("", value[-3:])


def is_placeholder(value: str) -> bool:
    """True for what stands where a secret would: `$TOKEN`, `<password>`, `****`."""
    return bool(_PLACEHOLDER.fullmatch(value))


@lru_cache(maxsize=4096)
def kind_named(name: str) -> str | None:
    """The kind of secret that a JSON key or a column with this name holds, if any."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name[-80:]).lower()
    if re.search(rf"(?:^|_)(?:{_ID_NAMES})$", words):
        return "bank account" if words.endswith("iban") else "card number" if "card" in words else "national id"
    match = re.search(rf"(?:^|_)(?:{_ANY_NAME}|authorization)$", words)
    return (match.lastgroup or "key") if match else None
