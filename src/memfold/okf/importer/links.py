"""Rewriting a bundle's links to match the files' new paths and the store's link style."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote

from memfold.catalog.links import Resolver
from memfold.catalog.source import ReadingRules
from memfold.markdown.links import Link, encode_target, path_from, possible_targets, relative_path, unescape
from memfold.markdown.names import is_markdown, note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import line_start
from memfold.okf.importer.rules import join_path
from memfold.okf.links import Splice, apply_splices
from memfold.store.view import StoreView

# A whole header value that may be a file's path, under any key.
_PATH_VALUE = re.compile(
    r"""(?:[:\-,][ \t]+|\[)["']?(/?[^\s"'\[\]{},:#]+\.\w+)(?=["']?[ \t]*(?:[,\]}#]|\r?$))""", re.MULTILINE
)
# The text before and after the target of a Markdown link that can be written as a wikilink.
_LABEL = re.compile(r"(?<![!\\\]])\[([^\[\]|\n<]*)\]\(<?\Z")
_FRAGMENT = re.compile(r"(#[^\s()<>\[\]|]*)?>?\)")
_RESOURCE_KEYS = ("resource: ", "resource: '", 'resource: "')
_POINTER_KEY = re.compile(r"""supersede(?:s|d_by):[ \t]*(["']?)\Z""")


class LinkRewriter:
    """`new_paths` maps each imported file's path in the bundle to its path in the store."""

    def __init__(self, view: StoreView, new_paths: Mapping[str, str], concepts: Iterable[Note], into: str) -> None:
        self._concepts = {new_paths[note.path]: note for note in concepts}
        self._headings: dict[str, dict[str, str]] = {}
        self._view, self._new_paths, self._into = view, new_paths, into
        self._in_bundle = Resolver(new_paths, ReadingRules(), [])
        self._is_unchanged = not view.planner.wikilinks and all(old == new for old, new in new_paths.items())

    @cached_property
    def _in_store(self) -> Resolver:
        view = self._view
        return Resolver({*view.sweep.files, *self._new_paths.values()}, view.reading, view.link_names())

    def rewrite_concept(self, note: Note) -> Note:
        if self._is_unchanged:
            return note
        source = self._new_paths[note.path]
        splices = list(self._splices(note, source, self._view.planner.wikilinks))
        if not splices:
            return note
        rewritten = Note(note.path, apply_splices(note.text, splices).encode())
        if rewritten.header.problem:  # a name that YAML reads as syntax is safe when percent-encoded
            return Note(note.path, apply_splices(note.text, self._splices(note, source, wiki=False)).encode())
        return rewritten

    def rewrite_reserved(self, note: Note, source: str) -> str:
        targets = possible_targets(note.text)  # much faster than parsing
        if self._is_unchanged and all(path_from(note.path, target) in self._new_paths for target in targets):
            return note.text
        return apply_splices(note.text, self._splices(note, source, wiki=False))

    def _splices(self, note: Note, source: str, wiki: bool) -> Iterator[Splice]:
        for link in self._links(note):
            if self._is_unchanged and path_from(note.path, link.target) in self._new_paths:
                continue
            old = self._in_bundle.resolve(note.path, link).path
            if not (path := self._new_paths.get(old or "")):
                yield from self._unresolved(note, link, source, wiki)
                continue
            name = self._wikilink_name(source, path) if wiki and is_markdown(path) else None
            if name is not None and (splice := self._as_wikilink(note, link, path, name)):
                yield splice
            elif self._needs_new_target(link, source, path):
                yield Splice(link.start, link.end, self._new_target(link, source, path))

    def _links(self, note: Note) -> list[Link]:
        links = {link.start: link for link in note.links if not link.is_url}
        for found in _PATH_VALUE.finditer(note.text, note.header.start, note.header.body_start):
            target = unquote(found[1])
            # A bare file name, such as a title, counts as a path only under `resource`.
            is_path = "/" in target or note.text.endswith(_RESOURCE_KEYS, 0, found.start(1))
            if is_path and (path_from(note.path, target) in self._new_paths or target in self._new_paths):
                links.setdefault(found.start(1), Link(target, "field", *found.span(1)))
        return [links[start] for start in sorted(links)]

    def _needs_new_target(self, link: Link, source: str, path: str) -> bool:
        """Whether the link is no longer exact. memfold finds a file by its name alone, but other readers cannot."""
        if self._in_store.resolve(source, link).path != path:
            return True
        return link.style != "wiki" and not self._is_unchanged and path_from(source, link.target) != path

    def _new_target(self, link: Link, source: str, path: str) -> str:
        if link.style == "wiki":
            return note_id(path)
        from_root = (link.target.startswith("/") or link.style == "field") and not self._view.planner.wikilinks
        return encode_target(f"/{path}" if from_root else relative_path(source, path), link.style)

    def _unresolved(self, note: Note, link: Link, source: str, wiki: bool) -> Iterator[Splice]:
        """Rewrite a link to a folder or a missing file, so that it does not resolve to one of the store's own files."""
        name = stem_of(link.target)
        is_unwritten = wiki and link.style == "markdown" and link.target == f"/{name}.md"
        is_free = is_unwritten and not self._in_store.resolve(source, Link(name, "wiki", 0, 0)).candidates
        if is_free and (splice := self._as_wikilink(note, link, link.target[1:], name)):
            yield splice
        elif self._into and link.target.startswith("/") and source == join_path(self._into, note.path):
            yield Splice(link.start, link.end, encode_target(f"/{self._into}{link.target}", link.style))

    def _wikilink_name(self, source: str, path: str) -> str:
        """Return the name that the layout uses in a wikilink, or the full id if that name is ambiguous."""
        name = self._view.planner.reference_to(path)[2:-2]
        is_unambiguous = "/" in name or self._in_store.resolve(source, Link(name, "wiki", 0, 0)).path == path
        return name if is_unambiguous else note_id(path)

    def _as_wikilink(self, note: Note, link: Link, path: str, name: str) -> Splice | None:
        if link.style == "wiki" or re.search(r"""[\[\]|#^"\\]""", name):
            return None
        text, start = note.text, line_start(note.text, link.start)
        if link.style == "field":
            key = _POINTER_KEY.search(text, start, link.start)
            return key and Splice(link.start, link.end, f"[[{name}]]" if key[1] else f'"[[{name}]]"')
        label = _LABEL.search(text, max(start, link.start - 500), link.start)
        if not label or not (fragment := _FRAGMENT.match(text, link.end)):
            return None
        bar = "\\|" if text[start : start + 8].lstrip().startswith("|") else "|"
        shown = "" if label[1] in ("", name) else bar + unescape(label[1])
        heading = self._heading(path, unquote(fragment[1] or ""))
        return Splice(label.start(), fragment.end(), f"[[{name}{heading}{shown}]]")

    def _heading(self, path: str, fragment: str) -> str:
        """Convert the heading slug of a Markdown link to the heading's text, which a wikilink needs."""
        if fragment[1:2] in ("", "^") or path not in self._concepts:
            return fragment
        if path not in self._headings:
            texts = (heading.text for heading in reversed(self._concepts[path].outline.headings))
            self._headings[path] = {_letters(text): f"#{text}" for text in texts if not re.search(r"[\[\]|#^]", text)}
        return self._headings[path].get(_letters(fragment), fragment)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())
