"""Secrets that their own shape gives away: services' tokens, private keys, and passwords in addresses."""

import re
from collections.abc import Iterator
from functools import cache

from store.secrets.names import is_placeholder
from store.secrets.spans import START, Secret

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
_IN_ADDRESS = re.compile(r"://[^\s:/@\"\\‹›]{0,128}+:(?P<value>[^\s/\"\\‹›]{1,256})@(?=[\w\[/-])")
_WEBHOOK = re.compile(r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{20,}+)")
_HEADER = re.compile(START + r"(?:[Bb]earer|(?<=: )Basic|(?<=: )[Tt]oken) (?P<value>[A-Za-z0-9._~+/-]{12,}+=*+)")
_CURL_USER = re.compile(r"curl [^\n]{0,200}?(?:-u|--user) ['\"]?[\w.@-]{1,64}+:(?P<value>[^\s'\"\\‹›]++)")


@cache
def _tokens() -> re.Pattern[str]:
    return re.compile(f"{START}(?:{'|'.join(_TOKENS.values())})")


def credentials(text: str) -> Iterator[Secret]:
    if max(map(len, text.split()), default=0) >= _SHORTEST_TOKEN and _TOKEN_CUE.search(text):
        yield from (Secret("key", *match.span()) for match in _tokens().finditer(text) if _is_random(match[0]))
    if "PRIVATE KEY" in text:
        for match in _PRIVATE_KEY.finditer(text):
            body = re.sub(r"(?:\s|\\{1,4}[nr]){1,8}\Z", "", match["value"])
            yield Secret("private key", match.start("value"), match.start("value") + len(body))
    for cue, pattern in (("@", _IN_ADDRESS), ("curl ", _CURL_USER)):
        if cue in text:
            found = (match for match in pattern.finditer(text) if not is_placeholder(match["value"]))
            yield from (Secret("password", *match.span("value")) for match in found)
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
