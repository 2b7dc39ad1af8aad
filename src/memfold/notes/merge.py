"""Planning `merge`: one note takes in another's text, names, tags, sources and links."""

import re
from typing import TYPE_CHECKING, Any

from memfold.catalog.tables import Row
from memfold.disclosure.visibility import is_public, is_withheld
from memfold.layout.planner import Fact
from memfold.markdown import body_edit
from memfold.markdown.entries import Entry, entries_of, with_remark
from memfold.markdown.links import escape_label
from memfold.markdown.names import name_key
from memfold.markdown.note import Note, editable_text
from memfold.markdown.text import newline_of, one_line
from memfold.notes import move
from memfold.notes.fields import field_values, flat_header, header_tags
from memfold.notes.remember import with_body
from memfold.notes.verbs import verbs_of
from memfold.notices import some_of, warn
from memfold.search.repeats.same_text import is_same_text
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

if TYPE_CHECKING:
    from memfold.layout.planner import Fields

# These say what a note is, or when it was written, and stay as the kept one has them.
_OWN = (
    *("name", "title", "description", "type", "status", "visibility", "private", "id", "issue", "opensymphony"),
    *("created", "updated", "modified", "date", "timestamp", "generated", "verified", "recall_count", "last_recalled"),
    *("expires", "stale_after", "valid_from", "valid_until", "superseded_by", "originsessionid", "node_type"),
)
_CITATIONS = re.compile(r"^#+ Citations\s*$(.*)", re.MULTILINE | re.DOTALL)
_JOINED = ("tags", "tag", "aliases", "alias", "source", "sources", "metadata")


def merge(tx: Transaction, kept_path: str, gone_path: str, text: str | None, reason: str) -> None:
    change = tx.change
    editable_text(gone_path, change.note(gone_path).data)
    title = tx.title_of(change.note(gone_path))
    carried = move.redirect(tx, gone_path, kept_path)
    kept = change.note(kept_path)
    text = text and _with_reasons(text, kept.body, carried.body)
    if text and (cited := _CITATIONS.search(carried.body)) and not _CITATIONS.search(text):
        own = _CITATIONS.search(kept.body)
        text += f"\n\n{own[0].strip()}\n\n{cited[1].strip()}" if own else f"\n\n{cited[0]}"
    merged = with_body(tx, kept, Fact(text)) if text else Note(kept.path, _with_text_of(carried, kept).encode())
    fields = _fields(tx, kept, carried, title)
    if (end := _later_end(kept.field("expires"), carried.field("expires"))) != kept.field("expires"):
        merged = Note(kept.path, tx.without_fields(merged, ["expires"]).encode())
        fields |= {"expires": end} if end else {}
    verbs_of(tx).edit(kept, tx.with_fields(merged, fields), reason)
    verbs_of(tx).forget(change.note(gone_path), reason)


def merge_entry(tx: Transaction, kept: Row, gone: Row, text: str | None, reason: str) -> Outcome:
    """An entry's source and tags are remarks in its text, which a new text keeps."""
    change = tx.change
    [other] = [each for each in entries_of(change.note(gone.path)) if each.key == gone.part]
    verbs_of(tx).forget_entry(change.note(gone.path), other.key, reason)
    note = change.note(kept.path)
    if kept.part:
        # With its twin above it gone, a repeated entry takes the twin's key.
        entries = {each.key: each for each in entries_of(note)}
        own = entries.get(kept.part) or entries[other.key]
        lines = own.with_text(_entry_text(own, other, text), None if own.has_block_id else own.key)
        outcome = verbs_of(tx).edit_entry(note, own.key, lambda _: lines, {}, reason)
    else:
        remarks = " ".join(each for each in other.remarks if each not in (text or ""))
        page = text and with_body(tx, note, Fact(with_remark(text, remarks))).text
        is_said = is_same_text(other.bare_text, _statement_and_citations(note)[0])
        added = remarks if is_said else other.text
        verbs_of(tx).edit(note, page or (body_edit.append(note.text, added) if added else note.text), reason)
        outcome = Outcome(kept.path, "merged")
    move.redirect_entry(tx, gone.path, other.key, outcome.id)
    return outcome._replace(action="merged")


