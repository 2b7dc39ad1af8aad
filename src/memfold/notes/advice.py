"""Build the commands that results suggest to the user.

Each one names its store, so that it acts on the right store from any working directory.
"""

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
from memfold.store.store_set import tagged
from memfold.store.view import StoreView

# A command's name and arguments, without the leading `memfold`.
CommandLine = tuple[str, ...]

_MAX_INLINE_TEXT = 500
# How many positional arguments each command takes before its flags.
_OPERAND_COUNTS = {"edit": 1, "forget": 1, "remember": 1, "show": 1, "merge": 2}
_FLAGS_WITH_AN_ID = ("--supersedes", "--into")


def store_flags(location: Location, *, hide_path: bool = False) -> tuple[str, ...]:
    """Return the flags that select this store. They include --layout if the folder would be recognised as another."""
    flags = "--store", handle_of(location.root) if hide_path else str(location.root)
    with suppress(MemfoldError):
        found = discovery.at(location.root, None, "")
        if (found.root, found.layout) == (location.root, location.layout):
            return flags
    return "--layout", location.layout.name, *flags


def flags_for(call: Call, store: Store) -> tuple[str, ...]:
    """Return the flags that select this store, without showing its path to a remote caller."""
    return store_flags(store.location, hide_path=call.caller.is_remote)


def advised_line(call: Call, store: Store, command: CommandLine) -> str:
    """Return the shell line that runs a command on this store."""
    return shell_line(with_unique_ids(call, store, command), flags_for(call, store))


def with_unique_ids(call: Call, store: Store, command: Sequence[str]) -> CommandLine:
    """Tag each id that is also a name in another store. An agent runs the command as a tool, without --store."""
    operands = range(0 if command[0] == "remember" else _OPERAND_COUNTS.get(command[0], 0))
    flagged = (at for at, word in enumerate(command[:-1]) if word in _FLAGS_WITH_AN_ID)
    places = {at + 1 for at in (*operands, *flagged)}
    given = call.stores.ids_in(store, [command[at] for at in places])
    return tuple(
        tagged(store, word) if at in places and given[word] != word else word for at, word in enumerate(command)
    )


def shell_line(command: Sequence[str], flags: Sequence[str]) -> str:
    """Quote a command for a POSIX shell. Ids and text that start with a dash go last, after `--`."""
    name, *words = command
    count = _OPERAND_COUNTS.get(name, 0)
    operands, options = words[:count], [*words[count:], *flags]
    has_dash = any(word.startswith("-") and word != "-" for word in operands)
    return shlex.join(["memfold", name, *([*options, "--", *operands] if has_dash else [*operands, *options])])


def resolve_command(scope: Scope, kind: str, older: Row, newer_id: str, newer_text: str) -> CommandLine:
    """Return the command that resolves a contradiction or a duplicate.

    For a contradiction (`kind` is "update"), the newer fact supersedes the older. A duplicate is merged into the older
    fact, which other notes may already link to. There are two exceptions: a note cannot be merged into an entry, and
    only a shared fact may replace a shared fact.
    """
    if kind == "update" and would_unshare(scope, older.path, newer_id):
        return "remember", inline_text(newer_text), "--scope", "shared", "--supersedes", older.id
    if kind == "update":
        return "edit", newer_id, "--supersedes", older.id
    keeps_newer = (older.part and "#^" not in newer_id) or would_unshare(scope, newer_id, older.path)
    return "merge", older.id, newer_id, "--into", newer_id if keeps_newer else older.id


def inline_text(text: str) -> str:
    """Return a text for a command line, or `-` if it cannot be shown in full on one line. It is never truncated."""
    text = text.strip()
    return text if len(text) <= _MAX_INLINE_TEXT and text.isprintable() and not secrets_in(text) else "-"


def forget_command(view: StoreView, row: Row) -> CommandLine:
    """Return the command that forgets a note, provided that it has not changed in the meantime.

    An entry gets no hash, because the hash of its file changes with every other entry.
    """
    if row.part:
        return "forget", row.id
    return "forget", row.id, "--if-hash", view.planner.hash_of(view.files.note(row.path))


def replace_command(id: str, text: str, start: int, end: int, new: str) -> CommandLine | None:
    """Return the `edit` command that replaces `text[start:end]` with `new`, or None if there is no safe one.

    `edit --replace` needs text that occurs only once, so surrounding text is added until it does. A secret is never
    included.
    """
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
