"""Failures that a user can act on. Each carries one message that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

# What stored JSON raises when it is not what we wrote.
WRONG_SHAPE = (ValueError, KeyError, TypeError, AttributeError)


class UdmError(Exception):
    """The work could not be done, and nothing was changed."""


class ReadOnlyError(UdmError):
    """A write was asked of a store that is open for reading only."""


class InvalidValueError(UdmError):
    """Entered values were refused; `problems` says why, by field."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__("; ".join(f"{field}: {problem}" for field, problem in problems.items()))
        self.problems = problems


class CancelledError(UdmError):
    """The user stopped long work."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


def os_message(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."


@contextmanager
def if_damaged(message: str) -> Iterator[None]:
    """Wraps the reading of what we stored. Braces in `message` stand for what was wrong."""
    try:
        yield
    except WRONG_SHAPE as error:
        raise UdmError(message.format(str(error).partition("\n")[0])) from error
