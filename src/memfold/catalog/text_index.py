"""The full-text index, which finds the candidates for a search: its interface, and the local Tantivy implementation.

Text is analysed before it reaches the index and ranked afterwards, so both steps are the same with any engine.
"""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

import tantivy
from tantivy import Occur, Query

from memfold.catalog.tables import Tables, Terms
from memfold.storage.disk import BUSY_ON_WINDOWS, retry_while_busy

NAMES_BOOST = 1.5
# A term is common if this many notes have it.
_COMMON = 100
# Each commit adds a segment. At eight, Tantivy merges all those under about 17,000 notes, which takes seconds, and its
# Python binding has no setting for that. So the notes of small commits are marked as recent, and are written again
# together once they fill a few segments. Tantivy drops the segments that this empties.
_MAX_RECENT_SEGMENTS = 4
_MAX_RECENT_NOTES, _MAX_RECENT_CHARACTERS = 200, 400_000


class DamagedError(Exception):
    """Part of a catalog cannot be read. The catalog is a cache, so the remedy is to rebuild it."""


class TextReader(Protocol):
    def size(self) -> int:
        """Return the number of notes in the index."""

    def count(self, term: str) -> int:
        """Return the number of notes that contain `term`."""

    def completions(self, prefix: str, limit: int) -> list[str]:
        """Return up to `limit` indexed terms that start with `prefix`."""

    def search(
        self, weights: Mapping[str, float], limit: int, only: Collection[int] | None, never: Collection[int]
    ) -> list[int]:
        """Return the keys of the best notes with any of these terms. `only` and `never` restrict the keys."""


class TextIndex(TextReader, Protocol):
    def reload(self) -> None:
        """Pick up what other processes have committed."""

    def update(self, notes: Iterable[tuple[int, Terms | None]], *, clear: bool = False) -> None:
        """Replace each note, or delete it if its terms are None, in one commit. The caller holds the catalog's lock."""


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # Tantivy reports a bad file as a ValueError or, from deeper down, as a Rust panic.
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise _classify(error) from error
        raise


def _classify(error: BaseException) -> Exception:
    """Return `PermissionError` if a file was busy, and otherwise `DamagedError`.

    On Windows, another process that only reads a file can make a commit fail, and rebuilding would not help.
    """
    message = str(error).partition("\n")[0]
    code = re.search(r"(?:os error|Os \{ code:) (\d+)", message) if sys.platform == "win32" else None
    return PermissionError(message) if code and int(code[1]) in BUSY_ON_WINDOWS else DamagedError(message)


class SharedIndex(TextIndex, Protocol):
    """A text index in a search engine, which several replicas of a store share."""

    def prepare(self, tables: Tables) -> None:
        """Add the tables that this index needs to a new catalog."""

    def attach(self, tables: Tables) -> None:
        """Use these tables from now on."""

    def begin(self, *, for_writing: bool) -> None:
        """Start a command. A write must not fail because the engine is down."""

    def publish(self) -> None:
        """Send what this process wrote, so that other replicas find it at once."""

    def rebuild(self) -> None:
        """Delete the index and fill it again."""

    def erase(self) -> None:
        """Erase the index after a purge."""

    def erase_outdated(self) -> None:
        """Erase the index if it predates another replica's purge."""


# Its arguments are a function that refreshes the catalog, and one that returns the path of its purge marker.
SharedIndexMaker = Callable[[Callable[[], None], Callable[[], Path]], SharedIndex]


