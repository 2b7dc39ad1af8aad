"""Generated notes laid out by a convention, as pairs of a path and its text."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from benchmarks.corpus.notes import Subject, body, subject

Files = Iterator[tuple[str, str]]

_VERSION_HEADER = '---\nokf_version: "0.1"\n---\n\n'
# The cap is 200 lines and 25 KB. This leaves room for the notes that a benchmark adds.
_INDEX_LINES, _INDEX_BYTES = 160, 21_000


def nested_path(note: Subject) -> str:
    return f"{note.folder}/{note.slug}.md"


def _relative_path(folder: str, note: Subject) -> str:
    return "../" * (folder.count("/") + 1) + nested_path(note)


def _header(**fields: object) -> str:
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in fields.items()).replace(" \n", "\n") + "---\n\n"


def _log(notes: list[Subject], entry: Callable[[Subject], str]) -> str:
    days = groupby(sorted(notes, key=lambda note: note.day, reverse=True), lambda note: note.day)
    return "# Log\n" + "".join(f"\n## {day}\n\n" + "".join(map(entry, group)) for day, group in days)


def plain(numbers: range, seed: int) -> Files:
    """Nested folders. Headers are missing, flat, in Obsidian's style, or nested with folded text as programs write."""
    for note in (subject(number, seed) for number in numbers):
        common = {"title": note.title, "type": note.type, "date": note.day}
        if note.number % 10 == 3:
            header = ""
        elif note.number % 10 in (1, 7):
            tags = "".join(f"\n  - {tag}" for tag in note.tags)
            aliases, related = f'["{note.slug.replace("-", " ")}"]', subject(note.number // 2, seed).slug
            header = _header(**common, aliases=aliases, tags=tags, related=f'\n  - "[[{related}]]"')
        elif note.number % 10 in (5, 9):
            header = _header(
                **common,
                description=note.description.replace(" ", "\n  ", 1),
                generated=f"\n  by: importer/2.1\n  at: '{note.day}T09:30:00+00:00'",
                sources=f"\n- id: {note.tags[0]}\n  resource: https://example.org/{note.slug}",
            )
        else:
            header = _header(**common, description=note.description, tags=f"[{', '.join(note.tags)}]")
        yield nested_path(note), header + body(note.number, partial(_relative_path, note.folder), seed)


def agent_vault(numbers: range, seed: int) -> Files:
    """One folder of facts, an index near its cap, and a log entry for every fact."""
    notes = [subject(number, seed) for number in numbers]
    for note in notes:
        stamp = f"{note.day}T09:30:00Z"
        header = _header(
            type=note.type, title=note.title, description=note.description, created=stamp, updated=stamp, source="chat"
        )
        yield f"agent/facts/{note.slug}.md", header + body(note.number, lambda other: f"{other.slug}.md", seed)
    index = f"{_VERSION_HEADER}# Agent memory\n\n"
    for note in notes[:_INDEX_LINES]:
        if len(index.encode()) < _INDEX_BYTES:
            index += f"- [{note.title}](facts/{note.slug}.md) — {note.description}\n"
    yield "agent/index.md", index
    yield "agent/log.md", _log(notes, lambda n: f"- **Create** [{n.title}](facts/{n.slug}.md) — new (09:30:00Z)\n")


def okf(numbers: range, seed: int) -> Files:
    """Nested folders, each with its index, and a log entry at the root for every note."""
    notes = [subject(number, seed) for number in numbers]
    listings: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for note in notes:
        header = _header(
            type=note.type,
            title=note.title,
            description=note.description,
            tags=f"[{', '.join(note.tags)}]",
            timestamp=f"{note.day}T09:30:00Z",
        )
        yield nested_path(note), header + body(note.number, lambda other: f"/{nested_path(other)}", seed)
        folder = note.folder
        listings[folder][f"* [{note.title}]({note.slug}.md) - {note.description}\n"] = None
        while folder:
            folder, name = posixpath.split(folder)
            listings[folder][f"* [{name}]({name}/index.md) - Notes on {name}.\n"] = None
    for folder, lines in listings.items():
        yield posixpath.join(folder, "index.md"), f"{'' if folder else _VERSION_HEADER}# Index\n\n{''.join(lines)}"
    yield "log.md", _log(notes, lambda note: f"* **Create**: [{note.title}](/{nested_path(note)}) - new\n")


LAYOUTS: dict[str, Callable[[range, int], Files]] = {"plain": plain, "agent-vault": agent_vault, "okf": okf}


def note_file(root: Path, layout: str, number: int) -> Path:
    note = subject(number, 0)
    return root / (f"agent/facts/{note.slug}.md" if layout == "agent-vault" else nested_path(note))
