"""Reading a log that has a JSON record on each line, and that grows at its end."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from memfold.conversations.logs import Conversation, Reader, Reading, Turn, UnreadableLogError
from memfold.conversations.readers.records import (
    LONGEST_RECORD,
    PADDING,
    BadRecordError,
    Record,
    as_time,
    digest,
    parse_record,
)
from memfold.conversations.readers.turns import Turns

# What a reader carries from one record to the next. It is stored with the position, so it holds no text.
State = dict[str, str]

# In bytes: how much of each end of what was read must be unchanged for a reading to go on from there.
_SAMPLE = 4096
_BUFFER = 2**18


class JsonLinesReader(Reader):
    def is_known_to_hold_no_turn(self, line: bytes) -> bool:
        """Tell from a line's bytes, as `head_match` does, that it need not be parsed. Most of a log is such lines."""
        return False

    def turn_in(self, record: Record, state: State) -> Turn | None:
        """Return a record's turn, as `Turns.add` takes it, or raise `BadRecordError`. Its key may be empty."""
        raise NotImplementedError

    def read(self, file: Path, conversation: Conversation, position: str) -> Reading:
        turns, has_partial_line = Turns(conversation.started), False
        with open(file, "rb", _BUFFER) as stream:
            start, state = _resume(stream, position)
            offset = stream.seek(start)
            for line, size, has_ending in _lines(stream):
                if not has_ending and not _is_whole(line):
                    has_partial_line = True
                    break
                try:
                    if turn := self._turn_on(line, state):
                        turns.add(turn if turn.key else turn._replace(key=digest(conversation.id, offset)))
                except BadRecordError:
                    turns.skipped += 1
                offset += size
            return Reading(turns.listed(), _position(stream, offset, state), start > 0, turns.skipped, has_partial_line)

    def _turn_on(self, line: bytes | None, state: State) -> Turn | None:
        if line is None:
            raise BadRecordError
        if line.endswith((b"}\n", b"}\r\n")):
            if self.is_known_to_hold_no_turn(line):
                return None
        elif not line.strip(PADDING):
            return None
        return self.turn_in(parse_record(line), state)


def records_in(file: Path) -> Iterator[Record]:
    """Yield a log's records, for finding its header. Refuse a file that has complete lines but no record."""
    if file.suffix == ".zst":
        raise UnreadableLogError("it is compressed with Zstandard")
    has_records = has_damage = False
    with open(file, "rb") as stream:
        for line, _, has_ending in _lines(stream):
            try:
                record = parse_record(line or b"")
            except BadRecordError:
                has_damage |= has_ending and (line is None or bool(line.strip(PADDING)))
                continue
            has_records = True
            yield record
    if has_damage and not has_records:
        raise UnreadableLogError("none of its lines is a JSON record")


def time_of(file: Path) -> str:
    return as_time(file.stat().st_mtime * 1000) or as_time(0)


def _lines(stream: BinaryIO) -> Iterator[tuple[bytes | None, int, bool]]:
    """Yield each line, its size, and whether it has its ending. A line that is too long to keep is given as None."""
    while line := stream.readline(LONGEST_RECORD):
        size = len(line)
        if size < LONGEST_RECORD or line.endswith(b"\n"):
            yield line, size, line.endswith(b"\n")
            continue
        while line and not line.endswith(b"\n"):
            line = stream.readline(_BUFFER)
            size += len(line)
        yield None, size, bool(line)


def _is_whole(line: bytes | None) -> bool:
    """Whether a last line lacks nothing but its ending."""
    with suppress(BadRecordError):
        return line is not None and (line.isspace() or parse_record(line) is not None)
    return False


def _position(stream: BinaryIO, offset: int, state: State) -> str:
    status = os.fstat(stream.fileno())
    return json.dumps([offset, _fingerprint(stream, offset), status.st_size, status.st_mtime_ns, state])


def _resume(stream: BinaryIO, position: str) -> tuple[int, State]:
    """Return the offset and state to go on from: the start, unless the file has only grown.

    This misses only an edit in place that keeps the length of what was read and both its ends, in a file that grew too.
    """
    status = os.fstat(stream.fileno())
    with suppress(ValueError, TypeError):
        offset, fingerprint, size, modified, state = json.loads(position)
        has_only_grown = status.st_size > size or (status.st_size, status.st_mtime_ns) == (size, modified)
        if has_only_grown and 0 < offset <= size and fingerprint == _fingerprint(stream, offset):
            return offset, dict(state)
    return 0, {}


def _fingerprint(stream: BinaryIO, offset: int) -> str:
    size = min(offset, _SAMPLE)
    stream.seek(offset - size)
    last = stream.read(size)
    stream.seek(0)
    return digest(os.fstat(stream.fileno()).st_ino, stream.read(size), last)
