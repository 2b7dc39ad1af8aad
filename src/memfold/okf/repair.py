"""Repairing a bundle's indexes and logs. `lint --okf --fix` and `migrate` both use these steps."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from functools import cache

from memfold.health.file_rules import can_rewrite
from memfold.markdown.header_edit import set_field
from memfold.markdown.index_file import IndexItem
from memfold.markdown.names import folder_of, is_markdown, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import newline_of, with_newline
from memfold.okf import READING, config
from memfold.okf.conformance import INDEX
from memfold.okf.indexes import build_indexes
from memfold.okf.logs import DayLookup
from memfold.okf.project_memory import project_type, timestamp_of
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView

ISSUE_KEY = re.compile(r"[A-Za-z][A-Za-z0-9]*-\d+\b")
_VERSION_SAMPLE = 50


def is_project_memory(view: StoreView) -> bool:
    """Whether the store has `memory.yaml` or a project memory type. Any bundle may have a `reference`."""
    types = set(map(project_type, view.tables.types())) - {None, "reference"}
    return bool(types) or view.files.exists(config.FILE)


def indexes_by_folder(paths: Iterable[str]) -> dict[str, str]:
    return {folder_of(path): path for path in paths if READING.is_index(path)}


def can_repair(file: Note) -> bool:
    """Whether a file is UTF-8, has no conflict markers, and has no broken header."""
    return can_rewrite(file) and not file.header.problem


def write_indexes(
    tx: Transaction, concepts: list[tuple[IndexItem, str | None]], folders: Collection[str] | None
) -> None:
    """Create or complete the index of each of these folders, or of every folder if `folders` is None."""
    change, index_paths = tx.change, indexes_by_folder(tx.paths())
    files = {folder: change.note(path) for folder, path in index_paths.items() if folders is None or folder in folders}
    existing = {f"{folder}/{INDEX}".lstrip("/"): with_newline(file.text, "\n") for folder, file in files.items()}
    for path, text in build_indexes(tx.indexes.without_secrets(concepts), existing).items():
        file = files.get(folder_of(path))
        if (folders is not None and folder_of(path) not in folders) or text == existing.get(path):
            continue
        if not file:
            change.write(path, with_version(tx, text) if path == INDEX else text, shared=True)
        elif can_repair(file):
            change.write(file.path, with_newline(text, newline_of(file.text)), shared=True)


def with_version(view: StoreView, index: str) -> str:
    """Return a root index with `okf_version` set to 0.1, or to 0.2 if the concepts already use its fields."""
    rows = [row for row in view.tables.notes() if view.files.exists(row.path)][:_VERSION_SAMPLE]
    is_later = any(isinstance(view.files.note(row.path).header.tree.get("generated"), dict) for row in rows)
    return set_field(index, "okf_version", "0.2" if is_later else "0.1")


def capsule_day_lookup(view: StoreView) -> DayLookup:
    """Return a function that dates a legacy log entry. The entry starts with an issue key, whose capsule has a date."""

    @cache
    def by_key() -> dict[str, str]:
        return {stem_of(path).upper(): path for path in sorted(view.paths()) if is_markdown(path)}

    def day_for(entry: str) -> date | None:
        key = ISSUE_KEY.match(entry.lstrip("-*+[ "))
        path = key and by_key().get(key[0].upper())
        moment = path and timestamp_of(Note(path, view.files.read(path) or b""))
        return date.fromisoformat(moment[:10]) if moment else None

    return day_for
