"""What an agent reads at the start of a conversation. A brief needs none of the parsers that this loads."""

from collections.abc import Collection
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.rows import Row
from memfold.catalog.tables import Census, Filter
from memfold.disclosure import for_agent, without_cut_secrets
from memfold.layouts import startup
from memfold.layouts.indexes import Cap
from memfold.layouts.planner import Planner
from memfold.markdown.conflicts import settled
from memfold.markdown.encoding import readable_text
from memfold.markdown.note import Note
from memfold.notices import counted, some_of, warn
from memfold.operations.store import Store
from memfold.secrets import secrets_in

# What a harness loads of all its start-up files together.
_STARTUP_BYTES = 150_000
_RECENT = 10
_BYTES_PER_UTF16_UNIT = 3  # at most, in UTF-8
_OVER_BUDGET = "over the budget"


class Start(NamedTuple):
    text: str
    included: list[str]
    # The start-up files that were cut short or left out.
    omitted: list[str]
    max_bytes: int | None = None
    max_lines: int | None = None
    # Where the text is an index or an overview, why a note would not be in it.
    cause: str | None = None


def at_start(store: Store, planner: Planner, size: int | None, loaded: Collection[str] = ()) -> Start:
    """At most `size` bytes. `loaded` are the paths, in lower case, of the files that the agent is given in any case."""
    catalog, current = store.own_catalog(), Filter(store.today.isoformat())
    if paths := planner.startup_files():
        remark = "" if catalog.behind else planner.startup_remark()  # it counts notes
        unloaded = [path for path in paths if path.lower() not in loaded]
        return _from_files(planner, unloaded, remark, size or _STARTUP_BYTES)
    files = sorted({*planner.tables.reserved(), *catalog.behind})
    index = next((path for path in files if "/" not in path and planner.reading.is_index(path)), "")
    if index.lower() in loaded:
        return Start("", [], [])
    caps = _caps(planner.index_rules.cap, size)
    text = _current_lines(store, planner, index) if index else ""
    if text and (shown := startup.from_index(index, text, planner.tables.notes(current), caps)):
        cause = f"not listed in {index}"
    else:
        census = planner.tables.census(current, _RECENT)
        shown, cause = _overview(store.root.name, catalog, census, caps), "not among the latest"
        if text.strip() and census.total:
            warn(f"{index} is many times the budget, so this is an overview instead.")
    most_bytes = min(cap.bytes * (_BYTES_PER_UTF16_UNIT if cap.counts_utf16 else 1) for cap in caps)
    lines = caps[0].lines if caps[0].lines < most_bytes else None
    return Start(shown.text, shown.included, [], most_bytes, lines, _OVER_BUDGET if shown.was_cut else cause)


def left_out(store: Store, start: Start) -> list[str]:
    """The ids of what `start` lacks, with a warning. It reads every row, which a hook has no time for."""
    if not start.cause:
        return start.omitted
    notes, included = store.own_catalog().tables.notes(Filter(store.today.isoformat())), set(start.included)
    if omitted := [id for row in notes if (id := row.id) not in included]:
        warn(f"left out {counted(len(omitted), 'note')} ({start.cause}): {some_of(omitted)}. Use `recall`.")
    elif start.cause == _OVER_BUDGET:
        warn(f"left out some text ({start.cause}). Use `recall`.")
    return omitted


def _caps(own: Cap | None, size: int | None) -> list[Cap]:
    """The layout's cap and the caller's budget, which may count in different units."""
    budget = None if size is None else Cap(size, size)
    return [cap for cap in (own, budget) if cap] or [Cap()]


def _current_lines(store: Store, planner: Planner, index: str) -> str:
    text, tables = settled(index, readable_text(store.source.scope.read(index) or b"")), planner.tables
    ended = [row.path for row, _ in tables.with_terms(tables.ended(store.today.isoformat()))]
    current = startup.without(index, text, ended) if ended else text
    if current != text:
        warn(f"left out the lines of notes that are archived, superseded or expired, which {index} still lists.")
    return _screened(current)


def _overview(name: str, catalog: Catalog, census: Census, caps: list[Cap]) -> startup.Startup:
    if catalog.behind and not census.total:  # not yet indexed, which is not to say empty
        return startup.Startup("", [], False)
    latest = [row._replace(description=_description(catalog, row)) for row in census.latest]
    shown = startup.overview(name, census._replace(latest=latest), catalog.tables.top_tags(12), caps)
    return shown._replace(text=_screened(shown.text))


def _description(catalog: Catalog, row: Row) -> str:
    """The note's own, unless it may quote one side of a conflict or end halfway through a secret."""
    text = catalog.text_of(row) or ""
    if settled(row.path, text) != text:
        return "(holds an unfinished merge)"
    return "(holds a secret)" if secrets_in(text) else row.description


def _screened(text: str) -> str:
    """An index may hold lines that another program, or an earlier version, cut within a secret."""
    return without_cut_secrets(for_agent(text))


def _from_files(planner: Planner, paths: list[str], remark: str, size: int) -> Start:
    texts = {path: settled(path, readable_text(data)) for path in paths if (data := planner.change.read(path))}
    files = [(path, _screened(planner.startup_text(Note(path, text.encode())))) for path, text in texts.items()]
    shown, omitted = startup.from_files(files, remark, size, planner.startup_limit())
    if omitted:
        warn(f"left out all or part of {some_of(omitted)} (over the budget). Use `show`.")
    return Start(shown.text, shown.included, omitted, size)
