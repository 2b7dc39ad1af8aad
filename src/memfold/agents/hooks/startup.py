"""A store's `context` for one harness. It is kept until a file changes, since making it loads the parsers."""

import json
import os
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memfold.agents.hooks.dialects import Dialect
from memfold.agents.hooks.loaded import loaded_by
from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Filter, key_for
from memfold.storage.sweep import stamp_of
from memfold.store.store import Store
from memfold.version import __version__

if TYPE_CHECKING:
    from memfold.store.view import StoreView

# For the wrapper, and the advice after it.
RESERVED_BYTES = 1300
# A larger store is not read whole to look for conflicts.
_MAX_FILES_CHECKED = 1000
# Stands for an index line of typical length.
_USUAL_LINE = "-" * 150


class Startup(NamedTuple):
    # Without secrets or hidden characters.
    text: str
    # The start-up files that the agent has whole, from the hook or from the harness.
    whole: list[str]
    # The files that hold a git conflict.
    unmerged: list[str]
    # How many notes have no line in an index that has no room for them.
    unlisted: int
    # The ids of the notes that the text lists or contains.
    included: list[str]


def startup_of(store: Store, catalog: Catalog, dialect: Dialect, size: int | None = None) -> Startup:
    """Return at most `size` bytes or, by default, as much as the harness takes."""
    loaded = loaded_by(dialect, store.root)
    if catalog.unindexed:
        return _make(store, catalog, dialect, loaded, size)[0]
    # In the catalog's folder, so that whatever erases a note's text there erases this too.
    file = catalog.folder / f"startup-{dialect.name}{'-share' * bool(size)}.json"
    files = catalog.tables.store_state(key_for(store.root))
    basis = repr((__version__, str(store.today), store.settings, files, dialect.cap, size, loaded))
    with suppress(OSError, ValueError, TypeError):
        kept_basis, stamps, *kept = json.loads(file.read_bytes())
        if kept_basis == basis and stamps == _stamps(store, list(stamps)):
            return Startup(*kept)
    startup, stamps = _make(store, catalog, dialect, loaded, size)
    with suppress(OSError):  # another hook that reads a half-written file makes the text again
        file.write_text(json.dumps([basis, stamps, *startup]), encoding="ascii")
    return startup


def _make(
    store: Store, catalog: Catalog, dialect: Dialect, loaded: list[str], size: int | None
) -> tuple[Startup, dict[str, int | None]]:
    """Also return the stamps of the start-up files, since the catalog does not check those that are not notes."""
    from memfold.agents.hooks.unmerged import conflicted
    from memfold.agents.hooks.wrapper import screened
    from memfold.markdown.names import note_id
    from memfold.notes.startup import startup_context

    view = store.view(catalog)
    stamps = _stamps(store, view.planner.startup_files())
    context = startup_context(view, size or dialect.cap - RESERVED_BYTES, loaded)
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
        if len(files) <= _MAX_FILES_CHECKED or note_id(path) in shown or view.reading.is_index(path)
    )
    unmerged = conflicted(store.source.scope, {*stamps, *suspects})
    unlisted = _unlisted_count(store, catalog, view)
    return Startup(screened(context.text), whole, unmerged, unlisted, context.included), stamps


def _unlisted_count(store: Store, catalog: Catalog, view: "StoreView") -> int:
    """Count the current notes that have no line, if the index is too full to take one."""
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
    unlisted = [lines[path] for path in view.indexes.unlisted(lines)]
    return 0 if cap.fits(f"{index.rstrip()}\n{max(unlisted, key=len, default='')}") else len(unlisted)


def _stamps(store: Store, paths: list[str]) -> dict[str, int | None]:
    files = {path: f"{store.root}/{path}" for path in paths}
    return {path: stamp_of(os.stat(file)) if os.path.exists(file) else None for path, file in files.items()}
