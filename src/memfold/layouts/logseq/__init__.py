"""A Logseq graph: outlines in `pages/` and `journals/`, which link to each other by the names of pages."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.layout import Layout, Reach, ReadingRules, Syntax, read_start

if TYPE_CHECKING:
    from memfold.layout import Planner

# The closing quote is optional, or a file without one would be scanned again from each quote in it.
_STRING = r'"((?:[^"\\]|\\[\s\S])*+)"?'
_MAX_SETTING_LENGTH = 200


class Settings:
    """The values in a graph's `config.edn` that say where its pages are, and what they are called."""

    def __init__(self, root: Path) -> None:
        written = read_start(root / "logseq" / "config.edn", 1_000_000) or ""
        self._text = re.sub(rf"{_STRING}|;.*", lambda found: "" if found[1] is None else found[0], written)
        self.pages = self._string("pages-directory").strip("/") or "pages"
        self.journals = self._string("journals-directory").strip("/") or "journals"
        self.journal_file = self._string("journal/file-name-format") or "yyyy_MM_dd"
        self.journal_title = self._string("journal/page-title-format") or self._string("date-formatter")
        # In a graph from before Logseq 0.8.9, `___` in a file's name is just that, and a dot separates namespaces.
        self.is_legacy = not re.search(r":file/name-format\s+:triple-lowbar", self._text)
        hidden = re.search(rf":hidden\s*\[((?:[\s,]*{_STRING})*)", self._text)
        self.hidden = [each.lstrip("/") for each in re.findall(_STRING, hidden[1]) if each.strip("/")] if hidden else []

    def _string(self, key: str) -> str:
        found = re.search(rf"(?<!#_):{key}\s+{_STRING}", self._text)
        return found[1][:_MAX_SETTING_LENGTH] if found else ""


def _count_notes(folder: Path) -> int:
    return sum(1 for _ in folder.glob("*.md"))


class Logseq(Layout):
    precedence = 45
    marker_names = ("logseq",)
    encloses_repositories = False
    reading = ReadingRules(titles=(), syntax=Syntax(outlines=True))

    def planner(self) -> type["Planner"]:
        from memfold.layouts.logseq.planner import LogseqPlanner

        return LogseqPlanner

    def recognise(self, folder: Path) -> Path | None:
        if not os.path.isfile(folder / "logseq" / "config.edn"):
            return None
        if not os.path.isdir(folder / ".obsidian"):
            return folder
        # An Obsidian vault that Logseq once opened has the marker too, but keeps its notes elsewhere.
        settings = Settings(folder)
        own = _count_notes(folder / settings.pages) + _count_notes(folder / settings.journals)
        return folder if own * 2 > _count_notes(folder) + sum(1 for _ in folder.glob("[!.]*/*.md")) else None

    def reading_at(self, root: Path) -> ReadingRules:
        from memfold.layouts.logseq.names import PageNames

        settings = Settings(root)
        return self.reading._replace(naming=PageNames(settings.journal_file, settings.journal_title))

    def reach(self, root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Reach:
        # `logseq/` holds backups and earlier versions of pages.
        return Reach(
            never=("logseq/",),
            unsearched=tuple(f"{re.escape(each.removesuffix('.md'))}.*" for each in Settings(root).hidden),
        )
