"""Secrets that their shape or place gives away: tokens, private keys, and passwords in addresses and commands."""

import re
from collections.abc import Iterator
from functools import cache

from store.secrets.base import START, WORDS, Secret, any_of
from store.secrets.names import is_placeholder, without_closing_marks

_B64 = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"
_TOKENS = {
    # OpenAI, Anthropic, OpenRouter and others; Stripe.
    ("sk-",): rf"sk-{_B64}{{16,}}+",
    ("k_live_", "k_test_", "whsec_"): rf"(?:[sr]k_(?:live|test)|whsec)_{_ALNUM}{{10,}}+",
    # GitHub and GitLab.
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"): rf"gh[pousr]_{_ALNUM}{{20,}}+",
    ("github_pat_", "glpat-"): rf"(?:github_pat_|glpat-){_B64}{{20,}}+",
    # Slack, AWS and Google.
    ("xox", "xapp-"): rf"(?:xox[abeprs]|xapp)-{_B64}{{10,}}+",
    ("AKIA", "ASIA"): r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
    ("AIza", "ya29.", "GOCSPX-"): rf"(?:AIza|ya29\.|GOCSPX-){_B64}{{24,}}+",
    # Hugging Face, npm, Groq, Replicate, Notion, Linear, DigitalOcean, Shopify, xAI and Perplexity.
    ("hf_", "npm_", "gsk_", "r8_", "ntn_", "lin_api_", "dop_v1_", "shpat_", "xai-", "pplx-"): (
        rf"(?:(?:hf|npm|gsk|r8|ntn|lin_api|dop_v1|shpat)_|xai-|pplx-){_ALNUM}{{28,}}+"
    ),
    # PyPI, Tailscale, age, SendGrid, a Telegram bot, and a JSON Web Token.
    ("pypi-Ag", "tskey-", "AGE-SECRET"): rf"(?:pypi-Ag|tskey-|AGE-SECRET-KEY-1){_B64}{{24,}}+",
    ("SG.",): rf"SG\.{_B64}{{16,64}}+\.{_B64}{{16,}}+",
    (":AA",): rf"[0-9]{{8,10}}:AA{_B64}{{30,}}+",
    ("eyJ",): rf"(?<![_-])eyJ{_B64}{{8,}}+\.{_B64}{{8,}}+\.{_B64}*+",
}
_SHORTEST_TOKEN = 15
_TOKEN_CUE = re.compile("|".join(re.escape(cue) for cues in _TOKENS for cue in cues))

_GAP = r"(?:\s|\\+[nr])"
_PRIVATE_KEY = re.compile(
    rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{_GAP}*+"
    # Either the whole block, or as much of its body as a cut-off quote has.
    r"(?P<value>(?:[^\"‹›-]|-(?!----))++(?=-----END)"
    rf"|[A-Za-z0-9+/=]{{16,}}+(?:{_GAP}++[A-Za-z0-9+/=]{{16,}}+)*+)"
)
# Not a port with a path after it.
_IN_ADDRESS = re.compile(
    r"://[^\s:/@\"\\‹›]{0,128}+:(?![0-9]{2,5}+(?:/[\w./?=&%+:-]{0,256}+@|[/?#][\w./?=&%+:-]{0,256}+[\"',)]{2}))(?P<value>[^\s‹›]{1,256})@(?=[\w\[/-])"
)
_WEBHOOK = re.compile(r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{20,}+)")
_HEADER = re.compile(START + r"(?:[Bb]earer|(?<=: )Basic|(?<=: )[Tt]oken) (?P<value>[A-Za-z0-9._~+/-]{12,}+=*+)")

