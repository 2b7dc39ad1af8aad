"""How a layout plans its writes. It reads through a `Change` and adds edits to it; it never writes a file.

A layout's planner is mostly data: it sets the class attributes, and overrides a few of the small methods
that say where a note goes and what its header holds.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from memfold.catalog import rows
from memfold.catalog.reading import title_of
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import Tables
from memfold.errors import MemfoldError, UsageError
from memfold.layouts import naming
from memfold.layouts.checks.engine import Rule
from memfold.layouts.fact import Fact
from memfold.layouts.indexes import Indexes, IndexRules, files_above
from memfold.markdown import logbook
from memfold.markdown.folding import fold_case, folder_of, name_key, note_id, stem_of
from memfold.markdown.header_edit import render_header, set_field
from memfold.markdown.lines import newline_of, with_newline
from memfold.markdown.listing import Item
from memfold.markdown.note import Note, editable_text
from memfold.markdown.scalars import Value
from memfold.notices import some_of, warn
from memfold.storage.change import Change

Fields = dict[str, Value]

_SAMPLE = 100


class LogRules(NamedTuple):
    style: logbook.Style
    # The text of a new root log. If `required`, a write makes it where there is none.
    blank: str
    required: bool = False


class Outcome(NamedTuple):
    path: str
    action: str
    # The notes that already had the name which this one would have taken.
    namesakes: Sequence[str] = ()
    # The number of the change that this one takes back.
    undoes: int | None = None


class Planner:
    # Where a note is one fact, the same name or title updates it. Elsewhere it may be someone's long page.
    one_fact = False
    # The types that the convention allows, if it limits them.
    types: tuple[str, ...] = ()
    default_type: str | None = None
    required_fields: tuple[str, ...] = ()
    index_rules = IndexRules()
    log_rules: LogRules | None = None
    # Lint rules beyond those of every store.
    rules: tuple[Rule, ...] = ()

    def __init__(self, change: Change, reading: ReadingRules, tables: Tables, options: Mapping[str, Any]) -> None:
        self.change, self.reading, self.tables, self.options = change, reading, tables, options
        self.indexes = Indexes(change, reading, self.index_rules, tables)
        self.now = datetime.now(UTC)
        self.today: date = (self.now if reading.utc_days else self.now.astimezone()).date()

    # What a layout decides.

    def folder_for(self, fact: Fact) -> str:
        """Where a new note goes: with the others of its type, if most of them are together."""
        kin = self.tables.sample_of_type(fact.type, _SAMPLE) if fact.type else []
        folders = Counter(folder_of(row.path) for row in kin if row.weight >= 0.8)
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

    # The verbs.

    def initialise(self) -> None:
        """Add the files that an empty store has. Overwrite none."""
        for name, rules in ((self.reading.index_name, self.index_rules), (self.reading.log_name, self.log_rules)):
            if name and rules and not files_above("", name, self.change, self.reading, self.tables):
                self.change.write(name, rules.blank, shared=True)

    def remember(self, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
        fact = fact._replace(type=self._known_type(fact.type), name=fact.name and naming.checked_id(fact.name))
        path = None if supersedes else self._match(fact)
        if path is None:
            return self._create(fact, reason, supersedes)
        if not self.one_fact and not overwrite:
            id = note_id(path)
            message = f"`{id}` already has that name. Add to it with `edit --append`, or pass --overwrite."
            raise MemfoldError("exists", message)
        return self._update(self.change.note(path), fact, reason)

    def edit(self, note: Note, text: str, reason: str) -> None:
        """Save an edited note. Its index line follows a changed title or description."""
        edited = Note(note.path, text.encode())
        followers = {} if edited.header.problem else self.stamps(note, revised=False)
        if self.one_fact and _only_quotes_its_text(note):
            followers["description"] = Fact(edited.body).completed().description
        untouched = {key: value for key, value in followers.items() if edited.field(key) == note.field(key)}
        edited = Note(note.path, self.with_fields(edited, untouched).encode())
        self.change.write(note.path, edited.text)
        label, hook = (
            edited.field(key) if edited.field(key) != note.field(key) else None for key in ("title", "description")
        )
        self._reword(note.path, label, None if "description" in untouched and self._has_own_hook(note) else hook)
        self.log("Update", note.path, self.title_of(edited), reason)
        self._warn_if_outdated(edited, note)

    def forget(self, note: Note, reason: str) -> None:
        self.log("Delete", note.path, self.title_of(note), reason)
        self.change.delete(note.path)
        self.indexes.remove(note.path)

    def purge(self, path: str, former_paths: Collection[str]) -> None:
        """Delete a note, if it is still there, and all that any index or log says of it under any of its names."""
        if self.change.exists(path):
            self.change.delete(path)
        gone = {each for each in former_paths if not self.change.exists(each)}
        for each in sorted(gone):
            self.indexes.remove(each)
        for log in filter(self.reading.is_log, self.tables.reserved()):
            self.change.write(log, logbook.without_events(log, self.change.text(log) or "", gone), shared=True)

    # Shared steps.

    def title_of(self, note: Note) -> str:
        return title_of(
            note, self.reading, self.indexes.entries_for(note.path) if "label" in self.reading.titles else []
        )

    def namesakes(self, path: str) -> list[str]:
        """The notes in a path's folder that have its name, in any spelling."""
        found = self.tables.named(stem_of(path), [rows.STEM])
        return [row.path for row in found if fold_case(folder_of(row.path)) == fold_case(folder_of(path))]

    def with_fields(self, note: Note, fields: Mapping[str, Value]) -> str:
        text = editable_text(note.path, note.data)
        for key, value in fields.items():
            text = set_field(text, self.key_path(key, note), value)
        return text

    def logs_above(self, path: str) -> list[str]:
        return files_above(path, self.reading.log_name, self.change, self.reading, self.tables)

    def log(self, verb: str, path: str, title: str, reason: str) -> None:
        """Tell every log whose folder holds the note."""
        if not self.log_rules or not self.reading.log_name:
            return
        event = logbook.Event(verb, path, title, self.log_remark(reason))
        for log in self.logs_above(path) or [self.reading.log_name] * self.log_rules.required:
            text = self.change.text(log) or self.log_rules.blank
            self.change.write(log, logbook.add_event(log, text, self.today, event, self.log_rules.style), shared=True)

    def list_note(self, path: str, label: str, hook: str, type: str | None) -> bool:
        if self.indexes.add([Item(path, label, hook)], type):
            return True
        oldest = some_of([row.id for row in self.tables.oldest(5)])
        warn(
            f"{self.reading.index_name} is at its cap of {self.index_rules.cap}, so `{note_id(path)}` has no line;"
            f" `recall` still finds it. To make room, review the oldest notes ({oldest}), `forget` what is stale,"
            " and run `lint --fix`."
        )
        return False

    def _reword(self, path: str, label: str | None, hook: str | None) -> None:
        if not self.indexes.reword(path, label, hook):
            warn(f"{self.reading.index_name} is at its cap of {self.index_rules.cap}, so its line stays as it was.")

    def _known_type(self, type: str | None) -> str | None:
        """`type` as the convention or the store spells it."""
        if type is None:
            return None
        known = [*self.types, *self.tables.types()]
        if spelled := [other for other in known if name_key(other) == name_key(type)]:
            return type if type in spelled else spelled[0]
        if self.types:
            raise UsageError(
                "unknown-type", f"this layout has no type `{type}`. Choose one of: {', '.join(self.types)}."
            )
        return type

    def _match(self, fact: Fact) -> str | None:
        """The current note that has this name or, if none is given, this title."""
        name = fact.name or fact.title
        if not name:
            return None
        ended = set(self.tables.ended(self.today.isoformat()))
        kinds = [rows.PATH] * bool(fact.name) + [rows.STEM, rows.NAME, rows.TITLE, rows.ALIAS]
        exact = [row] if (row := self.tables.at(f"{name}.md")) and not row.reserved and row.key not in ended else []
        found = exact or self.tables.named(name, kinds, ended)
        if not found and fact.type:  # `no mocks` names `feedback_no_mocks.md`
            found = self.tables.named(f"{fact.type} {name}", [rows.STEM], ended)
        if found[1:]:
            ids = some_of([row.id for row in found])
            raise MemfoldError("ambiguous", f"`{name}` names several notes: {ids}. Give one's id as --name.")
        return found[0].path if found else None

    def _create(self, given: Fact, reason: str | None, supersedes: Note | None) -> Outcome:
        inherited = supersedes and supersedes.field("type")
        fact = given._replace(type=given.type or inherited or self._known_type(self.default_type)).completed()
        title, description, body = str(fact.title), str(fact.description), self.body_for(fact)
        path, namesakes = self._free_path(fact, derived=not given.title)
        if not (given.name or given.title or supersedes):
            for other in namesakes:
                if self._says_the_same(self.change.note(other), given, body):
                    return Outcome(other, "unchanged")
        fields = self.header_for(fact, stem_of(path))
        if supersedes:
            fields |= {"supersedes": self.reference_to(supersedes.path), "valid_from": self.today.isoformat()}
            self._retire(supersedes, path)
        # An index line can stand for the title, but only if there is room for one.
        if not self.list_note(path, title, description, fact.type) and "title" not in fields:
            fields["title"] = title
        self.change.write(path, f"{self._new_header(fields, fact.extra)}\n{body}".lstrip("\n"))
        self.log("Create", path, title, reason or description)
        return Outcome(path, "created", [] if supersedes else namesakes)

    def _says_the_same(self, note: Note, given: Fact, body: str) -> bool:
        if note.body.split() != body.split() or note.field("superseded_by") or given.extra:
            return False
        stated = {key: getattr(given, key) for key in ("description", "type", "source", "visibility", "expires")}
        same_tags = {fold_case(tag) for tag in given.tags or ()} <= set(note.tags)
        return same_tags and all(value in (None, note.field(key)) for key, value in stated.items())

    def _new_header(self, fields: Fields, extra: Mapping[str, Value]) -> str:
        tree: dict[str, Any] = {}
        for key, value in fields.items():
            if value is not None:
                parent, dot, name = self.key_path(key, None).rpartition(".")
                (tree.setdefault(parent, {}) if dot else tree)[name] = value
        for key, value in extra.items():
            both_nest = isinstance(value, Mapping) and isinstance(tree.get(key), dict)
            tree[key] = {**value, **tree[key]} if both_nest and isinstance(value, Mapping) else value
        return render_header(tree)

    def _free_path(self, fact: Fact, *, derived: bool) -> tuple[str, list[str]]:
        """A path that no note has in any spelling, and the notes that were in the way."""
        folder, _, name = (fact.name or "").rpartition("/")
        if folder and self.one_fact and folder != self.folder_for(fact):
            raise MemfoldError("bad-name", f"this layout keeps its facts in one folder. Drop `{folder}/` from --name.")
        folder = folder or self.folder_for(fact)
        pattern = naming.pattern_of([(stem_of(row.path), row.type) for row in self.tables.sample_in(folder, _SAMPLE)])
        if not name:
            stem = pattern.stem(str(fact.title), fact.type, None if self.one_fact else self.today, derived=derived)
        elif naming.is_reserved(name) or (" " in name and self.one_fact):
            stem = naming.Pattern(pattern.separator).stem(name)
        else:
            stem = name
        namesakes: list[str] = []
        for candidate in pattern.numbered(stem):
            path = f"{folder}/{candidate}.md".lstrip("/")
            taken = self.namesakes(path)
            if not taken and not self.change.exists(path):
                break
            namesakes += taken
        if not self.change.scope.admits(path):
            raise MemfoldError(
                "ignored", f"{path} is ignored by .memfold.toml and would not be found. Choose a --name."
            )
        return path, namesakes

    def _retire(self, old: Note, successor: str) -> None:
        if later := old.field("superseded_by"):
            raise MemfoldError("superseded", f"`{old.id}` is already superseded by {later}. Supersede that one.")
        old_title = self.title_of(old)
        fields = self.retirement(successor) | ({} if old.field("title") else {"title": old_title})
        self.change.write(old.path, self.with_fields(old, fields))
        self.indexes.remove(old.path)
        self.log("Update", old.path, old_title, "superseded")

    def _update(self, note: Note, given: Fact, reason: str | None) -> Outcome:
        title = self.title_of(note)
        # A title that served to find the note is not a new one.
        given = given._replace(title=given.title if given.name and given.title != title else None)
        stated, hook = note.field("description"), given.description
        if not hook and _only_quotes_its_text(note):
            given = given._replace(description=given.completed().description)
            hook = None if self._has_own_hook(note) else given.description
        fact = given._replace(title=given.title or title, description=given.description or stated)
        fact = fact._replace(type=given.type or note.field("type") or self._known_type(self.default_type)).completed()
        fresh, bare = self.header_for(fact, note.stem), self.header_for(Fact(""), note.stem)
        asked = {key for key, value in self.header_for(given, note.stem).items() if value != bare.get(key)}
        missing = {key for key in self.required_fields if not note.field(key)}
        fields = {key: value for key, value in fresh.items() if key in asked | missing and value is not None}
        if given.title and note.field("title"):
            fields["title"] = given.title
        text = self.with_fields(self._with_body(note, given), {**fields, **given.extra})
        if self.indexes.entries_for(note.path):
            self._reword(note.path, given.title, hook)
        else:
            self.list_note(note.path, str(fact.title), str(fact.description), fact.type)
        if text == note.text and not self.change.edits:
            return Outcome(note.path, "unchanged")
        revised = Note(note.path, text.encode())
        self.change.write(note.path, self.with_fields(revised, self.stamps(revised, revised=True)))
        self.log("Update", note.path, str(fact.title), reason or "revised")
        self._warn_if_outdated(revised, note)
        return Outcome(note.path, "updated")

    def _with_body(self, note: Note, fact: Fact) -> Note:
        text = editable_text(note.path, note.data)
        start = note.header.body_start
        if (heading := note.opening_heading) and not fact.text.lstrip().startswith("# "):
            start = heading.end  # it may be the note's title
        old = text[start:]
        gap = old[: len(old) - len(old.lstrip("\r\n"))] or ("" if text[:start].endswith("\n") and old else "\n")
        gap = gap if note.header.present or heading else "\n" * bool(self.required_fields)
        body = with_newline(gap + self.body_for(fact, note.body), newline_of(text))
        return note if body.split() == old.split() else Note(note.path, (text[:start] + body).encode())

    def _has_own_hook(self, note: Note) -> bool:
        return any(entry.hook != note.field("description") for entry in self.indexes.entries_for(note.path)[:1])

    def _warn_if_outdated(self, new: Note, old: Note) -> None:
        """A kept description that still gives the old figure would mislead every later reader."""
        dropped = set(re.findall(r"\d+", old.body)) - set(re.findall(r"\d+", new.body))
        hooks = [entry.hook for entry in self.indexes.entries_for(new.path)] if dropped else []
        if stale := sorted(dropped & set(re.findall(r"\d+", " ".join([new.field("description") or "", *hooks])))):
            warn(f"the description or index line still says {some_of(stale)}. Give the note a new description.")


def _only_quotes_its_text(note: Note) -> bool:
    """Whether the description was derived from the text, and so must follow it."""
    return note.field("description") == Fact(note.body).completed().description
