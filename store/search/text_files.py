"""Reading a file of queries, checks or cases."""

from typing import IO, Any

from store.errors import UdmError
from store.importers.decoding import decode
from store.limits import MAX_LINE_BYTES


def read_text(file: IO[Any], name: str) -> str:
    data = file.read(MAX_LINE_BYTES + 1)
    if len(data) > MAX_LINE_BYTES:
        raise UdmError(f"{name} is larger than the limit of {MAX_LINE_BYTES // 2**20} MiB.")
    try:
        return decode(data, name, None)[0]
    except UdmError as error:
        # Its own advice is an option that only `import` has.
        raise UdmError(f"{name} is not text. Save it as UTF-8.") from error
