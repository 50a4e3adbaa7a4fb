"""Secrets that a name gives away: `API_KEY=…`, `"password": "…"`, "the door code is …"."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from store.secrets.spans import Secret

_NAMES = {
    "password": (
        r"pass(?:word|wd|phrase|wort)|pass phrase|pwd?|(?<=_)pass|senha|contraseña|palavra-passe|mot de passe|kennwort"
        r"|wachtwoord|пароль|密码|密碼|パスワード|비밀번호"
    ),
    "PIN": (
        r"pin(?:[ _-]?(?:code|number))?|pass ?code|cvv2?|cvc|puk|(?:safe|lock) combination"
        r"|(?:security|door|gate|alarm|safe|garage|lock|lockbox|keypad|unlock|recovery|backup|2fa)[ _-]code"
        r"|code(?= (?:for|to) (?:\w+ ){1,2}(?:door|gate|alarm|safe|garage|lock|lockbox|keypad|building)\b)"
    ),
    "key": (
        r"(?:api|access|secret|private|auth|signing|encryption|licen[cs]e|master|account|recovery|wi-?fi|wpa2?)"
        r"[ _-]?key|(?:api|access|auth|refresh|client)?(?:secret|token)|credentials?"
    ),
}
# One of these stands in every name above, and looking for them is far quicker than the pattern.
_CUE = re.compile(
    "pass(?!port|e[dsn]|ing|ion)|pw|login|pin(?![gek])|key|secret|token|code|cv[vc]|puk|combination|credential|phrase|senha|contraseña|kennwort|wachtwoord"
    "|пароль|密码|密碼|パスワード|비밀번호"
)
_ANY_NAME = "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items())
_ID_NAMES = r"ssn|social_security(?:_number)?|national_id|passport_n(?:o|umber)|tax_id|iban|(?:credit_)?card_number"

_QUOTED = r"\\*+[\"“](?P<double>[^\"”\\\n‹›]{1,200}+)\\*+[\"”]|['‘`](?P<single>[^'’`\"\\\n‹›]{1,200}+)['’`]"
_BARE = r"(?:\\*+[\"'`“]|\*\*)?+(?P<bare>[^\s\"`“”\\‹›\u3000-\u9fff\uff00-\uffef]++)"
_VERB = r"(?:is|was|are|to|as|be|é|es|est|ist|lautet)(?: (?:now|still|just|always|set to|currently))?"
# What may stand between a name and its verb: "for the guest network", "has been changed".
_ASIDE = r"(?: (?:for|to|of|on|at|in|from|i|has|had|will|was|got|changed|reset|d[aoeu]|für)\b(?: [\w'’.@-]++){0,6}?)?"
_LINKS = (
    ("assigned", r"(?:[_-]?(?:\d{1,2}|prod|dev|test|live|value|base|id))?\\*+[\"'*]{0,2}+ {0,8}+(?:=>|:=|[=:：])\**"),
    ("said", rf"{_ASIDE}(?: {_VERB}\b[:,]?|['’]s|:| [-–—] |\.(?= \S++\Z))|[是为為は][:：]?"),
    ("beside", r" \(?"),
)
_DIGITS = re.compile(
    r"[#*]?[0-9]{3,12}(?:[ -][0-9]{2,4}){0,3}[#*]?(?![\w%]|[.,:/-][0-9])|[0-9]{1,2}(?:[ -][0-9]{1,2}){2,7}\b"
)
_SEED_PHRASE = re.compile(
    r"(?i:seed|recovery|mnemonic|backup) phrase(?: is:?|:) [\"']?(?P<value>[a-z]{3,8}(?: [a-z]{3,8}){11,23})\b"
)
_NAMED_AFTERWARDS = re.compile(
    r"(?:^|(?<=[\s\"'“])|(?<=\\n))(?P<value>[^\s\"'“”\\‹›]{6,64}+)['”]? (?:as|is) (?:my|his|her|their|our|the|a)"
    r"(?: [\w-]+){0,2} password\b(?! (?:manager|hint|vault))"
)
_LOGIN = re.compile(
    r"(?i:login|credentials)(?: (?:for|to|on)(?: [\w.-]++){1,3}?)?(?: is| are|:) [\w.@+-]{1,64}+ ?[/:] ?"
    r"(?P<value>[^\s/\"\\‹›]{6,64}+)(?!/)"
)
_MOST_READINGS = 10
_LONGEST_TITLE = 200
# A short plain word under "Forgot her password" is more often a remark: "Twice".
_ONE_VALUE = re.compile(r"(?![^\W\d_]{1,11}\Z)\S{3,200}|[0-9 -]{4,30}")
_CLAUSE_ENDS = re.compile(r"[.,;!]?[ \t]*+(?:\Z|\n|\\n|\\*+\")|[.,;] | (?:and|but) ")
_PLACEHOLDER = re.compile(
    r"[\W_x]*|<.*>|\[.*\]|\{.*\}|\$\{?[A-Z_]+\}?|\$[{(].*|%\w+%|(?:your|my)[_-][a-z_-]+|(?:os|process)\.env.*"
    r"|[a-z_.]+[(\[]\)?|(?:~|\.\.?)?/[a-z._-]+/.*|https?://.*|null|none|nil|true|false|undefined|redacted|n/a",
    re.IGNORECASE | re.DOTALL,
)
_NOT_RANDOM = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*|[0-9]+[-+]?[a-z]+(?:-[a-z]+)*|[\w.+-]+@[\w-]+\.[a-z.]+")
_MANAGERS = frozenset({"1password", "lastpass", "keepass", "keepassxc", "nordpass", "icloud", "bitwarden"})
# What people say of a password, as opposed to what it is.
_DESCRIPTION = re.compile(
    "bad|blank|case-sensitive|complex|complicated|correct|different|easy|empty|fine|forgotten|gone|good|hard|here"
    "|hidden|incorrect|insecure|invalid|kept|lost|long|mandatory|missing|necessary|never|new|none|not|okay|old"
    "|optional|out-of-date|private|ready|reset|safe|same|secret|secure|sensitive|sent|set|short|shown|simple|stolen"
    "|strong|temporary|that|there|this|unique|unknown|unset|valid|weak|what|written|wrong|yes|yours|mine|hers|theirs"
    "|big|common|difficult|fresh|guessable|known|lengthy|lowercase|random|similar|tricky|uppercase"
    r"|.*(?:ed|ing|able|ly|where|less|ive|ous)",
    re.IGNORECASE,
)


@cache
def _patterns() -> tuple[re.Pattern[str], list[tuple[str, re.Pattern[str]]]]:
    start = r"(?:(?<![a-z0-9])|(?<=\\[nrt])|(?<=pg)|(?-i:(?<=[a-z])(?=[A-Z]))|(?![a-z]))"
    name = re.compile(rf"{start}(?:{_ANY_NAME}|(?P<variable>(?-i:(?<=[A-Z0-9]_)KEY)))(?![a-z])", re.IGNORECASE)
    links = [(link, re.compile(rf"(?i:{words}) {{0,8}}+(?:{_QUOTED}|{_BARE})")) for link, words in _LINKS]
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
            value = match["value"].rstrip(".,;)")
            if _is_mixed(value, 6) and _is_random(value) and value.lower() not in _MANAGERS:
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
    if group == "bare":
        if is_placeholder(value.rstrip(".,;")):
            return None
        value = re.split(r"[&;,](?=[\w-]+=)", value, maxsplit=1)[0].rstrip(".,;:?)]}'*")
    if len(value) < 4 or is_placeholder(value) or value.lower().removesuffix("'s") in _MANAGERS:
        return None
    if kind == "password":
        plain_will_do = link != "beside" and (is_variable or group != "bare" or _stands_alone(match, value))
        found = plain_will_do or (_is_random(value) and (link != "beside" or _is_mixed(value, 6)))
    elif kind == "PIN":
        found = link != "beside" and _is_mixed(value, 4) and _is_random(value)
    else:
        found = _is_key(value, link, is_variable)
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
    if not re.search(r"(?:\bis|\bis now|[:：])\W*\Z", link) or not word.replace("-", "").isalpha():
        return False
    if _DESCRIPTION.fullmatch(word):
        return False
    return bool(_CLAUSE_ENDS.match(match.string, match.start("bare") + len(word)))


def _is_mixed(value: str, length: int) -> bool:
    return len(value) >= length and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_random(value: str) -> bool:
    """Unlike a word of prose: it has a digit, a symbol or a capital inside it."""
    if _NOT_RANDOM.fullmatch(value):
        return False
    return bool(re.search(r"[0-9@#$%^&*+=_~]|[a-z][A-Z]|!.", value)) or (value.count("-") > 2 and len(value) > 19)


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
