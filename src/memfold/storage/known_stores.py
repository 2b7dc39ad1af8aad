"""The stores that this user has opened, which `recall --all` searches.

Each is one small file, so that processes register stores without a lock.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from memfold.notices import warn
from memfold.storage.homes import home, key_of, private_folder

FORMAT = 1


def register(root: Path) -> None:
    """Raises `OSError` where the home is read-only."""
    record = private_folder("config", "stores") / f"{key_of(root)}.json"
    if not record.exists():
        draft = record.with_suffix(f".{os.urandom(4).hex()}")
        draft.write_text(json.dumps({"version": FORMAT, "path": str(root)}), encoding="utf-8")
        draft.replace(record)


def unregister(root: Path) -> bool:
    with suppress(FileNotFoundError):
        (home("config") / "stores" / f"{key_of(root)}.json").unlink()
        return True
    return False


def registered() -> list[Path]:
    roots = []
    folder = home("config") / "stores"
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        try:
            if name.endswith(".json"):
                with open(f"{folder}/{name}", "rb", 0) as record:
                    roots.append(os.fspath(json.loads(record.readall())["path"]))
        except (OSError, ValueError, KeyError, TypeError):
            warn("bad-settings", f"{folder / name} names no store and was skipped. Delete it.")
    return [Path(root) for root in sorted(roots)]
