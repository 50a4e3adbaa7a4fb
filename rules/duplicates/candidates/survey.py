"""The survey of a store's wordings: how rare each word is, and which pairs are worth judging.

It is made in bulk, and kept as arrays in a mapped file. Wordings that come later are found through indexes.
"""

import mmap
import pickle
import secrets
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rules.base.context import Context, number_of
from rules.base.index import Key, Step, index
from rules.base.row_kinds import is_a_record
from rules.duplicates.candidates.by_meaning import Neighbours, Vector
from rules.duplicates.candidates.by_wording import Buckets, sketch_of
from rules.duplicates.copies import NOBODY, Owner, owner_of, wording_of
from rules.duplicates.reading.names import given_names, recurring_names
from rules.duplicates.reading.rows import is_english, text_for_model
from store.model.rows import Row

_ROWS_FOR_NAMES = 5000
_TEXTS_PER_READ = 2000


class People(NamedTuple):
    """Whom the store is about."""

    # The user's own names, which are left out of every comparison.
    names: frozenset[str]
    # In a store about one person, a row that names nobody is theirs too.
    only_owner: Owner
    # Identifies the survey that was made with these names, so that new names lead to a new survey.
    survey_id: str

    def owner(self, row: Row) -> int:
        """A number for the row's owner. Only rows of one owner are compared."""
        owner = owner_of(row)
        return 0 if owner in (NOBODY, self.only_owner) else number_of(owner)

    def wording(self, row: Row) -> int | None:
        """A number that the identical copies of one owner share."""
        text = wording_of(row)
        return None if text is None else number_of.__wrapped__((self.owner(row), text))

    def text(self, row: Row, *, any_language: bool = False) -> str:
        """What is embedded. Empty where the model could not read it."""
        text = text_for_model(row, self.names)
        return text if any_language or is_english(text) else ""


@index(counted=True)
def owners(row: Row, context: Context) -> Iterator[Key]:
    if (owner := owner_of(row)) != NOBODY:
        yield Key(owner)


