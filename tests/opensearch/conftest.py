"""The real OpenSearch that `make test-opensearch` starts, and loopback stand-ins for one that is broken."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import pytest

import memfold

SCRIPT = Path(__file__).resolve().parents[2] / ".ci" / "opensearch"


class Engine:
    """One test's index. Its `url` ends in a name that no other test has."""

    def __init__(self, folder, client):
        self.folder, self.client, self.name = folder, client, os.urandom(6).hex()
        self.url = f"{str(client.base_url).rstrip('/')}/{self.name}"

    def indexes(self):
        return list(self.client.get(f"/memfold.{self.name}.*/_alias").json())

    def count(self, term=None):
        query = {"term": {"text": term}} if term else {"match_all": {}}
        return self.client.post(f"/memfold.{self.name}.*/_count", json={"query": query}).json()["count"]

    def files_holding(self, word):
        self.client.post("/_flush").raise_for_status()
        files = (file for file in (self.folder / "data").rglob("*") if file.is_file())
        return [file for file in files if word.encode() in file.read_bytes()]

    @contextmanager
    def killed(self):
        subprocess.run(["bash", SCRIPT, "stop"], check=True)
        try:
            yield
        finally:
            subprocess.run(["bash", SCRIPT, "start"], check=True)

    @contextmanager
    def frozen(self):
        process = int((self.folder / "pid").read_text())
        os.kill(process, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(process, signal.SIGCONT)


@pytest.fixture
def engine():
    if not os.environ.get("TEST_OPENSEARCH"):
        (pytest.fail if os.environ.get("CI_REQUIRE") else pytest.skip)("needs OpenSearch: run `make test-opensearch`")
    folder = Path(os.environ["TEST_OPENSEARCH"])
    with httpx2.Client(base_url=(folder / "url").read_text().strip(), trust_env=False, timeout=60) as client:
        yield Engine(folder, client)
        client.delete("/memfold.*")


@pytest.fixture
def dead_url():
    """A port of our own, on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def replica(folder, tmp_path, monkeypatch):
    """Open the store as another machine would, with a home of its own."""

    class Replica:
        def __init__(self, url, root=folder, **options):
            self.home = tmp_path / f"home-{os.urandom(4).hex()}"
            monkeypatch.setenv("MEMFOLD_HOME", str(self.home))
            self.memory = opened.enter_context(memfold.open(root, index_url=url, **options))

        def __getattr__(self, name):
            monkeypatch.setenv("MEMFOLD_HOME", str(self.home))
            return getattr(self.memory, name)

    with ExitStack() as opened:
        yield Replica
