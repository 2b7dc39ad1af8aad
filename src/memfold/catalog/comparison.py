"""Whether one text repeats another, or may contradict it. The answer depends on the two alone, not on the store."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Set
from typing import Literal, NamedTuple

from memfold.catalog.claims import LINK_WEIGHT, NAME, NUMBER, Claim, Word, claim_of, lexicon
from memfold.catalog.sameness import is_same_text
from memfold.catalog.terms import analyse, words
from memfold.markdown.lines import shorten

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
    is_short = all(len(fact.text) < 40 * SHORT and len(analyse(fact.text).split()) <= SHORT for fact in (here, there))
    return _compare_facts(here, there) if is_short else _compare_pages(here.text, there.text)


def compare_strictly(here: Titled, there: Titled) -> Verdict | None:
    """For a review, which has no one fact in mind, and so many more pairs to be wrong about."""
    if not all(_SAYS_SOMETHING.search(_FURNITURE.sub("", fact.text)) for fact in (here, there)):
        return None
    if _name_two_subjects(here.title, there.title):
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


def _has_own_subject(page: Titled, other: Titled) -> bool:
    """Pages made from one template are alike in all but what their titles name."""
    return bool(set(words(page.title)).intersection(words(page.text)).difference(words(other.text)))


def _compare_facts(here: Titled, there: Titled) -> Verdict | None:
    """As wholes and, where one is a single sentence, against each sentence of the other."""
    if _name_two_subjects(here.title, there.title):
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
    new, old = _numbers_only_in(ours, theirs), _numbers_only_in(theirs, ours)
    if new and old:
        return Verdict("update", overlap, f"{new[0]} here, {old[0]} there")
    return Verdict("repeat", overlap, f"{overlap:.0%} of the wording is shared")


def _name_two_subjects(first: str, second: str) -> bool:
    """As "Staging port" and "Production port" do."""
    return _are_rivals(claim_of(first).words.keys(), claim_of(second).words.keys())


def _are_rivals(ours: Set[str], theirs: Set[str]) -> bool:
    group = lexicon().subjects.get
    return bool(set(map(group, ours - theirs)) & set(map(group, theirs - ours)) - {None})


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def _numbers_only_in(found: Sequence[str], others: Sequence[str]) -> list[str]:
    return [word for word in Counter(found) - Counter(others) if not word.isalpha()]


def _compare(here: Claim, there: Claim, our_title: Collection[str], their_title: Collection[str]) -> Verdict | None:
    shared = [word for sense, word in here.words.items() if sense in there.words]
    new = [word for sense, word in here.words.items() if sense not in there.words]
    old = [word for sense, word in there.words.items() if sense not in here.words]
    if not shared or _differ_in_subject(here, there, new, old):
        return None
    relatives = {word for our in new for their in old if _are_relatives(our, their) for word in (our, their)}
    new, old = ([word for word in alone if word not in relatives] for alone in (new, old))
    slots = {word.slot for word in new} & {word.slot for word in old} - {""}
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
        (1.0, bool(new and old and new[0].role == old[0].role != "" and _is_substitution(here, there, new, old))),
        # Facts on one topic share its name, which is one run of words. A repeat shares words all through.
        (1.0, _runs(here, there) > 1),
    )
    common += sum(worth for worth, is_seen in signs if is_seen)
    score = common / (common + less + _DETAIL * more) if common > 1 + LINK_WEIGHT or more <= LINK_WEIGHT else 0
    length = min(len(here.words), len(there.words))
    if score < min(_ENOUGH + _MORE_FOR_A_WORD * max(length - _SENTENCE, 0), _MOST_ASKED):
        return None
    if conflict := _other_value(new, old, slots) or _denial(here, there) or _other_wording(here, there, new, old):
        return Verdict("update", score, conflict)
    return Verdict(
        "repeat", score, f"both say {_quoted([word for word in shared if word.weight > LINK_WEIGHT] or shared)}"
    )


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


def _differ_in_subject(here: Claim, there: Claim, new: Sequence[Word], old: Sequence[Word]) -> bool:
    if _are_rivals(here.words.keys(), there.words.keys()):
        return True
    # One frame, filled in differently at its start and again further on: a row of a table, as it were.
    ours, theirs = _gaps(here, new), _gaps(there, old)
    places = sorted(ours & theirs)
    return ours == theirs and len(places) > 1 and places[0] <= 1 and not (here.tells_of_change or there.tells_of_change)


def _gaps(claim: Claim, alone: Collection[Word]) -> set[int]:
    """Where its own telling words stand, by how many shared words come first."""
    gaps, shared = set(), 0
    for word in claim.words.values():
        if word not in alone:
            shared += 1
        elif word.weight > LINK_WEIGHT:
            gaps.add(shared)
    return gaps


def _other_value(new: Sequence[Word], old: Sequence[Word], slots: Collection[str]) -> str | None:
    if not slots:
        return None
    slot = NUMBER if NUMBER in slots else min(slots)
    return _contrast([word for word in new if word.slot == slot], [word for word in old if word.slot == slot])


def _other_wording(here: Claim, there: Claim, new: Sequence[Word], old: Sequence[Word]) -> str | None:
    """A change that shows in how the words stand, and not in their kinds."""
    tells_of_change = here.tells_of_change != there.tells_of_change
    if new and old:
        return _contrast(new, old) if tells_of_change or _is_substitution(here, there, new, old) else None
    if new or old:
        is_change = tells_of_change or all(word.slot == NUMBER for word in new or old)
        return f"{_listed(new or old)} {'here' if new else 'there'} only" if is_change else None
    moved = [pair for pair in zip(here.words.values(), there.words.values(), strict=True) if len(_senses(pair)) > 1]
    is_exchange = len(moved) == 2 and moved[0][0].slot == moved[0][1].slot != ""
    return _contrast(moved[0][:1], moved[0][1:]) if is_exchange else None


def _senses(words: Iterable[Word]) -> set[str]:
    return {word.sense for word in words}


def _is_substitution(here: Claim, there: Claim, new: Sequence[Word], old: Sequence[Word]) -> bool:
    """Whether they are one sentence, with other words at one place."""
    ours = _gaps(here, new)
    frames = ([sense for sense in one.words if sense in other.words] for one, other in ((here, there), (there, here)))
    return len(ours) == 1 and ours == _gaps(there, old) and next(frames) == next(frames)


def _denial(here: Claim, there: Claim) -> str | None:
    """What one denies and the other does not."""
    ours, theirs = (
        [word for word in one.words.values() if word.is_denied and word.sense in other.words]
        for one, other in ((here, there), (there, here))
    )
    if _senses(ours) & _senses(theirs) or not (ours or theirs):
        return None
    return f"{_quoted(ours or theirs)} is denied {'here' if ours else 'there'} only"


def _contrast(new: Sequence[Word], old: Sequence[Word]) -> str:
    return f"{_listed(new)} here, {_listed(old)} there"


def _quoted(words: Sequence[Word]) -> str:
    return f"“{_listed(words)}”"


def _listed(words: Sequence[Word]) -> str:
    joined = " ".join(word.written for word in words[:6])
    return shorten(re.sub("(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])", "", joined), 50)
