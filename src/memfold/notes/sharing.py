"""Rules for the folder that several agents share. Only a shared note may replace a shared note."""

from memfold.storage.scope import Scope


def is_shared(scope: Scope, path: str) -> bool:
    """Tell whether a path or an id is in the shared folder."""
    folder = scope.reach.shared
    return bool(folder and path.startswith(folder))


def would_unshare(scope: Scope, old: str, new: str) -> bool:
    """Tell whether replacing `old` with `new` would leave the other agents with neither."""
    return is_shared(scope, old) and not is_shared(scope, new)
