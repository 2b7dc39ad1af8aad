"""Looking for exact text in a log's bytes, whatever kind of record holds it."""

import json
import os
from collections.abc import Collection
from contextlib import suppress

_CHUNK_BYTES = 8 * 1024 * 1024


def log_holds(path: str, texts: Collection[str]) -> bool:
    """Whether a log, or its write-ahead log, has one of these texts in a JSON string. ASCII letter case is ignored."""
    spellings = {
        json.dumps(text, ensure_ascii=escapes)[1:-1].encode(errors="replace").lower()
        for text in texts
        for escapes in (True, False)
    }
    return any(_file_holds(file, spellings) for file in (path, f"{path}-wal") if os.path.isfile(file))


def _file_holds(path: str, texts: Collection[bytes]) -> bool:
    overlap, last = max(map(len, texts)), b""
    with suppress(OSError), open(path, "rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            data = last[-overlap:] + chunk.lower()
            if any(text in data for text in texts):
                return True
            last = data
    return False
