"""Decide whether two similar claims are a repeat, an update, or two separate facts.

An update leads to retiring a fact, and a repeat to merging two, so each needs evidence. Without any, the claims are
separate facts.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from itertools import takewhile
from typing import Literal, NamedTuple

from memfold.catalog.terms import BASE_FORMS, fold, stem
from memfold.markdown.text import shorten
from memfold.search.repeats.claims import NAME, NUMBER, PREPOSITIONS, WEAK_WEIGHT, Claim, Word, lexicon

# The words on either side of these can swap places without changing the meaning.
_CONJUNCTIONS = frozenset(("and", "or", "和", "与", "或"))
_SYMMETRIC = _CONJUNCTIONS | {"is", "are", "是"}
_OPPOSING_PREFIX = re.compile(r"^(?:un|non|dis|de|en|in|im|ex|out|up|down|over|under)(?=\w{3})")


class Difference(NamedTuple):
    """Two claims, and the words in which they differ. `here` is the newer claim."""

    here: Claim
    there: Claim
    # The words that only `here` has, and those that only `there` has.
    new: Sequence[Word]
    old: Sequence[Word]

    def classify(self) -> tuple[Literal["repeat", "update"], str] | None:
        """Return "repeat" or "update" with the evidence for it, or None if these are separate facts."""
        if self._has_two_subjects():
            return None
        if negation := self._negation():
            # "Likes tea" does not contradict "does not like coffee".
            return None if self.is_substitution() and not self._only_one_mentions_change() else ("update", negation)
        if self.here.is_additive != self.there.is_additive:
            return None
        if change := self._swapped_values() or self._changed_value():
            return None if self.here.is_additive else ("update", change)
        if self._is_reversed() or self._has_two_values():
            return None
        shared = [word for sense, word in self.here.words.items() if sense in self.there.words]
        return "repeat", f"both say “{_join_words(_significant(shared) or shared)}”"

    @property
    def differing_kinds(self) -> set[str]:
        """The kinds of value for which each claim has a word that the other lacks."""
        return {word.value_kind for word in self.new} & {word.value_kind for word in self.old} - {""}

    def is_substitution(self) -> bool:
        """Return whether the claims are the same sentence with different words in one place."""
        ours, theirs = self._gaps()
        first, second = ([sense for sense in one.words if sense in other.words] for one, other in self._both_ways())
        return len(ours) == 1 and ours == theirs and first == second

    def _both_ways(self) -> tuple[tuple[Claim, Claim], ...]:
        return (self.here, self.there), (self.there, self.here)

    def _gaps(self) -> tuple[set[int], set[int]]:
        return _gaps(self.here, self.new), _gaps(self.there, self.old)

    def _only_one_mentions_change(self) -> bool:
        return self.here.mentions_change != self.there.mentions_change

    def _has_two_subjects(self) -> bool:
        here, there = self.here, self.there
        if differ_within_group(here.words.keys(), there.words.keys(), lexicon().subjects):
            return True
        ours, theirs = self._gaps()
        # The same sentence with a different value and another different phrase is like a second row of a table.
        is_table_row = (
            ours == theirs and len(ours) > 1 and any(word.value_kind in ("", NAME) for word in _significant(self.new))
        )
        phrases = {(word.verb, word.role) for word in self.new if word.verb or word.role or word.sense in here.subject}
        if is_table_row and len(phrases) != 1 and not self._only_one_mentions_change():
            return True
        return self._differs_in_subject() and not self._replaces_subject()

    def _differs_in_subject(self) -> bool:
        return all(
            any(word.sense in claim.subject for word in _significant(own))
            for claim, own in ((self.here, self.new), (self.there, self.old))
        )

    def _replaces_subject(self) -> bool:
        """Return whether a new subject replaces the old, as in "Ana owns billing" and "Ben owns billing".

        A changed threshold in the subject counts too.
        """
        if self.differing_kinds == {NUMBER} and {"more", "less", "limit"} & self.here.subject & self.there.subject:
            return True
        is_exclusive = self.here.has_exclusive_role or self.there.has_exclusive_role
        return (
            is_exclusive and self._differs_in_subject() and (self.is_substitution() or self._only_one_mentions_change())
        )

    def _negation(self) -> str | None:
        """Return the evidence if only one of the claims negates words that both have."""
        ours, theirs = (
            [word for word in one.words.values() if word.is_negated and word.sense in other.words]
            for one, other in self._both_ways()
        )
        if {word.sense for word in ours} & {word.sense for word in theirs} or not (ours or theirs):
            return None
        return f"“{_join_words(ours or theirs)}” is denied {'here' if ours else 'there'} only"

    def _swapped_values(self) -> str | None:
        """Return the evidence if two values have swapped places, such as those in "web is on 80 and mail on 25"."""
        if self.new or self.old or len(self.here.words) != len(self.there.words):
            return None
        pairs = zip(self.here.words.values(), self.there.words.values(), strict=True)
        moved = [(ours, theirs) for ours, theirs in pairs if ours.sense != theirs.sense]
        is_swap = len(moved) == 2 and moved[0][0].value_kind == moved[0][1].value_kind not in ("", NAME)
        roles = {ours.role for ours, _ in moved}
        is_like_for_like = is_swap and len(roles) == 1 and (roles != {""} or moved[0][0].value_kind != NUMBER)
        return _describe_change(moved[0][:1], moved[0][1:]) if is_like_for_like else None

    def _changed_value(self) -> str | None:
        """Return the evidence if one claim replaces a value of the other."""
        new, old = self.new, self.old
        if not (new and old):
            own = new or old
            return (
                f"{_join_words(own)} {'here' if new else 'there'} only"
                if own and self._only_one_mentions_change()
                else None
            )
        value_kind = (
            NUMBER
            if NUMBER in self.differing_kinds
            else min(self.differing_kinds - {NAME} or self.differing_kinds, default="")
        )
        ours, theirs = (
            [word for word in own if word.value_kind == value_kind] if value_kind else _significant(own)
            for own in (new, old)
        )
        ours, theirs = ours or list(new), theirs or list(old)
        sides = (self.here, ours[0]), (self.there, theirs[0])
        is_single = (value_kind or self.is_substitution()) and all(_is_single_valued(*side) for side in sides)
        is_replaced = self._only_one_mentions_change() or value_kind not in ("", NAME) or is_single
        is_change = self._replaces_subject() or (is_replaced and not any(_is_many_valued(*side) for side in sides))
        return _describe_change(ours, theirs) if is_change else None

    def _has_two_values(self) -> bool:
        """Return whether the claims have different words in the same place."""
        new, old = _significant(self.new), _significant(self.old)
        if self.differing_kinds or self.is_substitution():
            return True
        if new and old and _is_many_valued(self.here, new[0]) and _is_many_valued(self.there, old[0]):
            return True
        return not _preceding_tokens(self.here, new).isdisjoint(_preceding_tokens(self.there, old))

    def _is_reversed(self) -> bool:
        """Return whether the claims differ in order, in direction, or in who does what."""
        ours, theirs = self.here.sequence, self.there.sequence
        roles = [
            (word, self.there.words[sense]) for sense, word in self.here.words.items() if sense in self.there.words
        ]
        roots = [{_OPPOSING_PREFIX.sub("", word.sense) for word in own} for own in (self.new, self.old)]
        return (
            differ_within_group(set(ours), set(theirs), lexicon().opposites)
            or bool(roots[0] & roots[1])
            or any({our.role, their.role} == {"from", "to"} for our, their in roles)
            or any(_is_reversed_by_passive(*claims) for claims in self._both_ways())
            or all(_names_subject_as_object(*claims) for claims in self._both_ways())
            or _is_reordered(self.here.wording, self.there.wording)
            or _swaps_sides(ours, theirs)
        )


def only_in(words: Mapping[str, Word], others: Mapping[str, Word]) -> list[Word]:
    return [word for sense, word in words.items() if sense not in others]


def differ_within_group(ours: Set[str], theirs: Set[str], groups: Mapping[str, str]) -> bool:
    """Return whether the two sets have different members of the same group."""
    return bool(set(map(groups.get, ours - theirs)) & set(map(groups.get, theirs - ours)) - {None})


def _significant(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if word.weight > WEAK_WEIGHT]


def _gaps(claim: Claim, own: Collection[Word]) -> set[int]:
    """Return the positions of a claim's `own` significant words, each as the number of shared words before it."""
    gaps, shared = set(), 0
    for word in claim.words.values():
        if word not in own:
            shared += 1
        elif word.weight > WEAK_WEIGHT:
            gaps.add(shared)
    return gaps


