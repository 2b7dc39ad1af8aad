"""A set of files as git names them, by the ids of their blobs, and the differences between two such trees."""

import hashlib

# The blob id of each file, by its path.
Tree = dict[str, str]
# The new blob id of each changed file, or None if it is deleted.
TreeChanges = dict[str, str | None]
# Stands in a tree for a symlink or a submodule.
IRREGULAR = "irregular"


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


def differing(first: Tree, second: Tree) -> set[str]:
    """Return the paths at which two trees differ."""
    return {path for path, _ in first.items() ^ second.items()}


def changes_between(old: Tree, new: Tree) -> TreeChanges:
    return {path: new.get(path) for path in differing(old, new)}


def with_changes(tree: Tree, changes: TreeChanges) -> Tree:
    changed = dict(tree)
    for path, blob in changes.items():
        if blob:
            changed[path] = blob
        else:
            changed.pop(path, None)
    return changed
