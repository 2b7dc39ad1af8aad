"""Which texts of many are worth comparing, found without trying every pair."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache, partial
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Row
from memfold.catalog.terms import analyse
from memfold.search.query import is_stop_word, rarity
from memfold.search.repeats.comparison import SAME, SHORT, Kind, Titled, compare, compare_strictly
from memfold.search.repeats.same_text import fact_variants, normalise, without_appendix

# Texts that are alike share some of their rarest terms. Each is filed under so many, beside so many other texts.
_RAREST, _NEIGHBOURS = 10, 12
_CANDIDATES = 3


def earlier_candidates(texts: Sequence[str]) -> Iterator[list[int]]:
    """For each analysed text in turn, the places of a few earlier ones. The first with the same terms leads."""
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(set(text.split()))
    shared = sorted((term for term, count in counts.items() if count > 1), key=lambda term: (counts[term], term))
    ranks = {term: rank for rank, term in enumerate(shared)}
    filed: defaultdict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_NEIGHBOURS))
    first_with: dict[int, int] = {}
    for place, text in enumerate(texts):
        terms = text.split()
        twin = first_with.setdefault(hash(tuple(terms)), place)
        votes: Counter[int] = Counter()
        for rank in nsmallest(_RAREST, {ranks[term] for term in terms if term in ranks}):
            votes.update(filed[rank])
            filed[rank].append(place)
        likely = [other for other, count in votes.most_common(_CANDIDATES) if count > 1 and other != twin]
        yield [twin, *likely] if twin != place else likely


_MOST = 5
_CANDIDATES_likeness = 8
_QUERY_TERMS = 24
# The share of their terms that two texts must have in common to be read at all: pages, at a write, and in a review.
_PAGE_TERMS, _NEAR_TERMS, _PAIR_TERMS = 0.6, 0.15, 0.35
# One sentence with more versions than this is a form that was filled in, and not a fact that changed.
_MOST_CHANGES = 5


class SimilarFact(NamedTuple):
    """In `evidence`, "here" is the text that was asked about, and "there" is `row`."""

    row: Row
    kind: Kind
    score: float
    evidence: str


def similar_facts(
    catalog: Catalog, text: str, title: str | None, day: str, is_fact: Callable[[Row], bool]
) -> list[SimilarFact]:
    """The few facts most like a text that is not yet saved, best first."""
    ended, counted = catalog.tables.ended_keys(day), partial(_counts, catalog, is_fact)
    fact, spelled = Titled(without_appendix(text), title or ""), normalise(text)
    terms = analyse(fact.text).split()
    counts = {term: catalog.text_index.count(term) for term in islice(dict.fromkeys(terms), SHORT)}
    near = _nearest(catalog, counts, ended, counted)
    # Spacing decides which pairs of characters are terms, so a copy may lack those.
    needed = {term: count for term, count in counts.items() if term.isascii() or len(term) == 1}
    holding = _holding(catalog, needed, ended)
    found = []
    for row, saved in catalog.tables.with_terms(near | holding):
        is_near = row.key in near and _are_comparable(terms, row.below_header(saved.body).split(), _NEAR_TERMS)
        if not (is_near or (row.key in holding and counted(row))) or not (forms := _read(catalog, row)):
            continue
        if row.key in holding and spelled in map(normalise, forms):
            found.append(SimilarFact(row, *SAME))
        elif is_near and (verdict := compare(fact, Titled(forms[-1], row.title))):
            found.append(SimilarFact(row, *verdict))
    return sorted(found, key=lambda like: (like.kind != "same", -like.score, like.row.id))[:_MOST]


def similar_pairs(catalog: Catalog, day: str, is_fact: Callable[[Row], bool]) -> Iterator[tuple[Row, SimilarFact]]:
    """Each fact with the older one that it is most like, so that n copies make n - 1 pairs."""
    pairs = list(_pairs(catalog, day, is_fact))
    firsts: dict[int, int] = {}
    for row, like in pairs:
        firsts[row.key] = firsts.get(like.row.key, like.row.key)
    changes = Counter(firsts[row.key] for row, like in pairs if like.kind == "update")
    return ((row, like) for row, like in pairs if like.kind == "same" or changes[firsts[row.key]] <= _MOST_CHANGES)


def _pairs(catalog: Catalog, day: str, is_fact: Callable[[Row], bool]) -> Iterator[tuple[Row, SimilarFact]]:
    @lru_cache(256)
    def stated(row: Row) -> Titled:
        return Titled("".join(_read(catalog, row)[-1:]), row.title)

    tables = catalog.tables
    current = {row.key for row, _ in tables.rows_with_stamps() if _counts(catalog, is_fact, row)}.difference(
        tables.ended_keys(day)
    )
    facts = [(row, row.below_header(terms.body)) for row, terms in tables.with_terms(current)]
    facts.sort(key=lambda fact: (fact[0].date, fact[0].path, fact[0].first_line))
    for (row, body), places in zip(facts, earlier_candidates([body for _, body in facts]), strict=True):
        terms = body.split()
        others = [facts[place][0] for place in places if _are_comparable(terms, facts[place][1].split(), _PAIR_TERMS)]
        found = [
            SimilarFact(other, *verdict)
            for other in others
            if (verdict := compare_strictly(stated(row), stated(other)))
        ]
        if found:
            yield row, max(found, key=lambda like: (like.kind == "same", like.score))


def _nearest(
    catalog: Catalog, counts: dict[str, int], ended: Collection[int], counted: Callable[[Row], bool]
) -> set[int]:
    """It asks for more than it needs, since the best hits may be no facts."""
    index = catalog.text_index
    known = sorted((term for term in counts if counts[term] and not is_stop_word(term)), key=counts.__getitem__)
    weights = {term: rarity(counts[term], index.size()) for term in known[:_QUERY_TERMS]}
    rows = map(catalog.tables.row, index.search(weights, 5 * _CANDIDATES_likeness, None, ended) if weights else ())
    return set(islice((row.key for row in rows if row and counted(row)), _CANDIDATES_likeness))


def _holding(catalog: Catalog, counts: dict[str, int], ended: Collection[int]) -> set[int]:
    """Keys among which is every note with all these terms. A ranked search could lose a copy among its like."""
    if not counts:
        return {row.key for row, _ in catalog.tables.rows_with_stamps()}.difference(ended)
    keys = None
    for term in sorted(counts, key=counts.__getitem__):
        keys = catalog.text_index.search({term: 1}, counts[term], keys, ended) if counts[term] else []
        if not keys:
            break
    return set(keys or ())


def _are_comparable(ours: list[str], theirs: list[str], least: float) -> bool:
    """A first look, which spares reading the file. A note's reasons and citations may double its length."""
    first, second = set(ours), set(theirs)
    if max(len(ours), len(theirs)) > 2 * SHORT:
        return len(first & second) >= _PAGE_TERMS * max(len(first), len(second))
    return len(first & second) >= least * min(len(first), len(second))


def _counts(catalog: Catalog, is_fact: Callable[[Row], bool], row: Row) -> bool:
    return not (row.is_minor or row.is_attachment) and row.store in catalog.sources and is_fact(row)


def _read(catalog: Catalog, row: Row) -> list[str]:
    return fact_variants(row, catalog.text_of(row) or "")