def _preceding_tokens(claim: Claim, own: Sequence[Word]) -> set[tuple[str, ...]]:
    """Return the pair of tokens that comes before each of these words."""
    senses = {word.sense for word in own}
    return {claim.sequence[at - 2 : at] for at, token in enumerate(claim.sequence) if token in senses and at > 1}


def _is_many_valued(claim: Claim, value: Word) -> bool:
    """Return whether other values can be true at the same time as this one, as with an allergy or a past event."""
    lists = lexicon()
    is_past = value.verb in BASE_FORMS or (value.verb.endswith("ed") and stem(value.verb) != value.verb)
    if is_past and not claim.mentions_change and not {"is", "are", "be", "was", "were"}.intersection(claim.sequence):
        return True
    earlier = list(takewhile(lambda word: word != value, claim.words.values()))
    is_quantity = value.value_kind == NUMBER and not (earlier and earlier[-1].value_kind == NAME)
    has_one_opposite = Counter(lists.alternatives.values())[value.value_kind] == 2
    if is_quantity or has_one_opposite or value.role == "by":
        return False
    active = (fold(word.written) for word in earlier if word.verb and not word.written.endswith("ed"))
    return not lists.many_valued.isdisjoint(map(stem, active))


def _is_single_valued(claim: Claim, value: Word) -> bool:
    """Return whether this value's relation has one value at a time, as an owner or an address does."""
    lists = lexicon()
    if value.sense in claim.subject or stem(value.verb) == value.sense:
        return False
    if value.verb == "be" and not value.role:
        subject = (stem(fold(claim.words[sense].written)) for sense in claim.subject)
        return value.value_kind == NAME or not lists.attributes.isdisjoint(subject)
    if value.verb == "be" and not value.value_kind:  # "is in review", but not "is in the chess group"
        return value.role in ("in", "at", "on") and value.sense == next(reversed(claim.words))
    if (
        stem(value.verb) in ("use", "用", "使用") and not value.role
    ):  # only a tool with a stated purpose excludes others
        return any(word.role in ("for", "as") for word in claim.words.values())
    if value.role == "by" and "负责" in claim.wording:  # the verb follows its agent
        return True
    relations = {f"{verb} {role}".strip() for verb in (value.verb, stem(value.verb)) for role in (value.role, "")}
    return value.role == "through" or not lists.single_valued.isdisjoint(relations)