@index(Step.NAMES, needs=(owners,))
def people(_: None, context: Context) -> Iterator[Key]:
    memory = context.store.memory
    ids = memory.ids()
    sample: dict[str | None, Row] = {}
    for row in memory.get_many(ids[:: len(ids) // _ROWS_FOR_NAMES + 1]).values():
        sample.setdefault(wording_of(row), row)
    names = given_names(context.settings) | recurring_names([row for wording, row in sample.items() if wording])
    named = list(owners.totals(context))
    yield Key("people", People(names, named[0] if len(named) == 1 else NOBODY, secrets.token_hex(4)))


def people_of(context: Context) -> People:
    def look_up() -> People:
        with context.unnoted():
            if not (found := people.find("people", context)):
                raise context.audit_cache.discard()
        return found[0].data  # type: ignore[no-any-return]

    return context.answer(people_of, look_up)


@dataclass
class Survey:
    """Wordings are numbered in the order in which they came."""

    wordings: NDArray[np.int64]
    # The indices that sort `wordings`.
    in_order: NDArray[np.intp]
    # How many wordings have each stem.
    counts: Counter[str]
    buckets: Buckets
    neighbours: Neighbours | None
    # The candidates, sorted. Each holds the later wording's number in its upper 32 bits, and the earlier one's below.
    pairs: NDArray[np.int64]

    def number(self, wording: int) -> int | None:
        place = int(self.wordings.searchsorted(wording, sorter=self.in_order))
        number = int(self.in_order[place]) if place < len(self.wordings) else None
        return number if number is not None and self.wordings[number] == wording else None

    def earlier_than(self, number: int) -> list[int]:
        """The wordings to judge it against."""
        low, high = self.pairs.searchsorted([number << 32, (number + 1) << 32])
        return self.wordings[self.pairs[low:high] & 0xFFFFFFFF].tolist()  # type: ignore[no-any-return]

    def weight(self, stem: str) -> float:
        return 1 / (1 + self.counts[stem] / max(10, 0.04 * len(self.wordings)))


def vector_of(row: Row, context: Context) -> Vector | None:
    text = people_of(context).text(row) if context.models.tier != "none" else ""
    return context.models.embed([text])[0] if text else None


def _search_text(row: Row, context: Context) -> str:
    models = context.models
    is_read = models.tier != "none" and not is_a_record(row)
    return people_of(context).text(row, any_language=bool(models.multilingual_name)) if is_read else ""


def search_vector(row: Row, context: Context) -> Vector | None:
    """For finding its neighbours: by the multilingual model, where there is one."""
    return context.models.embed([text], any_language=True)[0] if (text := _search_text(row, context)) else None


def _embed(rows: Sequence[Row], context: Context) -> None:
    if texts := [text for row in rows if (text := _search_text(row, context))]:
        context.models.embed(texts, any_language=True)


@index(Step.WORDINGS, needs=(people,))
def wordings(row: Row, context: Context) -> Iterator[Key]:
    if (wording := people_of(context).wording(row)) is not None:
        yield Key(wording, wording)


@index(Step.WORDINGS, needs=(people,), prepare=_embed)
def sketches(row: Row, context: Context) -> Iterator[Key]:
    """Before the survey, all that it needs of the row. After it, a new wording's buckets and cells."""
    about, known = people_of(context), survey_of(context)
    if (wording := about.wording(row)) is None or (known and known.number(wording) is not None):
        return
    owner = about.owner(row)
    sketch, buckets, stems = sketch_of(row, owner)
    if known is None:
        yield Key("to survey", (wording, owner, sketch, buckets.tobytes(), stems, _search_text(row, context)))
        return
    yield from (Key(bucket, wording) for bucket in buckets.tolist())
    if known.neighbours and (vector := search_vector(row, context)) is not None:
        yield from (Key((owner, cell), (wording, vector.tobytes())) for cell in known.neighbours.cells_of(vector))


@index(Step.SURVEY, needs=(wordings, sketches))
def survey(_: None, context: Context) -> Iterator[Key]:
    survey_id, buffers = people_of(context).survey_id, list[pickle.PickleBuffer]()
    head = pickle.dumps(_survey(context), protocol=5, buffer_callback=buffers.append)
    # Two processes may make one at the same time, so each has a file of its own.
    path, places = context.audit_cache.file(suffix := f"{survey_id}-{secrets.token_hex(4)}.survey"), []
    with path.open("wb") as file:
        for part in (*(each.raw() for each in buffers), memoryview(head)):
            places.append((file.seek(-file.tell() % 64, 1), file.tell() + file.write(part)))
    for old in path.parent.glob(f"{context.audit_cache.name}.*.survey"):
        if survey_id not in old.name:
            old.unlink(missing_ok=True)
    yield Key(survey_id, (suffix, places))


def _survey(context: Context) -> Survey:
    progress, counts = context.checking.progress, Counter[str]()
    found: dict[int, int] = {}
    all_sketches, texts, keys, members = [], [], bytearray(), array("i")
    for entry in sketches.everything(context):
        progress.step("Finding duplicates")
        wording, owner, sketch, buckets, stems, text = entry.data
        if wording not in found:
            keys += buckets
            members.extend([len(found)] * (len(buckets) // 8))
            found[wording] = owner
            counts.update(stems)
            all_sketches.append(sketch)
            texts.append(text)
    buckets = Buckets(np.frombuffer(keys, dtype=np.uint64), np.frombuffer(members, dtype=np.int32))
    pairs, neighbours = set(buckets.pairs(all_sketches, progress)), None
    del all_sketches, keys, members
    if context.models.tier != "none":
        vectors = np.zeros((len(texts), context.models.embed([""], any_language=True).shape[1]), dtype=np.float32)
        readable = [number for number, text in enumerate(texts) if text]
        for start in range(0, len(readable), _TEXTS_PER_READ):
            part = readable[start : start + _TEXTS_PER_READ]
            vectors[part] = context.models.embed([texts[number] for number in part], progress, any_language=True)
        neighbours = Neighbours(vectors, np.array(list(found.values()), dtype=np.int64), progress)
        pairs.update(neighbours.pairs(progress))
    numbered = np.array(list(found), dtype=np.int64)
    packed = np.unique(np.fromiter((max(pair) << 32 | min(pair) for pair in pairs), dtype=np.int64))
    return Survey(numbered, numbered.argsort(), counts, buckets, neighbours, packed)


def survey_of(context: Context) -> Survey | None:
    """None until it has been made."""

    def look_up() -> Survey | None:
        with context.unnoted():
            found = survey.find(people_of(context).survey_id, context)
        if not found:
            return None
        (suffix, places), opened = found[0].data, context.kept(_opened)
        if suffix not in opened:
            opened.clear()
            opened[suffix] = _open(suffix, places, context)
        return opened[suffix]

    return context.answer(survey_of, look_up)


def _opened(context: Context) -> dict[str, Survey]:
    return {}


def _open(suffix: str, places: list[tuple[int, int]], context: Context) -> Survey:
    try:
        with context.audit_cache.file(suffix).open("rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        *buffers, head = (mapped[start:end] for start, end in places)
        return pickle.loads(head, buffers=buffers)  # type: ignore[no-any-return]
    except Exception as error:
        # A damaged pickle can raise almost anything.
        raise context.audit_cache.discard() from error
