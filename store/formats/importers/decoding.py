"""From a file's bytes to its text, in the encodings that editors and spreadsheets save."""

import codecs
import re

from store.base.errors import UdmError

# UTF-32's marks come first, since one of them begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
GUESSED = "cp1252"
_SAMPLE_BYTES = 2**20
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
# Western text has an accent here and there; other scripts come in runs of such bytes.
_MOST_IN_RUNS = 0.25


def decode(data: bytes, name: str, stated: str | None) -> tuple[str, str]:
    """The text without its byte-order mark, and the encoding used. A mark outranks `stated`."""
    encoding = _marked(data) or stated or _unmarked_utf16(data) or _utf8_or_western(data, name)
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        raise _undecodable(data, name, error.start, encoding) from error
    except (LookupError, UnicodeError) as error:
        raise UdmError(f"--encoding {encoding} is no text encoding. Try one such as cp1252 or shift_jis.") from error


def glimpse(start: bytes) -> str:
    """The beginning of a file as text, right enough to tell its kind."""
    return start.decode(_marked(start) or _unmarked_utf16(start) or "utf-8", errors="replace").removeprefix("\ufeff")


def _marked(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)


def _unmarked_utf16(data: bytes) -> str | None:
    head = data[:200]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) * 4 > len(head) and min(even, odd) * 4 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _utf8_or_western(data: bytes, name: str) -> str:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        position = error.start
    else:
        return "utf-8"
    sample = data[max(0, position - _SAMPLE_BYTES) : position + _SAMPLE_BYTES]
    runs = _HIGH_RUN.findall(sample)
    in_long_runs = sum(len(run) for run in runs if len(run) > 3)
    partly_utf8 = sum(not run.decode(errors="ignore").isascii() for run in runs) * 5 >= len(runs)
    if partly_utf8 or in_long_runs > _MOST_IN_RUNS * sum(map(len, runs)):
        raise _undecodable(data, name, position, "UTF-8")
    return GUESSED


def _undecodable(data: bytes, name: str, position: int, encoding: str) -> UdmError:
    from charset_normalizer import from_bytes

    wide = encoding.lower().startswith(("utf-16", "utf-32"))
    line = data[:position].decode(encoding if wide else "latin-1", errors="replace").count("\n") + 1
    likely = from_bytes(data[max(0, position - 2**15) : position + 2**15]).best()
    hint = f" (it may be {likely.encoding})" if likely else ""
    return UdmError(
        f"{name}, line {line}: the byte 0x{data[position]:02x} is not {encoding} text. "
        f"Save the file as UTF-8, or name its encoding with --encoding{hint}."
    )
