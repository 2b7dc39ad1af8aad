"""Writing an advised command as a shell line that can act on one store only, wherever it is run."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress

from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.markdown.body_edit import replace_once
from memfold.notes.sharing import would_unshare
from memfold.secrets import secrets_in
from memfold.storage.homes import handle_of
from memfold.storage.scope import Scope
from memfold.store import discovery
from memfold.store.discovery import Location
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.view import StoreView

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


def flags_for(call: Call, store: Store) -> tuple[str, ...]:
    """Return the flags that name this store to this caller. A remote one is not shown its path."""
    return store_flags(store.location, hide_path=call.caller.is_remote)


def shell_line(command: Sequence[str], flags: Sequence[str]) -> str:
    """Quote a command for a POSIX shell. Ids and text that start with a dash go last, after `--`."""
    name, *words = command
    count = _OPERANDS.get(name, 0)
    operands, options = words[:count], [*words[count:], *flags]
    has_dash = any(word.startswith("-") and word != "-" for word in operands)
    return shlex.join(["memfold", name, *([*options, "--", *operands] if has_dash else [*operands, *options])])


Command = tuple[str, ...]
_LONGEST_QUOTE = 500


def settling(scope: Scope, kind: str, older: Row, newer_id: str, newer_text: str) -> Command:
    """An update supersedes. A repeat is merged into the older, which has the links.

    But an entry cannot hold a note, and a shared fact gives way only to a shared one.
    """
    if kind == "update" and would_unshare(scope, older.path, newer_id):
        text = newer_text.strip()
        # A text that cannot be shown whole on one line is read from standard input, never cut.
        is_quotable = len(text) <= _LONGEST_QUOTE and text.isprintable() and not secrets_in(text)
        return "remember", text if is_quotable else "-", "--scope", "shared", "--supersedes", older.id
    if kind == "update":
        return "edit", newer_id, "--supersedes", older.id
    keeps_newer = (older.part and "#^" not in newer_id) or would_unshare(scope, newer_id, older.path)
    return "merge", older.id, newer_id, "--into", newer_id if keeps_newer else older.id


def forgetting(view: StoreView, row: Row) -> Command:
    """Forget a note only as it is now. An entry's id is enough, since other entries change its file's hash."""
    if row.part:
        return "forget", row.id
    return "forget", row.id, "--if-hash", view.planner.hash_of(view.files.note(row.path))


def replacing(id: str, text: str, start: int, end: int, new: str) -> Command | None:
    """`edit` wants text that occurs once, so words that are repeated take their surroundings along, but no secret."""
    secrets = secrets_in(text)
    for margin in (0, 4, 12, 40, 120):
        before = text[max(start - margin, 0) : start].rpartition("\n")[2].lstrip("- ")
        after = re.split(r"[\r\n]| \^", text[end : end + margin])[0]
        if any(each.start < end + len(after) and start - len(before) < each.end for each in secrets):
            break
        change = before + text[start:end] + after, before + new + after
        with suppress(MemfoldError):
            if replace_once(text, *change) == text[:start] + new + text[end:]:
                return "edit", id, "--replace", *change
    return None
