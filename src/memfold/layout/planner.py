"""The questions that memfold asks a layout when it writes a note.

A planner is mostly data. It sets the class attributes, and overrides a few of the methods that say where a note goes
and what its header holds. It can read the store, and cannot change it.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import Row, Tables
from memfold.layout import naming
from memfold.layout.lint_rules import Rule
from memfold.markdown import log_file
from memfold.markdown.header import Header, Value
from memfold.markdown.index_file import IndexStyle
from memfold.markdown.names import folder_of, name_key, note_id, note_path, stem_of
from memfold.markdown.note import DESCRIPTION_LENGTH, Note, plain_text
from memfold.markdown.text import first_sentence, shorten
from memfold.secrets import redacted
from memfold.storage.change import Files, hash_of

Fields = dict[str, Value]
_EVENT_TYPES = ("event", "daily", "weekly", "journal", "meeting", "conversation", "run summary", "issue capsule")


_TITLE_LENGTH = 60
_WHY, _HOW = "**Why:**", "**How to apply:**"


class Fact(NamedTuple):
    """None means that the caller did not say."""

    text: str
    title: str | None = None
    description: str | None = None
    type: str | None = None
    tags: list[str] | None = None
    name: str | None = None
    source: str | None = None
    visibility: str | None = None
    expires: str | None = None
    why: str | None = None
    how: str | None = None
    # Where it goes, in a layout that routes.
    scope: str | None = None
    section: str | None = None
    # The other keys of a header that came with the text.
    extra: Mapping[str, Value] = {}

    def has_derived_description(self) -> bool:
        return self.description == self._replace(description=None).completed().description

    def completed(self) -> "Fact":
        """With a title and a description, taken from the text where none was given."""
        # So far down, no rule can read as a header. A secret that was let in reaches no name, index or log.
        note = Note("", b"\n" * 10 + redacted(self.text).encode())
        visible = note.outline.visible(0, len(note.text))[:4000]
        gist = note.description or first_sentence(plain_text(visible.strip().partition("\n")[0]))
        gist = gist or first_sentence(plain_text(visible)) or "Untitled"
        heading = note.opening_heading
        title = (heading and note.outline.plain_text(heading.start, heading.end)) or gist.rstrip(".。") or gist
        return self._replace(
            title=self.title or shorten(title, _TITLE_LENGTH),
            description=self.description or shorten(gist, DESCRIPTION_LENGTH),
        )

    def body(self, earlier: str = "") -> str:
        """The text with its Why and How lines. Those of an `earlier` body stay unless new ones are given."""
        text = self.text.replace("\r\n", "\n").strip("\n").rstrip()
        lines = []
        for label, given in ((_WHY, self.why), (_HOW, self.how)):
            if given:
                lines.append(f"{label} {given.strip()}")
            elif not _labelled(label, text) and (kept := _labelled(label, earlier.replace("\r\n", "\n"))):
                lines.append(kept)
        return "\n\n".join([text, *lines]) + "\n"


def _labelled(label: str, body: str) -> str | None:
    """From a label to the next label or heading. The colon may stand inside the bold or after it."""
    passage = rf"^\*\*{label.strip('*:')}(?::\*\*|\*\*:).*(?:\n(?!\*\*(?:why|how to apply)\b|#+ ).*)*"
    found = re.search(passage, body, re.MULTILINE | re.IGNORECASE)
    return found[0].rstrip() if found else None


_BLOCK_COMMENT = re.compile(r"^[ \t]*<!--(?:(?!-->|<!--).)*-->[ \t]*\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE)


class Cap(NamedTuple):
    """How much of an index is loaded at start."""

    lines: int = 200
    bytes: int = 25_000
    # Claude Code strips the header and block comments before it counts.
    counts_everything: bool = False
    # Claude Code measures a JavaScript string, so its `bytes` are UTF-16 units: one for `猫`, and two for `🦉`.
    counts_utf16: bool = False

    def __str__(self) -> str:
        return f"{self.lines} lines or {self.bytes:,} {self.unit}"

    @property
    def unit(self) -> str:
        return "characters" if self.counts_utf16 else "bytes"

    def length_of(self, text: str) -> int:
        return len(text.encode("utf-16-le")) // 2 if self.counts_utf16 else len(text.encode())

    def size_of(self, text: str) -> tuple[int, int]:
        counted = text if self.counts_everything else loaded_text(text)
        return counted.rstrip().count("\n") + 1, self.length_of(counted)

    def fits(self, text: str) -> bool:
        lines, size = self.size_of(text)
        return lines <= self.lines and size <= self.bytes


def loaded_text(index: str) -> str:
    return _BLOCK_COMMENT.sub("", index[Header(index).body_start :])


class IndexRules(NamedTuple):
    style: IndexStyle = IndexStyle()
    cap: Cap | None = None
    # The text of a new root index. If `required`, a write makes it where there is none.
    blank: str = ""
    required: bool = False
    # Whether a note that belongs under no heading gets one for its type.
    adds_headings: bool = False


class LogRules(NamedTuple):
    style: log_file.LogStyle
    # The text of a new root log. If `required`, a write makes it where there is none.
    blank: str
    required: bool = False


class Planner:
    # Where a note is one fact, the same name or title updates it. Elsewhere it may be someone's long page.
    one_fact = False
    # How many facts the convention expects of one store, if it says.
    max_facts: int | None = None
    # The types that the convention allows, if it limits them.
    types: tuple[str, ...] = ()
    default_type: str | None = None
    # Where it does not, those to suggest.
    suggested_types: tuple[str, ...] = ()
    # Whether a name or title can mean an existing note at all, and whether a fact takes a scope and a section.
    matches_names = True
    has_scopes = False
    required_fields: tuple[str, ...] = ()
    # Whether an imported note's Markdown links become wikilinks, spelled as `reference_to` spells them.
    wikilinks = False
    # Whether the convention itself asks for wikilinks, so that `lint --okf` accepts them.
    requires_wikilinks = False
    # The folders that `init` makes.
    initial_folders: tuple[str, ...] = ()
    index_rules = IndexRules()
    log_rules: LogRules | None = None
    # Lint rules beyond those of every store, and the codes of the common ones that do not apply.
    rules: tuple[Rule, ...] = ()
    disabled_rules: tuple[str, ...] = ()
    # Whether the files of a change are written in the order planned. Otherwise notes come before indexes and logs.
    keeps_write_order = False

    def __init__(
        self, files: Files, reading: ReadingRules, tables: Tables, options: Mapping[str, Any], now: datetime
    ) -> None:
        self.files, self.reading, self.tables, self.options = files, reading, tables, options
        self.now, self.today = now, reading.day_of(now)

    def folder_for(self, fact: Fact) -> str:
        """Where a new note goes: with the others of its type, if most of them are together."""
        kin = self.tables.sample_of_type(fact.type, naming.SAMPLE) if fact.type else []
        folders = Counter(folder_of(row.path) for row in kin if not row.is_minor)
        return next((folder for folder, notes in folders.items() if notes * 2 > folders.total()), "")

    def header_for(self, fact: Fact, stem: str) -> Fields:
        """A new note's fields, in order. Those that are None are left out."""
        return {
            "type": fact.type,
            "title": fact.title,
            "description": fact.description,
            "tags": fact.tags,
            "source": fact.source,
            "visibility": fact.visibility,
            "expires": fact.expires,
        }

    def body_for(self, fact: Fact, earlier: str = "") -> str:
        return fact.body(earlier)

    def key_path(self, key: str, note: Note | None) -> str:
        """Where a field lives in the header, as a dotted path."""
        return key

    def merged(self, note: Note, fields: Fields) -> Fields:
        """What an update sets, given the `fields` that it would give a new note."""
        return fields

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        """The fields that record a change: an edit or, if `revised`, new text from `remember`."""
        return {}

    def reference_to(self, path: str) -> str:
        """How a header field points at a note."""
        return f"[[{note_id(path)}]]"

    def retirement(self, successor: str) -> Fields:
        return {"superseded_by": self.reference_to(successor), "valid_until": self.today.isoformat()}

    def log_remark(self, reason: str) -> str:
        return reason

    def is_event(self, path: str | None, type: str | None) -> bool:
        """What happened is never a repeat of what happened before. A note that is not written yet has no path."""
        return name_key(type or "") in _EVENT_TYPES or bool(path and re.fullmatch(r"\d{4}-\d\d-\d\d", stem_of(path)))

    def implied_type(self, path: str) -> str | None:
        """The type of a note that states none, where its folder says it."""
        return None

    def is_fact(self, row: Row) -> bool:
        """Whether it is something held to be true, which another note could repeat or contradict."""
        return self.may_change(row.path) and not self.is_event(row.path, row.type)

    def may_change(self, path: str) -> bool:
        """Whether this layout writes there. What it only reads is not linted either."""
        return True

    def may_relink(self, path: str) -> bool:
        """Whether a move may rewrite the links in this file."""
        return self.may_change(path)

    def may_update(self, path: str, fact: Fact) -> bool:
        """Whether `remember` may take this note for the one that it names."""
        # Beside the facts may lie files that are none, such as a CLAUDE.md, or pages in a subfolder.
        is_usual = folder_of(path) == self.folder_for(fact) and not naming.is_reserved(stem_of(path))
        return not self.one_fact or is_usual or note_id(path) == fact.name

    def checked_id(self, note: Note, new_id: str) -> str:
        """The id that `move` was asked for."""
        id = naming.checked_id(new_id)
        # A bare name is in the root, unless the layout keeps no notes there.
        stays = "/" not in id and (self.one_fact or not self.may_change(note_path(id)))
        return f"{folder_of(note.path)}/{id}".lstrip("/") if stays else id

    def without_events(self, text: str, is_purged: Callable[[str], bool]) -> str:
        return log_file.without_events(text, is_purged)

    def startup_files(self) -> list[str]:
        """What is read at start, in order, where that is not an index. Those that do not exist are passed over."""
        return []

    def startup_text(self, note: Note) -> str:
        return note.text

    def startup_limit(self) -> int | None:
        """How many characters of each start-up file the harness loads, if it cuts them."""
        return None

    def startup_footer(self) -> str:
        return ""

    def instructions(self) -> str | None:
        """What `init` offers for the agent's instruction file."""
        return None

    def after_reading(self, note: Note) -> Fields:
        """The fields that `show` sets, in a layout that counts readings."""
        return {}

    def counters_of(self, note: Note) -> Fields:
        return {}

    def hash_of(self, note: Note) -> str:
        """What tells whether a note has changed. Counting a reading does not change it."""
        return str(hash_of(note.data))
