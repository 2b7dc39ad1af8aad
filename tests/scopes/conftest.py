import json
import os
import subprocess

import pytest
from support import lay_out

import memfold


def git(folder, *words):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "init.defaultBranch=main"]
    return subprocess.run(["git", "-C", folder, *identity, *map(str, words)], check=True, capture_output=True).stdout


class Code:
    """A folder of git repositories."""

    def __init__(self, root, monkeypatch):
        self.root, self._monkeypatch = root, monkeypatch
        self.git = git

    def repository(self, name, files=None):
        folder = lay_out(self.root / name, {"README.txt": name, **(files or {})})
        git(folder, "init")
        self.commit(folder)
        return folder

    def commit(self, folder):
        git(folder, "add", "--all")
        git(folder, "commit", "--allow-empty", "-m", os.urandom(4).hex())

    def clone(self, origin, name):
        git(self.root, "clone", origin, name)
        return self.root / name

    def cloned(self, files):
        """A fresh clone of someone else's repository, which has these files."""
        return self.clone(self.repository("upstream", files), "clone")

    def enter(self, folder):
        self._monkeypatch.chdir(folder)
        return memfold.open()


@pytest.fixture
def code(tmp_path, monkeypatch):
    return Code(tmp_path.resolve(), monkeypatch)


@pytest.fixture
def shop(code):
    return code.repository("shop")


@pytest.fixture
def memory(code, shop):
    """The memory of the project `shop`, with one fact in each scope."""
    with code.enter(shop) as opened:
        opened.remember("Answers should be short.", name="answers", type="user", scope="user")
        opened.remember("The staging database listens on port 5544.", name="staging")
        opened.remember("Releases are cut from the main branch.", name="releases", scope="project")
        yield opened


@pytest.fixture
def hook(cli):
    """Give what a hook tells the agent, in a new conversation unless one is named."""

    def run(event, *words, harness="codex", prompt="", conversation=None):
        sent = {"session_id": conversation or os.urandom(4).hex(), "cwd": os.getcwd(), "prompt": prompt}
        return cli("hook", event, "--harness", harness, *words, stdin=json.dumps(sent | {"chat_type": "direct"})).out

    return run
