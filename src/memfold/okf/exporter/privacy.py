"""What a public bundle holds, and what must not show in it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from pathspec import GitIgnoreSpec

from memfold.catalog.parser import title_of
from memfold.catalog.tables import Row
from memfold.disclosure.marks import marks_in
from memfold.disclosure.public import PublicView, build_note, letters_only
from memfold.disclosure.visibility import is_marked_public, is_public, is_withheld
from memfold.errors import MemfoldError, UsageError
from memfold.markdown.links import Link, escape_label
from memfold.markdown.names import fold_case, is_markdown, name_key, stem_of
from memfold.markdown.note import Note
from memfold.notices import some_of, warn
from memfold.okf.config import denial_in
from memfold.okf.conformance import HOME_KEY
from memfold.okf.deny_list import MARK
from memfold.okf.exporter.leaks import Scanner, pieces_of
from memfold.okf.links import WITHHELD
from memfold.okf.project_memory import NODE_KINDS, node_path
from memfold.okf.provenance import scope_refs_of
from memfold.store.view import StoreView

_ISSUE_KEY = r"(?:[A-Z][A-Z0-9]*-|[\w.-]+/[\w.-]+#)\d+"
# Every bundle has these words, whatever its private notes are called.
_OWN_WORDS = ("index", "log", "index.md", "log.md", "folders", "citations", "update", "note", "public", "private")
_TEXT_SUFFIXES = (".mdown", ".mkd", ".mdx", ".qmd", ".rmd", ".txt")
_LINK_TO_HEADING = re.compile(
    r"!?\[\[(?P<name>[^\[\]|#\n]*)#(?P<heading>[^\[\]|\n]+)[^\[\]\n]*\]\]"
    r"|\[[^\[\]]*\]\(<?(?P<path>[^()#<>\n]*)#(?P<slug>[^()<>\n]+)>?\)"
)


class Choice(NamedTuple):
    """The notes that are public though they are not marked so, and the private names that may show."""

    conditions: Sequence[str] = ()
    paths: Sequence[str] = ()
    allowed: Sequence[str] = ()


class _Remarks(NamedTuple):
    withheld: list[str]
    unbounded: list[str]
    with_secrets: list[str]


class Privacy:
    """A store's files, divided into the `public` ones and the rest."""

    def __init__(self, view: StoreView, choice: Choice) -> None:
        self._view = view
        self._conditions = [_condition(text) for text in choice.conditions]
        try:
            self._paths = GitIgnoreSpec.from_lines(choice.paths)
        except ValueError as error:
            raise UsageError("bad-usage", f"--public-path: {error}. Write it as in .gitignore.") from None
        self.public: set[str] = set()
        self._denied = denial_in(view.scope)
        self.redaction_count = 0
        node_names: dict[str, str] = {}
        rows, self._resolver = {row.path: row for row in view.tables.notes()}, view.resolver()
        self._private_headings: dict[str, set[str]] = {}
        self._remarks = _Remarks([], [], [])
        misnamed: set[str] = set()
        private_names, allowed, linked = list[tuple[str, str]](), [*choice.allowed, *_OWN_WORDS], set[str]()
        for path, row in rows.items():
            if not is_public(note := self._note(path), self._is_chosen):
                private_names += _private_names(note, row)
                if is_marked_public(note) or self._is_chosen(note):
                    self._remarks.withheld.append(path)
                continue
            self.public.add(path)
            public = PublicView(note)
            shown, self._private_headings[path] = public.shown, public.private_headings
            self._remarks.unbounded.extend(public.unbounded_marks)
            self._remarks.with_secrets.extend([path] * public.had_secret)
            if public.has_private_name:
                misnamed.add(path)
                private_names.append((note.stem, "which only a private passage says (`memfold move` renames a note)"))
            targets = {self._resolver.resolve(path, link).path or "" for link in shown.links} - {path}
            linked |= targets
            # A title or a type that is made of a link is the other note's name.
            borrowed = {name for each in targets & rows.keys() for name in (rows[each].title, stem_of(each))}
            allowed += {"" if path in misnamed else self.title_of(note, row, shown, public), row.type or ""} - borrowed
            allowed += _scopes(shown)
            node_names |= _node_names(shown)
        if not self.public:
            message = "no note is public. Mark some `visibility: public`, or pass --public-if or --public-path."
            if withheld := self._remarks.withheld:
                message += f" These are marked private, as drafts or as not to be published: {some_of(withheld)}."
            raise MemfoldError("nothing-public", message)
        attachments = {path for path in view.sweep.files if not is_markdown(path)}
        self.public.update(path for path in linked & attachments if not self._is_private_attachment(path))
        self._withheld_names = {*map(name_key, _stems_on_disk(view)), *(name_key(name) for name, _ in private_names)}
        private_names += [(name_of(path), "a private file") for path in sorted(attachments - self.public)]
        allowed += [name for path in self.public - misnamed for name in (*path.split("/"), stem_of(path))]
        self.scanner = Scanner(private_names, allowed, [view.root, Path.home()], self._denied)
        self._stand_ins = {path: escape_label(name) for path, name in node_names.items() if self.scanner.is_clean(name)}

    def report(self) -> None:
        """Warn of what was left out though the user may expect it in the bundle."""
        withheld, unbounded, with_secrets = self._remarks
        if withheld:
            warn(
                "private-left-out",
                f"left out what is marked private, as a draft or as not to be published: {some_of(withheld)}.",
            )
        if unbounded:
            advice = "To publish more, put `<!-- private:start -->` and `<!-- private:end -->` around the passage."
            warn(
                "unbounded-private-mark",
                f"a private mark hides all the text below or above it, at {some_of(unbounded)}. {advice}",
            )
        if with_secrets:
            warn(
                "redacted",
                f"redacted a secret in {some_of(with_secrets)}. It is still in the store,"
                " where `memfold lint` finds it.",
            )
        if count := self.redaction_count:
            warn("redacted", f"text that memory.yaml denies became `{MARK}` in {count} place{'s' * (count > 1)}.")

    def _note(self, path: str) -> Note:
        return Note(path, self._view.scope.read(path) or b"")

    def _is_chosen(self, note: Note) -> bool:
        def values(key: str) -> list[str]:
            return note.tags if key in ("tag", "tags") else note.header.texts(f"metadata.{key}", key)

        return self._paths.match_file(note.path.removeprefix("../")) or any(
            value in (fold_case(each.strip("[]")) for each in values(key)) for key, value in self._conditions
        )

    def _is_private_attachment(self, path: str) -> bool:
        """An attachment is copied whole, so one with a private passage is private."""
        if path.lower().endswith(_TEXT_SUFFIXES) and is_withheld(self._note(path)):
            return True
        with suppress(MemfoldError, OSError):  # what cannot be read is not exported either
            file = self._view.scope.locate(path)
            if file.is_file() and any(marks_in(text) for _, text in pieces_of(file)):
                return True
        owners = self._view.reading.owners_of(path)
        return any(owner in self._view.sweep.stamps and owner not in self.public for owner in owners)

    def title_of(self, note: Note, row: Row, shown: Note, view: PublicView) -> str:
        """The title of what is `shown` of a note, unless an index gives it one."""
        rules = self._view.reading
        title = title_of(shown, rules, []) if title_of(note, rules, []).startswith(row.title) else row.title
        return note.stem if title == WITHHELD or view.quotes_private(title) or marks_in(title) else title

    def without_links_to_private_headings(self, note: Note) -> Note:
        """Such a link, as in a table of contents, spells the heading."""

        def replaced(found: re.Match[str]) -> str:
            is_wiki = found["heading"] is not None
            link = Link(
                found["name"].strip() if is_wiki else unquote(found["path"]), "wiki" if is_wiki else "markdown", 0, 0
            )
            path = self._resolver.resolve(note.path, link).path if link.target else note.path
            headings = map(letters_only, unquote(found["heading"] or found["slug"]).split("#"))
            return found[0] if self._private_headings.get(path or "", set()).isdisjoint(headings) else WITHHELD

        def within(tree: Any) -> Any:
            if isinstance(tree, dict):
                return {key: within(item) for key, item in tree.items()}
            if isinstance(tree, list):
                return list(map(within, tree))
            return tree if (text := _LINK_TO_HEADING.sub(replaced, tree)) == tree else text

        fields, body = within(note.header.tree), within(note.body)
        return note if (fields, body) == (note.header.tree, note.body) else build_note(note.path, fields, body)

    def stand_in(self, target: str, candidates: Sequence[str]) -> str | None:
        """What is left of a link to a private file: its issue's key, or the name that a public header gives it."""
        if not candidates:  # it may still mean a private note, by an alias, or a note that the store ignores
            return WITHHELD if name_key(stem_of(target)) in self._withheld_names else None
        path = candidates[0]
        if path not in self._stand_ins:
            key = self._note(path).field("issue") if path in self._view.sweep.stamps and is_markdown(path) else None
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


def _stems_on_disk(view: StoreView) -> Iterator[str]:
    """Those of ignored and hidden notes too."""
    for _, folders, files in os.walk(view.root):
        folders[:] = set(folders) - {".git", ".venv", "node_modules"}
        yield from map(stem_of, filter(is_markdown, files))


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _condition(text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not key.strip() or not value.strip():
        raise UsageError("bad-usage", f"--public-if takes KEY=VALUE, not `{text}`.")
    return key.strip().lower(), fold_case(value.strip().strip("[]#"))
