"""The stores behind a server, and running an operation in one on a caller's behalf."""

import json
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memfold.errors import MemfoldError
from memfold.exchange.public_copy import mirror
from memfold.layouts import discovery
from memfold.layouts.discovery import Location
from memfold.layouts.registry import layout_named
from memfold.operations.declaration import Operation
from memfold.operations.requests import parameters_of
from memfold.operations.store import Store
from memfold.operations.writing import planner_for
from memfold.storage import caches, homes
from memfold.web.access import Caller, require_inside

_PATHS = ("path", "changed", "attachment")
_PROSE = ("warnings", "message", "advice", "reason", "command")
_ABSOLUTE = re.compile(r"(?<![^\s(])(?:/[^\s/,;:()`']+){2,}/?|\b[A-Za-z]:\\[^\s,;]+")


def _served(location: Location) -> Store:
    store = Store()
    store.location, store.is_confined = location, True
    return store


class Served:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._others: dict[str, Store] = {}
        self._turn = threading.Lock()
        self._public: Store | None = None
        self._mirrored: object = None

    def run(
        self,
        caller: Caller,
        operation: Operation[..., object],
        request: Mapping[str, Any],
        store_name: str | None = None,
    ) -> dict[str, Any]:
        """The result as JSON, with no path of this machine in it or in a refusal."""
        require_inside(request)
        if "peek" in parameters_of(operation) and (caller.is_local or not caller.has("write")):
            request = {**request, "peek": True}
        return self.unguarded(caller, operation, request, store_name)

    def unguarded(
        self,
        caller: Caller,
        operation: Operation[..., object],
        request: Mapping[str, Any],
        store_name: str | None = None,
    ) -> dict[str, Any]:
        """For a request that the server itself has made up."""
        store = self._named(store_name) if store_name and caller.is_local else self.store
        try:
            if caller.has("read"):
                result = operation(store, **request)
            else:
                with self._turn:  # the copy must not change under its reader
                    result = operation(store := self._public_copy(), **request)
        except MemfoldError as error:
            raise type(error)(error.code, _without_paths(error.message, store.root)) from None
        scrubbed: dict[str, Any] = _scrubbed(json.loads(json.dumps(result, default=vars)), "", store.root)
        return scrubbed

    def stores(self, caller: Caller) -> list[dict[str, Any]]:
        """The served store first. Only the viewer's user has others."""
        own = self.store.location
        every = {own.root: own} | {
            each.root: each for each in discovery.all_stores() if caller.is_local and each != own
        }
        return [
            {
                "name": _name_of(root),
                "label": _label_of(root) if caller.has("read") else "public",
                "layout": each.layout.name,
            }
            for root, each in every.items()
        ]

    def _named(self, name: str) -> Store:
        if name == _name_of(self.store.root):
            return self.store
        with self._turn:
            if name not in self._others:
                location = next((each for each in discovery.all_stores() if _name_of(each.root) == name), None)
                if not location:
                    raise MemfoldError("not-found", "there is no such store. `stores` lists them.")
                self._others[name] = _served(location)
            return self._others[name]

    def _public_copy(self) -> Store:
        try:
            with self.store.turn():
                # Not on a watcher's word: a note that was just made private must be gone at once.
                state = self.store.catalog(for_writing=True).state
                if not self._public or not self._public.root.is_dir():
                    folder = Path(tempfile.mkdtemp(prefix="memfold-public-"), "public").resolve()
                    folder.mkdir()
                    self._public, self._mirrored = _served(Location(folder, layout_named("okf"), "it is public")), None
                if state != self._mirrored:
                    mirror(planner_for(self.store), self._public.root)
                    self._mirrored = state
        except MemfoldError:  # its message could name a private note
            raise MemfoldError("unavailable", "the public notes cannot be read just now. Try again.") from None
        return self._public

    def close(self) -> None:
        for store in self._others.values():
            store.close()
        if self._public:
            caches.remove_catalog(self._public.own_catalog().folder)
            self._public.close()
            shutil.rmtree(self._public.root.parent, ignore_errors=True)


def _name_of(root: Path) -> str:
    return homes.key_of(root)[:12]


def _label_of(root: Path) -> str:
    """Most conventions give their folder one fixed name, and the one above it says whose it is."""
    return root.parent.name.lstrip("-") if root.name in ("memory", "agent") else root.name


def _scrubbed(value: Any, key: str, root: Path) -> Any:
    """What notes say is left as it is."""
    if isinstance(value, dict) and key != "frontmatter":
        own = Path(value["store"]) if isinstance(value.get("store"), str) else root
        return {name: _scrubbed(item, name, own) for name, item in value.items()}
    if isinstance(value, list) and key != "rows":
        return [_scrubbed(item, key, root) for item in value]
    if not isinstance(value, str):
        return value
    if key in _PATHS and os.path.isabs(value):
        return Path(os.path.relpath(value, root)).as_posix()
    if key in ("store", "project") and os.path.isabs(value):
        return _name_of(Path(value))
    return _without_paths(value, root) if key in _PROSE else value


def _without_paths(text: str, root: Path) -> str:
    text = re.sub(r" --store (?:'.*'|\S+)$", "", text)
    text = text.replace(f"{root}{os.sep}", "").replace(str(root), "the store")
    return _ABSOLUTE.sub("…", text)
