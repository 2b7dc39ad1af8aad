"""Writing entries: in `MEMORY.md`, where they are added, changed and removed, and in daily notes, which only grow."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.layouts.tiered import STATE
from memfold.layouts.tiered.workspace import Week, workspace_of
from memfold.markdown import body_edit
from memfold.markdown import body_edit as sections
from memfold.markdown.entries import Entry, entries_of, find_supersedes_remarks, key_for_text, render_entry, with_remark
from memfold.markdown.links import escape_label
from memfold.markdown.names import name_key, note_id
from memfold.markdown.note import Note, Outline
from memfold.markdown.text import newline_of, one_line, with_newline
from memfold.notes import successors
from memfold.notes.remember import refuse_to_drop_a_page, replaced_text, warn_if_replaced
from memfold.notices import some_of, warn
from memfold.search.repeats.same_text import normalise
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

BLANK = "# Memory\n\n## Durable facts\n\n## Operating state\n"
# The harness cuts each start-up file at this many characters.
LOAD_LIMIT = 20_000

_SECTIONS = {
    "fact": (r"\bdurable\b|^\W*(?:\w+ )?(?:facts|truths?)\W*$|事實", "Durable facts"),
    "state": (STATE, "Operating state"),
    "research": (r"\bresearch\b", "Research"),
}


def text_of(fact: Fact) -> str:
    """An entry has no header, so all that is known of it goes in its text."""
    if fact.description or fact.visibility or fact.extra:
        message = (
            "an entry has no header for a description, a visibility or other keys. Use a --type that makes a note."
        )
        raise MemfoldError("bad-usage", message)
    text = fact.body().strip()
    title = f"**{escape_label(fact.title)}:** " if fact.title else ""
    remarks = [fact.source and f"(source: {fact.source})", fact.expires and f"(expires {fact.expires})"]
    remarks += [f"#{'-'.join(tag.split())}" for tag in fact.tags or ()]
    gap = "\n" if "\n" in text else " "
    if title and text.startswith(("```", "- ", "|")):  # a block needs its own line
        title += "\n"
    return title + gap.join(filter(None, [text, " ".join(filter(None, remarks))]))


def key_of(fact: Fact) -> str | None:
    """An entry that has a name or a title keeps its id when its text changes."""
    name = fact.name or fact.title
    slug = "-".join(naming.slug_words(name or ""))
    return name and (slug if slug.isascii() and 0 < len(slug) <= 40 else key_for_text(name_key(name)))


def entry_in(note: Note, key: str) -> Entry:
    for entry in entries_of(note):
        if entry.key == key:
            return entry
    raise MemfoldError("not-found", f"`{note.id}` has no entry `{key}`. Find it with `memfold recall`.")


def _added_key(path: str, before: Iterable[Entry], after: str) -> str | None:
    known = {entry.key for entry in before}
    return next((entry.key for entry in entries_in(path, after) if entry.key not in known), None)


def entries_in(path: str, text: str) -> list[Entry]:
    return entries_of(Note(path, text.encode()))


def _under(text: str, addition: str, section: str) -> str:
    """A section that is not there yet is made."""
    try:
        return body_edit.append(text, addition, section)
    except MemfoldError as error:
        if error.code != "unknown-section":
            raise
    return body_edit.append(text, f"## {one_line(section).lstrip('# ')}\n\n{addition}")


def _closer(text: str) -> str:
    """What ends a code fence or a comment that the text leaves open, and that would swallow the next entry."""
    outline, line_end = Outline(text), "" if text.endswith("\n") else "\n"
    for start, end in outline.code[-1:]:
        fence, block = re.match(r"`{3,}|~{3,}", text[start:]), text[start:].strip()
        if fence and not text[end:].strip() and not ("\n" in block and block.endswith(fence[0])):
            return f"{line_end}{fence[0]}\n"
    opening = f"\n{text}".rfind("\n<!--")
    return (
        f"{line_end}-->\n"
        if opening >= 0 and "-->" not in text[opening:] and not outline.is_code_or_comment(opening)
        else ""
    )


def append(tx: Transaction, path: str, addition: str, title: str, section: str | None = None) -> Outcome:
    """Add to a note that only grows, made with this `title` if need be."""
    before = tx.change.text(path) or f"# {title}\n"
    closed = before + with_newline(_closer(before), newline_of(before))
    if section:
        after = _under(closed, addition, section)
    elif re.search(r"\n\s*\n\Z", closed[-200:]):  # even its closing blank lines stay where they are
        after = closed + with_newline(f"{addition}\n", newline_of(closed))
    else:
        after = body_edit.append(closed, addition)
    tx.change.write(path, after, shared=True)
    key = _added_key(path, entries_in(path, closed), after) if tx.reading.has_entries(path) else None
    return Outcome(path, "created", entry=key)


def append_today(tx: Transaction, text: str, section: str | None = None, key: str | None = None) -> Outcome:
    entry = render_entry(f"{tx.now.astimezone():%H:%M} {text}", key)
    return append(tx, workspace_of(tx).daily(tx.today), entry, str(tx.today), section)


def promote(tx: Transaction, fact: Fact, kind: str, section: str | None, *, overwrite: bool = False) -> Outcome:
    """Put a fact in `MEMORY.md`, once: the same name or title updates it, and the same text changes nothing."""
    path = workspace_of(tx).memory
    before = tx.change.text(path) or BLANK
    text, key = text_of(fact), key_of(fact)
    note = Note(path, before.encode())
    entries = entries_of(note)
    for entry in entries if key else ():
        if entry.key == key or (not fact.name and name_key(entry.bold_title or "") == name_key(str(fact.title))):
            return _update(tx, note, entry, fact, kind, overwrite=overwrite)
    if key and (heir := _heir_of(tx, key, entries)):
        return _update(tx, note, heir, fact, kind, overwrite=overwrite)

    def is_in_place(heading: str | None) -> bool:
        if section:
            return name_key(heading or "") == name_key(section)
        return _is_state(tx, heading) == (kind == "state")

    said = _spelled_as_entry(text)
    for entry in () if key else entries:
        if normalise(entry.text) == said and is_in_place(entry.heading):
            return Outcome(path, "unchanged", entry=entry.key)
    if not key and find_supersedes_remarks(text):  # the old entry links to it, whatever it comes to say
        key = key_for_text(text)
    if kind == "state" and section and not _is_state(tx, section):
        warn(
            "not-a-state-heading",
            f"`{section}` does not read as a heading for state,"
            " so `memfold list --type state` will not give this item.",
        )
    addition = render_entry(text, key)
    if section:
        after = _under(before, addition, section)
    else:
        pattern, title = _SECTIONS.get(kind) or (rf"\b{kind}s?\b", f"{kind.capitalize()}s")
        after = sections.append_under(before, addition, re.escape(title), pattern, title=title)
    save(tx, before, after)
    return Outcome(path, "created", entry=key or _added_key(path, entries, after))


def _heir_of(view: StoreView, key: str, entries: Iterable[Entry]) -> Entry | None:
    """A name outlives its entry: it goes on to mean the one of `MEMORY.md` that superseded it."""
    archived = (row for row in view.tables.entries_with_key(key) if view.reading.is_archived(row.path))
    later = [each for row in archived for each in successors.later_versions(view, row)]
    heirs = {row.part for row in later if row.path == workspace_of(view).memory}
    return next((entry for entry in entries if entry.key in heirs), None)


def _update(tx: Transaction, note: Note, entry: Entry, fact: Fact, kind: str, *, overwrite: bool) -> Outcome:
    """A correction keeps the entry's title, and its place in a line of facts that superseded each other."""
    text = text_of(fact._replace(title=fact.title or entry.bold_title))
    text = with_remark(text, " ".join(each for each in find_supersedes_remarks(entry.text) if each not in text))
    if normalise(entry.text) == _spelled_as_entry(text):
        return Outcome(note.path, "unchanged", entry=entry.key)
    if _is_state(tx, entry.heading) != (kind == "state"):
        message = f"an entry under `{entry.heading}` has that name. Choose another, or `memfold forget` it first."
        raise MemfoldError("exists", message)
    old = entry.bare_text.removeprefix(f"**{entry.bold_title}:**").strip()
    if not overwrite:
        refuse_to_drop_a_page(f"{note.id}#^{entry.key}", old, fact.text)
    if "\n" in entry.text:
        warn("text-replaced", f"all the lines of `{entry.title}` were replaced. `memfold undo` brings them back.")
    else:
        warn_if_replaced(old, fact)
    outcome = rewrite(tx, note, entry, entry.with_text(text, entry.key if entry.has_block_id else key_of(fact)))
    return outcome._replace(replaced=replaced_text(old, text))


