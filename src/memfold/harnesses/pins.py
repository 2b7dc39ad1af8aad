"""The store and layout that an installation is tied to, and the way that its entries name them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.harnesses.launch import ON_PATH, PIN_FLAGS, Command, Launch, this_launcher
from memfold.storage.settings import real_path

_CHOOSE = "Name the store with --store, or pass --unpin to let each session find its own."


class Pins(NamedTuple):
    store: Path | None = None
    layout: str | None = None

    def is_personal(self, project: Path | None) -> bool:
        """Whether a project's entries must name a folder that only this machine has."""
        return bool(project and self.store and not self.store.is_relative_to(project))

    def flags(self, project: Path | None) -> tuple[str, ...]:
        layout = ("--layout", self.layout) if self.layout else ()
        if not self.store:
            return layout
        if project and not self.is_personal(project):
            return ("--project-store", f"./{self.store.relative_to(project).as_posix()}", *layout)
        return ("--store", str(self.store), *layout)


def pins_in(command: Command, project: Path | None) -> Pins:
    written = command.option("--project-store") or command.option("--store")
    store = Path(os.path.expanduser(written)) if written else None
    return Pins(real_path(project / store) if project and store else store, command.option("--layout"))


def chosen(named: Pins, installed: Sequence[Command], project: Path | None) -> Pins:
    """Return what the user named now, completed by what the installed entries name."""
    earlier = [pins_in(command, project) for command in installed]
    stores = list(dict.fromkeys(pins.store for pins in earlier if pins.store))
    if not named.store and len(stores) > 1:
        raise MemfoldError("bad-config", f"the installed entries name both {stores[0]} and {stores[1]}. {_CHOOSE}")
    if not named.store and stores and "${" in str(stores[0]) and not stores[0].is_dir():
        raise MemfoldError("bad-config", f"the hooks cannot expand the variable in the store {stores[0]}. {_CHOOSE}")
    store = named.store or next(iter(stores), None)
    # A layout was chosen for its store, and does not pass to another.
    layouts = (pins.layout for pins in earlier if pins.store == store and pins.layout)
    return Pins(store, named.layout or next(layouts, None))


def launch_for(pins: Pins, installed: Sequence[Command], project: Path | None, *, unpin: bool) -> Launch:
    is_shared = project and not pins.is_personal(project)
    servers = (command for command in installed if command.arguments[:1] == ("mcp",))
    limits = next((command.without(*PIN_FLAGS, "--cwd", "--index-url")[1:] for command in servers), [])
    return Launch(
        ON_PATH if is_shared else this_launcher(), pins.flags(project), pins.is_personal(project), tuple(limits), unpin
    )