class TantivyIndex:
    def __init__(self, folder: Path, tables: Tables, *, create: bool = False) -> None:
        builder = tantivy.SchemaBuilder().add_integer_field("key", indexed=True, fast=True)
        builder.add_boolean_field("recent", indexed=True)
        for field in ("names", "text"):
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        self._schema, self._folder, self._tables = builder.build(), folder, tables
        retry_while_busy(lambda: self._open(create=create), folder)

    def _open(self, *, create: bool) -> None:
        folder = str(self._folder)
        with _translate_errors():
            self._index = tantivy.Index(self._schema, folder) if create else tantivy.Index.open(folder)
            self._index.config_reader("manual")
            self._start_searcher()

    def reload(self) -> None:
        retry_while_busy(self._reload, self._folder)

    def _reload(self) -> None:
        with _translate_errors():
            self._index.reload()
            self._start_searcher()

    def _start_searcher(self) -> None:
        self._searcher = self._index.searcher()
        # The note counts of common terms, which take longest to count and are asked for most often.
        self._counts: dict[str, int] = {}

    def size(self) -> int:
        return self._searcher.num_docs

    def _term_query(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, "freq")

    def count(self, term: str) -> int:
        if count := self._counts.get(term):
            return count
        with _translate_errors():
            # `doc_freq` is fast but includes deleted notes, so it can only rule a term out.
            if not self._searcher.doc_freq("text", term):
                return 0
            count = int(self._searcher.search(self._term_query("text", term), 1).count)  # type: ignore[attr-defined]
        if count >= _COMMON:
            self._counts[term] = count
        return count

    def completions(self, prefix: str, limit: int) -> list[str]:
        with _translate_errors():
            return [term for term, _ in self._searcher.terms_with_prefix("text", prefix, limit=limit)]

    def search(
        self, weights: Mapping[str, float], limit: int, only: Collection[int] | None, never: Collection[int]
    ) -> list[int]:
        query = Query.boolean_query(
            [
                (Occur.Should, Query.boost_query(self._term_query(field, term), weight * boost))
                for term, weight in weights.items()
                for field, boost in (("text", 1.0), ("names", NAMES_BOOST))
            ]
        )
        if only is not None:
            query = query.and_must_match(Query.const_score_query(self._keys_query(only), 0))
        if never:
            query = query.and_must_not_match(self._keys_query(never))
        with _translate_errors():
            hits = self._searcher.search(query, max(1, min(limit, self.size())), count=False).hits
            keys = self._searcher.fast_field_values("key", [address for _, address in hits])
        return [int(key) for key in keys if key is not None]

    def _keys_query(self, keys: Collection[int]) -> Query:
        return Query.term_set_query(self._schema, "key", list(keys))

    def update(self, notes: Iterable[tuple[int, Terms | None]], *, clear: bool = False) -> None:
        rest = iter(notes)
        first = dict(islice(rest, _MAX_RECENT_NOTES + 1))
        if not clear and _are_few(first):  # `notes` has then ended, so the tables have this commit's rows
            first = self._recent_notes_to_rewrite() | first
        self._write(chain(first.items(), rest), clear=clear, are_recent=_are_few(first))

    def _recent_notes_to_rewrite(self) -> dict[int, Terms | None]:
        query, limit = Query.term_query(self._schema, "recent", True), _MAX_RECENT_SEGMENTS * _MAX_RECENT_NOTES
        with _translate_errors():
            addresses = [address for _, address in self._searcher.search(query, limit, count=False).hits]
            if len({address.segment_ord for address in addresses}) < _MAX_RECENT_SEGMENTS:
                return {}
            keys = [int(key) for key in self._searcher.fast_field_values("key", addresses) if key is not None]
        return {row.key: terms for row, terms in self._tables.with_terms(keys)}

    def _write(self, notes: Iterable[tuple[int, Terms | None]], *, clear: bool, are_recent: bool) -> None:
        # The writer is opened for each update, because Tantivy refuses a second writer while one is open.
        with _translate_errors():
            writer = self._index.writer(64_000_000, 1)
        try:
            if clear:
                writer.delete_all_documents()
            for key, terms in notes:
                with _translate_errors():
                    if self.size() and not clear:
                        writer.delete_documents_by_term("key", key)
                    if terms:
                        document = tantivy.Document(names=terms.names, text="".join(terms))
                        document.add_integer("key", key)
                        if are_recent:
                            document.add_boolean("recent", True)
                        writer.add_document(document)
            with _translate_errors():
                writer.commit()
        finally:
            with _translate_errors():
                writer.wait_merging_threads()
        self.reload()


def _are_few(notes: Mapping[int, Terms | None]) -> bool:
    length = sum(len(field) for terms in notes.values() for field in terms or ())
    return len(notes) <= _MAX_RECENT_NOTES and length <= _MAX_RECENT_CHARACTERS
