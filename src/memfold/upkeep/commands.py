"""Writing an advised command as a shell line that can act on one store only, wherever it is run."""

import shlex
from collections.abc import Sequence
from contextlib import suppress

from memfold.errors import MemfoldError
from memfold.layouts import discovery
from memfold.layouts.discovery import Location
from memfold.storage.handles import handle_of

# How many words after a command's name are ids or text. Flags follow them.
_OPERANDS = {"edit": 1, "forget": 1, "remember": 1, "show": 1, "merge": 2}


def store_flags(location: Location, *, hide_path: bool = False) -> tuple[str, ...]:
    """Return the flags that name this store, with its layout if the folder alone would be read as another."""
    flags = "--store", handle_of(location.root) if hide_path else str(location.root)
    with suppress(MemfoldError):
        found = discovery.at(location.root, None, "")
        if (found.root, found.layout) == (location.root, location.layout):
            return flags
    return "--layout", location.layout.name, *flags


def shell_line(command: Sequence[str], flags: Sequence[str]) -> str:
    """Quote a command for a POSIX shell. Ids and text that start with a dash go last, after `--`."""
    name, *words = command
    count = _OPERANDS.get(name, 0)
    operands, options = words[:count], [*words[count:], *flags]
    has_dash = any(word.startswith("-") and word != "-" for word in operands)
    return shlex.join(["memfold", name, *([*options, "--", *operands] if has_dash else [*operands, *options])])
