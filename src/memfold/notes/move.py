"""Move notes, and rewrite the links to and from them. Each link keeps its style."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from memfold.catalog.links import Resolver
from memfold.catalog.parser import link_names_of, link_stems_of
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import NameKind
from memfold.errors import MemfoldError
from memfold.markdown.links import Link, path_from, relative_path, retarget
from memfold.markdown.names import fold_case, is_markdown, name_key, note_id, note_path, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.markdown.text import LineCounter, line_start
from memfold.notices import some_of, warn
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView


def move(
    tx: Transaction, note: Note, new_id: str, reason: str | None, moves_for: Callable[[str, str], dict[str, str]]
) -> Outcome:
    """Move a note, and update the index and the log. `moves_for` returns every file that moves with it."""
    wanted = _destination(tx, note, new_id)
    if wanted == note.path:
        return Outcome(wanted, "unchanged")
    title, entries = tx.title_of(note), tx.indexes.entries_for(note.path)
    moves = moves_for(note.path, wanted)
    new = moves[note.path]
    name = note.field("name") if tx.reading.links_by_name else None
    # A `name` field that repeats the file name is renamed with the file. One written as words is a title, and is kept.
    renames = name is not None and name_key(name) == name_key(note.stem) and (" " not in name or name == note.stem)
    if fields := tx.planner.fields_after_move(note, new):
        tx.set_fields(note.path, fields)
    relocate(tx, moves, renames=renames)
    if renames:
        tx.set_fields(new, {"name": stem_of(new)})
    tx.indexes.follow_move(note.path, new, entries, note.field("type"))
    tx.log("Update", new, title, reason or f"moved from {note.id}")
    return Outcome(new, "moved")


def relocate(tx: Transaction, moves: Mapping[str, str], *, renames: bool = False, full_paths: bool = False) -> None:
    """Move files, and rewrite the links that the move affects.

    Pass `renames` if the files' `name` fields are about to change too. With `full_paths`, each wikilink to a moved file
    is written with its full path.
    """
    change, tables, files = tx.change, tx.tables, tx.paths()
    names = tx.link_names()
    before = Resolver(files, tx.reading, names)
    later_names = [(name, moves.get(path, path)) for name, path in names if not (renames and path in moves)]
    moved = []
    if tx.reading.naming:  # a note's names may depend on its path
        moved = [
            Note(new, change.read(old) or b"", tx.reading.syntax) for old, new in moves.items() if is_markdown(old)
        ]
        later_names = [pair for pair in names if pair[1] not in moves] + names_of(moved, tx.reading)
    after = before.with_changes(moves.keys(), {*moves.values()}, later_names)
    # Also check links to other notes that have the new name, which could start to resolve to the moved note.
    stems = {*map(stem_of, [*moves, *moves.values()]), *(stem_of(name) for name, path in names if path in moves)}
    stems |= {stem_of(name) for name, path in later_names if path in moves.values()}
    relinker = Relinker(moves, stems, before, after, names_of(moved, tx.reading), full_paths=full_paths)
    linking = {row.path for stem in stems for row in tables.linking_to(stem)} | {edit.path for edit in change.edits}
    sources = dict.fromkeys([*moves, *sorted(linking), *tables.reserved_paths(), *_unsearched_linking(tx, stems)])
    notes = [
        change.note(path)
        for path in sources
        if is_markdown(path) and path in files and not _is_symlink_to(tx, path, files)
    ]
    for old, new in moves.items():
        change.move(old, new)
    for note in notes:
        _relink(tx, relinker, note)
    _warn_of_other_references(tx, moves.keys())


def redirect(tx: Transaction, old: str, new: str) -> Note:
    """Point all links to `old` at `new`. Return the old note, with its own links rewritten for the new location."""
    change, names, before = tx.change, tx.link_names(), tx.resolver()
    after = before.with_changes({old}, (), [pair for pair in names if pair[1] != old])
    stems = {stem_of(old), *(stem_of(name) for name, path in names if path == old)}
    relinker = Relinker({old: new}, stems, before, after, names_of([change.note(new)], tx.reading), full_paths=False)
    gone = change.note(old)
    linking = {*(row.path for stem in stems for row in tx.tables.linking_to(stem)), *_unsearched_linking(tx, stems)}
    for path in sorted(linking - {old}):
        _relink(tx, relinker, change.note(path))
    return gone.with_text(retarget(gone.text, relinker.targets(gone)))


def _unsearched_linking(view: StoreView, stems: Iterable[str]) -> Iterator[str]:
    """Yield the notes that may link to one of these names, among those that the catalog leaves out."""
    keys = set(map(name_key, stems))
    for path in view.sweep.unsearched:
        with suppress(MemfoldError):  # one that cannot be read keeps its links
            note = Note(path, view.scope.read(path) or b"", view.reading.syntax)
            if not keys.isdisjoint(link_stems_of(note)):
                yield path


def names_of(notes: Iterable[Note], reading: ReadingRules) -> list[tuple[str, str]]:
    """Return (name, path) for each name of these notes, in a layout that has a `Naming`. Titles come first."""
    names = ((name, kind, note.path) for note in notes for name, kind in link_names_of(note, reading))
    return [(name, path) for name, _, path in sorted(names, key=lambda each: each[1] != NameKind.TITLE)]


def redirect_entry(tx: Transaction, path: str, key: str, new_id: str) -> None:
    """Point all links to an entry at another entry or a note."""
    resolver, fragment = tx.resolver(), re.compile(rf"#\^{re.escape(key)}(?=[\]|\\])")
    for row in tx.tables.linking_to(stem_of(path)):
        note = tx.change.note(row.path)
        text = note.text
        for link in reversed(note.links):
            if (found := fragment.match(text, link.end)) and resolver.resolve(note.path, link).path == path:
                text = text[: link.start] + new_id.lstrip("./") + text[found.end() :]
        if text != note.text and tx.planner.may_relink(note.path):
            editable_text(note.path, note.data)
            tx.change.write(note.path, text, shared=tx.reading.has_entries(note.path))
        elif text != note.text:
            warn(
                "links-remain",
                f"{note.path} cannot be rewritten in this layout. Its link to `^{key}` should now be `{new_id}`.",
            )


def _destination(view: StoreView, note: Note, new_id: str) -> str:
    """Return the path that a note will move to. Refuse one that is reserved, ignored or taken."""
    id = view.planner.checked_id(note, new_id + note.stem if new_id.endswith("/") else new_id)
    path = note.path if id == note.id else note_path(id)
    if note.path.lower().endswith(".markdown") and not is_markdown(new_id.strip()):
        path = id + note.path[-len(".markdown") :]
    if view.reading.is_reserved(path):
        raise MemfoldError("bad-name", f"{path} is the name of the store's index or log. Choose another.")
    if view.planner.may_change(path) and not view.scope.includes(path):
        raise MemfoldError(
            "ignored", f"{path} is ignored by .memfold.toml, so the note would not be found. Choose another name."
        )
    for other in view.namesakes(path):
        if other != note.path and path != note.path and fold_case(other) == fold_case(path):
            raise MemfoldError("exists", f"{other} already exists. Choose another name, or forget it first.")
    return path


def _warn_of_other_references(view: StoreView, moved: Collection[str]) -> None:
    def refers_to_moved_file(canvas: str) -> bool:
        data = view.files.original(canvas, limited=False) or b""
        return any(old.encode() in data for old in moved)

    left = [path for path in view.sweep.attachments if path.endswith(".canvas") and refers_to_moved_file(path)]
    left += [path for path in view.sweep.followed if _is_symlink_to(view, path, moved)]
    if left:
        cause = "memfold does not rewrite canvases or symlinks"
        warn("links-remain", f"the old path remains in {some_of(left)}, because {cause}. Update them by hand.")


def _is_symlink_to(view: StoreView, path: str, among: Collection[str]) -> bool:
    """Tell whether `path` is a symlink to one of these files. The two are one note, which is rewritten only once."""
    scope = view.scope
    if not (scope.root / path).is_symlink():
        return False
    return Path(os.path.relpath(scope.locate(path), scope.root)).as_posix() in among


def _relink(tx: Transaction, relinker: "Relinker", source: Note) -> None:
    targets = list(relinker.targets(source))
    path = relinker.moved(source.path)
    if targets and not tx.planner.may_relink(path):
        counter = LineCounter(source.text)
        lines = some_of([str(counter.at(link.start)) for link, _ in targets])
        cause = f"{path} cannot be rewritten in this layout"
        warn("links-remain", f"{cause}. Its link on line {lines} should now be `{targets[0][1]}`.")
    elif targets:
        text = retarget(editable_text(source.path, source.data), targets)
        if Note(path, text.encode()).header.problem and not source.header.problem:
            raise MemfoldError(
                "unsafe-edit", f"that name would break the header of {path}. Choose one with less punctuation."
            )
        tx.change.write(path, text, shared=tx.reading.is_reserved(path) or tx.reading.has_entries(path))


class Relinker:
    """Finds the links that a move affects, by resolving each link before and after it.

    In a note that does not move, only links that use one of the `stems` can be affected. `names` is the result of
    `names_of` for the notes where they end up.
    """

    def __init__(
        self,
        moves: Mapping[str, str],
        stems: Iterable[str],
        before: Resolver,
        after: Resolver,
        names: Sequence[tuple[str, str]],
        *,
        full_paths: bool,
    ) -> None:
        self._stems, self._names = set(map(name_key, stems)), names
        self._moves, self._before, self._after, self._full_paths = moves, before, after, full_paths

    def moved(self, path: str) -> str:
        return self._moves.get(path, path)

    def targets(self, note: Note) -> Iterator[tuple[Link, str]]:
        """Yield each link of `note` that has to be rewritten, with its new target."""
        source = self.moved(note.path)
        for link in note.links:
            if source == note.path and name_key(stem_of(link.target)) not in self._stems:
                continue
            was = self._before.resolve(note.path, link)
            if was.state == "ambiguous" and self._after.resolve(source, link) != was:
                warn(
                    "ambiguous-link",
                    f"{note.path} has an ambiguous link to `{link.target}`, and this move changes its meaning.",
                )
            elif was.path and was.path in self._moves and self._full_paths and link.style == "wiki":
                yield link, _full_target(note.text, link, self._moves[was.path])
            elif was.path and (self._uses_old_name(link, was.path) or self._would_break(link, note.path, was.path)):
                yield from self._rewritten(link, note.path, was.path)
            elif not was.candidates and source != note.path and _is_relative(link):
                # Its target is not in the store, but it must still point at the same path.
                yield link, _relative(link, source, path_from(note.path, link.target))

    def _would_break(self, link: Link, old_source: str, old_path: str) -> bool:
        """Tell whether a link would lead to another file or none, or would stop being an exact path.

        Obsidian finds a moved file by its name, but other programs need the exact path.
        """
        source, path = self.moved(old_source), self.moved(old_path)
        if _is_exact(link, old_source, old_path) and not _is_exact(link, source, path):
            return True
        return self._after.resolve(source, link).path != path

    def _uses_old_name(self, link: Link, old: str) -> bool:
        """Tell whether a link uses a file name that changes, even if only in case. Some programs are case-sensitive."""
        if link.is_by_name and self._names:
            return False
        return stem_of(old) != stem_of(self.moved(old)) and fold_case(stem_of(link.target)) == fold_case(stem_of(old))

    def _rewritten(self, link: Link, old_source: str, old_path: str) -> Iterator[tuple[Link, str]]:
        """Yield the link with the first working target that is in its own style, unless that is its current target."""
        source, path = self.moved(old_source), self.moved(old_path)
        written = path if is_markdown(link.target) else note_id(path)
        relative = _relative(link, source, written)
        if link.style == "path":
            choices = [written]
        elif link.is_by_name and self._names and not link.target.startswith((".", "/")):
            own = (name for name, holder in self._names if holder == path)
            choices = [*(name for name in own if link.style != "name" or " " not in name), written]
        elif link.target.startswith("/"):
            choices = [f"/{written}"]
        elif link.target.startswith(("./", "../")) or _is_exact(link, old_source, old_path):
            choices = [relative]
        else:
            choices = [written.rpartition("/")[2]] * ("/" not in link.target) + [written, relative]
        working = (each for each in choices if self._after.resolve(source, link._replace(target=each)).path == path)
        if (target := next(working, choices[-1])) != link.target:
            yield link, target


def _full_target(text: str, link: Link, path: str) -> str:
    """Return the full path for a wikilink. One without a label gets the note's name, so that it looks the same."""
    is_bare = text.startswith("]]", link.end) and text[link.start - 3 : link.start - 2] != "!"
    in_table = text[line_start(text, link.start) : link.start].lstrip().startswith("|")
    return note_id(path) + (("\\|" if in_table else "|") + stem_of(path) if is_bare else "")


def _is_exact(link: Link, source: str, path: str) -> bool:
    is_path_from_source = not link.is_by_name and link.style != "path"
    return is_path_from_source and fold_case(note_id(path_from(source, link.target))) == fold_case(note_id(path))


def _is_relative(link: Link) -> bool:
    if link.is_by_name or link.style == "path":
        return link.target.startswith(("./", "../"))
    return not link.is_url and not link.target.startswith("/")


def _relative(link: Link, source: str, path: str) -> str:
    relative = "../" * source.count("/") + path if path.startswith("../") else relative_path(source, path)
    needs_dot = link.target.startswith("./") or link.style == "wiki"
    return ("./" if needs_dot and not relative.startswith("../") else "") + relative + "/" * link.target.endswith("/")
