"""Compare two texts, and say whether one repeats or updates the other. The rest of the store has no effect on this."""

import re
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from memfold.catalog.terms import analyse, words
from memfold.search.repeats.claims import NAME, NUMBER, WEAK_WEIGHT, Claim, Word, lexicon, parse_claim
from memfold.search.repeats.differences import Difference, differ_within_group, only_in
from memfold.search.repeats.same_text import is_same_text, normalise

Kind = Literal["same", "repeat", "update"]

# A text with up to this many terms is parsed into claims. A longer one is compared by its wording.
MAX_SHORT_TERMS = 120

_MIN_SCORE = 0.55
# Longer claims share more words by chance, so each word beyond a typical sentence raises the threshold, up to a limit.
_THRESHOLD_PER_WORD, _TYPICAL_SENTENCE, _MAX_THRESHOLD = 0.006, 10, 0.8
# Unshared words count in full for the claim that has fewer. The other's may be added detail, and count this much.
_DETAIL_WEIGHT = 0.3
_MIN_PREFIX = 4
_MIN_LONG_OVERLAP = 0.7
_MIN_STRICT_SCORE = 0.72
# Headings, index lines, embeds, links, empty fields and queries. A note that has nothing else states no fact.
_BOILERPLATE = re.compile(
    r"^#+ .*|^[-*] \[[^\]\n]*\]\(.*|"
    r"!?\[\[[^\[\]\n]*\]\]|!?\[[^\[\]\n]*\]\([^()\n]*\)|^.{0,30}[:：]\W{0,4}$|```(?:base|dataview|query)[^`]*",
    re.MULTILINE,
)
_HAS_WORDS = re.compile(r"\w\W+\w|[^\W\x00-\u2e7f]{3}")
_STRUCTURE = re.compile(r"^(?:#+ |```|~~~|\|)|^[-*] .*\n[-*] ", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*(?:\n|[-*+] |\d+\. )")


class Verdict(NamedTuple):
    """How two texts are related, with a similarity from 0 to 1 and the evidence to show to the user."""

    kind: Kind
    score: float
    evidence: str


SAME = Verdict("same", 1.0, "the same text")


class TitledText(NamedTuple):
    text: str
    title: str


def compare(here: TitledText, there: TitledText) -> Verdict | None:
    """Return how `here` relates to `there`, or None if they are separate facts."""
    is_short = _is_short(here.text) and _is_short(there.text)
    return _compare_short(here, there) if is_short else _compare_long(here.text, there.text)


def _is_short(text: str) -> bool:
    return len(text) < 40 * MAX_SHORT_TERMS and len(analyse(text).split()) <= MAX_SHORT_TERMS


def compare_strictly(here: TitledText, there: TitledText) -> Verdict | None:
    """Compare with stricter rules, for a review, which checks many more pairs and so risks more false matches."""
    if not all(_HAS_WORDS.search(_BOILERPLATE.sub("", fact.text)) for fact in (here, there)):
        return None
    if _titles_name_two_subjects(here, there):
        return None
    if is_same_text(here.text, there.text):
        return SAME
    if all(len(fact.text) > 8 * MAX_SHORT_TERMS or _STRUCTURE.search(fact.text) for fact in (here, there)):
        return (
            None
            if _has_own_subject(here, there) and _has_own_subject(there, here)
            else _compare_long(here.text, there.text)
        )
    verdict = compare(here, there)
    return verdict if verdict and verdict.score >= _MIN_STRICT_SCORE else None


def is_stated_in(text: str, passage: str) -> bool:
    """Return whether the passage repeats each sentence of the text, with the same order, roles and negations."""
    stated = [parse_claim(part) for part in (passage, *_sentences(passage)) if _is_short(part)]

    def is_stated(claim: Claim) -> bool:
        return any((verdict := _compare_claims(claim, other)) and verdict.kind == "repeat" for other in stated)

    return all(is_stated(parse_claim(sentence)) for sentence in _sentences(text))


def _has_own_subject(note: TitledText, other: TitledText) -> bool:
    """Return whether a word of the title is in this text and not in the other, as with two notes from one template."""
    return bool(set(words(note.title)).intersection(words(note.text)).difference(words(other.text)))


def _compare_short(here: TitledText, there: TitledText) -> Verdict | None:
    """Compare short texts whole. If just one is a single sentence, also compare it with each sentence of the other."""
    if _titles_name_two_subjects(here, there):
        return None
    ours, theirs = _sentences(here.text), _sentences(there.text)
    pairs = [(here.text, there.text)]
    if (len(ours) == 1) != (len(theirs) == 1):
        pairs += [(our, their) for our in ours for their in theirs]
    titles = parse_claim(here.title).words, parse_claim(there.title).words
    verdicts = (_compare_claims(parse_claim(our), parse_claim(their), *titles) for our, their in pairs)
    return max(filter(None, verdicts), key=lambda verdict: verdict.score, default=None)


def _compare_long(here: str, there: str) -> Verdict | None:
    """Compare long texts by their runs of three words. They match only if one is nearly a copy of the other."""
    if min(len(here), len(there)) * 4 < max(len(here), len(there)):
        return None
    ours, theirs = words(here), words(there)
    first, second = (set(zip(found, found[1:], found[2:], strict=False)) for found in (ours, theirs))
    overlap = len(first & second) / max(len(first | second), 1)
    if overlap < _MIN_LONG_OVERLAP:
        return None
    edits = _compare_edits(here, there)
    if edits is None:
        return None
    changed = next((edit.evidence for edit in edits if edit.kind == "update"), None)
    return Verdict("update" if changed else "repeat", overlap, changed or f"{overlap:.0%} of the wording is shared")


def _compare_edits(here: str, there: str) -> list[Verdict] | None:
    """Return a verdict on each reworded passage, or None if a sentence has moved or now states a different fact."""
    ours, theirs = ([(normalise(sentence), sentence) for sentence in _sentences(text)] for text in (here, there))
    shared = dict(ours).keys() & dict(theirs).keys()
    if [key for key, _ in ours if key in shared] != [key for key, _ in theirs if key in shared]:
        return None
    edits = []
    for our, their in zip(_between(ours, shared), _between(theirs, shared), strict=True):
        if our and their:
            if not (
                _is_short(our) and _is_short(their) and (edit := _compare_claims(parse_claim(our), parse_claim(their)))
            ):
                return None
            edits.append(edit)
    only_adds = len(shared) == min(len(dict(ours)), len(dict(theirs)))
    return edits if edits or only_adds else None


def _between(sentences: Iterable[tuple[str, str]], shared: Collection[str]) -> list[str]:
    """Return the text before, between and after the shared sentences."""
    gaps: list[list[str]] = [[]]
    for key, sentence in sentences:
        if key in shared:
            gaps.append([])
        else:
            gaps[-1].append(sentence)
    return [" ".join(gap) for gap in gaps]


def _titles_name_two_subjects(first: TitledText, second: TitledText) -> bool:
    """Return whether the titles differ as "Staging port" and "Production port" do, or "Room 12" and "Room 14"."""
    ours, theirs = parse_claim(first.title).words, parse_claim(second.title).words
    return differ_within_group(ours.keys(), theirs.keys(), lexicon().subjects) or all(
        any(word.value_kind == NAME and word.sense.isdigit() and word.sense not in fact.text for word in own)
        for fact, own in ((first, only_in(ours, theirs)), (second, only_in(theirs, ours)))
    )


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def _compare_claims(
    here: Claim, there: Claim, our_title: Collection[str] = (), their_title: Collection[str] = ()
) -> Verdict | None:
    """Score how much two claims share and, if that is enough, classify them by their differences."""
    shared = [word for sense, word in here.words.items() if sense in there.words]
    new, old = only_in(here.words, there.words), only_in(there.words, here.words)
    starts = {word.sense[:_MIN_PREFIX] for word in old}
    likely = (word for word in new if word.sense[:_MIN_PREFIX] in starts)
    near_matches = {word for our in likely for their in old if _share_prefix(our, their) for word in (our, their)}
    new, old = ([word for word in unshared if word not in near_matches] for unshared in (new, old))
    difference = Difference(here, there, new, old)
    differing_kinds = difference.differing_kinds
    # A title may name the subject that its text leaves out.
    less, more = sorted(
        _weight(word for word in unshared if word.value_kind not in differing_kinds and word.sense not in title)
        for unshared, title in ((new, their_title), (old, our_title))
    )
    common = sum(min(word.weight, there.words[word.sense].weight) for word in shared) + _weight(near_matches) / 2
    if common < 1 or (common < 1 + WEAK_WEIGHT and less > WEAK_WEIGHT):  # a single shared word is probably chance
        return None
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
    score = common / (common + less + _DETAIL_WEIGHT * more) if common > 1 + WEAK_WEIGHT or more <= WEAK_WEIGHT else 0
    length = min(len(here.words), len(there.words))
    if score < min(_MIN_SCORE + _THRESHOLD_PER_WORD * max(length - _TYPICAL_SENTENCE, 0), _MAX_THRESHOLD):
        return None
    classified = difference.classify()
    return Verdict(classified[0], score, classified[1]) if classified else None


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


def _weight(words: Iterable[Word]) -> float:
    return sum(word.weight for word in words)
