"""An unchanged store is not indexed again, even where a folder listing has no inode numbers."""

import os
from types import SimpleNamespace

from support import ids

from memfold.catalog.parser import load_file
from memfold.storage.scope import Scope
from memfold.storage.sweep import sweep_each


class EntryWithoutInode:
    def __init__(self, entry):
        self._entry = entry

    def __getattr__(self, name):
        return getattr(self._entry, name)

    def stat(self, **options):
        status = self._entry.stat(**options)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ino": 0, "st_dev": 0, "st_nlink": 0})


def test_a_listing_without_inodes_gives_the_stamps_that_were_indexed(memory_of, folder, monkeypatch):
    memory = memory_of({"kiln.md": "The kiln is hot.\n", "yard/gate.md": "The gate is shut.\n"})
    assert ids(memory.recall("kiln").hits) == ["kiln"]
    scandir = os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda path: map(EntryWithoutInode, list(scandir(path))))
        [sweep] = sweep_each([Scope(folder)])
    assert sweep.stamps == {path: load_file(folder, path).stamp for path in ("kiln.md", "yard/gate.md")}
