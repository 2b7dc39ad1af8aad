"""Receipts record what install changed, so that uninstall can restore each file byte for byte.

Without a receipt, uninstall still removes memfold's entries.
"""

import json
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from memfold.notices import warn
from memfold.storage import homes
from memfold.storage.patch import Hunk, hunks_between, revert

RECEIPTS_FOLDER = "installs"
FORMAT = 1


class Receipt(NamedTuple):
    """Holds only the lines that changed, since a copy of the file could contain API keys."""

    digest: str
    existed: bool
    hunks: list[Hunk]
    # Containers that were empty before, and so are kept when memfold's entry is removed.
    empty: list[list[str]]

    @classmethod
    def of(cls, before: bytes | None, after: bytes, empty: list[list[str]]) -> "Receipt":
        hunks = [] if before is None else hunks_between(before, after)
        return cls(sha256(after).hexdigest(), before is not None, hunks, empty)

    def matches(self, content: bytes | None) -> bool:
        """Whether the file is as install left it."""
        return content is not None and sha256(content).hexdigest() == self.digest

    def before(self, content: bytes | None) -> bytes | None:
        return revert(content, self.hunks) if self.existed else None


class Receipts:
    """`files` has the receipts by resolved path. `folders` are the folders that install created.

    `cwds` has the `--cwd` that install chose for the server in a file, to tell it from one that the user sets.
    """

    def __init__(self) -> None:
        self.path = homes.home("state") / RECEIPTS_FOLDER / "receipts.json"
        self.files: dict[Path, Receipt] = {}
        self.folders: set[Path] = set()
        self.cwds: dict[Path, str] = {}
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["version"] > FORMAT:
                raise ValueError(saved["version"])
            self.folders = set(map(Path, saved["folders"]))
            self.cwds = {Path(path): cwd for path, cwd in saved.get("cwds", {}).items()}
            for path, (digest, existed, hunks, empty) in saved["files"].items():
                self.files[Path(path)] = Receipt(digest, existed, [Hunk(*hunk) for hunk in hunks], empty)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            warn(
                "no-receipt",
                f"{self.path} cannot be read, so uninstall may not restore the spacing around memfold's entries.",
            )

    @property
    def content(self) -> bytes | None:
        files = {str(path): receipt for path, receipt in self.files.items()}
        cwds = {str(path): cwd for path, cwd in self.cwds.items() if path in self.files}
        saved = {"version": FORMAT, "files": files, "folders": sorted(map(str, self.folders)), "cwds": cwds}
        return json.dumps(saved).encode() if files else None
