"""The MCP server's side of the protocol, line by line."""

import json
import subprocess
from contextlib import contextmanager

import pytest

import memfold
from memfold.storage.disk import locked

CLIENT = {"name": "kiln-agent", "version": "1"}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}


def envelope(version="2026-07-28"):
    fields = {"protocolVersion": version, "clientCapabilities": {}, "clientInfo": CLIENT}
    return {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in fields.items()}}


def request(request_id, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})


def remember(request_id, text, **params):
    return request(request_id, "tools/call", name="remember", arguments={"text": text}, **params)


def cancel(request_id):
    return json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}})


@pytest.fixture
def started(server_command, folder):
    @contextmanager
    def start():
        command = [*server_command, "mcp", "--store", str(folder)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
            yield server
        assert server.returncode == 0

    return start


@pytest.fixture
def replies_to(started):
    def exchange(*lines):
        with started() as server:
            output, _ = server.communicate("".join(f"{line}\n" for line in lines), timeout=120)
        return [json.loads(line) for line in output.splitlines()]

    return exchange


@pytest.mark.parametrize(("asked", "agreed"), [("2024-11-05", "2024-11-05"), ("2031-01-01", "2025-11-25")])
def test_the_handshake_agrees_on_a_version(replies_to, asked, agreed):
    hello, pong = replies_to(request(0, "initialize", **HELLO | {"protocolVersion": asked}), request("a", "ping"))
    assert hello["result"]["protocolVersion"] == agreed
    assert hello["result"]["serverInfo"] == {"name": "memfold", "version": memfold.__version__}
    assert pong == {"jsonrpc": "2.0", "id": "a", "result": {}}


def test_a_newer_client_needs_no_handshake(replies_to):
    found, tools, refused = replies_to(
        request(1, "server/discover", **envelope()),
        request(2, "tools/list", **envelope()),
        request(3, "tools/list", **envelope("2031-01-01")),
    )
    assert found["result"]["supportedVersions"] == refused["error"]["data"]["supported"] == ["2026-07-28"]
    assert (tools["result"]["resultType"], tools["result"]["tools"][0]["name"]) == ("complete", "recall")
    assert refused["error"]["code"] == -32022


@pytest.mark.parametrize(("opening", "params"), [(request(1, "initialize", **HELLO), {}), ("", envelope())])
def test_the_client_is_the_source_of_a_fact(replies_to, folder, opening, params):
    memfold.init(folder, layout="agent-vault")
    saved = replies_to(opening, remember(2, "The kiln fires on Fridays.", **params))[-1]["result"]["structuredContent"]
    assert "kiln-agent" in (folder / saved["path"]).read_text()


def test_a_bad_line_gets_an_error_and_the_server_goes_on(replies_to):
    lines_and_errors = {
        "not JSON": (None, -32700),
        "[" * 100_000: (None, -32700),
        f"[{request(1, 'ping')}]": (None, -32600),
        request(1.5, "ping"): (None, -32600),
        '{"id": 2, "method": "ping"}': (2, -32600),
        request("\ud83d", "resources/list"): ("\ud83d", -32601),
        request(4, "initialize"): (4, -32602),
        request(5, "tools/call", arguments=[]): (5, -32602),
    }
    unanswered = ("", cancel(99), '{"jsonrpc": "2.0", "id": 6, "result": {}}')
    replies = replies_to(*unanswered, *lines_and_errors)
    assert [(each["id"], each["error"]["code"]) for each in replies] == list(lines_and_errors.values())


def test_calls_run_in_order_and_finish_after_the_input_ends(replies_to):
    search = request(7, "tools/call", name="recall", arguments={"query": "kiln"})
    saved, found = replies_to(remember(7, "The kiln fires on Fridays."), search)
    assert found["result"]["structuredContent"]["hits"][0]["id"] == saved["result"]["structuredContent"]["id"]


def test_a_waiting_call_holds_up_no_ping_and_can_be_cancelled(started, folder):
    with started() as server:
        with locked(folder / ".memfold.lock", 1):  # as another writer would
            lines = remember(1, "The kiln fires on Fridays."), remember(2, "Glaze is in the shed."), cancel(2)
            print(*lines, request(3, "ping"), sep="\n", file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline())["id"] == 3
        output, _ = server.communicate(timeout=120)
    assert [json.loads(line)["id"] for line in output.splitlines()] == [1]
    assert ["kiln" in note.name for note in folder.glob("*.md")] == [True]
