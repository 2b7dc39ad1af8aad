"""A store's `context` for one harness. It is kept until a file changes, since making it loads the parsers."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.rows import key_for
from memfold.hooks.dialects import Dialect
from memfold.hooks.loaded import loaded_by
from memfold.operations.store import Store
from memfold.storage.walk import stamp_of
from memfold.version import __version__

# For the wrapper, and what is said around it.
_RESERVED_BYTES = 1200


class Opening(NamedTuple):
    # Screened.
    text: str
    # The start-up files that the agent has whole, from the hook or from the harness.
    whole: list[str]


def opening_for(store: Store, catalog: Catalog, dialect: Dialect) -> Opening:
    loaded = loaded_by(dialect, store.root)
    index = store.location.layout.reading.index_name
    if index and index.lower() in loaded:
        return Opening("", [])
    if catalog.behind:
        return _made(store, catalog, dialect, loaded)[0]
    # In the catalog's folder, so that whatever erases a note's text there erases this too.
    file = catalog.folder / f"opening-{dialect.name}.json"
    files = catalog.tables.store(key_for(store.root))
    basis = repr((__version__, str(store.today), store.settings, files, dialect.cap, loaded))
    with suppress(OSError, ValueError, TypeError):
        kept_basis, stamps, *kept = json.loads(file.read_bytes())
        if kept_basis == basis and stamps == _stamps(store, list(stamps)):
            return Opening(*kept)
    opening, stamps = _made(store, catalog, dialect, loaded)
    with suppress(OSError):  # a reader that meets half a file makes its own
        file.write_text(json.dumps([basis, stamps, *opening]), encoding="ascii")
    return opening


def _made(store: Store, catalog: Catalog, dialect: Dialect, loaded: list[str]) -> tuple[Opening, dict[str, int | None]]:
    """With the stamps of the start-up files, of which some are no notes, and so are not swept."""
    from memfold.hooks.wrapper import screened
    from memfold.markdown.folding import note_id
    from memfold.operations.planning import planner_on
    from memfold.operations.starting import at_start

    planner = planner_on(store, catalog)
    stamps = _stamps(store, planner.startup_files())
    context = at_start(store, planner, dialect.cap - _RESERVED_BYTES, loaded)
    limit = planner.startup_limit() or dialect.cap
    whole = [
        path
        for path in stamps
        if (note_id(path) in context.included and note_id(path) not in context.omitted)
        or (path.lower() in loaded and len(planner.change.text(path) or "") <= limit)
    ]
    return Opening(screened(context.text), whole), stamps


def _stamps(store: Store, paths: list[str]) -> dict[str, int | None]:
    files = {path: f"{store.root}/{path}" for path in paths}
    return {path: stamp_of(os.stat(file)) if os.path.exists(file) else None for path, file in files.items()}
