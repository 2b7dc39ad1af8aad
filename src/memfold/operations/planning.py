"""A store's planner. The verbs that only read use one too, and need none of the machinery of a commit."""

from pathlib import Path

from memfold.layouts.planner import Planner
from memfold.operations.store import Store
from memfold.storage.change import Change


def planner_for(store: Store, *, reading: bool = False, beyond: Path | None = None) -> Planner:
    """`beyond` is one more folder that its change may touch."""
    layout = store.location.layout
    catalog = store.catalog(for_writing=not reading)
    sweep = catalog.sweep_of(store.root)
    scope = store.source.scope.reaching(beyond) if beyond else store.source.scope
    return layout.planner()(Change(scope), layout.reading, catalog.tables, sweep, store.settings.options)
