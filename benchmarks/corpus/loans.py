"""Writing in a reused store, and leaving it as it was."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def borrowed(root: Path, notes: Iterable[Path] = ()) -> Iterator[None]:
    """Allow new notes, and changes to `notes` and to any index or log."""
    stamp = root.with_suffix(".complete")
    version = stamp.read_bytes()
    present = set(root.rglob("*.md"))
    listings = (file for file in present if file.name in ("index.md", "log.md"))
    originals = {file: file.read_bytes() for file in (*notes, *listings)}
    stamp.unlink()  # if this process is killed, the store is generated again
    try:
        yield
    finally:
        for file in set(root.rglob("*.md")) - present:
            file.unlink()
        for file, content in originals.items():
            if file.read_bytes() != content:
                file.write_bytes(content)
        stamp.write_bytes(version)
