"""The harnesses' own programs read what install wrote. HARNESS_BIN names the folder that holds them.

No account is needed. OpenClaw needs Node 24 on PATH.
"""

import json
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import lay_out

import memfold

BIN = os.environ.get("HARNESS_BIN")
pytestmark = pytest.mark.skipif(not BIN, reason="HARNESS_BIN is not set")
SCOPES = pytest.mark.parametrize("scope", ["user", "project"])
QUESTION = "Which cone does the kiln fire to?"
QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "npm_config_offline": "true",  # OpenCode would fetch its plugin types, which the shim does not use
}


def invocation(program, *words):
    """With none of the caller's keys or settings."""
    found = shutil.which(program, path=BIN) or pytest.skip(f"{program} is not in HARNESS_BIN")
    env = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR", "MEMFOLD_HOME")} | QUIET
    env |= {name: value for name, value in os.environ.items() if name.startswith(("XDG_", "GEMINI_", "GOOGLE_GEMINI_"))}
    return {"args": [found, *words], "env": env, "text": True, "stdout": subprocess.PIPE}


def run(*words):
    return subprocess.run(**invocation(*words), stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, timeout=240).stdout


@pytest.fixture
def memory(tmp_path):
    store = tmp_path / "my notes"
    memfold.init(store, layout="claude")
    lay_out(Path.cwd(), {".git/HEAD": "ref: refs/heads/main\n"})
    with memfold.open(store) as opened:
        opened.remember("The kiln fires to cone six.", title="Kiln firing")
        yield opened


