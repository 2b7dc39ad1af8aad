"""Tell whether two claims differ in order, in direction, or in who does what."""

from collections import Counter
from collections.abc import Iterator, Sequence

from memfold.search.repeats.claims import NAME, PREPOSITIONS, Claim, lexicon
from memfold.search.repeats.values import shape_of

# The words on either side of these can swap places without changing the meaning.
_CONJUNCTIONS = frozenset(("and", "or", "和", "与", "或"))
_SYMMETRIC = _CONJUNCTIONS | {"is", "are", "是"}


def is_reversed(here: Claim, there: Claim, *, is_reworded: bool) -> bool:
    """A rewording moves phrases about, so it counts as reversed only if the subject or both ends have moved."""
    both_ways = (here, there), (there, here)
    roles = [(word.role, there.words[sense].role) for sense, word in here.words.items() if sense in there.words]
    turned = {("from", "to"), ("to", "from")}.intersection(roles)
    swaps = _runs_with_swapped_sides(here, there)
    return (
        len(turned) > is_reworded
        or any(_is_reversed_by_passive(*claims) for claims in both_ways)
        or all(_names_subject_as_object(*claims) for claims in both_ways)
        or _is_reordered(here.wording, there.wording)
        or any(not is_reworded or _swaps_subjects(here, there, run) for run in swaps)
    )


def exchanged_relation(here: Claim, there: Claim) -> str | None:
    """Return a relation such as "reports to" or "faster than", if its two sides are exchanged."""
    for run in _runs_with_swapped_sides(here, there):
        if not lexicon().one_way.isdisjoint(here.sequence[run]):
            return " ".join(here.wording[run])
    return None


def _swaps_subjects(here: Claim, there: Claim, run: slice) -> bool:
    return here.sequence[run.start - 1] in here.subject and here.sequence[run.stop] in there.subject


def _is_reversed_by_passive(active: Claim, passive: Claim) -> bool:
    """Return whether one claim reverses the other through the passive, as in "A calls B" and "A is called by B"."""
    agents = [word for word in passive.words.values() if word.role == "by" and word.sense in active.words]
    is_object = any(word.sense not in active.subject and not active.words[word.sense].role for word in agents[:1])
    return is_object and bool(active.subject & passive.subject)


def _names_subject_as_object(claim: Claim, other: Claim) -> bool:
    """Return whether the other claim's subject is a name that this claim has as an object."""
    words = (claim.words[sense] for sense in other.subject - claim.subject if sense in claim.words)
    names = (word for word in words if word.value_kind == NAME and shape_of(word) == "word")
    return any(name.role != "by" and name.verb != "be" for name in names)


def _is_reordered(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Return whether the same words are in a different order. Moving a phrase with its preposition does not count."""
    if Counter(ours) != Counter(theirs) or _sides_of_is(ours) == _sides_of_is(theirs):
        return False
    moved = (
        pair
        for pair in zip(_sort_conjoined_words(ours), _sort_conjoined_words(theirs), strict=True)
        if pair[0] != pair[1]
    )
    first = next(moved, None)
    return first is not None and not any(token in PREPOSITIONS or token in ("before", "after") for token in first)


def _sides_of_is(wording: Sequence[str]) -> set[str]:
    return set(" ".join(wording).rstrip(" .").split(" is "))


def _sort_conjoined_words(sequence: Sequence[str]) -> list[str]:
    """Return the sequence with the two words around each conjunction sorted."""
    tokens = list(sequence)
    for at in range(1, len(tokens) - 1):
        if tokens[at] in _CONJUNCTIONS:
            tokens[at - 1], tokens[at + 1] = sorted((tokens[at - 1], tokens[at + 1]))
    return tokens


def _runs_with_swapped_sides(here: Claim, there: Claim) -> Iterator[slice]:
    """Yield each shared run of `here` around which two words have swapped sides, as in "A calls B" and "B calls A"."""

    def crosses(one: Claim, start: int, other: Claim, other_start: int, length: int) -> bool:
        before, after = one.sequence[start - 1], one.sequence[start + length]
        are_words = before in one.words and after in one.words
        return are_words and before in other.sequence[other_start + length :] and after in other.sequence[:other_start]

    for start, other_start, length in _inner_runs(here.sequence, there.sequence):
        run = slice(start, start + length)
        is_crossed = crosses(here, start, there, other_start, length) and crosses(
            there, other_start, here, start, length
        )
        if is_crossed and not _SYMMETRIC.issuperset(here.sequence[run]):
            yield run


def _inner_runs(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yield (start in `ours`, start in `theirs`, length) for each maximal shared run that has a token on both sides."""
    for start in range(1, len(ours)):
        for other in range(1, len(theirs)):
            if ours[start] == theirs[other] and ours[start - 1] != theirs[other - 1]:
                pairs = enumerate(zip(ours[start:], theirs[other:], strict=False))
                if length := next((at for at, (our, their) in pairs if our != their), 0):
                    yield start, other, length
