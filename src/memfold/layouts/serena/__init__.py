"""Serena's memories: pages without headers in `.serena/memories`, which refer to each other as `mem:topic/name`."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.layout import Layout, Reach, ReadingRules, Syntax, read_start

if TYPE_CHECKING:
    from memfold.layout import Planner

_FOLDER = ".serena/memories"
_NAME = r"[\w-]++(?:[./][\w-]++)*+"
_REFERENCE = rf"(?<![\w/:-])mem:(?P<path>{_NAME})"
# The topic `global` is the folder that all the user's projects share.
_PROJECT_REFERENCE = rf"(?<![\w/:-])mem:(?:(?P<url>global/{_NAME})|(?P<path>{_NAME}))"


def _home() -> Path:
    return Path(os.environ.get("SERENA_HOME", "").strip() or "~/.serena").expanduser()


def configured_patterns(root: Path, key: str) -> list[str]:
    """Return a setting's regular expressions for names of memories, from the user's and the project's settings."""
    patterns: list[str] = []
    for file in (_home() / "serena_config.yml", root.parent / "project.yml", root.parent / "project.local.yml"):
        text = read_start(file, 1_000_000) or ""
        # These lists are nearly always empty, and then need no YAML parser.
        if setting := re.search(rf"^{key}:(?![ \t]*\[\]).*(?:\n[ \t#-].*|\n\r?$)*", text, re.MULTILINE):
            from memfold.markdown.header import OverLimitError, load_block

            with suppress(OverLimitError):  # Serena itself does not start with an invalid file
                listed = (load_block(setting[0]) or {}).get(key)
                items = listed if isinstance(listed, list) else [listed]
                patterns += [str(each) for each in items if each and isinstance(each, str)]
    return patterns


class Serena(Layout):
    precedence = 45
    marker_names = ("memories",)
    project_folders = (_FOLDER,)
    takes_team_facts = True
    # The links of the stock page are examples.
    reading = ReadingRules(syntax=Syntax(links=(_REFERENCE,)), minor_files=r"(?:global/)?memory_maintenance\.md$")

    def planner(self) -> type["Planner"]:
        from memfold.layouts.serena.planner import SerenaPlanner

        return SerenaPlanner

    def recognise(self, folder: Path) -> Path | None:
        return folder if folder.match(_FOLDER) or folder == _home() / "memories" else None

    def reading_at(self, root: Path) -> ReadingRules:
        is_shared = os.path.isdir(root / "global")
        return self.reading if is_shared else self.reading._replace(syntax=Syntax(links=(_PROJECT_REFERENCE,)))

    def installed_stores(self) -> Iterable[Path]:
        shared = _home() / "memories"
        return [shared] if any(shared.glob("global/**/*.md")) else []

    def reach(self, root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Reach:
        return Reach(unsearched=tuple(configured_patterns(root, "ignored_memory_patterns")))
