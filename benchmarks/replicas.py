"""`memfold serve` processes, clients of them, and the OpenSearch that `.ci/opensearch with` provides."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode, urlsplit

from benchmarks.timing import BenchmarkError
from benchmarks.tools import Memfold, memfold_script

_SCRIPT = Path(__file__).parent.parent / ".ci" / "opensearch"
# The server closes a connection that has been idle for five seconds.
_IDLE_SECONDS = 2


def engine_url() -> str | None:
    folder = os.environ.get("TEST_OPENSEARCH")
    return Path(folder, "url").read_text().strip() if folder else None


def tell_engine(verb: str) -> None:
    if subprocess.run(["bash", _SCRIPT, verb]).returncode:
        raise BenchmarkError(f"OpenSearch did not {verb}.")


class Answer(NamedTuple):
    """The status is 0 where the server did not answer."""

    status: int
    body: dict[str, Any]

    @property
    def ids(self) -> list[str]:
        return [hit["id"] for hit in self.body.get("hits", ())]


class Client:
    """The standard library's, since it shares the CPU with the server and costs the least."""

    def __init__(self, url: str, token: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=300)
        self._headers = {"Authorization": f"Bearer {token}"}
        self._last_asked = 0.0

    def ask(self, method: str, path: str, body: object = None) -> Answer:
        if time.monotonic() - self._last_asked > _IDLE_SECONDS:
            self.close()
        self._last_asked = time.monotonic()
        try:
            self._connection.request(method, f"/api/v1{path}", json.dumps(body) if body else None, self._headers)
            response = self._connection.getresponse()
            return Answer(response.status, json.loads(response.read()))
        except (OSError, HTTPException, ValueError):
            self.close()
            return Answer(0, {})

    def recall(self, query: str, **more: str) -> Answer:
        return self.ask("GET", f"/recall?{urlencode({'query': query, **more})}")

    def download(self, path: str) -> int:
        """Return the size of a large answer. It is not parsed, which would hold up this process's other clients."""
        self._connection.request("GET", f"/api/v1{path}", headers=self._headers)
        response = self._connection.getresponse()
        if response.status != 200:
            raise BenchmarkError(f"{path} gave {response.status}: {response.read()[:500]!r}")
        return sum(map(len, iter(lambda: response.read(2**16), b"")))

    def close(self) -> None:
        self._connection.close()


class Replica(NamedTuple):
    url: str
    token: str
    process: subprocess.Popen[str]

    def client(self) -> closing[Client]:
        return closing(Client(self.url, self.token))

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6

    def count(self, what: Literal["fd", "task"]) -> int:
        """Return its number of open files, or of threads."""
        return len(os.listdir(f"/proc/{self.process.pid}/{what}"))


@contextmanager
def replica(tool: Memfold, *options: str, scope: str = "write") -> Iterator[Replica]:
    environment = tool.server().environment

    def command(*words: str) -> list[str]:
        return [str(memfold_script()), *words, "--store", str(tool.store)]

    made = subprocess.run(command("token", "create", "--scope", scope, "--json"), env=environment, capture_output=True)
    serve = command("serve", "--port", "0", "--rate", "100000", *options)
    with (
        (tool.home / "server.log").open("w") as log,
        subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            assert process.stdout
            if made.returncode or not (url := process.stdout.readline().strip()):
                raise BenchmarkError(f"`serve` did not start. See {log.name}.")
            yield Replica(url, json.loads(made.stdout)["token"], process)
        finally:
            process.terminate()
