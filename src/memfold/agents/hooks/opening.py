"""A store's `context` for one harness. It is kept until a file changes, since making it loads the parsers."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from memfold.agents.hooks.dialects import Dialect
from memfold.agents.hooks.loaded import loaded_by
from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Filter, key_for
from memfold.storage.sweep import stamp_of
from memfold.store.store import Store
from memfold.store.view import StoreView
from memfold.version import __version__

# For the wrapper, and what is said around it.
_RESERVED_BYTES = 1200
# A larger store is not read whole to look for conflicts.
_MOST_FILES_CHECKED = 1000
_USUAL_LINE = "-" * 150


class Opening(NamedTuple):
    # Screened.
    text: str
    # The start-up files that the agent has whole, from the hook or from the harness.
    whole: list[str]
    # The files that hold a git conflict.
    unmerged: list[str]
    # How many notes have no line in an index that has no room for them.
    unlisted: int


def opening_for(store: Store, catalog: Catalog, dialect: Dialect) -> Opening:
    loaded = loaded_by(dialect, store.root)
    if catalog.unindexed:
        return _made(store, catalog, dialect, loaded)[0]
    # In the catalog's folder, so that whatever erases a note's text there erases this too.
    file = catalog.folder / f"opening-{dialect.name}.json"
    files = catalog.tables.store_state(key_for(store.root))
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
    from memfold.agents.hooks.unmerged import conflicted
    from memfold.agents.hooks.wrapper import screened
    from memfold.markdown.names import note_id
    from memfold.notes.startup import startup_context

    view = store.view(catalog)
    stamps = _stamps(store, view.planner.startup_files())
    context = startup_context(view, dialect.cap - _RESERVED_BYTES, loaded)
    limit = view.planner.startup_limit() or dialect.cap
    whole = [
        path
        for path in stamps
        if (note_id(path) in context.included and note_id(path) not in context.omitted)
        or (path.lower() in loaded and len(view.files.text(path) or "") <= limit)
    ]
    files = catalog.sweep_of(store.root).stamps
    shown = set(context.included)
    suspects = (
        path
        for path in files
        if len(files) <= _MOST_FILES_CHECKED or note_id(path) in shown or view.reading.is_index(path)
    )
    unmerged = conflicted(store.source.scope, {*stamps, *suspects})
    return Opening(screened(context.text), whole, unmerged, _crowded_out(store, catalog, view)), stamps


def _crowded_out(store: Store, catalog: Catalog, view: StoreView) -> int:
    """Count the current notes that have no line, if the index is too full to take one."""
    from memfold.catalog.index_files import IndexFiles
    from memfold.markdown.text import readable_text

    cap, reading = view.planner.index_rules.cap, view.reading
    if not (cap and reading.index_name):
        return 0
    index = readable_text(store.source.scope.read(reading.index_name) or b"")
    if cap.fits(f"{index.rstrip()}\n{_USUAL_LINE * 10}"):  # spares reading every row
        return 0
    rows = catalog.tables.notes(Filter(store.today.isoformat()))
    lines = {row.path: f"- [{row.title}]({row.path}) — {row.description}" for row in rows}
    unindexed = (path for path in catalog.unindexed if path in catalog.sweep_of(store.root).stamps)
    lines |= {path: _USUAL_LINE for path in unindexed if path not in (reading.index_name, reading.log_name)}
    menus = IndexFiles({reading.index_name: index})
    unlisted = [line for path, line in lines.items() if not menus.entries_for(path)]
    return 0 if cap.fits(f"{index.rstrip()}\n{max(unlisted, key=len, default='')}") else len(unlisted)


def _stamps(store: Store, paths: list[str]) -> dict[str, int | None]:
    files = {path: f"{store.root}/{path}" for path in paths}
    return {path: stamp_of(os.stat(file)) if os.path.exists(file) else None for path, file in files.items()}
