"""The command lines that harnesses use to start memfold: building them, quoting them and recognising them.

The store and layout that an installation always uses are its pins. They are written as flags in each command.
"""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.harnesses.program import AS_MODULE, ON_PATH, Launcher, is_memfold
from memfold.storage.settings import real_path

PIN_FLAGS = ("--store", "--project-store", "--layout")
# Server flags whose values may be this machine's paths, or contain a password.
LOCAL_FLAGS = ("--cwd", "--index-url")
HOOK_FLAGS = ("--harness", *PIN_FLAGS)
# Makes a line exit with status 0 in bash and in PowerShell, even if memfold is not installed.
IGNORE_FAILURE = " ; exit 0"


_PLAIN = re.compile(r"[\w:/.-]+")
# These are special inside double quotes in at least one of bash, cmd and PowerShell.
_SPECIAL = re.compile('[$`%"\u201c-\u201e]')
# PowerShell treats curly quotes as straight ones.
_QUOTE = "['\u2018-\u201b]"
_POWERSHELL_WORD = re.compile(rf"""'((?:{_QUOTE}{{2}}|[^'])*)'(?!\S)|"([^"]*)"(?!\S)|(\S+)""")

_CHOOSE_STORE = "Name the store with --store, or pass --unpin to let each session find its own."


def portable_line(words: Sequence[str]) -> str | None:
    """Return a line that means the same in every shell on this system. On Windows there may be none."""
    if sys.platform != "win32":
        return shlex.join(words)
    words = _with_slashes(words)
    # PowerShell runs a quoted program only after `&`, which bash and cmd reject.
    if not _PLAIN.fullmatch(words[0]) or any(map(_SPECIAL.search, words)):
        return None
    return " ".join(word if _PLAIN.fullmatch(word) else f'"{word}"' for word in words)


def powershell_line(words: Sequence[str]) -> str:
    def quoted(word: str) -> str:
        return word if _PLAIN.fullmatch(word) else "'" + re.sub(_QUOTE, r"\g<0>\g<0>", word) + "'"

    return " ".join(["&", *map(quoted, _with_slashes(words))])


def _split_line(line: str) -> list[str]:
    """Split a POSIX or PowerShell line into words. Raise `ValueError` if a quote is not closed."""
    if not line.startswith("& "):
        return shlex.split(line)
    found = _POWERSHELL_WORD.findall(line[2:])
    return [re.sub(rf"({_QUOTE})\1", r"\1", single) or double or bare for single, double, bare in found]


def _with_slashes(words: Sequence[str]) -> list[str]:
    return [word.replace("\\", "/") for word in words]


class Command(NamedTuple):
    launcher: Launcher
    arguments: tuple[str, ...]

    @property
    def words(self) -> list[str]:
        return [*self.launcher, *self.arguments]

    def option(self, flag: str) -> str | None:
        joined = (word.removeprefix(f"{flag}=") for word in self.arguments if word.startswith(f"{flag}="))
        return dict(zip(self.arguments, self.arguments[1:], strict=False)).get(flag) or next(joined, None)

    def without(self, *flags: str) -> list[str]:
        """Return the arguments without these flags and their values."""
        pairs = zip(("", *self.arguments), self.arguments, strict=False)
        return [word for previous, word in pairs if previous not in flags and word.partition("=")[0] not in flags]


class Launch(NamedTuple):
    """How a harness should start memfold. `pins` are the flags for the store and layout, if any are pinned."""

    launcher: Launcher
    pins: tuple[str, ...] = ()
    # Whether these are a project's entries that contain this machine's paths, and so must stay out of git.
    is_personal: bool = False
    # The user's own flags on the server, such as --read-only, which go with it if it moves to another file.
    server_flags: tuple[str, ...] = ()
    # Whether to remove the variables that chose the store at an earlier install.
    unpins: bool = False

    def command(self, *arguments: str) -> Command:
        return Command(self.launcher, (*arguments, *self.pins))


