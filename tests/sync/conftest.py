from pathlib import Path

import pytest
from sync.machines import Machine, Remote


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path.resolve() / "memory.git")


@pytest.fixture
def machine(tmp_path):
    return lambda name: Machine(tmp_path.resolve() / name)


@pytest.fixture
def synced(machine, remote):
    """Give machines that sync one store, which the first of them made."""

    def make(layout="claude", count=2):
        machines = [machine(name).with_store(layout if name == "a" else None) for name in "abc"[:count]]
        for each in machines:
            each.store = Path(each.sync(remote=remote.path).stores[0].path)
        return machines

    return make
