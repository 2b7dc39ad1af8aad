"""Upgrading a folder of legacy capsules to a conforming bundle, in place.

Files that already conform are not changed.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath

from memfold.catalog.links import Resolver
from memfold.catalog.parser import title_of
from memfold.errors import MemfoldError
from memfold.markdown.index_file import IndexItem
from memfold.markdown.links import Link, possible_targets, retarget
from memfold.markdown.names import fold_case, is_markdown, note_id
from memfold.markdown.note import Note
from memfold.notes.move import relocate
from memfold.notices import some_of, warn, with_progress
from memfold.okf import READING
from memfold.okf.conformance import INDEX, LOG, find_errors
from memfold.okf.fields import namespaced_fields, recommended_fields, type_of, with_citations, with_quoted_values
from memfold.okf.links import BundleLinker
from memfold.okf.logs import group_by_day
from memfold.okf.project_memory import CAPSULE, FOLDERS, project_type
from memfold.okf.repair import (
    ISSUE_KEY,
    can_repair,
    capsule_day_lookup,
    indexes_by_folder,
    is_project_memory,
    with_version,
    write_indexes,
)
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

_LEGACY_FOLDER = "indexes"


def upgrade(tx: Transaction) -> Outcome:
    _require_bundle(tx)
    change, is_project = tx.change, is_project_memory(tx)
    unreadable = {path for _, path, _ in tx.tables.problems()}
    paths = sorted(set(filter(is_markdown, tx.sweep.stamps)) - {*tx.sweep.followed, *unreadable})
    moves = _plan_moves(tx, paths) if is_project else {}
    _anchor_legacy_links(tx, paths)
    if moves:
        relocate(tx, moves)
        change.vacated_folders += {str(folder) for old in moves for folder in PurePosixPath(old).parents[:-1]}
    files = tx.paths() | _future_capsules(tx, paths, moves) if is_project else tx.paths()
    linker = BundleLinker(Resolver(files, READING, []), {path: path for path in files}, None)
    concepts: list[tuple[IndexItem, str | None]] = []
    for old in with_progress("Migrating", paths, len(paths)):
        file = _quote_values(change.note(moves.get(old, old)))
        if can_repair(file):
            file = _with_text(file, file.text[: file.header.body_start] + linker.rewrite(file.path, file.body))
            if not READING.is_reserved(file.path):
                file = _add_fields(tx, file, old, linker, is_project=is_project)
            change.write(file.path, file.text, shared=READING.is_reserved(file.path))
        else:
            warn(
                "not-upgraded",
                f"{file.path} was not upgraded: it has a broken header, conflict markers or bytes that are not UTF-8.",
            )
        if not READING.is_reserved(file.path):
            concepts.append((IndexItem(file.path, title_of(file, READING, []), file.description), file.field("type")))
    for old in filter(READING.is_log, paths):
        _group_log(tx, old, change.note(moves.get(old, old)))
    write_indexes(tx, concepts, None)
    index = change.note(indexes_by_folder(tx.paths())[""])
    if can_repair(index) and not index.field("okf_version"):
        change.write(index.path, with_version(tx, index.text), shared=True)
    if failing := sorted(unreadable) + [old for old in paths if any(find_errors(change.note(moves.get(old, old))))]:
        warn(
            "not-upgraded",
            f"{some_of(failing)} must be corrected by hand. Run `memfold lint --okf` for details."
            " Then run `memfold migrate` again.",
        )
    return Outcome("", "migrated" if change.edits else "unchanged")


def _require_bundle(view: StoreView) -> None:
    """Refuse a store of another layout. Capsules without a `memory.yaml` are detected as a plain folder."""
    has_capsules = view.layout.is_fallback and CAPSULE in map(project_type, view.tables.types())
    if not has_capsules and view.reading != READING:
        message = f"{view.root} is neither an OKF bundle nor project memory, so it cannot be upgraded"
        raise MemfoldError(
            "other-layout", f"{message} in place. To convert a copy, run `memfold migrate --to okf --output DIR`."
        )


def _plan_moves(view: StoreView, paths: list[str]) -> dict[str, str]:
    """Return the new paths. The index and log move to the root, and each concept to the folder for its type."""
    moves, taken = {}, set(map(fold_case, view.paths()))
    for path in paths:
        name, file = path.rpartition("/")[2], view.files.note(path)
        folder = FOLDERS.get(project_type(type_of(file)) or "") if can_repair(_quote_values(file)) else None
        if path.lower() in (f"{_LEGACY_FOLDER}/{INDEX}", f"{_LEGACY_FOLDER}/{LOG}"):
            new = name.lower()
        elif folder and not READING.is_reserved(path) and not fold_case(path).startswith(f"{folder}/"):
            new = f"{folder}/{name}"
        else:
            continue
        if fold_case(new) in taken or view.files.exists(new) or not view.scope.includes(new):
            warn("not-upgraded", f"{path} was not moved, because {new} already exists or is ignored.")
        else:
            moves[path] = new
            taken.add(fold_case(new))
    return moves


def _anchor_legacy_links(tx: Transaction, paths: list[str]) -> None:
    """Add a leading slash to the links of a legacy index, which are relative to the root."""
    resolver = Resolver(tx.paths(), READING, [])
    for path in paths:
        if path.lower().startswith(f"{_LEGACY_FOLDER}/") and can_repair(file := tx.change.note(path)):
            links = (link for link in file.links if link.style != "wiki" and not link.target.startswith((".", "/")))
            broken = [(link, f"/{link.target}") for link in links if resolver.resolve(path, link).state == "missing"]
            tx.change.write(path, retarget(file.text, broken))


def _future_capsules(view: StoreView, paths: list[str], moves: Mapping[str, str]) -> set[str]:
    """Return the paths that linked issues will have once they are captured, so that links can point there now."""
    texts = (view.files.note(moves.get(path, path)).text for path in paths)
    keys = {target for text in texts for target in possible_targets(text) if ISSUE_KEY.fullmatch(target)}
    resolver = Resolver(view.paths(), READING, [])
    missing = (key for key in keys if not resolver.resolve("", Link(key, "wiki", 0, 0)).candidates)
    return {f"{FOLDERS[CAPSULE]}/{key.upper()}.md" for key in missing if key.isupper()}


def _with_text(file: Note, text: str) -> Note:
    return file if text == file.text else Note(file.path, text.encode())


def _quote_values(file: Note) -> Note:
    return _with_text(file, with_quoted_values(file)) if file.text.encode() == file.data else file


def _add_fields(view: StoreView, note: Note, old_path: str, linker: BundleLinker, *, is_project: bool) -> Note:
    try:
        linking = {key: value for key, value in note.header.tree.items() if "[[" in str(value)}
        relinked = linker.rewrite_value(note.path, linking)
        changed = {key: value for key, value in relinked.items() if value != linking[key]}
        note = _with_text(note, view.with_fields(note, changed))
        fields = recommended_fields(note, title_of(note, READING, []))
        if old_path != note.path:
            fields["aliases"] = list(dict.fromkeys([*note.aliases, note_id(old_path)]))
        note = _with_text(note, view.with_fields(note, fields))
        if is_project and (type := project_type(note.field("type"))):
            note = _with_text(note, view.with_fields(note, namespaced_fields(note, type)))
    except MemfoldError as error:
        warn("bad-header", f"the header of {note.path} was not completed: {error}")
    return _with_text(note, with_citations(note))


def _group_log(tx: Transaction, old_path: str, log: Note) -> None:
    if not can_repair(log):
        return
    day_for = capsule_day_lookup(tx)
    saved = datetime.fromtimestamp(tx.scope.locate(old_path).stat().st_mtime, UTC).date()
    text = group_by_day(log.text, day_for)
    if any(find_errors(_with_text(log, text))) and (guessed := group_by_day(log.text, day_for, saved)) != text:
        warn(
            "undated",
            f"some entries of {log.path} have no date, so they were put under {saved}, when it was last saved.",
        )
        text = guessed
    tx.change.write(log.path, text, shared=True)
