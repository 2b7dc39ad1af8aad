"""What the difference between two similar claims means: a repeat, an update, or two facts.

An update leads to retiring a fact and a repeat to merging two, so each needs evidence. Without it, they are two facts.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from itertools import takewhile
from typing import Literal, NamedTuple

from memfold.catalog.terms import BASE_FORMS, fold, stem
from memfold.markdown.text import shorten
from memfold.search.repeats.claims import LINK_WEIGHT, NAME, NUMBER, PREPOSITIONS, Claim, Word, lexicon

# What stands on either side of these can change places.
_CONJUNCTIONS = frozenset(("and", "or", "和", "与", "或"))
_SYMMETRIC = _CONJUNCTIONS | {"is", "are", "是"}
_OPPOSING_PREFIX = re.compile(r"^(?:un|non|dis|de|en|in|im|ex|out|up|down|over|under)(?=\w{3})")


class Difference(NamedTuple):
    here: Claim
    there: Claim
    # The words that only `here` has, and those that only `there` has.
    new: Sequence[Word]
    old: Sequence[Word]

    def judged(self) -> tuple[Literal["repeat", "update"], str] | None:
        """The kind and its evidence, or None for two facts."""
        if self._has_two_subjects():
            return None
        if denial := self._denial():
            # "Likes tea" and "does not like coffee" deny nothing of each other.
            return None if self.is_substitution() and not self._tells_of_change() else ("update", denial)
        if self.here.is_additive != self.there.is_additive:
            return None
        if change := self._exchanged_values() or self._changed_value():
            return None if self.here.is_additive else ("update", change)
        if self._is_reversed() or self._has_two_values():
            return None
        shared = [word for sense, word in self.here.words.items() if sense in self.there.words]
        return "repeat", f"both say “{_listed(_telling(shared) or shared)}”"

    @property
    def slots(self) -> set[str]:
        """The kinds of value of which each has its own."""
        return {word.slot for word in self.new} & {word.slot for word in self.old} - {""}

    def is_substitution(self) -> bool:
        """Whether they are one sentence, with other words at one place."""
        ours, theirs = self._gaps()
        first, second = ([sense for sense in one.words if sense in other.words] for one, other in self._both_ways())
        return len(ours) == 1 and ours == theirs and first == second

    def _both_ways(self) -> tuple[tuple[Claim, Claim], ...]:
        return (self.here, self.there), (self.there, self.here)

    def _gaps(self) -> tuple[set[int], set[int]]:
        return _gaps(self.here, self.new), _gaps(self.there, self.old)

    def _tells_of_change(self) -> bool:
        return self.here.tells_of_change != self.there.tells_of_change

    def _has_two_subjects(self) -> bool:
        here, there = self.here, self.there
        if are_rivals(here.words.keys(), there.words.keys(), lexicon().subjects):
            return True
        ours, theirs = self._gaps()
        # One sentence that differs in a value and also in another phrase: two rows of a table.
        is_row = ours == theirs and len(ours) > 1 and any(word.slot in ("", NAME) for word in _telling(self.new))
        phrases = {(word.verb, word.role) for word in self.new if word.verb or word.role or word.sense in here.subject}
        if is_row and len(phrases) != 1 and not self._tells_of_change():
            return True
        return self._differs_in_subject() and not self._has_new_holder()

    def _differs_in_subject(self) -> bool:
        return all(
            any(word.sense in claim.subject for word in _telling(own))
            for claim, own in ((self.here, self.new), (self.there, self.old))
        )

    def _has_new_holder(self) -> bool:
        """As in "Ana owns billing" and "Ben owns billing". A threshold in the subject is a value too."""
        if self.slots == {NUMBER} and {"more", "less", "limit"} & self.here.subject & self.there.subject:
            return True
        is_sole = self.here.has_sole_holder or self.there.has_sole_holder
        return is_sole and self._differs_in_subject() and (self.is_substitution() or self._tells_of_change())

    def _denial(self) -> str | None:
        """What one denies and the other does not."""
        ours, theirs = (
            [word for word in one.words.values() if word.is_denied and word.sense in other.words]
            for one, other in self._both_ways()
        )
        if {word.sense for word in ours} & {word.sense for word in theirs} or not (ours or theirs):
            return None
        return f"“{_listed(ours or theirs)}” is denied {'here' if ours else 'there'} only"

    def _exchanged_values(self) -> str | None:
        """As in "web is on 80 and mail on 25", and the reverse."""
        if self.new or self.old or len(self.here.words) != len(self.there.words):
            return None
        pairs = zip(self.here.words.values(), self.there.words.values(), strict=True)
        moved = [(ours, theirs) for ours, theirs in pairs if ours.sense != theirs.sense]
        is_exchange = len(moved) == 2 and moved[0][0].slot == moved[0][1].slot not in ("", NAME)
        roles = {ours.role for ours, _ in moved}
        is_like_for_like = is_exchange and len(roles) == 1 and (roles != {""} or moved[0][0].slot != NUMBER)
        return _contrast(moved[0][:1], moved[0][1:]) if is_like_for_like else None

    def _changed_value(self) -> str | None:
        new, old = self.new, self.old
        if not (new and old):
            own = new or old
            return f"{_listed(own)} {'here' if new else 'there'} only" if own and self._tells_of_change() else None
        slot = NUMBER if NUMBER in self.slots else min(self.slots - {NAME} or self.slots, default="")
        ours, theirs = ([word for word in own if word.slot == slot] if slot else _telling(own) for own in (new, old))
        ours, theirs = ours or list(new), theirs or list(old)
        sides = (self.here, ours[0]), (self.there, theirs[0])
        is_single = (slot or self.is_substitution()) and all(_has_one(*side) for side in sides)
        is_replaced = self._tells_of_change() or slot not in ("", NAME) or is_single
        is_change = self._has_new_holder() or (is_replaced and not any(_has_many(*side) for side in sides))
        return _contrast(ours, theirs) if is_change else None

    def _has_two_values(self) -> bool:
        """Whether each says something of its own where the other says something else."""
        new, old = _telling(self.new), _telling(self.old)
        if self.slots or self.is_substitution():
            return True
        if new and old and _has_many(self.here, new[0]) and _has_many(self.there, old[0]):
            return True
        return not _leads(self.here, new).isdisjoint(_leads(self.there, old))

    def _is_reversed(self) -> bool:
        """Whether order, direction or who does what differs."""
        ours, theirs = self.here.sequence, self.there.sequence
        roles = [
            (word, self.there.words[sense]) for sense, word in self.here.words.items() if sense in self.there.words
        ]
        roots = [{_OPPOSING_PREFIX.sub("", word.sense) for word in own} for own in (self.new, self.old)]
        return (
            are_rivals(set(ours), set(theirs), lexicon().opposites)
            or bool(roots[0] & roots[1])
            or any({our.role, their.role} == {"from", "to"} for our, their in roles)
            or any(_turns_passive(*claims) for claims in self._both_ways())
            or all(_names_subject_as_object(*claims) for claims in self._both_ways())
            or _is_reordered(self.here.wording, self.there.wording)
            or _exchanges_sides(ours, theirs)
        )


def only_in(words: Mapping[str, Word], others: Mapping[str, Word]) -> list[Word]:
    return [word for sense, word in words.items() if sense not in others]


def are_rivals(ours: Set[str], theirs: Set[str], groups: Mapping[str, str]) -> bool:
    """Whether each has its own member of one group."""
    return bool(set(map(groups.get, ours - theirs)) & set(map(groups.get, theirs - ours)) - {None})


def _telling(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if word.weight > LINK_WEIGHT]


def _gaps(claim: Claim, own: Collection[Word]) -> set[int]:
    """Where its own telling words stand, by how many shared words come first."""
    gaps, shared = set(), 0
    for word in claim.words.values():
        if word not in own:
            shared += 1
        elif word.weight > LINK_WEIGHT:
            gaps.add(shared)
    return gaps


def _leads(claim: Claim, own: Sequence[Word]) -> set[tuple[str, ...]]:
    """The two tokens before each of these words."""
    senses = {word.sense for word in own}
    return {claim.sequence[at - 2 : at] for at, token in enumerate(claim.sequence) if token in senses and at > 1}


def _has_many(claim: Claim, value: Word) -> bool:
    """Whether this is one of many values that hold together, as with an allergy or a past event."""
    known = lexicon()
    is_past = value.verb in BASE_FORMS or (value.verb.endswith("ed") and stem(value.verb) != value.verb)
    if is_past and not claim.tells_of_change and not {"is", "are", "be", "was", "were"}.intersection(claim.sequence):
        return True
    earlier = list(takewhile(lambda word: word != value, claim.words.values()))
    is_quantity = value.slot == NUMBER and not (earlier and earlier[-1].slot == NAME)
    has_one_opposite = Counter(known.choices.values())[value.slot] == 2
    if is_quantity or has_one_opposite or value.role == "by":
        return False
    active = (fold(word.written) for word in earlier if word.verb and not word.written.endswith("ed"))
    return not known.many_valued.isdisjoint(map(stem, active))


def _has_one(claim: Claim, value: Word) -> bool:
    """Whether this is the value of a relation that has one at a time, such as an owner or an address."""
    known = lexicon()
    if value.sense in claim.subject or stem(value.verb) == value.sense:
        return False
    if value.verb == "be" and not value.role:
        subject = (stem(fold(claim.words[sense].written)) for sense in claim.subject)
        return value.slot == NAME or not known.attributes.isdisjoint(subject)
    if value.verb == "be" and not value.slot:  # "is in review", but not "is in the chess group"
        return value.role in ("in", "at", "on") and value.sense == next(reversed(claim.words))
    if stem(value.verb) in ("use", "用", "使用") and not value.role:  # a tool is the only one for a stated purpose
        return any(word.role in ("for", "as") for word in claim.words.values())
    if value.role == "by" and "负责" in claim.wording:  # the verb follows its agent
        return True
    relations = {f"{verb} {role}".strip() for verb in (value.verb, stem(value.verb)) for role in (value.role, "")}
    return value.role == "through" or not known.single_valued.isdisjoint(relations)


def _turns_passive(active: Claim, passive: Claim) -> bool:
    """As "A calls B" and "A is called by B" do: the agent of one is not the subject of the other."""
    agents = [word for word in passive.words.values() if word.role == "by" and word.sense in active.words]
    is_object = any(word.sense not in active.subject and not active.words[word.sense].role for word in agents[:1])
    return is_object and bool(active.subject & passive.subject)


def _names_subject_as_object(claim: Claim, other: Claim) -> bool:
    """Whether the subject of the other is, in this one, a name that is acted on."""
    names = (claim.words[sense] for sense in other.subject - claim.subject if sense in claim.words)
    return any(name.slot == NAME and name.role != "by" and name.verb != "be" for name in names)


def _is_reordered(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether the same words stand in another order. A phrase may move together with its preposition."""
    if Counter(ours) != Counter(theirs) or _sides_of_is(ours) == _sides_of_is(theirs):
        return False
    moved = (pair for pair in zip(_in_fixed_order(ours), _in_fixed_order(theirs), strict=True) if pair[0] != pair[1])
    first = next(moved, None)
    return first is not None and not any(token in PREPOSITIONS or token in ("before", "after") for token in first)


