"""The files of a store that a harness gives the agent by itself, and a hook need not repeat."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memfold.agents.hooks.dialects import Dialect
from memfold.layout.base import read_start
from memfold.storage.settings import real_path
from memfold.store.discovery import layout_named

# These can take in another file, with `@path`.
_IMPORTING = ("CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")


def loaded_by(dialect: Dialect, root: Path) -> list[str]:
    """List the loaded files as lower-case paths from `root`, for an agent in the working directory."""
    here = real_path(".")
    files = map(real_path, [*_instructions(dialect, here), *_own_index(dialect, here)])
    return sorted({file.relative_to(root).as_posix().lower() for file in files if file.is_relative_to(root)})


def _instructions(dialect: Dialect, here: Path) -> Iterator[Path]:
    for names in dialect.instructions:
        for name in names:
            if files := _found_above(name, here):
                yield from files
                if name.endswith(_IMPORTING):
                    yield from (imported for file in files for imported in _imported_by(file))
                break


def _found_above(name: str, here: Path) -> list[Path]:
    spellings = [os.path.expanduser(each) for each in (name, name.lower())]
    places = {os.path.join(folder, each) for folder in (here, *here.parents) for each in spellings}
    return [Path(file) for file in places if os.path.isfile(file)]


def _imported_by(file: Path) -> list[Path]:
    paths = re.findall(r"(?<!\S)@(\S+\.md)\b", read_start(file, 100_000) or "")
    return [file.parent / os.path.expanduser(path) for path in paths]


def _own_index(dialect: Dialect, here: Path) -> Iterator[Path]:
    if not dialect.has_auto_memory:
        return
    from memfold.harnesses.claude_code import loads_memory

    layout = layout_named("claude")
    if loads_memory(here) and (own := layout.default_store(here)) and layout.reading.index_name:
        yield own.root / layout.reading.index_name
