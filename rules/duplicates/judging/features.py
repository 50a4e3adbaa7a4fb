"""What the score is made of. Each tier adds to the features of the one below."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from rules.duplicates.judging.closeness import UsualPair
from rules.duplicates.judging.pair import Pair
from rules.duplicates.reading.rows import Reading, Word
from rules.duplicates.reading.vocabulary import CLASSES, INTENTIONS
from rules.models.models import Models
from store.base.progress import Progress
from store.model.tables import Table

Features = dict[str, float]
_MOST_WORDS = 24
_VERB_FIRST = re.compile(
    r"(?i:[a-z]*(?:[a-rt-z]s|ed)|had|can|cannot|never|always|\w+n['’]t) (?!(?:is|are|was|has|have|\w+s)\b)"
)


def of_wording(pair: Pair) -> Features:
    a, b = pair.a, pair.b
    whole = [pair.covered(x.stems, y.stems) for x, y in pair.both_ways]
    titles = [pair.covered(x.title_stems, y.stems) for x, y in pair.both_ways]
    numbers = [[each for each in side if each.kind not in CLASSES] for side in pair.unmatched_quantities]
    shared_numbers = len([each for each in a.quantities if each.kind not in CLASSES]) - len(numbers[0])
    summaries = [x.stems - x.title_stems for x in (a, b)]
    details = max(pair.covered(own, y.stems) for own, (_, y) in zip(summaries, pair.both_ways, strict=True))
    tables = {a.table, b.table}
    return {
        "most_covered": max(whole),
        "least_covered": min(whole),
        "contained": max(0.0, max(whole) - 0.7) / 0.3,
        "title_most_covered": max(titles),
        "title_least_covered": min(titles),
        "same_titles": pair.title_overlap == 1 and min(len(a.title_stems), len(b.title_stems)) > 1,
        "details_shared": details if all(summaries) else max(whole),
        "fuzzy": fuzz.token_set_ratio(a.prose[:300].lower(), b.prose[:300].lower()) / 100,
        "shared_numbers": min(shared_numbers, 2) / 2,
        "other_numbers": all(numbers),
        "other_names": all(pair.unmatched_names),
        "swap": pair.swap is not None,
        "one_negative": a.is_negative != b.is_negative,
        "one_intended": a.folded.isdisjoint(INTENTIONS) != b.folded.isdisjoint(INTENTIONS),
        "same_start": pair.same_start,
        "overlapping": pair.overlaps,
        "one_dated": bool(a.span) != bool(b.span) and not (a.names_a_date and b.names_a_date),
        "event_and_trait": tables == {Table.HISTORY, Table.PROFILE},
        "across_tables": len(tables) > 1,
        "extends": _extends(a, b) or _extends(b, a),
        "bare_title_covered": max(share**3 * (not x.summary) for share, x in zip(titles, (a, b), strict=True)),
        "one_word": len(a.stems) < 2,
        "no_summaries": not (a.summary or b.summary or pair.overlaps),
        "long_sentences": 0 if pair.overlaps else min(max(0, min(len(a.title_stems), len(b.title_stems)) - 3), 3) / 3,
        "long_rows": 0 if pair.overlaps or not a.summary else min(max(0, len(a.stems) - 6), 6) / 6 * (1 - max(whole)),
        "same_opening": a.title_words[:1] != []
        and b.title_words[:1] != []
        and a.title_words[0].folded == b.title_words[0].folded,
        "other_subject": bool(a.subject) != bool(b.subject),
        "shared_names": bool(a.names.keys() & b.names.keys()),
    }


def _extends(longer: Reading, shorter: Reading) -> bool:
    """One title starts with the whole of the other."""
    start = [word.stem or word.folded for word in shorter.title_words]
    return start == [word.stem or word.folded for word in longer.title_words[: len(start)]]


def of_whole_rows(pair: Pair, usual_pair: UsualPair, models: Models, progress: Progress) -> Features:
    """From the embeddings of the two whole rows, which the search for candidates has made already."""
    one, other = models.embed([pair.a.prose, pair.b.prose], progress)
    whole, usual = float(one @ other), (usual_pair[0].usual + usual_pair[1].usual) / 2
    return {"meaning": whole, "margin": min(0.5, whole - usual) * 3, "dense_topic": max(0, usual - 0.45) * 5}


def of_meaning(pair: Pair, models: Models, progress: Progress) -> Features:
    a, b = pair.a, pair.b
    swap = [" ".join(word.folded for word in side) for side in pair.swap or ()]
    vectors = models.embed(
        [_title_for_model(a), _title_for_model(b), a.summary or a.prose, b.summary or b.prose, *swap], progress
    )
    titles, summaries = (float(vectors[at] @ vectors[at + 1]) for at in (0, 2))
    restated = max(float(vectors[0] @ vectors[3]), float(vectors[1] @ vectors[2]))
    swapped = float(vectors[4] @ vectors[5]) if swap else 1.0

    one, two = (_content(each) for each in (a, b))
    words = models.embed([word.folded for word in one + two], progress)
    # A word that the other row lacks is as good as its nearest word there.
    nearest = np.clip((words[: len(one)] @ words[len(one) :].T - 0.3) / 0.5, 0, 1)
    # A shared word matches only itself: "Spanish" in both rows must not count as a match for "speaks" in one.
    free = [[not pair.has(other.stems, word.stem) for word in own] for own, other in ((one, b), (two, a))]
    nearest *= np.outer(free[0], free[1])
    whole_matched, title_matched, worst, heads, least = [], [], [], [], []
    for own, row, best in ((one, a, nearest.max(axis=1, initial=0)), (two, b, nearest.max(axis=0, initial=0))):
        other = b if row is a else a
        best = best * [word.folded.isascii() for word in own]
        best = np.maximum(best, [pair.has(other.stems, word.stem) for word in own])
        weights = np.array([pair.weight(word.stem) for word in own])
        in_title = np.array([word.stem in row.title_stems for word in own], dtype=bool)
        whole_matched.append(float(best @ weights / (weights.sum() or 1)))
        title_matched.append(float(best[in_title] @ weights[in_title] / (weights[in_title].sum() or 1)))
        heads.append(float(best[0]) if len(best) else 0)
        least.append(float(best.min(initial=1)))
        worst.append(float(best[in_title].min(initial=1)))
    return {
        "heads_alike": float(np.clip(min(heads), 0, 1)),
        "worst_word": max(least),
        "title_meaning": titles,
        "summary_meaning": summaries,
        "title_restated": 2 * restated,
        "rest_meaning": _rest_meaning(pair, models, progress),
        "swap_distance": 1 - swapped,
        "most_matched": max(whole_matched),
        "least_matched": min(whole_matched),
        "title_most_matched": max(title_matched),
        "title_least_matched": min(title_matched),
        "title_worst_word": max(worst),
    }


def _rest_meaning(pair: Pair, models: Models, progress: Progress) -> float:
    """Of what each row says and the other does not. Shared words make any two rows on a topic look close."""
    sides = [pair.left_over(x.words, x.stems, y.stems) for x, y in pair.both_ways]
    if not all(sides):
        return 1.0
    one, other = models.embed([" ".join(word.folded for word in side[:_MOST_WORDS]) for side in sides], progress)
    return float(one @ other)


def _title_for_model(row: Reading) -> str:
    """The title as it stands in the text for the model, which may have lost the user's name."""
    return row.title if row.summary and row.prose.startswith(row.title[:20]) else row.prose.split(". ")[0]


