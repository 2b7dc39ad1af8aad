import pytest

import memfold


@pytest.fixture(autouse=True)
def clock(stop_clock):
    """At first, it is Tuesday of week 2031-10."""
    return stop_clock("2031-03-04T09:30")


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
