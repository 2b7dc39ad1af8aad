"""Convert between a file's bytes and its text. A file is UTF-8 unless its byte order mark says otherwise."""

import codecs
import re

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


def encoded_like(original: bytes, utf8: bytes) -> bytes:
    """Return UTF-8 content in the encoding of the file that it replaces."""
    encoding = encoding_of(original)
    return utf8 if encoding == "utf-8" else f"\ufeff{utf8.decode('utf-8-sig')}".encode(encoding)


def flaw_in(data: bytes) -> tuple[int, str] | None:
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
