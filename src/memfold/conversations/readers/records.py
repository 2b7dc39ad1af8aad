"""Taking values from a log's JSON records, in which any field may be missing or have the wrong type."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from memfold.conversations.logs import UnreadableLogError

Record = dict[str, Any]

# In bytes. A longer record is skipped and counted, since parsing can take ten times its size in memory.
LONGEST_RECORD = 16 * 2**20
# What can stand around a record: white space, a byte order mark, and the zeros that a crash leaves.
PADDING = b" \t\r\n\0\xef\xbb\xbf"

# The `type` of the object that starts here. With no bracket before it, the key is not that of another object.
OWN_TYPE = rb'\{[^{}\[]*?"type"\s*:\s*"([\w-]+)"'

# In bytes: how far into a record its kind is looked for.
_HEAD = 1500
_compiled: Callable[[bytes], re.Pattern[bytes]] = cache(re.compile)
_DECODER = json.JSONDecoder(strict=False)


class BadRecordError(Exception):
    """A record is damaged, or of an unknown kind."""


def head_match(pattern: bytes, data: bytes) -> re.Match[bytes] | None:
    """Match the start of a record that has not been parsed.

    The pattern must hold a key with its quotes and its colon. No text can imitate that, because the quotes inside a
    JSON string are escaped.
    """
    return _compiled(pattern).match(data, 0, _HEAD)


def has_text_key(data: bytes) -> bool:
    """Whether a record that has not been parsed has the key `text`, at any depth."""
    end = len(data)
    # Measured, `rfind` takes a third of the time of `find` or a pattern.
    while (end := data.rfind(b'"text"', 0, end)) >= 0:
        if _compiled(rb'"text"\s*:').match(data, end):
            return True
    return False


def parse_record(data: bytes) -> Record:
    if len(data) > LONGEST_RECORD:
        raise BadRecordError
    try:
        record = _DECODER.decode(data.strip(PADDING).decode(errors="replace"))
    except (ValueError, RecursionError):
        raise BadRecordError from None
    if not isinstance(record, dict):
        raise BadRecordError
    return record


def record_file_bytes(file: str | Path) -> bytes:
    """Read a file that holds one record, to just after the longest that is parsed."""
    with open(file, "rb") as stream:
        return stream.read(min(os.fstat(stream.fileno()).st_size, LONGEST_RECORD) + 1)


def required_record(file: Path) -> Record:
    try:
        return parse_record(record_file_bytes(file))
    except BadRecordError:
        raise UnreadableLogError(f"it is not a JSON object of at most {LONGEST_RECORD >> 20} MiB") from None


def optional_record(file: Path) -> Record:
    with suppress(OSError, BadRecordError):
        return parse_record(record_file_bytes(file))
    return {}


def as_record(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def as_text(value: Any) -> str:
    """Return a string without NULs or lone surrogates, which cannot be stored. Any other value counts as empty."""
    if not isinstance(value, str):
        return ""
    return (value if value.isascii() else value.encode(errors="replace").decode()).replace("\0", " ")


def as_time(value: Any) -> str:
    """Return an ISO 8601 time, or milliseconds since 1970, as a turn's time. Any other value counts as empty."""
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value / 1000, UTC)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
    return moment.isoformat()[:19] + "Z"


def text_blocks(content: Any) -> list[str]:
    """Return the texts of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return [as_text(content)]
    if not isinstance(content, list):
        raise BadRecordError
    return [as_text(block.get("text")) for block in map(as_record, content) if block.get("type") in ("text", "Text")]


def digest(*values: object) -> str:
    """Return a short hash of strings without NULs, bytes and numbers."""
    import hashlib  # a search that finds no log changed does not need it

    return hashlib.blake2b("\0".join(map(str, values)).encode(errors="replace"), digest_size=12).hexdigest()
