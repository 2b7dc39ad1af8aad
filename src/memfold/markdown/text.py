"""Line-wise edits that keep a file's BOM, line ends and final newline as they are."""

import codecs
import re
from collections.abc import Sequence

BOM = "\ufeff"


def newline_of(text: str) -> str:
    """The line end that new lines take: that of the first line."""
    end = text.find("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"


def with_newline(text: str, newline: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", newline)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters, cut between words where it has any."""
    line = one_line(text[: length * 4])
    if len(line) <= length:
        return line
    cut = line.rfind(" ", length // 2, length)
    return line[: cut if cut > 0 else length - 1].rstrip(" ,;:") + "…"


def first_sentence(text: str) -> str:
    line = one_line(text[:2000])
    # A stop after one letter, as in "e.g." or an initial, or after a title such as "Dr.", ends nothing.
    end = re.search(r"(?<!\b[A-Za-z])(?<!\b(?:Dr|Mr|Ms|St|vs))(?<!\bMrs)[.!?](?= [^a-z]|$)|[。！？]", line)
    return line[: end.end()] if end else line


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


class LineCounter:
    """Line numbers for offsets that are asked for in rising order, in one pass."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def next_line_start(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)


class Lines:
    """A text as numbered lines, from 0. Removing what was inserted gives back the same bytes."""

    def __init__(self, text: str) -> None:
        self._bom = BOM if text.startswith(BOM) else ""
        text = text.removeprefix(BOM)
        self._return = newline_of(text)[:-1]
        self._has_returns = "\r" in text
        self._unended = bool(text) and not text.endswith("\n")
        # Each item keeps its own `\r`, so a file with mixed line ends keeps them too.
        self._items = (text + self._return).split("\n") if self._unended else text.split("\n")[:-1]

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, number: int) -> str:
        return self._items[number].removesuffix("\r")

    def __str__(self) -> str:
        text = "\n".join(self._items)
        if self._unended:
            return self._bom + text.removesuffix(self._return)
        return self._bom + text + ("\n" if self._items else "")

    def all(self) -> list[str]:
        return [item.removesuffix("\r") for item in self._items] if self._has_returns else self._items.copy()

    def replace(self, number: int, line: str) -> None:
        self._items[number] = line + ("\r" if self._items[number].endswith("\r") else "")

    def insert(self, number: int, lines: Sequence[str]) -> None:
        self._items[number:number] = [line + self._return for line in lines]

    def delete(self, start: int, stop: int) -> None:
        del self._items[start:stop]

    def end_of_text(self, start: int, stop: int) -> int:
        """`stop`, moved back over blank lines but not past `start`."""
        while stop > start and not self[stop - 1].strip():
            stop -= 1
        return stop


# The mark of UTF-32 starts with that of UTF-16. These codecs keep a mark in the text, as U+FEFF.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    return "utf-8"


def readable_text(data: bytes) -> str:
    """Decode a file for reading. Bad bytes become U+FFFD, and lines that all end in CR alone end in LF."""
    text = data.decode(encoding_of(data), errors="replace")
    return text if "\n" in text else text.replace("\r", "\n")


def as_utf8(data: bytes) -> bytes:
    """Return a UTF-16 or UTF-32 file as UTF-8 with a mark. Any other file, or a damaged one, stays as it is."""
    encoding = encoding_of(data)
    try:
        return data if encoding == "utf-8" else data.decode(encoding).encode()
    except UnicodeDecodeError:
        return data


def encode_like(original: bytes, utf8: bytes) -> bytes:
    """Return UTF-8 content in the encoding of the file that it replaces."""
    encoding = encoding_of(original)
    return utf8 if encoding == "utf-8" else f"\ufeff{utf8.decode('utf-8-sig')}".encode(encoding)


def find_encoding_problem(data: bytes) -> tuple[int, str] | None:
    """Return the line and the cause, if rewriting this file's text would damage it."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        return data[: error.start].decode(encoding).count("\n") + 1, f"is not {encoding[:6].upper()}"
    # Without its mark, as when PowerShell appends it, UTF-16 reads as UTF-8 with a NUL beside each letter.
    if encoding == "utf-8" and "\0" in text and (wide := re.search(r"(?:[^\0]\0){4}", text)):
        return text.count("\n", 0, wide.start()) + 1, "has UTF-16 text without a byte order mark"
    if "\n" not in text and "\r" in text:
        return 1, "has lines that end in CR alone, not in LF or CRLF"
    return None


_SHORTEST = 512
_BLOB = rf"(?a)(?<![\w+/=-])([\w+/=-]{{48}})[\w+/=-]{{{_SHORTEST - 48},}}+"


def shorten_blobs(text: str) -> str:
    """Cut each long run of base64 or hex to its start and an ellipsis."""
    return re.sub(_BLOB, r"\1…", text) if len(text) >= _SHORTEST else text
