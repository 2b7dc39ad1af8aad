from datetime import datetime

import pytest
import time_machine

import memfold


@pytest.fixture(autouse=True)
def clock(timezone):
    """Stop this process's clock, at first on Tuesday of week 2031-10. Call it with a time in UTC to move it."""
    timezone("UTC")

    def seconds(moment):
        return datetime.fromisoformat(f"{moment}Z").timestamp()

    with time_machine.travel(seconds("2031-03-04T09:30"), tick=False) as traveller:
        yield lambda moment: traveller.move_to(seconds(moment))


@pytest.fixture
def workspace(folder, memory_of):
    """A new workspace in `folder`, with `{path: text}` laid over it."""

    def make(files=None):
        memfold.init(folder, layout="tiered")
        return memory_of(files or {})

    return make


@pytest.fixture
def memory(workspace):
    return workspace()


@pytest.fixture
def read(folder):
    """A file of the workspace, exactly."""
    return lambda path: (folder / path).read_bytes().decode()
