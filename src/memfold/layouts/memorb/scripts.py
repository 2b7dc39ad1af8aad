"""A Chinese name is the same name in Simplified and in Traditional characters."""

from collections.abc import Mapping

from memfold.catalog.terms import simplified
from memfold.markdown.names import name_key


def script_key(name: str) -> str:
    return simplified(name_key(name))


def in_either_script(name: str, paths: Mapping[str, str]) -> str | None:
    """The path that has this name, of those given by name. Its own script comes first."""
    keys = (name_key,) if name.isascii() else (name_key, script_key)
    return next((path for key in keys for each, path in paths.items() if key(each) == key(name)), None)
