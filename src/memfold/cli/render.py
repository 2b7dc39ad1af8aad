"""Results as short text. Each command has a function here of its own name, or is a plain write."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from memfold.cli.terminal import Pen
from memfold.markdown.lines import one_line, shorten
from memfold.notices import counted

if TYPE_CHECKING:
    from memfold.operations.context import Context
    from memfold.operations.init import Initialized
    from memfold.operations.list import Listed
    from memfold.operations.recall import Recalled
    from memfold.operations.reindex import Reindexed
    from memfold.operations.remember import Remembered
    from memfold.operations.show import Shown
    from memfold.operations.stores import Stores
    from memfold.operations.where import Located
    from memfold.operations.writing import Written

Request = Mapping[str, Any]
Lines = Iterator[str]

_MOST_NOTES = 200
_MOST_PATHS = 20


def _short(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path.removeprefix(home) if path.startswith(home + os.sep) else path


def _diff(diff: str, pen: Pen) -> Lines:
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        style = "bold" if line[:4] in ("--- ", "+++ ") else {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
        yield pen(line.removesuffix("\r"), style)


def _changes(headline: str, result: Any, pen: Pen) -> Lines:
    yield from _diff(result.diff or "", pen)
    yield f"dry run, nothing written: {headline}" if result.dry_run else headline
    yield from (pen(f"  {_short(path)}", "dim") for path in result.changed[:_MOST_PATHS])
    if result.changed[_MOST_PATHS:]:
        yield pen(f"  and {len(result.changed) - _MOST_PATHS:,} more", "dim")


def written(result: Written, request: Request, pen: Pen) -> Lines:
    yield from _changes(f"{pen(result.action, 'green')} {pen(result.id, 'bold')}", result, pen)


def remember(result: Remembered, request: Request, pen: Pen) -> Lines:
    yield from written(result, request, pen)
    if result.similar:
        yield pen(f"similar: {', '.join(other.id for other in result.similar)}", "yellow")


def init(result: Initialized, request: Request, pen: Pen) -> Lines:
    state = "made" if result.changed else "found"
    yield from _changes(
        f"{pen(state, 'green')} the {result.layout} store {pen(_short(result.path), 'bold')}", result, pen
    )


def recall(result: Recalled, request: Request, pen: Pen) -> Lines:
    from memfold.catalog.query import STOP_WORDS

    words = [re.escape(word) for word in re.findall(r"\w+", request["query"].lower()) if word not in STOP_WORDS]
    asked = re.compile(f"((?<![a-z0-9])(?:{'|'.join(sorted(words, reverse=True)) or '(?!)'})[a-z]*)", re.IGNORECASE)
    for hit in result.hits:
        facts = [hit.type, hit.date, _short(hit.store) if request.get("all") else None]
        title = "" if hit.title == hit.id.rpartition("/")[2] else f"  {pen(shorten(hit.title, 80), 'bold')}"
        yield f"{pen(hit.id, 'cyan')}{title}  {pen(one_line(' · '.join(filter(None, facts))), 'dim')}"
        pieces = (pen(piece, "yellow" if at % 2 else None) for at, piece in enumerate(asked.split(hit.snippet)))
        yield f"  {pen(f'{hit.line}:', 'dim')} {''.join(pieces)}"
        if hit.explanation is not None:
            parts = " + ".join(f"{name} {part:.2f}" for name, part in hit.explanation.items())
            yield pen(f"  score {hit.score:.2f} = {parts}", "dim")
    if not result.hits:
        yield "no hits"
    if result.more:
        yield pen(f"more with --offset {request.get('offset', 0) + len(result.hits)}", "dim")


def list(result: Listed, request: Request, pen: Pen) -> Lines:
    notes = result.notes[: request.get("k", _MOST_NOTES)]
    width = min(max((len(note.id) for note in notes), default=0), 48)
    for note in notes:
        kind = pen(f"  {one_line(note.type)}", "dim") if note.type else ""
        yield f"{pen(note.id.ljust(width), 'cyan')}  {pen(shorten(note.title, 80))}{kind}"
    reached = request.get("offset", 0) + len(notes)
    more = f"; {len(notes):,} shown, more with --offset {reached}" if reached < result.total else ""
    yield pen(counted(result.total, "note") + more, "dim")


def show(result: Shown, request: Request, pen: Pen) -> Lines:
    yield f"{pen(result.id, 'cyan')}  {pen(result.title, 'bold')}"
    if "section" not in request and "lines" not in request:
        for key, value in result.frontmatter.items():
            if value not in (None, result.title):
                yield pen(f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}", "dim")
    yield pen(f"hash: {result.hash}", "dim")
    if body := result.body.replace("\r\n", "\n").strip("\n"):
        yield f"\n{pen(body)}"


def context(result: Context, request: Request, pen: Pen) -> Lines:
    yield pen(result.text.removesuffix("\n"))


def where(result: Located, request: Request, pen: Pen) -> Lines:
    yield pen(result.path, "bold")
    yield f"layout: {result.layout}"
    yield pen(f"because {result.reason}" + ("" if result.exists else "; the first write makes it"))


def stores(result: Stores, request: Request, pen: Pen) -> Lines:
    yield from (f"{pen(store.layout.ljust(11), 'dim')}  {pen(_short(store.path))}" for store in result.stores)
    yield pen(counted(len(result.stores), "store"), "dim")


def reindex(result: Reindexed, request: Request, pen: Pen) -> Lines:
    yield f"indexed {counted(result.notes, 'note')} in {pen(_short(result.path))}"
