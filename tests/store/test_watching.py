"""A long-running process on a large store, with `watch=True`."""

import os
import shutil
import threading
import time

import pytest
from support import deletes_open_files, lay_out

import memfold


@pytest.fixture
def sweeps(monkeypatch):
    """The folders that were listed, counted at the edge of the OS."""
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    return listed


@pytest.fixture
def large(folder):
    return lay_out(folder, {f"shelf{n % 3}/pot{n}.md": f"Pot number {n}." for n in range(2010)})


def eventually(condition):
    deadline = time.monotonic() + 20  # less than a watcher is trusted for, so no routine sweep can satisfy it
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def found(memory, query):
    return [hit.id for hit in memory.recall(query).hits]


def settle(memory, sweeps):
    def reads_without_sweeping():
        sweeps.clear()
        memory.recall("pot")
        return not sweeps

    eventually(reads_without_sweeping)


def test_every_kind_of_change_is_seen_and_quiet_costs_no_sweep(large, sweeps):
    with memfold.open(large, watch=True) as memory:
        settle(memory, sweeps)
        (large / "shelf0/pot0.md").write_text("Celadon now.")
        (large / "shelf1/pot1.md").unlink()
        eventually(lambda: found(memory, "celadon") == ["shelf0/pot0"] and memory.list().total == 2009)
        assert sweeps == []

        memory.remember("Tenmoku runs.", title="Tenmoku")
        assert found(memory, "tenmoku") == ["tenmoku"]

        (large / "shelf0").rename(large / "attic")
        lay_out(large, {"new/deep/shino.md": "Shino crawls."})
        eventually(lambda: found(memory, "celadon") == ["attic/pot0"] and found(memory, "shino") == ["new/deep/shino"])

        settle(memory, sweeps)
        lay_out(large, {".memfold.toml": 'ignore = ["attic/"]'})
        assert found(memory, "celadon") == []


@pytest.mark.slow
@deletes_open_files
def test_a_flood_of_changes_and_a_deleted_catalog_lose_nothing(large, sweeps):
    with memfold.open(large, watch=True) as memory:
        settle(memory, sweeps)
        lay_out(large, {f"flood{n // 500}/jar{n}.md": "A jar." for n in range(2500)})
        eventually(lambda: memory.list().total == 4510)
        settle(memory, sweeps)
        shutil.rmtree(os.path.join(os.environ["MEMFOLD_HOME"], "cache"))
        assert memory.list().total == 4510


def test_a_watcher_that_fails_falls_back_to_the_sweep(large, monkeypatch):
    def refuse(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.watch", refuse)
    with memfold.open(large, watch=True) as memory:
        eventually(lambda: "watch limit reached" in "".join(memory.recall("pot").warnings))
        (large / "shelf0/pot0.md").write_text("Celadon now.")
        assert found(memory, "celadon") == ["shelf0/pot0"]


def test_a_small_store_is_swept_and_closing_stops_the_thread(large, tmp_path, sweeps):
    def watchers():
        return [thread for thread in threading.enumerate() if thread.name == "memfold-watch"]

    with memfold.open(lay_out(tmp_path / "small", {"a.md": "A pot."}), watch=True) as memory:
        memory.recall("pot")
        assert watchers() == []
    with memfold.open(large, watch=True) as memory:
        settle(memory, sweeps)
        assert len(watchers()) == 1
    assert watchers() == []
