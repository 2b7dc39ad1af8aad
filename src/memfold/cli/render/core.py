"""The results of the commands that every store has."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from memfold.markdown.text import one_line, shorten
from memfold.notices import counted, some_of
from memfold.terminal import Pen

if TYPE_CHECKING:
    from memfold.commands.context import Context
    from memfold.commands.history import Changes
    from memfold.commands.init import Initialized
    from memfold.commands.links import Links
    from memfold.commands.list import Listed
    from memfold.commands.recall import Recalled
    from memfold.commands.reindex import Reindexed
    from memfold.commands.related import Related
    from memfold.commands.remember import Remembered
    from memfold.commands.show import Shown
    from memfold.commands.stores import Stores
    from memfold.commands.undo import Undone
    from memfold.commands.where import Located
    from memfold.notes.repeats import Similar
    from memfold.store.command import WriteResult
    from memfold.store.writing import Written

Request = Mapping[str, Any]
Lines = Iterator[str]

_MOST_NOTES = 200
_MOST_PATHS = 20
_MOST_DIFF_LINES = 14


def short(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path.removeprefix(home) if path.startswith(home + os.sep) else path


def _diff(diff: str, pen: Pen) -> Lines:
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        style = "bold" if line[:4] in ("--- ", "+++ ") else {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
        yield pen(line.removesuffix("\r"), style)


def changes(headline: str, result: WriteResult, pen: Pen) -> Lines:
    yield from _diff(result.diff or "", pen)
    yield f"dry run, nothing written: {headline}" if result.dry_run else headline
    yield from (pen(f"  {short(path)}", "dim") for path in result.changed[:_MOST_PATHS])
    if result.changed[_MOST_PATHS:]:
        yield pen(f"  and {len(result.changed) - _MOST_PATHS:,} more", "dim")


def written(result: Written, request: Request, pen: Pen) -> Lines:
    yield from changes(f"{pen(result.action, 'green')} {pen(result.id, 'bold')}", result, pen)


def remember(result: Remembered, request: Request, pen: Pen) -> Lines:
    yield from written(result, request, pen)
    if result.replaced and not result.dry_run:
        lines = [line for line in result.replaced.splitlines() if line.strip()]
        yield pen("it replaced this text, which `memfold undo` brings back:", "yellow")
        yield from (f"  {pen(line)}" for line in lines[:_MOST_DIFF_LINES])
        if lines[_MOST_DIFF_LINES:]:
            yield pen(f"  and {counted(len(lines) - _MOST_DIFF_LINES, 'more line')}", "dim")
    yield from alike(result.similar, pen)


def alike(facts: Sequence[Similar], pen: Pen) -> Lines:
    for other in facts:
        verb = "contradict" if other.kind == "update" else "repeat"
        yield pen(f"it may {verb} {other.id} ({other.evidence}). If so:", "yellow")
        yield pen(f"  {other.command}")


def init(result: Initialized, request: Request, pen: Pen) -> Lines:
    state = "made" if result.changed else "found"
    yield from changes(
        f"{pen(state, 'green')} the {result.layout} store {pen(short(result.path), 'bold')}", result, pen
    )
    if result.instructions:
        yield pen("To have an agent use it, add this to your CLAUDE.md or AGENTS.md:", "dim")
        yield pen(result.instructions.rstrip())


def recall(result: Recalled, request: Request, pen: Pen) -> Lines:
    from memfold.catalog.terms import STOP_WORDS

    words = [re.escape(word) for word in re.findall(r"\w+", request["query"].lower()) if word not in STOP_WORDS]
    asked = re.compile(f"((?<![a-z0-9])(?:{'|'.join(sorted(words, reverse=True)) or '(?!)'})[a-z]*)", re.IGNORECASE)
    for hit in result.hits:
        facts = [
            hit.tier,
            hit.heading,
            hit.type if hit.type != hit.tier else None,
            hit.date,
            short(hit.store) if request.get("all") else None,
        ]
        title = (
            ""
            if hit.title == hit.id.rpartition("/")[2] or "#^" in hit.id
            else f"  {pen(shorten(hit.title, 80), 'bold')}"
        )
        yield f"{pen(hit.id, 'cyan')}{title}  {pen(one_line(' · '.join(filter(None, facts))), 'dim')}"
        inside = f"{os.path.basename(hit.attachment)}:" if hit.attachment else ""
        pieces = (pen(piece, "yellow" if at % 2 else None) for at, piece in enumerate(asked.split(hit.snippet)))
        yield f"  {pen(f'{inside}{hit.line}:', 'dim')} {''.join(pieces)}"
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
    yield from (f"{pen(store.layout.ljust(11), 'dim')}  {pen(short(store.path))}" for store in result.stores)
    yield pen(counted(len(result.stores), "store"), "dim")


def reindex(result: Reindexed, request: Request, pen: Pen) -> Lines:
    yield f"indexed {counted(result.note_count, 'note')} in {pen(short(result.store))}"
    if result.duckdb:
        yield f"wrote {pen(short(result.duckdb))}"


def history(result: Changes, request: Request, pen: Pen) -> Lines:
    for past in result.changes:
        what = " ".join(filter(None, [past.operation, f"of {past.undoes}:" * bool(past.undoes), past.id]))
        undone = pen(f"  (undone by {past.undone_by})", "dim") if past.undone_by else ""
        yield f"{pen(str(past.change), 'cyan')}  {pen(past.time, 'dim')}  {pen(what, 'bold')}{undone}"
        diff = [*_diff(past.diff, pen)]
        shown = diff if len(result.changes) == 1 else diff[:_MOST_DIFF_LINES]
        yield from (f"    {line}" for line in shown)
        if len(shown) < len(diff):
            yield pen(f"    and {counted(len(diff) - len(shown), 'more line')}; -k 1 shows a change whole", "dim")
    reached = request.get("offset", 0) + len(result.changes)
    yield pen(counted(result.total, "change") + (f"; more with --offset {reached}" * (reached < result.total)), "dim")


def undo(result: Undone, request: Request, pen: Pen) -> Lines:
    what = f"{result.operation} {result.id}".strip()
    yield from changes(f"{pen('undid', 'green')} change {result.change}: {pen(what, 'bold')}", result, pen)


def links(result: Links, request: Request, pen: Pen) -> Lines:
    yield pen(f"outgoing ({len(result.outgoing):,})", "bold")
    for link in result.outgoing[:_MOST_NOTES]:
        state = "" if link.id else f"  {link.state}{': ' * bool(link.candidates)}{', '.join(link.candidates)}"
        yield f"  {pen(f'{link.line}:', 'dim')} {pen(link.id or link.target, 'cyan')}{pen(state, 'yellow')}"
    yield pen(f"incoming ({len(result.incoming):,})", "bold")
    yield from (f"  {pen(link.id, 'cyan')}{pen(f':{link.line}', 'dim')}" for link in result.incoming[:_MOST_NOTES])


def related(result: Related, request: Request, pen: Pen) -> Lines:
    yield from (f"{pen(hit.id, 'cyan')}  {pen(some_of(hit.reasons, 4), 'dim')}" for hit in result.hits)
    if not result.hits:
        yield "no related notes"
