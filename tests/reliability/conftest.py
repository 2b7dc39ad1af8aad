import shutil
import tempfile
from pathlib import Path

import pytest

RAM = Path("/dev/shm")


@pytest.fixture
def tmp_path(tmp_path, home, monkeypatch):
    """Work in memory where there is room: these tests sync thousands of files, and none cuts the power."""
    if not RAM.is_dir() or shutil.disk_usage(RAM).free < 2**30:
        yield tmp_path
        return
    with tempfile.TemporaryDirectory(dir=RAM) as scratch:
        monkeypatch.setenv("MEMFOLD_HOME", f"{scratch}/memfold")
        Path(scratch, "test").mkdir()
        yield Path(scratch, "test")
