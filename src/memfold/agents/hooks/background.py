"""Starting slow work in a detached process, which the harness neither waits for nor ends."""

import sys
from pathlib import Path

from memfold.agents.hooks.dialects import Dialect
from memfold.storage import homes
from memfold.storage.disk import is_held
from memfold.store.discovery import Location

# The names of the jobs. A job that writes a checkpoint entry is named for the checkpoint's trigger.
INDEXING = ("refresh", "rebuild")
CONVERSATIONS = "conversations"
SYNC = "sync"


def start(job: str, location: Location, dialect: Dialect) -> None:
    """Start a job that indexes a store, or writes a checkpoint entry in it."""
    if job in INDEXING and is_held(indexing_lock(location.root)):
        return
    _spawn(job, str(location.root), location.layout.name, dialect.name)


def index_conversations(project: Path) -> None:
    if not is_held(indexing_lock(project / CONVERSATIONS)):
        _spawn(CONVERSATIONS, str(project))


def sync(setup: str) -> None:
    """Start a sync. It waits for one that is running, which may have missed the latest notes."""
    _spawn(SYNC, setup)


def _spawn(*arguments: str) -> None:
    import subprocess

    # -P keeps the working directory, which may be anyone's, off the import path.
    program = [sys.executable, "-P", "-m", "memfold.agents.hooks.job"]
    subprocess.Popen(
        [*program, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),  # Windows has no sessions
    )


def indexing_lock(root: Path) -> Path:
    return homes.catalogs_folder() / f"{homes.key_of(root)}.refresh"
