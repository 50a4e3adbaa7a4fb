"""Card numbers, bank accounts and national ids: by their shape and check digits, or by the words before them."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from store.secrets.spans import Secret

# Not part of a longer word, number, path or identifier.
_BEFORE = r"(?:(?<![A-Za-z0-9_+/])(?<![A-Za-z0-9]-)(?<![0-9]\.)|(?<=\\[nrt]))"
_AFTER = r"(?![A-Za-z0-9_]|-[A-Za-z0-9]|\.[0-9])"
# Every number below has digits close together. Dates and UUIDs have too, and are by far the most common.
_ENOUGH_DIGITS = re.compile(r"[0-9](?:[ ./A-Z-]{0,2}[0-9]){4}|[0-9]{4}[A-Z]")
_HARMLESS = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[12][0-9]{3}-[01][0-9]-[0-3][0-9](?![0-9-])")
_OTHER_NUMBER = re.compile(
    r"\b(?:order|policy|tracking|invoice|ticket|booking|confirmation|reference|ref|serial|imei|claim|case|part|member"
    r"|membership|loyalty|phone|tel|fax|isbn|parcel|receipt)(?:[ _]?(?:number|no|id|code))?(?: is| was)?\W{0,6}\Z",
    re.IGNORECASE,
)
_ISSUERS = re.compile(
    r"4(?:.{12}|.{15}|.{18})|(?:5[0-8]|2[2-7]).{14}|3[47].{13}|3[0689].{12}|35.{14}|6.{15}(?:...)?", re.ASCII
)

_ID_WORDS = (
    r"ssn|social security|national (?:id|identity|insurance)|(?-i:NI|SIN|NIF|NIE|DNI|CPF|BSN|PPS|TFN|PAN|ITIN|NHS|NIR)"
    r"|nino|social insurance|tax (?:id|file|identification|number)|taxpayer id|aadhaa?r|pesel|personnummer|steuer-?id"
    r"|passport|(?:identity|citizen|id) card|cartão de cidadão|driver['’]?s? licen[cs]e|driving licen[cs]e"
    r"|codice fiscale|sécurité sociale|身份证号?码?|护照号?码?"
)
_FILLER = r"(?:[ _](?:number|num|no\b\.?|nr\b\.?|card|is|was|it['’]s|é|es|est|ist)|['’]s|[ :：=#,?(\"'\\*是为—–-]){0,8}"
_GROUPED = r"(?-i:[A-Z]{0,5}[ -]?[0-9][A-Z0-9]*+(?:[ ./-][0-9][A-Z0-9]*+){0,6}(?:[ -][A-D]\b(?! [a-z]{3}))?)"
_DATE = re.compile(r"[0-9]{1,4}[./-][0-9]{1,2}[./-][0-9]{1,4}|(?:19|20)[0-9]{2}[ /-](?:19|20)?[0-9]{2}")


def _digits(number: str) -> list[int]:
    return [int(character) for character in number if character.isdigit()]


def _luhn(number: str) -> bool:
    digits = _digits(number)[::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_card(number: str) -> bool:
    return bool(_ISSUERS.fullmatch(re.sub("[ -]", "", number))) and _luhn(number)


def _is_iban(number: str) -> bool:
    plain = number.replace(" ", "")
    return 15 <= len(plain) <= 34 and int("".join(str(int(each, 36)) for each in plain[4:] + plain[:4])) % 97 == 1


def _is_spanish(number: str) -> bool:
    plain = number.translate(str.maketrans("XYZ", "012", "-"))[:8]
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(plain) % 23] == number[-1]


def _is_chinese(number: str) -> bool:
    values = [10 if character in "Xx" else int(character) for character in number]
    return sum(value << place for place, value in enumerate(reversed(values))) % 11 == 1


def _is_french(number: str) -> bool:
    plain = number.replace(" ", "")
    return 97 - int(plain[:13]) % 97 == int(plain[13:])


_MONTH_DAY = r"(?:0[1-9]|1[0-2])[0-3]\d"
_SHAPES: list[tuple[str, str, Callable[[str], bool]]] = [
    ("card number", r"\d{13,19}|\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{4,5}", _is_card),
    ("card number", r"\d{4}([ -])\d{4}\1\d{4}\1\d{4}\1\d{3}", _is_card),
    ("bank account", r"[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)", _is_iban),
    # The United States, the United Kingdom, Brazil, Switzerland, Italy, Mexico, Singapore and South Korea.
    ("national id", r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}", bool),
    ("national id", r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", bool),
    ("national id", r"\d{3}\.\d{3}\.\d{3}-\d\d|756\.\d{4}\.\d{4}\.\d\d", bool),
    ("national id", r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]|[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z0-9]\d", bool),
    ("national id", rf"[STFG]\d{{7}}[A-Z]|\d\d{_MONTH_DAY}-[1-4]\d{{6}}", bool),
    # Spain, China, France and Sweden.
    ("national id", r"[XYZ\d]\d{7}-?[A-Z]", _is_spanish),
    ("national id", rf"[1-8]\d{{5}}(?:19|20)\d\d{_MONTH_DAY}\d{{3}}[\dXx]", _is_chinese),
    ("national id", r"[12] ?\d\d ?[01]\d ?\d\d ?\d{3} ?\d{3} ?\d\d", _is_french),
    ("national id", rf"(?:19|20)?\d\d{_MONTH_DAY}-\d{{4}}", lambda number: _luhn(number[-11:])),
]


@cache
def _patterns() -> tuple[list[re.Pattern[str]], re.Pattern[str]]:
    shapes = [re.compile(f"(?=[0-9A-Z]){_BEFORE}(?:{shape}){_AFTER}", re.ASCII) for _, shape, _ in _SHAPES]
    words = rf"(?P<id>{_ID_WORDS})|(?P<bank>iban)|(?:credit|debit) card|card(?=[ _]n)|visa|mastercard|amex"
    return shapes, re.compile(
        rf"(?:(?<![a-z])|(?<=\\[nrt]))(?:{words}){_FILLER}(?P<value>{_GROUPED})(?![a-z])", re.IGNORECASE
    )


def numbers(text: str) -> Iterator[Secret]:
    if not _ENOUGH_DIGITS.search(text) or not _ENOUGH_DIGITS.search(_HARMLESS.sub("#", text)):
        return
    shapes, introduced = _patterns()
    for pattern, (kind, _, is_valid) in zip(shapes, _SHAPES, strict=True):
        for match in pattern.finditer(text):
            number = match[0]
            if kind == "bank account" and not is_valid(number):
                # A short word in capitals may have been taken for the last group.
                number = number.rpartition(" ")[0]
            if (
                number
                and is_valid(number)
                and not _OTHER_NUMBER.search(text, max(0, match.start() - 40), match.start())
            ):
                yield Secret(kind, match.start(), match.start() + len(number))
    # Named as such, a number is hidden even if it was mistyped.
    for match in introduced.finditer(text):
        kind = "national id" if match["id"] else "bank account" if match["bank"] else "card number"
        value = match["value"].lstrip(" -")
        fewest = 13 if not match["id"] else 4 if re.fullmatch(r"[A-Z]{5}\d{4}[A-Z]", value) else 6
        if len(_digits(value)) >= fewest and not _DATE.fullmatch(value):
            yield Secret(kind, match.end() - len(value), match.end())
