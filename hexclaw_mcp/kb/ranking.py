"""BM25 over passages, at a cost that does not grow with the knowledge base.

FTS5's own bm25() scores every passage that holds any word of the question, which for "the" or "的" is all of
them. So the index only nominates passages, reading a bounded number of postings, and those are scored here.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hexclaw_mcp.kb.index import prominent
from hexclaw_mcp.kb.text import terms_of
from hexclaw_mcp.store import postings
from hexclaw_mcp.store.database import Database
from hexclaw_mcp.store.documents import POSITION_BITS

K1 = 1.2
B = 0.75
TITLE_WEIGHT = 3
TYPICAL_PASSAGE_BYTES = 800

SAMPLE = 600
POSTINGS_READ = 12_000
TERMS_COMBINED = 8
SPARE_NOMINEES = 15
PASSAGES_PER_DOCUMENT = 3


class Term(NamedTuple):
    text: str
    frequency: int
    weight: float
    newest: list[int]


class Match(NamedTuple):
    score: float
    document_id: int
    text: str


def weigh(db: Database, texts: Iterable[str]) -> list[Term]:
    """The terms that occur at all, rarest first. How common a common one is, is judged from a sample."""
    total, last_document = postings.size(db)
    terms = []
    for text in texts:
        newest = postings.newest(db, text, SAMPLE)
        frequency = len(newest)
        if frequency == SAMPLE:
            documents_sampled = max(last_document - (newest[-1] >> POSITION_BITS), 0) + 1
            frequency = min(total, SAMPLE * last_document // documents_sampled + 1)
        if frequency:
            terms.append(Term(text, frequency, math.log((total + 1) / (frequency + 0.5)), newest))
    return sorted(terms, key=lambda term: term.frequency)


def rank(db: Database, terms: list[Term], allowed: set[int] | None, limit: int) -> list[Match]:
    """The best passage of each nominated document, best first and then newest first."""
    count = limit + SPARE_NOMINEES
    nominees = {*_first(_by_rare_terms(db, terms), allowed, count)}
    nominees.update(_by_combined_terms(db, terms, allowed, count))
    weights = {term.text: term.weight for term in terms}
    matches = [
        Match(_bm25(weights, title, text), document_id, text)
        for document_id, title, text in postings.passages(db, nominees)
    ]
    best: dict[int, Match] = {}
    for match in sorted(matches, reverse=True):
        best.setdefault(match.document_id, match)
    return list(best.values())


def _by_rare_terms(db: Database, terms: list[Term]) -> list[int]:
    """Passages in order of the weight of the terms that they hold, as far as the budget reaches."""
    scores: defaultdict[int, float] = defaultdict(float)
    budget = POSTINGS_READ
    for place, term in enumerate(terms):
        found = term.newest
        if SAMPLE < term.frequency <= budget:
            found = postings.newest(db, term.text, budget)
        budget -= len(found)
        weight = term.weight
        for passage in found:
            scores[passage] += weight
        if place < TERMS_COMBINED:
            for passage in postings.newest(db, prominent(term.text), SAMPLE):
                scores[passage] += weight / 2 if passage in scores else weight * 1.5
        if budget <= 0:
            break
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _by_combined_terms(db: Database, terms: list[Term], allowed: set[int] | None, count: int) -> list[int]:
    """Passages where common terms meet, however old: require one term after another until few are left."""
    if all(term.frequency < SAMPLE for term in terms):
        return []
    required: list[str] = []
    wider: list[int] = []
    for term in terms[:TERMS_COMBINED]:
        found = list(_first(postings.holding_all(db, [*required, term.text]), allowed, count))
        if not found:
            continue
        if len(found) < count:
            return found + wider
        required.append(term.text)
        wider = found
    return wider


def _first(passages: Iterable[int], allowed: set[int] | None, count: int) -> Iterator[int]:
    """The passages of the first `count` allowed documents, only a few of each."""
    taken: Counter[int] = Counter()
    for passage in passages:
        document_id = passage >> POSITION_BITS
        if allowed is None or document_id in allowed:
            taken[document_id] += 1
            if len(taken) > count:
                return
            if taken[document_id] <= PASSAGES_PER_DOCUMENT:
                yield passage


def _bm25(weights: dict[str, float], title: str, text: str) -> float:
    in_title, in_text = (Counter(filter(weights.__contains__, terms_of(part))) for part in (title, text))
    # Without a floor, a mention in a one-line document would outweigh a title.
    length = max(1 - B + B * len(text.encode()) / TYPICAL_PASSAGE_BYTES, 0.5)
    score = 0.0
    for term, weight in weights.items():
        count = in_text.get(term, 0) / length + TITLE_WEIGHT * in_title.get(term, 0)
        score += weight * count / (count + K1)
    return score
