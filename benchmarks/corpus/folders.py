"""Generated stores on disk, written once and then reused."""

import shutil
from collections.abc import Callable, Iterable
from functools import cache
from hashlib import blake2b
from pathlib import Path

from benchmarks.corpus.layouts import LAYOUTS


def write_files(root: Path, files: Iterable[tuple[str, str]]) -> Path:
    made: set[Path] = set()
    for path, text in files:
        file = root / path
        if file.parent not in made:
            file.parent.mkdir(parents=True, exist_ok=True)
            made.add(file.parent)
        file.write_bytes(text.encode())
    return root


def corpus(parent: Path, size: int, layout: str = "plain", *, first: int = 0, seed: int = 0) -> Path:
    """A store of `size` notes under `parent`. It is reused, so write only in a copy, or put back what you change."""
    root = parent / f"{layout}-{size}{f'-from-{first}' if first else ''}{f'-seed-{seed}' if seed else ''}"
    return generated(
        root, lambda root: write_files(root, LAYOUTS[layout](range(first, first + size), seed)), "layouts.py"
    )


def generated(root: Path, write: Callable[[Path], object], *modules: str) -> Path:
    """Fill `root`, unless that was done since the modules of its generator last changed."""
    # Written last and kept outside the folder, so that an interrupted run or a changed generator starts again.
    stamp, version = root.with_suffix(".complete"), _generator_version(modules)
    if not (root.is_dir() and stamp.exists() and stamp.read_text() == version):
        stamp.unlink(missing_ok=True)
        shutil.rmtree(root, ignore_errors=True)
        write(root)
        stamp.write_text(version)
    return root


@cache
def _generator_version(modules: tuple[str, ...]) -> str:
    sources = (Path(__file__).with_name(name).read_bytes() for name in ("vocabulary.py", "notes.py", *modules))
    return blake2b(b"".join(sources), digest_size=8).hexdigest()
