"""Deciding which files go in a public bundle, and removing private text from them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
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
from memfold.notices import counted, some_of, warn
from memfold.okf.config import read_deny_list
from memfold.okf.conformance import ORIGIN_KEY
from memfold.okf.deny_list import REDACTED
from memfold.okf.exporter.leaks import LeakScanner, read_chunks
from memfold.okf.links import PRIVATE_PLACEHOLDER
from memfold.okf.project_memory import NODE_KINDS, node_path
from memfold.okf.provenance import scope_refs_of
from memfold.storage.change import hash_of
from memfold.storage.homes import USERS_FOLDER
from memfold.store.view import StoreView

_ISSUE_KEY = r"(?:(?:[A-Z][A-Z0-9]*-|(?:[\w.-]+/[\w.-]+)?#)\d+|@[0-9a-f]{10})"
# Every bundle has these words, whatever its private notes are called.
_BUNDLE_WORDS = ("index", "log", "index.md", "log.md", "folders", "citations", "update", "note", "public", "private")
_WITHHELD = "not searched, or are marked private, draft or not for publishing"
_TEXT_SUFFIXES = (".mdown", ".mkd", ".mdx", ".qmd", ".rmd", ".txt")
_LINK_TO_HEADING = re.compile(
    r"!?\[\[(?P<name>[^\[\]|#\n]*)#(?P<heading>[^\[\]|\n]+)[^\[\]\n]*\]\]"
    r"|\[[^\[\]]*\]\(<?(?P<path>[^()#<>\n]*)#(?P<slug>[^()<>\n]+)>?\)"
)


class PublicOptions(NamedTuple):
    """The extra notes to treat as public, by header field or by path, and the private names that may appear."""

    conditions: Sequence[str] = ()
    paths: Sequence[str] = ()
    allowed: Sequence[str] = ()


class _Omissions(NamedTuple):
    """What to warn about: withheld notes, private marks with no end, and notes with a secret."""

    withheld: list[str]
    unbounded: list[str]
    with_secrets: list[str]


class Privacy:
    """Divides a store's files into public and private ones. `scanner` finds the names of the private ones."""

    def __init__(self, view: StoreView, options: PublicOptions) -> None:
        self._view = view
        self._conditions = [_parse_condition(text) for text in options.conditions]
        try:
            self._paths = GitIgnoreSpec.from_lines(options.paths)
        except ValueError as error:
            raise UsageError("bad-usage", f"--public-path: {error}. Write it as in .gitignore.") from None
        self.public: set[str] = set()
        self._denied = read_deny_list(view.scope)
        self._redaction_count = 0
        node_names: dict[str, str] = {}
        rows, self._resolver = {row.path: row for row in view.tables.notes()}, view.resolver()
        self._private_headings: dict[str, set[str]] = {}
        # The hash of each note that has nothing to hide, by path.
        self._wholly_public: dict[str, str | None] = {}
        self._omissions = _Omissions([], [], [])
        privately_named: set[str] = set()
        private_names, allowed, linked = list[tuple[str, str]](), [*options.allowed, *_BUNDLE_WORDS], set[str]()
        # What is kept out of git or of searches may be private, whatever it is marked.
        unsearched = {row.path: row for row in view.unsearched_rows()}
        for path, row in (rows | unsearched).items():
            if not is_public(note := self._note(path), self._is_selected) or path in unsearched:
                private_names += _private_names(note, row)
                if is_marked_public(note) or self._is_selected(note):
                    self._omissions.withheld.append(path)
                continue
            self.public.add(path)
            public = PublicView(note)
            shown = public.shown
            if public.has_nothing_to_hide:
                self._wholly_public[path] = hash_of(note.data)
            if headings := public.private_headings:
                self._private_headings[path] = headings
            self._omissions.unbounded.extend(public.unbounded_marks)
            self._omissions.with_secrets.extend([path] * public.had_secret)
            if public.has_private_name:
                privately_named.add(path)
                private_names.append(
                    (note.stem, "a file name that comes from a private passage (rename it with `memfold move`)")
                )
            targets = {self._resolver.resolve(path, link).path or "" for link in shown.links} - {path}
            linked |= targets
            # A title or type that is just a link repeats another note's name, which may be private.
            borrowed = {name for each in targets & rows.keys() for name in (rows[each].title, stem_of(each))}
            allowed += {
                "" if path in privately_named else self.title_of(note, row, shown, public),
                row.type or "",
            } - borrowed
            allowed += _scope_names(shown)
            node_names |= _node_names(shown)
        if not self.public:
            message = "no note is public. Mark some `visibility: public`, or pass --public-if or --public-path."
            if withheld := self._omissions.withheld:
                message += f" These are {_WITHHELD}: {some_of(withheld)}."
            raise MemfoldError("nothing-public", message)
        attachments = {path for path in view.sweep.files if not is_markdown(path)}
        self.public.update(path for path in linked & attachments if not self._is_private_attachment(path))
        self._withheld_names = {*map(name_key, _stems_on_disk(view)), *(name_key(name) for name, _ in private_names)}
        private_names += [(name_of(path), "a private file") for path in sorted(attachments - self.public)]
        allowed += [name for path in self.public - privately_named for name in (*path.split("/"), stem_of(path))]
        self.scanner = LeakScanner(private_names, allowed, [view.root, Path.home()], self._denied)
        # Most keys and many values recur from one header to the next.
        self._is_clean = lru_cache(maxsize=4096)(self.scanner.is_clean)
        self._link_replacements = {
            path: escape_label(name) for path, name in node_names.items() if self.scanner.is_clean(name)
        }

    def warn_of_omissions(self) -> None:
        """Warn about text that was left out although the user may expect it in the bundle."""
        withheld, unbounded, with_secrets = self._omissions
        if withheld:
            warn("private-left-out", f"left out notes that are {_WITHHELD}: {some_of(withheld)}.")
        if unbounded:
            advice = "To publish more, put `<!-- private:start -->` and `<!-- private:end -->` around the passage."
            warn(
                "unbounded-private-mark",
                f"an unpaired private mark hides all the text below or above it: {some_of(unbounded)}. {advice}",
            )
        if with_secrets:
            warn(
                "redacted",
                f"redacted a secret in {some_of(with_secrets)}. The store still has it. Run `memfold lint` to find it.",
            )
        if count := self._redaction_count:
            warn("redacted", f"text in memory.yaml's deny list became `{REDACTED}` in {counted(count, 'place')}.")

    def _note(self, path: str) -> Note:
        return Note(path, self._view.scope.read(path) or b"", self._view.reading.syntax)

    def _is_selected(self, note: Note) -> bool:
        def values(key: str) -> list[str]:
            return note.tags if key in ("tag", "tags") else note.header.texts(f"metadata.{key}", key)

        return self._paths.match_file(note.path.removeprefix("../")) or any(
            value in (fold_case(each.strip("[]")) for each in values(key)) for key, value in self._conditions
        )

    def _is_private_attachment(self, path: str) -> bool:
        """Whether an attachment has a private passage or belongs to a private note.

        It is copied whole or not at all.
        """
        if path.lower().endswith(_TEXT_SUFFIXES) and is_withheld(self._note(path)):
            return True
        with suppress(MemfoldError, OSError):  # what cannot be read is not exported either
            file = self._view.scope.locate(path)
            if file.is_file() and any(marks_in(text) for _, text in read_chunks(file)):
                return True
        owners = self._view.reading.owners_of(path)
        return any(owner in self._view.sweep.stamps and owner not in self.public for owner in owners)

    def view_of(self, note: Note) -> PublicView | None:
        """Return a note's public view, or None if these very bytes were found to have nothing to hide."""
        return None if self._wholly_public.get(note.path) == hash_of(note.data) else PublicView(note)

    def title_of(self, note: Note, row: Row, shown: Note, view: PublicView | None) -> str:
        """Return the note's public title: the one that an index gives it, else the title of the `shown` text."""
        rules = self._view.reading
        title = title_of(shown, rules, []) if title_of(note, rules, []).startswith(row.title) else row.title
        is_private = title == PRIVATE_PLACEHOLDER or (view and view.quotes_private(title)) or marks_in(title)
        return note.stem if is_private else title

    def without_links_to_private_headings(self, note: Note) -> Note:
        """Remove links to private headings, as in a table of contents. Such a link contains the heading's text."""
        if not self._private_headings:
            return note

        def replaced(found: re.Match[str]) -> str:
            is_wiki = found["heading"] is not None
            link = Link(
                found["name"].strip() if is_wiki else unquote(found["path"]), "wiki" if is_wiki else "markdown", 0, 0
            )
            path = self._resolver.resolve(note.path, link).path if link.target else note.path
            headings = map(letters_only, unquote(found["heading"] or found["slug"]).split("#"))
            return (
                found[0] if self._private_headings.get(path or "", set()).isdisjoint(headings) else PRIVATE_PLACEHOLDER
            )

        fields, body = _rewrite_texts([note.header.tree, note.body], lambda text: _LINK_TO_HEADING.sub(replaced, text))
        return note if (fields, body) == (note.header.tree, note.body) else build_note(note.path, fields, body)

    def link_replacement(self, target: str, candidates: Sequence[str]) -> str | None:
        """Return the text that replaces a link to a private file, or None if the link is not to one.

        It is the file's issue key, the name that a public header gives it, or else a placeholder.
        """
        if not candidates:  # it may still be an alias of a private note, or name a note that the store ignores
            return PRIVATE_PLACEHOLDER if name_key(stem_of(target)) in self._withheld_names else None
        path = candidates[0]
        if path not in self._link_replacements:
            key = self._note(path).field("issue") if path in self._view.sweep.stamps and is_markdown(path) else None
            self._link_replacements[path] = key if key and re.fullmatch(_ISSUE_KEY, key) else PRIVATE_PLACEHOLDER
        return self._link_replacements[path]

    def redact_denied(self, tree: Any) -> Any:
        """Redact the deny list in a text or a header. The list may have grown since the note was written."""

        def redact(text: str) -> str:
            redacted = self._denied.redact(text)
            self._redaction_count += redacted.count(REDACTED) - text.count(REDACTED)
            return redacted

        return _rewrite_texts(tree, redact)

    def without_private_values(self, tree: Any) -> Any:
        """Return a header, or part of one, without the values that name something private. None if nothing is left."""
        if isinstance(tree, str):
            return tree if tree.strip() != PRIVATE_PLACEHOLDER and self._is_clean(tree) else None
        if isinstance(tree, list):
            kept = [item for item in map(self.without_private_values, tree) if item is not None]
            return kept if kept or not tree else None
        if not isinstance(tree, dict):
            return tree
        # A converted note's original path may name a private folder.
        keys = (key for key in tree if key.removeprefix("original_") != ORIGIN_KEY and self._is_clean(key))
        pairs = {key: item for key in keys if (item := self.without_private_values(tree[key])) is not None}
        return pairs if pairs or not tree else None


