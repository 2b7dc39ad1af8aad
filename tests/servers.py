"""Real servers on loopback, and clients of them."""

import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx2
import pytest

import memfold

reads_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


class Server(NamedTuple):
    url: str
    process: subprocess.Popen
    log: object
    store: object
    closing: ExitStack

    def token(self, scope, **options):
        with memfold.open(self.store) as memory:
            return memory.token_create(scope=scope, **options).token

    def client(self, scope=None, *, token=None):
        token = self.token(scope) if scope else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=120, trust_env=False)
        return self.closing.enter_context(client)


def children(pid):
    return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


@contextmanager
def serving(server_command, store, log, *words):
    command = [*server_command, *words, "--store", store, "--port", "0"]
    with log.open("wb") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
        try:
            with ExitStack() as closing:
                yield Server(process.stdout.readline().decode().strip(), process, log, store, closing)
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(60)
    assert "Traceback" not in log.read_text()
