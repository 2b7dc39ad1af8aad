"""Tell whether a value in one claim replaces a value in another, or whether both can hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product, takewhile

from memfold.catalog.terms import BASE_FORMS, fold, stem
from memfold.search.repeats.claims import NAME, NUMBER, WEAK_WEIGHT, Claim, Word, lexicon

_SHAPES = {"flag": re.compile(r"^`?-"), "assignment": re.compile(r"="), "identifier": re.compile(r"[`/]|\w[_.]\w")}
# With this many words in common, two claims are about one thing, which has one name, flag or path.
_MIN_SPECIFIC_WORDS = 3
# With this many, two claims in the past tense tell of one event.
_MIN_WORDS_OF_ONE_EVENT = 5
# Among more differing words than this, only its neighbours show which name replaces which.
_MAX_OTHER_WORDS = 3
# How many words before a value its relation may be.
_RELATION_REACH = 4


def replaced_values(here: Claim, there: Claim, new: Sequence[Word], old: Sequence[Word]) -> Iterator[tuple[Word, Word]]:
    """Yield each two values of one kind that are said of the same thing, and cannot both hold."""
    shared = len(here.words) - len(new)
    is_one_event = shared >= _MIN_WORDS_OF_ONE_EVENT
    for kind in sorted({word.value_kind for word in new} - {""}):
        ours, theirs = ([word for word in own if word.value_kind == kind] for own in (new, old))
        for our, their in product(ours, theirs):
            if is_many_valued(here, our, is_one_event) or is_many_valued(there, their, is_one_event):
                continue
            is_little_else = max(len(ours), len(theirs)) <= _MAX_OTHER_WORDS >= min(len(new), len(old))
            is_beside_same = not _neighbours(here, our).isdisjoint(_neighbours(there, their))
            if kind != NAME:
                is_alone = len(ours) == len(theirs) == 1 and our.sense.isdigit() == their.sense.isdigit()
                is_replaced = is_beside_same or (is_alone and is_little_else)
            else:
                is_subject = our.sense in here.subject and their.sense in there.subject
                is_evident = shape_of(our) != "word" and is_little_else
                is_like = shape_of(our) == shape_of(their) and (is_beside_same or is_evident)
                is_like = is_like and min(len(new), len(old)) <= _MAX_OTHER_WORDS and not one_extends(our, their)
                is_replaced = shared + is_evident >= _MIN_SPECIFIC_WORDS and is_like and not is_subject
            if is_replaced:
                yield our, their


def one_extends(first: Word, second: Word) -> bool:
    """Return whether one name only adds detail to the other: a file to its folder, or a value to its option."""
    shorter, longer = sorted((first.sense, second.sense), key=len)
    return longer.startswith((f"{shorter.rstrip('/')}/", f"{shorter}="))


def swapped_values(here: Claim, there: Claim) -> tuple[Word, Word] | None:
    """Return two values that have swapped places, such as those in "web is on 80 and mail on 25"."""
    if here.words.keys() != there.words.keys():
        return None
    pairs = zip(here.words.values(), there.words.values(), strict=True)
    moved = [(ours, theirs) for ours, theirs in pairs if ours.sense != theirs.sense]
    is_swap = len(moved) == 2 and moved[0][0].value_kind == moved[0][1].value_kind not in ("", NAME)
    roles = {ours.role for ours, _ in moved}
    return moved[0] if is_swap and len(roles) == 1 and (roles != {""} or moved[0][0].value_kind != NUMBER) else None


def reassigned_number(here: Claim, there: Claim) -> tuple[Word, Word] | None:
    """Return two numbers that are said of the same word, though the other claim has one of them elsewhere."""
    ours, theirs = _numbers_by_word(here), _numbers_by_word(there)
    for sense, numbers in ours.items():
        others = theirs.get(sense, [])
        is_elsewhere = others and (numbers[0] in there.words or others[0] in here.words)
        if is_elsewhere and set(numbers).isdisjoint(others):
            return here.words[numbers[0]], there.words[others[0]]
    return None


def _numbers_by_word(claim: Claim) -> dict[str, list[str]]:
    """Return the numbers that come before each significant word in its clause, as in "2 rows" and "1 for gold"."""
    numbers, pending = defaultdict(list), ""
    for token in claim.sequence:
        word = claim.words.get(token)
        if word and word.value_kind == NUMBER:
            pending = token
        elif not token.isalnum() or token in ("and", "or") or (word and word.weight > WEAK_WEIGHT):
            if word and pending:
                numbers[token].append(pending)
            pending = ""
    return numbers


def _neighbours(claim: Claim, word: Word) -> set[str]:
    """Return the senses of the content words before and after this one, such as a number's label and its unit."""
    senses = list(claim.words)
    at = senses.index(word.sense)
    return set(senses[max(at - 1, 0) : at + 2])


def shape_of(name: Word) -> str:
    """Return what sort of name this is, since a path does not replace a flag."""
    return next((shape for shape, pattern in _SHAPES.items() if pattern.search(name.written)), "word")


def is_many_valued(claim: Claim, value: Word, is_one_event: bool = False) -> bool:
    """Return whether other values can be true at the same time as this one, as with an allergy or a past event."""
    lists = lexicon()
    is_past = value.verb in BASE_FORMS or (value.verb.endswith("ed") and stem(value.verb) != value.verb)
    is_event = is_past and {"is", "are", "be", "was", "were"}.isdisjoint(claim.sequence) and not claim.mentions_change
    if is_event and not is_one_event and shape_of(value) == "word":
        return True
    if is_one_event and shape_of(value) != "word":
        return False
    earlier = list(takewhile(lambda word: word != value, claim.words.values()))
    is_quantity = value.value_kind == NUMBER and not (earlier and earlier[-1].value_kind == NAME)
    has_one_opposite = Counter(lists.alternatives.values())[value.value_kind] == 2
    if is_quantity or has_one_opposite or value.role == "by":
        return False
    active = (fold(word.written) for word in earlier[-_RELATION_REACH:] if word.verb and word.written[-2:] != "ed")
    return not lists.many_valued.isdisjoint(map(stem, active))


def is_single_valued(claim: Claim, value: Word) -> bool:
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
