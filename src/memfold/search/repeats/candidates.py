"""Pick the pairs of sentences that are worth comparing, in time that grows linearly with their number."""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest
from itertools import chain

from memfold.search.query import rarity

# A sentence is looked up by this many of its rarest terms. Each gives this many sentences on either side of it.
_RAREST_TERMS, _NEIGHBOURS = 7, 15
_MAX_VOTED, _BEST = 6, 4
# A sentence with this many terms must share three of its rarest with the other. Any other must share two.
_MANY_TERMS = 8
# The share of a sentence's terms, weighted by rarity, that the other must have.
_MIN_SHARE = 0.4
# A smaller store is taken to have this many sentences, or a term that two of them share would count as common.
MIN_SENTENCES = 200


def pairs_sharing_terms(terms: Sequence[Collection[str]], notes: Sequence[int]) -> Iterator[tuple[float, int, int]]:
    """Yield (share of terms, position, other position) for sentences of different notes that share rare terms.

    `terms` has each sentence's distinct terms, and `notes` its note. A note's sentences are next to each other.
    """
    # Arrays are compact, so far more of them stay in the processor's cache than lists would.
    holders: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
    for position, own in enumerate(terms):
        for term in own:
            holders[term].append(position)
    weights = {term: rarity(len(positions), max(len(terms), MIN_SENTENCES)) for term, positions in holders.items()}
    for position, own in enumerate(terms):
        start, end = bisect_left(notes, notes[position]), bisect_left(notes, notes[position] + 1)
        lists = []
        for term in sorted(own, key=weights.__getitem__, reverse=True):
            positions = holders[term]
            before, after = bisect_left(positions, start), bisect_left(positions, end)
            if others := positions[max(before - _NEIGHBOURS, 0) : before] + positions[after : after + _NEIGHBOURS]:
                lists.append(others)
                if len(lists) == _RAREST_TERMS:
                    break
        votes, needed = Counter(chain.from_iterable(lists)), min(len(own), 2 if len(own) < _MANY_TERMS else 3)
        if voted := [other for other, count in votes.items() if count >= needed]:
            mine, total = set(own), sum(map(weights.__getitem__, own))
            shares = (
                (sum(map(weights.__getitem__, mine.intersection(terms[other]))) / total, position, other)
                for other in nlargest(_MAX_VOTED, voted, key=votes.__getitem__)
            )
            yield from (pair for pair in nlargest(_BEST, shares) if pair[0] >= _MIN_SHARE)
