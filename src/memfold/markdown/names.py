"""When two spellings are the same name."""

import re
import unicodedata
from collections.abc import Iterable

_SEPARATORS = re.compile(r"(?!^-\d)[\s_-]+")  # a minus sign is no separator


def fold_case(text: str) -> str:
    """Ignore letter case and Unicode form, as macOS and Obsidian do with file names."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def name_key(name: str) -> str:
    """Also treat space, `-` and `_` alike, so that `Staging port` names `staging_port.md`."""
    return _SEPARATORS.sub(" ", fold_case(name)).strip() or name


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md" or path[-9:].lower() == ".markdown"


def note_id(path: str) -> str:
    """Return a note's path without `.md`. A `.markdown` file keeps its suffix, so that no two notes share an id."""
    return path[:-3] if path[-3:].lower() == ".md" and not _is_own_id(path) else path


def note_path(id: str) -> str:
    """Return the path of the note with this id."""
    return id if _is_own_id(id) else f"{id}.md"


def _is_own_id(path: str) -> bool:
    # `a.markdown.md` is one too: without `.md` it would have the id of `a.markdown`.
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
    """These paths, and every folder between them and the root."""
    return {path[:at] for path in set(paths) for at, mark in enumerate(f"{path}/") if mark == "/"}
