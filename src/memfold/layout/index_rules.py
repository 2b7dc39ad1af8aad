"""What a layout says about its index and its log."""

import re
from typing import NamedTuple

from memfold.markdown import log_file
from memfold.markdown.header import Header
from memfold.markdown.index_file import IndexStyle

_BLOCK_COMMENT = re.compile(r"^[ \t]*<!--(?:(?!-->|<!--).)*-->[ \t]*\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE)


class Cap(NamedTuple):
    """How much of an index is loaded at start."""

    lines: int = 200
    bytes: int = 25_000
    # Claude Code strips the header and block comments before it counts.
    counts_everything: bool = False
    # Claude Code measures a JavaScript string, so its `bytes` are UTF-16 units: one for `猫`, and two for `🦉`.
    counts_utf16: bool = False

    def __str__(self) -> str:
        return f"{self.lines} lines or {self.bytes:,} {self.unit}"

    @property
    def unit(self) -> str:
        return "characters" if self.counts_utf16 else "bytes"

    def length_of(self, text: str) -> int:
        return len(text.encode("utf-16-le")) // 2 if self.counts_utf16 else len(text.encode())

    def size_of(self, text: str) -> tuple[int, int]:
        counted = text if self.counts_everything else loaded_text(text)
        return counted.rstrip().count("\n") + 1, self.length_of(counted)

    def fits(self, text: str) -> bool:
        lines, size = self.size_of(text)
        return lines <= self.lines and size <= self.bytes


def loaded_text(index: str) -> str:
    return _BLOCK_COMMENT.sub("", index[Header(index).body_start :])


class IndexRules(NamedTuple):
    style: IndexStyle = IndexStyle()
    cap: Cap | None = None
    # The text of a new root index. If `required`, a write makes it where there is none.
    blank: str = ""
    required: bool = False
    # Whether a note that belongs under no heading gets one for its type.
    adds_headings: bool = False


class LogRules(NamedTuple):
    style: log_file.LogStyle
    # The text of a new root log. If `required`, a write makes it where there is none.
    blank: str
    required: bool = False
