"""What a public bundle holds, and what must not show in it."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from memfold.catalog.reading import title_of
from memfold.catalog.rows import Row
from memfold.errors import MemfoldError, UsageError
from memfold.exchange.homing import HOME_KEY
from memfold.exchange.leaks import Scanner
from memfold.exchange.redaction import redacted
from memfold.layouts.okf.config import denial_in
from memfold.layouts.okf.denial import MARK
from memfold.layouts.okf.linking import WITHHELD
from memfold.layouts.okf.project_memory import NODE_KINDS, node_path
from memfold.layouts.okf.provenance import scope_refs_of
from memfold.layouts.planner import Planner
from memfold.markdown.folding import fold_case, is_markdown, name_key, stem_of
from memfold.markdown.links import escape_label
from memfold.markdown.note import Note
from memfold.markdown.visibility import is_marked_private, is_public

_ISSUE_KEY = r"(?:[A-Z][A-Z0-9]*-|[\w.-]+/[\w.-]+#)\d+"
# Every bundle has these words, whatever its private notes are called.
_OWN_WORDS = ("index", "log", "index.md", "log.md", "folders", "citations", "update", "note", "public", "private")
_TEXT_SUFFIXES = (".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd", ".txt")


class Choice(NamedTuple):
    """The notes that are public though they are not marked so, and the private names that may show."""

    conditions: Sequence[str] = ()
    paths: Sequence[str] = ()
    allowed: Sequence[str] = ()


class Privacy:
    """A store's files, divided into the `public` ones and the rest."""

    def __init__(self, planner: Planner, choice: Choice) -> None:
        self._planner = planner
        self._conditions = [_condition(text) for text in choice.conditions]
        try:
            self._paths = GitIgnoreSpec.from_lines(choice.paths)
        except ValueError as error:
            raise UsageError("bad-usage", f"--public-path: {error}. Write it as in .gitignore.") from None
        self.public: set[str] = set()
        self._denied = denial_in(planner.change.scope)
        self.redaction_count = 0
        node_names: dict[str, str] = {}
        rows, resolver = {row.path: row for row in planner.tables.notes()}, planner.resolver()
        private_names, allowed, linked = list[tuple[str, str]](), [*choice.allowed, *_OWN_WORDS], set[str]()
        for path, row in rows.items():
            if not is_public(note := self._note(path), self._is_chosen):
                private_names += _private_names(note, row)
                continue
            self.public.add(path)
            shown = redacted(note)
            targets = {resolver.resolve(path, link).path or "" for link in shown.links} - {path}
            linked |= targets
            # A title or a type that is made of a link is the other note's name.
            borrowed = {name for each in targets & rows.keys() for name in (rows[each].title, stem_of(each))}
            allowed += {self.title_of(note, row, shown), row.type or ""} - borrowed
            allowed += _scopes(shown)
            node_names |= _node_names(shown)
        if not self.public:
            message = "no note is public. Mark some `visibility: public`, or pass --public-if or --public-path."
            raise MemfoldError("nothing-public", message)
        attachments = {path for path in planner.sweep.files if not is_markdown(path)}
        self.public.update(path for path in linked & attachments if not self._is_private_attachment(path))
        self._withheld_names = {*map(name_key, _stems_on_disk(planner)), *(name_key(name) for name, _ in private_names)}
        private_names += [(name_of(path), "a private file") for path in sorted(attachments - self.public)]
        allowed += [name for path in self.public for name in (*path.split("/"), stem_of(path))]
        self.scanner = Scanner(private_names, allowed, [planner.change.scope.root, Path.home()], self._denied)
        self._stand_ins = {path: escape_label(name) for path, name in node_names.items() if self.scanner.is_clean(name)}

    def _note(self, path: str) -> Note:
        return Note(path, self._planner.change.scope.read(path) or b"")

    def _is_chosen(self, note: Note) -> bool:
        def values(key: str) -> list[str]:
            return note.tags if key in ("tag", "tags") else note.header.texts(f"metadata.{key}", key)

        return self._paths.match_file(note.path.removeprefix("../")) or any(
            value in (fold_case(each.strip("[]")) for each in values(key)) for key, value in self._conditions
        )

    def _is_private_attachment(self, path: str) -> bool:
        if path.lower().endswith(_TEXT_SUFFIXES) and is_marked_private(self._note(path)):
            return True
        owners = self._planner.reading.owners_of(path)
        return any(owner in self._planner.sweep.stamps and owner not in self.public for owner in owners)

    def title_of(self, note: Note, row: Row, shown: Note) -> str:
        """The title of what is `shown` of a note, unless an index gives it one."""
        rules = self._planner.reading
        title = title_of(shown, rules, []) if title_of(note, rules, []).startswith(row.title) else row.title
        return note.stem if title == WITHHELD else title

    def stand_in(self, target: str, candidates: Sequence[str]) -> str | None:
        """What is left of a link to a private file: its issue's key, or the name that a public header gives it."""
        if not candidates:  # it may still mean a private note, by an alias, or a note that the store ignores
            return WITHHELD if name_key(stem_of(target)) in self._withheld_names else None
        path = candidates[0]
        if path not in self._stand_ins:
            key = self._note(path).field("issue") if path in self._planner.sweep.stamps and is_markdown(path) else None
            self._stand_ins[path] = key if key and re.fullmatch(_ISSUE_KEY, key) else WITHHELD
        return self._stand_ins[path]

    def censored(self, tree: Any) -> Any:
        """Text, or a header, without what was denied after it was written."""
        if isinstance(tree, dict):
            return {key: self.censored(item) for key, item in tree.items()}
        if isinstance(tree, list):
            return list(map(self.censored, tree))
        text = self._denied.redacted(tree)
        self.redaction_count += text.count(MARK) - tree.count(MARK)
        return tree if text == tree else text  # an unquoted value stays one

    def without_private_values(self, tree: Any) -> Any:
        """A header, or part of one, without what names private things. None if nothing is left."""
        if isinstance(tree, str):
            return tree if tree.strip() != WITHHELD and self.scanner.is_clean(tree) else None
        if isinstance(tree, list):
            kept = [item for item in map(self.without_private_values, tree) if item is not None]
            return kept if kept or not tree else None
        if not isinstance(tree, dict):
            return tree
        # A conversion's record of where a note lay names folders that no path shows any more.
        keys = (key for key in tree if key.removeprefix("original_") != HOME_KEY and self.scanner.is_clean(key))
        pairs = {key: item for key in keys if (item := self.without_private_values(tree[key])) is not None}
        return pairs if pairs or not tree else None


