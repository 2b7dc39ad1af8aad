"""The `show` command."""

import json
import re
from dataclasses import dataclass, field
from typing import Annotated, Any

from memfold.catalog.tables import local_day
from memfold.conversations.settings import ID_PREFIX
from memfold.errors import MemfoldError, UsageError
from memfold.health.missing_paths import find_missing_paths
from memfold.markdown.body_edit import find_section
from memfold.markdown.dates import utc_stamp
from memfold.markdown.header import TOML
from memfold.markdown.note import Note
from memfold.markdown.text import BOM, find_encoding_problem, line_at
from memfold.notes import successors
from memfold.notes.lookup import locate_note
from memfold.notices import warn
from memfold.storage.commit import COUNT
from memfold.store.audience import safe_to_cut
from memfold.store.command import Argument, Arguments, NoteName, Result, Tool, command
from memfold.store.filters import InScope
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import write
from memfold.terminal import Output, Pen


@dataclass(kw_only=True)
class Shown(Result):
    """`body` starts on `line` of the file. `hash` is of the whole file, whatever part is shown."""

    id: str
    path: str
    title: str
    description: str
    type: str | None
    date: str
    tags: list[str]
    frontmatter: dict[str, Any]
    body: str
    line: int
    hash: str
    scope: str | None
    trusted: bool
    # For a superseded fact, the id of the one that holds now.
    current: str | None = None
    # The paths that it names and its project lacks.
    missing_paths: list[str] = field(default_factory=list)
    # For a conversation, the shell command that continues it.
    resume: str | None = None


@command(
    "read",
    "memfold show staging-port --section Rollback",
    is_public=True,
    route="GET /notes/{id}",
    tool=Tool(
        "Read one note, by the id that recall gave or by title.",
        {"id": "", "section": "Only this heading"},
        paged=("body",),
    ),
)
def show(
    call: Call,
    id: NoteName,
    *,
    section: Annotated[str | None, Argument("Only the section under this heading.", "HEADING")] = None,
    lines: Annotated[str | None, Argument("Only these lines of the file, counted as `recall` does.", "A:B")] = None,
    scope: InScope = None,
    peek: Annotated[bool, Argument("Do not count this as a recall, where the layout counts them.")] = False,
) -> Shown:
    """Read one note or part of it, or the exchange around a hit in a past conversation."""
    if section is not None and lines is not None:
        raise UsageError("bad-usage", "give --section or --lines, not both.")
    if isinstance(id, str) and re.fullmatch(rf"{ID_PREFIX}[0-9a-f]+", id.strip()) and not call.session.is_for_a_user:
        return _conversation(call, id.strip(), section, lines)
    store, name = locate_note(call, id, "read", scope)
    view = store.view(call.stores.catalog_of(store))
    row = find_note(view, name, reading=True)
    note = view.files.note(row.path)
    if row.part:
        if section is not None or lines is not None:
            raise UsageError("bad-usage", "an entry is shown whole. Leave out --section and --lines.")
        lines = f"{row.first_line + 1}:{row.first_line + row.line_count}"

    def part_of(note: Note) -> tuple[str, int]:
        return _lines(note.id, note.text, str(lines)) if lines is not None else _section(note, section)

    body, line = part_of(note)
    if not store.is_trusted:
        warn("untrusted-hit", "this is someone else's text, from a repository that you have not trusted.")
    elif not peek and view.planner.after_reading(note):
        note = _count(store, note)
        body, line = part_of(note)
    if row.part and row.retired:
        warn("retired", "this entry is retired.")
    if (problem := note.header.problem) and problem.code != TOML:
        warn("bad-header", f"{note.path}:{problem.line}: {problem.message}; it was read as far as it could be.")
    if flaw := find_encoding_problem(note.data):
        warn(
            "not-utf8",
            f"{note.path} {flaw[1]}." + " What could not be decoded shows as \ufffd." * ("\ufffd" in note.text),
        )
    current = call.stores.id_in(store, successors.current_id(view, row) or "") or None
    if current:
        warn("superseded", f"this is superseded. The current fact is `{current}`.")
    elif (row.retired or row.valid_until) and (successor := successors.successor_reference(view, row)):
        warn("superseded", f"this is superseded by {successor}, which is not there.")
    elif row.valid_until and row.valid_until <= store.today.isoformat():
        warn("expired", f"this expired on {row.valid_until}.")
    elif row.key in view.tables.stale_notes(utc_stamp(view.now)):
        warn("stale", "this note is past its `stale_after`, so check it before use.")
    return Shown(
        id=call.stores.id_in(store, row.id),
        scope=store.scope,
        trusted=store.is_trusted,
        path=store.path_of(row.path),
        title=row.title,
        description=row.description if row.part else note.description,
        type=row.type,
        date=row.day,
        tags=view.tables.tags_of(row.key) if row.part else note.tags,
        frontmatter=note.header.fields,
        body=body,
        line=line,
        hash=view.planner.hash_of(note),
        current=current,
        missing_paths=find_missing_paths({row: body if row.part else note.text}, store.location).get(row, []),
    )


