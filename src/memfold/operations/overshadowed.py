"""Project memory in a checkout comes before the user's own memory of that project, which must not seem lost."""

from memfold.catalog.relevance import bearing_on
from memfold.layouts.discovery import Location
from memfold.notices import some_of, warn
from memfold.operations.store import Store


def warn_of_answers_in(own: Location, query: str) -> None:
    """Only where a note there really bears on the query, so that the warning keeps its force."""
    store = Store.at(own)
    try:
        hits, _ = bearing_on(query, store.catalog(), store.today.isoformat())
    finally:
        store.close()
    if hits:
        found = some_of([store.path_of(hit.row.path) for hit in hits])
        warn(f"your own memory of this project bears on this too: {found}. Search it with --all, or with --store.")
