"""Merge a project's former memory folder into its present one. Both have the same layout."""

from collections.abc import Collection

from memfold.markdown.index_file import IndexFile
from memfold.markdown.names import folder_of, is_markdown, with_parents
from memfold.markdown.text import newline_of, with_newline
from memfold.notices import some_of, warn
from memfold.storage.history import new_change_id
from memfold.store.relocation import has_text
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import Committed, joined, write


def merge_stores(source: Store, target: Store, *, dry_run: bool) -> tuple[Committed, int]:
    """Move every file and the index's text, and count the notes that moved. A file whose name is taken stays."""
    view = source.view()
    index = view.reading.index_name
    old_index = (view.files.text(index) or "") if index else ""
    paths = sorted(path for path in view.sweep.files if not view.reading.is_reserved(path))
    files = {path: view.files.original(path, limited=False) or b"" for path in paths}
    moved: set[str] = set()

    def add(tx: Transaction) -> Outcome:
        for path in paths:
            if not tx.change.exists(path):
                tx.change.write(path, files[path])
        moved.clear()
        moved.update(path for path in paths if tx.change.read(path) == files[path])
        if index:
            listed = {path for path in paths if path not in moved or tx.indexes.entries_for(path)}
            _append_to_index(tx, index, _without_lines(index, old_index, listed))
        return Outcome("", "moved")

    def remove(tx: Transaction) -> Outcome:
        gone = [path for path in sorted(moved) if tx.change.original(path, limited=False) == files[path]]
        for path in gone:
            tx.change.delete(path)
        tx.change.vacated_folders += sorted(with_parents(map(folder_of, gone)) - {""})
        if left := [path for path in paths if tx.change.exists(path)]:
            advice = "Rename them there with `memfold move`, and run `memfold adopt` again."
            warn("name-taken", f"these stay in {source.root}, since their names are taken: {some_of(left)}. {advice}")
        if index and tx.change.text(index) == old_index:
            _keep_lines(tx, index, left)
        return Outcome("", "moved")

    change_id = new_change_id(source.origin())
    added = write(target, "move", add, dry_run=dry_run, allow_secret=True, change_id=change_id)
    removed = write(source, "move", remove, dry_run=dry_run, allow_secret=True, change_id=change_id)
    return joined([added, removed]), sum(map(is_markdown, moved))


def _without_lines(index: str, text: str, paths: Collection[str]) -> str:
    listing = IndexFile(index, text)
    for entry in reversed([entry for entry in listing.entries() if entry.path in paths]):
        listing.remove(entry.line, paths)
    return str(listing)


def _append_to_index(tx: Transaction, index: str, text: str) -> None:
    """Append even past the index's cap, since the old index may be the only place that has this text."""
    current = tx.change.text(index) or ""
    if not has_text(text):
        return
    parts = (part.replace("\r\n", "\n").strip("\n") for part in (current, text))
    merged = with_newline("\n\n".join(filter(None, parts)) + "\n", newline_of(current))
    tx.change.write(index, merged, shared=True)
    if (cap := tx.planner.index_rules.cap) and not cap.fits(merged):
        warn("index-full", f"{index} is now over its cap of {cap}. To make room, run `memfold review`.")


def _keep_lines(tx: Transaction, index: str, paths: list[str]) -> None:
    """Reduce the old index to the lines of the notes that stay, or delete it if there are none."""
    if lines := dict.fromkeys(entry.link.string for path in paths for entry in tx.indexes.entries_for(path)):
        tx.change.write(index, "".join(f"{line}\n" for line in lines), shared=True)
    else:
        tx.change.delete(index, shared=True)
