"""memfold's Python API, for measurements taken inside the benchmark's own process."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import memfold
from benchmarks.tools import MemfoldInProject


@contextmanager
def opened(store: Path, home: Path, **options: Any) -> Iterator[memfold.Memory]:
    """The home is set for the whole process, so stores that are open together must share one."""
    with mock.patch.dict(os.environ, MEMFOLD_HOME=str(home)), memfold.open(store, **options) as memory:
        yield memory


@contextmanager
def opened_in_project(tool: MemfoldInProject) -> Iterator[memfold.Memory]:
    """The folder and the variables are set for the whole process. None is left that names the user's own logs."""
    with mock.patch.dict(os.environ, tool.variables(), clear=True), chdir(tool.folder), memfold.open() as memory:
        yield memory
