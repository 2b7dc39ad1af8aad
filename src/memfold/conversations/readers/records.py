"""Taking values from a log's JSON records, in which any field may be missing or have the wrong type."""

import json
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]

# In bytes. A longer record is skipped and counted, since parsing can take ten times its size in memory.
LONGEST_RECORD = 16 * 2**20
# What can stand around a record: white space, a byte order mark, and the zeros that a crash leaves.
PADDING = b" \t\r\n\0\xef\xbb\xbf"

_DECODER = json.JSONDecoder(strict=False)


class BadRecordError(Exception):
    """A record is damaged, or of an unknown kind."""


def parse_record(data: bytes) -> Record:
    try:
        record = _DECODER.decode(data.strip(PADDING).decode(errors="replace"))
    except (ValueError, RecursionError):
        raise BadRecordError from None
    if not isinstance(record, dict):
        raise BadRecordError
    return record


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
    """Return a short hash of strings, bytes and numbers."""
    from hashlib import blake2b  # a search that finds no log changed does not need it

    return blake2b(ascii(values).encode(), digest_size=12).hexdigest()
