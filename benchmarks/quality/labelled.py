"""Cases from model-labelled questions, where any one of a question's notes is a full answer."""

from collections.abc import Collection, Mapping, Sequence

from benchmarks.quality.cases import Case, Question

# A question's `category` is the place of its kind here.
KINDS = ("direct", "reworded")

# Each question's text, with the ids of the notes that answer it.
Answers = Sequence[tuple[str, Collection[str]]]


def case_of(name: str, notes: Mapping[str, str], kinds: Mapping[str, Answers]) -> Case:
    """A question's evidence is its own text."""
    asked = [(text, ids, kind) for kind, listed in kinds.items() for text, ids in listed]
    covers = {id: frozenset(text for text, ids, _ in asked if id in ids) for id in notes}
    return Case(name, notes, covers, [Question(text, frozenset({text}), KINDS.index(kind)) for text, _, kind in asked])
