"""Run a client's commands on the stores that this process has open."""

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from memfold.commands.requests import parameters_of
from memfold.commands.undo import undo
from memfold.errors import MemfoldError, UsageError
from memfold.server.access import Client, refuse_outside_paths, undo_leaves_store
from memfold.server.local_paths import hide_in_message, hide_in_result, store_key
from memfold.server.public_copy import PublicCopy
from memfold.server.served import Served
from memfold.server.session_pool import SessionPool, Target
from memfold.server.wording import RouteRewording
from memfold.store import discovery
from memfold.store.command import Command
from memfold.store.session import Call, Caller, Session
from memfold.store.store import Store
from memfold.store.user_store import UserStore

# Each has three files open, and macOS allows a process 256 by default.
_MAX_OPEN_USERS = 48


class Job(NamedTuple):
    """One command for one client. Only a local client may name a store. `files` are arguments of the server's own."""

    client: Client
    command: Command[..., object]
    request: Mapping[str, Any]
    store_name: str | None = None
    files: Mapping[str, Path] = {}
    # Turns the result's fields into the answer, in the process that ran the command.
    finish: Callable[[dict[str, Any]], Any] = dict

    @property
    def target(self) -> Target:
        return Target(self.client.user, self.store_name if self.client.is_local else None)

    @property
    def only_reads(self) -> bool:
        """An export writes only the file that is sent."""
        return self.command.only_reads(self.request) or "output" in self.files

    @property
    def catalog_to_delete(self) -> Target | None:
        if self.command.name == "users" and "erase" in self.request:
            return Target(self.request["erase"])
        return self.target if self.request.get("purge") or self.command.name == "reindex" else None


class Backend:
    """Threads may run jobs at the same time, each in a session of its own."""

    def __init__(self, served: Served, *, is_child: bool = False) -> None:
        """A child process watches no files, and keeps none open between commands."""
        self._served, self._is_child = served, is_child
        self.session = served.open()
        self.store = self.session.stores.main
        self.sessions = SessionPool(self._open, 1 if is_child else _MAX_OPEN_USERS)
        self._caller = Caller(is_remote=True, is_hosted=served.is_hosted, is_confined=True)
        self._public_copy = PublicCopy(self.session)

    def run(self, job: Job) -> Any:
        """Run a command and return its result. Neither a result nor an error shows this machine's paths."""
        client, command, request = job.client, job.command, job.request
        refuse_outside_paths(request)
        if "peek" in parameters_of(command) and (client.is_local or not client.has_scope("write")):
            request = {**request, "peek": True}  # counting the read as a recall would be a write
        root = self.store.root
        try:
            with self._turn(job) if client.has_scope("read") else self._public_copy.open() as session:
                root = session.stores.main.root
                # `view` in a project gives its user what a command there does: every scope, and the conversations.
                is_own_project = client.is_local and not session.names_a_store
                call = Call(session, self._caller._replace(is_remote=not is_own_project))
                needs_check = command is undo and not (client.is_local or client.has_scope("admin"))
                if needs_check and undo_leaves_store(call, request.get("change")):
                    client.require_scope("admin", "undoing a change to files outside the store")
                result = command(call, **request, **job.files)
        except MemfoldError as error:
            raise error.with_message(hide_in_message(error.message, root)) from None
        except RecursionError:
            raise UsageError("bad-usage", "an argument is nested too deeply. Flatten it.") from None
        return job.finish(hide_in_result(json.loads(json.dumps(result, default=vars)), root))

    @contextmanager
    def _turn(self, job: Job) -> Iterator[Session]:
        with self.sessions.borrow(job.target) as session:
            try:
                with session.turn():
                    if isinstance(store := session.stores.main, UserStore):
                        store.may_be_created = lambda: not (file := job.client.token_file) or os.path.exists(file)
                    yield session
            finally:
                if self._is_child:
                    session.close()

    def _open(self, target: Target) -> Session:
        if target.user is not None:
            return self.session.for_user(target.user)
        if target.store_name in (None, store_key(self.store.root)):
            return self._served.open(watch=not self._is_child)
        location = next((each for each in self._other_stores() if store_key(each.root) == target.store_name), None)
        if not location:
            raise MemfoldError("not-found", "there is no such store. `memfold stores` lists them.")
        return Session.of(Store(location))

    def _other_stores(self) -> list[discovery.Location]:
        return [] if self.store.location.belongs_to_a_user else discovery.all_stores()

    def location_for(self, client: Client) -> discovery.Location:
        try:
            return self.store.location if client.user is None else self.session.users.location_of(client.user)
        except MemfoldError as error:
            raise error.with_message(hide_in_message(error.message, self.store.root)) from None

    def stores(self, client: Client) -> list[dict[str, Any]]:
        """List the client's store and, for a local client, the user's other stores after it."""
        own = self.location_for(client)
        others = self._other_stores() if client.is_local else []
        locations = {each.root: each for each in (own, *others)} | {own.root: own}
        return [
            {
                "name": store_key(root),
                "label": _label_of(each) if client.has_scope("read") else "public",
                "layout": each.layout.name,
            }
            for root, each in locations.items()
        ]

    def close_erased_users(self) -> None:
        """Close the files of users whom another process has erased, so that the disk lets go of them."""
        self.sessions.discard(lambda target: bool(target.user) and not self.session.users.has(str(target.user)))

    def close(self) -> None:
        self.sessions.discard(lambda target: True)
        self._public_copy.discard()
        self.session.close()


def as_response_body(client: Client, command_name: str, result: dict[str, Any]) -> bytes:
    """Encode a result for the JSON API. The user of `view` has a command line, so their messages stay as written."""
    reworded = result if client.is_local else RouteRewording(client).result(result, command_name)
    text = json.dumps(reworded, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")  # a lone surrogate in a user's id becomes JSON's own escape


def log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("memfold.server").setLevel(logging.INFO)


def _label_of(location: discovery.Location) -> str:
    """Return a store's display name. Where the layout fixes the folder's name, the parent's name says more."""
    root = location.root
    if location.belongs_to_a_user:
        return root.name.rpartition("-")[0]
    return root.parent.name.lstrip("-") if root.name in ("memory", "agent") else root.name
