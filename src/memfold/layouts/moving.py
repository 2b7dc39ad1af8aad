"""Moving a note, with every link to it and from it rewritten in that link's own style."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from memfold.catalog.resolution import Resolver
from memfold.errors import MemfoldError
from memfold.layouts import naming
from memfold.layouts.outcome import Outcome
from memfold.layouts.planner import Planner
from memfold.markdown.folding import fold_case, folder_of, is_markdown, name_key, note_id, stem_of
from memfold.markdown.links import Link, path_from, relative_path, retarget
from memfold.markdown.note import Note, editable_text
from memfold.notices import some_of, warn


def move(planner: Planner, note: Note, new_id: str, files: Collection[str], reason: str | None) -> Outcome:
    """`files` are all that a link can lead to."""
    new = _destination(planner, note, new_id)
    if new == note.path:
        return Outcome(new, "unchanged")
    change, tables = planner.change, planner.tables
    name = note.field("name") if planner.reading.links_by_name else None
    renames = name is not None and name_key(name) == name_key(note.stem)
    names = tables.name_fields()
    later_names = [
        (name, new if path == note.path else path) for name, path in names if not renames or path != note.path
    ]
    relinker = _Relinker(
        note.path,
        new,
        Resolver(files, planner.reading, names),
        Resolver({*files, new} - {note.path}, planner.reading, later_names),
    )
    title, entries = planner.title_of(note), planner.indexes.entries_for(note.path)
    change.move(note.path, new)
    # A link to another note of the new name must not be captured by this one.
    linking = {row.path for stem in (note.stem, stem_of(new), name or note.stem) for row in tables.linking_to(stem)}
    for path in [note.path, *sorted(linking - {note.path}), *tables.reserved()]:
        if not (path in linking and (change.scope.root / path).is_symlink() and _real_name(planner, path) in files):
            _relink(planner, relinker, note if path == note.path else change.note(path))
    _warn_of_other_references(planner, note.path, files)
    if renames:
        change.write(new, planner.with_fields(change.note(new), {"name": stem_of(new)}))
    planner.indexes.follow_move(note.path, new, entries, note.field("type"))
    planner.log("Update", new, title, reason or f"moved from {note.id}")
    return Outcome(new, "moved")


def _destination(planner: Planner, note: Note, new_id: str) -> str:
    id = naming.checked_id(new_id + note.stem if new_id.endswith("/") else new_id)
    if planner.one_fact and "/" not in id:  # such a layout has one folder of facts
        id = f"{folder_of(note.path)}/{id}".lstrip("/")
    path = note.path if id == note.id else f"{id}.md"
    if planner.reading.is_reserved(path):
        raise MemfoldError("bad-name", f"{path} is the name of the store's index or log. Choose another.")
    if not planner.change.scope.admits(path):
        raise MemfoldError(
            "ignored", f"{path} is ignored by .memfold.toml and would not be found. Choose another name."
        )
    for other in planner.namesakes(path):
        if other != note.path and path != note.path and fold_case(other) == fold_case(path):
            raise MemfoldError("exists", f"{other} already exists. Choose another name, or forget it first.")
    return path


def _warn_of_other_references(planner: Planner, old: str, files: Collection[str]) -> None:
    scope = planner.change.scope
    canvases = (path for path in files if path.endswith(".canvas"))
    left = [path for path in canvases if old.encode() in (planner.change.original(path, limited=False) or b"")]
    links = (path for path in files if os.path.islink(f"{scope.root}/{path}"))
    if left := left + [path for path in links if _real_name(planner, path) == old]:
        warn(f"{some_of(left)} still refer to {old}. memfold rewrites neither canvases nor symlinks.")


def _real_name(planner: Planner, link: str) -> str:
    """A symlink to another note is that note, and is rewritten once."""
    scope = planner.change.scope
    return Path(os.path.relpath(scope.locate(link), scope.root)).as_posix()


def _relink(planner: Planner, relinker: "_Relinker", source: Note) -> None:
    targets = list(relinker.targets(source))
    if not targets:
        return
    path = relinker.moved(source.path)
    text = retarget(editable_text(source.path, source.data), targets)
    if Note(path, text.encode()).header.problem and not source.header.problem:
        raise MemfoldError("unsafe-edit", f"that name would break the header of {path}. Choose a plainer one.")
    planner.change.write(path, text, shared=planner.reading.is_reserved(path))


class _Relinker:
    def __init__(self, old: str, new: str, before: Resolver, after: Resolver) -> None:
        self._old, self._new, self._before, self._after = old, new, before, after

    def moved(self, path: str) -> str:
        return self._new if path == self._old else path

    def targets(self, note: Note) -> Iterator[tuple[Link, str]]:
        """The links of `note` that would lead elsewhere after the move, each with its new target."""
        source = self.moved(note.path)
        for link in note.links:
            was = self._before.resolve(note.path, link)
            if was.state == "ambiguous" and self._after.resolve(source, link) != was:
                warn(f"{note.path} has an ambiguous link to `{link.target}`, whose meaning this move changes.")
            elif was.path == self._old and self._spells_old_name(link):
                yield from self._respelled(link, note.path, self._old)
            elif was.path and self._would_stray(link, note.path, was.path):
                yield from self._respelled(link, note.path, was.path)
            elif not was.candidates and source != note.path and _is_relative(link):
                # It leads to nothing in the store, and must still lead to the same nothing.
                yield link, _relative(link, source, path_from(note.path, link.target))

    def _would_stray(self, link: Link, old_source: str, old_path: str) -> bool:
        """Obsidian finds a moved file by its name, but a path that was exact must stay so for other readers."""
        source, path = self.moved(old_source), self.moved(old_path)
        if _is_exact(link, old_source, old_path) and not _is_exact(link, source, path):
            return True
        return self._after.resolve(source, link).path != path

    def _spells_old_name(self, link: Link) -> bool:
        """Such a link follows even a change of letter case, which other readers may not ignore."""
        return stem_of(self._old) != stem_of(self._new) and fold_case(stem_of(link.target)) == fold_case(
            stem_of(self._old)
        )

    def _respelled(self, link: Link, old_source: str, old_path: str) -> Iterator[tuple[Link, str]]:
        source, path = self.moved(old_source), self.moved(old_path)
        written = path if is_markdown(link.target) else note_id(path)
        relative = _relative(link, source, written)
        if link.target.startswith("/"):
            choices = [f"/{written}"]
        elif link.target.startswith(("./", "../")) or _is_exact(link, old_source, old_path):
            choices = [relative]
        else:
            choices = [written.rpartition("/")[2]] * ("/" not in link.target) + [written, relative]
        working = (each for each in choices if self._after.resolve(source, link._replace(target=each)).path == path)
        if (target := next(working, choices[-1])) != link.target:
            yield link, target


def _is_exact(link: Link, source: str, path: str) -> bool:
    return link.style != "wiki" and fold_case(note_id(path_from(source, link.target))) == fold_case(note_id(path))


def _is_relative(link: Link) -> bool:
    if link.style == "wiki":
        return link.target.startswith(("./", "../"))
    return not link.is_url and not link.target.startswith("/")


def _relative(link: Link, source: str, path: str) -> str:
    relative = "../" * source.count("/") + path if path.startswith("../") else relative_path(source, path)
    needs_dot = link.target.startswith("./") or link.style == "wiki"
    return ("./" if needs_dot and not relative.startswith("../") else "") + relative + "/" * link.target.endswith("/")
