"""Line-wise edits that keep a file's BOM, line ends and final newline as they are."""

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
