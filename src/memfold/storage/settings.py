"""Read the two configuration files: a store's `.memfold.toml`, and the user's `config.toml`.

A store's file may come from a cloned folder, so it cannot name anything outside the store. Every setting that gives
memfold more access is in the user's file.
"""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.names import fold_case
from memfold.notices import warn
from memfold.storage.homes import home

STORE_FILE = ".memfold.toml"
# Either file may state its `version`. The default is 1.
FORMAT = 1


class StoreSettings(NamedTuple):
    layout: str | None = None
    ignore: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    dismiss: tuple[str, ...] = ()
    # True downloads the model if it is missing, and False keeps this store from being searched by meaning.
    semantic: bool | None = None
    # Declares that the folder is the user's own, although it looks like an employer's synced folder.
    personal: bool = False
    options: Mapping[str, Any] = {}


class UserSettings(NamedTuple):
    history_days: int = 90
    history_changes: int = 1000
    # Whether a model that is present is used without `--semantic`.
    semantic: bool = True
    model: str | None = None
    rerank_model: str | None = None
    # Whether the harnesses' logs of past conversations may be read.
    conversations: bool = True
    # For each store's path, the outside folders that its symlinks may point into.
    allow: Mapping[str, Any] = {}
    # The addresses of the issue trackers that API tokens may be sent to.
    sources: Mapping[str, Any] = {}

    def allowed_folders(self, root: Path) -> tuple[Path, ...]:
        return tuple(
            real_path(folder)
            for store, folders in self.allow.items()
            if real_path(store) == root
            for folder in map(str, folders if isinstance(folders, list) else [folders])
        )


def real_path(path: str | os.PathLike[str]) -> Path:
    """Return the canonical form of a path: absolute, without symlinks, and in the letter case that is on disk."""
    return Path(_with_case_on_disk(os.path.realpath(os.path.expanduser(path))))


def _with_case_on_disk(path: str) -> str:
    """Correct a path's letter case. A case-sensitive disk costs one `stat`, and on Windows `realpath` has done it."""
    parent, name = os.path.split(path)
    if not name or sys.platform == "win32":
        return path
    if name.swapcase() == name or not os.path.lexists(path):
        return os.path.join(_with_case_on_disk(parent), name)
    with suppress(OSError):
        if os.path.samestat(os.lstat(os.path.join(parent, name.swapcase())), os.lstat(path)):
            stored = next((each for each in os.listdir(parent) if fold_case(each) == fold_case(name)), name)
            return os.path.join(_with_case_on_disk(parent), stored)
    return path


def store_settings(folder: Path) -> StoreSettings:
    if not os.path.isfile(f"{folder}/{STORE_FILE}"):  # a fast path, since `--all` may check hundreds of stores
        return StoreSettings()
    return StoreSettings(**_read(folder / STORE_FILE, StoreSettings(semantic=False)._asdict()))


def user_settings() -> UserSettings:
    settings = UserSettings(**_read(home("config") / "config.toml", UserSettings()._asdict()))
    # A line that is added at the end of the file falls inside its last table.
    tables = (settings.allow, settings.sources)
    turned_off: dict[str, Any] = {
        key: False for key in ("conversations", "semantic") if any(table.get(key) is False for table in tables)
    }
    return settings._replace(**turned_off)


def _read(file: Path, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings in a file. Each must have the type of its default."""
    if not os.path.isfile(file):
        return {}
    import tomllib

    try:
        written = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise MemfoldError("bad-config", f"{file} cannot be read: {error}. Correct it or remove it.") from None
    if _validated(file, "version", written.pop("version", 1), FORMAT) > FORMAT:
        raise MemfoldError("bad-config", f"{file} is from a later memfold. Upgrade memfold to use it.")
    values = {}
    for key, value in written.items():
        if key in defaults:
            values[key] = _validated(file, key, value, defaults[key])
        else:
            warn(
                "bad-settings",
                f"{file}: `{key}` is not a setting and was ignored. The settings are {', '.join(defaults)}.",
            )
    return values


def _validated(file: Path, key: str, value: Any, default: Any) -> Any:
    if isinstance(default, tuple):
        value = tuple(value) if isinstance(value, list) else (value,)
        is_valid, expected = all(isinstance(item, str) for item in value), "a list of strings"
    else:
        kind = str if default is None else type(default)
        is_valid = type(value) is kind and not (isinstance(value, int) and value < 0)
        expected = {str: "a string", int: "a whole number", bool: "true or false", dict: "a table"}[kind]
    if not is_valid:
        raise MemfoldError("bad-config", f"{file}: `{key}` must be {expected}. Correct it or remove it.")
    return value
