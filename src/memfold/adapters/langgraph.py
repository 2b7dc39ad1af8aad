"""A store behind LangGraph's `BaseStore`. `MemfoldStore` is public."""

import asyncio
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any

from memfold.adapters import filing, item_filters, item_notes
from memfold.adapters.item_notes import Saved
from memfold.adapters.opening import run, session_of
from memfold.api import Memory
from memfold.catalog.tables import Filter
from memfold.catalog.terms import analyse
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
from memfold.search.ranking import rank
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writing import write

with needing_extra("langgraph"):
    from langgraph.store import base

__all__ = ["MemfoldStore"]

_log = logging.getLogger("memfold")


class MemfoldStore(base.BaseStore):
    """Each item is a Markdown note. A refusal raises `MemfoldError`, and warnings go to the `memfold` logger."""

    def __init__(self, memory: Memory | str | os.PathLike[str]) -> None:
        self._session = session_of(memory)
        self._store = self._session.stores.main

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        """Reads see the store as it was before the batch. Its puts and deletes are one change."""
        ops = list(ops)
        for op in ops:
            base.validate_op_namespace(op)
        answer, warnings = run(self._session, lambda: self._batch(ops))
        for warning in warnings:
            _log.warning(warning)
        return answer

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    @cached_property
    def _home(self) -> str:
        """The items' folder, with its `/`: where the layout would put notes imported under that name."""
        imported = ImportedNote(Note("item.md", b""), "item", item_notes.KEY)
        return f"{folder_of(import_rules_of(self._store.transaction()).path_for_note(imported))}/"

    def _batch(self, ops: list[base.Op]) -> list[base.Result]:
        self._store.exists()
        results = [self._answer(op) for op in ops]
        puts = {self._path_of(op.namespace, op.key): op for op in ops if isinstance(op, base.PutOp)}

        def plan(tx: Transaction) -> Outcome:
            for path, put in puts.items():
                self._put(tx, path, put)
            return Outcome("" if len(puts) > 1 else next(iter(puts)), "updated")

        if puts:
            deletes = all(put.value is None for put in puts.values())
            write(self._store, "forget" if deletes else "remember", plan, dry_run=False)
        return results

    def _answer(self, op: base.Op) -> base.Result:
        if isinstance(op, base.SearchOp | base.ListNamespacesOp) and min(op.limit, op.offset) < 0:
            raise UsageError("bad-number", "limit and offset must be 0 or more.")
        match op:
            case base.GetOp():
                found = self._load(self._path_of(op.namespace, op.key))
                return base.Item(**self._fields(*found)) if found else None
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
        return self._home + item_notes.path_of(namespace, key)

    def _item_in(self, note: Note) -> Saved:
        item = item_notes.read(note)
        if (own := self._path_of(item.namespace, item.key)) != note.path:
            raise MemfoldError("bad-item", f"{note.path} holds the item that belongs at {own}. Move it there, or away.")
        return item

    def _load(self, path: str) -> tuple[Note, Saved] | None:
        data = self._store.source.scope.read(path)
        return None if data is None else (note := Note(path, data), self._item_in(note))

    def _load_or_skip(self, path: str) -> tuple[Note, Saved] | None:
        try:
            return None if self._store.source.rules.is_reserved(path) else self._load(path)
        except MemfoldError as error:
            warn("skipped-file", f"skipped: {error}")
            return None

    def _fields(self, note: Note, item: Saved) -> dict[str, Any]:
        times = {f"{key}_at": self._time_of(note, key) for key in ("created", "updated")}
        return {"namespace": item.namespace, "key": item.key, "value": item.value, **times}

    def _time_of(self, note: Note, key: str) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(note.header.text(key) or "").astimezone(UTC)
        return datetime.fromtimestamp(os.path.getmtime(self._store.path_of(note.path)), UTC)

    def _namespaces(self, op: base.ListNamespacesOp) -> list[tuple[str, ...]]:
        by_folder: dict[str, tuple[str, ...]] = {}
        for path in self._store.catalog().tables.paths_in(self._home[:-1]):
            if folder_of(path) not in by_folder and (found := self._load_or_skip(path)):
                by_folder[folder_of(path)] = found[1].namespace
        conditions = op.match_conditions or ()
        fitting = (each for each in by_folder.values() if all(item_filters.fits(each, *rule) for rule in conditions))
        return sorted({namespace[: op.max_depth] for namespace in fitting})

    def _search(self, op: base.SearchOp) -> Iterator[base.SearchItem]:
        catalog, prefix = self._store.catalog(), tuple(op.namespace_prefix)
        folder = self._home + item_notes.folder_above(prefix)
        query = None
        candidates: Iterable[tuple[str, float | None]] = dict.fromkeys(catalog.tables.paths_in(folder[:-1])).items()
        if op.query and op.query.strip() and candidates:
            queries.check_length(op.query)
            query = queries.parse(op.query, catalog.text_index)
            candidates = self._ranked(query, folder)
        for path, score in candidates:
            if found := self._load_or_skip(path):
                item = found[1]
                passes = all(item_filters.matches(item.value.get(key), each) for key, each in (op.filter or {}).items())
                if passes and item.namespace[: len(prefix)] == prefix and (not query or _answers(item, query)):
                    yield base.SearchItem(**self._fields(*found), score=score)

    def _ranked(self, query: queries.Query, folder: str) -> Iterator[tuple[str, float]]:
        """Recall's hits in a folder, best first. Recall ranks the whole store, so it is asked for ever more."""
        catalog, everything = self._store.own_catalog(), Filter(self._store.today.isoformat(), archived=True)
        seen: set[str] = set()
        limit = 64
        while True:
            hits = rank(catalog, query, everything, limit)
            for hit in hits:
                if hit.row.path.startswith(folder) and hit.row.path not in seen:
                    seen.add(hit.row.path)
                    yield hit.row.path, round(hit.score, 4)
            if len(hits) < limit:
                return
            limit *= 8

    # Writing.

    def _put(self, tx: Transaction, path: str, put: base.PutOp) -> None:
        text = tx.change.text(path)
        old = None if text is None else self._item_in(tx.change.note(path))
        if old and (old.namespace, old.key) != (tuple(put.namespace), put.key):
            raise MemfoldError("exists", f"{path} holds another item. Choose another key.")
        if put.value is None:
            if old:
                filing.delete(tx, path)
                tx.change.vacated_folders += [self._home + each for each in _folders_of(put.namespace)]
            return
        searched = put.index if put.index is None or put.index is False else list(put.index)
        item = Saved(tuple(put.namespace), put.key, item_notes.as_json(put.value), searched)
        header = _header(tx, path, item, tx.change.note(path) if old else None)
        save = filing.update if old else filing.create
        save(tx, path, item_notes.written(item, Note(path, header.encode())))


