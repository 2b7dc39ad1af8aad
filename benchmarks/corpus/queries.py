"""Questions that a generated corpus answers."""

from random import Random
from typing import NamedTuple

from benchmarks.corpus import vocabulary
from benchmarks.corpus.layouts import nested_path
from benchmarks.corpus.notes import body

_FRAMES = (
    "what did we decide about {} and {}?",
    "why does the {} need {}?",
    "how is {} related to the {}?",
    "when was {} changed for {}?",
    "who knows about {} in {}?",
    "notes on {} with {}",
    "{} {}",
)


class Query(NamedTuple):
    """One need, put in the way that each tool expects. `word` is the rarest of the keywords."""

    question: str
    keywords: str
    word: str


def queries(size: int, count: int, seed: int = 0) -> list[Query]:
    """Each takes two to five words from the opening sentence of one of the first `size` notes."""
    random = Random(f"queries {seed}")
    found: list[Query] = []
    while len(found) < count:
        opening = body(random.randrange(size), nested_path, seed).split("\n\n")[1].partition(".")[0]
        if query := query_about(opening, random):
            found.append(query)
    return found


def query_about(sentence: str, random: Random) -> Query | None:
    """Take two to five words from a sentence, if it has two that carry meaning."""
    ranks = vocabulary.ranks()
    words = [word for word in dict.fromkeys(sentence.split()) if word in ranks and word.isascii()]
    words = [word for word in words if word not in vocabulary.FUNCTION_WORDS]
    if len(words) < 2:
        return None
    words = words[: random.randint(2, 5)]
    half = len(words) // 2
    question = random.choice(_FRAMES).format(" ".join(words[:half]), " ".join(words[half:]))
    return Query(question, " ".join(words), max(words, key=ranks.__getitem__))
