"""The names, ids and paths of notes, and how names are compared."""

import re
import unicodedata
from collections.abc import Iterable

_SEPARATORS = re.compile(r"(?!^-\d)[\s_-]+")  # a leading minus sign is kept


def fold_case(text: str) -> str:
    """Normalise letter case and Unicode form, as macOS and Obsidian do when they compare file names."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def name_key(name: str) -> str:
    """Return a key for comparing names, under which `Staging port` equals `staging_port` and `staging-port`."""
    return _SEPARATORS.sub(" ", fold_case(name)).strip() or name


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md" or path[-9:].lower() == ".markdown"


def note_id(path: str) -> str:
    """Return a note's path without `.md`. A `.markdown` file keeps its suffix, so that no two notes share an id."""
    return path[:-3] if path[-3:].lower() == ".md" and not _keeps_suffix(path) else path


def note_path(id: str) -> str:
    """Return the path of the note with this id."""
    return id if _keeps_suffix(id) else f"{id}.md"


def _keeps_suffix(path: str) -> bool:
    # `a.markdown.md` keeps it too: without `.md` it would have the id of `a.markdown`.
    lowered = path.lower()
    return ".markdown" in lowered and not lowered.rpartition(".markdown")[2].replace(".md", "")


def without_suffix(path: str) -> str:
    """Return a path without `.md` or `.markdown`."""
    return path.rpartition(".")[0] if is_markdown(path) else path


def stem_of(path: str) -> str:
    return without_suffix(path.rpartition("/")[2])


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def with_parents(paths: Iterable[str]) -> set[str]:
    """Return these paths and all their parent folders, apart from the root."""
    return {path[:at] for path in set(paths) for at, character in enumerate(f"{path}/") if character == "/"}
