"""A store of any layout taken as a bundle, and the mending of its indexes and logs."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from functools import cache

from memfold.health.file_rules import conflict_line
from memfold.markdown.header_edit import set_field
from memfold.markdown.index_file import IndexItem
from memfold.markdown.names import folder_of, is_markdown, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import newline_of, with_newline
from memfold.okf import READING, config
from memfold.okf.conformance import INDEX
from memfold.okf.indexes import build_indexes
from memfold.okf.logs import DayFor
from memfold.okf.project_memory import moment_of, project_type
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView

ISSUE_KEY = re.compile(r"[A-Za-z][A-Za-z0-9]*-\d+\b")
_VERSION_SAMPLE = 50


def is_project_memory(view: StoreView) -> bool:
    """Any bundle may have references, so they prove nothing."""
    types = set(map(project_type, view.tables.types())) - {None, "reference"}
    return bool(types) or view.files.exists(config.FILE)


def indexes_by_folder(paths: Iterable[str]) -> dict[str, str]:
    return {folder_of(path): path for path in paths if READING.is_index(path)}


def can_mend(file: Note) -> bool:
    return file.text.encode() == file.data and not conflict_line(file) and not file.header.problem


def write_indexes(
    tx: Transaction, concepts: list[tuple[IndexItem, str | None]], folders: Collection[str] | None
) -> None:
    """Make or complete the index of each of these folders, or of all."""
    change, spelled = tx.change, indexes_by_folder(tx.paths())
    files = {folder: change.note(path) for folder, path in spelled.items() if folders is None or folder in folders}
    existing = {f"{folder}/{INDEX}".lstrip("/"): with_newline(file.text, "\n") for folder, file in files.items()}
    for path, text in build_indexes(tx.indexes.without_secrets(concepts), existing).items():
        file = files.get(folder_of(path))
        if (folders is not None and folder_of(path) not in folders) or text == existing.get(path):
            continue
        if not file:
            change.write(path, with_version(tx, text) if path == INDEX else text, shared=True)
        elif can_mend(file):
            change.write(file.path, with_newline(text, newline_of(file.text)), shared=True)


def with_version(view: StoreView, index: str) -> str:
    """A root index that declares 0.1, unless the concepts already use the fields of 0.2."""
    rows = [row for row in view.tables.notes() if view.files.exists(row.path)][:_VERSION_SAMPLE]
    is_later = any(isinstance(view.files.note(row.path).header.tree.get("generated"), dict) for row in rows)
    return set_field(index, "okf_version", "0.2" if is_later else "0.1")


def days_of_capsules(view: StoreView) -> DayFor:
    """A legacy log dates nothing. Each entry opens with an issue's key, and that issue's capsule has the day."""

    @cache
    def by_key() -> dict[str, str]:
        return {stem_of(path).upper(): path for path in sorted(view.paths()) if is_markdown(path)}

    def day_for(entry: str) -> date | None:
        key = ISSUE_KEY.match(entry.lstrip("-*+[ "))
        path = key and by_key().get(key[0].upper())
        moment = path and moment_of(Note(path, view.files.read(path) or b""))
        return date.fromisoformat(moment[:10]) if moment else None

    return day_for
