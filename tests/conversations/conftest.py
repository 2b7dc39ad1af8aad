import json
import os
from datetime import UTC, datetime

import pytest
from conversation_logs import write_log
from support import lay_out

import memfold
from memfold.conversations import settings

QUEUE = [
    ("user", "The order feed keeps stalling. What are our options?"),
    ("assistant", "We could shard it, or poll the table."),
    ("user", "We dropped the message queue because polling the table was simpler to run."),
    ("assistant", "Understood. I removed the broker from the compose file."),
]


@pytest.fixture
def project(tmp_path):
    """Make the folder of a git repository."""
    return lambda name: lay_out(tmp_path.resolve() / name, {".git/HEAD": "ref: refs/heads/main\n", ".git/config": ""})


@pytest.fixture
def shop(project, monkeypatch):
    monkeypatch.chdir(folder := project("shop"))
    return folder


@pytest.fixture
def memory(shop):
    with memfold.open() as opened:
        yield opened


@pytest.fixture
def log(home, shop):
    """Write a conversation of the project `shop`, unless another folder is given."""

    def write(turns=QUEUE, *, harness="claude-code", folder=shop, day="2026-03-04", id=None):
        turns = [("user", turns)] if isinstance(turns, str) else turns
        start = datetime.fromisoformat(f"{day}T12:00:00").replace(tzinfo=UTC)
        return write_log(harness, home, folder, turns, start=start, id=id)

    return write


@pytest.fixture
def announced():
    """As after `install`, without its changes to the harnesses."""
    settings.announce()


@pytest.fixture
def kept(home):
    """Give all the bytes of memfold's own files."""
    return lambda: b"".join(
        file.read_bytes() for file in (home.parent / "memfold").rglob("*") if file.is_file()
    ).lower()


@pytest.fixture
def hook(cli):
    def run(prompt, *, conversation=None, harness="claude-code", event="prompt", **more):
        sent = {"session_id": conversation or os.urandom(4).hex(), "cwd": os.getcwd(), "prompt": prompt, **more}
        return cli("hook", event, "--harness", harness, stdin=json.dumps(sent)).out

    return run
