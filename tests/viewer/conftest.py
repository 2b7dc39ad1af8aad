from contextlib import ExitStack
from itertools import count

import pytest
from servers import serving
from support import lay_out
from viewing import viewing

import memfold


@pytest.fixture
def logs(tmp_path):
    return (tmp_path / f"server-{number}.log" for number in count())


@pytest.fixture
def servers():
    """Closing this stops the servers that have been started so far."""
    with ExitStack() as started:
        yield started


@pytest.fixture
def start_view(servers, server_command, logs):
    return lambda *words: servers.enter_context(viewing(server_command, next(logs), *words))


@pytest.fixture
def start_serve(servers, server_command, logs):
    return lambda store: servers.enter_context(serving(server_command, store, next(logs), "serve"))


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """The memory of a project, which is the working directory. It has one fact in each scope."""
    monkeypatch.chdir(lay_out(tmp_path.resolve() / "shop", {".git/HEAD": "ref: refs/heads/main\n", ".git/config": ""}))
    with memfold.open() as memory:
        memory.remember("Answers should be short.", title="Answers", type="user", scope="user")
        memory.remember("Staging runs on port 8443.", title="Staging", type="reference", scope="local")
        memory.remember("Releases are cut from main.", title="Releases", type="project", scope="project")
        yield memory