@pytest.fixture
def model():
    """A chat model on loopback. Gives its address, and the requests that it has had.

    It says "Done.", but first calls a tool where the user's message has `CALL name {arguments}`.
    """
    requests = []

    def reply_to(request):
        if "contents" in request:  # Gemini's protocol
            return {
                "candidates": [{"content": {"role": "model", "parts": [{"text": "Done."}]}, "finishReason": "STOP"}]
            }
        messages = request["messages"]
        asked = re.search(r"CALL (\w+) (\{.*?\})", json.dumps(messages).replace('\\"', '"'))
        if asked and all(each["role"] != "tool" for each in messages):
            # OpenClaw offers MCP tools through a tool of its own.
            function = {"name": "tool_call", "arguments": json.dumps({"id": asked[1], "args": json.loads(asked[2])})}
            call = {"index": 0, "id": "c1", "type": "function", "function": function}
            return {"choices": [{"index": 0, "delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]}
        return {"choices": [{"index": 0, "delta": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}]}

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(request := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            ending = "data: [DONE]\n\n" * ("messages" in request)
            self.wfile.write(f"data: {json.dumps(reply_to(request))}\n\n{ending}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


def assert_given_memory(requests):
    """The index is in the system prompt, and the recalled note beside the user's words."""
    messages = [request for request in requests if request.get("tools")][-1]["messages"]
    system, user = (json.dumps([each for each in messages if each["role"] == role]) for role in ("system", "user"))
    assert "Kiln firing" in system
    assert "cone six" in user


@SCOPES
def test_claude_code(memory, home, scope):
    trust = {"projects": {str(Path.cwd()): {"hasTrustDialogAccepted": True}}}
    approval = {"enabledMcpjsonServers": ["memfold"]}
    lay_out(home, {".claude.json": json.dumps(trust), ".claude/settings.json": json.dumps(approval)})
    memory.install("claude-code", scope=scope)
    assert "Connected" in run("claude", "mcp", "list")
    run("claude", "--init-only", "--debug-file", str(home / "debug.log"))
    assert "Kiln firing" in (home / "debug.log").read_text()
    memory.uninstall("claude-code", scope=scope)
    assert "No MCP servers" in run("claude", "mcp", "list")


@SCOPES
def test_codex(memory, home, scope):
    lay_out(home, {".codex/config.toml": f'[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n'})
    memory.install("codex", scope=scope)
    assert '"name": "memfold"' in run("codex", "mcp", "list", "--json")
    prompt = run("codex", "debug", "prompt-input")
    assert "BEGIN memfold" in prompt
    assert "memfold-tiered" in prompt

    with subprocess.Popen(**invocation("codex", "app-server"), stdin=subprocess.PIPE) as server:

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == method)["result"]

        ask("initialize", clientInfo={"name": "test", "version": "1"})
        [listed] = ask("hooks/list", cwds=[str(Path.cwd())])["data"]
    assert (len(listed["hooks"]), listed["warnings"], listed["errors"]) == (4, [], [])


@SCOPES
def test_gemini(memory, home, scope):
    lay_out(home, {".gemini/trustedFolders.json": json.dumps({str(Path.cwd()): "TRUST_FOLDER"})})
    memory.install("gemini", scope=scope)
    assert "- Connected" in run("gemini", "mcp", "list")  # it waits only 5 s, so a busy machine can fail this
    assert "memfold-tiered" in run("gemini", "skills", "list")


def test_gemini_keeps_the_first_prompt_on_resume(memory, model, home, monkeypatch):
    address, requests = model
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", address.removesuffix("/v1"))
    monkeypatch.setenv("GEMINI_API_KEY", "none")
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    trust = {str(Path.cwd()): "TRUST_FOLDER"}
    lay_out(home, {".gemini/settings.json": json.dumps(settings), ".gemini/trustedFolders.json": json.dumps(trust)})
    memory.install("gemini")
    assert "Done." in run("gemini", "-m", "m", "-p", "say hello")
    assert "[Kiln firing]" in json.dumps(requests[-1]["contents"])
    assert "Done." in run("gemini", "-m", "m", "--resume", "latest", "-p", "go on")
    assert "say hello" in json.dumps(requests[-1]["contents"])


@SCOPES
def test_opencode(memory, scope):
    memory.install("opencode", scope=scope)
    assert "connected" in run("opencode", "mcp", "list")
    assert "memfold-tiered" in run("opencode", "debug", "skill")
    assert "plugins/memfold.js" in run("opencode", "debug", "config")
    memory.uninstall("opencode", scope=scope)
    assert "No MCP servers" in run("opencode", "mcp", "list")


def test_opencode_gives_the_model_its_memory(memory, model):
    address, requests = model
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": address}, "models": {"m": {}}}
    lay_out(Path.cwd(), {"opencode.json": json.dumps({"model": "local/m", "provider": {"local": provider}})})
    memory.install("opencode")
    assert "Done." in run("opencode", "run", QUESTION)
    assert_given_memory(requests)


@pytest.fixture
def openclaw(model, home):
    """Gives a function that has the agent answer one message."""
    provider = {
        "baseUrl": model[0],
        "apiKey": "none",
        "api": "openai-completions",
        "models": [{"id": "m", "name": "m"}],
    }
    config = {"agents": {"defaults": {"model": {"primary": "local/m"}}}, "models": {"providers": {"local": provider}}}
    lay_out(home, {".openclaw/openclaw.json": json.dumps(config)})
    return lambda message, *flags: run("openclaw", "agent", "--local", "--agent", "main", "--message", message, *flags)


def test_openclaw_gives_the_model_its_memory(memory, model, openclaw):
    memory.install("openclaw")
    assert "Done." in openclaw(QUESTION)
    assert_given_memory(model[1])


def test_openclaws_tools_serve_a_new_workspace_and_no_group(model, openclaw, home, folder, monkeypatch):
    monkeypatch.setenv("MEMFOLD_HOME", "")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    memfold.open().install("openclaw")
    monkeypatch.delenv("XDG_STATE_HOME")  # as for a gateway that runs as a service
    assert "Done." in openclaw('CALL memfold__remember {"text": "The kiln fires to cone six."}')
    assert "cone six" in (home / ".openclaw/workspace/MEMORY.md").read_text()
    assert not (home / ".local/state/memfold").exists()
    assert "Done." in openclaw('CALL memfold__recall {"query": "kiln"}', "--session-key", "agent:main:irc:group:7")
    last = json.dumps(model[1][-1])
    assert ("not known to be a private chat" in last, "cone six" in last) == (True, False)


def test_openclaw(memory, home):
    (home / ".openclaw/workspace").mkdir(parents=True)
    memory.install("openclaw")
    assert "Config valid" in run("openclaw", "config", "validate")
    assert "memfold: ok" in run("openclaw", "mcp", "doctor", "memfold", "--probe")
    plugin = run("openclaw", "plugins", "inspect", "memfold", "--runtime", "--json")
    assert '"status": "loaded"' in plugin
    assert '"name": "before_prompt_build"' in plugin
    assert "memfold-tiered" in run("openclaw", "skills", "list", "--json")
