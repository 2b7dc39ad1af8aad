"""Compare two notes by their sentences, and tell a real repeat or update from the likeness of pages on two subjects."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, cached_property
from math import fsum, log
from typing import NamedTuple

from memfold.catalog.catalog import Searchable
from memfold.catalog.tables import Row
from memfold.catalog.terms import analyse
from memfold.markdown.conflicts import conflict_blocks, without_conflicts
from memfold.markdown.names import stem_of
from memfold.markdown.text import one_line
from memfold.search.query import is_stop_word
from memfold.search.repeats.candidates import MIN_SENTENCES
from memfold.search.repeats.claims import lexicon, parse_claim, with_iso_dates
from memfold.search.repeats.comparison import Kind, TitledText, compare, senses_in
from memfold.search.repeats.same_text import fact_variants
from memfold.search.repeats.sentences import LABEL, Sentence, sentences_of

# A note with more sentences than this is a document, and not a single fact.
_MAX_FACT_SENTENCES = 3
# Documents have many sentences that are alike by chance, so two of them need a higher score and more rare words.
_STRICTER_FOR_DOCUMENTS, _MIN_RARITY = {"same": 0, "repeat": 0.04, "update": 0.12}, 2.9
# Two documents come from one template if they have this share of their headings or sentences in common.
TEMPLATE_SHARE, _COPY_SHARE = 0.5, 0.7
# Two sentences are parsed only if they are short, share enough of their rarer terms, or have a high enough cosine.
_FEW_TERMS = 5
_MIN_OVERLAP, _MIN_OVERLAP_BY_WORDS, _MIN_COSINE = 0.35, 0.45, 0.6
# From this score or cosine on, few shared words are enough.
_CLEAR_SCORE, _CLEAR_COSINE = 0.95, 0.82
# Two single facts that each have this many terms of their own need a higher score.
_MIN_OWN_TERMS, _STRICTER_IF_OWN = 2, 0.14
# A sentence is off the topic of its section if less than this share of its terms is in the rest.
_MIN_ON_TOPIC = 0.2
_MIN_WORDS_TO_EMBED_ALONE = 6
# A term is rare if at most this share of a store's sentences has it.
_RARE_SHARE = 0.01

_REFERS_TO_PAGE = re.compile(
    r"^(?:It|Its|They|Their|This|These|That|Those|He|She|His|Her|Each row|The following|[A-Z][a-z]+s (?:an?|the))\b"
    r"|^[它该此本]|\b(?:this|these|[Tt]he (?:table|document|page|file|script|data) (?:is|has|contains))\b"
)
_DIGIT, _NUMBER_JOINER = re.compile(r"\d"), re.compile(r"(?<=\d)[-.,:/](?=\d)")
# An option is left out, since a sentence that gives its job to another option contradicts it.
_CODE_NAME = re.compile(r"`(\w[^`\s]*)")
_BLOCK_START = re.compile(r"\n(?:\n|(?= *[-*|] ))")
_HEADING = re.compile(r"^#+ +(.*\S)", re.MULTILINE)
# A block that only runs a query, as in Obsidian, states nothing.
_CODE_BLOCK = re.compile(r"^ *(```|~~~)(?:(?:base|dataview|query)\b.*?|(.*?))^ *\1", re.MULTILINE | re.DOTALL)


class Page:
    """A note or an entry as sentences. `row` is None for a text that is not saved yet."""

    def __init__(
        self, title: str, body: str, row: Row | None = None, header: str = "", *, expires: bool = False
    ) -> None:
        self.title, self.body, self.row, self.header = title, body, row, header
        self.expires = expires or bool(row and row.valid_until)
        self.sentences = sentences_of(body)

    @classmethod
    def saved(cls, row: Row, text: str) -> "Page":
        if row.part:
            return cls(row.title, "".join(fact_variants(row, text)[-1:]), row)
        body = row.below_header(text)
        return cls(row.title, body, row, text.removesuffix(body))

    @property
    def statements(self) -> list["Statement"]:
        return [Statement(self, sentence) for sentence in self.sentences]

    @cached_property
    def is_document(self) -> bool:
        """Whether it describes the subject that its title names. A single fact's title only sums up its text."""
        return len(self.sentences) > _MAX_FACT_SENTENCES or bool(self.code or self.headings - {"Citations"})

    @cached_property
    def texts(self) -> dict[str, None]:
        """The distinct sentences, in order."""
        return dict.fromkeys(sentence.text for sentence in self.sentences)

    @cached_property
    def headings(self) -> set[str]:
        return set(_HEADING.findall(self.body)) - {self.title}

    @cached_property
    def code(self) -> set[str]:
        return {code.replace("\r", "").strip() for _, code in _CODE_BLOCK.findall(self.body)} - {""}

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_in(self.body)

    def has_other_subject_than(self, other: "Page") -> bool:
        """Return whether each page has a word of its title in its text, which the other lacks."""
        return all(terms_in(one.title) & one.terms - two.terms for one, two in ((self, other), (other, self)))

    def section_at(self, line: int) -> str:
        """Return the text between the headings before and after a line of the body."""
        return self._between(_HEADING, line)

    def paragraph_at(self, line: int) -> str:
        return self._between(_BLOCK_START, line)

    def _between(self, boundary: re.Pattern[str], line: int) -> str:
        *before, after = self.body.replace("\r", "").split("\n", line)
        return boundary.split("\n".join([*before, ""]))[-1] + boundary.split(after, maxsplit=1)[0]


