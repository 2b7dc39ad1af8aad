"""The programs that are measured: memfold's console script and its peers, each with a home in the work folder."""

import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.timing import BenchmarkError, Cost, run

_KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH")


def _environment(home: Path, **variables: Path) -> dict[str, str]:
    """Nothing of the user's own is in reach: no stores, configuration or caches."""
    home.mkdir(parents=True, exist_ok=True)
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    return kept | {name: str(path) for name, path in {"HOME": home, **variables}.items()}


def version_of(program: Path | str) -> str | None:
    """None if the program does not run."""
    try:
        done = subprocess.run([program, "--version"], capture_output=True, text=True)
    except OSError:
        return None
    found = re.search(r"\d+(\.\w+)+", done.stdout)
    return found[0] if found and done.returncode == 0 else None


@cache
def memfold_script() -> Path:
    script = Path(sysconfig.get_path("scripts"), "memfold")
    if not script.exists():
        raise BenchmarkError("memfold is not installed for this Python. Run `pip install --editable .` first.")
    return script


@cache
def has_command(name: str) -> bool:
    return subprocess.run([memfold_script(), name, "--help"], capture_output=True).returncode == 0


@dataclass(frozen=True)
class Memfold:
    """With no `store`, commands are given no --store."""

    home: Path
    store: Path | None

    def run(self, *arguments: str, expect: str = "", statuses: Collection[int] = (0,), workers: bool = False) -> Cost:
        command = [str(memfold_script()), *arguments, *(["--store", str(self.store)] if self.store else [])]
        environment = _environment(self.home, MEMFOLD_HOME=self.home)
        return run(command, environment, expect=expect, statuses=statuses, workers=workers)

    def recall(self, question: str, *options: str) -> Cost:
        return self.run("recall", question, "--json", *options, expect='"snippet"')

    def first_index(self) -> Cost:
        shutil.rmtree(self.home, ignore_errors=True)
        return self.run("recall", "project", "--json", expect='"snippet"', workers=True)


@dataclass(frozen=True)
class Ripgrep:
    program: Path
    home: Path

    def search(self, word: str, store: Path) -> Cost:
        return run([self.program, "-il", word, store], _environment(self.home), expect=".md")


@dataclass(frozen=True)
class Qmd:
    """Keyword search only, which needs no model."""

    program: Path
    home: Path
    store: Path

    def first_index(self) -> Cost:
        shutil.rmtree(self.home, ignore_errors=True)
        return self._run("collection", "add", str(self.store), "--name", "notes", expect="Indexed", workers=True)

    def search(self, keywords: str) -> Cost:
        return self._run("search", keywords, "-n", "10", "--json", expect='"snippet"')

    def _run(self, *arguments: str, expect: str, workers: bool = False) -> Cost:
        environment = _environment(self.home, XDG_CACHE_HOME=self.home / "cache", XDG_CONFIG_HOME=self.home / "config")
        return run([self.program, *arguments], environment, expect=expect, workers=workers)
