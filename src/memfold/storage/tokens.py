"""The bearer tokens of a served store. Only their hashes are kept, in one file that servers read at each request."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.storage import disk
from memfold.storage.homes import home, key_of
from memfold.storage.lock import locked

FORMAT = 1
# Each may do all that those before it may.
SCOPES = ("public", "read", "write", "admin")
_PREFIX = "memfold_"


class Token(NamedTuple):
    """Times are in UTC."""

    id: str
    name: str | None
    scope: str
    created: str
    expires: str | None
    sha256: str


def _digest(secret: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, root: Path) -> None:
        shared = os.environ.get("MEMFOLD_TOKENS")
        self.file = (
            Path(shared).expanduser().absolute() if shared else home("config") / "tokens" / f"{key_of(root)}.json"
        )

    def all(self) -> list[Token]:
        try:
            kept = json.loads(self.file.read_bytes())
            if kept["version"] > FORMAT:
                raise MemfoldError("bad-tokens", f"{self.file} is from a later memfold. Upgrade to use it.")
            return [Token(**each) for each in kept["tokens"]]
        except FileNotFoundError:
            return []
        except (ValueError, KeyError, TypeError):
            raise MemfoldError("bad-tokens", f"{self.file} is damaged. Delete it, and create new tokens.") from None

    def matching(self, secret: str, now: str) -> Token | None:
        digest = _digest(secret)
        current = (
            token for token in self.all() if token.scope in SCOPES and (not token.expires or now < token.expires)
        )
        return next((token for token in current if secrets.compare_digest(token.sha256, digest)), None)

    def create(self, scope: str, name: str | None, now: str, expires: str | None) -> tuple[Token, str]:
        secret = _PREFIX + secrets.token_urlsafe(32)
        with self._editing() as tokens:
            tokens.append(Token(secrets.token_hex(4), name, scope, now, expires, _digest(secret)))
        return tokens[-1], secret

    def revoke(self, which: str) -> Token:
        with self._editing() as tokens:
            found = [token for token in tokens if which in (token.id, token.name) or token.sha256 == _digest(which)]
            if len(found) != 1:
                cause = "several tokens have that name" if found else "this store has no such token"
                raise MemfoldError("not-found", f"{cause}. Give an id from `memfold token list`.")
            tokens.remove(found[0])
        return found[0]

    @contextmanager
    def _editing(self) -> Iterator[list[Token]]:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self.file.with_suffix(".lock"), 30):
            tokens = self.all()
            yield tokens
            draft = self.file.with_suffix(f".{secrets.token_hex(4)}")
            kept = {"version": FORMAT, "tokens": [token._asdict() for token in tokens]}
            disk.write_durably(draft, json.dumps(kept, indent=1).encode(), 0o600)
            draft.replace(self.file)
            disk.sync_folder(self.file.parent)
