"""What a row cites and mentions, as keys under which other rows can find it."""

from collections.abc import Hashable, Iterable, Iterator

from rules.base.context import Context
from rules.base.index import Key, Step, index
from rules.evidence.artefacts import Artefact, artefacts
from rules.text.vagueness import specifics
from rules.text.words import read
from store.conversations.logs import row_pointers
from store.conversations.pointers import parse_pointer
from store.model.references import row_mentions
from store.model.rows import Row
from store.secrets import mask


def turns_cited(row: Row) -> Iterable[Hashable]:
    for entry in row.evidence:
        source = entry.get("source") if isinstance(entry, dict) else None
        if pointer := parse_pointer(source):
            if pointer.line is not None or pointer.message:
                yield "turn", pointer.conversation, pointer.line or pointer.message
        elif isinstance(source, str) and ":" in source and not row.origin.is_foreign:
            yield "source", source.strip()


def artefacts_of(row: Row) -> list[Artefact]:
    text = "\n".join([row.prose, *row.quotes])
    # A key in hexadecimal is no commit, and cut out of its sentence it would no longer be masked.
    return artefacts(mask(text)) if artefacts(text) else []


def telling_words(row: Row) -> list[Hashable]:
    return [("word", each) for each in sorted(specifics(read(row.prose)))]


def ties_of(row: Row) -> set[Hashable]:
    return {
        *turns_cited(row),
        *(("conversation", pointer.conversation) for pointer in row_pointers(row)),
        *(("mentions", mention.key) for _, mention in row_mentions(row)),
        *(artefact.identity for artefact in artefacts_of(row)),
    }


@index(Step.LINKS)
def ties(row: Row, context: Context) -> Iterator[Key]:
    if context.settings.lens.sees(row.scope):
        yield from map(Key, sorted(ties_of(row), key=repr))
        yield from map(Key, telling_words(row) if row.is_note else ())
