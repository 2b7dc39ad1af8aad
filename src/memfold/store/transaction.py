"""`Transaction`, through which a command plans its edits to a store. `writes.py` commits them."""

import pkgutil
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple, TypeVar

from memfold.catalog.catalog import Catalog
from memfold.catalog.source import ReadingRules
from memfold.disclosure import redact_summary
from memfold.markdown import log_file
from memfold.markdown.header import Value
from memfold.markdown.index_file import IndexItem
from memfold.markdown.names import note_id
from memfold.notices import some_of, warn
from memfold.storage.change import Change
from memfold.storage.history import History
from memfold.storage.scope import Scope
from memfold.storage.settings import StoreSettings
from memfold.store.discovery import Location
from memfold.store.indexes import Indexes
from memfold.store.view import StoreView

AnyExtension = TypeVar("AnyExtension", bound="Extension")


class Outcome(NamedTuple):
    """The result of a plan. A change to the store as a whole has an empty `path`."""

    path: str
    action: str
    # The number of the change that this one reverts or, for a purge, that names a note which is already gone.
    undoes: int | None = None
    # The key of the entry, where the note holds many.
    entry: str | None = None
    # The text that an update replaced.
    replaced: str | None = None

    @property
    def id(self) -> str:
        return note_id(self.path) + (f"#^{self.entry}" if self.entry else "")


class Transaction(StoreView):
    """Reads of its files see its own edits. The catalog shows the store as it was before them."""

    def __init__(
        self,
        location: Location,
        settings: StoreSettings,
        reading: ReadingRules,
        catalog: Catalog,
        scope: Scope,
        history: Callable[[], History],
    ) -> None:
        self.change = Change(scope, reading.syntax, keeps_order=location.layout.planner().keeps_write_order)
        super().__init__(location, settings, reading, catalog, self.change, history)

    @cached_property
    def indexes(self) -> Indexes:
        return Indexes(self.change, self.reading, self.planner.index_rules, self.tables)

    def paths(self) -> set[str]:
        edits = self.change.edits
        deleted = {edit.path for edit in edits if edit.content is None}
        return {*self.sweep.files, *(edit.path for edit in edits)} - deleted

    def extension(self, base: type[AnyExtension]) -> AnyExtension:
        """Return an instance of the layout's own subclass of `base` or, if it has none, of `base`."""
        name = next((name for name in self.layout.extensions if name.endswith(base.__name__)), None)
        return self.cached(pkgutil.resolve_name(name) if name else base)

    def set_fields(self, path: str, fields: Mapping[str, Value]) -> None:
        self.change.write(path, self.with_fields(self.change.note(path), fields))

    def log(self, verb: str, path: str, title: str, reason: str) -> None:
        """Add an entry to every log whose folder holds the note."""
        rules, name = self.planner.log_rules, self.reading.log_name
        if not rules or not name:
            return
        source = self.change.note(path).text if self.change.exists(path) else ""
        remark = self.planner.log_remark(redact_summary(reason, source))
        event = log_file.Event(verb, path, redact_summary(title, source), remark)
        for log in self.indexes.files_above(path, name) or ([name] if rules.required else []):
            text = self.change.text(log) or rules.blank
            self.change.write(log, log_file.add_event(log, text, self.today, event, rules.style), shared=True)

    def list_note(self, path: str, label: str, summary: str, type: str | None) -> bool:
        """Add the note's index line. If the index is full, warn and return False."""
        if self.indexes.add([IndexItem(path, label, summary)], type):
            return True
        oldest = some_of([row.id for row in self.tables.oldest(5)])
        warn(
            "index-full",
            f"{self._full_index()}, so `{note_id(path)}` has no line;"
            " `memfold recall` still finds it. To make room, run `memfold review`,"
            " `memfold merge` or `memfold forget` what is stale"
            f" (the oldest are {oldest}), and then run `memfold lint --fix`.",
        )
        return False

    def reword(self, path: str, label: str | None, summary: str | None) -> None:
        """Change the note's index line. None leaves that part as it is."""
        if not self.indexes.reword(path, label, summary):
            warn("index-full", f"{self._full_index()}, so its line stays as it was.")

    def _full_index(self) -> str:
        return f"{self.reading.index_name} is at its cap of {self.planner.index_rules.cap}"


class Extension:
    """Steps of a write that a built-in layout may override, by naming a subclass in `Layout.extensions`."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
