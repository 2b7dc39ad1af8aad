"""Two copies of a store, and a merge between them as `sync` makes it, without git."""

from contextlib import closing

from support import contents

import memfold
from memfold.store import discovery
from memfold.store.store import Store
from memfold.store.transaction import Outcome
from memfold.store.writes import write
from memfold.sync.merge import Incoming, merge_changes


class Machine:
    def __init__(self, folder, layout, remote):
        memfold.init(folder, layout=layout)
        self.location = discovery.at(folder, discovery.layout_named(layout), "")
        self.root, self.remote, self.base = self.location.root, remote, {}
        self.memory = memfold.open(self.root, layout=layout)

    def files(self):
        return {path: data for path, data in contents(self.root).items() if not path.startswith(".")}

    def text(self, path):
        return (self.root / path).read_bytes().decode()

    def replace(self, path, old, new):
        assert old in self.text(path)
        (self.root / path).write_bytes(self.text(path).replace(old, new).encode())

    def sync(self, *, dry_run=False):
        """Merge the remote's changes, push the result, and return the conflicts."""
        base, remote, ours, conflicts = self.base, self.remote, self.files(), []
        incoming = {path: Incoming(base.get(path), remote.get(path)) for path in _differing(base, remote)}
        outgoing = {path: base.get(path) for path in _differing(base, ours)}

        def plan(tx):
            conflicts[:] = merge_changes(tx, incoming, outgoing)
            return Outcome("", "synced")

        with closing(Store(self.location)) as store:
            self.written = write(store, "sync", plan, dry_run=dry_run, allow_secret=True)
        if not dry_run:
            self.base = self.files()
            remote.clear()
            remote.update(self.base)
        return conflicts

    def problems(self):
        found = self.memory.lint().diagnostics
        return [(each.code, each.path, each.message) for each in found if each.level != "info"]

    def open_conflicts(self):
        return self.memory.review(code=["sync-conflict", "two-successors"]).diagnostics

    def found(self, query):
        return sorted(hit.id for hit in self.memory.recall(query).hits)


def _differing(first, second):
    return [path for path in first | second if first.get(path) != second.get(path)]


def converge(first, second):
    """Sync until both have everything. `second` makes the merge, whose conflicts are returned."""
    assert first.sync() == []
    conflicts = second.sync()
    merged = second.files()
    assert first.sync() == []
    assert first.files() == merged
    return conflicts
