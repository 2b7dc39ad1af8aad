"""Merge one note or entry into another, which takes over its text, names, tags, sources and incoming links."""

import re
from typing import Any

from memfold.catalog.tables import Row
from memfold.disclosure.visibility import is_public, is_withheld
from memfold.layout.planner import Fact, Fields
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

# These fields identify or date a note, so they are never copied from the other note.
_IDENTITY_FIELDS = (
    *("name", "title", "description", "type", "status", "visibility", "private", "id", "issue", "opensymphony"),
    *("created", "updated", "modified", "date", "timestamp", "generated", "verified", "recall_count", "last_recalled"),
    *("expires", "stale_after", "valid_from", "valid_until", "superseded_by", "originsessionid", "node_type"),
    "permalink",
)
# These fields are combined in their own ways.
_COMBINED_FIELDS = ("tags", "tag", "aliases", "alias", "source", "sources", "metadata")
_CITATIONS = re.compile(r"^#+ Citations\s*$(.*)", re.MULTILINE | re.DOTALL)


def merge(tx: Transaction, kept_path: str, other_path: str, text: str | None, reason: str) -> None:
    """Merge the note at `other_path` into the one at `kept_path`. `text`, if given, replaces both texts."""
    change = tx.change
    editable_text(other_path, change.note(other_path).data)  # refuses a file that is not UTF-8
    title = tx.title_of(change.note(other_path))
    if tx.indexes.hubs_of(other_path) and tx.indexes.entries_for(kept_path):
        tx.indexes.remove(other_path, is_merged=True)  # or the hub would get a second line for the kept note
    other = move.redirect(tx, other_path, kept_path)
    kept = change.note(kept_path)
    text = text and _with_reasons(text, kept.body, other.body)
    if text and (cited := _CITATIONS.search(other.body)) and not _CITATIONS.search(text):
        own = _CITATIONS.search(kept.body)
        text += f"\n\n{own[0].strip()}\n\n{cited[1].strip()}" if own else f"\n\n{cited[0]}"
    merged = with_body(tx, kept, Fact(text)) if text else kept.with_text(_combined_text(other, kept))
    fields = _merged_fields(tx, kept, other, title)
    if (end := _later_expiry(kept.field("expires"), other.field("expires"))) != kept.field("expires"):
        merged = kept.with_text(tx.without_fields(merged, ["expires"]))
        fields |= {"expires": end} if end else {}
    verbs_of(tx).edit(kept, tx.with_fields(merged, fields), reason)
    verbs_of(tx).forget(change.note(other_path), reason)


def merge_entry(tx: Transaction, kept: Row, removed: Row, text: str | None, reason: str) -> Outcome:
    """Merge an entry into another entry or a note.

    An entry's source and tags are remarks within its text, so they are carried over to a new `text`.
    """
    change = tx.change
    [other] = [each for each in entries_of(change.note(removed.path)) if each.key == removed.part]
    verbs_of(tx).forget_entry(change.note(removed.path), other.key, reason)
    note = change.note(kept.path)
    if kept.part:
        # Identical entries are numbered in order, so removing the first gives its key to the second.
        entries = {each.key: each for each in entries_of(note)}
        own = entries.get(kept.part) or entries[other.key]
        lines = own.with_text(_merged_entry_text(own, other, text), None if own.has_block_id else own.key)
        outcome = verbs_of(tx).edit_entry(note, own.key, lambda _: lines, {}, reason)
    else:
        remarks = " ".join(each for each in other.remarks if each not in (text or ""))
        page = text and with_body(tx, note, Fact(with_remark(text, remarks))).text
        is_duplicate = is_same_text(other.bare_text, _split_citations(note)[0])
        added = remarks if is_duplicate else other.text
        verbs_of(tx).edit(note, page or (body_edit.append(note.text, added) if added else note.text), reason)
        outcome = Outcome(kept.path, "merged")
    move.redirect_entry(tx, removed.path, other.key, outcome.id)
    return outcome._replace(action="merged")


def _merged_entry_text(own: Entry, other: Entry, text: str | None) -> str:
    if text:
        text = _with_reasons(text, own.text, other.text)
        text = f"**{escape_label(own.bold_title)}:** {text.strip()}" if own.bold_title else text
    else:
        text = own.text if is_same_text(own.bare_text, other.bare_text) else with_remark(own.text, other.text)
    remarks = dict.fromkeys([*own.remarks, *other.remarks])
    text = with_remark(text, " ".join(each for each in remarks if f" {each} " not in f" {one_line(text)} "))
    end = _later_expiry(own.expires, other.expires)
    for earlier in {own.expires, other.expires} - {end, None}:
        text = re.sub(rf"\s*\((?:expires|until) {earlier}\)", "", text)
    return text


def _with_reasons(text: str, *earlier: str) -> str:
    """Add the Why and How lines of the first `earlier` text that has them."""
    for body in earlier:
        text = Fact(text).body(body)
    return text.rstrip()


def _later_expiry(first: str | None, second: str | None) -> str | None:
    """Return the later of two expiry dates, so that neither text expires early. None means never."""
    end = max(first, second) if first and second else None
    if first != second:
        earlier = min(first or "9999", second or "9999")
        outcome = f"expires on {end}" if end else "does not expire"
        warn("fields-differ", f"one of the two facts would have expired on {earlier}. The merged fact {outcome}.")
    return end


def _split_citations(note: Note) -> tuple[str, str]:
    """Return the note's text below its title, and its Citations section, separately."""
    heading = note.opening_heading
    statement, *citations = _CITATIONS.split(note.text[heading.end if heading else note.header.body_start :])
    return statement.strip(), "".join(citations).strip()


def _combined_text(other: Note, kept: Note) -> str:
    """Return the kept note with the other's text added. Citations stay at the end, under one heading."""
    text = editable_text(kept.path, kept.data)
    (own, own_citations), (added, citations) = map(_split_citations, (kept, other))
    added = added or other.field("description") or ""
    if added and not is_same_text(added, own) and f"\n{added}\n" not in f"\n{own}\n":
        if closing := _CITATIONS.search(text, kept.header.body_start):
            text = body_edit.append(text[: closing.start()], added).rstrip() + newline_of(text) * 2 + closing[0]
        else:
            text = body_edit.append(text, added)
    if citations not in own_citations:
        text = body_edit.append(text, citations if _CITATIONS.search(text) else f"# Citations\n\n{citations}")
    return text


def _merged_fields(view: StoreView, kept: Note, other: Note, title: str) -> Fields:
    """Return the header fields that the kept note gains. `title` is the other note's title."""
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
    own, differing = flat_header(kept), []
    for key, value in flat_header(other).items():
        if key.lower() in (*_IDENTITY_FIELDS, *_COMBINED_FIELDS) or value == own.get(key):
            continue
        if not own.get(key):
            fields[key] = value
        elif isinstance(value, list) or isinstance(own[key], list):
            fields[key] = _union(own[key], value)
        else:
            differing.append(f"`{key}`")
    if differing:
        warn(
            "fields-differ",
            f"the notes differ in {some_of(differing)}, and `{kept.id}` keeps its own values."
            " To restore the other note, run `memfold undo`.",
        )
    if (is_public(kept) and not is_public(other)) or (is_withheld(other) and not is_withheld(kept)):
        fields["visibility"] = "private"
        warn("made-private", f"`{kept.id}` is now private, because `{other.id}` was not public.")
    return {key: value for key, value in fields.items() if value}


def _union(first: Any, second: Any) -> list[Any]:
    one, other = (value if isinstance(value, list) else [value] * bool(value) for value in (first, second))
    return one + [item for item in other if item not in one]
