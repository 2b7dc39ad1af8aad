"""Compare two sentences, and say whether one repeats or updates the other."""

from collections.abc import Iterable, Set
from functools import lru_cache
from typing import Literal, NamedTuple

from memfold.search.repeats.claims import NAME, NUMBER, WEAK_WEIGHT, Claim, Word, lexicon, parse_claim, parts_of
from memfold.search.repeats.differences import Difference, differ_within_group, only_in
from memfold.search.repeats.same_text import is_same_text
from memfold.search.repeats.sentences import MAX_LENGTH, sentences_of
from memfold.search.repeats.values import shape_of

Kind = Literal["same", "repeat", "update"]

MIN_SCORE = 0.55
# Longer claims share more words by chance, so each word beyond a typical sentence lowers the score, up to a limit.
_PENALTY_PER_WORD, _TYPICAL_SENTENCE, _MAX_PENALTY = 0.006, 10, 0.25
# Unshared words count in full for the claim that has fewer. The other's may be added detail, and count this much.
_DETAIL_WEIGHT, _MAX_DETAIL = 0.3, 6
_MIN_PREFIX = 4
# A model's cosine raises the score if it is above this, and lowers it otherwise.
_NEUTRAL_COSINE, _RAISE, _LOWER = 0.6, 0.8, 0.25
_SAME_MEANING, _NEARLY_IDENTICAL = 0.65, 0.9
# The words that make two sentences contradict each other have lowered their score, so this much is given back.
_UPDATE_BONUS = 0.04
_COMMON_WORDS_PENALTY, _RARE_ENOUGH, _FAR_APART = {"repeat": 1.5, "update": 0.75}, 0.72, 3.5


class Verdict(NamedTuple):
    """How two texts are related, with a score that is about 1 for a close match, and the evidence to show."""

    kind: Kind
    score: float
    evidence: str


SAME = Verdict("same", 2.0, "the same text")


class TitledText(NamedTuple):
    """A sentence or a few, with the title and headings that may name the subject."""

    text: str
    title: str


def compare(
    here: TitledText, there: TitledText, *, cosine: float | None = None, rarity: float = 1, min_score: float = MIN_SCORE
) -> Verdict | None:
    """Return how `here` relates to `there`, or None if they are separate facts.

    `cosine` is that of their embeddings, and `rarity` is how rare their shared words are in the store, from 0 to 1.
    """
    if max(len(here.text), len(there.text)) > MAX_LENGTH or titles_name_two_subjects(here, there):
        return None
    if is_same_text(here.text, there.text):
        return SAME
    difference, score = _score(here, there)
    if cosine is not None and score:
        score += (cosine - _NEUTRAL_COSINE) * (_RAISE if cosine > _NEUTRAL_COSINE else _LOWER)
        difference = difference._replace(means_the_same=cosine >= _SAME_MEANING)
    if score + _UPDATE_BONUS < min_score or not (classified := difference.classify()):
        return None
    kind, evidence = classified
    score += _UPDATE_BONUS * (kind == "update")
    # Common words show only that two sentences are on one topic. That matters less if little else differs.
    distance = min(_unshared_weight(difference.new, difference.old) / _FAR_APART, 1)
    distance *= 1 if (cosine or 0) < _NEARLY_IDENTICAL else 0.25
    score -= _COMMON_WORDS_PENALTY[kind] * max(_RARE_ENOUGH - rarity, 0) * distance
    return Verdict(kind, score, evidence) if score >= min_score else None


def is_stated_in(text: str, passage: str) -> bool:
    """Return whether the passage repeats each sentence of the text, with the same order, roles and negations."""
    stated = [TitledText(part, "") for part in (passage, *(each.text for each in sentences_of(passage)))]

    def is_stated(claim: TitledText) -> bool:
        return any((verdict := compare(claim, other)) and verdict.kind != "update" for other in stated)

    return all(is_stated(TitledText(part, "")) for part in [each.text for each in sentences_of(text)] or [text])


@lru_cache(maxsize=1024)
def senses_in(title: str) -> frozenset[str]:
    claim = parse_claim(title)
    return claim.inner_senses.union(claim.words)


def titles_name_two_subjects(first: TitledText, second: TitledText) -> bool:
    """Return whether the titles differ as "Staging port" and "Production port" do, or "Room 12" and "Room 14"."""
    ours, theirs = parse_claim(first.title).words, parse_claim(second.title).words
    subjects = lexicon().subjects
    # A sentence that names its own subject does not take one from its title.
    named = [
        subjects.keys() & parse_claim(fact.text).words or title for fact, title in ((first, ours), (second, theirs))
    ]
    return differ_within_group(set(named[0]), set(named[1]), subjects) or all(
        any(word.value_kind == NAME and word.sense.isdigit() and word.sense not in fact.text for word in own)
        for fact, own in ((first, only_in(ours, theirs)), (second, only_in(theirs, ours)))
    )


