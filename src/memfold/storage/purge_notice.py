"""The format of a purge notice, which tells other copies of a store's history what to erase.

A notice is one JSON object. It holds a time, two flags and salted hashes, and never a name or any text.
"""

import json
import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple, Self

FORMAT = 1
MAX_BYTES = 1_000_000
# With this many in each list, a notice still fits in MAX_BYTES.
_MAX_HASHES = 5000


def salted(salt: str, text: str) -> str:
    return blake2b(f"{salt}\0{text}".encode(errors="surrogatepass"), digest_size=8).hexdigest()


def salted_all(salt: str, texts: Iterable[str]) -> frozenset[str]:
    return frozenset(sorted({salted(salt, text) for text in texts})[:_MAX_HASHES])


class PurgeNotice(NamedTuple):
    time: str
    salt: str
    # The note had left the store before the purge.
    was_forgotten: bool = False
    # The purging history holds the note's whole life, so a note that another history created is a different one.
    has_creation: bool = False
    # Where the note and its attachments were last, and every path that they have had.
    last_paths: frozenset[str] = frozenset()
    paths: frozenset[str] = frozenset()
    # The SHA-256 of each version of the note's file, and of its last body. For an entry, its last lines.
    versions: frozenset[str] = frozenset()
    # The versions of other notes that have had one of its paths, or the lines of other entries that had its id.
    other_versions: frozenset[str] = frozenset()
    # For an entry, each id that it has had. Empty for a whole note.
    entry_ids: frozenset[str] = frozenset()
    lines: frozenset[str] = frozenset()

    def encode(self) -> bytes:
        return json.dumps({"version": FORMAT, **self._asdict()}, default=sorted).encode() + b"\n"

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Raises `ValueError`, with the reason, for anything but a whole notice of this format."""
        try:
            fields = json.loads(data)
            if fields["version"] != FORMAT:
                raise NotImplementedError
            time, salt, was_forgotten, has_creation, *lists = (fields[name] for name in cls._fields)
            if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", time) or not re.fullmatch(r"\w{1,64}", salt):
                raise ValueError
            return cls(time, salt, was_forgotten is True, has_creation is True, *map(frozenset, lists))
        except NotImplementedError:
            raise ValueError("it is from a later memfold") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ValueError("it is damaged") from None
