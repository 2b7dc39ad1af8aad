"""Find the saved facts that are similar to a new text or to each other, without comparing every pair."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache, partial
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Row
from memfold.catalog.terms import analyse
from memfold.search.query import is_stop_word, rarity
from memfold.search.repeats.comparison import MAX_SHORT_TERMS, SAME, Kind, TitledText, compare, compare_strictly
from memfold.search.repeats.same_text import fact_variants, normalise, without_appendix

# Similar texts share some of their rarest terms. So each text is listed under this many of its rarest terms, and each
# list keeps this many of the latest texts.
_RAREST_TERMS, _TEXTS_PER_TERM = 10, 12
_REVIEW_CANDIDATES = 3

_MAX_RESULTS = 5
_SEARCH_CANDIDATES = 8
_QUERY_TERMS = 24
# The share of their terms that two texts need in common before they are compared.
_LONG_OVERLAP = 0.6  # if either is long
_WRITE_OVERLAP = 0.15  # when one is about to be saved
_REVIEW_OVERLAP = 0.35  # in a review
# A sentence with more versions than this is a filled-in template, and not a fact that changed.
_MAX_VERSIONS = 5


class SimilarFact(NamedTuple):
    """A saved fact that is similar to some text. In `evidence`, "here" is that text and "there" is `row`."""

    row: Row
    kind: Kind
    score: float
    evidence: str


def similar_facts(
    catalog: Searchable, text: str, title: str | None, day: str, is_fact: Callable[[Row], bool]
) -> list[SimilarFact]:
    """Return the few saved facts that are most similar to a new text, best first."""
    ended, is_eligible = catalog.tables.ended_keys(day), partial(_is_eligible, catalog, is_fact)
    fact, normalised = TitledText(without_appendix(text), title or ""), normalise(text)
    terms = analyse(fact.text).split()
    counts = {term: catalog.text_index.count(term) for term in islice(dict.fromkeys(terms), MAX_SHORT_TERMS)}
    near = _best_matches(catalog, counts, ended, is_eligible)
    # Pairs of characters are left out: they depend on spacing, which may differ in a copy.
    needed = {term: count for term, count in counts.items() if term.isascii() or len(term) == 1}
    possible_copies = _with_all_terms(catalog, needed, ended)
    found = []
    for row, saved in catalog.tables.with_terms(near | possible_copies):
        is_near = row.key in near and _are_comparable(terms, row.below_header(saved.body).split(), _WRITE_OVERLAP)
        is_candidate = is_near or (row.key in possible_copies and is_eligible(row))
        if not is_candidate or not (variants := _read_variants(catalog, row)):
            continue
        if row.key in possible_copies and normalised in map(normalise, variants):
            found.append(SimilarFact(row, *SAME))
        elif is_near and (verdict := compare(fact, TitledText(variants[-1], row.title))):
            found.append(SimilarFact(row, *verdict))
    return sorted(found, key=lambda similar: (similar.kind != "same", -similar.score, similar.row.id))[:_MAX_RESULTS]


def similar_pairs(catalog: Searchable, day: str, is_fact: Callable[[Row], bool]) -> Iterator[tuple[Row, SimilarFact]]:
    """Yield each fact with the older fact that is most similar to it, so that n copies give n - 1 pairs."""
    pairs = list(_pairs(catalog, day, is_fact))
    originals: dict[int, int] = {}
    for row, similar in pairs:
        originals[row.key] = originals.get(similar.row.key, similar.row.key)
    changes = Counter(originals[row.key] for row, similar in pairs if similar.kind == "update")
    return (
        (row, similar)
        for row, similar in pairs
        if similar.kind == "same" or changes[originals[row.key]] <= _MAX_VERSIONS
    )


def has_words_beyond(row: Row, saved: str, other: str) -> bool:
    """Return whether a saved fact has a word that the other text lacks, so that forgetting it may lose something."""
    text = "".join(fact_variants(row, saved)[-1:]) if row.part else row.below_header(saved)
    return not all(map(is_stop_word, set(analyse(text).split()).difference(analyse(other).split())))


def _pairs(catalog: Searchable, day: str, is_fact: Callable[[Row], bool]) -> Iterator[tuple[Row, SimilarFact]]:
    @lru_cache(256)
    def fact_of(row: Row) -> TitledText:
        return TitledText("".join(_read_variants(catalog, row)[-1:]), row.title)

    tables = catalog.tables
    eligible = {row.key for row, _ in tables.rows_with_stamps() if _is_eligible(catalog, is_fact, row)}
    current = eligible.difference(tables.ended_keys(day))
    facts = [(row, row.below_header(terms.body)) for row, terms in tables.with_terms(current)]
    facts.sort(key=lambda fact: (fact[0].date, fact[0].path, fact[0].first_line))
    for (row, body), positions in zip(facts, _earlier_candidates([body for _, body in facts]), strict=True):
        terms = body.split()
        others = [
            facts[position][0]
            for position in positions
            if _are_comparable(terms, facts[position][1].split(), _REVIEW_OVERLAP)
        ]
        found = [
            SimilarFact(other, *verdict)
            for other in others
            if (verdict := compare_strictly(fact_of(row), fact_of(other)))
        ]
        if found:
            yield row, max(found, key=lambda similar: (similar.kind == "same", similar.score))


def _earlier_candidates(texts: Sequence[str]) -> Iterator[list[int]]:
    """For each analysed text, yield the positions of a few earlier texts that share its rarest terms.

    If any earlier text has exactly the same terms, the first such text comes first.
    """
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(set(text.split()))
    shared = sorted((term for term, count in counts.items() if count > 1), key=lambda term: (counts[term], term))
    ranks = {term: rank for rank, term in enumerate(shared)}
    recent_by_term: defaultdict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_TEXTS_PER_TERM))
    first_with: dict[int, int] = {}
    for position, text in enumerate(texts):
        terms = text.split()
        first_copy = first_with.setdefault(hash(tuple(terms)), position)
        votes: Counter[int] = Counter()
        for rank in nsmallest(_RAREST_TERMS, {ranks[term] for term in terms if term in ranks}):
            votes.update(recent_by_term[rank])
            recent_by_term[rank].append(position)
        likely = [other for other, count in votes.most_common(_REVIEW_CANDIDATES) if count > 1 and other != first_copy]
        yield [first_copy, *likely] if first_copy != position else likely


def _best_matches(
    catalog: Searchable, counts: dict[str, int], ended: Collection[int], is_eligible: Callable[[Row], bool]
) -> set[int]:
    """Return the keys of the facts that best match these terms. `counts` gives the number of notes with each term."""
    index = catalog.text_index
    known = sorted((term for term in counts if counts[term] and not is_stop_word(term)), key=counts.__getitem__)
    weights = {term: rarity(counts[term], index.size()) for term in known[:_QUERY_TERMS]}
    # Some hits may not be facts, so more are fetched than are needed.
    rows = map(catalog.tables.row, index.search(weights, 5 * _SEARCH_CANDIDATES, None, ended) if weights else ())
    return set(islice((row.key for row in rows if row and is_eligible(row)), _SEARCH_CANDIDATES))


def _with_all_terms(catalog: Searchable, counts: dict[str, int], ended: Collection[int]) -> set[int]:
    """Return a set of keys that includes every note with all these terms.

    A ranked search would not do, since it could miss an exact copy among many similar notes.
    """
    if not counts:
        return {row.key for row, _ in catalog.tables.rows_with_stamps()}.difference(ended)
    keys = None
    for term in sorted(counts, key=counts.__getitem__):
        keys = catalog.text_index.search({term: 1}, counts[term], keys, ended) if counts[term] else []
        if not keys:
            break
    return set(keys or ())


def _are_comparable(ours: list[str], theirs: list[str], min_overlap: float) -> bool:
    """Return whether two texts share enough terms to be worth reading and comparing.

    For short texts, the share is of the shorter one, because reasons and citations may double a note's length.
    """
    first, second = set(ours), set(theirs)
    if max(len(ours), len(theirs)) > 2 * MAX_SHORT_TERMS:
        return len(first & second) >= _LONG_OVERLAP * max(len(first), len(second))
    return len(first & second) >= min_overlap * min(len(first), len(second))


def _is_eligible(catalog: Searchable, is_fact: Callable[[Row], bool], row: Row) -> bool:
    return not (row.is_minor or row.is_attachment) and row.store in catalog.sources and is_fact(row)


def _read_variants(catalog: Searchable, row: Row) -> list[str]:
    return fact_variants(row, catalog.text_of(row) or "")
