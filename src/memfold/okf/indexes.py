"""Building a bundle's indexes. Each folder's index lists its subfolders, and its concepts by type."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from memfold.disclosure import redact_summary
from memfold.markdown.index_file import IndexFile, IndexItem
from memfold.markdown.links import encode_target, escape_label, escape_text, relative_path
from memfold.markdown.names import fold_case, folder_of
from memfold.markdown.note import DESCRIPTION_LENGTH
from memfold.markdown.text import one_line, shorten

_FOLDERS = "Folders"


def build_indexes(concepts: Iterable[tuple[IndexItem, str | None]], existing: Mapping[str, str]) -> dict[str, str]:
    """Return the text of every index, by path, for these concepts and their types.

    An `existing` index keeps its text and gains the entries that it lacks.
    """
    sections = defaultdict[str, dict[str, list[IndexItem]]](lambda: defaultdict(list), {"": defaultdict(list)})
    folders: set[str] = set()
    for item, type in sorted(concepts, key=lambda concept: concept[0].path):
        heading = redact_summary(one_line(type or "")) or "Concepts"
        sections[folder := folder_of(item.path)][heading[0].upper() + heading[1:]].append(item)
        while folder and folder not in folders:
            folders.add(folder)
            sections[folder_of(folder)][_FOLDERS].append(IndexItem(f"{folder}/index.md", folder.rpartition("/")[2], ""))
            folder = folder_of(folder)
    paths = {f"{folder}/index.md".lstrip("/"): listed for folder, listed in sections.items()}
    return dict(existing) | {path: _add_missing(path, existing.get(path, ""), listed) for path, listed in paths.items()}


def with_folder(root_index: str, folder: str) -> str:
    """Return the root index with a line for one of the root's folders."""
    return _add_missing("index.md", root_index, {_FOLDERS: [IndexItem(f"{folder}/index.md", folder, "")]})


def _add_missing(path: str, text: str, sections: Mapping[str, list[IndexItem]]) -> str:
    listed = {fold_case(entry.path) for entry in IndexFile(path, text).entries()}
    for name in sorted(sections, key=lambda name: (name != _FOLDERS, name)):
        lines = "".join(index_line(path, item) for item in sections[name] if fold_case(item.path) not in listed)
        heading = f"# {escape_label(name)}\n\n"
        if lines and (own := re.search(rf"^{re.escape(heading)}(?:\* .*\n)+", text, re.MULTILINE)):
            text = text[: own.end()] + lines + text[own.end() :]
        elif lines:
            text = (text.rstrip("\n") + "\n\n" if text.strip() else "") + heading + lines
    return text


def index_line(index: str, item: IndexItem) -> str:
    summary = escape_text(shorten(redact_summary(one_line(item.summary)), 2 * DESCRIPTION_LENGTH))
    link = f"[{escape_label(redact_summary(one_line(item.label)))}]({encode_target(relative_path(index, item.path))})"
    return f"* {link} - {summary}\n" if summary else f"* {link}\n"


def link_from_root(path: str) -> str:
    """Return a link target that works from any file of the bundle."""
    return encode_target(f"/{path}")
