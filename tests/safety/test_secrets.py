"""Every secret here is invented. Tokens are joined from parts, so that no scanner takes this file for a leak."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from store.base.errors import UdmError
from store.model.lens import Lens
from store.secrets import ERASED, MASK, find_secrets, mask, restore_masked
from tests.support import cite, profile

RANDOM = "q7Xw2Lp9Rt4Vb8Nz1Kc5Hm3Jd6Fs0Gy2Ue7A"
PEM_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
PREFIXES = "sk- sk-ant-api03- sk-proj- sk_live_ ghp_ github_pat_ glpat- xoxb-1234- AIza hf_ npm_ gsk_ 123456789:AA"
SECRETS = [
    *(("key", "use {} for now", prefix + RANDOM) for prefix in PREFIXES.split()),
    ("key", "The API key exists ({}) but is refused", RANDOM[:22]),
    ("key", "id {}.", "AKIA" + "Q7XW2LP9RT4VB8NZ"),
    ("key", "cookie {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
    ("key", "export SHOP_API_KEY={}", "fake-7Qm2x9Lp4Vt8Rz1K"),
    ("key", "STRIPE_KEY='{}' make run", RANDOM),
    ("key", "aws_secret_access_key = {}", "wJal/K7MDENG+bPxRfiCY9z"),
    ("key", '{{"clientSecret": "{}"}}', RANDOM),
    ("key", "My API key for the weather service is {}.", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
    ("key", "https://example.org/feed?token={}&page=2", RANDOM),
    ("key", "https://example.org/?token=no&state=" + "a" * 300 + "&api_key={}", RANDOM),
    ("key", "Authorization: Bearer {}", RANDOM),
    ("key", "https://hooks.slack.com/services/{}", f"T01/B02/{RANDOM}"),
    ("key", "seed phrase: {}", "able baker cider delta eagle fable giant hotel index jolly koala lemon"),
    ("private key", "-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n-----END RSA PRIVATE KEY-----", PEM_BODY),
    ("private key", "-----BEGIN PRIVATE" + " KEY-----\n{} and so on", PEM_BODY),
    ("password", "postgresql://noor:{}@db.example.org/memory", "s3cr@t"),
    ("password", "host=db user=noor password={} dbname=memory", "plainword"),
    ("password", "PGPASSWORD={} psql", "plainword"),
    ("password", "DB_PASS={}", "tulip99"),
    ("password", "curl -s -u noor:{} https://example.org", "tulip99"),
    ("password", "my password is {}, don't forget", "Tr0ub4dor&3!"),
    ("password", "The wifi password is {}.", "swordfish"),
    ("password", "The password for the guest network is {} if you need it", "Blue-Heron-42"),
    ("password", 'her passphrase is "{}" for now', "correct horse battery staple"),
    ("password", "I changed my password to {} today", "Otter!2024"),
    ("password", "Wi-Fi password: {}", "lisbonrocks"),
    ("password", "login noor, password {}", "hunter22"),
    ("password", "a senha é {}", "gato1234"),
    ("password", "我的密码是{}。", "abc12345"),
    ("password", "My wifi password is {} and the network is Home", "sunshine"),
    ("password", "Her streaming login is noor@example.org / {}.", "Tulip#2024"),
    ("password", "uses {} as her email password", "hunter22"),
    ("password", "my pw is {}", "Tulip#2024"),
    ("PIN", "The code for the garage is {}", "4471"),
    ("PIN", "My PIN is {}.", "4821"),
    ("PIN", "the PIN for my debit card is {}", "0042"),
    ("PIN", "Door code {}", "7731#"),
    ("PIN", "CVV {}", "123"),
    ("PIN", "The safe combination is {}", "12-34-56"),
    ("card number", "pay with {} please", "4111 1111 1111 1111"),
    ("card number", "{} 12/27", "5555-5555-5555-4444"),
    ("card number", "({})", "378282246310005"),
    ("card number", "My card number is {}.", "4532 1234 5678 9012"),
    ("bank account", "send it to {} ASAP", "GB82 WEST 1234 5698 7654 32"),
    ("bank account", "{} EUR", "BE68 5390 0754 7034"),
    ("bank account", "rent goes to {}", "DE89370400440532013000"),
    ("national id", "it is {}", "219-09-9999"),
    ("national id", "SSN: {}", "219099999"),
    ("national id", "{} is on the payslip", "AB 12 34 56 C"),
    ("national id", "National Insurance number {}", "QQ123456C"),
    ("national id", "O meu NIF é {}.", "123 456 789"),
    ("national id", "passport number is {} and it expires soon", "X1234567"),
    ("national id", "Aadhaar {}", "2345 6789 0123"),
    ("national id", "PAN {}", "ABCDE1234F"),
    *(
        ("national id", "they asked for {} again", number)
        for number in [
            "12345678Z",
            "123.456.789-09",
            "RSSMRA85T10A562S",
            "11010519491231002X",
            "811218-9876",
            "S1234567D",
        ]
    ),
    ("national id", "c'est {}", "2 55 08 14 168 025 38"),
]
HARMLESS = """\
Keeps API keys in a password manager
Her password is stored in 1Password
The password is weak.
Bot token: `xoxb-...4fQz`
Weather API key: wx-v1-82c4... (kept in the settings)
Check the API key at https://hive.example/settings
Move the credentials from the notes to Bitwarden/1Password
It needs `MAIL_PASSWORD=`. `mail login` works then
Look for `password =`, `secret =` and the like
const fakeToken = vi.fn().mockReturnValue(user)
Token usage (claude-3-5-sonnet-20241022) is high
The password is 1Password's job
Forgot the password to her email
Password reset on 2026-03-05
password must be 12 characters long
The password was changed on 05/03/2026
Uses 1Password as her password manager
The login is https://sso2.example.org/start
The zip code is 94107
Changes her PIN every 90 days
Her secret is patience
The secret to good bread is long-fermentation
A token of appreciation: flowers
max_tokens=40960000 and token_count: 12345678
export API_KEY=$SHOP_KEY
api_key: <your key here>
password=********
token = os.environ["TOKEN"]
postgresql://noor@db.example.org:5432/memory
https://example.org:8443/a?to=noor@example.org
sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
41111111-1111-4111-8111-111111111111
file:/home/noor/.openclaw/agents/main/sessions/4111111111111111.jsonl#L12
2026-03-05T08:00:00.123456+00:00 or 1772697600000 or 20260305080000
Call +351 912 345 678, (555) 123-4567 or 555-123-4567
Order number 4111111111111111 and order 112-4455667-1234567
Policy number 219-09-9999, claim CLM-2024-894327
The card ending in 4242 expires 12/27
Passport expires 2027-08-01
Renewed her passport 2019-2029
Social security pays 1,850.00 a month
risk-assessment-for-the-spring-trip and sk-learn-pipeline-notes
{"key": "morning_swim_2026", "pinned": "2026-03-05", "primary_key": "abc12345"}
Spinning class is 1830 on Mondays
ISBN 978-3-16-148410-0, pi is 3.4111111111111111
Bearer of-bad-news-again""".splitlines()


@pytest.mark.parametrize(("kind", "sentence", "secret"), SECRETS)
def test_a_secret_is_masked_and_nothing_else(kind, sentence, secret):
    text = sentence.format(secret)
    assert mask(text) == sentence.format(MASK)
    assert [found.kind for found in find_secrets(text)] == [kind]
    assert not find_secrets(sentence.format(MASK)) and not find_secrets(sentence.format(ERASED))


@pytest.mark.parametrize(("kind", "sentence", "secret"), SECRETS)
def test_json_text_stays_json(kind, sentence, secret):
    text = json.dumps({"content": f"first line\n{sentence.format(secret)}\nlast"}, ensure_ascii=False)
    assert json.loads(mask(text)) == {"content": f"first line\n{sentence.format(MASK)}\nlast"}


@pytest.mark.parametrize("text", HARMLESS)
def test_look_alikes_are_left_alone(text):
    assert mask(text) == text


def test_a_bare_number_in_json_text_gets_a_quoted_mask():
    assert json.loads(mask('{"pin": 4821, "cards": [4111111111111111], "n": 3}')) == {
        "pin": MASK,
        "cards": [MASK],
        "n": 3,
    }


def test_a_value_is_masked_when_its_key_names_a_secret():
    value = {"password": "plain", "apiKey": [RANDOM], "pin": 4821, "ssn": {"value": "219099999", "by": "Noor"}}
    masked = {"password": MASK, "apiKey": [MASK], "pin": MASK, "ssn": {"value": MASK, "by": "Noor"}}
    harmless = {"key": "morning_swim", "tokens": 123456789, "pinned": "always", "password": None, "secret": False}
    assert Lens().value([value, harmless]) == [masked, harmless]
    assert Lens().value({"profileField": "wifiPassword", "newValue": "plain"})["newValue"] == MASK
    assert Lens().value("plain", "wifi_password") == MASK
    assert Lens(unmask=True).value(value) == value


PIECES = [*(sentence.format(secret) for _, sentence, secret in SECRETS), *HARMLESS, MASK, *' \n"\\=:-{}', "password"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=6).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(TEXTS)
def test_masking_is_idempotent_reversible_and_keeps_json(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert restore_masked(masked, text) == text
    assert isinstance(json.loads(mask(json.dumps([text])))[0], str)


@pytest.mark.parametrize(
    "unit",
    [
        "password",
        "pin ",
        "token:",
        "1",
        "1 ",
        "a://b:",
        "eyJaaaaaaaaa-",
        "sk-",
        "-----BEGIN PRIVATE KEY-----",
        "\\",
        "ssn ",
    ],
)
def test_a_long_repetition_ends(unit):
    assert mask(unit * (100_000 // len(unit)) + " PIN is 4821").endswith(MASK)


def test_an_edit_gets_its_secrets_back():
    original = "The door code is 7731. My PIN is 4821."
    assert restore_masked(f"Front door: {MASK}. Card: {MASK}.", original) == "Front door: 7731. Card: 4821."
    assert restore_masked(f"My PIN is {MASK}. The door code is {MASK}.", original) == (
        "My PIN is 4821. The door code is 7731."
    )
    assert restore_masked(f"My PIN is {MASK}.", original) == "My PIN is 4821."
    with pytest.raises(UdmError, match="cannot tell"):
        restore_masked(f"Only {MASK}", original)


def test_x1_flags_only_the_row_with_the_secret_and_never_repeats_it(make_workspace):
    workspace = make_workspace(
        profile("shop", "Runs a shop", evidence=[cite("hello"), cite("export SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K")]),
        profile("manager", "Keeps API keys in a password manager"),
        unmask=True,
    )
    workspace.audit.run(only=["X1"])
    [finding] = workspace.audit.findings.of_rule("X1", dismissed=False)
    assert (finding.row.key, finding.flag.field, finding.flag.entry) == ("shop", "evidence", 1)
    assert "Purge" in finding.fix
    assert "7Qm2" not in json.dumps(finding.to_json())


@pytest.mark.parametrize(
    ("title", "summary", "is_secret"),
    [
        ("Wi-Fi password", "Heron77x", True),
        ("Password for the guest network:", "correcthorsebattery.", True),
        ("Door code", "4471#", True),
        ("Bank PIN", "4471", True),
        ("Shop API key", RANDOM, True),
        ("Wi-Fi", "Heron77x", False),
        ("Wi-Fi password", "On the fridge", False),
        ("Wi-Fi password", "1Password", False),
        ("Forgot her password", "Twice", False),
        ("Changed her password", "2027-03-01", False),
        ("Password manager", "KeePass2", False),
        ("Resets her password", "automatically", False),
        ("Post code", "4700-001", False),
    ],
)
def test_a_summary_is_a_secret_where_the_title_names_it(make_workspace, title, summary, is_secret):
    workspace = make_workspace(profile("a", title, summary))
    workspace.audit.run(only=["X1"])
    row = workspace.find("profile/a")
    shown = MASK if is_secret else summary
    assert (Lens().cell(row.values, "summary"), Lens().value(row.values)["summary"]) == (shown, shown)
    assert [each.flag.field for each in workspace.audit.findings.of_rule("X1", dismissed=False)] == [
        "summary"
    ] * is_secret
