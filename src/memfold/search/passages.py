"""Choose the passages of a search's hits that fit a budget.

Lines are scored, and the best are taken first, across all the hits. Each line brings its whole block, and the headings
or lead-in that the block needs. A passage is a run of the lines that were taken.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from memfold.catalog.terms import TIME_WORDS, analyse
from memfold.markdown.blocks import Blocks, is_item, label_of
from memfold.records import record
from memfold.search.hit_text import CUT, HitText
from memfold.search.query import Query
from memfold.search.snippets import mentions_of

# What a line scores for its own terms, at most 1, is added to these. First, the share for the terms that it lacks but
# that are on the line before it, the line after it, or two lines away.
_BEFORE, _AFTER, _FURTHER = 0.6, 0.35, 0.4
# A question is seldom the answer, but the line after one often is.
_ASKS, _AFTER_A_QUESTION = -0.2, 0.3
_SAYS_WHEN = 0.3
_MEANING = 1.4
# Its note's score, as a share of the first hit's.
_NOTE = 0.7
# A field in the header counts for less than the same words in the body.
_IN_HEADER = 0.5
_VERSION_KEYS = ("supersedes:", "superseded_by:")
# Apart from each hit's best line, one that scores less than this share of the best of all is not worth its space.
_MIN_SHARE = 0.4
# With no term on or near it, a line must be this much more similar than is usual in its note.
_STANDS_OUT = 0.08

# In characters. A body this short states one fact, and is shown whole.
_SHORT_BODY = 700
# Of a longer line, only the best sentences are shown, and of a lead-in only the last.
_LONG_LINE, _LONG_LEAD_IN, _EXCERPT = 1500, 300, 600
# A block and its heading or lead-in are shown as one passage if no more than this lies between them.
_SMALL_GAP = 120
# One line for this many bytes of the budget is scored in full.
_BYTES_PER_CANDIDATE = 160

# Besides its id, the date and the spacing of the line that names a hit.
_HEADLINE_BYTES = 14

_SENTENCE = r".{1,300}?(?:[.!?]\s+|[。！？]|$)|.{1,300}\s|.{1,300}"


@record
class Passage:
    """Text as it was written, and the line of the file that it starts on."""

    line: int
    text: str


def choose_passages(
    texts: Sequence[HitText], query: Query, budget: int, *, counts_headlines: bool = False
) -> list[list[Passage]]:
    """Return each hit's passages, within `budget` bytes in all. No hit gets any unless those before it have some."""
    notes = [_Note(each, query, counts_headlines) for each in texts]
    lines = _scored_lines(notes, query, max(budget // _BYTES_PER_CANDIDATE, 10))
    open_notes = len(notes)
    for _, rank, number in sorted(lines, key=lambda line: (-line.score, line.rank, line.number)):
        if rank < open_notes:
            budget -= notes[rank].take(number, budget)
            if not notes[rank].taken and notes[rank].has_text:
                open_notes = rank
    return [list(note.passages()) if rank < open_notes else [] for rank, note in enumerate(notes)]


class _Line(NamedTuple):
    score: float
    rank: int
    number: int


def _scored_lines(notes: Sequence["_Note"], query: Query, limit: int) -> list[_Line]:
    """Score the most promising lines, and their neighbours."""
    weights = _line_weights(notes, query)
    own = {
        (rank, number): sum(map(weights.__getitem__, terms))
        for rank, note in enumerate(notes)
        for number, terms in note.terms.items()
    }
    scale = max(own.values(), default=1)
    weights = {term: weight / scale for term, weight in weights.items()}
    top_score = max((note.hit.score - note.hit.parts.get("exact", 0) for note in notes), default=0) or 1
    note_scores = [_NOTE * min(note.hit.score / top_score, 1.5) for note in notes]
    rough = {key: weight / scale for key, weight in own.items()}
    for rank, note in enumerate(notes):
        for number, similarity in note.similarities.items():
            rough[rank, number] = rough.get((rank, number), 0) + _MEANING * similarity
    best_of_note = dict(sorted(rough, key=lambda key: (rough[key], -key[1])))
    promising = nlargest(limit, rough, key=lambda key: rough[key] + note_scores[key[0]])
    candidates = {(rank, best_of_note.get(rank, note.opening)) for rank, note in enumerate(notes)}
    candidates.update((rank, each) for rank, number in promising for each in notes[rank].with_neighbours(number))
    lines = [_Line(notes[rank].score_of(at, weights) + note_scores[rank], rank, at) for rank, at in candidates]
    least = _MIN_SHARE * max((line.score for line in lines), default=0)
    good = (line for line in lines if line.score >= least and notes[line.rank].is_relevant(line.number))
    return [*_best_of_each_hit(lines), *good]


def _line_weights(notes: Sequence["_Note"], query: Query) -> dict[str, float]:
    """Weigh each term mostly by how few lines have it. The word that found a note may be on all of its lines."""
    counts = Counter(term for note in notes for terms in note.terms.values() for term in terms)
    total = sum(len(note.lines) for note in notes)
    return {term: math.log(1 + total / count) * query.weights[term] ** 0.25 for term, count in counts.items()}


def _best_of_each_hit(lines: list[_Line]) -> Iterator[_Line]:
    """Yield each hit's best line, with its score raised to that of the later hits' best."""
    best = {line.rank: line for line in sorted(lines, key=lambda line: (line.score, -line.number))}
    floor = 0.0
    for rank in sorted(best, reverse=True):
        floor = max(floor, best[rank].score)
        yield best[rank]._replace(score=floor)


class _Note:
    """One hit's lines, and which of them have been taken."""

    def __init__(self, source: HitText, query: Query, counts_headline: bool) -> None:
        self.hit, self.lines, self._written, self._query = source.hit, source.lines, source.written, query
        self._lead_in = [(source.lead_in[0], _last_sentence(source.lead_in[1]))] if source.lead_in else []
        # The bytes that come with the first line that is taken.
        self._overhead = sum(_cost_of(text) for _, text in self._lead_in)
        self._overhead += len(self.hit.row.id) + _HEADLINE_BYTES if counts_headline else 0
        # For a question about a time: the terms of each line.
        self._analysed = self.hit.terms.body.split("\n") if query.asks_when else []
        self._body_line = min(self.hit.row.body_line, len(self.lines))  # the file may have changed just now
        self._neighbours: dict[tuple[int, int], int] = {}
        self._blocks = Blocks(self.lines, self._body_line)
        self.opening = self._text_line(self._body_line - 1, 1)
        if self.opening < 0 and self._body_line > 2:  # the note has only a header
            self.opening = 1
        self.has_text = self.opening >= 0
        # The query's terms on each line, and the similarity of the chunks that start there.
        self.terms, self.similarities = self._terms_by_line(), self._similarities_by_line()
        in_order = sorted(self.similarities.values())
        self._usual = in_order[len(in_order) // 2] if len(in_order) > 5 else 0
        self.taken: dict[int, str] = {}
        self._taken_texts: set[str] = set()

    def _has_text(self, number: int) -> bool:
        return 0 <= number < len(self.lines) and bool(self.lines[number].strip())

    def _terms_by_line(self) -> dict[int, set[str]]:
        terms, mentions, analysed = self.hit.terms, self.hit.mentions, self.hit.terms.body
        if not mentions and "comments" in self.hit.parts:
            mentions, analysed = mentions_of(terms.hidden, self._query.weights)[0], terms.hidden
        found: dict[int, set[str]] = {}
        number = previous = 0
        for at, term in mentions:
            number += analysed.count("\n", previous, at)
            previous = at
            found.setdefault(number, set()).add(term)
        # A description often repeats the body, so it counts only for the terms that the body lacks.
        described = {
            term for term in self._query.weights if f" {term} " in terms.summary and f" {term} " not in analysed
        }
        in_body = set[str]().union(*(each for number, each in found.items() if number >= self._body_line))
        for number, line in enumerate(self.lines[: self._body_line]):
            if described and line.lower().startswith("description:"):
                found[number] = described
            # So does the name of another version of the fact.
            elif line.lstrip().startswith(_VERSION_KEYS) and found.get(number, set()) <= in_body:
                found.pop(number, None)
        return {number: each for number, each in found.items() if self._has_text(number)}

    def _similarities_by_line(self) -> dict[int, float]:
        if not (similarity := self.hit.similarity):
            return {}
        found = {}
        for value, first in sorted(zip(similarity.chunks, similarity.lines, strict=True)):
            if self._has_text(first):
                found[first] = value
                if len(self.lines[first]) < 50 and self._has_text(first + 1):  # a short line shares its chunk
                    found.setdefault(first + 1, value)
        return found

    def is_relevant(self, number: int) -> bool:
        """Return whether a query term is on or near a line, or it is closer in meaning than is usual in its note."""
        before, after = self._neighbour(number, -1), self._neighbour(number, 1)
        if any(each in self.terms for each in (number, before, after, self._neighbour(before, -1))):
            return True
        return max(self.similarities.get(each, -1) for each in (number, before)) >= self._usual + _STANDS_OUT

    def _text_line(self, number: int, step: int) -> int:
        """Return the next line of the body that has text, going up or down, or -1."""
        lines, first, number = self.lines, self._body_line, number + step
        while first <= number < len(lines):
            if lines[number].strip():
                return number
            number += step
        return -1

    def _neighbour(self, number: int, step: int) -> int:
        """Return the line of text before or after this one in the same section, or -1. A table's rows have none."""
        if (other := self._neighbours.get((number, step))) is None:
            other = self._text_line(number, step) if number >= self._body_line else -1
            if other >= 0 and self.lines[max(number, other)].startswith(("#", "|")):
                other = -1
            self._neighbours[number, step] = other
        return other

    def with_neighbours(self, number: int) -> set[int]:
        after = self._neighbour(number, 1)
        return {number, self._neighbour(number, -1), -1 if self._starts_a_topic(after) else after} - {-1}

    def _starts_a_topic(self, number: int) -> bool:
        """Return whether a line is only a question, or the lead-in of a list. Alone, either would mislead."""
        if number < 0:
            return False
        line, following = self.lines[number].rstrip(), self._text_line(number, 1)
        is_one_question = line.endswith(("?", "？")) and ". " not in line and "! " not in line
        return is_one_question or (following >= 0 and is_item(self.lines[following]) and not is_item(line))

    def score_of(self, number: int, weights: Mapping[str, float]) -> float:
        if number < 0:
            return 0
        before, after = self._neighbour(number, -1), self._neighbour(number, 1)
        follows_a_question = before >= 0 and _asks(self.lines[before])
        shares = (
            (number, 1 if number >= self._body_line else _IN_HEADER),
            (before, _BEFORE + _AFTER_A_QUESTION * follows_a_question),
            (after, _AFTER),
            (self._neighbour(before, -1), _FURTHER),
            (self._neighbour(after, 1), _FURTHER),
        )
        score, counted = _MEANING * self.similarities.get(number, 0), set[str]()
        for line, share in shares:
            if terms := self.terms.get(line):
                score += share * sum(map(weights.__getitem__, terms - counted))
                counted |= terms
        says_when = number < len(self._analysed) and not TIME_WORDS.isdisjoint(self._analysed[number].split())
        return score + _ASKS * _asks(self.lines[number]) + _SAYS_WHEN * says_when

    def take(self, number: int, room: int) -> int:
        """Take a line with as much of its block as fits in `room` bytes, or else nothing. Return the bytes used."""
        if number < 0 or number in self.taken or (self.taken and len(self.lines[number][:_EXCERPT]) > room):
            return 0
        if self.lines[number] in self._taken_texts:  # a repeat says nothing new
            return 0
        for lines in self._ways_to_show(number):
            new = {at: text for at, text in lines.items() if len(text) > len(self.taken.get(at, ""))}
            cost = sum(_cost_of(self._lost_label(at, text) + text) for at, text in new.items())
            if (cost := cost + (0 if self.taken else self._overhead)) <= room:
                self.taken |= new
                self._taken_texts.update(new.values())
                return cost
        return 0

    def _ways_to_show(self, number: int) -> Iterator[dict[int, str]]:
        """Yield the lines to show for a line, from the fullest choice to the least that makes sense."""
        is_first = not self.taken
        whole = range(self.opening, len(self.lines) if self.opening >= self._body_line else self._body_line - 1)
        if number in whole and len(whole) < 100 and sum(len(self.lines[at]) for at in whole) <= _SHORT_BODY:
            yield {at: self.lines[at] for at in whole if self.lines[at].strip()}
        block = self._blocks.around(number)
        context = self._blocks.context_of(block)
        gap = range(max(context, default=block.start), block.start)[1:]
        if gap and len(gap) < 10 and sum(len(self.lines[at]) for at in gap) <= _SMALL_GAP:
            yield self._shown([*gap, *block], context)
        yield self._shown(block, context)
        if is_first:  # part of a block is better than none of the hit
            line = range(number, number + 1)
            if len(block) > 1:
                yield self._shown(line, self._blocks.context_of(line))
            for length in (_EXCERPT, _EXCERPT // 4):
                yield self._shown(line, self._blocks.context_of(line), length)

    def _shown(self, block: Collection[int], context: Collection[int], longest: int = _LONG_LINE) -> dict[int, str]:
        shown = {at: _last_sentence(self.lines[at]) for at in context}
        for at in block:
            line = self.lines[at]
            shown[at] = line if len(line) <= longest else _best_sentences(line, self._query, min(longest, _EXCERPT))
        return {at: text for at, text in shown.items() if text.replace(CUT, "").strip()}

    def _lost_label(self, number: int, shown: str) -> str:
        """Return the speaker or label that a line starts with, if the part that is shown lacks it."""
        return "" if self.lines[number].startswith(shown) else label_of(self.lines[number].partition(CUT)[0])

    def passages(self) -> Iterator[Passage]:
        """A passage ends wherever text is left out, so that it is as in the file."""
        runs: list[tuple[int, list[str]]] = []
        written, last = self._written, -1
        for number, text in sorted(self.taken.items()):
            first, *rest = filter(None, [self._lost_label(number, text), *_around_comments(text)])
            between = written[last + 1 : min(number, last + 3)]
            is_next = runs and between in ([], [""]) and written[last].endswith(runs[-1][1][-1])
            if is_next and written[number].startswith(first) and not self._lost_label(number, text):
                runs[-1][1].extend([*between, first])
            else:
                runs.append((number, [first]))
            runs += [(number, [each]) for each in rest]
            last = number
        yield from (Passage(line=line, text=text) for line, text in self._lead_in if runs)
        yield from (Passage(line=self.hit.row.first_line + start + 1, text="\n".join(lines)) for start, lines in runs)


def _around_comments(line: str) -> list[str]:
    first, *rest = line.split(CUT)
    return [first.rstrip(), *(each.strip() for each in rest)] if rest else [first]


def _cost_of(line: str) -> int:
    """Each line has a line end, and there may be a blank line after it."""
    return len(line.encode(errors="replace")) + 2


def _asks(line: str) -> bool:
    return "?" in (end := line[-40:]) or "？" in end


def _last_sentence(line: str) -> str:
    """Shorten a long lead-in. The header of a table is kept whole."""
    if len(line) <= (_LONG_LINE if "|" in line or line.lstrip().startswith(("-", "*", "#")) else _LONG_LEAD_IN):
        return line
    return str(re.findall(_SENTENCE, line.rstrip()[-2 * _LONG_LEAD_IN :] or " ")[-1])


def _best_sentences(line: str, query: Query, length: int) -> str:
    """Return the run of sentences, of about `length` characters, that starts near the one with the most terms."""
    sentences: list[str] = re.findall(_SENTENCE, line)
    analysed = analyse("\n".join(sentences)).split("\n")
    weights = [sum(query.weights.get(term, 0) for term in set(terms.split())) for terms in analysed]
    start = weights.index(max(weights))
    stop, size = start + 1, len(sentences[start])
    if start and size + len(sentences[start - 1]) <= length // 2:
        start, size = start - 1, size + len(sentences[start - 1])
    while stop < len(sentences) and (size := size + len(sentences[stop])) <= length:
        stop += 1
    return "".join(sentences[start:stop]).rstrip()