def _private_names(note: Note, row: Row) -> Iterator[tuple[str, str]]:
    # An issue's key is a public identifier. Its title is not.
    names = (row.title, note.stem, *note.aliases, *note.header.texts("name"), *note.header.texts("id"))
    for name in (*(re.sub(rf"^{_ISSUE_KEY}(?::\s*|$)", "", name) for name in names), name_of(row.path)):
        yield name, f"the name of the private `{row.id}`"
    if "/" in row.id:
        yield row.id, "a private note's id"
    if len(row.description) > 3 and (" " in row.description or not row.description.istitle()):
        yield row.description, f"the description of the private `{row.id}`"


def _scopes(note: Note) -> Iterator[str]:
    """The nodes of its project, milestone and areas may be private. Their names are the note's own."""
    for ref in scope_refs_of(note):
        if ref.kind != "work_item" or ref.id in (note.field("issue"), note.stem):
            yield from (ref.id, f"{ref.id}.md", f"{ref.kind}s/{ref.id}", ref.label or "")


def _node_names(note: Note) -> dict[str, str]:
    """What its header calls its project, milestone, repository and areas, by the path of each one's node."""
    named = ((ref.kind, ref.label or ref.id) for ref in scope_refs_of(note) if ref.kind in NODE_KINDS)
    return {node_path(kind, name): name for kind, name in named}


def _stems_on_disk(planner: Planner) -> Iterator[str]:
    """Those of ignored and hidden notes too."""
    for _, folders, files in os.walk(planner.change.scope.root):
        folders[:] = set(folders) - {".git", ".venv", "node_modules"}
        yield from map(stem_of, filter(is_markdown, files))


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _condition(text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not key.strip() or not value.strip():
        raise UsageError("bad-usage", f"--public-if takes KEY=VALUE, not `{text}`.")
    return key.strip().lower(), fold_case(value.strip().strip("[]#"))