def _rewrite_texts(tree: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(tree, dict):
        return {key: _rewrite_texts(item, rewrite) for key, item in tree.items()}
    if isinstance(tree, list):
        return [_rewrite_texts(item, rewrite) for item in tree]
    return tree if (text := rewrite(tree)) == tree else text  # the original object remembers that it was unquoted


def _private_names(note: Note, row: Row) -> Iterator[tuple[str, str]]:
    # An issue's key is a public identifier. Its title is not.
    # A note about code is named after the code's path, which a public capsule may list too.
    stems = () if note.field("code_path") else (note.stem,)
    names = (row.title, *stems, *note.aliases, *note.header.texts("name"), *note.header.texts("id"))
    for name in (*(re.sub(rf"^{_ISSUE_KEY}(?::\s*|$)", "", name) for name in names), name_of(row.path)):
        yield name, f"the name of the private `{row.id}`"
    if "/" in row.id:
        yield row.id, "the id of a private note"
    if len(row.description) > 3 and (" " in row.description or not row.description.istitle()):
        yield row.description, f"the description of the private `{row.id}`"


def _scope_names(note: Note) -> Iterator[str]:
    """Yield the names of the note's project, milestone and areas. It may show them even if their nodes are private."""
    for ref in scope_refs_of(note):
        if ref.kind != "work_item" or ref.id in (note.field("issue"), note.stem):
            yield from (ref.id, f"{ref.id}.md", f"{ref.kind}s/{ref.id}", ref.label or "")


def _node_names(note: Note) -> dict[str, str]:
    """Return the names that the header gives its project, milestone, repository and areas, by node path."""
    named = ((ref.kind, ref.label or ref.id) for ref in scope_refs_of(note) if ref.kind in NODE_KINDS)
    return {node_path(kind, name): name for kind, name in named}


def _stems_on_disk(view: StoreView) -> Iterator[str]:
    """Yield the file stem of every note, including ignored and hidden ones, but not those of the store's users."""
    for _, folders, files in os.walk(view.root):
        folders[:] = set(folders) - {".git", ".venv", "node_modules", USERS_FOLDER}
        yield from map(stem_of, filter(is_markdown, files))


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _parse_condition(text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not key.strip() or not value.strip():
        raise UsageError("bad-usage", f"--public-if takes KEY=VALUE, not `{text}`.")
    return key.strip().lower(), fold_case(value.strip().strip("[]#"))
