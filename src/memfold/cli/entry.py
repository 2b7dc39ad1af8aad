"""Where the process starts and ends. It imports next to nothing, so that the sweep can begin at once."""

import gc
import os
import sys
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NoReturn

from memfold.layouts import discovery
from memfold.storage import head_start
from memfold.storage.scope import Scope
from memfold.storage.settings import store_settings

# A write must sweep with the lock held, so only reads can start early.
_READS = ("recall", "show", "list", "context", "links", "related")


def run() -> NoReturn:
    gc.disable()  # imports make many objects and no garbage
    words = sys.argv[1:]
    if words and words[0] in _READS:
        head_start.begin(partial(_likely_scopes, words))
    from memfold.cli.main import main

    gc.freeze()
    gc.enable()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        status = main(words)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except KeyboardInterrupt:
        status = 130
    gc.freeze()  # spares the interpreter a last collection as it exits
    sys.exit(status)


def _likely_scopes(words: Sequence[str]) -> list[Scope]:
    named = dict(pairwise(words)).get("--store")
    every = discovery.all_stores() if "--all" in words else []
    scopes = []
    for root, layout, *_ in {each.root: each for each in [*every, discovery.locate(named, None)]}.values():
        settings = store_settings(root)
        scopes.append(Scope(root, settings.ignore, settings.include, (), layout.reach(root, settings.options, ())))
    return scopes
