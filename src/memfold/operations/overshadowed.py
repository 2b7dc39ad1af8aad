"""Project memory in a checkout comes before the user's own memory of that project, which must not seem lost."""

from contextlib import closing, suppress
from dataclasses import dataclass

from memfold.catalog.relevance import bearing_on
from memfold.errors import MemfoldError
from memfold.layouts.discovery import Location
from memfold.notices import some_of, warn
from memfold.operations.declaration import Result, operation
from memfold.operations.store import Store


@dataclass(kw_only=True)
class _Bearing(Result):
    paths: list[str]


@operation("read", "")
def _bearing(store: Store, query: str) -> _Bearing:
    """An operation of its own, so that its warnings and any damage to its catalog stay with its store."""
    hits, _ = bearing_on(query, store.catalog(), store.today.isoformat())
    return _Bearing(paths=[store.path_of(hit.row.path) for hit in hits])


def warn_of_answers_in(own: Location, query: str) -> None:
    """Only where a note there really bears on the query. That store was not asked for, so its faults fail nothing."""
    with suppress(MemfoldError), closing(Store.at(own)) as store:
        if found := some_of(_bearing(store, query).paths):
            warn(f"your own memory of this project bears on this too: {found}. Search it with --all, or with --store.")