def parse_command(words: Sequence[object], subcommand: str) -> Command | None:
    """Return the command if these words run this subcommand of any copy of memfold, else None."""
    texts = tuple(word for word in words if isinstance(word, str))
    if len(texts) == len(words) and subcommand in texts[1:]:
        at = texts.index(subcommand, 1)
        if texts[1:at] in (AS_MODULE, AS_MODULE[1:]) or (at == 1 and is_memfold(texts[0])):
            return Command(texts[:at], texts[at:])
    return None


def parse_hook(hook: Mapping[str, object]) -> Command | None:
    """Return the command if this entry runs only a memfold hook. A line that does more belongs to the user."""
    line, arguments = hook.get("command"), hook.get("args")
    if not isinstance(line, str):
        return None
    try:
        words = [line, *arguments] if isinstance(arguments, list) else _split_line(line.removesuffix(IGNORE_FAILURE))
    except ValueError:
        return None
    command = parse_command(words, "hook")
    return command if command and len(command.without(*HOOK_FLAGS)) == 2 else None


class Pins(NamedTuple):
    store: Path | None = None
    layout: str | None = None
    # Whether `store` is a path in whichever project a session runs in. Only a hand-written user entry has that.
    is_per_project: bool = False

    def is_personal(self, project: Path | None) -> bool:
        """Whether a project's entries must name a folder that only this machine has."""
        return bool(project and self.store and not self.store.is_relative_to(project))

    def flags(self, project: Path | None) -> tuple[str, ...]:
        layout = ("--layout", self.layout) if self.layout else ()
        if not self.store:
            return layout
        if self.is_per_project:
            return ("--project-store", f"./{self.store.as_posix()}", *layout)
        if project and not self.is_personal(project):
            return ("--project-store", f"./{self.store.relative_to(project).as_posix()}", *layout)
        return ("--store", str(self.store), *layout)


def pins_of(command: Command, project: Path | None) -> Pins:
    written = command.option("--project-store") or command.option("--store")
    store = Path(os.path.expanduser(written)) if written else None
    if project and store:
        store = real_path(project / store)
    is_per_project = bool(store and not store.is_absolute() and command.option("--project-store"))
    return Pins(store, command.option("--layout"), is_per_project)


def choose_pins(named: Pins, installed: Sequence[Command], project: Path | None) -> Pins:
    """Return the pins that the user named now, with any others taken from the installed entries."""
    earlier = [pins_of(command, project) for command in installed]
    stores = list(dict.fromkeys(pins.store for pins in earlier if pins.store))
    if not named.store and len(stores) > 1:
        raise MemfoldError(
            "bad-config", f"the installed entries name both {stores[0]} and {stores[1]}. {_CHOOSE_STORE}"
        )
    if not named.store and stores and "${" in str(stores[0]) and not stores[0].is_dir():
        raise MemfoldError(
            "bad-config", f"the hooks cannot expand the variable in the store {stores[0]}. {_CHOOSE_STORE}"
        )
    store = named.store or next(iter(stores), None)
    # A pinned layout applies only to the store that it was pinned with.
    layouts = (pins.layout for pins in earlier if pins.store == store and pins.layout)
    is_per_project = any(pins.is_per_project for pins in earlier if pins.store == store)
    return Pins(store, named.layout or next(layouts, None), is_per_project)


def launch_for(
    launcher: Launcher, pins: Pins, installed: Sequence[Command], project: Path | None, *, unpin: bool = False
) -> Launch:
    is_shared = project and not pins.is_personal(project)
    servers = (command for command in installed if command.arguments[:1] == ("mcp",))
    user_flags = next((command.without(*PIN_FLAGS, *LOCAL_FLAGS)[1:] for command in servers), [])
    return Launch(
        ON_PATH if is_shared else launcher,
        pins.flags(project),
        pins.is_personal(project),
        tuple(user_flags),
        unpin,
    )
