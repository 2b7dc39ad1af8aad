"""How a layout plans its writes. It reads through a `Change` and adds edits to it; it never writes a file.

A layout's planner is mostly data: it sets the class attributes, and overrides a few of the small methods
that say where a note goes and what its header holds.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from memfold.catalog import rows
from memfold.catalog.records import title_of
from memfold.catalog.resolution import Resolver
from memfold.catalog.rows import Row
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import Tables
from memfold.disclosure import for_listing
from memfold.errors import UsageError
from memfold.health.survey import Rule
from memfold.layout import naming
from memfold.layout.fact import Fact
from memfold.markdown import log_file
from memfold.markdown.header_edit import set_field, unset_field
from memfold.markdown.index_file import Item
from memfold.markdown.names import fold_case, folder_of, name_key, note_id, note_path, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.markdown.outline import plain_text
from memfold.markdown.scalars import Value
from memfold.notes import edit as editing
from memfold.notes import forget as forgetting
from memfold.notes import move as moving
from memfold.notes import remember as remembering
from memfold.notices import counted, some_of, warn
from memfold.okf.importing.rules import Arrival, joined
from memfold.storage.change import Change, hash_of
from memfold.storage.sweep import Sweep
from memfold.store.indexes import Indexes, IndexRules
from memfold.store.transaction import Outcome

Fields = dict[str, Value]
_EVENT_TYPES = ("event", "daily", "weekly", "journal", "meeting", "conversation", "run summary", "issue capsule")


class LogRules(NamedTuple):
    style: log_file.Style
    # The text of a new root log. If `required`, a write makes it where there is none.
    blank: str
    required: bool = False


class Planner:
    # Where a note is one fact, the same name or title updates it. Elsewhere it may be someone's long page.
    one_fact = False
    # How many facts the convention expects of one store, if it says.
    most_facts: int | None = None
    # The types that the convention allows, if it limits them.
    types: tuple[str, ...] = ()
    default_type: str | None = None
    # Where it does not, those to suggest.
    usual_types: tuple[str, ...] = ()
    # Whether a name or title can mean an existing note at all, and whether a fact takes a scope and a section.
    matches_names = True
    routes = False
    required_fields: tuple[str, ...] = ()
    # Whether an imported note's Markdown links become wikilinks, spelled as `reference_to` spells them.
    wikilinks = False
    index_rules = IndexRules()
    log_rules: LogRules | None = None
    # Lint rules beyond those of every store, and the codes of the common ones that do not apply.
    rules: tuple[Rule, ...] = ()
    muted: tuple[str, ...] = ()

    def __init__(
        self, change: Change, reading: ReadingRules, tables: Tables, sweep: Sweep, options: Mapping[str, Any]
    ) -> None:
        self.sweep = sweep
        self.change, self.reading, self.tables, self.options = change, reading, tables, options
        self.indexes = Indexes(change, reading, self.index_rules, tables)
        self.now = datetime.now(UTC)
        self.today: date = (self.now if reading.utc_days else self.now.astimezone()).date()

    # What a layout decides.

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

    def after_superseding(self, old: str, new: str) -> None:
        """Plan what else follows when one note has superseded another."""

    def log_remark(self, reason: str) -> str:
        return reason

    def is_event(self, path: str | None, type: str | None) -> bool:
        """What happened is never a repeat of what happened before. A note that is not written yet has no path."""
        return name_key(type or "") in _EVENT_TYPES or bool(path and re.fullmatch(r"\d{4}-\d\d-\d\d", stem_of(path)))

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
        return not self.one_fact or is_usual or note_id(path) == fact.name or bool(self.indexes.entries_for(path))

    def checked_id(self, note: Note, new_id: str) -> str:
        """The id that `move` was asked for."""
        id = naming.checked_id(new_id)
        # A bare name is in the root, unless the layout keeps no notes there.
        stays = "/" not in id and (self.one_fact or not self.may_change(note_path(id)))
        return f"{folder_of(note.path)}/{id}".lstrip("/") if stays else id

    def moves_for(self, path: str, new: str) -> dict[str, str]:
        """Every file that moves with a note, and where to."""
        return {path: new}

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

    def startup_remark(self) -> str:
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

    # What a layout decides about an import. The same bundle must get the same answers a second time.

    def place_of(self, arrival: Arrival) -> str:
        """Where a concept goes. Facts lie side by side, and pages keep their folders."""
        if not self.one_fact:
            return joined(self.folder_for(Fact("")), arrival.into, arrival.note.path)
        return joined(self.folder_for(Fact("", type=self._type_for(arrival))), arrival.into, f"{arrival.name}.md")

    def place_of_attachment(self, path: str, into: str) -> str | None:
        """None if the convention has no place for such a file."""
        return joined("" if self.one_fact else self.folder_for(Fact("")), into, path)

    def place_of_listing(self, path: str, into: str) -> str | None:
        """The index or log that takes in what a bundle's `index.md` or `log.md` says, if any does."""
        return self.reading.log_name if self.log_rules and stem_of(path) == "log" else None

    def fields_for(self, arrival: Arrival, path: str) -> Fields:
        """What a concept's header must gain or change, to be a note of this layout at `path`."""
        fields: Fields = {}
        if missing := [key for key in self.required_fields if not arrival.note.field(key)]:
            usual = self.header_for(arrival.fact, stem_of(path))
            dates = dict.fromkeys(("created", "updated", "date"), arrival.date)
            fields = {key: dates.get(key) or usual.get(key) for key in missing}
        return fields | {"type": self._type_for(arrival)} if self.types else fields

    def _type_for(self, arrival: Arrival) -> str | None:
        type = arrival.note.field("type")
        return type if not self.types or (type or "").lower() in self.types else self.default_type or self.types[0]

    def list_arrivals(self, notes: Sequence[tuple[Item, str | None]], indexes: Mapping[str, str]) -> list[str]:
        """List notes, given with their types, and give the paths of those that found no room.

        `indexes` are the bundle's, at the paths that `place_of_listing` chose.
        """
        return self.indexes.add_unlisted(notes)

    def log_import(self, notes: Sequence[Item]) -> None:
        others = f", with {counted(len(notes) - 1, 'other note')}" * (len(notes) > 1)
        self.log("Create", notes[0].path, notes[0].label, f"imported{others}")

    # The verbs.

    def initialise(self, language: str | None = None) -> None:
        """Add the files that an empty store has. Overwrite none."""
        if language:
            raise UsageError("bad-usage", "this layout starts no pages in a language. Leave out --language.")
        for name, rules in ((self.reading.index_name, self.index_rules), (self.reading.log_name, self.log_rules)):
            if name and rules and not self.indexes.files_above("", name):
                self.change.write(name, rules.blank, shared=True)

    def remember(self, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
        return remembering.remember(self, fact, overwrite=overwrite, reason=reason, supersedes=supersedes)

    def edit(self, note: Note, text: str, reason: str) -> None:
        editing.edit(self, note, text, reason)

    def move(self, note: Note, new_id: str, reason: str | None) -> Outcome:
        return moving.move(self, note, new_id, reason)

    def edit_entry(
        self, note: Note, key: str, reword: Callable[[str], str], fields: Mapping[str, Value], reason: str | None
    ) -> Outcome:
        """This and the next three are for a layout whose reading rules have `entries`."""
        raise NotImplementedError

    def forget_entry(self, note: Note, key: str, reason: str) -> Outcome:
        raise NotImplementedError

    def supersede_entry(self, note: Note, key: str, succeed: Callable[[str], Outcome]) -> Outcome:
        """`succeed` plans the new fact, with the remark that it is given."""
        raise NotImplementedError

    def purge_entry(self, note: Note, key: str | None, earlier: Iterable[str], touched: Collection[str]) -> None:
        raise NotImplementedError

    def forget(self, note: Note, reason: str) -> Outcome:
        return forgetting.forget(self, note, reason)

    def purge(self, path: str) -> None:
        forgetting.purge(self, path)

    # Shared steps.

    def title_of(self, note: Note) -> str:
        entries = self.indexes.entries_for(note.path) if "label" in self.reading.titles else []
        return title_of(note, self.reading, entries)

    def files(self) -> set[str]:
        """All that a link can lead to, with the planned edits made."""
        edits = self.change.edits
        files = {*self.sweep.files, *(edit.path for edit in edits)}
        files -= {edit.path for edit in edits if edit.content is None}
        return files

    def link_names(self) -> list[tuple[str, str]]:
        return self.tables.name_fields() if self.reading.links_by_name else []

    def resolver(self) -> Resolver:
        return Resolver(self.files(), self.reading, self.link_names())

    def ended(self) -> set[int]:
        """The keys of the facts that no longer hold."""
        return set(self.tables.ended(self.today.isoformat()))

    def namesakes(self, path: str) -> list[str]:
        """The notes in a path's folder that have its name, in any spelling."""
        found = self.tables.named(stem_of(path), [rows.STEM])
        return [row.path for row in found if fold_case(folder_of(row.path)) == fold_case(folder_of(path))]

    def with_fields(self, note: Note, fields: Mapping[str, Value]) -> str:
        text = editable_text(note.path, note.data)
        for key, value in fields.items():
            text = set_field(text, self.key_path(key, note), value)
        return text

    def set_fields(self, path: str, fields: Mapping[str, Value]) -> None:
        self.change.write(path, self.with_fields(self.change.note(path), fields))

    def without_fields(self, note: Note, keys: Iterable[str]) -> str:
        text = editable_text(note.path, note.data)
        for key in keys:
            text = unset_field(text, self.key_path(key, note))
        return text

    def log(self, verb: str, path: str, title: str, reason: str) -> None:
        """Tell every log whose folder holds the note."""
        if not self.log_rules or not self.reading.log_name:
            return
        source = self.change.note(path).text if self.change.exists(path) else ""
        event = log_file.Event(verb, path, for_listing(title, source), self.log_remark(for_listing(reason, source)))
        logs = self.indexes.files_above(path, self.reading.log_name)
        for log in logs or ([self.reading.log_name] if self.log_rules.required else []):
            text = self.change.text(log) or self.log_rules.blank
            self.change.write(log, log_file.add_event(log, text, self.today, event, self.log_rules.style), shared=True)

    def list_note(self, path: str, label: str, hook: str, type: str | None) -> bool:
        if self.indexes.add([Item(path, label, hook)], type):
            return True
        oldest = some_of([row.id for row in self.tables.oldest(5)])
        warn(
            f"{self.reading.index_name} is at its cap of {self.index_rules.cap}, so `{note_id(path)}` has no line;"
            " `recall` still finds it. To make room, run `memfold review`, `merge` or `forget` what is stale"
            f" (the oldest are {oldest}), and then run `lint --fix`."
        )
        return False

    def reword(self, path: str, label: str | None, hook: str | None) -> None:
        if not self.indexes.reword(path, label, hook):
            warn(f"{self.reading.index_name} is at its cap of {self.index_rules.cap}, so its line stays as it was.")

    def has_own_hook(self, note: Note) -> bool:
        described = plain_text(note.field("description") or "")
        return any(plain_text(entry.hook or "") != described for entry in self.indexes.entries_for(note.path)[:1])
