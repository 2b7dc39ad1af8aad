"""Keep this machine's paths out of results and error messages."""

import os
import re
from pathlib import Path
from typing import Any

from memfold.storage import homes

_PATH_KEYS = ("path", "changed", "attachment")
_MESSAGE_KEYS = ("warnings", "message", "advice", "reason")
# Quoted text is the user's own, and keeps its paths. The match is greedy, since the text may hold quotation marks.
_QUOTED = re.compile("(“.*”)", re.DOTALL)
_CODE_OR_ABSOLUTE_PATH = re.compile(r"(`[^`]*`)|(?<![^\s(])(?:/[^\s/,;:()`']+){2,}/?|\b[A-Za-z]:\\[^\s,;]+")


def store_key(root: Path) -> str:
    """Return the short key that stands for a store's folder."""
    return homes.key_of(root)[:12]


def hide_in_result(value: Any, root: Path, key: str = "") -> Any:
    """Make a result's paths relative to their store. The notes' own text, headers and SQL rows are left alone."""
    if isinstance(value, dict) and key != "frontmatter":
        own_root = Path(value["store"]) if isinstance(value.get("store"), str) else root
        return {name: hide_in_result(item, own_root, name) for name, item in value.items()}
    if isinstance(value, list) and key != "rows":
        return [hide_in_result(item, root, key) for item in value]
    if not isinstance(value, str):
        return value
    if key in _PATH_KEYS and os.path.isabs(value):
        return Path(os.path.relpath(value, root)).as_posix()
    if key in ("store", "project") and os.path.isabs(value):
        return store_key(Path(value))
    return hide_in_message(value, root) if key in _MESSAGE_KEYS else value


def hide_in_message(text: str, root: Path) -> str:
    """Make the paths inside the store relative, and replace any other with `…`."""
    pieces = _QUOTED.split(text)
    return "".join(piece if number % 2 else _hide_in_unquoted(piece, root) for number, piece in enumerate(pieces))


def _hide_in_unquoted(text: str, root: Path) -> str:
    text = re.sub(f"(?:the store )?{re.escape(str(root))}", "the store", text.replace(f"{root}{os.sep}", ""))
    return _CODE_OR_ABSOLUTE_PATH.sub(lambda found: found[1] or "…", text)
