"""What a search returns. All its text is in scope and masked, except within `Hit.row`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from rules.base.finding import Finding
from rules.search.ranking import Ranked, Ranking
from rules.search.sources import row_text, turn_of
from rules.search.terms import matching_spans
from store.base.wording import counted
from store.conversations.turns import Turn
from store.model.lens import Lens
from store.model.provenance import Label, Provenance
from store.model.rows import Row

_LONGEST_MARKED = 5000


@dataclass(frozen=True, slots=True)
class Hit:
    """One of `row` and `turn` is set."""

    row: Row | None
    turn: Turn | None
    text: str
    # From 0 to 1, and comparable only within one search.
    score: float
    # Of the text, and of the score.
    provenance: Provenance
    ranked_by: Provenance
    date: date | None
    # The words that matched, as they are written, and where they stand in `text`.
    words: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]
    # A row's quotes, and the one of them that holds a matching word that `text` lacks.
    quotes: tuple[str, ...] = ()
    quote: str | None = None
    # The row's open findings about its truth.
    disputes: tuple[Finding, ...] = ()

    def to_json(self) -> dict[str, Any]:
        turn = self.turn
        place = {"conversation": turn.conversation, "line": turn.line, "actor": turn.actor} if turn else {}
        return (self.row.reference() if self.row else place) | {
            "text": self.text,
            "score": self.score,
            "date": self.date and self.date.isoformat(),
            "matched": list(self.words),
            **({"quote": self.quote} if self.quote else {}),
            "provenance": self.provenance.to_json(),
            "score_provenance": self.ranked_by.to_json(),
            **({"warnings": [warning_json(each) for each in self.disputes]} if self.row else {}),
        }


@dataclass(frozen=True, slots=True)
class Results:
    query: str
    within: str
    hits: list[Hit]
    # How many match, and those by "table", "tag", "provenance", "actor" and "date" (a month, as 2026-03).
    total: int
    counts: dict[str, dict[str, int]]
    # Each word that was read as another.
    corrections: dict[str, str] = field(default_factory=dict)
    # The embedding model that took part.
    model: str | None = None
    # Rows or conversations that are not in the index yet, and documents that only their words can find yet.
    unread: int = 0
    unembedded: int = 0
    # The scope that was searched, where it is not everything.
    scope: str | None = None

    @property
    def is_partial(self) -> bool:
        """True while hits and counts may still grow."""
        return bool(self.unread or self.unembedded)

    @property
    def notes(self) -> list[str]:
        """What the user should know about these results, a sentence each."""
        notes = [f"Nothing has “{typed}”, so “{meant}” was tried." for typed, meant in self.corrections.items()]
        if self.unread:
            notes.append(f"{counted(self.unread, 'row' if self.within == 'rows' else 'conversation')} not indexed yet.")
        elif self.unembedded:
            notes.append(f"{counted(self.unembedded, self.within[:-1])} not embedded yet, and found by words alone.")
        if self.scope:
            notes.append(f"Only what is in scope ({self.scope}) was searched.")
        return notes

    def to_json(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "in": self.within,
            "hits": [hit.to_json() for hit in self.hits],
            "total": self.total,
            # As lists, since a tag used as a key could be taken to name a secret.
            "counts": {
                name: [{"value": value, "count": count} for value, count in counts.items()]
                for name, counts in self.counts.items()
            },
            "model": self.model,
            "partial": self.is_partial,
            "notes": self.notes,
        }


def warning_json(finding: Finding) -> dict[str, Any]:
    about = {"rule": finding.rule, "message": finding.message, "certainty": finding.flag.certainty}
    return about | {"provenance": finding.provenance.to_json()}


def hits_of(ranking: Ranking, rows: Mapping[int, Row], lens: Lens, model: str) -> list[Hit]:
    terms = {term for word in ranking.wanted for term in word.terms}
    return [hit for each in ranking.ranked if (hit := make_hit(each, terms, rows, lens, model))]


def make_hit(ranked: Ranked, terms: Collection[str], rows: Mapping[int, Row], lens: Lens, model: str) -> Hit | None:
    """None for a row that has gone, or left the scope, while the index was being built."""
    document, row, turn = ranked.document, None, None
    quotes: tuple[str, ...] = ()
    if document.turn:
        turn, provenance = turn_of(document)
        text = turn.text
    elif (row := rows.get(document.position)) and lens.sees(row.scope):
        text, quotes = row_text(row, lens), tuple(map(lens.text, row.quotes))
        provenance = row.provenance(row.table.title_column)
    else:
        return None
    spans = matching_spans(text[:_LONGEST_MARKED], terms)
    words = [text[start:end] for start, end in spans]
    lacking, shown = set(terms).difference(document.head.split()), None
    for quote in quotes[:20] if lacking else ():
        if found := matching_spans(quote[:_LONGEST_MARKED], lacking):
            words, shown = [*words, *(quote[start:end] for start, end in found)], quote
            break
    ranked_by = (
        Provenance(Label.ML_INFERRED, model=model, confidence=ranked.score)
        if ranked.by_meaning
        else Provenance(Label.DERIVED, derived_from="matching words")
    )
    day = date.fromordinal(document.day) if document.day else None
    matched = tuple(dict.fromkeys(words))
    return Hit(row, turn, text, ranked.score, provenance, ranked_by, day, matched, tuple(spans), quotes, shown)
