"""Run a client's commands on the stores that a server has open."""

import json
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memfold.commands.requests import parameters_of
from memfold.commands.undo import undo
from memfold.errors import MemfoldError, UsageError
from memfold.server.access import Client, refuse_outside_paths
from memfold.server.local_paths import hide_in_message, hide_in_result, store_key
from memfold.server.public_copy import PublicCopy
from memfold.store import discovery
from memfold.store.command import Command
from memfold.store.session import Call, Caller, Session
from memfold.store.store import Store


class Backend:
    def __init__(self, session: Session, *, is_hosted: bool) -> None:
        if is_hosted:
            session.confine()  # or `capture` could create a second store in the checkout
        self.session, self.store = session, session.stores.main
        self._caller = Caller(is_remote=True, is_hosted=is_hosted, is_confined=True)
        self._other_sessions: dict[str, Session] = {}
        self._lock = threading.Lock()
        self._public_copy = PublicCopy(session)

    def run(
        self,
        client: Client,
        command: Command[..., object],
        request: Mapping[str, Any],
        store_name: str | None = None,
        **files: Path,
    ) -> dict[str, Any]:
        """Run a command and return its result as JSON. Neither a result nor an error shows this machine's paths.

        Only a local client may name a store. `files` are arguments that the server itself supplies.
        """
        refuse_outside_paths(request)
        if "peek" in parameters_of(command) and (client.is_local or not client.has_scope("write")):
            request = {**request, "peek": True}  # counting the read as a recall would be a write
        session = self._session_for(store_name) if store_name and client.is_local else self.session
        try:
            with session.turn() if client.has_scope("read") else self._public_copy.open() as copy:
                session = copy or session
                # `view` in a project gives its user what a command there does: every scope, and the conversations.
                is_own_project = client.is_local and not session.names_a_store
                call = Call(session, self._caller._replace(is_remote=not is_own_project))
                if command is undo and not (client.is_local or client.has_scope("admin")):
                    _check_undo_scope(client, call, request)
                result = command(call, **request, **files)
        except MemfoldError as error:
            raise type(error)(error.code, hide_in_message(error.message, session.stores.main.root)) from None
        except RecursionError:
            raise UsageError("bad-usage", "an argument is nested too deeply. Flatten it.") from None
        fields: dict[str, Any] = hide_in_result(json.loads(json.dumps(result, default=vars)), call.store.root)
        return fields

    def discard_public_copy(self) -> None:
        self._public_copy.discard()

    def stores(self, client: Client) -> list[dict[str, Any]]:
        """List the served store and, for a local client, the user's other stores after it."""
        own = self.store.location
        others = discovery.all_stores() if client.is_local else []
        locations = {each.root: each for each in (own, *others)} | {own.root: own}
        return [
            {
                "name": store_key(root),
                "label": _label_of(root) if client.has_scope("read") else "public",
                "layout": each.layout.name,
            }
            for root, each in locations.items()
        ]

    def _session_for(self, name: str) -> Session:
        if name == store_key(self.store.root):
            return self.session
        with self._lock:
            if name not in self._other_sessions:
                location = next((each for each in discovery.all_stores() if store_key(each.root) == name), None)
                if not location:
                    raise MemfoldError("not-found", "there is no such store. `memfold stores` lists them.")
                self._other_sessions[name] = Session.of(Store(location))
            return self._other_sessions[name]

    def close(self) -> None:
        for session in self._other_sessions.values():
            session.close()
        self._public_copy.discard()


def _check_undo_scope(client: Client, call: Call, request: Mapping[str, Any]) -> None:
    """Require `admin` to undo a change outside the store, such as one that `sync-docs` made in the repository."""
    store = call.store
    changed = map(Path, undo(call, request.get("change"), dry_run=True).changed)
    if not all(any(map(path.is_relative_to, (store.root, *store.areas))) for path in changed):
        client.require_scope("admin", "undoing a change to files outside the store")


def _label_of(root: Path) -> str:
    """Return a store's display name. Where the layout fixes the folder's name, the parent's name says more."""
    return root.parent.name.lstrip("-") if root.name in ("memory", "agent") else root.name
