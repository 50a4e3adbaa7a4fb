"""Passwords of any spelling, in sentences and on command lines. All are invented."""

import json
import random
import string
import sys

import pytest

from store.db.store import Store
from store.ledger.tombstones import Tombstones
from store.secrets import ERASED, MASK, find_secrets, mask
from tests.store.files import our_file, purge_secret
from tests.support import NOOR, profile


def passwords(count, seed=9):
    generator = random.Random(seed)
    while count:
        characters = generator.choices(
            string.ascii_letters + string.digits + string.punctuation, k=generator.randint(10, 20)
        )
        if set(characters) & set(string.punctuation):
            count -= 1
            yield "".join(characters)


def shows(password, text):
    return any(password[at : at + 4] in text for at in range(len(password) - 3))


@pytest.mark.parametrize(
    "sentence",
    [
        "The shop password is {}",
        "The shop password is {}.",
        "I changed my password to {} last week",
        "Wi-Fi password: {}",
        'her password is "{}", she says',
        "DB_PASSWORD={} make run",
        "mysql -u app -p{} shop",
        "sshpass -p '{}' ssh noor@host",
        "postgresql://noor:{}@db.example.org/memory",
    ],
)
def test_no_random_password_keeps_four_characters(sentence):
    for password in passwords(1000):
        text = sentence.format(password)
        assert not shows(password, mask(text)), text
        assert not shows(password, json.loads(mask(json.dumps({"said": text})))["said"]), text


def test_a_purge_takes_a_random_password_from_every_row_and_keeps_it_out(tmp_path):
    chosen = ["Zebra7\\fish41x", '!#"a(b)c$%&*d', *passwords(15)]
    for number, password in enumerate(chosen):
        rows = [profile("shop", f"The shop password is {password}"), profile("till", f"Types {password} at the till")]
        with Store(our_file(tmp_path / f"{number}.db", rows)) as store:
            purge_secret(store, 1, NOOR)
            again = [Tombstones.of(store).admit(row[1])["title"] for row in rows]
            for title in (*(row.title for row in store.memory.rows.values()), *again):
                assert ERASED in title and not shows(password, title), password


COMMANDS = """\
mysql -u app -p{}
/usr/bin/mysqldump -h db -uroot -p{} shop > shop.sql
docker exec -it db mariadb -u app -p'{}' shop
mysql --user=app --password={} shop
sshpass -p {} ssh -p 2222 noor@host
SSHPASS={} sshpass -e ssh host
mongosh --host db -u app -p {}
docker login registry.example.org -u noor -p {}
az login --service-principal -u app -p "{}" --tenant shop
sqlcmd -S db -U sa -P {}
redis-cli -h cache -a {} ping
ldapsearch -x -D cn=admin -w {} -b dc=example
zip -r -P {} out.zip papers
7z a out.7z papers -p{}
openssl enc -aes-256-cbc -pass pass:{} -in a
curl -su 'noor:{}' https://example.org
curl -X POST \\\n  --user noor:{} https://example.org
smbclient //nas/share -U noor%{}
lftp -u noor,{} ftp.example.org
sqlplus scott/{}@orcl
htpasswd -bc .htpasswd noor {}
net use Z: \\\\nas\\share /user:noor {}
wget --http-password {} https://example.org
keytool -list -storepass {}
gpg --batch --passphrase {} -c notes
echo {} | sudo -S apt update
echo '{}' | docker login -u noor --password-stdin
echo noor:{} | chpasswd
ConvertTo-SecureString "{}" -AsPlainText
CREATE USER app IDENTIFIED BY '{}';
ALTER ROLE app WITH PASSWORD '{}';""".replace("\\\n", "\\\0").splitlines()


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("password", ["S3cr3tWord9", "swordfish"])
def test_a_password_on_a_command_line_is_masked(command, password):
    command = command.replace("\0", "\n")
    assert mask(command.format(password)) == command.format(MASK)


@pytest.mark.parametrize(
    "text",
    """\
mysql -u app -p shop
mysql -u app -p"$DB_PASSWORD" -P3306
mysql -u app -p${DB_PASSWORD} shop
docker run --name mysql -p3306:3306 mysql:8
docker run --name mongo -p 27017:27017 mongo
find / -name mysql -print
mkdir -p backups && ssh -p2222 host
mysql -u app shop && cp -pr data backup
psql -U app --password shop
psql --no-password shop
docker login -u noor --password-stdin
restic --password-file /etc/restic.txt backup
The sshpass -p option is unsafe
Never use the --password flag in scripts
sshpass -p <password> ssh host
sshpass -f pass.txt ssh -p 2222 host
curl -u noor https://example.org:8443/a
curl -u noor:$TOKEN https://example.org
ssh-keygen -t ed25519 -N "" -f key
echo $PASSWORD | sudo -S ls
password = getpass()
pad_token="<|endoftext|>"
password: {{ vault_password }}
The password is (apparently) too short
The password is **not** stored here
Her password isn't shared, and the password is okay-ish for now""".splitlines(),
)
def test_a_command_without_a_password_is_left_alone(text):
    assert mask(text) == text


PIECES = [
    *[
        "password",
        "pin",
        "token:",
        "is",
        "=",
        "'",
        '"',
        "\\",
        "-",
        "-p",
        "mysql",
        "curl",
        "echo",
        "|",
        "://",
        "@",
        "1",
        "a",
        "A",
        "_",
        ".",
        "{",
        "[",
        "login",
        "for",
        "--password",
        "sk-",
        "ssn",
    ],
    *(" ", "\n", "\ud800", "é", "密码", "GB82", "4111 ", "-----BEGIN PRIVATE KEY-----", " as my password", MASK),
]


def test_no_text_gives_a_traceback_and_secrets_never_overlap():
    generator = random.Random(13)
    for _ in range(1500):
        text = generator.choice(["", " "]).join(generator.choices(PIECES, k=generator.randint(1, 14)))
        for spelled in (text, json.dumps({text: [text, 4111111111111111]})):
            edges = [edge for secret in find_secrets(spelled) for edge in (secret.start, secret.end)]
            assert edges == sorted(edges) and all(0 <= edge <= len(spelled) for edge in edges), spelled


def test_the_calls_grow_in_step_with_a_repetition_of_any_pieces():
    generator = random.Random(13)
    for _ in range(15):
        unit = "".join(generator.choices(PIECES, k=generator.randint(1, 4)))
        short, long = (calls(mask, f"mysql -u a password {unit * (size // len(unit))}") for size in (2_000, 16_000))
        assert long < 10 * short + 1000, unit


def calls(function, *arguments):
    events = []
    function(*arguments)
    sys.setprofile(lambda *_: events.append(None))
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return len(events)
