"""A store's planner. The verbs that only read use one too, and need none of the machinery of a commit."""

from pathlib import Path

from memfold.catalog.catalog import Catalog
from memfold.layout.planner import Planner
from memfold.storage.change import Change
from memfold.store.store import Store


def planner_for(store: Store, *, reading: bool = False, beyond: Path | None = None) -> Planner:
    """`beyond` is one more folder that its change may touch."""
    return planner_on(store, store.catalog(for_writing=not reading), beyond)


def planner_on(store: Store, catalog: Catalog, beyond: Path | None = None) -> Planner:
    """For a caller that has the store's catalog already, so that the store is not swept again."""
    layout = store.location.layout
    sweep = catalog.sweep_of(store.root)
    scope = store.source.scope.reaching(beyond) if beyond else store.source.scope
    return layout.planner()(Change(scope), layout.reading, catalog.tables, sweep, store.settings.options)
