"""The package in examples/cards-layout, as if it were installed."""

import os
import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import lay_out

from memfold.store.discovery import layouts

PACKAGE = Path(__file__).resolve().parents[1] / "examples" / "cards-layout"
_POINTS = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]["entry-points"]["memfold.layouts"]
[(EXAMPLE, _TARGET)] = _POINTS.items()


@contextmanager
def plugged_in():
    """For this process, and for those that it starts."""
    with tempfile.TemporaryDirectory() as site, pytest.MonkeyPatch.context() as patch:
        lay_out(Path(site), {"example-0.dist-info/entry_points.txt": f"[memfold.layouts]\n{EXAMPLE} = {_TARGET}\n"})
        for folder in (site, str(PACKAGE)):
            patch.syspath_prepend(folder)
            patch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
        layouts.cache_clear()
        try:
            yield
        finally:
            layouts.cache_clear()
