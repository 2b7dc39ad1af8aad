"""Write the files that hold entries. `MEMORY.md` is edited in place, and daily and weekly notes are append-only."""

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
from memfold.markdown.entries import Entry, entries_of, find_supersedes_remarks, key_for_text, render_entry, with_remark
from memfold.markdown.links import escape_label
from memfold.markdown.names import name_key, note_id
from memfold.markdown.note import Note
from memfold.markdown.outline import Outline
from memfold.markdown.text import newline_of, one_line, with_newline
from memfold.notes import successors
from memfold.notes.lost_text import refuse_large_loss, replaced_text, warn_if_replaced
from memfold.notices import some_of, warn
from memfold.search.repeats.same_text import normalise
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

BLANK = "# Memory\n\n## Durable facts\n\n## Operating state\n"
# The harness loads only this many characters of each start-up file.
_DEFAULT_LOAD_LIMIT = 20_000

# For each type, a pattern that matches its heading in MEMORY.md, and the heading to add if none does.
_SECTIONS = {
    "fact": (r"\bdurable\b|^\W*(?:\w+ )?(?:facts|truths?)\W*$|事[實实]", "Durable facts"),
    "state": (STATE, "Operating state"),
    "research": (r"\bresearch\b", "Research"),
}


def text_of(fact: Fact) -> str:
    """Return a fact as the text of an entry. An entry has no header, so its title, source and tags go in the text."""
    if fact.description or fact.visibility or fact.extra:
        message = "an entry cannot have a description, a visibility or other fields. Use a --type that creates a note."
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
    """Return the key for a fact that has a name or a title. It keeps the entry's id stable when the text changes."""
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


def _append_to_section(text: str, addition: str, section: str) -> str:
    """Add text under a heading, and add the heading too if it is missing."""
    try:
        return body_edit.append(text, addition, section)
    except MemfoldError as error:
        if error.code != "unknown-section":
            raise
    return body_edit.append(text, f"## {one_line(section).lstrip('# ')}\n\n{addition}")


def _closing_delimiter(text: str) -> str:
    """Return the text that closes an unfinished code fence or comment, which would otherwise hide the next entry."""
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
    """Add text to an append-only note. If the note does not exist, create it with this `title`."""
    before = tx.change.text(path) or f"# {title}\n"
    closed = before + with_newline(_closing_delimiter(before), newline_of(before))
    if section:
        after = _append_to_section(closed, addition, section)
    elif re.search(r"\n\s*\n\Z", closed[-200:]):  # append-only includes the trailing blank lines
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
    """Save a fact in `MEMORY.md`. An entry with the same name or title is updated, and a duplicate is skipped."""
    path = workspace_of(tx).memory
    before = tx.change.text(path) or BLANK
    text, key = text_of(fact), key_of(fact)
    note = Note(path, before.encode())
    entries = entries_of(note)
    for entry in entries if key else ():
        if entry.key == key or (not fact.name and name_key(entry.bold_title or "") == name_key(str(fact.title))):
            return _update(tx, note, entry, fact, kind, overwrite=overwrite)
    if key and (successor := _successor_in_memory(tx, key, entries)):
        return _update(tx, note, successor, fact, kind, overwrite=overwrite)

    def is_in_place(heading: str | None) -> bool:
        if section:
            return name_key(heading or "") == name_key(section)
        return _is_state(tx, heading) == (kind == "state")

    normalised = _normalised_entry(text)
    for entry in () if key else entries:
        if normalise(entry.text) == normalised and is_in_place(entry.heading):
            return Outcome(path, "unchanged", entry=entry.key)
    if not key and find_supersedes_remarks(text):  # the superseded entry links here, so the key must be stable
        key = key_for_text(text)
    if kind == "state" and section and not _is_state(tx, section):
        warn(
            "not-a-state-heading",
            f"`{section}` is not recognised as a heading for state,"
            " so `memfold list --type state` will not list this item.",
        )
    addition = render_entry(text, key)
    if section:
        after = _append_to_section(before, addition, section)
    else:
        pattern, title = _SECTIONS.get(kind) or (rf"\b{kind}s?\b", f"{kind.capitalize()}s")
        after = body_edit.append_under(before, addition, re.escape(title), pattern, title=title)
    save(tx, before, after)
    return Outcome(path, "created", entry=key or _added_key(path, entries, after))


def _successor_in_memory(view: StoreView, key: str, entries: Iterable[Entry]) -> Entry | None:
    """Return the entry of `MEMORY.md` that superseded the archived entry with this key, if there is one."""
    archived = (row for row in view.tables.entries_with_key(key) if view.reading.is_archived(row.path))
    later = [each for row in archived for each in successors.later_versions(view, row)]
    keys = {row.part for row in later if row.path == workspace_of(view).memory}
    return next((entry for entry in entries if entry.key in keys), None)


