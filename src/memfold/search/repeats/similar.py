"""Find the saved facts that a new text repeats or contradicts, from the few notes that share its rarest words."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from heapq import nlargest
from itertools import islice, pairwise
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Row
from memfold.catalog.terms import analyse
from memfold.search.query import is_stop_word, rarity
from memfold.search.repeats.claims import lexicon
from memfold.search.repeats.comparison import MIN_SCORE, SAME, Kind
from memfold.search.repeats.model_choice import ModelLoader, is_worth_embedding
from memfold.search.repeats.pages import Match, Matcher, Page, Statement, saved_pages
from memfold.search.repeats.replacement import significant_terms
from memfold.search.repeats.reporting import worth_reporting
from memfold.search.repeats.same_text import fact_variants, normalise, without_appendix

_MAX_RESULTS = 5
_SEARCH_CANDIDATES = 8
_COUNTED_TERMS, _QUERY_TERMS = 120, 24
# This many of a new text's sentences are compared, each with this many of a saved note's.
_MAX_SENTENCES, _PARTNERS = 50, 2
# The share of a new sentence's terms that a saved passage needs before they are compared. A short fact needs less.
_MIN_OVERLAP, _MIN_FACT_OVERLAP, _MAX_FACT_TERMS = 0.4, 0.15, 40
# The length of a typical sentence's terms, in characters.
_SENTENCE_LENGTH = 70
# The model is asked about two sentences only if a cosine as high as this would make them match.
_HIGH_COSINE = 0.85
_MAX_DOUBTS = 8


class SimilarFact(NamedTuple):
    """A saved fact that is similar to some text. In `evidence`, "here" is that text and "there" is `row`."""

    row: Row
    kind: Kind
    score: float
    evidence: str
    # The sentence that matches, if the saved note or the text has other facts, so that neither can replace the other.
    part: Statement | None = None


def similar_facts(
    catalog: Searchable,
    text: str,
    title: str | None,
    day: str,
    is_fact: Callable[[Row], bool],
    load_model: ModelLoader | None = None,
    *,
    expires: bool = False,
) -> list[SimilarFact]:
    """Return the few saved facts that are most similar to a new text, best first."""
    ended, may_match = catalog.tables.ended_keys(day), partial(is_eligible, catalog, is_fact)
    terms, normalised = analyse(without_appendix(text)).split(), normalise(text)
    counts = {term: catalog.text_index.count(term) for term in islice(dict.fromkeys(terms), _COUNTED_TERMS)}
    near = _best_matches(catalog, counts, ended, may_match)
    # Pairs of characters are left out: they depend on spacing, which may differ in a copy.
    needed = {term: count for term, count in counts.items() if term.isascii() or len(term) == 1}
    possible_copies = _with_all_terms(catalog, needed, ended)
    new = Page(title or "", text if near else "", expires=expires)
    wanted = [significant_terms(sentence.text) for sentence in new.sentences[:_MAX_SENTENCES]]
    found, near_rows = [], []
    for row, saved in catalog.tables.with_terms(near | possible_copies):
        is_near = row.key in near and _may_state_any(row.below_header(saved.body), wanted)
        may_be_copy = row.key in possible_copies and may_match(row)
        if may_be_copy and normalised in map(normalise, fact_variants(row, catalog.text_of(row) or "")):
            found.append(SimilarFact(row, *SAME))
        elif is_near:
            near_rows.append(row)
    if pages := list(saved_pages(catalog, near_rows)):
        found += _compare_pages(new, pages, _matcher(catalog, counts), None if found else load_model)
    return sorted(found, key=lambda similar: (similar.kind != "same", -similar.score, similar.row.id))[:_MAX_RESULTS]


def _matcher(catalog: Searchable, counts: dict[str, int]) -> Matcher:
    """Return a matcher that takes the number of notes with a term for the number of sentences."""
    totals, synonyms = catalog.tables.totals(), lexicon().synonyms
    by_sense = {synonyms.get(term, term): count + 1 for term, count in counts.items()}
    return Matcher(lambda term: by_sense.get(term, 1), max(totals.notes, totals.length // _SENTENCE_LENGTH), MIN_SCORE)


def _compare_pages(
    new: Page, pages: Sequence[Page], matcher: Matcher, load_model: ModelLoader | None
) -> Iterator[SimilarFact]:
    pairs = [pair for page in pages for pair in _closest_sentences(new, page)]
    matches = [match for pair in pairs if (match := matcher.match(*pair))]
    if load_model:
        settled = {match.newer for match in matches}
        unsettled = (pair for pair in pairs if pair[0] not in settled and is_worth_embedding(pair[0].sentence.text))
        doubtful = (pair for pair in unsettled if matcher.match(*pair, _HIGH_COSINE))
        matches += _matches_by_meaning(list(islice(doubtful, _MAX_DOUBTS)), matcher, load_model)
    for page in pages:
        best = next(worth_reporting(match for match in matches if match.older.page is page), None)
        if best and page.row:
            kind: Kind = "update" if best.kind == "update" else "repeat"
            yield SimilarFact(
                page.row, kind, best.score, best.evidence, None if best.is_about_whole_notes else best.older
            )


def _closest_sentences(new: Page, saved: Page) -> Iterator[tuple[Statement, Statement]]:
    """Yield each new sentence with the saved ones that share most terms. Of those that were copied, one is enough."""
    theirs = {statement: statement.terms for statement in saved.statements}
    copied = [statement for statement in new.statements if statement.sentence.text in saved.texts]
    changed = (statement for statement in new.statements if statement.sentence.text not in saved.texts)
    for ours in (*copied[:1], *islice(changed, _MAX_SENTENCES)):
        terms = ours.terms
        shares = {other: len(terms & own) / len(terms | own) for other, own in theirs.items() if terms & own}
        yield from ((ours, other) for other in nlargest(_PARTNERS, shares, key=shares.__getitem__))


def _matches_by_meaning(
    pairs: Sequence[tuple[Statement, Statement]], matcher: Matcher, load_model: ModelLoader
) -> Iterator[Match]:
    model = load_model() if pairs else None
    for ours, theirs in pairs:
        if model and model.can_read(ours.text_to_embed):
            cosine = float(model.embed(ours.text_to_embed) @ model.embed(theirs.text_to_embed))
            if match := matcher.match(ours, theirs, cosine):
                yield match


def _best_matches(
    catalog: Searchable, counts: dict[str, int], ended: Collection[int], may_match: Callable[[Row], bool]
) -> set[int]:
    """Return the keys of the facts that best match these terms. `counts` gives the number of notes with each term."""
    index = catalog.text_index
    known = sorted((term for term in counts if counts[term] and not is_stop_word(term)), key=counts.__getitem__)
    weights = {term: rarity(counts[term], index.size()) for term in known[:_QUERY_TERMS]}
    # Some hits may not be facts, so more are fetched than are needed.
    rows = map(catalog.tables.row, index.search(weights, 5 * _SEARCH_CANDIDATES, None, ended) if weights else ())
    return set(islice((row.key for row in rows if row and may_match(row)), _SEARCH_CANDIDATES))


def _with_all_terms(catalog: Searchable, counts: dict[str, int], ended: Collection[int]) -> set[int]:
    """Return a set of keys that includes every note with all these terms.

    A ranked search would not do, since it could miss an exact copy among many similar notes.
    """
    if not counts:
        return {row.key for row, _ in catalog.tables.rows_with_stamps()}.difference(ended)
    keys = None
    for term in sorted(counts, key=counts.__getitem__):
        keys = catalog.text_index.search({term: 1}, counts[term], keys, ended) if counts[term] else []
        if not keys:
            break
    return set(keys or ())


def _may_state_any(body: str, sentences: Sequence[set[str]]) -> bool:
    """Return whether a note's terms suggest that it has one of the sentences, so that it is worth reading."""
    if body.count(" ") <= _MAX_FACT_TERMS:
        own = set(body.split())
        return any(len(own & terms) >= _MIN_FACT_OVERLAP * min(len(own), len(terms)) for terms in sentences)
    # A sentence may be wrapped, so each two lines are taken together.
    passages = [set(f"{first} {second}".split()) for first, second in pairwise(f"{body}\n".split("\n"))]
    return any(len(passage & terms) >= _MIN_OVERLAP * len(terms) for terms in sentences for passage in passages)


def is_eligible(catalog: Searchable, is_fact: Callable[[Row], bool], row: Row) -> bool:
    return not (row.is_minor or row.is_attachment) and row.store in catalog.sources and is_fact(row)
