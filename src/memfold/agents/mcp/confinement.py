"""Keeping a server to the one store that it was started for."""

from collections.abc import Mapping
from typing import Any

from memfold.commands.requests import parameters_of
from memfold.errors import MemfoldError
from memfold.storage.settings import real_path
from memfold.store import discovery
from memfold.store.command import Command, Permission
from memfold.store.store import Store


def refuse_files_of_other_stores(store: Store, command: Command[..., object], request: Mapping[str, Any]) -> None:
    """An argument that names a file could otherwise copy another store's notes in, or write among them."""
    for name, parameter in parameters_of(command).items():
        if parameter.needs is Permission.FILES and name in request:
            file = real_path(request[name])
            roots = [store.root, *(each.root for each in discovery.all_stores())]
            nearest = max(filter(file.is_relative_to, roots), key=lambda root: len(root.parts), default=store.root)
            if nearest != store.root:
                message = f"this server is for one store, and `{name}` leads into another. Ask the user."
                raise MemfoldError("outside-store", message)
