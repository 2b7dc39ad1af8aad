"""LangGraph's `BaseStore`, backed by a memfold store. Only `MemfoldStore` is public."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import islice
from typing import Any

from memfold.adapters import file_changes, langgraph_items
from memfold.adapters.langgraph_filters import namespace_matches, value_matches
from memfold.adapters.langgraph_items import StoredItem
from memfold.adapters.sessions import AdaptedMemory, GivenMemory
from memfold.catalog.tables import Filter
from memfold.catalog.terms import analyse
from memfold.commands import table
from memfold.commands.messages import Rewording
from memfold.commands.requests import parameters_of
from memfold.errors import MemfoldError, UsageError, needing_extra
from memfold.layout.planner import Fact
from memfold.markdown.header import render_header
from memfold.markdown.header_edit import set_field
from memfold.markdown.names import folder_of
from memfold.markdown.note import Note
from memfold.markdown.text import shorten
from memfold.notices import warn
from memfold.okf.importer.rules import ImportedNote, import_rules_of
from memfold.search import query as queries
from memfold.search.ranking import ranking
from memfold.store.sent_text import without_recalled_notes
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import write

with needing_extra("langgraph"):
    from langgraph.store import base

__all__ = ["MemfoldStore"]

_log = logging.getLogger("memfold")


class MemfoldStore(base.BaseStore):
    """Each item is a Markdown note. Errors are raised as `MemfoldError`, and warnings go to the `memfold` logger."""

    def __init__(self, memory: GivenMemory) -> None:
        self._memory = AdaptedMemory(memory)

    @property
    def _store(self) -> Store:
        return self._memory.store

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        """Run the operations. Reads see the store as it was before the batch, and all writes are one change."""
        ops = list(ops)
        for op in ops:
            base.validate_op_namespace(op)
        answer, warnings = self._memory.run(lambda: self._batch(ops), _StoreRewording())
        for warning in warnings:
            _log.warning(warning)
        return answer

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await self._memory.in_turn(partial(self.batch, list(ops)))

    @cached_property
    def _items_folder(self) -> str:
        """The folder in which the layout would put notes imported as `langgraph`, with a final `/`."""
        imported = ImportedNote(Note("item.md", b""), "item", langgraph_items.KEY)
        return f"{folder_of(import_rules_of(self._store.transaction()).path_for_note(imported))}/"

    def _batch(self, ops: list[base.Op]) -> list[base.Result]:
        self._store.exists()
        results = [self._read(op) for op in ops]
        puts = {self._path_of(op.namespace, op.key): op for op in ops if isinstance(op, base.PutOp)}

        def plan(tx: Transaction) -> Outcome:
            for path, put in puts.items():
                self._put(tx, path, put)
            return Outcome("" if len(puts) > 1 else next(iter(puts)), "updated")

        if puts:
            deletes = all(put.value is None for put in puts.values())
            write(self._store, "forget" if deletes else "remember", plan, dry_run=False)
        return results

    def _read(self, op: base.Op) -> base.Result:
        if isinstance(op, base.SearchOp | base.ListNamespacesOp) and min(op.limit, op.offset) < 0:
            raise UsageError("bad-number", "limit and offset must be 0 or more.")
        match op:
            case base.GetOp():
                found = self._load(self._path_of(op.namespace, op.key))
                return base.Item(**self._item_fields(*found)) if found else None
            case base.SearchOp():
                return list(islice(self._search(op), op.offset, op.offset + op.limit))
            case base.ListNamespacesOp():
                return self._namespaces(op)[op.offset : op.offset + op.limit]
            case base.PutOp(ttl=None):
                return None
            case base.PutOp():
                raise NotImplementedError("TTL is not supported by MemfoldStore. Set ttl=None, and delete the item.")
        raise UsageError("bad-usage", f"{type(op).__name__} is not an operation of a LangGraph store.")

    # Reading.

    def _path_of(self, namespace: tuple[str, ...], key: str) -> str:
        return self._items_folder + langgraph_items.path_of(namespace, key)

    def _item_in(self, note: Note) -> StoredItem:
        item = langgraph_items.read(note)
        if (expected := self._path_of(item.namespace, item.key)) != note.path:
            message = f"{note.path} holds the item that belongs at {expected}. Move it there, or out of this folder."
            raise MemfoldError("bad-item", message)
        return item

    def _load(self, path: str) -> tuple[Note, StoredItem] | None:
        data = self._store.source.scope.read(path)
        return None if data is None else (note := Note(path, data), self._item_in(note))

    def _load_or_skip(self, path: str) -> tuple[Note, StoredItem] | None:
        try:
            return None if self._store.source.rules.is_reserved(path) else self._load(path)
        except MemfoldError as error:
            warn("skipped-file", f"skipped: {error}")
            return None

    def _item_fields(self, note: Note, item: StoredItem) -> dict[str, Any]:
        times = {f"{key}_at": self._time_of(note, key) for key in ("created", "updated")}
        return {"namespace": item.namespace, "key": item.key, "value": item.value, **times}

    def _time_of(self, note: Note, key: str) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(note.header.text(key) or "").astimezone(UTC)
        return datetime.fromtimestamp(os.path.getmtime(self._store.path_of(note.path)), UTC)

    def _namespaces(self, op: base.ListNamespacesOp) -> list[tuple[str, ...]]:
        by_folder: dict[str, tuple[str, ...]] = {}
        for path in self._store.catalog().tables.paths_in(self._items_folder[:-1]):
            if folder_of(path) not in by_folder and (found := self._load_or_skip(path)):
                by_folder[folder_of(path)] = found[1].namespace
        conditions = op.match_conditions or ()
        matching = (each for each in by_folder.values() if all(namespace_matches(each, *rule) for rule in conditions))
        return sorted({namespace[: op.max_depth] for namespace in matching})

    def _search(self, op: base.SearchOp) -> Iterator[base.SearchItem]:
        catalog, prefix = self._store.catalog(), tuple(op.namespace_prefix)
        folder = self._items_folder + langgraph_items.folder_of_prefix(prefix)
        query = None
        candidates: Iterable[tuple[str, float | None]] = dict.fromkeys(catalog.tables.paths_in(folder[:-1])).items()
        if op.query and op.query.strip() and candidates:
            queries.check_length(op.query)
            query = queries.parse(op.query, catalog.text_index)
            candidates = self._ranked(query, folder)
        for path, score in candidates:
            if found := self._load_or_skip(path):
                item = found[1]
                passes = all(value_matches(item.value.get(key), each) for key, each in (op.filter or {}).items())
                if passes and item.namespace[: len(prefix)] == prefix and (not query or _has_query_term(item, query)):
                    yield base.SearchItem(**self._item_fields(*found), score=score)

    def _ranked(self, query: queries.Query, folder: str) -> Iterator[tuple[str, float]]:
        """Yield the hits in a folder, best first."""
        catalog, all_notes = self._store.own_catalog(), Filter(self._store.today.isoformat(), archived=True)
        seen: set[str] = set()
        for hit in ranking(catalog, query, all_notes):
            if hit.row.path.startswith(folder) and hit.row.path not in seen:
                seen.add(hit.row.path)
                yield hit.row.path, round(hit.score, 4)

    # Writing.

    def _put(self, tx: Transaction, path: str, put: base.PutOp) -> None:
        text = tx.change.text(path)
        old = None if text is None else self._item_in(tx.change.note(path))
        if old and (old.namespace, old.key) != (tuple(put.namespace), put.key):
            raise MemfoldError("exists", f"{path} holds another item. Choose another key.")
        if put.value is None:
            if old:
                file_changes.delete(tx, path)
                tx.change.vacated_folders += [self._items_folder + each for each in _folders_of(put.namespace)]
            return
        indexed_fields = put.index if put.index is None or put.index is False else list(put.index)
        value = _without_hook_blocks(langgraph_items.json_copy(put.value))
        item = StoredItem(tuple(put.namespace), put.key, value, indexed_fields)
        header = _header(tx, path, item, tx.change.note(path) if old else None)
        save = file_changes.update if old else file_changes.create
        save(tx, path, langgraph_items.render(item, Note(path, header.encode())))


class _StoreRewording(Rewording):
    """Advises methods of `Memory`, since LangGraph's interface has nothing like memfold's commands and flags."""

    def arguments_of(self, command: str) -> Collection[str]:
        return parameters_of(table.load(command)).keys() - {"allow_secret"}

    def spell_call(self, command: str, arguments: Mapping[str, str]) -> str:
        listed = ", ".join(f"{name}={'True' if value == 'true' else value}" for name, value in arguments.items())
        return f"`Memory.{table.identifier_of(command)}({listed})`"

    def instead_of(self, lacking: str) -> str:
        return ""


def _without_hook_blocks(value: Any) -> Any:
    """Return a JSON value whose texts lack the notes that a hook recalled."""
    if isinstance(value, dict):
        return {key: _without_hook_blocks(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_without_hook_blocks, value))
    return without_recalled_notes("value", value) if isinstance(value, str) else value


def _folders_of(namespace: tuple[str, ...]) -> set[str]:
    return {langgraph_items.folder_of(namespace[: depth + 1]) for depth in range(len(namespace))}


def _has_query_term(item: StoredItem, query: queries.Query) -> bool:
    """Tell whether a query term is in the item's indexed fields, and not only elsewhere in its note."""
    if item.indexed_fields is None:
        texts = [item.key, *langgraph_items.texts_in(item.value)]
    else:
        fields = (text for field in item.indexed_fields or () for text in base.get_text_at_path(item.value, field))
        texts = [text.replace("\\n", " ") for text in fields]  # a list or dict comes as JSON
    return not query.weights.keys().isdisjoint(analyse("\n".join(texts)).split())


def _header(tx: Transaction, path: str, item: StoredItem, old: Note | None) -> str:
    """Return a note with the item's other header keys: its title, its times, and those that the layout requires."""
    now = tx.now.isoformat(timespec="microseconds").replace("+00:00", "Z")
    title = shorten(" / ".join([*item.namespace, item.key]), 120) or "Untitled"
    text = (
        set_field(old.text, "updated", now) if old else render_header({"title": title, "created": now, "updated": now})
    )
    note = Note(title, text.encode())
    defaults = tx.planner.header_for(Fact("", title, _summary(item), tx.planner.default_type), title)
    wanted = import_rules_of(tx).fields_for(ImportedNote(note, title, langgraph_items.KEY), path)
    wanted |= {key: defaults[key] for key in tx.planner.required_fields if defaults.get(key)}
    to_set = {key: value for key, value in wanted.items() if key == "description" or not note.field(key)}
    return tx.with_fields(note, to_set)


def _summary(item: StoredItem) -> str:
    longest = max(langgraph_items.texts_in(item.value), key=len, default="")
    return shorten(longest.encode(errors="replace").decode().replace("\0", " "), 150) or "An empty value."
