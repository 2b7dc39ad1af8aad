"""The `adopt` command."""

import os
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from memfold.errors import MemfoldError
from memfold.notes.adoption import merge_stores
from memfold.notices import counted
from memfold.storage.settings import real_path
from memfold.store.command import Argument, Arguments, DryRun, WriteResult, command
from memfold.store.discovery import Location
from memfold.store.relocation import adopt_command, rename_store
from memfold.store.session import Call, Session
from memfold.store.writes import render_changes
from memfold.terminal import Output, Pen, with_tilde


@dataclass(kw_only=True)
class Adopted(WriteResult):
    """`path` is this project's local store, which now has the notes of `former_path`.

    If no folder was given, `stranded` lists those that could be adopted.
    """

    path: str
    former_path: str | None = None
    note_count: int = 0
    stranded: list[str] = field(default_factory=list)


@command("admin", "memfold adopt", is_local=True)
def adopt(
    call: Call,
    folder: Annotated[
        str | os.PathLike[str] | None, Argument("The project's former memory folder. Without it, list the candidates.")
    ] = None,
    *,
    dry_run: DryRun = False,
) -> Adopted:
    """Take over the local memory that this project had at a former path, so that Claude Code loads it again."""
    session = call.session.for_project()
    if not (local := session.local_location):
        raise MemfoldError("no-store", "this project has no local store. Run `memfold where`.")
    candidates = _adoptable_folders(session, local)
    if folder is None:
        return Adopted(path=str(local.root), stranded=list(map(str, candidates.values())), dry_run=dry_run)
    old = real_path(folder)
    old = real_path(old / "memory") if os.path.isdir(old / "memory") else old
    if old not in candidates:
        problem = f"{old} is not the memory of a project whose folder is gone"
        raise MemfoldError("not-stranded", f"{problem}. `memfold adopt` lists those that are.")
    source, target = session.open(local._replace(root=old)), session.open(local)
    result = Adopted(path=str(local.root), former_path=str(old), dry_run=dry_run)
    with closing(source), closing(target):
        result.note_count = len(source.catalog().tables.notes())
        if not dry_run and rename_store(candidates[old], local.root):
            result.changed = [str(candidates[old]), str(local.root)]
        else:
            done, result.note_count = merge_stores(source, target, dry_run=dry_run)
            result.changed, result.diff = done.changed, done.diff
    return result


def _adoptable_folders(session: Session, local: Location) -> dict[Path, Path]:
    """Return the folders by their real paths. One may be a link, which is renamed without its target."""
    left_behind = [store.root for store in session.stores.members if store.scope == local.scope]
    folders = {real_path(each): each for each in (*left_behind, *local.layout.stranded_stores(session.project.root))}
    return {real: folder for real, folder in folders.items() if real != local.root}


@adopt.renderer
def _render_adopt(result: Adopted, request: Arguments, pen: Pen) -> Output:
    if result.former_path is None:
        yield from (pen(adopt_command(Path(each))) for each in result.stranded)
        yield pen(f"{counted(len(result.stranded), 'memory folder')} without a project", "dim")
        return
    notes = counted(result.note_count, "note")
    yield from render_changes(
        f"{pen('adopted', 'green')} {notes} from {pen(with_tilde(result.former_path))}", result, pen
    )
