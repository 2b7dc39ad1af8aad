"""Decide whether two similar claims are a repeat, an update, or two separate facts.

An update leads to retiring a fact, and a repeat to merging two, so each needs evidence. Without any, the claims are
separate facts.
"""

from collections.abc import Collection, Mapping, Sequence, Set
from typing import Literal, NamedTuple

from memfold.search.repeats.claims import NAME, NUMBER, WEAK_WEIGHT, Claim, Word, join_words, lexicon
from memfold.search.repeats.opposition import find_opposition
from memfold.search.repeats.order import exchanged_relation, is_reversed
from memfold.search.repeats.values import (
    is_many_valued,
    is_single_valued,
    one_extends,
    reassigned_number,
    replaced_values,
    swapped_values,
)

# Claims that differ in more words than this are reworded.
_MAX_CLOSE_DIFFERENCES = 3
# In a reworded claim with more words than this, "now" or "moved" may be about anything.
_MAX_BRIEF_WORDS = 8
# With this many words in common, two claims are about one thing, whatever else is said of it.
_MIN_SPECIFIC_WORDS = 5


class Difference(NamedTuple):
    """Two claims, and the words in which they differ. `here` is the newer claim."""

    here: Claim
    there: Claim
    # The words that only `here` has, and those that only `there` has.
    new: Sequence[Word]
    old: Sequence[Word]
    # Whether a model finds the two so close in meaning that words in which they differ are probably synonyms.
    means_the_same: bool = False

    def classify(self) -> tuple[Literal["repeat", "update"], str] | None:
        """Return "repeat" or "update" with the evidence for it, or None if these are separate facts."""
        if self._has_two_subjects():
            return None
        if opposition := find_opposition(self.here, self.there):
            # "Likes tea" does not contradict "does not like coffee".
            is_about_another = opposition.is_denial and self.is_substitution() and not self._only_one_mentions_change()
            return None if is_about_another or self._is_another_row() else ("update", opposition.evidence)
        if self._is_another_row():
            return None
        if self.here.is_additive != self.there.is_additive and (self.differing_kinds or self.is_substitution()):
            return None
        if change := self._changed_value():
            return None if self.here.is_additive else ("update", change)
        if relation := exchanged_relation(self.here, self.there):
            return "update", f"the two sides of “{relation}” are exchanged"
        is_rebuilt = self._is_paraphrase and len(self.here.words) - len(self.new) > _MIN_SPECIFIC_WORDS
        if is_reversed(self.here, self.there, is_reworded=self._is_reworded or is_rebuilt) or self._has_two_values():
            return None
        shared = [word for sense, word in self.here.words.items() if sense in self.there.words]
        return "repeat", f"both say “{join_words(_significant(shared) or shared)}”"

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
        if self._replaces_subject() or not self._differs_in_subject():
            return False
        subjects = [[word for word in own if word.sense in claim.subject] for claim, own in self._sides()]
        are_named = all(any(word.value_kind == NAME for word in words) for words in subjects)
        is_specific = self._is_reworded and len(here.words) - len(self.new) >= _MIN_SPECIFIC_WORDS
        ours, theirs = self._gaps()
        return are_named or not (self._is_paraphrase or (is_specific and ours != theirs))

    def _is_another_row(self) -> bool:
        """Return whether this is one sentence with two phrases changed, like a second row of a table."""
        ours, theirs = self._gaps()
        has_other_words = any(word.value_kind in ("", NAME) for word in _significant(self.new))
        if ours != theirs or len(ours) < 2 or not has_other_words or self._only_one_mentions_change():
            return False
        if self._is_paraphrase and not self._names_differ_too():
            return False
        subject = self.here.subject
        return (
            len({(word.verb, word.role) for word in self.new if word.verb or word.role or word.sense in subject}) != 1
        )

    def _names_differ_too(self) -> bool:
        return NAME in self.differing_kinds and len(self.differing_kinds) > 1

    @property
    def _is_paraphrase(self) -> bool:
        """Whether the claims mean the same and are built differently, so that their own words may be synonyms."""
        return self.means_the_same and not self._has_same_frame()

    @property
    def _is_reworded(self) -> bool:
        """Whether the claims differ in so many words that their order and small words say little."""
        return sum(word.weight for word in _significant([*self.new, *self.old])) > _MAX_CLOSE_DIFFERENCES

    def _sides(self) -> tuple[tuple[Claim, Sequence[Word]], ...]:
        return (self.here, self.new), (self.there, self.old)

    def _differs_in_subject(self) -> bool:
        return all(any(word.sense in claim.subject for word in _significant(own)) for claim, own in self._sides())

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

    def _changed_value(self) -> str | None:
        """Return the evidence if one claim replaces a value of the other."""
        new, old = self.new, self.old
        replaced = next(replaced_values(self.here, self.there, new, old), None)
        replaced = replaced or swapped_values(self.here, self.there) or reassigned_number(self.here, self.there)
        if replaced:
            return _describe_change(replaced[:1], replaced[1:])
        is_brief = max(len(self.here.words), len(self.there.words)) <= _MAX_BRIEF_WORDS
        if self._is_reworded and not (is_brief and self.here.mentions_change):
            return None
        if not (new and old):
            own = new or old
            return (
                f"{join_words(own)} {'here' if new else 'there'} only"
                if own and (self.here if new else self.there).mentions_change and self._only_one_mentions_change()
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
        is_single = (value_kind or self.is_substitution()) and all(is_single_valued(*side) for side in sides)
        is_announced = self._only_one_mentions_change() and bool(_significant(new) and _significant(old))
        if one_extends(ours[0], theirs[0]) and not is_announced:
            return None
        is_replaced = is_announced or value_kind not in ("", NAME) or is_single
        is_replaced = is_replaced or self._is_edited()
        is_change = self._replaces_subject() or (is_replaced and not any(is_many_valued(*side) for side in sides))
        return _describe_change(ours, theirs) if is_change else None

    def _is_edited(self) -> bool:
        """Return whether one claim is a long sentence of the other with a phrase after the subject replaced."""
        is_long = len(self.here.words) - len(self.new) >= _MIN_SPECIFIC_WORDS
        return is_long and self.is_substitution() and self._has_same_frame() and not self._differs_in_subject()

    def _has_two_values(self) -> bool:
        """Return whether the claims have different words in the same place."""
        new, old = _significant(self.new), _significant(self.old)
        is_one_word = len(self.new) == len(self.old) == 1 and bool(new or old) and self._has_same_frame()
        if self.differing_kinds or is_one_word or (self.is_substitution() and not self._is_paraphrase):
            return True
        small_words = set(self.here.sequence), set(self.there.sequence)
        if len(new) + len(old) < 2 and differ_within_group(*small_words, lexicon().opposites):
            return True
        if new and old and is_many_valued(self.here, new[0]) and is_many_valued(self.there, old[0]):
            return True
        if self._is_paraphrase:
            return False
        return not _preceding_tokens(self.here, new).isdisjoint(_preceding_tokens(self.there, old))

    def _has_same_frame(self) -> bool:
        """Return whether the claims are the same, small words included, once their own words are taken out."""
        own = {word.sense for word in (*self.new, *self.old)}
        ours, theirs = ([token for token in claim.sequence if token not in own] for claim, _ in self._sides())
        return ours == theirs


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


def _describe_change(new: Sequence[Word], old: Sequence[Word]) -> str:
    return f"{join_words(new)} here, {join_words(old)} there"