def _spelled_as_entry(text: str) -> str:
    """As it would read once it was saved."""
    return normalise(Entry("", None, 0, 0, 0, render_entry(text)).text)


def _is_state(view: StoreView, heading: str | None) -> bool:
    return view.reading.type_of_entry(workspace_of(view).memory, heading or "") == "state"


def archive_of(view: StoreView, week: Week) -> str:
    return f"{workspace_of(view).folder('archive')}/{week}-memory.md"


def archive(tx: Transaction, entry: str, heading: str | None, week: Week) -> str:
    """Keep an entry that has left `MEMORY.md` in the week's file of the archive."""
    return append(tx, archive_of(tx, week), entry, f"Archived in week {week}", heading).path


def without_retired(note: Note, today: date) -> str:
    """For the start of a conversation: nothing that is retracted or has expired."""
    entries, text = entries_of(note), note.text
    retracted = {entry.retracts for entry in entries}
    for entry in reversed(entries):
        if entry.retracts or entry.key in retracted or (entry.expires or "9999") <= today.isoformat():
            text = text[: entry.start] + text[entry.end :]
    if text != note.text:
        warn("retired-left-out", f"left out the entries of {note.id} that are retracted or expired.")
    return text


def rewrite(tx: Transaction, note: Note, entry: Entry, text: str | None) -> Outcome:
    """Replace the lines of an entry of `MEMORY.md`, or with None remove them."""
    written = "" if text is None else f"{text}\n"
    head, tail = note.text[: entry.start], note.text[entry.end :]
    above, below = head.rpartition("\n")[0].rpartition("\n")[2], tail.partition("\n")[0]
    if text is None and not above.strip() and not below.strip():
        # It stood between blank lines, or ended the file: one gap goes with it.
        head, tail = (head, tail.partition("\n")[2]) if tail else (head.removesuffix(newline_of(head)), "")
    after = head + with_newline(written, newline_of(note.text)) + tail
    save(tx, note.text, after)
    if text is None:
        return Outcome(note.path, "deleted", entry=entry.key)
    return Outcome(note.path, "updated", entry=_added_key(note.path, entries_of(note), after) or entry.key)


def load_limit(options: Mapping[str, Any]) -> int:
    limit = options.get("load_limit")
    return limit if isinstance(limit, int) and limit > 0 else LOAD_LIMIT


def unloaded_sections(text: str, limit: int) -> list[str]:
    """The sections that end past the cut."""
    headings = Outline(text).headings
    ends = [*(heading.start for heading in headings[1:]), len(text)]
    cut = [heading.text for heading, end in zip(headings, ends, strict=False) if len(text[:end].rstrip()) > limit]
    return [f"`{title}`" for title in cut] or ["its end"]


def save(tx: Transaction, before: str, after: str) -> None:
    path, limit = workspace_of(tx).memory, load_limit(tx.options)
    tx.change.write(path, after, shared=True)
    if len(after) > limit and (len(after) > len(before) or after[limit:] not in before):
        warn(
            "over-load-limit",
            f"{note_id(path)} is longer than the {limit:,} characters that the harness loads. These will not load in"
            f" full: {some_of(unloaded_sections(after, limit), 8)}."
            " Move detail to a note, or archive it with `memfold weekly`.",
        )
