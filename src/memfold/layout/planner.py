"""`Planner`, which tells memfold how a layout writes notes, and the types that it takes and declares."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import Filter, NameKind, Row, Tables
from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.lint_rules import Rule
from memfold.markdown import log_file
from memfold.markdown.header import Header, Value
from memfold.markdown.hubs import is_mostly_links
from memfold.markdown.index_file import IndexStyle
from memfold.markdown.names import folder_of, name_key, note_id, note_path, stem_of
from memfold.markdown.note import DESCRIPTION_LENGTH, Note
from memfold.markdown.outline import plain_text
from memfold.markdown.outliners import as_blocks
from memfold.markdown.text import first_sentence, readable_text, shorten
from memfold.notices import some_of
from memfold.secrets import redacted
from memfold.storage.change import Files, hash_of

Fields = dict[str, Value]

_TITLE_LENGTH = 60
_MAX_NAMED = 100
_WHY, _HOW = "**Why:**", "**How to apply:**"
_BLOCK_COMMENT = re.compile(r"^[ \t]*<!--(?:(?!-->|<!--).)*-->[ \t]*\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_EVENT_TYPES = ("event", "daily", "weekly", "journal", "meeting", "conversation", "run summary", "issue capsule")


class Fact(NamedTuple):
    """The arguments of `remember`. A field is None if the caller did not give it."""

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
    # Where to save it, in a layout that has scopes.
    scope: str | None = None
    section: str | None = None
    # A hint for the log entry, in a layout that has cues.
    cue: str | None = None
    # Any other fields from a header at the top of the given text.
    extra: Mapping[str, Value] = {}

    def has_derived_description(self) -> bool:
        """Tell whether the description is the one that would be derived from the text anyway."""
        return self.description == self._replace(description=None).completed().description

    def has_derived_title(self) -> bool:
        return self.title == self._replace(title=None).completed().title

    def completed(self) -> "Fact":
        """Return a copy in which a missing title or description is derived from the text."""
        # The blank lines stop a leading `---` from being read as a header. Redacting keeps a secret that the user
        # allowed out of file names, indexes and logs.
        note = Note("", b"\n" * 10 + redacted(self.text).encode())
        visible = note.outline.visible(0, len(note.text))[:4000]
        summary = note.description or first_sentence(plain_text(visible.strip().partition("\n")[0]))
        summary = summary or first_sentence(plain_text(visible)) or "Untitled"
        heading = note.opening_heading
        title = (heading and note.outline.plain_text(heading.start, heading.end)) or summary.rstrip(".。") or summary
        return self._replace(
            title=self.title or shorten(title, _TITLE_LENGTH),
            description=self.description or shorten(summary, DESCRIPTION_LENGTH),
        )

    def body(self, earlier: str = "") -> str:
        """Return the text with its Why and How lines.

        Those of the `earlier` body are kept unless new ones are given.
        """
        text = self.text.replace("\r\n", "\n").strip("\n").rstrip()
        lines = []
        for label, given in ((_WHY, self.why), (_HOW, self.how)):
            if given:
                lines.append(f"{label} {given.strip()}")
            elif not _labelled_passage(label, text) and (
                kept := _labelled_passage(label, earlier.replace("\r\n", "\n"))
            ):
                lines.append(kept)
        return "\n\n".join([text, *lines]) + "\n"


def _labelled_passage(label: str, body: str) -> str | None:
    """Return the text from a bold label to the next label or heading. The colon may be inside or after the bold."""
    passage = rf"^\*\*{label.strip('*:')}(?::\*\*|\*\*:).*(?:\n(?!\*\*(?:why|how to apply)\b|#+ ).*)*"
    found = re.search(passage, body, re.MULTILINE | re.IGNORECASE)
    return found[0].rstrip() if found else None


class Cap(NamedTuple):
    """The limit on how much of an index a harness loads at the start of a conversation."""

    lines: int = 200
    bytes: int = 25_000
    # Whether the header and block comments count too. Claude Code strips them first.
    counts_everything: bool = False
    # Whether `bytes` means UTF-16 units, as Claude Code measures a JavaScript string: `猫` is one, and `🦉` is two.
    counts_utf16: bool = False

    def __str__(self) -> str:
        return f"{self.lines} lines or {self.bytes:,} {self.unit}"

    @property
    def unit(self) -> str:
        return "characters" if self.counts_utf16 else "bytes"

    def length_of(self, text: str) -> int:
        return len(text.encode("utf-16-le")) // 2 if self.counts_utf16 else len(text.encode())

    def size_of(self, text: str) -> tuple[int, int]:
        """Return the number of lines and the length that count towards the cap."""
        counted = text if self.counts_everything else loaded_text(text)
        return counted.rstrip().count("\n") + 1, self.length_of(counted)

    def fits(self, text: str) -> bool:
        lines, size = self.size_of(text)
        return lines <= self.lines and size <= self.bytes


def loaded_text(index: str) -> str:
    """Return an index as a harness loads it, without its header and block comments."""
    return _BLOCK_COMMENT.sub("", index[Header(index).body_start :])


class IndexRules(NamedTuple):
    style: IndexStyle = IndexStyle()
    cap: Cap | None = None
    # The text of a new root index. If `required`, a write creates the index when it is missing.
    blank: str = ""
    required: bool = False
    # Whether to add a heading for a note's type when no existing heading suits the note.
    adds_headings: bool = False


class LogRules(NamedTuple):
    style: log_file.LogStyle
    # The text of a new root log. If `required`, a write creates the log when it is missing.
    blank: str
    required: bool = False


class Planner:
    """A layout's rules for writing. It can read the store, but cannot change it.

    A subclass mostly sets class attributes, and overrides the few methods that choose a note's folder and header.
    """

    # Whether each note is a single fact. If so, `remember` with an existing name or title updates that note. If not,
    # it refuses, because the note may be a long page.
    one_fact = False
    # How many facts the convention recommends for one store, if it has a limit.
    max_facts: int | None = None
    # The allowed note types. If empty, any type is allowed.
    types: tuple[str, ...] = ()
    default_type: str | None = None
    # The types to suggest when `types` is empty.
    suggested_types: tuple[str, ...] = ()
    # Whether a name or title given to `remember` can refer to an existing note.
    matches_names = True
    # Whether `remember` accepts a scope and a section.
    has_scopes = False
    # Whether `remember` accepts a cue.
    has_cues = False
    required_fields: tuple[str, ...] = ()
    # Whether a new note's title is its opening heading, and not a header field.
    title_as_heading = False
    # Whether the header gets a description that the caller did not give. Such a copy of the text can go stale.
    saves_derived_description = True
    # Whether it is usual to link to a note before it is written. It always is where each note is a single fact.
    links_ahead = False
    # Whether notes link to a project's files by paths from its root. They always do where each note is a single fact.
    links_to_project = False
    # Whether the start-up files are followed by the ids of the other notes.
    names_notes_at_startup = False
    # Whether an import converts Markdown links to wikilinks, in the form that `reference_to` returns.
    wikilinks = False
    # Whether the convention requires wikilinks, in which case `lint --okf` accepts them.
    requires_wikilinks = False
    # The folders that `init` creates.
    initial_folders: tuple[str, ...] = ()
    index_rules = IndexRules()
    log_rules: LogRules | None = None
    # The layout's own lint rules, and the codes of the common rules that do not apply to it.
    rules: tuple[Rule, ...] = ()
    disabled_rules: tuple[str, ...] = ()
    # What to do instead of changing a file that is read-only.
    read_only_advice = "Change it with an editor."
    # Whether files are written in the order in which they were planned. If not, notes come before indexes and logs.
    keeps_write_order = False

    def __init__(
        self, files: Files, reading: ReadingRules, tables: Tables, options: Mapping[str, Any], now: datetime
    ) -> None:
        self.files, self.reading, self.tables, self.options = files, reading, tables, options
        self.now, self.today = now, reading.day_of(now)
        self.root = files.scope.root

    def is_name_taken(self, name: str) -> bool:
        """Tell whether a note already has this title, alias or other name."""
        return bool(self.tables.named(name, (NameKind.NAME, NameKind.TITLE, NameKind.ALIAS)))

    def id_for(self, name: str) -> str:
        """Return the id that is meant by a name from the user, in `remember --name` or as the target of a move."""
        return name

    def id_of_new(self, fact: Fact) -> str | None:
        """Return the id that `remember` is asked to write, or None if memfold is to choose one."""
        return fact.name and self.id_for(fact.name)

    def stem_for(self, fact: Fact) -> str | None:
        """Return the file name, without `.md`, of a new note that was given no name. None copies the folder's style."""
        return None

    def folder_for(self, fact: Fact) -> str:
        """Return the folder for a new note: the one that has most notes of its type, or else the root."""
        same_type = self.tables.sample_of_type(fact.type, naming.SAMPLE_SIZE) if fact.type else []
        folders = Counter(folder_of(row.path) for row in same_type if not row.is_minor)
        return next((folder for folder, notes in folders.items() if notes * 2 > folders.total()), "")

    def header_for(self, fact: Fact, stem: str) -> Fields:
        """Return a new note's header fields, in order. A field whose value is None is left out."""
        is_saved = self.saves_derived_description or not fact.has_derived_description()
        return {
            "type": fact.type,
            "title": fact.title,
            "description": fact.description if is_saved else None,
            "tags": fact.tags,
            "source": fact.source,
            "visibility": fact.visibility,
            "expires": fact.expires,
        }

    def body_for(self, fact: Fact, earlier: str = "") -> str:
        """Return a note's body. For an update, `earlier` is the body that it replaces."""
        return as_blocks(fact.body(earlier)) if self.reading.syntax.outlines else fact.body(earlier)

    def fields_after_move(self, note: Note, path: str) -> Fields:
        """Return the fields to set in a note that is about to move to `path`."""
        return {}

    def key_path(self, key: str, note: Note | None) -> str:
        """Return the dotted path of a field in the header. `note` is None for a new note."""
        return key

    def fields_to_update(self, note: Note, fields: Fields) -> Fields:
        """Return the fields to set in an existing note, given the `fields` that a new note would get."""
        return fields

    def stamps(self, note: Note, *, revised: bool) -> Fields:
        """Return the fields that record a change. `revised` is true for new text from `remember`, false for an edit."""
        return {}

    def reference_to(self, path: str) -> str:
        """Return a link to a note, in the form used in header fields."""
        names = self.reading.naming
        title = names and ((self.files.exists(path) and self.files.note(path).field("title")) or names.title_in(path))
        return f"[[{title if title and self.reading.syntax.outlines else note_id(path)}]]"

    def superseded_fields(self, successor: str) -> Fields:
        """Return the fields that mark a note as superseded by the note at `successor`."""
        return {"superseded_by": self.reference_to(successor), "valid_until": self.today.isoformat()}

    def log_remark(self, reason: str) -> str:
        """Return the text that follows the note's link in a log entry."""
        return reason

    def is_event(self, path: str | None, type: str | None) -> bool:
        """Tell whether a note records an event, and so cannot be a duplicate. `path` is None for an unsaved note."""
        if path and self.reading.naming and self.reading.naming.day_in(path):
            return True
        return name_key(type or "") in _EVENT_TYPES or bool(path and re.fullmatch(r"\d{4}-\d\d-\d\d", stem_of(path)))

    def implied_type(self, path: str) -> str | None:
        """Return the type that a note's folder implies, for a note whose header has none."""
        return None

    def is_fact(self, row: Row) -> bool:
        """Tell whether a note states a fact, which another note could duplicate or contradict."""
        is_other = self.is_event(row.path, row.type) or self.is_read_by_name(row.path)
        return self.may_change(row.path) and not is_other and not self._is_hub(row)

    def _is_hub(self, row: Row) -> bool:
        with suppress(MemfoldError, OSError):
            if self.reading.has_hubs and row.part is None:
                return is_mostly_links(row.path, readable_text(self.files.scope.read(row.path) or b""))
        return False

    def is_read_by_name(self, path: str) -> bool:
        """Tell whether the folder's own tool expects a note at this path. No advice then removes it."""
        return False

    def may_change(self, path: str) -> bool:
        """Tell whether this layout may write the file. Read-only files are not linted either."""
        return True

    def may_relink(self, path: str) -> bool:
        """Tell whether a move may rewrite the links in this file."""
        return self.may_change(path)

    def may_update(self, path: str, fact: Fact) -> bool:
        """Tell whether `remember` may update this note when the fact's name or title matches it."""
        # A store of facts may also contain other files, such as a CLAUDE.md or pages in a subfolder.
        is_fact_file = folder_of(path) == self.folder_for(fact) and not naming.is_reserved(stem_of(path))
        return not self.one_fact or is_fact_file or note_id(path) == fact.name

    def checked_id(self, note: Note, new_id: str) -> str:
        """Validate the target of a `move`, and return it as a full id."""
        id = naming.checked_id(self.id_for(new_id))
        # A name without a folder means the root, unless the layout keeps its notes elsewhere.
        keeps_folder = "/" not in id and (self.one_fact or not self.may_change(note_path(id)))
        return f"{folder_of(note.path)}/{id}".lstrip("/") if keeps_folder else id

    def without_events(self, text: str, is_purged: Callable[[str], bool]) -> str:
        """Return a log without the entries for whose lines `is_purged` returns true."""
        return log_file.without_events(text, is_purged)

    def startup_files(self) -> list[str]:
        """Return the files that an agent reads at start-up instead of an index, in order. Missing ones are skipped."""
        return []

    def startup_text(self, note: Note) -> str:
        """Return the text of a start-up file as the agent should see it."""
        return note.text

    def startup_limit(self) -> int | None:
        """Return how many characters of each start-up file the harness loads, or None if it loads all."""
        return None

    def startup_footer(self) -> str:
        """Return a line to show after the start-up files."""
        if not self.names_notes_at_startup:
            return ""
        shown = set(self.startup_files())
        ids = [row.id for row in self.tables.notes(Filter(self.today.isoformat())) if row.path not in shown]
        return f"Other notes, to read with `memfold show`: {redacted(some_of(ids, _MAX_NAMED))}" if ids else ""

    def instructions(self) -> str | None:
        """Return the text that `init` suggests for the agent's instruction file."""
        return None

    def after_reading(self, note: Note) -> Fields:
        """Return the fields that `show` sets, in a layout that counts how often a note is read."""
        return {}

    @staticmethod
    def counters_of(note: Note) -> Fields:
        """Return the current values of the fields that count reads, which `undo` keeps and a merge adds up."""
        return {}

    def hash_of(self, note: Note) -> str:
        """Return the hash that shows whether a note has changed. Counting a read must not change it."""
        return str(hash_of(note.data))