class Statement(NamedTuple):
    """A sentence in its note."""

    page: Page
    sentence: Sentence

    @property
    def line(self) -> int:
        """Its line in the file, counted from 1."""
        row = self.page.row
        return self.sentence.line + 1 + (row.first_line + row.body_line if row else 0)

    @property
    def heading(self) -> str:
        """The nearest heading or lead-in above it, unless that is the note's title."""
        return self.sentence.context.removeprefix(self.page.title).rpartition(". ")[2]

    @property
    def titled(self) -> TitledText:
        return TitledText(self.sentence.text, f"{self.page.title}. {self.sentence.context}")

    @property
    def terms(self) -> frozenset[str]:
        return terms_in(self.sentence.text)

    @property
    def text_to_embed(self) -> str:
        text = self.sentence.text
        is_fragment = text.count(" ") + 1 < _MIN_WORDS_TO_EMBED_ALONE or _REFERS_TO_PAGE.match(text)
        return f"{self.page.title}: {text}" if is_fragment and self.page.is_document else text

    @property
    def relies_on_title(self) -> bool:
        """Whether it leaves its subject to the document, as "Owner: Ana", "It is blue" and "The port is 80" do."""
        text = self.sentence.text
        if not self.page.is_document and len(self.page.sentences) < _MAX_FACT_SENTENCES:
            return False
        if LABEL.match(text) or _REFERS_TO_PAGE.search(text):
            return True
        if subject := parse_claim(text).subject:
            return subject <= lexicon().attribute_senses
        return self.sentence.is_item and not text.endswith((".", "。"))


class Match(NamedTuple):
    """Two sentences of which one repeats or contradicts the other. "Here" in `evidence` is the newer."""

    kind: Kind
    score: float
    evidence: str
    newer: Statement
    older: Statement
    # Whether everything in that note is repeated or updated in the other.
    covers_newer: bool = False
    covers_older: bool = False
    # Whether the older note says nothing else that may still be true.
    replaces_older: bool = False

    @property
    def is_about_whole_notes(self) -> bool:
        """Whether the newer note can supersede the older, or be merged with it, without harm to their other facts."""
        newer, older = self.newer.page, self.older.page
        if self.kind == "update":
            return self.replaces_older
        shorter, longer = sorted((len(newer.sentences), len(older.sentences)))
        are_alike = (self.covers_newer or self.covers_older) and 2 * shorter >= longer
        return are_alike or not (newer.is_document or older.is_document)


