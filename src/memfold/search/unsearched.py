"""Look for a query's words in a few files that the catalog leaves out, so that a miss is not silent."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from memfold.catalog.terms import analyse
from memfold.markdown.text import readable_text
from memfold.search.query import is_stop_word
from memfold.storage.disk import first_bytes

_MAX_FILES, _MAX_BYTES = 200, 20_000
# The share of a query's terms that a file must have.
_MIN_SHARE = 0.75


def matching_files(query: str, root: Path, paths: Iterable[str]) -> list[str]:
    wanted = {term for term in analyse(query).split() if not is_stop_word(term)}

    def matches(path: str) -> bool:
        found = wanted.intersection(analyse(readable_text(first_bytes(root / path, _MAX_BYTES))).split())
        return bool(found) and len(found) >= _MIN_SHARE * len(wanted)

    return list(filter(matches, islice(paths, _MAX_FILES)))