def _update(tx: Transaction, note: Note, entry: Entry, fact: Fact, kind: str, *, overwrite: bool) -> Outcome:
    """Replace an entry's text. Keep its title, and its links to the entries that it superseded."""
    text = text_of(fact._replace(title=fact.title or entry.bold_title))
    text = with_remark(text, " ".join(each for each in find_supersedes_remarks(entry.text) if each not in text))
    if normalise(entry.text) == _normalised_entry(text):
        return Outcome(note.path, "unchanged", entry=entry.key)
    if _is_state(tx, entry.heading) != (kind == "state"):
        message = f"an entry under `{entry.heading}` has that name. Choose another, or remove it with `memfold forget`."
        raise MemfoldError("exists", message)
    old = entry.bare_text.removeprefix(f"**{entry.bold_title}:**").strip()
    if not overwrite:
        refuse_large_loss(f"{note.id}#^{entry.key}", old, fact.text)
    if "\n" in entry.text:
        warn("text-replaced", f"all the lines of `{entry.title}` were replaced. To restore them, run `memfold undo`.")
    else:
        warn_if_replaced(old, fact)
    outcome = rewrite(tx, note, entry, entry.with_text(text, entry.key if entry.has_block_id else key_of(fact)))
    return outcome._replace(replaced=replaced_text(old, text))


def _normalised_entry(text: str) -> str:
    """Normalise a text as it would be after saving it as an entry, for comparison with saved entries."""
    return normalise(Entry("", None, 0, 0, 0, render_entry(text)).text)


def _is_state(view: StoreView, heading: str | None) -> bool:
    return view.reading.type_of_entry(workspace_of(view).memory, heading or "") == "state"


def archive_of(view: StoreView, week: Week) -> str:
    return f"{workspace_of(view).folder('archive')}/{week}-memory.md"


def archive(tx: Transaction, entry: str, heading: str | None, week: Week) -> str:
    """Add an entry that was removed from `MEMORY.md` to the week's archive file. Return that file's path."""
    return append(tx, archive_of(tx, week), entry, f"Archived in week {week}", heading).path


def without_retired(note: Note, today: date) -> str:
    """Return a note's text without its retracted and expired entries, for the start of a conversation."""
    entries, text = entries_of(note), note.text
    retracted = {entry.retracts for entry in entries}
    for entry in reversed(entries):
        if entry.retracts or entry.key in retracted or (entry.expires or "9999") <= today.isoformat():
            text = text[: entry.start] + text[entry.end :]
    if text != note.text:
        warn("retired-left-out", f"left out the entries of {note.id} that are retracted or expired.")
    return text


def rewrite(tx: Transaction, note: Note, entry: Entry, text: str | None) -> Outcome:
    """Replace the lines of an entry of `MEMORY.md`, or remove them if `text` is None."""
    written = "" if text is None else f"{text}\n"
    head, tail = note.text[: entry.start], note.text[entry.end :]
    above, below = head.rpartition("\n")[0].rpartition("\n")[2], tail.partition("\n")[0]
    if text is None and not above.strip() and not below.strip():
        # The entry was between blank lines or at the end of the file, so remove one blank line with it.
        head, tail = (head, tail.partition("\n")[2]) if tail else (head.removesuffix(newline_of(head)), "")
    after = head + with_newline(written, newline_of(note.text)) + tail
    save(tx, note.text, after)
    if text is None:
        return Outcome(note.path, "deleted", entry=entry.key)
    return Outcome(note.path, "updated", entry=_added_key(note.path, entries_of(note), after) or entry.key)


def load_limit(options: Mapping[str, Any]) -> int:
    limit = options.get("load_limit")
    return limit if isinstance(limit, int) and limit > 0 else _DEFAULT_LOAD_LIMIT


def unloaded_sections(text: str, limit: int) -> list[str]:
    """Return the headings of the sections that end after the first `limit` characters."""
    headings = Outline(text).headings
    ends = [*(heading.start for heading in headings[1:]), len(text)]
    cut = [heading.text for heading, end in zip(headings, ends, strict=False) if len(text[:end].rstrip()) > limit]
    return [f"`{title}`" for title in cut] or ["its end"]


def save(tx: Transaction, before: str, after: str) -> None:
    """Write `MEMORY.md`. Warn if the change puts text beyond the part that the harness loads."""
    path, limit = workspace_of(tx).memory, load_limit(tx.options)
    tx.change.write(path, after, shared=True)
    if len(after) > limit and (len(after) > len(before) or after[limit:] not in before):
        warn(
            "over-load-limit",
            f"{note_id(path)} is longer than the {limit:,} characters that the harness loads. These will not load in"
            f" full: {some_of(unloaded_sections(after, limit), 8)}."
            " Move details to a note, or archive it with `memfold weekly`.",
        )