def _sides_of_is(wording: Sequence[str]) -> set[str]:
    return set(" ".join(wording).rstrip(" .").split(" is "))


def _in_fixed_order(sequence: Sequence[str]) -> list[str]:
    """The sequence, with the two words around each "and" sorted."""
    tokens = list(sequence)
    for at in range(1, len(tokens) - 1):
        if tokens[at] in _CONJUNCTIONS:
            tokens[at - 1], tokens[at + 1] = sorted((tokens[at - 1], tokens[at + 1]))
    return tokens


def _exchanges_sides(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether what comes before a shared run of words in one comes after it in the other, both ways."""

    def crosses(one: Sequence[str], start: int, other: Sequence[str], other_start: int, length: int) -> bool:
        return one[start - 1] in other[other_start + length :] and one[start + length] in other[:other_start]

    return any(
        crosses(ours, start, theirs, other_start, length) and crosses(theirs, other_start, ours, start, length)
        for start, other_start, length in _inner_runs(ours, theirs)
        if not _SYMMETRIC.issuperset(ours[start : start + length])
    )


def _inner_runs(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Each longest shared run that has a token on both sides: its start in each, and its length."""
    for start in range(1, len(ours)):
        for other in range(1, len(theirs)):
            if ours[start] == theirs[other] and ours[start - 1] != theirs[other - 1]:
                pairs = enumerate(zip(ours[start:], theirs[other:], strict=False))
                if length := next((at for at, (our, their) in pairs if our != their), 0):
                    yield start, other, length


def _contrast(new: Sequence[Word], old: Sequence[Word]) -> str:
    return f"{_listed(new)} here, {_listed(old)} there"


def _listed(words: Sequence[Word]) -> str:
    joined = " ".join(word.written for word in words[:6])
    return shorten(re.sub("(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])", "", joined), 300)