def _content(row: Reading) -> list[Word]:
    return list({word.stem: word for word in row.words if word.stem in row.stems}.values())[:_MOST_WORDS]


def entailment_questions(pair: Pair) -> list[tuple[str, str]]:
    """Does each row, as a whole, bear out the other's title, and the other as a whole?"""
    return [
        (_sentence(x.prose), _sentence(claim)) for x, y in pair.both_ways for claim in (_title_for_model(y), y.prose)
    ]


def _sentence(text: str) -> str:
    """The model learned from whole sentences, and a title such as "Has gout" lacks its subject."""
    if _VERB_FIRST.match(text):
        text = f"She {text[0].lower()}{text[1:]}"
    return text if text.endswith((".", "!", "?")) else f"{text}."


def of_entailment(answers: Sequence[Sequence[float]]) -> Features:
    """From the answers to `entailment_questions`, as log-odds, since most chances lie near 0 or 1."""
    chances = np.clip(np.asarray(answers), 1e-3, 1 - 1e-3)
    odds = np.log(chances / (1 - chances)) / 7
    denied, titles, wholes = odds[:, 0], odds[::2, 1], odds[1::2, 1]
    return {
        "title_most_entailed": float(titles.max()),
        "title_least_entailed": float(titles.min()),
        "most_entailed": float(wholes.max()),
        "least_entailed": float(wholes.min()),
        "most_contradicted": float(denied.max()),
        "contradicted": float(denied.mean()),
    }
