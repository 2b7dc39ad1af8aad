"""Tell whether one claim says the opposite of another, by a negation or an antonym.

The two cancel out: "does not pass" says the same as "fails".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memfold.search.repeats.claims import Claim, join_words, lexicon

_NEAR = 2
_NEGATIVE_PREFIX = re.compile(r"^(?:un|non|dis|de|in|im|ir|il)(?=\w{3})")
_DIRECTION_PREFIX = re.compile(r"^(?:dis|de|en|in|im|ex|out|up|down|over|under|pre|post)(?=\w{3})")


class Opposition(NamedTuple):
    is_denial: bool
    evidence: str


def find_opposition(here: Claim, there: Claim) -> Opposition | None:
    denied_antonyms: set[str] = set()
    for ours, theirs in _antonyms(here, there):
        senses = here.sequence[ours], there.sequence[theirs]
        if _is_denied(here, senses[0]) == _is_denied(there, senses[1]):
            return Opposition(False, f"{here.wording[ours]} here, {there.wording[theirs]} there")
        denied_antonyms.update(senses)
    for claim, other, where in ((here, there, "here"), (there, here, "there")):
        for denial in claim.denials:
            shared = [sense for sense in denial if sense in other.words]
            is_about_shared = denial[0] in shared or len(shared) >= max(len(denial) - 1, 1)
            # "Undo it if it has not changed" does not say that it has not changed.
            if denial[0] in claim.conditions:
                is_about_shared = len(other.conditions.intersection(denial)) >= max(len(denial) - 1, 1)
            if is_about_shared and denied_antonyms.isdisjoint(denial) and not _also_denies(other, claim, denial):
                words = [word for sense, word in claim.words.items() if sense in shared]
                return Opposition(True, f"“{join_words(words)}” is denied {where} only")
    return None


def _is_denied(claim: Claim, sense: str) -> bool:
    return any(sense in denial[:2] for denial in claim.denials)


def _antonyms(here: Claim, there: Claim) -> Iterator[tuple[int, int]]:
    """Yield the positions of two opposite words that are each in only one claim, and are said of the same thing."""
    ours, theirs = _own_stems(here, there), _own_stems(there, here)
    for root, at in ours.items():
        for other, other_at in theirs.items():
            is_opposite = other in lexicon().antonyms.get(root, ()) or _differ_by_prefix(root, other)
            # "Non-" picks out other things more often than it denies, so it needs the very same neighbour.
            reach = 1 if "non" in (root[:3], other[:3]) else _NEAR
            if is_opposite and _words_near(here, at, reach) & _words_near(there, other_at, reach):
                yield at, other_at


def _own_stems(claim: Claim, other: Claim) -> dict[str, int]:
    """Return the position of each stem that the other claim lacks, or says of something else."""
    others = {root: at for at, root in enumerate(other.stems)}

    def is_own(root: str, at: int) -> bool:
        is_far = (
            root in others and root in lexicon().antonyms and claim.stems.count(root) == other.stems.count(root) == 1
        )
        return root not in others or (is_far and _words_near(claim, at).isdisjoint(_words_near(other, others[root])))

    return {root: at for at, root in enumerate(claim.stems) if is_own(root, at)}


def _words_near(claim: Claim, at: int, reach: int = _NEAR) -> set[str]:
    """Return the senses of the nearest content words on each side of a position."""
    sides = (reversed(claim.sequence[:at]), claim.sequence[at + 1 :])
    return {sense for side in sides for sense in islice(filter(claim.words.__contains__, side), reach)}


def _differ_by_prefix(first: str, second: str) -> bool:
    """Return whether two stems differ as those of "lock" and "unlock" do, or "upload" and "download"."""
    if first[-3:] != second[-3:] or first == second:
        return False
    shorter, longer = sorted((first, second), key=len)
    roots = [_DIRECTION_PREFIX.sub("", each) for each in (first, second)]
    return _NEGATIVE_PREFIX.sub("", longer) == shorter or (roots[0] == roots[1] and roots[0] != shorter)


def _also_denies(claim: Claim, other: Claim, denial: Sequence[str]) -> bool:
    """Return whether a claim may deny what the other does: with a negation, or a word such as "omits" or "empty"."""
    if any(each[0] in denial or denial[0] in each for each in claim.denials):
        return True
    if any(bare != root and bare in denial for root in claim.stems for bare in [_NEGATIVE_PREFIX.sub("", root)]):
        return True
    negative = [at for root, at in _own_stems(claim, other).items() if root in lexicon().negative_words]
    negative += [claim.sequence.index(each[0]) for each in claim.denials if each[0] not in other.words]
    # If the claim has the very word that the other denies, its own negative word must be about that one.
    if any(denial[0] not in claim.words or denial[0] in _words_near(claim, at) for at in negative):
        return True
    suppositions = (at for at, token in enumerate(claim.wording) if token == "would")
    return any(not _words_near(claim, at).isdisjoint(denial) for at in suppositions)
