"""Reading and editing notes, indexes and logs."""

from datetime import date

import yaml

from memfold.errors import MemfoldError
from memfold.markdown import body_edit, log_file
from memfold.markdown.header import Header
from memfold.markdown.header_edit import parse_value, set_field, unset_field
from memfold.markdown.index_file import IndexFile, IndexItem, IndexStyle
from memfold.markdown.links import retarget
from memfold.markdown.note import Note
from memfold.markdown.text import BOM
from memfold.storage import patch

VALUES = ["word", "a: b #c", "", "two\nlines", 7, None, ["a", "b, c"], [], {"x": {"y": "no"}}]
# Written by the targets, and so kept out of their input.
MARK = "zzprobe"


def _note(text):
    return Note("note.md", text.encode())


def _only_inserts(before, after):
    """Whether every line of `before` is still in `after`, in order."""
    rest = iter(line.rstrip("\r") for line in after.removeprefix(BOM).split("\n"))
    lines = before.removeprefix(BOM).removesuffix("\n").split("\n") if before.strip(BOM) else []
    return all(line.rstrip("\r") in rest for line in lines)


def header(text, choice):
    old, value = _note(text), VALUES[choice % len(VALUES)]
    for key in list(old.header.fields)[:4]:
        others = {name: each for name, each in old.header.fields.items() if name != key}
        try:
            changed, removed = _note(set_field(text, key, value)), _note(unset_field(text, key))
        except MemfoldError:
            continue
        assert (changed.header.fields, changed.body) == (others | {key: value}, old.body), "set changed another key"
        assert removed.header.fields == others, "unset changed another key"
        # Without its header, a text may have no LF left, and then a CR is read as one.
        assert removed.body.replace("\r", "\n") == old.body.replace("\r", "\n"), "unset changed the body"
    edited = set_field(text, MARK, value)
    assert Header(edited).fields == old.header.fields | {MARK: value}, "a new key changed another"
    if not old.header.problem:
        yaml.compose(Header(edited).source, Loader=yaml.CBaseLoader)
    try:
        restored = unset_field(edited, MARK)
    except MemfoldError:
        raise AssertionError("a key that was set cannot be unset") from None
    # An empty header leaves with the key: nothing tells it from one that `set` had made.
    assert restored == text or (old.header.present and not old.header.source), "set then unset changed the bytes"


def value(text, choice):
    for each in (text, [text], {"inner": text}, parse_value(text)):
        assert Header(set_field("---\na: b\n---\n", "key", each)).fields == {"a": "b", "key": each}, "value changed"


def body(text, choice):
    old = _note(text)
    headings = [None, *(heading.text for heading in old.outline.headings)]
    appended = body_edit.append(text, f"- {MARK}", headings[choice % len(headings)])
    assert appended.count(MARK) == 1, "append lost its text"
    assert _only_inserts(text, appended), "append changed a line"
    assert _note(appended).header.fields == old.header.fields, "append changed the header"
    assert body_edit.replace_once(appended, MARK, "\\1") == appended.replace(MARK, "\\1"), "replace is not literal"


def note(text, choice):
    parsed = Note("note.md", text.encode() + bytes([choice]))  # not always UTF-8
    assert parsed.text.endswith(parsed.body), "the body is not the end of the text"
    assert all(parsed.tags + parsed.aliases), "an empty tag or alias"
    assert parsed.field("description") or "\n" not in parsed.description, "a derived description of several lines"
    links = parsed.links
    assert all(0 <= link.start <= link.end <= len(parsed.text) for link in links), "a link outside the text"
    # A CR alone ends a line for the Markdown parser, so taking one out of a link can join two paragraphs.
    on_one_line = [link for link in links if "\r" not in parsed.text[link.start : link.end]]
    for link in [link for link in on_one_line if link.start >= parsed.header.body_start and not link.is_url][:3]:
        moved = _note(retarget(parsed.text, [(link, f"{MARK}.md")]))
        assert f"{MARK}.md" in [each.target for each in moved.links], "a rewritten link is lost"


def index(text, choice):
    listing = IndexFile("index.md", text)
    assert str(listing) == text, "reading changed the index"
    before = [(entry.path, entry.label) for entry in listing.entries()]
    section = listing.section_of(choice % len(listing.visible)) if choice % 2 and listing.visible else None
    listing.add([IndexItem(f"{MARK}.md", "Use [x] boxes", "a hook")], IndexStyle(), section)
    added = IndexFile("index.md", str(listing))
    assert _only_inserts(text, str(added)), "adding changed a line"
    found = added.entries_for(f"{MARK}.md")
    assert len(found) == 1, "the new line is not read back"
    others = [(entry.path, entry.label) for entry in added.entries() if entry.line != found[0].line]
    assert others == before, "adding changed the other entries"
    added.remove(found[0].line, {found[0].path})
    assert str(added).split() == text.split(), "removing took more or less than the line"


def log(text, choice):
    event, style = log_file.Event("Create", f"{MARK}.md", "A [title]", "why"), log_file.LogStyle("-", "", " — ")
    added = log_file.add_event("log.md", text, date(2031, 3, 1 + choice % 8), event, style)
    assert added.count(MARK) == 1, "the entry is not there once"
    assert _only_inserts(text, added), "adding changed a line"
    purged = log_file.without_events(added, lambda line: MARK in line)
    assert MARK not in purged, "a purge misses the entry"
    kept = [line for line in text.removeprefix(BOM).split("\n") if line.strip() and not line.startswith("#")]
    assert all(line.strip() in purged for line in kept), "a purge took another line"


def diff(text, choice):
    before, _, after = text.encode().partition(b"\x01")
    assert patch.revert(after, patch.hunks_between(before, after)) == before, "a diff does not revert"


NOTES = [
    "---\ntitle: 'Kiln'  # hot\ntags: [a, b]\nmetadata:\n  type: user\nlist:\n- a\n- &x b\nsee: *x\n---\n# Kiln\n",
    "\ufeff---\r\ntext: |\r\n  one\r\nflow: {a: 1}\r\n...\r\n## May\r\n- [[a|b]] [c](<d e.md>) #tag\r\n### Notes",
    "Title\n=====\n[a][b] ![c](d%20e.png 't') `[[f]]` <!-- g -->\n\n```\nh\n```\n\n| i |\n|---|\n\n[b]: /j.md#k\n",
]
INDEXES = [
    "---\nokf_version: 1\n---\n# Index\n\n## A\n* [A](a.md) - hook\n  wrapped\n\n## B\n1. **[[b|B]]**, [C](<c.md>)",
    "\ufeff<!-- note -->\r\n- `a.md` — hook\r\n\r\n| [B](/b.md) | hook |\r\n```\r\n- [C](c.md)\r\n```\r\n",
]
LOGS = [
    "# Log\n\n## 2031-03-05\n\n* **Update**: [A](/a.md) - why\n  more\n\n## March 2, 2031\n\n* Other\n",
    "\ufeff## 2031-03-02\r\n- **Create** [[a]] (10:00:00Z)\r\n## 2031-03-04\r\n- b",
]
# Each target, with the texts that it starts from.
TARGETS = {
    "header": (header, NOTES),
    "value": (value, ["[a, {b: 1.5}]", "'no'", "2031-03-04T10:00:00Z"]),
    "body": (body, NOTES),
    "note": (note, NOTES),
    "index": (index, INDEXES),
    "log": (log, LOGS),
    "diff": (diff, ["a\nb\r\nc\x01a\nB\r\nc\n"]),
}