# One word of a command line, which quotation marks may hold together.
_ARGUMENT = (
    r"(?:(?P<quote>['\"])(?P<quoted>[^\n‹›]{1,200}?)(?P=quote)(?=[^\w\s]{0,2}(?:\s|\Z))|(?P<value>[^\s‹›]{1,200}+))"
)
# Other arguments, up to where another command or the rest of a sentence starts.
_SPACE = r"[ \t]{1,8}+(?:\\\n\s{0,16}+)?"
_OTHERS = rf"(?:{_SPACE}(?![|&;]|(?:and|then|but|or) )\S{{1,200}}+(?<!;)){{0,16}}?{_SPACE}"
_ANY_COMMAND = (
    r"(?<![\w-])--?(?!no-|ask-)(?:[a-z]{1,12}[-.]){0,3}(?:(?:store|key|require)?pass(?:word|wd|phrase)?|pwd)"
    r" +(?!-|(?:pass|env|file|fd):)",
    r"(?:(?i:identified (?:with \w{1,40} )?by)|PASSWORD|ConvertTo-SecureString(?: -String)?) (?=['\"])",
    r"\b(?:echo|printf)(?: -n)? (?=.{1,200}?\| ?(?:sudo -S|passwd --stdin|[^|\n]{0,100}?--password-stdin))",
    r"\becho ['\"]?\w{1,64}+:(?=\S{1,200}+ ?\| ?(?:sudo )?chpasswd)",
)
# Each alternative starts with a plain character, which makes the search several times quicker.
_COMMAND_CUE = re.compile(
    r" [-/][A-Za-z-]|-(?<=^-)-|i(?i:dentified )|I(?i:dentified )|"
    r"PASSWORD '|SecureString|chpasswd|sqlplus|pdp |rabbitmqctl"
)
_NO_PASSWORD = re.compile(rf"{any_of('not_secrets', 'after_option')}|[0-9]{{1,5}}(?::[0-9]{{1,5}})?|--?[a-z-]+|[A-Z_]+")
# These ask for the password, so the word after the option is a database.
_ASKS = re.compile(r"\b(?:psql|pg_[a-z]+|mysql[a-z]*) [^|&;\n]*--password \Z")


@cache
def _tokens() -> re.Pattern[str]:
    return re.compile(f"{START}(?:{'|'.join(_TOKENS.values())})")


@cache
def _commands() -> list[re.Pattern[str]]:
    start = r"(?:(?<![\w/.-])|(?<=bin/)|(?<=\\n))"
    known = [rf"{start}{any_of('commands', option)}(?:\.exe)?{_OTHERS}{option}" for option in WORDS["commands"]]
    return [re.compile(lead + _ARGUMENT) for lead in (*known, *_ANY_COMMAND)]


def _in_commands(text: str) -> Iterator[Secret]:
    for match in (match for pattern in _commands() for match in pattern.finditer(text)):
        group = "quoted" if match["quoted"] else "value"
        start, value = match.start(group), match[group]
        lead = text[max(match.start() - 200, 0) : start]
        if group == "value":
            value = without_closing_marks(value)
            if "sqlplus" in match[0] or "pdp " in match[0]:
                value = value.rpartition("@")[0]
            # Without a user or an archive, "-print" is more likely another program's option than a password.
            is_option = (
                lead.endswith("-p")
                and value.isalpha()
                and value.islower()
                and not re.search(r" --?[uh]|\.(?:7z|rar|zip) ", lead)
            )
            if is_option or _NO_PASSWORD.fullmatch(value) or (value.isalpha() and _ASKS.search(lead)):
                continue
        if len(value) >= 3 and not (is_placeholder(value) or is_placeholder(match[group])):
            yield Secret("password", start, start + len(value))


def credentials(text: str) -> Iterator[Secret]:
    if max(map(len, text.split()), default=0) >= _SHORTEST_TOKEN and _TOKEN_CUE.search(text):
        yield from (Secret("key", *match.span()) for match in _tokens().finditer(text) if _is_random(match[0]))
    if "PRIVATE KEY" in text:
        for match in _PRIVATE_KEY.finditer(text):
            body = re.sub(r"(?:\s|\\{1,4}[nr]){1,8}\Z", "", match["value"])
            yield Secret("private key", match.start("value"), match.start("value") + len(body))
    if "@" in text:
        found = (match for match in _IN_ADDRESS.finditer(text) if not is_placeholder(match["value"]))
        yield from (Secret("password", *match.span("value")) for match in found)
    if _COMMAND_CUE.search(text):
        yield from _in_commands(text)
    if "hooks" in text:
        yield from (Secret("key", *match.span("value")) for match in _WEBHOOK.finditer(text))
    if "earer " in text or "uthorization" in text:
        for match in _HEADER.finditer(text):
            if _is_random(value := match["value"].rstrip(".")) and not is_placeholder(value):
                yield Secret("key", match.start("value"), match.start("value") + len(value))


def _is_random(token: str) -> bool:
    """False for words joined by hyphens, and for a row of x's."""
    if token.startswith(("AKIA", "ASIA")):
        return True
    parts = re.split(r"[-_.]", token)
    return any(len(part) >= 8 and not (part.isalpha() and (part.islower() or part.istitle())) for part in parts) or any(
        len(part) >= 20 and len(set(part)) > 8 for part in parts
    )