def _is_reversed_by_passive(active: Claim, passive: Claim) -> bool:
    """Return whether one claim reverses the other through the passive, as in "A calls B" and "A is called by B"."""
    agents = [word for word in passive.words.values() if word.role == "by" and word.sense in active.words]
    is_object = any(word.sense not in active.subject and not active.words[word.sense].role for word in agents[:1])
    return is_object and bool(active.subject & passive.subject)


def _names_subject_as_object(claim: Claim, other: Claim) -> bool:
    """Return whether the other claim's subject is a name that this claim has as an object."""
    names = (claim.words[sense] for sense in other.subject - claim.subject if sense in claim.words)
    return any(name.value_kind == NAME and name.role != "by" and name.verb != "be" for name in names)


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


def _swaps_sides(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Return whether the words before and after a shared run have swapped sides, as in "A calls B" and "B calls A"."""

    def crosses(one: Sequence[str], start: int, other: Sequence[str], other_start: int, length: int) -> bool:
        return one[start - 1] in other[other_start + length :] and one[start + length] in other[:other_start]

    return any(
        crosses(ours, start, theirs, other_start, length) and crosses(theirs, other_start, ours, start, length)
        for start, other_start, length in _inner_runs(ours, theirs)
        if not _SYMMETRIC.issuperset(ours[start : start + length])
    )


def _inner_runs(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yield (start in `ours`, start in `theirs`, length) for each maximal shared run that has a token on both sides."""
    for start in range(1, len(ours)):
        for other in range(1, len(theirs)):
            if ours[start] == theirs[other] and ours[start - 1] != theirs[other - 1]:
                pairs = enumerate(zip(ours[start:], theirs[other:], strict=False))
                if length := next((at for at, (our, their) in pairs if our != their), 0):
                    yield start, other, length


def _describe_change(new: Sequence[Word], old: Sequence[Word]) -> str:
    return f"{_join_words(new)} here, {_join_words(old)} there"


def _join_words(words: Sequence[Word]) -> str:
    joined = " ".join(word.written for word in words[:6])
    return shorten(re.sub("(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])", "", joined), 300)
