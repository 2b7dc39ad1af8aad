"""A store with its questions, and how a ranking of it is scored."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.corpus.folders import write_files

CUTS = (1, 3, 5, 10)
Ask = Callable[[str], Sequence[str]]
Recalls = dict[int, float]


class Question(NamedTuple):
    text: str
    evidence: frozenset[str]
    category: int = 0


class Case(NamedTuple):
    """`notes` has each id's text, and `covers` the evidence that it holds."""

    name: str
    notes: Mapping[str, str]
    covers: Mapping[str, frozenset[str]]
    questions: Sequence[Question]

    def build(self, parent: Path) -> Path:
        """Write the store afresh under `parent`, and give its root."""
        shutil.rmtree(parent / self.name, ignore_errors=True)
        return write_files(parent / self.name, ((f"{id}.md", text) for id, text in self.notes.items()))

    def score(self, ask: Ask) -> list[Recalls]:
        """For each question, the share of its evidence within each cut. `ask` gives note ids, best first."""
        return [self.recalls(question, ask(question.text)) for question in self.questions]

    def recalls(self, question: Question, ranked: Sequence[str]) -> Recalls:
        found = {cut: {item for id in ranked[:cut] for item in self.covers[id]} for cut in CUTS}
        return {cut: len(found[cut] & question.evidence) / len(question.evidence) for cut in CUTS}


def percentages(scores: Iterable[Recalls]) -> Recalls:
    """R@k: the mean over questions."""
    listed = list(scores)
    return {cut: 100 * fmean(score[cut] for score in listed) for cut in CUTS}
