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
    return path[-3:].lower() == ".md"


def note_id(path: str) -> str:
    """A note's path without `.md`."""
    return path[:-3] if is_markdown(path) else path


def stem_of(path: str) -> str:
    return note_id(path.rpartition("/")[2])


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def with_parents(paths: Iterable[str]) -> set[str]:
    """These paths, and every folder between them and the root."""
    return {path[:at] for path in set(paths) for at, mark in enumerate(f"{path}/") if mark == "/"}
