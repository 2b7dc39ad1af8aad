"""The keys that open `memfold view`, and the port at which a bookmark finds it again.

Every key ends with the process, since another user may take the port afterwards and be sent that key. So that a
bookmark still works, a browser that has signed in is given a secret, which it keeps in a form that no script can read.
After a restart it makes the new key by signing the new process's challenge.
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
        self._secret = disk.read_if_possible(self._file) or b""
        if len(self._secret) != _SECRET_BYTES:
            self._replace_secret()

    def accepts(self, key: str) -> bool:
        answer = _signed(self._browser_secret().encode(), self._challenge)
        return any(secrets.compare_digest(key.encode(), each.encode()) for each in (self.printed, answer))

    def routes(self) -> list[Route]:
        async def challenge(request: Request) -> Response:
            return JSONResponse({"challenge": self._challenge})

        async def secret(request: Request) -> Response:
            return JSONResponse({"secret": self._browser_secret()})

        def sign_out(request: Request) -> Response:
            self._replace_secret()
            return JSONResponse({})

        return [
            Route(CHALLENGE_PATH, challenge),
            Route(f"{API_PREFIX}/viewer/secret", secret),
            Route(f"{API_PREFIX}/viewer/secret", sign_out, methods=["DELETE"]),
        ]

    def _browser_secret(self) -> str:
        """Each port has its own, so that a page at a port that `view` has left cannot answer for the present one."""
        return _signed(self._secret, str(self._port))

    def _replace_secret(self) -> None:
        self._secret = secrets.token_bytes(_SECRET_BYTES)
        with suppress(OSError):  # in a read-only home, it lasts as long as the process
            homes.private_folder("state", _FOLDER)
            self._file.unlink(missing_ok=True)
            disk.write_durably(self._file, self._secret, 0o600)


def _signed(secret: bytes, text: str) -> str:
    return hmac.new(secret, text.encode(), "sha256").hexdigest()
