"""A name for a store that hides its path, for the commands that a server offers."""

import os
from pathlib import Path

PREFIX = "id:"


def handle_of(root: Path) -> str:
    """Return a `--store` value for this folder on this machine. Another machine may have a store at the same path."""
    import platform
    from hashlib import blake2b

    return PREFIX + blake2b(os.fsencode(f"{platform.node()}\0{root}"), digest_size=8).hexdigest()
