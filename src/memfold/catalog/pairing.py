"""Which texts of many are worth comparing, found without trying every pair."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from heapq import nsmallest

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
