"""On macOS a commit flushes the drive's cache. These tests stand in for that system call, so they run on Linux too."""

import errno
import os

import pytest

fcntl = pytest.importorskip("fcntl", reason="Windows has no F_FULLFSYNC")

F_FULLFSYNC = 51
NOTES = {"kiln.md": "Cone six.\n"}


@pytest.fixture
def syncs(monkeypatch):
    """Record the inodes that get each kind of sync. Set `fails` for a file system without the full one."""

    class Syncs:
        full, plain, fails = set(), set(), False

    def control(descriptor, command):
        assert command == F_FULLFSYNC
        if Syncs.fails:
            raise OSError(errno.ENOTSUP, "Operation not supported")
        Syncs.full.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: Syncs.plain.add(os.fstat(descriptor).st_ino))
    return Syncs


def test_a_commit_flushes_the_note_and_its_folder(memory_of, folder, syncs):
    memory_of(NOTES).edit("kiln", append="Vent it.")
    assert {(folder / "kiln.md").stat().st_ino, folder.stat().st_ino} <= syncs.full
    assert not syncs.plain


def test_a_disk_without_the_full_flush_gets_fsync(memory_of, folder, syncs):
    syncs.fails = True
    assert memory_of(NOTES).edit("kiln", append="Vent it.").warnings == []
    assert {(folder / "kiln.md").stat().st_ino, folder.stat().st_ino} <= syncs.plain
