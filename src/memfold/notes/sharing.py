"""What several agents share gives way only to what they can all read."""

from memfold.storage.scope import Scope


def is_shared(scope: Scope, path: str) -> bool:
    """An id will do for a path."""
    folder = scope.reach.shared
    return bool(folder and path.startswith(folder))


def would_unshare(scope: Scope, old: str, new: str) -> bool:
    """Whether the other agents would be left with neither, if `new` took the place of `old`."""
    return is_shared(scope, old) and not is_shared(scope, new)
