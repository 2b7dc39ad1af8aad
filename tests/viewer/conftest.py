import re
from contextlib import ExitStack
from itertools import count

import pytest
from servers import serving
from support import lay_out
from viewing import ORCHARD, program, viewing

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


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, servers):
    """Open an address in a new tab. The test also fails on a script error, or on a request to another site.

    It depends on `servers` so that the tabs close before those do.
    """
    context, faults = browser.new_context(ignore_https_errors=True), []
    # Chromium logs each refusal of the server's, and a server that has stopped, which the page is there to explain.
    expected = r"status of 40[0149]|ERR_CONNECTION_(REFUSED|RESET)"
    context.on("console", lambda message: re.search(expected, message.text) or faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))
    elsewhere = re.compile(r"^(?!https?://127\.0\.0\.1:)")
    context.route(elsewhere, lambda route: (faults.append(route.request), route.abort()))

    def open_tab(url):
        tab = context.new_page()
        tab.goto(url)
        return tab

    yield open_tab
    context.close()
    assert faults == []


@pytest.fixture
def open_view(start_view, visit):
    def start(*words):
        tab = visit(start_view(*words).printed)
        tab.locator("#query:focus").wait_for()
        return tab

    return start


@pytest.fixture
def view(open_view, folder):
    """Lay out some files as a store, and open it in a tab."""
    return lambda files=ORCHARD: open_view("--store", lay_out(folder, files))
