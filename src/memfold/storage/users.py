"""The folders of an application's users: what each is called, and the record in it that says whose it is."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from memfold.errors import MemfoldError, UsageError
from memfold.storage import disk
from memfold.storage.homes import blake2b

FORMAT = 1
RECORD = ".memfold-user.json"
_PREFIX_LENGTH = 24
_FOLDER_NAME = re.compile(r"[a-z0-9-]+-[0-9a-f]{32}")


class UserRecord(NamedTuple):
    id: str
    layout: str


def checked_id(id: str) -> str:
    if not id:
        raise UsageError("empty-text", "the user's id is empty. Give an id: an empty one never means everyone.")
    return id


def folder_name(id: str) -> str:
    """Return a name that is valid on every file system, and that differs for any two ids. Never change it."""
    # Only ASCII is kept, since Unicode's tables differ between versions of Python.
    prefix = "-".join(re.findall("[A-Za-z0-9]+", id)).lower()[:_PREFIX_LENGTH].rstrip("-")
    digest = blake2b(checked_id(id).encode(errors="surrogatepass"), digest_size=16).hexdigest()
    return f"{prefix or 'user'}-{digest}"


def digest_in(folder: Path) -> str:
    """Return the part of a user's folder name that is a hash of their id."""
    return folder.name.rpartition("-")[2]


def escaped(id: str) -> str:
    """Percent-encode an id. JSON alone would not keep it exact, since it joins two surrogates into one character."""
    return quote(id, safe=" !\"#$&'()*+,/:;<=>?@[]^`{|}", errors="surrogatepass")


def unescaped(text: str) -> str:
    return unquote(text, errors="surrogatepass")


def folders_in(users: Path) -> list[Path]:
    with suppress(FileNotFoundError):
        return [users / name for name in os.listdir(users) if _FOLDER_NAME.fullmatch(name)]
    return []


def read_record(folder: Path) -> UserRecord | None:
    """Return the record in a user's folder, or None before their first write."""
    file = folder / RECORD
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] > FORMAT:
            raise MemfoldError("bad-user", f"{file} is from a later memfold. Upgrade memfold to use it.")
        return UserRecord(unescaped(stored["id"]), str(stored["layout"]))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError):
        advice = "Check its permissions, or delete it: the user's next write makes it again."
        raise MemfoldError("bad-user", f"{file} cannot be read. {advice}") from None


def write_record(folder: Path, record: UserRecord) -> None:
    """The caller holds the store's lock."""
    # The store above may be a team's, in a repository.
    with suppress(FileExistsError), open(folder.parent / ".gitignore", "xb") as ignored:
        ignored.write(b"*\n")
    draft = folder / f"{RECORD}.draft"
    draft.unlink(missing_ok=True)
    stored = {"version": FORMAT, "id": escaped(record.id), "layout": record.layout}
    disk.write_durably(draft, f"{json.dumps(stored)}\n".encode())
    draft.replace(folder / RECORD)
    disk.sync_folder(folder.parent)
