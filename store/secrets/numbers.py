"""Card numbers, bank accounts and national ids: by their shape and check digits, or by the words before them."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from store.secrets.base import Secret, any_of

# Not part of a longer word, number, path or identifier.
_BEFORE = r"(?:(?<![A-Za-z0-9_+/])(?<![A-Za-z0-9]-)(?<![0-9]\.)|(?<=\\[nrt]))"
_AFTER = r"(?![A-Za-z0-9_]|-[A-Za-z0-9]|\.[0-9])"
# Every number below has digits close together. Dates and UUIDs have too, and are by far the most common.
_ENOUGH_DIGITS = re.compile(r"[0-9](?:[ ./A-Z-]{0,2}[0-9]){4}|[0-9]{4}[A-Z]")
_HARMLESS = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[12][0-9]{3}-[01][0-9]-[0-3][0-9](?![0-9-])")
_OTHER_NUMBER = re.compile(
    rf"\b{any_of('not_secrets', 'other_numbers')}(?:[ _]?(?:number|no|id|code))?(?: is| was)?\W{{0,6}}\Z", re.IGNORECASE
)
_ISSUERS = re.compile(
    r"4(?:.{12}|.{15}|.{18})|(?:5[0-8]|2[2-7]).{14}|3[47].{13}|3[0689].{12}|35.{14}|6.{15}(?:...)?", re.ASCII
)

_FILLER = r"(?:[ _](?:number|num|no\b\.?|nr\b\.?|card|is|was|it['’]s|é|es|est|ist)|['’]s|[ :：=#,?(\"'\\*是为—–-]){0,8}"
_GROUPED = r"(?-i:[A-Z]{0,5}[ -]?[0-9][A-Z0-9]*+(?:[ ./-][0-9][A-Z0-9]*+){0,6}(?:[ -][A-D]\b(?! [a-z]{3}))?)"
_DATE = re.compile(r"[0-9]{1,4}[./-][0-9]{1,2}[./-][0-9]{1,4}|(?:19|20)[0-9]{2}[ /-](?:19|20)?[0-9]{2}")


_MONTH_DAY = r"(?:0[1-9]|1[0-2])[0-3]\d"


@cache
def _shapes() -> list[tuple[str, re.Pattern[str], Callable[[str], bool]]]:
    # stdnum loads ssl, which every command would wait for.
    from stdnum import iban, luhn
    from stdnum.es import dni, nie
    from stdnum.fr import nir
    from stdnum.iso7064 import mod_11_2

    def is_card(number: str) -> bool:
        digits = re.sub("[ -]", "", number)
        return bool(_ISSUERS.fullmatch(digits) and luhn.is_valid(digits))

    shapes: list[tuple[str, str, Callable[[str], bool]]] = [
        ("card number", r"\d{13,19}|\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{4,5}", is_card),
        ("card number", r"\d{4}([ -])\d{4}\1\d{4}\1\d{4}\1\d{3}", is_card),
        (
            "bank account",
            r"[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)",
            partial(iban.is_valid, check_country=False),
        ),
        # The United States, the United Kingdom, Brazil, Switzerland, Italy, Mexico, Singapore and South Korea.
        ("national id", r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}", bool),
        ("national id", r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", bool),
        ("national id", r"\d{3}\.\d{3}\.\d{3}-\d\d|756\.\d{4}\.\d{4}\.\d\d", bool),
        ("national id", r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]|[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z0-9]\d", bool),
        ("national id", rf"[STFG]\d{{7}}[A-Z]|\d\d{_MONTH_DAY}-[1-4]\d{{6}}", bool),
        # Spain, China, France and Sweden.
        ("national id", r"\d{8}-?[A-Z]", dni.is_valid),
        ("national id", r"[XYZ]\d{7}-?[A-Z]", nie.is_valid),
        (
            "national id",
            rf"[1-8]\d{{5}}(?:19|20)\d\d{_MONTH_DAY}\d{{3}}[\dXx]",
            lambda number: mod_11_2.is_valid(number.upper()),
        ),
        ("national id", r"[12] ?\d\d ?[01]\d ?\d\d ?\d{3} ?\d{3} ?\d\d", nir.is_valid),
        (
            "national id",
            rf"(?:19|20)?\d\d{_MONTH_DAY}-\d{{4}}",
            lambda number: luhn.is_valid(number.replace("-", "")[-10:]),
        ),
    ]

    return [
        (kind, re.compile(f"(?=[0-9A-Z]){_BEFORE}(?:{shape}){_AFTER}", re.ASCII), check)
        for kind, shape, check in shapes
    ]


@cache
def _introduced() -> re.Pattern[str]:
    words = rf"(?P<id>{any_of('numbers', 'ids')})|(?P<bank>iban)|{any_of('numbers', 'cards')}"
    return re.compile(rf"(?:(?<![a-z])|(?<=\\[nrt]))(?:{words}){_FILLER}(?P<value>{_GROUPED})(?![a-z])", re.IGNORECASE)


def numbers(text: str) -> Iterator[Secret]:
    if not _ENOUGH_DIGITS.search(text) or not _ENOUGH_DIGITS.search(_HARMLESS.sub("#", text)):
        return
    for kind, pattern, is_valid in _shapes():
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
    for match in _introduced().finditer(text):
        kind = "national id" if match["id"] else "bank account" if match["bank"] else "card number"
        value = match["value"].lstrip(" -")
        fewest = 13 if not match["id"] else 4 if re.fullmatch(r"[A-Z]{5}\d{4}[A-Z]", value) else 6
        if sum(map(str.isdigit, value)) >= fewest and not _DATE.fullmatch(value):
            yield Secret(kind, match.end() - len(value), match.end())