def _folders_of(namespace: tuple[str, ...]) -> set[str]:
    return {item_notes.folder_of(namespace[: depth + 1]) for depth in range(len(namespace))}


def _answers(item: Saved, query: queries.Query) -> bool:
    """Whether the query's words are in what the item offers for search, and not only in the note around it."""
    if item.searched is None:
        texts = [item.key, *item_notes.words_of(item.value)]
    else:
        fields = (text for field in item.searched or () for text in base.get_text_at_path(item.value, field))
        texts = [text.replace("\\n", " ") for text in fields]  # a list or dict comes as JSON
    return not query.weights.keys().isdisjoint(analyse("\n".join(texts)).split())


def _header(tx: Transaction, path: str, item: Saved, old: Note | None) -> str:
    """A note with the keys around the item: its title, its times, and those that the layout requires."""
    now = tx.now.isoformat(timespec="microseconds").replace("+00:00", "Z")
    title = shorten(" / ".join([*item.namespace, item.key]), 120) or "Untitled"
    text = (
        set_field(old.text, "updated", now) if old else render_header({"title": title, "created": now, "updated": now})
    )
    note = Note(title, text.encode())
    usual = tx.planner.header_for(Fact("", title, _gist(item), tx.planner.default_type), title)
    wanted = import_rules_of(tx).fields_for(ImportedNote(note, title, item_notes.KEY), path)
    wanted |= {key: usual[key] for key in tx.planner.required_fields if usual.get(key)}
    stale = {key: value for key, value in wanted.items() if key == "description" or not note.field(key)}
    return tx.with_fields(note, stale)


def _gist(item: Saved) -> str:
    longest = max(item_notes.words_of(item.value), key=len, default="")
    return shorten(longest.encode(errors="replace").decode().replace("\0", " "), 150) or "An empty value."
