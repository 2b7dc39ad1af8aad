"""Writing a command as a line for a harness's shell, and reading such a line back."""

import re
import shlex
import sys
from collections.abc import Sequence

_PLAIN = re.compile(r"[\w:/.-]+")
# Within double quotes, one of bash, cmd and PowerShell still gives these a meaning.
_SPECIAL = re.compile('[$`%"\u201c-\u201e]')
# PowerShell takes curly quotes for straight ones.
_QUOTE = "['\u2018-\u201b]"
_POWERSHELL_WORD = re.compile(rf"""'((?:{_QUOTE}{{2}}|[^'])*)'(?!\S)|"([^"]*)"(?!\S)|(\S+)""")


def line_for_any_shell(words: Sequence[str]) -> str | None:
    """Return a line that every shell of this system reads alike. On Windows there may be none."""
    if sys.platform != "win32":
        return shlex.join(words)
    words = _with_slashes(words)
    # PowerShell runs a quoted program only after `&`, which bash and cmd reject.
    if not _PLAIN.fullmatch(words[0]) or any(map(_SPECIAL.search, words)):
        return None
    return " ".join(word if _PLAIN.fullmatch(word) else f'"{word}"' for word in words)


def powershell_line(words: Sequence[str]) -> str:
    def quoted(word: str) -> str:
        return word if _PLAIN.fullmatch(word) else "'" + re.sub(_QUOTE, r"\g<0>\g<0>", word) + "'"

    return " ".join(["&", *map(quoted, _with_slashes(words))])


def words_of(line: str) -> list[str]:
    """Split either kind of line. Raises `ValueError` if a quote is not closed."""
    if not line.startswith("& "):
        return shlex.split(line)
    found = _POWERSHELL_WORD.findall(line[2:])
    return [re.sub(rf"({_QUOTE})\1", r"\1", single) or double or bare for single, double, bare in found]


def _with_slashes(words: Sequence[str]) -> list[str]:
    return [word.replace("\\", "/") for word in words]
