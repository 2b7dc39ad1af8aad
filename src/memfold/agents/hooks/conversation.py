"""What the hooks keep about one conversation between calls. It holds only hashes and times, and no text."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.agents.hooks import offer_log
from memfold.agents.hooks.request import HookCall
from memfold.storage import homes
from memfold.storage.disk import locked

if TYPE_CHECKING:
    from memfold.catalog.catalog import Catalog
    from memfold.store.store import Store

_MAX_SEEN = 2000
_MAX_CONVERSATIONS = 500
_KEPT_SECONDS = 30 * 24 * 3600


class Conversation:
    def __init__(self, saved: bytes = b"") -> None:
        self._seen: list[str] = []
        self._times: dict[str, float] = {}
        # The events that the agent has not been told of: checkpoint triggers, and a start that waits for a prompt.
        self.pending: list[str] = []
        # What this call gives the agent. It is kept in the log of offers, and not here.
        self.offers: list[offer_log.Offer] = []
        with suppress(ValueError, TypeError):  # new or damaged: at worst, a note is offered again
            seen, times, pending = json.loads(saved)
            self._seen, self._times, self.pending = list(seen), dict(times), list(pending)

    def __bytes__(self) -> bytes:
        return json.dumps([self._seen[-_MAX_SEEN:], self._times, self.pending]).encode()

    def has_seen(self, name: str) -> bool:
        return _hashed(name, 6) in self._seen

    def see(self, name: str) -> None:
        if not self.has_seen(name):
            self._seen.append(_hashed(name, 6))

    def clear_seen(self) -> None:
        self._seen = []

    def is_repeat(self, event: str, seconds: float) -> bool:
        """Whether this event was acted on within that time. If not, it counts as acted on now."""
        if 0 <= time.time() - self._times.get(event, 0) < seconds:
            return True
        self._times[event] = time.time()
        return False


@contextmanager
def conversation_of(call: HookCall, root: Path) -> Iterator[Conversation]:
    """Load a conversation, and save it afterwards. Raises `LockedError` at once if another hook has it."""
    if not call.conversation:
        yield Conversation()
        return
    file = _folder() / _hashed(f"{call.dialect.name}\0{call.conversation}\0{root}", 16)
    with locked(file.with_suffix(".lock"), 0):
        saved = file.read_bytes() if file.exists() else b""
        conversation = Conversation(saved)
        before = bytes(conversation)
        yield conversation
        if conversation.offers:
            offer_log.record(root, call.dialect.name, call.conversation, call.event, conversation.offers)
        if bytes(conversation) != before:
            with open(file, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
                stream.write(bytes(conversation))
            if not saved:
                _prune(file.parent)


def _hashed(text: str, size: int) -> str:
    return homes.blake2b(os.fsencode(text), digest_size=size).hexdigest()


def _folder() -> Path:
    try:
        return homes.private_folder("state", "conversations")
    except OSError:  # a sandbox, where the catalogs have a private place of their own
        folder = homes.catalogs_folder() / "conversations"
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder


def _prune(folder: Path) -> None:
    """Delete the oldest records. One is not deleted when its session ends, since that can be resumed."""
    with suppress(OSError), os.scandir(folder) as entries:
        newest_first = sorted(((entry.stat().st_mtime, entry.path) for entry in entries), reverse=True)
        for number, (changed, path) in enumerate(newest_first):
            if number >= _MAX_CONVERSATIONS or changed < time.time() - _KEPT_SECONDS:
                os.unlink(path)


def version_of(path: str, store: "Store", catalog: "Catalog") -> str:
    """Return a name for a file as it is now, so that a conversation is given it again once it changes."""
    return f"{store.root}\0{path}\0{catalog.sweep_of(store.root).stamps.get(path)}"
