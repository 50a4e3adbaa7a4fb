"""Finding a model's files: in a folder, in the hub's cache, or by downloading them once."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, TypeVar

from store.base.errors import CancelledError
from store.base.progress import Progress

T = TypeVar("T")
# Each entry lists the names under which one needed file may stand, best first.
Wanted = Sequence[Sequence[str]]
_ANSWER_SECONDS = 5


class ModelUnavailableError(Exception):
    """The message says why, as the end of a sentence."""


def model_files(name: str, wanted: Wanted, progress: Progress) -> list[Path]:
    """One path per entry of `wanted`. The network is used only for files that are not on this machine."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return [_in_folder(folder, choices) for choices in wanted]
    if name.startswith(("/", ".", "~")) or name.count("/") > 1:
        raise ModelUnavailableError("there is no such folder")
    # The hub's own warnings would be written across the app's screen.
    import huggingface_hub.utils

    huggingface_hub.utils.logging.set_verbosity(logging.CRITICAL)
    return [_cached(name, choices) or _download(name, choices, progress) for choices in wanted]


def is_on_this_machine(name: str, wanted: Wanted) -> bool:
    folder = Path(name).expanduser()
    try:
        return all(_in_folder(folder, each) if folder.is_dir() else _cached(name, each) for each in wanted)
    except (ModelUnavailableError, ValueError, OSError):
        return False


def in_background(work: Callable[[], T], step: Callable[[], None]) -> T:
    """For work that cannot report progress: waiting for it can be cancelled, and it never holds up quitting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not future.done():
        step()
        wait([future], timeout=0.05)
    return future.result()


def _in_folder(folder: Path, choices: Sequence[str]) -> Path:
    for choice in choices:
        if (folder / choice).is_file():
            return folder / choice
    raise ModelUnavailableError(f"its folder has no {choices[-1]}")


def _cached(name: str, choices: Sequence[str]) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = (try_to_load_from_cache(name, choice) for choice in choices)
    return next((Path(path) for path in found if isinstance(path, str)), None)


def _download(name: str, choices: Sequence[str], progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    label = f"Downloading {name}"
    choice, size = in_background(lambda: _offered(name, choices), lambda: progress.step(label))
    done = 0

    class Counter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            nonlocal done
            done += int(n or 0)
            if progress.cancelled:
                raise CancelledError

    def fetch() -> str:
        return hf_hub_download(name, choice, tqdm_class=Counter)

    return Path(in_background(fetch, lambda: progress.step(label, min(done, size or done), size)))


def _offered(name: str, choices: Sequence[str]) -> tuple[str, int | None]:
    """The first choice that the hub has, and its size. Asking first fails at once where a download would retry."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    for choice in choices:
        try:
            return choice, get_hf_file_metadata(hf_hub_url(name, choice), timeout=_ANSWER_SECONDS).size
        except EntryNotFoundError:
            continue
        except HfHubHTTPError as error:
            raise ModelUnavailableError(f"the model hub answered {error.response.status_code}") from error
        except Exception as error:
            raise ModelUnavailableError("it is not downloaded yet, and the model hub cannot be reached") from error
    raise ModelUnavailableError(f"it has no {choices[-1]}")
