"""The machine and the versions that a run's figures belong to."""

import os
import platform
import re
import sqlite3
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import memfold
from benchmarks.bench import Bench
from benchmarks.tools import version_of


def conditions(bench: Bench) -> dict[str, str]:
    found = {
        "date": str(datetime.now(UTC).date()),
        "hardware": _hardware(),
        "system": f"{platform.system()} {platform.machine()}",
        "memfold": memfold.__version__,
        "commit": _commit(),
        "Python": platform.python_version(),
        "tantivy": version("tantivy"),
        "SQLite": sqlite3.sqlite_version,
        "ripgrep": bench.ripgrep_program and version_of(bench.ripgrep_program),
        "qmd": bench.qmd_program and version_of(bench.qmd_program),
        "Node": bench.qmd_program and version_of("node"),
        "basic-memory": bench.basic_memory_program and version_of(bench.basic_memory_program),
        "MCP SDK": version("mcp"),
    }
    return {name: value for name, value in found.items() if isinstance(value, str)}


def _commit() -> str | None:
    """Return the commit of the measured source, with `-dirty` if it has changes, or None if it is not in git."""
    package = Path(memfold.__file__).parent

    def git(*words: str) -> str:
        return subprocess.check_output(["git", *words], cwd=package, stderr=subprocess.DEVNULL, text=True).strip()

    try:
        git("ls-files", "--error-unmatch", "__init__.py")  # an installed copy may lie inside some other repository
        return git("rev-parse", "--short", "HEAD") + ("-dirty" if git("status", "--porcelain", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return None


def _hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            processor = named[1]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return f"{processor}, {cores} cores, {memory / 2**30:.0f} GB of memory"
