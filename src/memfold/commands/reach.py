"""Which arguments take an operation beyond its usual work in its own store. Every server grants or refuses by this."""

from enum import Flag, auto

from memfold.store.command import Command


class Reach(Flag):
    NONE = 0
    # It makes an operation write that otherwise only reads.
    WRITES = auto()
    OTHER_STORES = auto()
    # It names a file or folder anywhere on the machine.
    FILES = auto()
    NETWORK = auto()
    # It downloads a model, unless the machine already has it.
    MODELS = auto()
    # It erases what `undo` would otherwise bring back.
    ERASURE = auto()
    SECRETS = auto()
    ALL = WRITES | OTHER_STORES | FILES | NETWORK | MODELS | ERASURE | SECRETS


# By an argument's name or, where operations differ, by both names.
_REACHES = {
    "all": Reach.OTHER_STORES,
    "migrate.to": Reach.FILES,
    "check_urls": Reach.NETWORK,
    "context.tracker": Reach.NETWORK,
    "related.tracker": Reach.NETWORK,
    "semantic": Reach.MODELS,
    "rerank": Reach.MODELS,
    "purge": Reach.ERASURE,
    "allow_secret": Reach.SECRETS,
}


def reach_of(operation: Command[..., object], argument: str, *, is_file: bool) -> Reach:
    if is_file:
        return Reach.FILES
    if argument in operation.writes_with:
        return Reach.WRITES
    return _REACHES.get(f"{operation.name}.{argument}") or _REACHES.get(argument, Reach.NONE)
