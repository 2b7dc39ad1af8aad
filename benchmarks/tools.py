"""The programs that are measured: memfold's console script and its peers, each with a home in the work folder."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import BenchmarkError, Cost, run

_KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH")
_BASIC_MEMORY_OFFLINE = {
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_FORCE_LOCAL": "true",
    "BASIC_MEMORY_LOGFIRE_ENABLED": "false",
    "BASIC_MEMORY_NO_PROMOS": "1",  # its analytics too
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
}


class Launch(NamedTuple):
    """How a program's MCP server is started."""

    command: list[str]
    environment: dict[str, str]


def _environment(home: Path, **variables: Path) -> dict[str, str]:
    """Nothing of the user's own is in reach: no stores, configuration or caches."""
    home.mkdir(parents=True, exist_ok=True)
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    return kept | {name: str(path) for name, path in {"HOME": home, **variables}.items()}


@cache
def version_of(program: Path | str) -> str | None:
    """None if the program does not run."""
    try:
        with tempfile.TemporaryDirectory() as home:
            done = subprocess.run([program, "--version"], env=_environment(Path(home)), capture_output=True, text=True)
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

    def server(self) -> Launch:
        command = [str(memfold_script()), "mcp", "--store", str(self.store)]
        return Launch(command, _environment(self.home, MEMFOLD_HOME=self.home))


@dataclass(frozen=True)
class MemfoldInProject:
    """memfold in a project's folder, with no store named. `user_home` has the harnesses' files, and `home` its own."""

    home: Path
    user_home: Path
    folder: Path

    def run(self, *arguments: str, expect: str = "", sent: str = "") -> Cost:
        return run([memfold_script(), *arguments], self.variables(), expect=expect, folder=self.folder, sent=sent)

    def python(self, code: str, *, expect: str = "") -> Cost:
        return run([sys.executable, "-c", code], self.variables(), expect=expect, folder=self.folder)

    def variables(self) -> dict[str, str]:
        return _environment(self.user_home, MEMFOLD_HOME=self.home)


@dataclass(frozen=True)
class Git:
    home: Path

    def run(self, folder: Path, *commands: str) -> Cost:
        """Time these git commands, run one after another from one shell."""
        environment = _environment(self.home)
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Benchmark\nemail = benchmark@example.org\n[gc]\nauto = 0\n"
        )
        script = " && ".join([f"cd {shlex.quote(str(folder))}", *(f"git {each}" for each in commands)])
        return run([shutil.which("sh") or "sh", "-c", script], environment)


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

    def server(self) -> Launch:
        return Launch([str(self.program), "mcp"], self._variables())

    def _run(self, *arguments: str, expect: str, workers: bool = False) -> Cost:
        return run([self.program, *arguments], self._variables(), expect=expect, workers=workers)

    def _variables(self) -> dict[str, str]:
        return _environment(self.home, XDG_CACHE_HOME=self.home / "cache", XDG_CONFIG_HOME=self.home / "config")


@dataclass(frozen=True)
class BasicMemory:
    """Keyword only, and offline. It rewrites the headers of what it indexes, so `store` must be a copy."""

    program: Path
    home: Path
    store: Path

    def index(self) -> None:
        # On a busy machine its parallel writers find the database locked, and leave notes out.
        serial = {f"BASIC_MEMORY_INDEX_{step}_MAX_CONCURRENT": "1" for step in ("ENTITY", "METADATA_UPDATE")}
        run([self.program, "reindex", "--search"], self._variables() | serial)
        with closing(sqlite3.connect(self.home / ".basic-memory" / "memory.db")) as database:
            [(indexed,)] = database.execute("SELECT count(*) FROM search_index WHERE type = 'entity'")
        if indexed < (notes := len(list(self.store.rglob("*.md")))):
            raise BenchmarkError(f"basic-memory indexed {indexed:,} of {notes:,} notes.")

    def server(self) -> Launch:
        return Launch([str(self.program), "mcp"], self._variables())

    def _variables(self) -> dict[str, str]:
        environment = _environment(self.home, BASIC_MEMORY_HOME=self.store, PYTHONPATH=self.home)
        # No setting turns its embeddings off, but it does without them where sqlite-vec cannot be imported.
        (self.home / "sqlite_vec.py").write_text("raise ImportError\n")
        return environment | _BASIC_MEMORY_OFFLINE
