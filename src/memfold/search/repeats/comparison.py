"""Whether one text repeats another, or may contradict it. The answer depends on the two alone, not on the store."""

import re
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from memfold.catalog.terms import analyse, words
from memfold.search.repeats.claims import LINK_WEIGHT, NAME, NUMBER, Claim, Word, claim_of, lexicon
from memfold.search.repeats.differences import Difference, are_rivals, only_in
from memfold.search.repeats.same_text import is_same_text, normalise

Kind = Literal["same", "repeat", "update"]

# In terms. A text up to this long is read as claims, and a longer one as a page.
SHORT = 120

_ENOUGH = 0.55
# Two long texts on one topic share many words by chance, so each word past a sentence's worth asks for more.
_MORE_FOR_A_WORD, _SENTENCE, _MOST_ASKED = 0.006, 10, 0.8
# What both texts say alone tells them apart. What only the longer adds may be detail.
_DETAIL = 0.3
_PAGE_OVERLAP = 0.7
_SURE = 0.72
# Headings, index lines, embeds, links, empty fields and queries: a note with nothing else states nothing.
_FURNITURE = re.compile(
    r"^#+ .*|^[-*] \[[^\]\n]*\]\(.*|"
    r"!?\[\[[^\[\]\n]*\]\]|!?\[[^\[\]\n]*\]\([^()\n]*\)|^.{0,30}[:：]\W{0,4}$|```(?:base|dataview|query)[^`]*",
    re.MULTILINE,
)
_SAYS_SOMETHING = re.compile(r"\w\W+\w|[^\W\x00-\u2e7f]{3}")
_STRUCTURE = re.compile(r"^(?:#+ |```|~~~|\|)|^[-*] .*\n[-*] ", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*(?:\n|[-*+] |\d+\. )")


class Verdict(NamedTuple):
    kind: Kind
    score: float
    evidence: str


SAME = Verdict("same", 1.0, "the same text")


class Titled(NamedTuple):
    text: str
    title: str


def compare(here: Titled, there: Titled) -> Verdict | None:
    is_short = _is_short(here.text) and _is_short(there.text)
    return _compare_facts(here, there) if is_short else _compare_pages(here.text, there.text)


def _is_short(text: str) -> bool:
    return len(text) < 40 * SHORT and len(analyse(text).split()) <= SHORT


def compare_strictly(here: Titled, there: Titled) -> Verdict | None:
    """For a review, which has no one fact in mind, and so many more pairs to be wrong about."""
    if not all(_SAYS_SOMETHING.search(_FURNITURE.sub("", fact.text)) for fact in (here, there)):
        return None
    if _name_two_subjects(here, there):
        return None
    if is_same_text(here.text, there.text):
        return SAME
    if all(len(fact.text) > 8 * SHORT or _STRUCTURE.search(fact.text) for fact in (here, there)):
        return (
            None
            if _has_own_subject(here, there) and _has_own_subject(there, here)
            else _compare_pages(here.text, there.text)
        )
    verdict = compare(here, there)
    return verdict if verdict and verdict.score >= _SURE else None


def is_stated_in(text: str, passage: str) -> bool:
    """Whether the passage repeats each sentence of the text, with the same order, roles and denials."""
    stated = [claim_of(part) for part in (passage, *_sentences(passage)) if _is_short(part)]

    def is_said(claim: Claim) -> bool:
        return any((verdict := _compare(claim, other)) and verdict.kind == "repeat" for other in stated)

    return all(is_said(claim_of(sentence)) for sentence in _sentences(text))


def _has_own_subject(page: Titled, other: Titled) -> bool:
    """Pages made from one template are alike in all but what their titles name."""
    return bool(set(words(page.title)).intersection(words(page.text)).difference(words(other.text)))


def _compare_facts(here: Titled, there: Titled) -> Verdict | None:
    """As wholes and, where one is a single sentence, against each sentence of the other."""
    if _name_two_subjects(here, there):
        return None
    ours, theirs = _sentences(here.text), _sentences(there.text)
    pairs = [(here.text, there.text)]
    if (len(ours) == 1) != (len(theirs) == 1):
        pairs += [(our, their) for our in ours for their in theirs]
    titles = claim_of(here.title).words, claim_of(there.title).words
    verdicts = (_compare(claim_of(our), claim_of(their), *titles) for our, their in pairs)
    return max(filter(None, verdicts), key=lambda verdict: verdict.score, default=None)


def _compare_pages(here: str, there: str) -> Verdict | None:
    """Long texts are alike only if one is nearly a copy of the other, phrase for phrase."""
    if min(len(here), len(there)) * 4 < max(len(here), len(there)):
        return None
    ours, theirs = words(here), words(there)
    first, second = (set(zip(found, found[1:], found[2:], strict=False)) for found in (ours, theirs))
    overlap = len(first & second) / max(len(first | second), 1)
    if overlap < _PAGE_OVERLAP:
        return None
    edits = _edits(here, there)
    if edits is None:
        return None
    changed = next((edit.evidence for edit in edits if edit.kind == "update"), None)
    return Verdict("update" if changed else "repeat", overlap, changed or f"{overlap:.0%} of the wording is shared")


def _edits(here: str, there: str) -> list[Verdict] | None:
    """A verdict on each sentence that was reworded. None if one was moved, or now says something else."""
    ours, theirs = ([(normalise(sentence), sentence) for sentence in _sentences(text)] for text in (here, there))
    shared = dict(ours).keys() & dict(theirs).keys()
    if [key for key, _ in ours if key in shared] != [key for key, _ in theirs if key in shared]:
        return None
    edits = []
    for our, their in zip(_between(ours, shared), _between(theirs, shared), strict=True):
        if our and their:
            if not (_is_short(our) and _is_short(their) and (edit := _compare(claim_of(our), claim_of(their)))):
                return None
            edits.append(edit)
    only_adds = len(shared) == min(len(dict(ours)), len(dict(theirs)))
    return edits if edits or only_adds else None


def _between(sentences: Iterable[tuple[str, str]], shared: Collection[str]) -> list[str]:
    """The text before, between and after the shared sentences."""
    stretches: list[list[str]] = [[]]
    for key, sentence in sentences:
        if key in shared:
            stretches.append([])
        else:
            stretches[-1].append(sentence)
    return [" ".join(stretch) for stretch in stretches]


def _name_two_subjects(first: Titled, second: Titled) -> bool:
    """Whether the titles do, as "Staging port" and "Production port" do, or "Room 12" and "Room 14"."""
    ours, theirs = claim_of(first.title).words, claim_of(second.title).words
    return are_rivals(ours.keys(), theirs.keys(), lexicon().subjects) or all(
        any(word.slot == NAME and word.sense.isdigit() and word.sense not in fact.text for word in own)
        for fact, own in ((first, only_in(ours, theirs)), (second, only_in(theirs, ours)))
    )


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def _compare(
    here: Claim, there: Claim, our_title: Collection[str] = (), their_title: Collection[str] = ()
) -> Verdict | None:
    """Score how much the two share. If that is enough, what they do not share decides the kind."""
    shared = [word for sense, word in here.words.items() if sense in there.words]
    new, old = only_in(here.words, there.words), only_in(there.words, here.words)
    relatives = {word for our in new for their in old if _are_relatives(our, their) for word in (our, their)}
    new, old = ([word for word in alone if word not in relatives] for alone in (new, old))
    difference = Difference(here, there, new, old)
    slots = difference.slots
    # A title may name the subject that its text leaves out.
    less, more = sorted(
        _weight(word for word in alone if word.slot not in slots and word.sense not in title)
        for alone, title in ((new, their_title), (old, our_title))
    )
    common = sum(min(word.weight, there.words[word.sense].weight) for word in shared) + _weight(relatives) / 2
    if common < 1 or (common < 1 + LINK_WEIGHT and less > LINK_WEIGHT):  # one word in common is chance
        return None
    signs = (
        (0.5, any(word.slot == NUMBER for word in shared)),
        (0.5, NAME in slots),
        (1.0, bool(slots - {NAME})),
        (1.0, here.tells_of_change != there.tells_of_change),
        (1.0, bool(new and old and new[0].role == old[0].role != "" and difference.is_substitution())),
        # Facts on one topic share its name, which is one run of words. A repeat shares words all through.
        (1.0, _runs(here, there) > 1),
    )
    common += sum(worth for worth, is_seen in signs if is_seen)
    score = common / (common + less + _DETAIL * more) if common > 1 + LINK_WEIGHT or more <= LINK_WEIGHT else 0
    length = min(len(here.words), len(there.words))
    if score < min(_ENOUGH + _MORE_FOR_A_WORD * max(length - _SENTENCE, 0), _MOST_ASKED):
        return None
    judged = difference.judged()
    return Verdict(judged[0], score, judged[1]) if judged else None


def _are_relatives(first: Word, second: Word) -> bool:
    """As "retro" and "retrospective" are. Values and names are equal or they differ."""
    shorter, longer = sorted((first.sense, second.sense), key=len)
    return len(shorter) > 3 and not (first.slot or second.slot) and longer.startswith(shorter[:6])


def _runs(claim: Claim, other: Claim) -> int:
    """How many stretches of the words that it shares with `other` stand apart, here or there."""
    places = {sense: place for place, sense in enumerate(other.words)}
    shifts = (
        places[word.sense] - place
        for place, word in enumerate(claim.words.values())
        if word.sense in places and word.weight > LINK_WEIGHT
    )
    return len(set(shifts))


def _weight(words: Iterable[Word]) -> float:
    return sum(word.weight for word in words)