class Matcher:
    """Compares sentences of one store, in which `count` gives the number of sentences with a term, out of `total`."""

    def __init__(self, count: Callable[[str], int], total: int, min_score: float) -> None:
        self.min_score = min_score
        self._rarity = cache(lambda term: _rarity_of(count(term), total))

    def match(self, newer: Statement, older: Statement, cosine: float | None = None) -> Match | None:
        ours, theirs = newer.terms, older.terms
        if not self.are_worth_parsing(ours, theirs, cosine):
            return None
        shared = ours & theirs
        rarity = fsum(map(self._rarity, shared)) / len(shared) if shared else 1
        verdict = compare(newer.titled, older.titled, cosine=cosine, rarity=rarity, min_score=self.min_score)
        are_documents = newer.page.is_document and older.page.is_document
        if not verdict or verdict.score < self.min_score + _STRICTER_FOR_DOCUMENTS[verdict.kind] * are_documents:
            return None
        is_real = _is_copy(newer.page, older.page) or (
            _have_one_subject(newer, older)
            and _agree_on_row(newer, older)
            and self._share_enough(newer, older, verdict.score >= _CLEAR_SCORE or (cosine or 0) >= _CLEAR_COSINE)
            and not (verdict.kind == "update" and _is_exception(newer, older))
            and (verdict.kind == "update" or not _is_repeated_on_purpose(newer, older))
            and not (verdict.kind == "repeat" and self._are_two_facts(newer, older, verdict.score))
        )
        return Match(*verdict, newer, older) if is_real else None

    def are_worth_parsing(self, ours: Set[str], theirs: Set[str], cosine: float | None) -> bool:
        """Most pairs can be dismissed by their terms, which is far quicker than parsing them."""
        if max(len(ours), len(theirs)) <= _FEW_TERMS or (cosine or 0) >= _MIN_COSINE:
            return True
        shared, *totals = (sum(map(self._rarity, terms)) for terms in (ours & theirs, ours, theirs))
        return shared >= (_MIN_OVERLAP if cosine else _MIN_OVERLAP_BY_WORDS) * min(totals)

    def _are_two_facts(self, first: Statement, second: Statement, score: float) -> bool:
        """Return whether two single facts are only on one topic, since each says something that the other lacks."""
        if first.page.is_document or second.page.is_document:
            return False
        ours, theirs = first.terms, second.terms
        own = min(len(ours - theirs), len(theirs - ours))
        return own >= _MIN_OWN_TERMS and score < self.min_score + _STRICTER_IF_OWN

    def _share_enough(self, first: Statement, second: Statement, are_very_close: bool) -> bool:
        """Return whether two sentences have more in common than a document's topic. Two numbers need little else."""
        documents = [one.page for one in (first, second) if one.page.is_document]
        if not documents or all(_DIGIT.search(one.sentence.text) for one in (first, second)):
            return True
        ours, theirs = first.terms, second.terms
        beyond_title = [len(ours & theirs - terms_in(page.title)) for page in documents]
        if are_very_close and min(beyond_title):
            return True
        in_context = ours & (theirs | terms_in(second.titled.title)) | theirs & terms_in(first.titled.title)
        return max(beyond_title) > 1 and (len(documents) == 1 or sum(map(self._rarity, in_context)) >= _MIN_RARITY)


def _rarity_of(count: int, total: int) -> float:
    """Return 1 for a term that few of `total` sentences have, falling to 0 for one that every sentence has."""
    share = max(count, 1) / max(total, MIN_SENTENCES)
    return min(max(log(share) / log(_RARE_SHARE), 0), 1)


def terms_in(text: str) -> frozenset[str]:
    """Return a text's significant terms, with one term for all of a word's synonyms."""
    synonyms = lexicon().synonyms
    # A date or a version would otherwise give so many terms that they outweigh the words.
    text = _NUMBER_JOINER.sub("", with_iso_dates(text)) if _DIGIT.search(text) else text
    return frozenset(synonyms.get(term, term) for term in analyse(text).split() if not is_stop_word(term))


def saved_pages(catalog: Searchable, rows: Iterable[Row]) -> Iterator[Page]:
    """Read the notes and entries, apart from those with an unfinished git merge, where neither side is a fact yet."""
    files: dict[tuple[int, str], tuple[list[str], list[str]]] = {}
    for row in rows:
        if row.part:
            if (file := (row.store, row.path)) not in files:
                whole = catalog.text_of(row._replace(part=None)) or ""
                files[file] = whole.split("\n"), without_conflicts(whole, keep_numbering=True).split("\n")
            span = slice(row.first_line, row.first_line + row.line_count)
            written, settled = (lines[span] for lines in files[file])
            if written == settled:
                yield Page.saved(row, "\n".join(written))
        elif not conflict_blocks(text := catalog.text_of(row) or ""):
            yield Page.saved(row, text)


def common_share(first: Iterable[str], second: Iterable[str]) -> float:
    ours, theirs = set(first), set(second)
    return len(ours & theirs) / max(len(ours), len(theirs), 1)


