"""What a public bundle holds, and what must not show in it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from memfold.catalog.rows import Row
from memfold.errors import MemfoldError, UsageError
from memfold.exchange.leaks import Scanner
from memfold.layouts.okf.linking import WITHHELD
from memfold.layouts.okf.provenance import scope_refs_of
from memfold.layouts.planner import Planner
from memfold.markdown.folding import fold_case, is_markdown, stem_of
from memfold.markdown.note import Note
from memfold.markdown.visibility import is_public

_ISSUE_KEY = r"(?:[A-Z][A-Z0-9]*-|[\w.-]+/[\w.-]+#)\d+"
# Every bundle has these words, whatever its private notes are called.
_OWN_WORDS = ("index", "log", "index.md", "log.md", "folders", "citations", "update", "note", "public", "private")
_PRIVATE_KINDS = re.compile("comment|snapshot|workpad|session", re.IGNORECASE)


class Choice(NamedTuple):
    """The notes that are public though they are not marked so, and the private names that may show."""

    conditions: Sequence[str] = ()
    paths: Sequence[str] = ()
    allowed: Sequence[str] = ()


class Privacy:
    """A store's files, divided into the `public` ones and the rest."""

    def __init__(self, planner: Planner, choice: Choice) -> None:
        self._planner, self._stand_ins = planner, dict[str, str]()
        self._conditions = [_condition(text) for text in choice.conditions]
        try:
            self._paths = GitIgnoreSpec.from_lines(choice.paths)
        except ValueError as error:
            raise UsageError("bad-usage", f"--public-path: {error}. Write it as in .gitignore.") from None
        self.public: set[str] = set()
        rows, resolver, linked = planner.tables.notes(), planner.resolver(), set[str]()
        scopes: set[str] = set()
        for note in (self._note(row.path) for row in rows):
            if is_public(note, self._is_chosen):
                self.public.add(note.path)
                # The nodes of its project, milestone and areas may be private. Their names are the note's own.
                scopes.update(
                    name
                    for ref in scope_refs_of(note)
                    for name in (ref.id, f"{ref.id}.md", f"{ref.kind}s/{ref.id}", ref.label or "")
                )
                links = (link for link in note.links if not note.outline.hides(link.start))
                linked.update(resolver.resolve(note.path, link).path or "" for link in links)
        if not self.public:
            message = "no note is public. Mark some `visibility: public`, or pass --public-if or --public-path."
            raise MemfoldError("nothing-public", message)
        attachments = {path for path in planner.sweep.files if not is_markdown(path)}
        self.public.update(path for path in linked & attachments if not self._belongs_to_private_note(path))
        self.scanner = Scanner(
            [*self._private_names(rows), *((name_of(path), "a private file") for path in attachments - self.public)],
            [*choice.allowed, *_OWN_WORDS, *scopes, *self._public_names(rows)],
            [planner.change.scope.root, Path.home()],
        )

    def _note(self, path: str) -> Note:
        return Note(path, self._planner.change.scope.read(path) or b"")

    def _is_chosen(self, note: Note) -> bool:
        def values(key: str) -> list[str]:
            return note.tags if key in ("tag", "tags") else note.header.texts(f"metadata.{key}", key)

        return self._paths.match_file(note.path.removeprefix("../")) or any(
            value in (fold_case(each.strip("[]")) for each in values(key)) for key, value in self._conditions
        )

    def _belongs_to_private_note(self, path: str) -> bool:
        owners = self._planner.reading.owners_of(path)
        return any(owner in self._planner.sweep.stamps and owner not in self.public for owner in owners)

    def _private_names(self, rows: list[Row]) -> Iterator[tuple[str, str]]:
        for row in rows:
            if row.path not in self.public:
                # An issue's key is a public identifier. Its title is not.
                names = (re.sub(rf"^{_ISSUE_KEY}(?::\s*|$)", "", name) for name in (row.title, stem_of(row.path)))
                yield from ((name, f"the name of the private `{row.id}`") for name in (*names, name_of(row.path)))
                yield from [(row.id, "a private note's id")] * ("/" in row.id)
                if len(row.description) > 3 and (" " in row.description or not row.description.istitle()):
                    yield row.description, f"the description of the private `{row.id}`"

    def _public_names(self, rows: list[Row]) -> Iterator[str]:
        for path in self.public:
            yield from (*path.split("/"), stem_of(path))
        for row in rows:
            if row.path in self.public:
                yield from (row.title, row.type or "")

    def stand_in(self, path: str) -> str:
        """What is left of a link to a private file: its issue's key, if it has one."""
        if path not in self._stand_ins:
            key = self._note(path).field("issue") if path in self._planner.sweep.stamps and is_markdown(path) else None
            self._stand_ins[path] = key if key and re.fullmatch(_ISSUE_KEY, key) else WITHHELD
        return self._stand_ins[path]

    def without_private_values(self, tree: Any) -> Any:
        """A header, or part of one, without what names private things. None if nothing is left."""
        if isinstance(tree, str):
            return tree if tree.strip() != WITHHELD and self.scanner.is_clean(tree) else None
        if isinstance(tree, list):
            kept = [item for item in map(self.without_private_values, tree) if item is not None]
            return kept if kept or not tree else None
        if not isinstance(tree, dict):
            return tree
        if _PRIVATE_KINDS.search(str(tree.get("kind", ""))) and "id" in tree:
            return None
        keys = [key for key in tree if key != "originSessionId" and self.scanner.is_clean(key)]
        pairs = {key: item for key in keys if (item := self.without_private_values(tree[key])) is not None}
        return pairs if pairs or not tree else None


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _condition(text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not key.strip() or not value.strip():
        raise UsageError("bad-usage", f"--public-if takes KEY=VALUE, not `{text}`.")
    return key.strip().lower(), fold_case(value.strip().strip("[]#"))
