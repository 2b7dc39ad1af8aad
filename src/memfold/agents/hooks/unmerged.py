"""Keeping the text of an unfinished git merge from the agent, since neither side of it is settled memory."""

from collections.abc import Iterable
from contextlib import suppress

from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.markdown.conflicts import conflict_blocks
from memfold.markdown.text import readable_text
from memfold.storage.scope import Scope


def conflicted(scope: Scope, paths: Iterable[str]) -> list[str]:
    """Return those of the files that hold a conflict."""
    found = []
    for path in paths:
        with suppress(MemfoldError, OSError):  # an unreadable file is not injected either
            if conflict_blocks(readable_text(scope.read(path) or b"")):
                found.append(path)
    return found


def disputed_labels(catalog: Catalog, row: Row) -> str:
    """Return the conflicting text of the store's indexes, from which a note's title or description may have come."""
    indexes = catalog.tables.index_texts(row.store).values()
    return "".join(text[start:end] for text in indexes for start, end in conflict_blocks(text))
