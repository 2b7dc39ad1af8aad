"""Choose file names for new notes that are valid on every file system and match the style of their folder."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.names import note_id
from memfold.storage.scope import is_ignored_by_default

# How many notes are sampled to learn a folder's conventions.
SAMPLE_SIZE = 100

_MAX_BYTES = 120
_MAX_WORDS = 8
# These are not allowed on Windows, or break an Obsidian link.
_UNSAFE_CHARACTER = re.compile(r"""[\\/*?"<>:|#^\[\]\x00-\x1f\x7f]|%%""")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
# These names are special to some layout or harness, and many file systems ignore case.
_RESERVED = ("index", "log", "memory", "claude", "agents", "gemini")
_DATE_PREFIX = re.compile(r"\d{4}-\d\d-\d\d([-_ ])")


class Pattern(NamedTuple):
    """A style of file name, such as `deploy-days`, `Deploy days` or `feedback_deploy_days`."""

    separator: str = "-"
    capitalised: bool = False
    # The separator after the prefix, if names start with the note's type or date.
    after_type: str | None = None
    after_day: str | None = None

    def stem(self, title: str, type: str | None = None, day: date | None = None, *, derived: bool = False) -> str:
        """Return a file name, without its suffix. A title that was `derived` from the text is cut to a few words."""
        as_typed = _UNSAFE_CHARACTER.sub(" ", title.rstrip("…")).strip(". ").split()
        words = as_typed if self.separator == " " else slug_words(title)
        words = words[: _MAX_WORDS if derived else None] or ["note"]
        if self.after_type and type and words[0].lower() == type.lower() and words[1:]:
            del words[0]
        stem = self.separator.join(words)
        stem = stem[0].upper() + stem[1:] if self.capitalised else stem
        if self.after_type and type:
            stem = self.separator.join(slug_words(type)) + self.after_type + stem
        if self.after_day and day and not _DATE_PREFIX.match(stem):
            stem = f"{day}{self.after_day}{stem}"
        stem = stem.encode()[:_MAX_BYTES].decode(errors="ignore").rstrip(" ._-") or "note"
        return f"{stem.replace('.', ' ')}{self.separator}note" if is_reserved(stem) else stem

    def numbered(self, stem: str) -> Iterator[str]:
        """Yield `stem`, then `stem-2`, `stem-3` and so on without end."""
        yield stem
        yield from (f"{stem}{self.separator}{number}" for number in count(2))


def is_reserved(stem: str) -> bool:
    return stem.lower() in _RESERVED or bool(_WINDOWS_DEVICE.fullmatch(stem))


def slug_words(title: str) -> list[str]:
    """Split a title in any script into lower-case words. A title of only symbols gives their Unicode names."""
    text = re.sub(r"(?<=\w)['’](?=\w)", "", unicodedata.normalize("NFC", title[:1000]).lower())
    text = re.sub(r"(?<=[a-z])#(?!\w)", " sharp", text.replace("++", " plus plus"))
    words = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in text.replace("\ufe0f", "")
    )
    return words.split() or re.findall(r"\w+", " ".join(unicodedata.name(symbol, "") for symbol in text[:3]).lower())


def pattern_of(siblings: Sequence[tuple[str, str | None]]) -> Pattern:
    """Return the pattern that most of a folder's notes follow. Each is given as its file stem and its type."""
    after_type, after_day, separators = Counter[str](), Counter[str](), Counter[str]()
    capitals = 0
    for stem, type in siblings:
        if dated := _DATE_PREFIX.match(stem):
            after_day[dated[1]] += 1
            stem = stem[dated.end() :]
        elif type and (typed := re.match(rf"{re.escape(type)}([-_])(?=.)", stem, re.IGNORECASE)):
            after_type[typed[1]] += 1
            stem = stem[typed.end() :]
        if separator := " " if " " in stem else max("-_", key=stem.count) if re.search("[-_]", stem) else None:
            separators[separator] += 1
        capitals += stem[:1].isupper() and not stem[1:2].isupper()

    def majority(uses: Counter[str]) -> str | None:
        # A single `project-deadline` may start with its type by chance. A single `project_deadline` does not.
        mark, times = uses.most_common(1)[0] if uses else ("", 0)
        return mark if uses.total() * 2 > len(siblings) and (times > 1 or mark == "_") else None

    capitalised = capitals * 2 > len(siblings)
    usual = majority(after_type) or (" " if capitalised else "-")
    separator = separators.most_common(1)[0][0] if separators else usual
    return Pattern(separator, capitalised, majority(after_type), majority(after_day))


def checked_id(name: str) -> str:
    """Convert a name from the user to a note id. Refuse one that leaves the store or is not portable."""
    id = note_id(unicodedata.normalize("NFC", name.strip()))
    parts = id.split("/")
    if ".." in id.replace("\\", "/").split("/") or id.startswith(("/", "~/", "\\")) or re.match(r"[A-Za-z]:[/\\]", id):
        raise MemfoldError("outside-store", f"the name `{name}` points outside the store. Give a name inside it.")
    for part in parts:
        if not part or is_ignored_by_default(part):
            cause = "has a part that is empty or hidden"
        elif unsafe := _UNSAFE_CHARACTER.search(part):
            cause = f"contains {unsafe[0]!r}, which breaks links or some file systems"
        elif part != part.rstrip(". ") or _WINDOWS_DEVICE.fullmatch(part):
            cause = "cannot be used on Windows"
        elif len(part.encode()) > 240:
            cause = "is over 240 bytes long"
        else:
            continue
        raise MemfoldError("bad-name", f"the name `{name[:80]}` {cause}. Choose another.")
    return id
