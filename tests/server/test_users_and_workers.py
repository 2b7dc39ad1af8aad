"""`serve` with many users, slow commands and several workers."""

import io
import os
import signal
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest
from fork_server import NEW_INTERPRETER
from servers import children, reads_proc, serving
from support import contents, lay_out

import memfold
from memfold.storage.disk import locked

pytestmark = pytest.mark.slow
ENDLESS = "SELECT count(*) FROM range(1000000000000) a, range(1000000) b WHERE a.range + b.range < 0"


def mcp(server, client, method, query="", **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    accept = {"Accept": "application/json, text/event-stream"}
    return client.post(f"{server.url}/mcp{query}", json=message, headers=accept)


def snippets(client, **more):
    answer = client.get("/recall", params={"query": "locker", **more})
    assert answer.status_code == 200, answer.text
    return [hit["snippet"] for hit in answer.json()["hits"]]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def is_running(pid):
    return os.path.exists(f"/proc/{pid}/cwd")


def open_files(pid):
    return [os.path.realpath(each) for each in Path(f"/proc/{pid}/fd").iterdir()]


@pytest.fixture
def real_server(folder, tmp_path):
    """A server in a new interpreter, whose process is the one that the test started."""
    with ExitStack() as stack:
        yield lambda *words: stack.enter_context(serving(NEW_INTERPRETER, folder, tmp_path / "log", "serve", *words))


def test_a_users_token_reaches_only_that_user(serve, folder):
    lay_out(folder, {"locker.md": "The team's locker is 1.\n"})
    server = serve()
    ada, bo = (server.client(token=server.token("admin", user=user)) for user in ("ada", "Ada"))
    assert snippets(ada) == []
    for client, number in ((ada, 2), (bo, 3)):
        assert client.post("/notes", json={"text": f"My locker is {number}.", "name": "locker"}).status_code == 200
    assert (snippets(ada), snippets(ada, user="ada"), snippets(bo)) == (["My locker is 2."],) * 2 + (
        ["My locker is 3."],
    )

    [other] = [user.path for user in memfold.open(folder).users().users if user.id == "Ada"]
    beside = Path(other).relative_to(folder).as_posix()
    answers = [
        ada.get(path) for path in ("/notes/locker", "/pages/locker", "/graph", "/context", "/history", "/stores")
    ]
    answers += [ada.get(f"/viewer/{name}") for name in ("state", "changes", "health")]
    answers.append(ada.get("/sql", params={"query": "SELECT body FROM notes"}))
    answers.append(mcp(server, ada, "tools/call", name="recall", arguments={"query": "locker"}))
    answers.append(mcp(server, ada, "tools/call", name="sql", arguments={"query": "SELECT body FROM notes"}))
    assert {answer.status_code for answer in answers} == {200}
    assert all("locker is 2" in answer.text for answer in (*answers[:2], *answers[-3:]))
    bundle = zipfile.ZipFile(io.BytesIO(ada.get("/export-okf", params={"visibility": "private"}).content))
    assert b"locker is 2" in bundle.read("locker.md")

    refused = {
        403: [
            ada.get("/recall", params={"query": "locker", "user": "Ada"}),
            mcp(server, ada, "tools/list", "?user=Ada"),
            ada.get("/users"),
            *(ada.get(f"/viewer/{name}") for name in ("offers", "suggestions")),
            ada.post("/users", json={"erase": "Ada"}),
            ada.post("/sync-docs", json={}),
            ada.get("/recall", params={"query": "locker", "user": ""}),
        ],
        400: [
            ada.post("/recall", json={"query": "locker", "user": "Ada"}),
            ada.get("/recall", params={"query": "locker", "store": other}),
            ada.get("/recall", params={"query": "locker", "all": "true"}),
            ada.get(f"/notes/%2E%2E/{Path(other).name}/locker"),
        ],
        404: [ada.get(f"/notes/{beside}/locker.md"), ada.get(f"/pages/{beside}/locker")],
    }
    assert {status: {each.status_code for each in group} for status, group in refused.items()} == {
        status: {status} for status in refused
    }
    seen = "".join(each.text for group in (answers, *refused.values()) for each in group)
    assert [
        text for text in ("locker is 1", "locker is 3", str(folder.parent)) if text in seen.replace(other, "")
    ] == []
    tools = {tool["name"] for tool in mcp(server, ada, "tools/list").json()["result"]["tools"]}
    assert "recall" in tools
    assert tools.isdisjoint({"users", "capture", "sync_docs"})


def test_only_an_admin_token_of_the_store_names_lists_and_erases_users(serve, folder):
    server = serve()
    admin, writer = server.client("admin"), server.client("write")
    assert admin.post("/notes?user=%ED%A0%80", json={"text": "My locker is 2."}).status_code == 200
    assert admin.get("/recall?query=locker&user=%ED%A0%80").json()["hits"]
    assert (snippets(admin), snippets(writer), snippets(admin, user="\ufffd")) == ([], [], [])
    assert [admin.get(f"/notes?{query}").status_code for query in ("user=", "user=a&user=b", "user=%FF")] == [400] * 3
    assert [writer.get(path).status_code for path in ("/notes?user=ada", "/users")] == [403, 403]
    assert admin.get("/users", params={"erase": "ada"}).status_code == 400
    assert [admin.post("/users", json=body).status_code for body in ({}, {"erase": None})] == [400, 400]
    assert mcp(server, admin, "tools/list", "?user_id=ada").status_code == 400
    assert [user["id"] for user in admin.get("/users").json()["users"]] == ["\ud800"]
    assert admin.post("/users", content=rb'{"erase": "\ud800"}').json()["erased"]["id"] == "\ud800"
    assert admin.get("/users").json()["users"] == []


def test_a_write_that_was_waiting_does_not_bring_back_an_erased_user(serve, folder, scratch):
    server = serve()
    token = server.token("write", user="ada")
    ada = server.client(token=token)
    ada.post("/notes", json={"text": "My locker is 2."})

    def write(number):
        return ada.post("/notes", json={"text": f"The quokka has {number} spots.", "name": f"n{number}"}).status_code

    with ThreadPoolExecutor(8) as pool, memfold.open(folder) as above:
        writes = [pool.submit(write, number) for number in range(60)]
        writes[0].result()
        above.users(erase="ada")
    assert {each.result() for each in writes} >= {200, 401}
    assert list((folder / ".memfold-users").glob("ada*")) == []
    assert [name for name, data in contents(scratch).items() if b"quokka" in data] == []


def test_searches_go_on_beside_writes_that_wait_and_a_slow_query(serve, folder):
    lay_out(folder, {"locker.md": "The locker is 1.\n"})
    server = serve()
    admin = server.client("admin")
    with ThreadPoolExecutor(64) as pool:
        with locked(folder / ".memfold.lock", 1):
            # More than the server has threads.
            remember = {"name": "remember", "arguments": {"text": "Tea."}}
            waiting = [pool.submit(mcp, server, admin, "tools/call", **remember) for _ in range(45)]
            slow = pool.submit(admin.get, "/sql", params={"query": ENDLESS, "timeout": 2})
            searches = 0
            while not slow.done():
                assert snippets(admin) == ["The locker is 1."]
                searches += 1
            assert searches > 5
            assert not any(each.done() for each in waiting)
        wait(waiting)
    assert slow.result().json()["error"]["code"] == "timed-out"
    assert admin.get("/sql", params={"query": "SELECT 1", "timeout": 31}).status_code == 400
    assert admin.get("/sql", params={"query": "SELECT count(*) FROM notes"}).json()["rows"] == [[2]]


def test_a_write_is_found_at_once_by_every_session_of_a_watched_store(serve, folder):
    lay_out(folder, {f"{number}.md": "Clay.\n" for number in range(2001)})
    writer = serve().client("write")
    with ThreadPoolExecutor(3) as pool:
        for number in range(8):
            writer.post("/notes", json={"text": f"Locker {number}.", "name": f"locker-{number}"})
            assert list(map(len, pool.map(snippets, [writer] * 3))) == [number + 1] * 3


@reads_proc
def test_open_users_are_bounded_and_a_child_that_dies_is_replaced(real_server, folder):
    for number in range(70):
        lay_out(Path(memfold.open(folder, user=str(number)).where().path), {"a.md": f"Locker {number}.\n"})
    server = real_server()
    admin, pid = server.client("admin"), server.process.pid
    for number in (*range(70), 0):
        assert snippets(admin, user=number) == [f"Locker {number}."]
    assert sum(file.endswith("tables.sqlite") for file in open_files(pid)) == 48
    eventually(lambda: len(os.listdir(f"/proc/{pid}/task")) < 48 + 15)  # tantivy has a thread for each open index
    memfold.open(folder).users(erase="0")
    eventually(lambda: not any("(deleted)" in file for file in open_files(pid)))

    assert admin.get("/graph").status_code == 200
    [child] = children(pid)
    assert os.getpriority(os.PRIO_PROCESS, child) > os.getpriority(os.PRIO_PROCESS, pid)
    os.kill(child, signal.SIGKILL)
    eventually(lambda: admin.get("/graph").status_code == 200)


@reads_proc
def test_workers_share_tokens_writes_and_limits_and_stop_with_the_server(real_server, folder):
    server = real_server("--workers", "2", "--rate", "2")
    pid = server.process.pid

    def workers():
        return [each for each in children(pid) if os.path.realpath(f"/proc/{each}/cwd") == str(folder)]

    eventually(lambda: len(workers()) == 2)
    first, second = workers()

    def through(worker, token):
        """Connect while the other worker is paused."""
        other, client = first + second - worker, server.client(token=token)
        os.kill(other, signal.SIGSTOP)
        try:
            client.get(f"{server.url}/healthz")
        finally:
            os.kill(other, signal.SIGCONT)
        return client

    def clients(token):
        return through(first, token), through(second, token)

    one, other = clients(server.token("write", user="ada"))
    one.post("/notes", json={"text": "My locker is 2."})
    assert snippets(other) == ["My locker is 2."]
    memfold.open(folder).users(erase="ada")
    assert [each.get("/notes").status_code for each in (one, other)] == [401, 401]

    one, other = clients(server.token("read"))
    eventually(lambda: any(one.get("/stores").status_code == 429 for _ in range(9)))
    assert 429 in [other.get("/stores").status_code for _ in range(3)]  # with a limit of its own, it would allow four

    server.process.kill()
    eventually(lambda: not (is_running(first) or is_running(second)))


def test_another_replica_deletes_its_catalog_of_an_erased_user(serve, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMFOLD_TOKENS", str(tmp_path / "tokens.json"))
    server, its_home = serve(), Path(os.environ["MEMFOLD_HOME"])
    ada = server.client(token=server.token("write", user="ada"))
    ada.post("/notes", json={"text": "My locker is 2."})
    assert snippets(ada)
    assert list(its_home.glob("cache/catalogs/*/tables.sqlite"))
    monkeypatch.setenv("MEMFOLD_HOME", str(tmp_path / "elsewhere"))
    memfold.open(folder).users(erase="ada")
    eventually(lambda: not list(its_home.glob("cache/catalogs/*")))


def test_an_export_leaves_no_copy_and_a_refused_one_gives_its_cause(serve, folder):
    conflict = "<<<<<<< ours\nCone 6.\n=======\nCone 8.\n>>>>>>> theirs\n"
    lay_out(folder, {"kiln.md": f"---\nvisibility: public\n---\n{conflict}"})
    admin = serve().client("admin")
    assert admin.get("/export-okf?visibility=private", headers={"Range": "bytes=999999-"}).status_code == 416
    refused = admin.get("/export-okf?visibility=public")
    assert (refused.status_code, refused.json()["error"]["code"]) == (409, "private-leak")
    eventually(lambda: not list(Path(os.environ["TMPDIR"]).rglob("bundle.zip")))


def test_a_damaged_record_is_reported_without_the_servers_paths(serve, folder):
    server = serve()
    ada = server.client(token=server.token("write", user="ada"))
    ada.post("/notes", json={"text": "My locker is 2."})
    [record] = folder.glob(".memfold-users/*/.memfold-user.json")
    record.write_text("{")
    for answer in (ada.get("/stores"), mcp(server, ada, "tools/list")):
        assert "cannot be read" in answer.text
        assert str(folder) not in answer.text


@reads_proc
def test_a_slow_read_is_dropped_if_its_client_leaves_while_it_waits(real_server, folder):
    server = real_server()
    admin, impatient = server.client("admin"), server.client("admin")
    impatient.timeout = 0.2
    query = {"query": ENDLESS, "timeout": 1}
    with ThreadPoolExecutor(2) as pool, locked(folder / ".memfold.lock", 1):
        for _ in range(2):
            pool.submit(admin.post, "/migrate", json={})
        busy = eventually(lambda: len(pids := children(server.process.pid)) == 2 and pids)
        with pytest.raises(httpx2.TimeoutException):
            impatient.post("/sql", json=query)
        with pytest.raises(httpx2.TimeoutException):
            mcp(server, impatient, "tools/call", name="sql", arguments=query)
    eventually(lambda: "POST /api/v1/sql" in server.log.read_text() and "POST /mcp" in server.log.read_text())
    assert all(map(is_running, busy))  # a query that had run out of time would have ended its process