def _entry_text(own: Entry, other: Entry, text: str | None) -> str:
    if text:
        text = _with_reasons(text, own.text, other.text)
        text = f"**{escape_label(own.bold_title)}:** {text.strip()}" if own.bold_title else text
    else:
        text = own.text if is_same_text(own.bare_text, other.bare_text) else with_remark(own.text, other.text)
    remarks = dict.fromkeys([*own.remarks, *other.remarks])
    text = with_remark(text, " ".join(each for each in remarks if f" {each} " not in f" {one_line(text)} "))
    end = _later_end(own.expires, other.expires)
    for earlier in {own.expires, other.expires} - {end, None}:
        text = re.sub(rf"\s*\((?:expires|until) {earlier}\)", "", text)
    return text


def _with_reasons(text: str, *earlier: str) -> str:
    """A new text keeps the Why and How lines of the first earlier one that has them."""
    for body in earlier:
        text = Fact(text).body(body)
    return text.rstrip()


def _later_end(first: str | None, second: str | None) -> str | None:
    """Neither text may lapse before its time. None is never."""
    end = max(first, second) if first and second else None
    if first != second:
        outcome = f"expires on {end}" if end else "does not expire"
        warn(
            "fields-differ",
            f"one of the two was to expire on {min(first or '9999', second or '9999')}. The merged fact {outcome}.",
        )
    return end


def _statement_and_citations(note: Note) -> tuple[str, str]:
    heading = note.opening_heading
    statement, *citations = _CITATIONS.split(note.text[heading.end if heading else note.header.body_start :])
    return statement.strip(), "".join(citations).strip()


def _with_text_of(other: Note, kept: Note) -> str:
    """Citations stay last, under one heading."""
    text = editable_text(kept.path, kept.data)
    (own, own_citations), (added, citations) = map(_statement_and_citations, (kept, other))
    added = added or other.field("description") or ""
    if added and not is_same_text(added, own) and f"\n{added}\n" not in f"\n{own}\n":
        if closing := _CITATIONS.search(text, kept.header.body_start):
            text = body_edit.append(text[: closing.start()], added).rstrip() + newline_of(text) * 2 + closing[0]
        else:
            text = body_edit.append(text, added)
    if citations not in own_citations:
        text = body_edit.append(text, citations if _CITATIONS.search(text) else f"# Citations\n\n{citations}")
    return text


def _fields(view: StoreView, kept: Note, other: Note, title: str) -> "Fields":
    own_names = {name_key(name) for name in (kept.stem, view.title_of(kept))}
    names = {name_key(name): name for name in reversed([*kept.aliases, *other.aliases, title, other.stem])}
    sources = list(dict.fromkeys([*field_values(kept, "source"), *field_values(other, "source")]))
    new_tags = [tag for tag in other.tags if tag not in kept.tags]
    fields: dict[str, Any] = {
        "aliases": [name for key, name in reversed(names.items()) if key not in own_names],
        "tags": new_tags and header_tags(kept) + new_tags,
        "source": sources if sources[1:] else sources and sources[0],
        "sources": _union(kept.header.tree.get("sources"), other.header.tree.get("sources")),
    }
    mine, differing = flat_header(kept), []
    for key, value in flat_header(other).items():
        if key.lower() in (*_OWN, *_JOINED) or value == mine.get(key):
            continue
        if not mine.get(key):
            fields[key] = value
        elif isinstance(value, list) or isinstance(mine[key], list):
            fields[key] = _union(mine[key], value)
        else:
            differing.append(f"`{key}`")
    if differing:
        warn(
            "fields-differ",
            f"the notes differ in {some_of(differing)}, and `{kept.id}` keeps its own."
            " `memfold undo` brings the other back.",
        )
    if (is_public(kept) and not is_public(other)) or (is_withheld(other) and not is_withheld(kept)):
        fields["visibility"] = "private"
        warn("made-private", f"`{kept.id}` is now private, since `{other.id}` was not public.")
    return {key: value for key, value in fields.items() if value}


def _union(first: Any, second: Any) -> list[Any]:
    one, other = (value if isinstance(value, list) else [value] * bool(value) for value in (first, second))
    return one + [item for item in other if item not in one]