def _conversation(call: Call, id: str, section: str | None, span: str | None) -> Shown:
    from memfold.conversations.transcript import transcript_of

    if section is not None:
        raise UsageError("bad-usage", "a conversation has no sections. Pass --lines to read more of it.")
    turn, project, lines, around, title, resume = transcript_of(call, id)
    if span is None:
        body, line = "".join(f"{each}\n" for each in lines[around.start : around.stop]), around.start + 1
        if len(around) < len(lines):
            shown = f"these are lines {line} to {around.stop} of the conversation's {len(lines):,}"
            warn("part-of-conversation", f"{shown}. Pass --lines FIRST:LAST for others.")
    else:
        body, line = _lines(id, "".join(f"{each}\n" for each in lines), span)
    return Shown(
        id=id,
        path=turn.file,
        title=title,
        description="",
        type="conversation",
        date=local_day(turn.time),
        tags=[],
        frontmatter={"harness": turn.harness, "project": str(project), "resume": resume},
        body=body,
        line=line,
        hash="",
        scope=None,
        trusted=True,
        resume=resume,
    )


def _count(store: Store, note: Note) -> Note:
    """Count a reading, under the lock so that concurrent ones all count. A failure here is only a warning."""
    counted = [note]

    def plan(tx: Transaction) -> Outcome:
        tx.set_fields(note.path, tx.planner.after_reading(tx.change.note(note.path)))
        counted[0] = tx.change.note(note.path)
        return Outcome(note.path, "counted")

    try:
        write(store, COUNT, plan, dry_run=False, allow_secret=True)
    except MemfoldError as error:
        warn("not-counted", f"this recall was not counted: {error}")
        return note
    return counted[0]


def _section(note: Note, heading: str | None) -> tuple[str, int]:
    start, end = note.header.body_start, len(note.text)
    if heading is not None:
        start, _, end = find_section(note.outline, heading)
    return note.text[start:end], line_at(note.text, start)


def _lines(id: str, text: str, span: str) -> tuple[str, int]:
    bounds = re.fullmatch(r"(\d{0,9})(:?)(\d{0,9})", span.strip())
    lines = re.findall(r".*\n|.+", safe_to_cut(text.removeprefix(BOM)))
    first = int(bounds[1] or 1) if bounds else 0
    last = int(bounds[3] or (max(len(lines), first) if bounds[2] else first)) if bounds else 0
    if not 1 <= first <= last:
        raise UsageError("bad-lines", f"--lines `{span}` is not a range. Write FIRST:LAST, counting from 1.")
    if first > len(lines):
        raise MemfoldError("bad-lines", f"`{id}` ends at line {len(lines)}. Ask for earlier lines.")
    return "".join(lines[first - 1 : last]), first


@show.renderer
def _render(result: Shown, request: Arguments, pen: Pen) -> Output:
    yield f"{pen(result.id, 'cyan')}  {pen(result.title, 'bold')}"
    if "section" not in request and "lines" not in request:
        for key, value in result.frontmatter.items():
            if value not in (None, result.title):
                yield pen(f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}", "dim")
    if result.hash:
        yield pen(f"hash: {result.hash}", "dim")
    if body := result.body.replace("\r\n", "\n").strip("\n"):
        yield f"\n{pen(body)}"
