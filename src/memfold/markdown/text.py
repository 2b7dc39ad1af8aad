"""Plain text: shortening it, finding and editing its lines, and its encodings and line ends."""

import codecs
import re
from collections.abc import Sequence

BOM = "\ufeff"

# UTF-32 comes first, because its BOM starts with that of UTF-16. These codecs leave the BOM in the text, as U+FEFF.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_MIN_BLOB_LENGTH = 512
_BLOB = rf"(?a)(?<![\w+/=-])([\w+/=-]{{48}})[\w+/=-]{{{_MIN_BLOB_LENGTH - 48},}}+"


def newline_of(text: str) -> str:
    """Return the line end of the first line. New lines get the same one."""
    end = text.find("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"


def with_newline(text: str, newline: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", newline)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, length: int) -> str:
    """Return the text as one line of at most `length` characters, cut between words if possible."""
    line = one_line(text[: length * 4])
    if len(line) <= length:
        return line
    cut = line.rfind(" ", length // 2, length)
    return line[: cut if cut > 0 else length - 1].rstrip(" ,;:") + "…"


def shorten_blobs(text: str) -> str:
    """Replace each long run of base64 or hex with its start and an ellipsis."""
    return re.sub(_BLOB, r"\1…", text) if len(text) >= _MIN_BLOB_LENGTH else text


def first_sentence(text: str) -> str:
    line = one_line(text[:2000])
    # A full stop does not end the sentence after a single letter, as in "e.g.", or after a title such as "Dr.".
    end = re.search(r"(?<!\b[A-Za-z])(?<!\b(?:Dr|Mr|Ms|St|vs))(?<!\bMrs)[.!?](?= [^a-z]|$)|[。！？]", line)
    return line[: end.end()] if end else line


def starts_list_item(line: str) -> bool:
    return bool(re.match(r"\s*(?:[-*+]|\d+[.)])\s", line))


def starts_item_or_row(line: str) -> bool:
    return line.lstrip().startswith("|") or starts_list_item(line)


def line_at(text: str, offset: int) -> int:
    """Return the number, from 1, of the line that holds `offset`."""
    return text.count("\n", 0, offset) + 1


class LineCounter:
    """Turns offsets into line numbers in one pass. The offsets must be asked for in increasing order."""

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
    """An editable list of a text's lines, numbered from 0. It preserves the BOM, line ends and final newline."""

    def __init__(self, text: str) -> None:
        self._bom = BOM if text.startswith(BOM) else ""
        text = text.removeprefix(BOM)
        self._cr = newline_of(text)[:-1]
        self._has_cr = "\r" in text
        self._lacks_final_newline = bool(text) and not text.endswith("\n")
        # Each line keeps its own `\r`, so that mixed line ends are preserved.
        self._lines = (text + self._cr).split("\n") if self._lacks_final_newline else text.split("\n")[:-1]

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, number: int) -> str:
        return self._lines[number].removesuffix("\r")

    def __str__(self) -> str:
        text = "\n".join(self._lines)
        if self._lacks_final_newline:
            return self._bom + text.removesuffix(self._cr)
        return self._bom + text + ("\n" if self._lines else "")

    def all(self) -> list[str]:
        return [item.removesuffix("\r") for item in self._lines] if self._has_cr else self._lines.copy()

    def replace(self, number: int, line: str) -> None:
        self._lines[number] = line + ("\r" if self._lines[number].endswith("\r") else "")

    def insert(self, number: int, lines: Sequence[str]) -> None:
        self._lines[number:number] = [line + self._cr for line in lines]

    def delete(self, start: int, stop: int) -> None:
        del self._lines[start:stop]

    def end_of_text(self, start: int, stop: int) -> int:
        """Return `stop`, moved back over blank lines but not past `start`."""
        while stop > start and not self[stop - 1].strip():
            stop -= 1
        return stop


def encoding_of(data: bytes) -> str:
    """Return the encoding that a file's BOM names, or UTF-8 if it has none."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    return "utf-8"


def readable_text(data: bytes) -> str:
    """Decode a file for reading. Invalid bytes become U+FFFD, and a file with only CR line ends gets LF."""
    text = data.decode(encoding_of(data), errors="replace")
    return text if "\n" in text else text.replace("\r", "\n")


def as_utf8(data: bytes) -> bytes:
    """Convert a UTF-16 or UTF-32 file to UTF-8 with a BOM. Any other file, or a damaged one, is unchanged."""
    encoding = encoding_of(data)
    try:
        return data if encoding == "utf-8" else data.decode(encoding).encode()
    except UnicodeDecodeError:
        return data


def encode_like(original: bytes, utf8: bytes) -> bytes:
    """Convert UTF-8 content to the encoding of the file that it replaces."""
    encoding = encoding_of(original)
    return utf8 if encoding == "utf-8" else f"\ufeff{utf8.decode('utf-8-sig')}".encode(encoding)


def find_encoding_problem(data: bytes) -> tuple[int, str] | None:
    """Return a line number and a cause if decoding and rewriting this file would damage it."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        return data[: error.start].decode(encoding).count("\n") + 1, f"is not {encoding[:6].upper()}"
    # UTF-16 without a BOM, as PowerShell appends it, decodes as UTF-8 with a NUL beside each letter.
    if encoding == "utf-8" and "\0" in text and (wide := re.search(r"(?:[^\0]\0){4}", text)):
        return text.count("\n", 0, wide.start()) + 1, "has UTF-16 text without a byte order mark"
    if "\n" not in text and "\r" in text:
        return 1, "has lines that end in CR alone, not in LF or CRLF"
    return None
