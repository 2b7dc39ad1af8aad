"""The bearer tokens of a served store. Only their hashes are kept, in one file that servers read at each request."""

import hashlib
import json
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.storage import disk
from memfold.storage.disk import locked
from memfold.storage.homes import home, key_of

FORMAT = 2
# Each may do all that those before it may.
SCOPES = ("public", "read", "write", "admin")
_PREFIX = "memfold_"


class Token(NamedTuple):
    """Times are in UTC. In a shared file, `store` is the path of the token's store from that file's folder."""

    id: str
    name: str | None
    scope: str
    created: str
    expires: str | None
    sha256: str
    store: str | None = None


def _digest(secret: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _name_from(folder: Path, root: Path) -> str:
    """Name a store in a way that is the same wherever the disk that holds both is mounted."""
    return Path(os.path.relpath(root, folder) if root.drive == folder.drive else root).as_posix()


class Tokens:
    """One store's tokens, in a file of its own or in one that other stores may share.

    Format 1 did not say whose a token is. In a shared file, such a token goes to the first store that it is used at.
    """

    def __init__(self, root: Path) -> None:
        own = home("config") / "tokens" / f"{key_of(root)}.json"
        self.file = Path(os.environ.get("MEMFOLD_TOKENS") or own).expanduser().resolve()
        self._name = _name_from(self.file.parent, root)
        self._is_shared = self.file != own.resolve()

    def all(self) -> list[Token]:
        return list(filter(self._may_be_ours, self._read()))

    def is_unclaimed(self, token: Token) -> bool:
        return self._is_shared and token.store is None

    def _may_be_ours(self, token: Token) -> bool:
        return token.store in (None, self._name)

    def _read(self) -> list[Token]:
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
        token = next((token for token in current if secrets.compare_digest(token.sha256, digest)), None)
        return self._claimed(token) if token and self.is_unclaimed(token) else token

    def _claimed(self, token: Token) -> Token | None:
        """Record that the token is this store's, unless another has claimed it or it was revoked meanwhile."""
        claimed = token._replace(store=self._name)
        try:
            with self._editing() as tokens:
                tokens[:] = [claimed if each == token else each for each in tokens]
        except OSError as error:
            cause = f"the token {token.id} names no store, and {self.file} cannot be written to say which"
            advice = "Let the server write in that folder, or create a new token."
            raise MemfoldError("bad-tokens", f"{cause} ({error.strerror}). {advice}") from None
        return claimed if claimed in tokens else None

    def create(self, scope: str, name: str | None, now: str, expires: str | None) -> tuple[Token, str]:
        secret = _PREFIX + secrets.token_urlsafe(32)
        store = self._name if self._is_shared else None
        with self._editing() as tokens:
            tokens.append(Token(secrets.token_hex(4), name, scope, now, expires, _digest(secret), store))
        return tokens[-1], secret

    def revoke(self, which: str) -> Token:
        with self._editing() as tokens:
            ours = filter(self._may_be_ours, tokens)
            found = [token for token in ours if which in (token.id, token.name) or token.sha256 == _digest(which)]
            if len(found) != 1:
                cause = "several tokens have that name" if found else "this store has no such token"
                raise MemfoldError("not-found", f"{cause}. Give an id from `memfold token list`.")
            tokens.remove(found[0])
        return found[0]

    @contextmanager
    def _editing(self) -> Iterator[list[Token]]:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self.file.with_suffix(".lock"), 30):
            tokens = self._read()
            yield tokens
            draft = self.file.with_suffix(f".{secrets.token_hex(4)}")
            kept = {"version": FORMAT, "tokens": [token._asdict() for token in tokens]}
            # Servers that run as other users may have been given the right to read it.
            mode = stat.S_IMODE(self.file.stat().st_mode) if self.file.exists() else 0o600
            disk.write_durably(draft, json.dumps(kept, indent=1).encode(), mode)
            draft.replace(self.file)
            disk.sync_folder(self.file.parent)
