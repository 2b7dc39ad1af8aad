"""memfold's Python API, for measurements taken inside the benchmark's own process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import memfold


@contextmanager
def opened(store: Path, home: Path, **options: Any) -> Iterator[memfold.Memory]:
    """The home is set for the whole process, so stores that are open together must share one."""
    with mock.patch.dict(os.environ, MEMFOLD_HOME=str(home)), memfold.open(store, **options) as memory:
        yield memory
