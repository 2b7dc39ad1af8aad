"""A basic-memory project: typed notes, which link to each other by title, by permalink or by a `memory://` URL."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfold.layout import Layout, Naming, Reach, ReadingRules, Syntax, header_has, read_start

if TYPE_CHECKING:
    from memfold.layout import Note, Planner

_NOTES_SAMPLED, _SAMPLED_PER_FOLDER, _ENTRIES_LISTED = 12, 4, 200
_OBSERVATION_OR_RELATION = r"(?m)^- (?:\[[^\[\]()]{2,}\] |\w+ \[\[)"


def settings() -> dict[str, Any]:
    """Return basic-memory's own settings, which are empty if it was never installed."""
    xdg = os.environ.get("XDG_CONFIG_HOME")
    named = os.environ.get("BASIC_MEMORY_CONFIG_DIR")
    for folder in [named] if named else [*[f"{xdg}/basic-memory"] * bool(xdg), "~/.basic-memory"]:
        if os.path.isfile(file := os.path.expanduser(f"{folder}/config.json")):
            import json

            with suppress(ValueError):
                written = json.loads(read_start(file, 1_000_000) or "")
                return written if isinstance(written, dict) else {}
    return {}


def projects() -> dict[Path, str]:
    """Return the name of each project on this machine, by its folder. Older settings give only a path for each."""
    listed, found = settings().get("projects"), {}
    for name, entry in listed.items() if isinstance(listed, dict) else ():
        path = (entry.get("local_sync_path") or entry.get("path")) if isinstance(entry, dict) else entry
        if isinstance(path, str) and os.path.isabs(path := os.path.expanduser(path)) and os.path.isdir(path):
            found[Path(path).resolve()] = name
    return found


def _sample(root: Path) -> Iterator[str]:
    """Yield the start of a few notes of each folder. A large folder is not listed whole."""
    folders = [str(root)]
    for folder in islice(folders, _NOTES_SAMPLED * 2):
        with suppress(OSError), os.scandir(folder) as listing:
            entries = sorted(islice(listing, _ENTRIES_LISTED), key=lambda entry: entry.name)
            folders += [each.path for each in entries if each.is_dir(follow_symlinks=False) and each.name[0] != "."]
            notes = [each for each in entries if each.name.endswith(".md")]
            yield from (read_start(each.path) or "" for each in notes[:_SAMPLED_PER_FOLDER])


def _is_its_note(text: str) -> bool:
    # A static site's pages have permalinks too, but those are paths from the site's root.
    has_permalink = "permalink:" in text and re.search(r"""(?m)^permalink: *+["']?+[^/\s]""", text)
    return bool(has_permalink) and header_has(text, "title") and header_has(text, "type")


class Permalinks(Naming):
    """A permalink may start with the name of its project, and a link may add or leave out that name."""

    def __init__(self, project: str | None) -> None:
        self.project = project

    def identifier(self, note: "Note") -> str | None:
        return note.field("permalink")

    def other_names(self, note: "Note") -> list[str]:
        permalink, path = note.field("permalink") or "", note.path.removesuffix(".md")
        names = [permalink.partition("/")[2], path]
        return names + [
            f"{self.project}/{name}" for name in (permalink, path, note.field("title")) if self.project and name
        ]


class BasicMemory(Layout):
    # Before `okf`, which would take typed notes beside an `index.md` for a bundle.
    precedence = 35
    encloses_repositories = False
    reading = ReadingRules(
        titles=(),
        naming=Permalinks(None),
        syntax=Syntax(
            # A URL with `*` is a pattern, not a link.
            links=(
                r"(?<=\[\[)memory://(?P<name>[^\[\]|#*\n]++)(?!\*)",
                r"(?<!\[\[)memory://(?P<name>[\w%-]++(?:[./][\w%-]++)*+)(?!/?\*)",
            ),
            relation=r"""[ \t]*[-*+] +(?:([^\s\["'#]+)|"([^"]+)"|'([^']+)') +\[\[""",
        ),
    )

    def planner(self) -> type["Planner"]:
        from memfold.layouts.basic_memory.planner import BasicMemoryPlanner

        return BasicMemoryPlanner

    def recognise(self, folder: Path) -> Path | None:
        return folder if folder in projects() and self._may_be_project(folder) else None

    def resembles(self, folder: Path) -> bool:
        own, others = list[str](), 0
        for text in islice(_sample(folder), _NOTES_SAMPLED):
            if _is_its_note(text):
                own.append(text)
            elif (others := others + 1) * 2 > _NOTES_SAMPLED:  # the rest cannot make up for these
                return False
        # Obsidian Publish has permalinks too.
        if os.path.isdir(folder / ".obsidian") and not any(re.search(_OBSERVATION_OR_RELATION, each) for each in own):
            return False
        return bool(own) and len(own) >= others and self._may_be_project(folder)

    def _may_be_project(self, folder: Path) -> bool:
        """Rule out an exported bundle, and the home folder, which would become the store of every folder in it."""
        return not Path.home().is_relative_to(folder) and not header_has(read_start(folder / "index.md"), "okf_version")

    def reading_at(self, root: Path) -> ReadingRules:
        return self.reading._replace(naming=Permalinks(projects().get(root)))

    def installed_stores(self) -> Iterable[Path]:
        return filter(self._may_be_project, projects())

    def is_harness_workspace(self, root: Path) -> bool:
        """A project may be a team's repository, which must not become the default place for private facts."""
        return False

    def reach(self, root: Path, options: Mapping[str, Any], allowed: Sequence[Path]) -> Reach:
        return Reach(follows_ignore_files=True)
