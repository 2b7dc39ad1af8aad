"""The installed layouts. The built-in ones are entry points like any other."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module

from memfold.errors import UsageError
from memfold.layouts.protocol import Layout
from memfold.notices import warn

_GROUP = "[memfold.layouts]"


def _entry_points() -> Iterator[tuple[str, str, str]]:
    """Read directly: importing `importlib.metadata` would add half again to a cold recall."""
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                if name.endswith((".dist-info", ".egg-info")):
                    with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as file:
                        group = file.read().decode().partition(_GROUP)[2].partition("\n[")[0]
                        yield from re.findall(r"(\S+?) *= *([\w.]+):(\w+)", group)


@cache
def layouts() -> dict[str, Layout]:
    """By name, in the order in which they are tried."""
    found: dict[str, Layout] = {}
    for name, module, attribute in _entry_points():
        try:
            found.setdefault(name, getattr(import_module(module), attribute)(name))
        except Exception as error:  # someone else's package can fail in any way, and must not stop every command
            warn(f"the layout `{name}` cannot be loaded ({error!r}). Repair or uninstall its package.")
    return dict(sorted(found.items(), key=lambda item: (item[1].precedence, item[0])))


def layout_named(name: str) -> Layout:
    try:
        return layouts()[name.lower()]
    except KeyError:
        choices = ", ".join(sorted(layouts()))
        raise UsageError("unknown-layout", f"there is no layout `{name}`. Choose one of: {choices}.") from None
