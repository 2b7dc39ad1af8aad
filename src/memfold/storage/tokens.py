"""The bearer tokens of a served store. Only their hashes are kept, in files that servers read at each request."""

import hashlib
import json
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from memfold.errors import MemfoldError
from memfold.storage import disk
from memfold.storage.disk import locked
from memfold.storage.homes import home, key_of
from memfold.storage.users import checked_id, escaped, unescaped

FORMAT = 2
# Each scope includes the rights of those before it.
SCOPES = ("public", "read", "write", "admin")
_PREFIX = "memfold_"


class Token(NamedTuple):
    """A stored token. Times are in UTC. In a shared file, `store` is its store's path from that file's folder."""

    id: str
    name: str | None
    scope: str
    created: str
    expires: str | None
    sha256: str
    store: str | None = None
    # The one user whose memory it reaches.
    user: str | None = None

    def stored(self) -> dict[str, Any]:
        fields = self._asdict()
        return fields | {"user": escaped(user)} if (user := fields.pop("user")) else fields


def _digest(secret: str) -> str:
    """Hash a token. It is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _relative_path(folder: Path, root: Path) -> str:
    """Return a store's path from `folder`, which is the same wherever the disk that holds both is mounted."""
    return Path(os.path.relpath(root, folder) if root.drive == folder.drive else root).as_posix()


class Tokens:
    """One store's tokens, in a file of its own or in one that other stores may share.

    Format 1 did not record a token's store. In a shared file, the first store to be sent such a token claims it.

    A user's token is a file of its own, named after its hash, in a folder beside that file. So a request reads only
    one among thousands, and a memfold that knows nothing of users cannot take it for a token to the whole store.
    """

    def __init__(self, root: Path) -> None:
        own = home("config") / "tokens" / f"{key_of(root)}.json"
        self.file = Path(os.environ.get("MEMFOLD_TOKENS") or own).expanduser().resolve()
        self._store_path = _relative_path(self.file.parent, root)
        self._is_shared = self.file != own.resolve()
        self._users_folder = self.file.with_name(f"{self.file.name}.users")

    def all(self) -> list[Token]:
        return [*filter(self._may_be_ours, self._read()), *sorted(self._of_users(), key=lambda each: each.created)]

    def users(self) -> set[str]:
        return {str(token.user) for token in self._of_users()}

    def _of_users(self) -> list[Token]:
        return [token for file in self._users_folder.glob("*.json") if (token := self._of_a_user(file.stem))]

    def _of_a_user(self, digest: str) -> Token | None:
        tokens = (each for each in self._read(self.file_for(digest)) if each.user and self._may_be_ours(each))
        return next((each._replace(user=unescaped(str(each.user))) for each in tokens), None)

    def file_for(self, digest: str) -> Path:
        """Return the file of a user's token."""
        return self._users_folder / f"{digest}.json"

    def is_unclaimed(self, token: Token) -> bool:
        return self._is_shared and token.store is None

    def _may_be_ours(self, token: Token) -> bool:
        return token.store in (None, self._store_path)

    def _read(self, file: Path | None = None) -> list[Token]:
        file = file or self.file
        try:
            stored = json.loads(file.read_bytes())
            if stored["version"] > FORMAT:
                raise MemfoldError("bad-tokens", f"{file} is from a later memfold. Upgrade memfold to use it.")
            return [Token(**each) for each in stored["tokens"]]
        except FileNotFoundError:
            return []
        except (ValueError, KeyError, TypeError):
            raise MemfoldError("bad-tokens", f"{file} is damaged. Delete it, and create new tokens.") from None

    def matching(self, secret: str, now: str) -> Token | None:
        """Return this store's token with this secret, unless it has expired."""
        digest = _digest(secret)
        ours = [of_a_user] if (of_a_user := self._of_a_user(digest)) else filter(self._may_be_ours, self._read())
        current = (token for token in ours if token.scope in SCOPES and (not token.expires or now < token.expires))
        token = next((token for token in current if secrets.compare_digest(token.sha256, digest)), None)
        return self._claim(token) if token and self.is_unclaimed(token) else token

    def _claim(self, token: Token) -> Token | None:
        """Record that the token is this store's, unless another has claimed it or it was revoked meanwhile."""
        claimed = token._replace(store=self._store_path)
        try:
            with self._editing() as tokens:
                tokens[:] = [claimed if each == token else each for each in tokens]
        except OSError as error:
            cause = f"the token {token.id} names no store, and {self.file} cannot be written to record one"
            advice = "Let the server write in that folder, or create a new token."
            raise MemfoldError("bad-tokens", f"{cause} ({error.strerror}). {advice}") from None
        return claimed if claimed in tokens else None

    def create(
        self, scope: str, name: str | None, now: str, expires: str | None, user: str | None = None
    ) -> tuple[Token, str]:
        """Add a token, and return it with its secret, which is not stored."""
        secret = _PREFIX + secrets.token_urlsafe(32)
        store = self._store_path if self._is_shared else None
        token = Token(secrets.token_hex(6 if user else 4), name, scope, now, expires, _digest(secret), store, user)
        if user is not None:
            checked_id(user)
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._users_folder.mkdir(exist_ok=True)
            self._save(self.file_for(token.sha256), [token])
        else:
            with self._editing() as tokens:
                tokens.append(token)
        return token, secret

    def revoke(self, which: str, user: str | None = None) -> Token:
        """Remove the token that has this id, name or secret, among all or among one user's."""
        with self._editing() as tokens:
            ours = (each for each in self.all() if user in (None, each.user))
            found = [token for token in ours if which in (token.id, token.name) or token.sha256 == _digest(which)]
            if len(found) != 1:
                cause = "several tokens have that name" if found else "this store has no such token"
                raise MemfoldError("not-found", f"{cause}. Give an id from `memfold token list`.")
            if found[0].user:
                self._delete(found)
            else:
                tokens.remove(found[0])
        return found[0]

    def revoke_all_of(self, user: str) -> list[Token]:
        self._delete(theirs := [token for token in self._of_users() if token.user == user])
        return theirs

    def _delete(self, of_users: list[Token]) -> None:
        for token in of_users:
            with suppress(FileNotFoundError):
                disk.retry_while_busy((file := self.file_for(token.sha256)).unlink, file)
        disk.sync_folder(self._users_folder)

    @contextmanager
    def _editing(self) -> Iterator[list[Token]]:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self.file.with_suffix(".lock"), 30):
            tokens = self._read()
            yield tokens
            self._save(self.file, tokens)

    def _save(self, file: Path, tokens: list[Token]) -> None:
        draft = file.with_suffix(f".{secrets.token_hex(4)}")
        stored = {"version": FORMAT, "tokens": [token.stored() for token in tokens]}
        # Keep the main file's mode, which may let servers that run under other accounts read it.
        mode = stat.S_IMODE(self.file.stat().st_mode) if self.file.exists() else 0o600
        disk.write_durably(draft, json.dumps(stored, indent=1).encode(), mode)
        draft.replace(file)
        disk.sync_folder(file.parent)