def _are_parallel(first: Page, second: Page) -> bool:
    """Return whether two documents seem to come from one template."""
    if not (first.is_document and second.is_document):
        return False
    return max(common_share(first.headings, second.headings), common_share(first.texts, second.texts)) >= TEMPLATE_SHARE


def _is_copy(first: Page, second: Page) -> bool:
    """Return whether two pages are mostly the same text, on one subject."""
    return common_share(first.texts, second.texts) >= _COPY_SHARE and not first.has_other_subject_than(second)


def _have_one_subject(first: Statement, second: Statement) -> bool:
    """Return whether two similar sentences are about the same thing, given the titles of their notes."""
    ours, theirs = senses_in(first.page.title), senses_in(second.page.title)
    if ours == theirs:
        return True
    if first.relies_on_title and second.relies_on_title:
        return False
    are_parallel = _are_parallel(first.page, second.page)

    def keeps_to_its_page(one: Statement, other: Statement, title: Set[str]) -> bool:
        mentioned = title & senses_in(one.sentence.text)
        if are_parallel:
            return one.relies_on_title or bool(mentioned)
        elsewhere = senses_in(other.sentence.text)
        return (
            title.isdisjoint(elsewhere) if one.relies_on_title else one.page.is_document and bool(mentioned - elsewhere)
        )

    return not (keeps_to_its_page(first, second, ours - theirs) and keeps_to_its_page(second, first, theirs - ours))


def _agree_on_row(first: Statement, second: Statement) -> bool:
    """Return whether each sentence is about what the first cell of the other's table row names."""
    if first.sentence.row_key and second.sentence.row_key:
        return terms_in(first.sentence.row_key) == terms_in(second.sentence.row_key)
    row, other = (first, second) if first.sentence.row_key else (second, first)
    name = _CODE_NAME.match(row.sentence.row_key)
    if not (name and other.page.is_document):
        return True
    return name[1].lower() in f"{other.page.title} {other.sentence.text}".lower()


def _is_exception(first: Statement, second: Statement) -> bool:
    """Return whether one of two documents speaks of a case that the other does not, so that both can be right."""
    if not (first.page.is_document and second.page.is_document):
        return False
    ours, theirs = parse_claim(first.sentence.text), parse_claim(second.sentence.text)
    return any(
        len(one.conditions - other.words.keys()) > max(len(one.conditions) / 2, 1)
        for one, other in ((ours, theirs), (theirs, ours))
    )


def _is_repeated_on_purpose(first: Statement, second: Statement) -> bool:
    """Return whether a sentence cites a source or the other's note, or is in a template or a table of options."""
    sides = (first, second.page), (second, first.page)
    if any(_links_to(one.page.paragraph_at(one.sentence.line), other) for one, other in sides):
        return True
    if not (first.page.is_document and second.page.is_document):
        return False
    is_in_same_place = first.heading == second.heading and _are_parallel(first.page, second.page)
    if is_in_same_place and first.sentence.text == second.sentence.text:
        return True
    return not (_was_appended(first) or _was_appended(second)) and (
        is_in_same_place
        or any("[^" in one.sentence.written for one, _ in sides)
        or any(one.sentence.row_key.startswith("`-") for one, _ in sides)
        or any(_links_to(one.page.section_at(one.sentence.line), other) for one, other in sides)
        or all(_links_to(one.page.header + one.page.body, other) for one, other in sides)
    )


def _was_appended(statement: Statement) -> bool:
    """Return whether a sentence was added at the end of a section, or to one that is about something else."""
    written = statement.sentence.written
    section = statement.page.section_at(statement.sentence.line).strip()
    before, _, last = section.rpartition("\n\n")
    around = terms_in(f"{statement.titled.title} {one_line(section).replace(written, '')}")
    is_off_topic = len(statement.terms & around) < _MIN_ON_TOPIC * len(statement.terms) and len(section) > 2 * len(
        written
    )
    return (
        "[" not in written
        and not statement.sentence.is_item
        and (is_off_topic or (bool(before) and one_line(last) == written))
    )


def _links_to(text: str, page: Page) -> bool:
    name = page.row and re.escape(stem_of(page.row.path)).replace(r"\ ", "(?: |%20)")
    return bool(name and re.search(rf"(?<![\w-]){name}(?:\.md|\]\]|[|#][^\[\n]*\]\])", text, re.IGNORECASE))
