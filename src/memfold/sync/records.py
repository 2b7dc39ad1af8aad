"""Reading and writing the JSON files that sync keeps on this machine."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from memfold.errors import MemfoldError
from memfold.storage import disk

FORMAT = 1
Record = TypeVar("Record")


def load(file: Path, parse: Callable[[dict[str, Any]], Record], advice: str) -> Record | None:
    """Return what `parse` makes of a file's fields, or None if the file does not exist."""
    try:
        fields = json.loads(file.read_bytes())
        if fields.pop("version") != FORMAT:
            raise MemfoldError("bad-config", f"{file} is from a later memfold. Upgrade memfold to use it.")
        return parse(fields)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError, AttributeError):
        raise MemfoldError("bad-config", f"{file} is damaged. {advice}") from None


def save(file: Path, fields: Mapping[str, Any]) -> None:
    """Replace a file, whole or not at all. Only its owner can read it. The caller holds the remote's lock."""
    draft = file.with_suffix(".new")
    draft.unlink(missing_ok=True)
    disk.write_durably(draft, json.dumps({"version": FORMAT, **fields}, default=vars).encode(), 0o600)
    disk.retry_while_busy(lambda: draft.replace(file), file)
    disk.sync_folder(file.parent)
