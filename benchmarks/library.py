"""memfold's Python API, for measurements taken inside the benchmark's own process."""

import json
import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import memfold
from benchmarks.tools import MemfoldInProject


@contextmanager
def opened(store: Path, home: Path, *, model: bool = False, **options: Any) -> Iterator[memfold.Memory]:
    """The home is set for the whole process, so stores that are open together must share one.

    Without `model`, memfold does not find the models that the user has downloaded.
    """
    variables = {"MEMFOLD_HOME": str(home)} | ({} if model else {"HF_HUB_CACHE": str(home / "no-models")})
    with mock.patch.dict(os.environ, variables), memfold.open(store, **options) as memory:
        yield memory


@contextmanager
def give_the_model(home: Path) -> Iterator[None]:
    """Name the default model's folder in a home's settings, for processes that have none of the user's caches."""
    from memfold.search.meaning import model, presence

    model.load(presence.EMBEDDER)
    settings = home / "config" / "config.toml"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(f"model = {json.dumps(str(presence.folder_of(presence.EMBEDDER)))}\n", encoding="utf-8")
    try:
        yield
    finally:
        settings.unlink()


@contextmanager
def opened_in_project(tool: MemfoldInProject) -> Iterator[memfold.Memory]:
    """The folder and the variables are set for the whole process. None is left that names the user's own logs."""
    with mock.patch.dict(os.environ, tool.variables(), clear=True), chdir(tool.folder), memfold.open() as memory:
        yield memory
