"""Find the sentences in a store that repeat or contradict one in another note, without comparing every pair."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from sys import intern
from typing import TYPE_CHECKING

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Row, local_day
from memfold.markdown.dates import utc_stamp
from memfold.search.repeats.candidates import pairs_sharing_terms
from memfold.search.repeats.comparison import SAME, TitledText, titles_name_two_subjects
from memfold.search.repeats.pages import Match, Matcher, Page, Statement, saved_pages, terms_in
from memfold.search.repeats.reporting import worth_reporting
from memfold.search.repeats.same_text import normalise
from memfold.search.repeats.sentences import Sentence
from memfold.search.repeats.similar import is_eligible

if TYPE_CHECKING:
    from memfold.search.meaning.sentence_vectors import SentenceVectors

# Higher than for one new fact, since a review compares many more pairs and so risks more false matches.
_MIN_SCORE = 0.64
# A sentence with more versions than this is a filled-in template, and not a fact that changed.
_MAX_VERSIONS = 6
# A sentence that more documents than this have word for word is part of their template.
_MAX_HOLDERS = 2
# A list item, or a sentence with fewer terms than this, is also looked up by the title of its document.
_FEW_TERMS = 6


def similar_pairs(
    catalog: Searchable, day: str, is_fact: Callable[[Row], bool], vectors: "SentenceVectors | None"
) -> list[Match]:
    """Return the matches, best first. Each sentence is paired with at most one older one."""
    ended = set(catalog.tables.ended_keys(day))
    rows = [row for row, _ in catalog.tables.rows_with_stamps() if row.key not in ended]
    rows = sorted((row for row in rows if is_eligible(catalog, is_fact, row)), key=lambda row: _age(catalog, row))
    originals, copies = _set_copies_aside(saved_pages(catalog, rows))
    by_notes: defaultdict[tuple[Page, Page], list[Match]] = defaultdict(list)
    for match in _matches(catalog, originals, vectors):
        by_notes[match.newer.page, match.older.page].append(match)
    matches = sorted(chain.from_iterable(map(worth_reporting, by_notes.values())), key=lambda match: -match.score)
    best: dict[Statement, Match] = {}
    for match in _without_series(matches):
        best.setdefault(match.newer, match)
    return [*copies, *best.values()]


def _age(catalog: Searchable, row: Row) -> tuple[str, str, int, str, int]:
    """Return a key that sorts facts from oldest to newest. A file's time stands in for a missing time of day."""
    modified = 0
    with suppress(OSError):
        modified = os.stat(f"{catalog.sources[row.store].scope.root}/{row.path}").st_mtime_ns
    time = row.date if row.date.endswith("Z") else utc_stamp(datetime.fromtimestamp(max(modified, 0) // 10**9, UTC))
    return local_day(row.date), time, modified, row.path, row.first_line


def _set_copies_aside(pages: Iterable[Page]) -> tuple[list[Page], list[Match]]:
    """Return the pages that are not a copy of an earlier one, and a match for each that is."""
    originals, copies = [], []
    first_with: dict[int, Page] = {}
    for page in (page for page in pages if page.sentences or page.code):
        wording = " ".join(sentence.text for sentence in page.sentences).lower().rstrip(".。")
        first = first_with.setdefault(hash(wording or frozenset(page.code)), page)
        if first is not page and _is_same_page(page, first):
            copies.append(Match(*SAME, _opening(page), _opening(first), covers_newer=True, covers_older=True))
        else:
            originals.append(page)
    return originals, copies


def _is_same_page(first: Page, second: Page) -> bool:
    ours, theirs = (TitledText(" ".join(page.texts), page.title) for page in (first, second))
    are_distinct = titles_name_two_subjects(ours, theirs) or (
        first.is_document and first.has_other_subject_than(second)
    )
    return normalise(ours.text) == normalise(theirs.text) and first.code == second.code and not are_distinct


def _opening(page: Page) -> Statement:
    """Return a page's first sentence or, if it has only code, that."""
    code = "" if page.sentences else min(page.code)
    return Statement(page, page.sentences[0] if page.sentences else Sentence(0, code, code, "", is_item=False))


def _matches(catalog: Searchable, pages: Sequence[Page], vectors: "SentenceVectors | None") -> Iterator[Match]:
    statements = [statement for page in pages for statement in page.statements]
    notes = [number for number, page in enumerate(pages) for _ in page.sentences]
    own_terms, terms = [], []
    for page in pages:
        subject = terms_in(page.title) if page.is_document else frozenset()
        for sentence in page.sentences:
            # Without `intern`, each sentence would hold its own copy of each term.
            own_terms.append(own := tuple(map(intern, terms_in(sentence.text))))
            terms.append(tuple(subject.union(own)) if subject and (sentence.is_item or len(own) < _FEW_TERMS) else own)
    pairs = _newer_first(pair for _, *pair in sorted(pairs_sharing_terms(terms, notes), reverse=True))
    texts = [statement.text_to_embed for statement in statements] if vectors else []
    if vectors:
        # The sentences that already have a candidate go first, in case not all can be embedded.
        queue = dict.fromkeys(chain(chain.from_iterable(pairs), range(len(texts))))
        for part in catalog.parts:
            own_rows = (at for at in queue if (row := statements[at].page.row) and row.store in part.sources)
            vectors.load(part, dict.fromkeys(texts[at] for at in own_rows))
        pairs |= _newer_first(vectors.nearest_pairs(texts, notes))
    holders = Counter(text for page in pages if page.is_document for text in page.texts)
    matcher = Matcher(Counter(chain.from_iterable(own_terms)).__getitem__, len(statements), _MIN_SCORE)
    for newer, older in pairs:
        ours, theirs = statements[newer], statements[older]
        is_template = ours.sentence.text == theirs.sentence.text and holders[ours.sentence.text] > _MAX_HOLDERS
        cosine = vectors.cosine(texts[newer], texts[older]) if vectors else None
        # `match` asks this too, but would first have to work out the terms again.
        may_match = matcher.are_worth_parsing(set(own_terms[newer]), set(own_terms[older]), cosine)
        if may_match and not is_template and (match := matcher.match(ours, theirs, cosine)):
            yield match


def _newer_first(pairs: Iterable[Sequence[int]]) -> dict[tuple[int, int], None]:
    return dict.fromkeys((max(pair), min(pair)) for pair in pairs)


def _without_series(matches: Sequence[Match]) -> Iterator[Match]:
    """Drop the versions of a sentence that has too many."""
    versions: dict[Statement, set[Statement]] = {}
    for match in (match for match in matches if match.kind == "update"):
        fewer, more = sorted((versions.setdefault(one, {one}) for one in (match.newer, match.older)), key=len)
        if fewer is not more:
            more |= fewer
            versions |= dict.fromkeys(fewer, more)
    return (match for match in matches if match.kind != "update" or len(versions[match.newer]) <= _MAX_VERSIONS)
