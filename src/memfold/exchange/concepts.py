"""A note of any layout as an OKF concept: its own keys and text, with what other readers need added."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from memfold.catalog.reading import DATE_KEYS
from memfold.catalog.rows import Row
from memfold.exchange.privacy import Privacy
from memfold.layouts.okf.linking import Linker
from memfold.layouts.okf.provenance import citations_of, source_refs_of
from memfold.markdown.dates import AmbiguousDateError, read_moment
from memfold.markdown.folding import is_markdown
from memfold.markdown.header import top_level_blocks
from memfold.markdown.header_edit import render_header
from memfold.markdown.links import escape_label
from memfold.markdown.note import Note
from memfold.markdown.outline import Outline
from memfold.markdown.visibility import PRIVATE_LINE

_PATH_KEYS = ("resource", "supersedes", "superseded_by")
_URL = re.compile(r"https?://[^\s<>]+")


class Concept(NamedTuple):
    fields: dict[str, Any]
    text: str


def as_written_elsewhere(data: bytes) -> bytes:
    """Many readers stumble on a byte order mark, or on CRLF in a header."""
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def concept_of(note: Note, row: Row, kind: str, linker: Linker, privacy: Privacy | None) -> Concept:
    """`kind` is the type of a note that states none."""
    body = linker.relinked(note.path, _without_comments(note.body) if privacy else note.body)
    fields = _relinked(note.header.tree, note.path, linker)
    if privacy:
        fields = (privacy.without_private_values(fields) or {}) | {"visibility": "public"}
    # All else is derived from what is left, so that nothing private comes back that way.
    draft = note if (fields, body) == (note.header.tree, note.body) else _note(note.path, render_header(fields), body)
    derived = _derived(draft, row, kind)
    fields = {key: derived[key] for key in derived if key not in fields} | fields | derived
    body = _with_citations(draft, body)
    if fields == note.header.tree and not privacy and _is_sound(note):
        return Concept(fields, note.text[: note.header.body_start].lstrip() + body)
    return Concept(fields, render_header(fields) + "\n" * (not note.header.present) + body)


def _note(path: str, header: str, body: str) -> Note:
    return Note(path, ((header or "---\n---\n") + body).encode())


def _is_sound(note: Note) -> bool:
    keys = [key for key, _, _ in top_level_blocks(note.header.source)]
    return not note.header.problem and len(keys) == len(set(keys))


def _without_comments(body: str) -> str:
    """No reader is shown them, so their author never meant them for one."""
    if PRIVATE_LINE in body:
        body = "".join(line for line in re.findall(r".*\n|.+", body) if not line.rstrip().endswith(PRIVATE_LINE))
    outline, position, pieces = Outline(body), 0, []
    for start, end in outline.comments:
        has_own_lines = body[start - 1 : start] in ("", "\n") and body[end : end + 1] == "\n"
        pieces.append(body[position:start])
        position = end + has_own_lines
    return "".join(pieces) + body[position:]


def _relinked(tree: Any, source: str, linker: Linker, key: str = "") -> Any:
    if isinstance(tree, dict):
        pairs = ((key, _relinked(item, source, linker, key)) for key, item in tree.items())
        return {key: item for key, item in pairs if item is not None}
    if isinstance(tree, list) and len(tree) == 1 and isinstance(tree[0], list) and len(tree[0]) == 1:
        # YAML reads an unquoted `[[Note]]` as a list in a list.
        tree = f"[[{tree[0][0]}]]" if isinstance(tree[0][0], str) and not tree[0][0].isdigit() else tree
    if isinstance(tree, list):
        return [item for each in tree if (item := _relinked(each, source, linker, key)) is not None]
    if key in _PATH_KEYS and "://" not in tree and (is_markdown(tree) or re.fullmatch(r"\[\[[^\]]+\]\]", tree)):
        return linker.path_field(source, tree)
    if key in ("type", "title"):
        return re.sub(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]", r"\1", tree) if "[[" in tree else tree
    return linker.relinked(source, tree)


def _derived(note: Note, row: Row, kind: str) -> dict[str, Any]:
    """The recommended fields that the note lacks, or has in a form that other readers would not take."""
    tree = note.header.tree
    types = note.header.texts("metadata.type", "type", "orb_type")
    is_dated = row.dated and "generated" not in tree
    candidates = {
        "type": types[0] if types else kind,
        "title": row.title,
        "description": note.description,
        "timestamp": _timestamp(note, row) if is_dated else None,
        "status": "archived" if row.retired and not note.field("superseded_by") else None,
    }
    derived: dict[str, Any] = {
        key: value
        for key, value in candidates.items()
        if value and not (isinstance(tree.get(key), str) and note.header.text(key))
    }
    if types[1:]:
        derived["types"] = types
    if not isinstance(tree.get("tags"), list) and (tags := note.tags):
        derived["tags"] = tags
    return derived


def _timestamp(note: Note, row: Row) -> str:
    """The note's date, with the time of day if it states one. The file's own time would differ in a copy."""
    for written in filter(None, map(note.field, DATE_KEYS)):
        with suppress(AmbiguousDateError):
            if (moment := read_moment(written)) and moment.startswith(row.date) and moment.endswith("Z"):
                return moment
    return f"{row.date[:10]}T00:00:00Z"


def _with_citations(note: Note, body: str) -> str:
    sources = {url: url for text in note.header.texts("metadata.source", "source") for url in _URL.findall(text)}
    sources |= {ref.url: ref.label or ref.id or ref.url for ref in source_refs_of(note) if ref.url}
    if not sources or citations_of(note):
        return body
    lines = (
        f"[{number}] [{escape_label(label)}]({url.replace('(', '%28').replace(')', '%29').replace(' ', '%20')})\n"
        for number, (url, label) in enumerate(sources.items(), 1)
    )
    return f"{body.rstrip()}\n\n# Citations\n\n" + "\n".join(lines)
