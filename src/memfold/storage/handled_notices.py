"""Remember which of a store's purge notices this home has already applied."""

from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from memfold.storage import homes
from memfold.storage.lock import locked

_PATIENCE = 3600  # the holder may be waiting for a catalog's lock


class HandledNotices:
    """A list of names, kept under `key`. Losing it costs only the work of applying the notices again."""

    def __init__(self, key: str) -> None:
        try:
            folder = homes.private_folder("state", "purge-notices")
        except OSError:
            folder = homes.catalogs_folder()
        self._file: Path = folder / f"{key}.handled"

    def names(self) -> set[str]:
        with suppress(FileNotFoundError):
            return set(self._file.read_text(encoding="ascii", errors="replace").split())
        return set()

    def lock(self) -> AbstractContextManager[None]:
        return locked(self._file.with_suffix(".handling"), _PATIENCE)

    def save(self, names: Collection[str]) -> None:
        draft = self._file.with_suffix(".draft")
        with suppress(OSError):
            draft.write_text("\n".join(sorted(names)), encoding="ascii")
            draft.replace(self._file)
