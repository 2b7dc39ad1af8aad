"""What the project memory commands share: finding their store, their sources and their task."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Annotated

from memfold.catalog.tables import Tables
from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.project.sources.keys import parse_key
from memfold.storage.repository import PROJECT_MEMORY, checkout_of, path_in, repository_of
from memfold.storage.settings import real_path
from memfold.store.command import Argument, Permission
from memfold.store.discovery import Location, layout_named
from memfold.store.session import Call
from memfold.store.store import Store

if TYPE_CHECKING:
    from memfold.project.related import Work
    from memfold.project.sources.collector import Sources

SourceFile = Annotated[
    str | os.PathLike[str] | None, Argument("Read issues from this YAML or JSON file, with no network.", "FILE")
]
TRACKER = Argument("Where to read issues. By default, it is chosen from the key.", "linear|github|git")
Tracker = Annotated[str | None, TRACKER._replace(needs=Permission.NETWORK)]
Paths = Annotated[str | Sequence[str], Argument("A file or folder of the repository. Repeat it for several.", "FILE")]


@contextmanager
def project_store(call: Call, verb: str) -> Iterator[Store]:
    """A bundle. Where none is named or found, it is this checkout's own: never the user's personal memory."""
    store = call.store
    found, bundle = store.location, layout_named("okf")
    if found.layout is bundle:
        yield store
        return
    if found.is_default and (repository := repository_of(real_path("."))):
        root = repository / PROJECT_MEMORY
    elif found.layout.is_fallback and not any(name[0] != "." for name in os.listdir(found.root)):
        root = found.root
    else:
        cause = "there is no store or git checkout here" if found.is_default else f"{found.root} is {found.layout.name}"
        advice = f"Name one with --store, or run `memfold init {PROJECT_MEMORY.as_posix()} --layout okf`."
        raise MemfoldError("other-layout", f"`{verb}` needs an okf store, and {cause}. {advice}")
    new, is_new = call.session.new_store(Location(root, bundle, "", "found")), not root.exists()
    try:
        yield new
    finally:
        new.close()
    if is_new and root.exists():
        warn("store-created", f"made {root} for this checkout's project memory. Your own memory stays in {found.root}.")


def sources_for(store: Store, file: SourceFile, tracker: Tracker) -> AbstractContextManager["Sources"]:
    from memfold.project.sources.collector import open_sources

    return open_sources(
        checkout_of(store.root),
        store.user_settings.sources,
        source_file=real_path(file) if file else None,
        tracker=tracker,
    )


def find_work(
    call: Call, tables: Tables, issue: str | None, paths: list[str], file: SourceFile, tracker: Tracker
) -> "Work":
    """Return the task. An issue is read from its capsule, unless it has none or a source is named."""
    from memfold.project.related import Work, captured_work

    work = Work()
    if issue is not None:
        key = parse_key(issue)
        captured = captured_work(tables, key.upper())
        try:
            work = captured if captured and not (file or tracker) else _from_source(call, key, file, tracker)
        except MemfoldError as error:
            # An issue that nobody has started is not mentioned in any commit.
            has_other_input = paths or tables.with_facet("about", key.upper())
            if error.code != "unknown-issue" or file or tracker or not has_other_input:
                raise
            warn("incomplete-evidence", f"{error.message} Only the paths and earlier attempts were used.")
            work = Work(key.upper())
        # The source may know it by another key.
        captured = captured or captured_work(tables, work.key)
        work = work._replace(paths=captured.paths) if captured else work
    if call.caller.is_remote:
        return work._replace(paths=list(map(posixpath.normpath, paths)) or work.paths)
    checkout = checkout_of(call.store.root) or real_path(".")
    return work._replace(paths=[path_in(checkout, path) for path in paths] or work.paths)


def _from_source(call: Call, key: str, file: SourceFile, tracker: Tracker) -> "Work":
    if call.caller.is_remote:
        raise MemfoldError("unknown-issue", f"{key} has no capsule, and a server does not query trackers. Pass --path.")
    from memfold.project.planned_work import planned_work

    with sources_for(call.store, file, tracker) as sources:
        return planned_work(sources.issue(key), call.store.source.scope)
