"""The stores behind a server, and running a command in one on a caller's behalf."""

import json
import os
import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memfold.commands.requests import parameters_of
from memfold.commands.undo import undo
from memfold.errors import MemfoldError, UsageError
from memfold.server.access import Client, require_inside
from memfold.server.public import PublicCopy
from memfold.storage import homes
from memfold.store import discovery
from memfold.store.command import Command
from memfold.store.session import Call, Caller, Session
from memfold.store.store import Store

_PATHS = ("path", "changed", "attachment")
_PROSE = ("warnings", "message", "advice", "reason")
# What is quoted is a note's own text, and keeps its paths. It may hold quotation marks itself.
_QUOTED = re.compile("(“.*”)", re.DOTALL)
_ABSOLUTE = re.compile(r"(`[^`]*`)|(?<![^\s(])(?:/[^\s/,;:()`']+){2,}/?|\b[A-Za-z]:\\[^\s,;]+")


class Served:
    def __init__(self, session: Session, *, is_hosted: bool) -> None:
        session.confine()  # where the store is only a default, `capture` would make another in the checkout
        self.session, self.store = session, session.stores.main
        self._caller = Caller(is_remote=True, is_hosted=is_hosted)
        self._others: dict[str, Session] = {}
        self._turn = threading.Lock()
        self._public = PublicCopy(session)

    def run(
        self,
        client: Client,
        command: Command[..., object],
        request: Mapping[str, Any],
        store_name: str | None = None,
        **files: Path,
    ) -> dict[str, Any]:
        """The result as JSON, with no path of this machine in it or in a refusal.

        Only the viewer's user names a store. `files` are arguments that the server itself supplies.
        """
        require_inside(request)
        if "peek" in parameters_of(command) and (client.is_local or not client.has("write")):
            request = {**request, "peek": True}
        session = self._named(store_name) if store_name and client.is_local else self.session
        try:
            with session.turn() if client.has("read") else self._public.turn() as copy:
                session = copy or session
                call = Call(session, self._caller)
                if command is undo and not (client.is_local or client.has("admin")):
                    _require_within_memory(client, call, request)
                result = command(call, **request, **files)
        except MemfoldError as error:
            raise type(error)(error.code, _without_paths(error.message, session.stores.main.root)) from None
        except RecursionError:
            raise UsageError("bad-usage", "an argument is nested too deeply. Flatten it.") from None
        scrubbed: dict[str, Any] = _scrubbed(json.loads(json.dumps(result, default=vars)), "", call.store.root)
        return scrubbed

    def discard_public_copy(self) -> None:
        self._public.discard()

    def stores(self, client: Client) -> list[dict[str, Any]]:
        """The served store first. Only the viewer's user has others."""
        own = self.store.location
        others = discovery.all_stores() if client.is_local else []
        every = {each.root: each for each in (own, *others)} | {own.root: own}
        return [
            {
                "name": _name_of(root),
                "label": _label_of(root) if client.has("read") else "public",
                "layout": each.layout.name,
            }
            for root, each in every.items()
        ]

    def _named(self, name: str) -> Session:
        if name == _name_of(self.store.root):
            return self.session
        with self._turn:
            if name not in self._others:
                location = next((each for each in discovery.all_stores() if _name_of(each.root) == name), None)
                if not location:
                    raise MemfoldError("not-found", "there is no such store. `memfold stores` lists them.")
                self._others[name] = Session.of(Store(location._replace(way="named")))
            return self._others[name]

    def close(self) -> None:
        for session in self._others.values():
            session.close()
        self._public.discard()


def _require_within_memory(client: Client, call: Call, request: Mapping[str, Any]) -> None:
    """`sync-docs` writes in the repository, so taking it back is an admin's business too."""
    store = call.store
    changed = map(Path, undo(call, request.get("change"), dry_run=True).changed)
    is_within = all(any(map(path.is_relative_to, (store.root, *store.areas))) for path in changed)
    client.require(is_within, "`memfold undo` on files outside the store")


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
    pieces = _QUOTED.split(text)
    return "".join(piece if number % 2 else _unquoted_without_paths(piece, root) for number, piece in enumerate(pieces))


def _unquoted_without_paths(text: str, root: Path) -> str:
    text = re.sub(f"(?:the store )?{re.escape(str(root))}", "the store", text.replace(f"{root}{os.sep}", ""))
    return _ABSOLUTE.sub(lambda found: found[1] or "…", text)
