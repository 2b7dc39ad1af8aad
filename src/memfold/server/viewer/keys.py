"""The keys that open `memfold view`, and the port at which a bookmark finds it again.

Every key ends with the process, since another user may take the port afterwards and be sent that key. So that a
bookmark still works, a browser that has signed in is given a secret, which it keeps in a form that no script can read.
After a restart it makes the new key by signing the new process's challenge. Drafts are encrypted with a second secret,
which signing out leaves alone, since another browser may still have some.
"""

import hmac
import secrets
from contextlib import suppress
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from memfold.server.middleware import CHALLENGE_PATH
from memfold.server.routes import API_PREFIX
from memfold.storage import disk, homes

# Below the ports that systems lend to outgoing connections, and clear of those that browsers refuse.
_PORTS = range(20_000, 32_000)
_FOLDER, _SECRET_BYTES = "viewer", 32


def usual_port(place: Path) -> int:
    """Return the port for a project or store. It differs between the users of one machine."""
    return _PORTS[int.from_bytes(homes.path_hash(f"{homes.home('state')}\0{place}", 4)) % len(_PORTS)]


class ViewerKeys:
    def __init__(self, place: Path, port: int) -> None:
        self._file, self._port = homes.home("state") / _FOLDER / homes.key_of(place), port
        # For the address that `view` prints.
        self.printed = secrets.token_urlsafe(24)
        self._challenge = secrets.token_hex(16)
        self._secret, self._for_drafts = _secret_in(self._file), _secret_in(Path(f"{self._file}-drafts"))

    def accepts(self, key: str) -> bool:
        answer = _signed(self._browser_secret().encode(), self._challenge)
        return any(secrets.compare_digest(key.encode(), each.encode()) for each in (self.printed, answer))

    def routes(self) -> list[Route]:
        async def challenge(request: Request) -> Response:
            return JSONResponse({"challenge": self._challenge})

        async def secret(request: Request) -> Response:
            return JSONResponse({"secret": self._browser_secret(), "for_drafts": self._for_drafts.hex()})

        def sign_out(request: Request) -> Response:
            self._secret = _new_secret_in(self._file)
            return JSONResponse({})

        return [
            Route(CHALLENGE_PATH, challenge),
            Route(f"{API_PREFIX}/viewer/secret", secret),
            Route(f"{API_PREFIX}/viewer/secret", sign_out, methods=["DELETE"]),
        ]

    def _browser_secret(self) -> str:
        """Each port has its own, so that a page at a port that `view` has left cannot answer for the present one."""
        return _signed(self._secret, str(self._port))


def _secret_in(file: Path) -> bytes:
    secret = disk.read_if_possible(file) or b""
    return secret if len(secret) == _SECRET_BYTES else _new_secret_in(file)


def _new_secret_in(file: Path) -> bytes:
    secret = secrets.token_bytes(_SECRET_BYTES)
    with suppress(OSError):  # in a read-only home, it lasts as long as the process
        homes.private_folder("state", _FOLDER)
        file.unlink(missing_ok=True)
        disk.write_durably(file, secret, 0o600)
    return secret


def _signed(secret: bytes, text: str) -> str:
    return hmac.new(secret, text.encode(), "sha256").hexdigest()
