"""Gathering the lasting things that the person said, with each repetition counted."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from memfold.conversations.forgotten import Forgotten, sentences_of, words_of
from memfold.conversations.index import Said
from memfold.conversations.private import GAP
from memfold.conversations.statements import gist, lasting_statements
from memfold.search.relevance import specific_terms
from memfold.search.repeats.comparison import TitledText, compare

_CANDIDATES = 5


@dataclass(eq=False)
class Statement:
    """One thing that was said, perhaps several times. `wordings` are oldest first."""

    wordings: list[tuple[Said, str]] = field(default_factory=list)
    # The earlier statements that it put an end to.
    replaced: "list[Statement]" = field(default_factory=list)

    @property
    def turn(self) -> Said:
        return self.wordings[-1][0]

    @property
    def text(self) -> str:
        return self.wordings[-1][1]

    @property
    def times(self) -> int:
        return len({turn.id for turn, _ in self.wordings})


def statements_in(turns: Iterable[Said]) -> list[Statement]:
    """List the statements that still stand: those said most often first, and then the latest."""
    standing: dict[Statement, None] = {}
    by_term: dict[str, list[Statement]] = {}
    for turn in sorted(turns, key=lambda turn: (turn.time, turn.number)):
        for text in (text for text in lasting_statements(turn.text) if "[redacted " not in text and GAP not in text):
            terms = specific_terms(gist(text)) or dict.fromkeys([" ".join(words_of(gist(text)))], 1.0)
            shared = Counter(each for term in terms for each in by_term.get(term, ())[-50:] if each in standing)
            same, replaced = None, []
            for earlier, _ in shared.most_common(_CANDIDATES):
                relation = relation_of(text, earlier.text)
                if relation == "update":
                    del standing[earlier]
                    replaced += [earlier, *earlier.replaced]
                elif relation and not same:
                    same = earlier
            if not same:
                standing[same := Statement()] = None
                for term in terms:
                    by_term.setdefault(term, []).append(same)
            same.wordings.append((turn, text))
            same.replaced += replaced
    return sorted(standing, key=lambda each: (each.times, each.turn.time), reverse=True)


def relation_of(later: str, earlier: str) -> str | None:
    """Return `update` if the later statement replaces the earlier, `repeat` if it says the same, and else None."""
    first, second = gist(later) or later, gist(earlier) or earlier
    if words_of(first) == words_of(second):
        return "repeat"
    verdict = compare(TitledText(first, ""), TitledText(second, ""))
    return verdict and ("update" if verdict.kind == "update" else "repeat")


def dismissal_key(project_id: str, text: str) -> str:
    return f"dismissed {project_id} {gist(text) or text}"


def replacement_key(turn: Said, text: str) -> str:
    """Name a statement that a forgotten one had replaced. It stays replaced, though it can still be searched for."""
    return f"replaced {turn.id} {gist(next(iter(sentences_of(text)), text))}"


def is_unwanted(statement: Statement, project_id: str, forgotten: Forgotten) -> bool:
    """Whether the user has dismissed this statement, or removed a note that said or replaced it."""
    return forgotten.has(replacement_key(statement.turn, statement.text)) or any(
        any(map(forgotten.has, (dismissal_key(project_id, text), text, gist(text))))
        or forgotten.was_removed(turn.id, next(iter(sentences_of(text)), text))
        for turn, text in statement.wordings
    )
