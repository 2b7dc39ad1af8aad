"""Cases from model-labelled questions, where any one of a question's notes is a full answer."""

from collections.abc import Collection, Mapping, Sequence

from benchmarks.quality.cases import Case, Question
from benchmarks.quality.prompts import HALVES

# A question's `category` is the place of its kind here.
KINDS = ("direct", "reworded")

# Each question's text, with the ids of the notes that answer it.
Answers = Sequence[tuple[str, Collection[str]]]


def halves(name: str, notes: Mapping[str, str], kinds: Mapping[str, Answers]) -> list[Case]:
    """A case for each half, which take each kind's questions in turn. A question's evidence is its own text."""
    cases = []
    for first, half in enumerate(HALVES):
        asked = [(text, ids, kind) for kind, listed in kinds.items() for text, ids in listed[first :: len(HALVES)]]
        covers = {id: frozenset(text for text, ids, _ in asked if id in ids) for id in notes}
        questions = [Question(text, frozenset({text}), KINDS.index(kind)) for text, _, kind in asked]
        cases.append(Case(f"{name}-{half}", half, notes, covers, questions))
    return cases