def _score(first: TitledText, second: TitledText) -> tuple[Difference, float]:
    """Return the words in which two texts differ, and a score from 0 to 1 for how much they share."""
    here, there = parse_claim(first.text), parse_claim(second.text)
    shared = [word for sense, word in here.words.items() if sense in there.words]
    new, old = only_in(here.words, there.words), only_in(there.words, here.words)
    starts = {word.sense[:_MIN_PREFIX] for word in old}
    likely = (word for word in new if word.sense[:_MIN_PREFIX] in starts)
    near_matches = {word for our in likely for their in old if _share_prefix(our, their) for word in (our, their)}
    # A name that is in backticks in only one of the texts is split into words in the other.
    quoted = ((word, text) for own, text in ((new, second.text), (old, first.text)) for word in own if parts_of(word))
    near_matches.update(word for word, text in quoted if f" {word.written.strip('`')} " in text)
    near_matches.update(_implied(new, old, there, senses_in(second.title)))
    near_matches.update(_implied(old, new, here, senses_in(first.title)))
    new, old = ([word for word in unshared if word not in near_matches] for unshared in (new, old))
    difference = Difference(here, there, new, old)
    differing_kinds = difference.differing_kinds
    plain = [[word for word in unshared if word.value_kind not in differing_kinds] for unshared in (new, old)]
    less, more = sorted(map(_weight, plain))
    common = sum(min(word.weight, there.words[word.sense].weight) for word in shared) + _weight(near_matches) / 2
    if common < 1 or (common < 1 + WEAK_WEIGHT and less > WEAK_WEIGHT):  # a single shared word is probably chance
        return difference, 0
    bonuses = (
        (0.5, any(word.value_kind == NUMBER for word in shared)),
        (0.5, NAME in differing_kinds),
        (1.0, bool(differing_kinds - {NAME})),
        (1.0, here.mentions_change != there.mentions_change),
        (1.0, bool(new and old and new[0].role == old[0].role != "" and difference.is_substitution())),
        # Separate facts on one topic share only its name, which is one run of words. A repeat shares several runs.
        (1.0, _count_shared_runs(here, there) > 1),
    )
    common += sum(bonus for bonus, applies in bonuses if applies)
    if common <= 1 + WEAK_WEIGHT and more > WEAK_WEIGHT:
        return difference, 0
    extra_words = max(min(len(here.words), len(there.words)) - _TYPICAL_SENTENCE, 0)
    penalty = min(_PENALTY_PER_WORD * extra_words, _MAX_PENALTY)
    return difference, common / (common + _unshared_weight(*plain)) - penalty


def _implied(own: Iterable[Word], others_own: Iterable[Word], other: Claim, title: Set[str]) -> list[Word]:
    """Return the words that the other claim has in its title or inside an identifier, or has spelled out."""
    has_rival = any(shape_of(word) == "identifier" and word.sense not in title for word in others_own)

    def is_implied(word: Word) -> bool:
        if parts := set(parts_of(word)):
            is_spelled_out = parts - title <= other.words.keys() and not (has_rival and shape_of(word) == "identifier")
            return word.sense in title or parts <= title or is_spelled_out
        return word.sense in title or (word.sense in other.inner_senses and word.value_kind in ("", NAME))

    return [word for word in own if word.value_kind != NUMBER and is_implied(word)]


def _share_prefix(first: Word, second: Word) -> bool:
    """Return whether two words share a prefix, as "retro" and "retrospective" do. Values and names never count."""
    shorter, longer = sorted((first.sense, second.sense), key=len)
    return (
        len(shorter) >= _MIN_PREFIX and not (first.value_kind or second.value_kind) and longer.startswith(shorter[:6])
    )


def _count_shared_runs(claim: Claim, other: Claim) -> int:
    """Return the number of separate runs of significant words that the two claims share."""
    places = {sense: place for place, sense in enumerate(other.words)}
    shifts = (
        places[word.sense] - place
        for place, word in enumerate(claim.words.values())
        if word.sense in places and word.weight > WEAK_WEIGHT
    )
    return len(set(shifts))


def _unshared_weight(new: Iterable[Word], old: Iterable[Word]) -> float:
    less, more = sorted((_weight(new), _weight(old)))
    return less + _DETAIL_WEIGHT * min(more, _MAX_DETAIL)


def _weight(words: Iterable[Word]) -> float:
    return sum(word.weight for word in words)
